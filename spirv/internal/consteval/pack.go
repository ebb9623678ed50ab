package consteval

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/half"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

func (ev *Evaluator) pack(b sem.Builtin, v *sem.Value) *sem.Value {
	width := 32 / v.Type.Lanes()
	mask := int64(1)<<width - 1
	var word int64
	for i := range v.Type.Lanes() {
		lane := v.Part(i)
		field := lane.Int()
		switch b {
		case sem.Pack2x16float:
			field = int64(half.FromFloat(ev.round(types.F16, lane.Float())))
		case sem.Pack2x16snorm, sem.Pack4x8snorm:
			field = quantize(lane.Float(), -1, mask>>1)
		case sem.Pack2x16unorm, sem.Pack4x8unorm:
			field = quantize(lane.Float(), 0, mask)
		case sem.Pack4xI8Clamp:
			field = min(max(field, math.MinInt8), math.MaxInt8)
		case sem.Pack4xU8Clamp:
			field = min(field, math.MaxUint8)
		}
		word |= field & mask << (i * width)
	}
	return ev.Scalar(types.U32, uint64(word))
}

func quantize(f, least float64, scale int64) int64 {
	if math.IsNaN(f) {
		return 0
	}
	return int64(math.Floor(0.5 + float64(scale)*min(max(f, least), 1)))
}

func (ev *Evaluator) unpack(b sem.Builtin, t *types.Type, word uint64) *sem.Value {
	width := 32 / t.Lanes()
	mask := uint64(1)<<width - 1
	return ev.composite(t, func(i int) *sem.Value {
		field := word >> (i * width) & mask
		signed := int64(field<<(64-width)) >> (64 - width)
		switch b {
		case sem.Unpack2x16float:
			ev.unbounded = !ev.Strict // as good as a bitcast
			return ev.float(t.Elem, half.ToFloat(uint16(field)))
		case sem.Unpack2x16snorm, sem.Unpack4x8snorm:
			return ev.float(t.Elem, max(float64(signed)/float64(mask>>1), -1))
		case sem.Unpack2x16unorm, sem.Unpack4x8unorm:
			return ev.float(t.Elem, float64(field)/float64(mask))
		case sem.Unpack4xI8:
			return ev.Scalar(t.Elem, uint64(signed))
		}
		return ev.Scalar(t.Elem, field)
	})
}
