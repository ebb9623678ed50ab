package kernel

import (
	"github.com/gomlx/compute/dtypes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// registerType is the WGSL type that holds an element. A small integer is extended to 32 bits. A 16-bit float is
// held as its bits, so that moving it costs nothing and changes nothing.
func registerType(dtype dtypes.DType) string {
	switch dtype {
	case dtypes.Bool:
		return "bool"
	case dtypes.Float32:
		return "f32"
	case dtypes.Float64:
		return "f64"
	case dtypes.Int64:
		return "i64"
	}
	if ir.IsSigned(dtype) {
		return "i32"
	}
	return bitsType(dtype)
}

func bitsType(dtype dtypes.DType) string {
	if ir.Bits(dtype) == 64 {
		return "u64"
	}
	return "u32"
}

// decode makes an element from its bits, above which are zeros.
func (w *writer) decode(dtype dtypes.DType, bits string) string {
	switch register := registerType(dtype); register {
	case "bool":
		return w.let("%s != 0u", bits)
	case "u32", "u64":
		return bits
	default:
		return w.wrap(dtype, w.let("bitcast<%s>(%s)", register, bits))
	}
}

// encode is the inverse of decode.
func (w *writer) encode(dtype dtypes.DType, value string) string {
	switch register := registerType(dtype); {
	case register == "bool":
		return w.let("u32(%s)", value)
	case register == bitsType(dtype):
		return value
	case ir.Bits(dtype) < 32:
		return w.let("bitcast<u32>(%s) & %du", value, 1<<ir.Bits(dtype)-1)
	}
	return w.let("bitcast<%s>(%s)", bitsType(dtype), value)
}

// wrap drops the bits of an integer that its type lacks.
func (w *writer) wrap(dtype dtypes.DType, value string) string {
	switch width := ir.Bits(dtype); {
	case width >= 32:
		return value
	case ir.IsSigned(dtype):
		return w.let("(%s << %du) >> %[2]du", value, 32-width)
	default:
		return w.let("%s & %du", value, 1<<width-1)
	}
}

// widen makes an f32 of a 16-bit float, and leaves any other element alone.
func (w *writer) widen(dtype dtypes.DType, value string) string {
	switch dtype {
	case dtypes.Float16:
		return w.let("unpack2x16float(%s).x", value)
	case dtypes.BFloat16:
		return w.let("bitcast<f32>(%s << 16u)", value)
	}
	return value
}

// half makes an f16 of the bits of a Float16.
func (w *writer) half(bits string) string {
	w.usesHalves = true
	return w.let("bitcast<vec2h>(%s).x", bits)
}

// round is the inverse of widen.
func (w *writer) round(dtype dtypes.DType, value string) string {
	switch {
	case dtype == dtypes.Float16 && w.ChecksFinite:
		return w.let("pack2x16float(vec2f(%s, 0))", value)
	case dtype == dtypes.Float16:
		return w.evaluate("to_float16($a)", "f32", value)
	case dtype == dtypes.BFloat16:
		return w.evaluate("to_bfloat16($a)", "f32", value)
	}
	return value
}

func (w *writer) convert(to, from dtypes.DType, value string) string {
	source, target := registerType(ir.Wide(from)), registerType(ir.Wide(to))
	switch {
	case from == dtypes.Bool:
		value = w.let("u32(%s)", value)
	case to == dtypes.Bool && from.IsFloat(): // by its bits, since a device may take a subnormal number for zero
		return w.let("(%s & %d) != 0", w.encode(from, value), uint64(1)<<(ir.Bits(from)-1)-1)
	}
	switch value = w.widen(from, value); {
	case to == dtypes.Bool:
		return w.let("%s != 0", value)
	case to.IsFloat():
		return w.round(to, w.let("%s(%s)", target, value))
	case from.IsFloat() && ir.Bits(to) < 32:
		value = w.evaluate("to_i32_T($a)", source, value)
	case from.IsFloat():
		return w.evaluate("to_"+target+"_T($a)", source, value)
	case ir.Bits(from) == 64 && ir.Bits(to) < 64:
		value = w.let("u32(%s & 0xffffffff)", w.encode(from, value))
	case source == "i32" && target == "u64":
		value = w.let("i64(%s)", value)
	}
	return w.wrap(to, w.let("%s(%s)", target, value))
}
