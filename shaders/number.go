package shaders

import (
	"math"
	"math/bits"
	"reflect"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// Number is a constraint for the 32-bit element types, which need no optional feature of the device.
type Number interface {
	~uint32 | ~int32 | ~float32
}

// Scalar is a constraint for the element types of 32 and 64 bits. Every device can move and compare all of them, but
// arithmetic on 64 bits needs the feature Int64 or Float64.
type Scalar interface {
	Number | ~uint64 | ~int64 | ~float64
}

// Float is a constraint for the element types of the kernels for models. Arithmetic on the 16-bit types is done in
// float32. A Float16 needs the device's feature Float16, a BFloat16 needs Int16, and a float64 needs Float64.
type Float interface {
	vkcompute.Float16 | vkcompute.BFloat16 | ~float32 | ~float64
}

const wordBytes = 4

// words is a buffer of any Number, as the planning code sees it.
type words = resident.Buffer[uint32]

func wordsOf[T any](b *resident.Buffer[T]) *words { return resident.As[uint32](b) }

// kind is how the bits of an element are read. The values are those of order.wesl.
type kind uint32

const (
	unsigned kind = iota
	signed
	float
)

// element is the type of a buffer's elements, as the planning code sees it.
type element struct {
	// flag selects the type in variant.wesl.
	flag  string
	kind  kind
	bytes int
}

var (
	u8   = element{"U8", unsigned, 1}
	i8   = element{"I8", signed, 1}
	f16  = element{"F16", float, 2}
	bf16 = element{"BF16", float, 2}
	u32  = element{"U32", unsigned, 4}
	i32  = element{"I32", signed, 4}
	f32  = element{"F32", float, 4}
	u64  = element{"U64", unsigned, 8}
	i64  = element{"I64", signed, 8}
	f64  = element{"F64", float, 8}
)

var elementsByKind = [...]element{
	reflect.Uint8: u8, reflect.Int8: i8, reflect.Uint32: u32, reflect.Int32: i32, reflect.Float32: f32,
	reflect.Uint64: u64, reflect.Int64: i64, reflect.Float64: f64,
}

func elementOf[T Scalar | Float | ~int8 | ~uint8]() element { return elementFor(reflect.TypeFor[T]()) }

// elementFor gives the zero element for a type that is none.
func elementFor(t reflect.Type) element {
	switch {
	case t == reflect.TypeFor[vkcompute.Float16]():
		return f16
	case t == reflect.TypeFor[vkcompute.BFloat16]():
		return bf16
	case int(t.Kind()) < len(elementsByKind):
		return elementsByKind[t.Kind()]
	default:
		return element{}
	}
}

// words counts those of a Scalar.
func (e element) words() int { return e.bytes / wordBytes }

// signless gives the unsigned type for a signed one. The two add and multiply alike, so they can share kernels.
func (e element) signless() element {
	switch e {
	case i32:
		return u32
	case i64:
		return u64
	default:
		return e
	}
}

// bitsOf gives an element as it is in memory.
func bitsOf[T Scalar](x T) uint64 {
	switch elementOf[T]() {
	case f32:
		return uint64(math.Float32bits(float32(x)))
	case f64:
		return math.Float64bits(float64(x))
	case i32:
		return uint64(uint32(x))
	default:
		return uint64(x)
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }

// floatWords gives a number in the type that arithmetic on an element is done in, for from_words in floats.wesl.
func floatWords(e element, x float64) (low, high int) {
	if e == f64 {
		return int(uint32(math.Float64bits(x))), int(math.Float64bits(x) >> 32)
	}
	return int(math.Float32bits(float32(x))), 0
}

// computedWords is the size of the type that arithmetic on an element is done in.
func (e element) computedWords() int { return ceilDiv(e.bytes, wordBytes) }

// greatestComputed is the largest finite number of that type, for a float.
func (e element) greatestComputed() float64 {
	if e == f64 {
		return math.MaxFloat64
	}
	return math.MaxFloat32
}

// bitsFor gives the exponent of the least power of two that is at least n.
func bitsFor(n int) int { return bits.Len(uint(max(n, 1) - 1)) }
