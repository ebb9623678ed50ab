package shaders

import (
	"math"
	"reflect"

	"github.com/vkcompute/vkcompute/resident"
)

// Number is the element types that the kernels work on.
type Number interface {
	~uint32 | ~int32 | ~float32
}

const wordBytes = 4

// words is a buffer of any Number, as the planning code sees it.
type words = resident.Buffer[uint32]

func wordsOf[T Number](b *resident.Buffer[T]) *words { return resident.As[uint32](b) }

// kind is how the bits of an element are read. The values are those of order.wesl.
type kind uint32

const (
	unsigned kind = iota
	signed
	float
)

func kindOf[T Number]() kind {
	switch reflect.TypeFor[T]().Kind() {
	case reflect.Float32:
		return float
	case reflect.Int32:
		return signed
	default:
		return unsigned
	}
}

func bitsOf[T Number](x T) uint32 {
	if kindOf[T]() == float {
		return math.Float32bits(float32(x))
	}
	return uint32(x)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }
