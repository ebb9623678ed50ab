package sem

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/half"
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
	switch v.Type.Kind {
	case types.KindI32:
		return int64(int32(v.Bits))
	case types.KindI16:
		return int64(int16(v.Bits))
	}
	return int64(v.Bits)
}

// Float returns a float of any width.
func (v *Value) Float() float64 {
	switch v.Type.Kind {
	case types.KindF32:
		return float64(math.Float32frombits(uint32(v.Bits)))
	case types.KindF16:
		return half.ToFloat(uint16(v.Bits))
	}
	return math.Float64frombits(v.Bits)
}
