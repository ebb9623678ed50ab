package gomlx

import "github.com/gomlx/compute"

var elementwiseOps = []compute.OpType{
	compute.OpTypeAbs, compute.OpTypeBitCount, compute.OpTypeBitwiseNot, compute.OpTypeCeil, compute.OpTypeClz, compute.OpTypeCos,
	compute.OpTypeErf, compute.OpTypeExp, compute.OpTypeExpm1, compute.OpTypeFloor, compute.OpTypeLog, compute.OpTypeLog1p,
	compute.OpTypeLogicalNot, compute.OpTypeLogistic, compute.OpTypeNeg, compute.OpTypeRound, compute.OpTypeRsqrt, compute.OpTypeSign,
	compute.OpTypeSin, compute.OpTypeSqrt, compute.OpTypeTanh, compute.OpTypeAdd, compute.OpTypeAtan2, compute.OpTypeBitwiseAnd,
	compute.OpTypeBitwiseOr, compute.OpTypeBitwiseXor, compute.OpTypeDiv, compute.OpTypeLogicalAnd, compute.OpTypeLogicalOr,
	compute.OpTypeLogicalXor, compute.OpTypeMax, compute.OpTypeMin, compute.OpTypeMul, compute.OpTypePow, compute.OpTypeRem,
	compute.OpTypeShiftLeft, compute.OpTypeShiftRightArithmetic, compute.OpTypeShiftRightLogical, compute.OpTypeSub, compute.OpTypeEqual,
	compute.OpTypeNotEqual, compute.OpTypeLessThan, compute.OpTypeLessOrEqual, compute.OpTypeGreaterThan, compute.OpTypeGreaterOrEqual,
	compute.OpTypeEqualTotalOrder, compute.OpTypeNotEqualTotalOrder, compute.OpTypeLessThanTotalOrder, compute.OpTypeLessOrEqualTotalOrder,
	compute.OpTypeGreaterThanTotalOrder, compute.OpTypeGreaterOrEqualTotalOrder, compute.OpTypeIsFinite, compute.OpTypeIsNaN,
	compute.OpTypeWhere, compute.OpTypeClamp, compute.OpTypeConvertDType, compute.OpTypeBitcast, compute.OpTypeIdentity,
	compute.OpTypeOptimizationBarrier, compute.OpTypeSchedulingBarrier,
}

func (f *function) Abs(x operand) (operand, error)      { return f.unary(compute.OpTypeAbs, x) }
func (f *function) BitCount(x operand) (operand, error) { return f.unary(compute.OpTypeBitCount, x) }
func (f *function) BitwiseNot(x operand) (operand, error) {
	return f.unary(compute.OpTypeBitwiseNot, x)
}
func (f *function) Ceil(x operand) (operand, error)  { return f.unary(compute.OpTypeCeil, x) }
func (f *function) Clz(x operand) (operand, error)   { return f.unary(compute.OpTypeClz, x) }
func (f *function) Cos(x operand) (operand, error)   { return f.unary(compute.OpTypeCos, x) }
func (f *function) Erf(x operand) (operand, error)   { return f.unary(compute.OpTypeErf, x) }
func (f *function) Exp(x operand) (operand, error)   { return f.unary(compute.OpTypeExp, x) }
func (f *function) Expm1(x operand) (operand, error) { return f.unary(compute.OpTypeExpm1, x) }
func (f *function) Floor(x operand) (operand, error) { return f.unary(compute.OpTypeFloor, x) }
func (f *function) Log(x operand) (operand, error)   { return f.unary(compute.OpTypeLog, x) }
func (f *function) Log1p(x operand) (operand, error) { return f.unary(compute.OpTypeLog1p, x) }
func (f *function) LogicalNot(x operand) (operand, error) {
	return f.unary(compute.OpTypeLogicalNot, x)
}
func (f *function) Logistic(x operand) (operand, error) { return f.unary(compute.OpTypeLogistic, x) }
func (f *function) Neg(x operand) (operand, error)      { return f.unary(compute.OpTypeNeg, x) }
func (f *function) Round(x operand) (operand, error)    { return f.unary(compute.OpTypeRound, x) }
func (f *function) Rsqrt(x operand) (operand, error)    { return f.unary(compute.OpTypeRsqrt, x) }
func (f *function) Sign(x operand) (operand, error)     { return f.unary(compute.OpTypeSign, x) }
func (f *function) Sin(x operand) (operand, error)      { return f.unary(compute.OpTypeSin, x) }
func (f *function) Sqrt(x operand) (operand, error)     { return f.unary(compute.OpTypeSqrt, x) }
func (f *function) Tanh(x operand) (operand, error)     { return f.unary(compute.OpTypeTanh, x) }

func (f *function) IsFinite(x operand) (operand, error) { return f.classify(compute.OpTypeIsFinite, x) }
func (f *function) IsNaN(x operand) (operand, error)    { return f.classify(compute.OpTypeIsNaN, x) }

func (f *function) Add(x, y operand) (operand, error)   { return f.binary(compute.OpTypeAdd, x, y) }
func (f *function) Atan2(x, y operand) (operand, error) { return f.binary(compute.OpTypeAtan2, x, y) }
func (f *function) BitwiseAnd(x, y operand) (operand, error) {
	return f.binary(compute.OpTypeBitwiseAnd, x, y)
}
func (f *function) BitwiseOr(x, y operand) (operand, error) {
	return f.binary(compute.OpTypeBitwiseOr, x, y)
}
func (f *function) BitwiseXor(x, y operand) (operand, error) {
	return f.binary(compute.OpTypeBitwiseXor, x, y)
}
func (f *function) Div(x, y operand) (operand, error) { return f.binary(compute.OpTypeDiv, x, y) }
func (f *function) LogicalAnd(x, y operand) (operand, error) {
	return f.binary(compute.OpTypeLogicalAnd, x, y)
}
func (f *function) LogicalOr(x, y operand) (operand, error) {
	return f.binary(compute.OpTypeLogicalOr, x, y)
}
func (f *function) LogicalXor(x, y operand) (operand, error) {
	return f.binary(compute.OpTypeLogicalXor, x, y)
}
func (f *function) Max(x, y operand) (operand, error) { return f.binary(compute.OpTypeMax, x, y) }
func (f *function) Min(x, y operand) (operand, error) { return f.binary(compute.OpTypeMin, x, y) }
func (f *function) Mul(x, y operand) (operand, error) { return f.binary(compute.OpTypeMul, x, y) }
func (f *function) Pow(x, y operand) (operand, error) { return f.binary(compute.OpTypePow, x, y) }
func (f *function) Rem(x, y operand) (operand, error) { return f.binary(compute.OpTypeRem, x, y) }
func (f *function) ShiftLeft(x, y operand) (operand, error) {
	return f.binary(compute.OpTypeShiftLeft, x, y)
}
func (f *function) ShiftRightArithmetic(x, y operand) (operand, error) {
	return f.binary(compute.OpTypeShiftRightArithmetic, x, y)
}
func (f *function) ShiftRightLogical(x, y operand) (operand, error) {
	return f.binary(compute.OpTypeShiftRightLogical, x, y)
}
func (f *function) Sub(x, y operand) (operand, error) { return f.binary(compute.OpTypeSub, x, y) }

func (f *function) Equal(x, y operand) (operand, error) { return f.compare(compute.OpTypeEqual, x, y) }
func (f *function) NotEqual(x, y operand) (operand, error) {
	return f.compare(compute.OpTypeNotEqual, x, y)
}
func (f *function) LessThan(x, y operand) (operand, error) {
	return f.compare(compute.OpTypeLessThan, x, y)
}
func (f *function) LessOrEqual(x, y operand) (operand, error) {
	return f.compare(compute.OpTypeLessOrEqual, x, y)
}
func (f *function) GreaterThan(x, y operand) (operand, error) {
	return f.compare(compute.OpTypeGreaterThan, x, y)
}
func (f *function) GreaterOrEqual(x, y operand) (operand, error) {
	return f.compare(compute.OpTypeGreaterOrEqual, x, y)
}

func (f *function) EqualTotalOrder(x, y operand) (operand, error) {
	return f.compareTotally(compute.OpTypeEqual, x, y)
}
func (f *function) NotEqualTotalOrder(x, y operand) (operand, error) {
	return f.compareTotally(compute.OpTypeNotEqual, x, y)
}
func (f *function) LessThanTotalOrder(x, y operand) (operand, error) {
	return f.compareTotally(compute.OpTypeLessThan, x, y)
}
func (f *function) LessOrEqualTotalOrder(x, y operand) (operand, error) {
	return f.compareTotally(compute.OpTypeLessOrEqual, x, y)
}
func (f *function) GreaterThanTotalOrder(x, y operand) (operand, error) {
	return f.compareTotally(compute.OpTypeGreaterThan, x, y)
}
func (f *function) GreaterOrEqualTotalOrder(x, y operand) (operand, error) {
	return f.compareTotally(compute.OpTypeGreaterOrEqual, x, y)
}
