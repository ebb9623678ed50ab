package kernel

import (
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// The formulas of the operations, for [writer.evaluate].
var (
	comparisons = map[compute.OpType]string{
		compute.OpTypeEqual: "$a == $b", compute.OpTypeNotEqual: "$a != $b",
		compute.OpTypeLessThan: "$a < $b", compute.OpTypeLessOrEqual: "$a <= $b",
		compute.OpTypeGreaterThan: "$a > $b", compute.OpTypeGreaterOrEqual: "$a >= $b",
	}
	boolFormulas = map[compute.OpType]string{
		compute.OpTypeLogicalAnd: "$a & $b", compute.OpTypeLogicalOr: "$a | $b", compute.OpTypeLogicalXor: "$a != $b", compute.OpTypeLogicalNot: "!$a",
		compute.OpTypeBitwiseAnd: "$a & $b", compute.OpTypeBitwiseOr: "$a | $b", compute.OpTypeBitwiseXor: "$a != $b", compute.OpTypeBitwiseNot: "!$a",
		compute.OpTypeMin: "$a & $b", compute.OpTypeMax: "$a | $b", compute.OpTypeEqual: "$a == $b", compute.OpTypeNotEqual: "$a != $b",
	}
	integerFormulas = map[compute.OpType]string{
		compute.OpTypeAdd: "$a + $b", compute.OpTypeSub: "$a - $b", compute.OpTypeMul: "$a * $b",
		compute.OpTypeDiv: "$a / $b", compute.OpTypeRem: "$a % $b", compute.OpTypePow: "power_T($a, $b)",
		compute.OpTypeMin: "min($a, $b)", compute.OpTypeMax: "max($a, $b)",
		compute.OpTypeNeg: "T(0) - $a", compute.OpTypeAbs: "abs($a)", compute.OpTypeSign: "T($a > 0) - T($a < 0)",
		compute.OpTypeBitwiseAnd: "$a & $b", compute.OpTypeBitwiseOr: "$a | $b", compute.OpTypeBitwiseXor: "$a ^ $b", compute.OpTypeBitwiseNot: "~$a",
	}
	floatFormulas = map[compute.OpType]string{
		compute.OpTypeAdd: "$a + $b", compute.OpTypeSub: "$a - $b", compute.OpTypeMul: "$a * $b", compute.OpTypeDiv: "$a / $b",
		compute.OpTypeRem: "remainder_T($a, $b)", compute.OpTypePow: "pow($a, $b)", compute.OpTypeAtan2: "angle_T($a, $b)",
		compute.OpTypeMin: "least_T($a, $b)", compute.OpTypeMax: "greatest_T($a, $b)", compute.OpTypeSign: "sign_T($a)",
		compute.OpTypeCeil: "signed_as_T(ceil($a), $a)", compute.OpTypeFloor: "signed_as_T(floor($a), $a)", compute.OpTypeRound: "signed_as_T(round($a), $a)",
		compute.OpTypeSqrt: "sqrt($a)", compute.OpTypeRsqrt: "1 / sqrt($a)",
		compute.OpTypeExp: "exp($a)", compute.OpTypeExpm1: "expm1_T($a)", compute.OpTypeLog: "log($a)", compute.OpTypeLog1p: "log1p_T($a)",
		compute.OpTypeSin: "sin($a)", compute.OpTypeCos: "cos($a)", compute.OpTypeTanh: "tanh($a)",
		compute.OpTypeLogistic: "logistic_T($a)", compute.OpTypeErf: "erf_T($a)",
	}
	// bitFormulas take the bits of integers, and the width of their type as $c.
	bitFormulas = map[compute.OpType]string{
		compute.OpTypeBitCount:             "countOneBits($a)",
		compute.OpTypeShiftLeft:            "select(T(0), $a << u32($b), $b < $c)",
		compute.OpTypeShiftRightLogical:    "select(T(0), $a >> u32($b), $b < $c)",
		compute.OpTypeShiftRightArithmetic: "select(T(0), $a >> u32($b), $b < $c)",
	}
)

// apply writes the operation of a Map or a Loop.
func (w *writer) apply(n *ir.Node, operands []string) string {
	dtype, a := n.Inputs[0].DType(), operands[0]
	switch n.Op {
	case compute.OpTypeIdentity:
		return a
	case ir.OpCheckIndex:
		w.statement(`assert(%s, "an index is out of range");`, operands[1])
		return a
	case compute.OpTypeWhere:
		return w.let("select(%s, %s, %s)", operands[2], operands[1], a)
	case compute.OpTypeConvertDType:
		return w.convert(n.DType, dtype, a)
	case compute.OpTypeBitcast:
		return w.decode(n.DType, w.encode(dtype, a))
	}
	switch {
	case dtype == dtypes.Bool && boolFormulas[n.Op] != "":
		return w.evaluate(boolFormulas[n.Op], "bool", operands...)
	case dtype == dtypes.Bool:
		return w.evaluate(formula(comparisons, n), "u32", w.encode(dtype, a), w.encode(dtype, operands[1]))
	case dtype.IsFloat():
		return w.applyToFloats(n, dtype, operands)
	}
	return w.applyToIntegers(n, dtype, operands)
}

func formula(formulas map[compute.OpType]string, n *ir.Node) string {
	if formulas[n.Op] == "" {
		ir.Failf("%s: %s of %s: %w", n.Origin, n.Op, n.Inputs[0].DType(), compute.ErrNotImplemented)
	}
	return formulas[n.Op]
}

var infinityBits = map[dtypes.DType]uint64{dtypes.Float16: 0x7c00, dtypes.BFloat16: 0x7f80, dtypes.Float32: 0x7f800000, dtypes.Float64: 0x7ff << 52}

func (w *writer) applyToFloats(n *ir.Node, dtype dtypes.DType, operands []string) string {
	magnitude := uint64(1)<<(ir.Bits(dtype)-1) - 1
	switch n.Op {
	case compute.OpTypeAbs:
		return w.decode(dtype, w.let("%s & %#x", w.encode(dtype, operands[0]), magnitude))
	case compute.OpTypeNeg:
		return w.decode(dtype, w.let("%s ^ %s", w.encode(dtype, operands[0]), w.bits(dtype, magnitude+1)))
	case compute.OpTypeIsNaN:
		return w.let("(%s & %#x) > %#x", w.encode(dtype, operands[0]), magnitude, infinityBits[dtype])
	case compute.OpTypeIsFinite:
		return w.let("(%s & %#x) < %#x", w.encode(dtype, operands[0]), magnitude, infinityBits[dtype])
	case compute.OpTypeAdd, compute.OpTypeSub, compute.OpTypeMul:
		if dtype == dtypes.Float16 && w.NativeHalves {
			result := w.evaluate(floatFormulas[n.Op], "f16", w.half(operands[0]), w.half(operands[1]))
			return w.let("bitcast<u32>(vec2h(%s, 0))", result)
		}
	}
	for i := range operands {
		operands[i] = w.widen(dtype, operands[i])
	}
	register := registerType(ir.Wide(dtype))
	if comparison, found := comparisons[n.Op]; found {
		return w.evaluate(comparison, register, operands...)
	}
	return w.round(dtype, w.evaluate(formula(floatFormulas, n), register, operands...))
}

func (w *writer) applyToIntegers(n *ir.Node, dtype dtypes.DType, operands []string) string {
	register, width, a, b := registerType(dtype), ir.Bits(dtype), operands[0], operands[len(operands)-1]
	switch op := n.Op; {
	case comparisons[op] != "":
		return w.evaluate(comparisons[op], register, operands...)
	case op == compute.OpTypeIsNaN, op == compute.OpTypeIsFinite:
		return w.let("%t", op == compute.OpTypeIsFinite)
	case op == compute.OpTypeClz:
		return w.decode(dtype, w.let("countLeadingZeros(%s) - %d", w.encode(dtype, a), max(32-width, 0)))
	case op == compute.OpTypeShiftRightArithmetic && ir.IsSigned(dtype):
		return w.let("%s >> u32(min(%s, %d))", a, w.encode(dtype, b), width-1)
	case bitFormulas[op] != "":
		bits := w.evaluate(bitFormulas[op], bitsType(dtype), w.encode(dtype, a), w.encode(dtype, b), fmt.Sprint(width))
		return w.wrap(dtype, w.let("bitcast<%s>(%s)", register, bits))
	case op == compute.OpTypeDiv, op == compute.OpTypeRem:
		if divisor, known := n.Inputs[1].Number(); !known || divisor == 0 {
			w.statement(`assert(%s != 0, "integer division by zero");`, b)
		}
	}
	return w.wrap(dtype, w.evaluate(formula(integerFormulas, n), register, operands...))
}
