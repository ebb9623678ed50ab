package sem

import (
	"math"

	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// Value is a constant. Values never change and share their parts, so work on large ones should be remembered by pointer.
type Value struct {
	Type *types.Type
	// Bits is a scalar's bit pattern in its own width, extended with zeros. A bool is 0 or 1.
	Bits uint64
	// Parts holds a composite's components, columns, elements or members. It may be nil if they are all zero.
	Parts []*Value
}

// Part returns a part of a composite.
func (v *Value) Part(i int) *Value {
	if v.Parts == nil {
		return &Value{Type: v.Type.Part(i)}
	}
	return v.Parts[i]
}

// Int returns an integer, extended according to its sign. A u64 keeps its bits.
func (v *Value) Int() int64 {
	if v.Type.Kind == types.KindI32 {
		return int64(int32(v.Bits))
	}
	return int64(v.Bits)
}

// Float returns a float of any width.
func (v *Value) Float() float64 {
	switch v.Type.Kind {
	case types.KindF32:
		return float64(math.Float32frombits(uint32(v.Bits)))
	case types.KindF16:
		return HalfToFloat(uint16(v.Bits))
	}
	return math.Float64frombits(v.Bits)
}

// HalfToFloat decodes an IEEE 754 binary16.
func HalfToFloat(half uint16) float64 {
	exponent, fraction := int(half>>10&31), float64(half&1023)
	var f float64
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent < 31:
		f = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		f = math.Inf(1)
	default:
		return math.NaN()
	}
	return math.Copysign(f, float64(int16(half)))
}

// FloatToHalf returns the nearest IEEE 754 binary16, with ties to even.
func FloatToHalf(f float64) uint16 {
	sign := uint16(math.Float64bits(f)>>48) & 0x8000
	switch f = math.Abs(f); {
	case math.IsNaN(f):
		return 0x7e00
	case f >= 65520:
		return sign | 0x7c00
	case f < 0x1p-14:
		return sign | uint16(math.RoundToEven(f*0x1p24))
	}
	fraction, exponent := math.Frexp(f)
	// A fraction that rounds up to 2048 carries into the exponent.
	return sign | (uint16(exponent+13)<<10 + uint16(math.RoundToEven(fraction*2048)))
}
