package consteval

import (
	"math"
	"math/bits"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

type conversion struct {
	value *sem.Value
	to    *types.Type
}

// Convert converts v to a type of the same shape, as a value constructor or an automatic conversion does.
func (ev *Evaluator) Convert(v *sem.Value, to *types.Type) *sem.Value {
	switch {
	case v.Type == to:
		return v
	case to.IsScalar():
		return ev.convertScalar(v, to)
	case v.Parts == nil:
		return ev.Scalar(to, 0)
	case to.Kind == types.KindArray:
		if known := ev.converted[conversion{v, to}]; known != nil {
			return known
		}
		if ev.fault != "" {
			return ev.Scalar(to, 0)
		}
	}
	result := ev.composite(to, func(i int) *sem.Value { return ev.Convert(v.Parts[i], to.Part(i)) })
	if to.Kind == types.KindArray && ev.fault == "" {
		if ev.converted == nil {
			ev.converted = map[conversion]*sem.Value{}
		}
		ev.converted[conversion{v, to}] = result
	}
	return result
}

func (ev *Evaluator) convertScalar(v *sem.Value, to *types.Type) *sem.Value {
	switch from := v.Type; {
	case to == types.Bool && from.IsFloat():
		return ev.Bool(v.Float() != 0)
	case to == types.Bool:
		return ev.Bool(v.Bits != 0)
	case to.IsFloat() && from.IsFloat():
		ev.unbounded = !finite(v.Float())
		return ev.float(to, ev.narrow(to, v.Float()))
	case to.IsFloat():
		return ev.Float(to, intToFloat(v, to))
	case from.IsFloat():
		return ev.Scalar(to, floatToInt(v, to))
	}
	result := ev.Scalar(to, uint64(v.Int()))
	if v.Type == types.AbstractInt && (result.Int() != v.Int() || to.IsUnsigned() && v.Int() < 0) {
		ev.failf("the value %d does not fit in %s", v.Int(), to)
	}
	return result
}

// intToFloat rounds once, where going through float64 would round twice.
func intToFloat(v *sem.Value, to *types.Type) float64 {
	switch signed := v.Type.IsSigned(); {
	case to == types.F32 && signed:
		return float64(float32(v.Int()))
	case to == types.F32:
		return float64(float32(v.Bits))
	case signed:
		return float64(v.Int())
	}
	return float64(v.Bits)
}

// floatToInt truncates, and saturates at the extreme integers that the float's own type can hold.
func floatToInt(v *sem.Value, to *types.Type) uint64 {
	width, least := int(to.Bits()), 0.0
	if to.IsSigned() {
		width--
		least = -math.Ldexp(1, width)
	}
	greatest := math.Nextafter(math.Ldexp(1, width), 0)
	switch v.Type {
	case types.F32:
		greatest = float64(math.Nextafter32(float32(math.Ldexp(1, width)), 0))
	case types.F16:
		// An f16 has 11 significant bits.
		least, greatest = max(least, -65504), min(math.Ldexp(1, width)-math.Ldexp(1, width-11), 65504)
	}
	f := min(max(v.Float(), least), greatest)
	switch {
	case math.IsNaN(f):
		return 0
	case to.IsSigned():
		return uint64(int64(f))
	}
	return uint64(f)
}

// Bitcast reinterprets a scalar or vector as another of the same size.
func (ev *Evaluator) Bitcast(v *sem.Value, to *types.Type) *sem.Value {
	var words [4]uint64
	width := int(v.Type.Scalar().Bits())
	for i := range v.Type.Lanes() {
		words[i*width/64] |= Lane(v, i).Bits << (i * width % 64)
	}
	width = int(to.Scalar().Bits())
	result := ev.lanewise(to, func(i int) *sem.Value { return ev.Scalar(to.Scalar(), words[i*width/64]>>(i*width%64)) })
	if ev.Strict && !allFinite(result) {
		ev.failf("the result is infinite or NaN, which a constant of type %s cannot be in strict mode", to)
	}
	return result
}

// bitFunction computes a built-in function of one concrete integer's bits.
func bitFunction(b sem.Builtin, v *sem.Value) uint64 {
	width := int(v.Type.Bits())
	switch b {
	case sem.CountLeadingZeros:
		return uint64(width - bits.Len64(v.Bits))
	case sem.CountOneBits:
		return uint64(bits.OnesCount64(v.Bits))
	case sem.CountTrailingZeros:
		return uint64(min(bits.TrailingZeros64(v.Bits), width))
	case sem.ReverseBits:
		return bits.Reverse64(v.Bits) >> (64 - width)
	case sem.FirstTrailingBit:
		return uint64(bits.Len64(v.Bits&-v.Bits) - 1)
	}
	if v.Type.IsSigned() && v.Int() < 0 {
		return uint64(bits.Len64(uint64(^v.Int())) - 1)
	}
	return uint64(bits.Len64(v.Bits) - 1)
}
