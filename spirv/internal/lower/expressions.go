package lower

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/half"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/lower/softmath"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// value evaluates an expression that is neither a reference nor a pointer.
func (l *lowerer) value(e *sem.Expr) ir.Value {
	switch e.Kind {
	case sem.ExprConst:
		return l.constant(e.Value)
	case sem.ExprVar:
		return l.frame[e.Var.Index].value
	case sem.ExprLoad:
		return l.watchedLoad(l.place(e.Args[0]), e.Span)
	case sem.ExprMember:
		return l.Extract(l.value(e.Args[0]), uint32(e.Index))
	case sem.ExprIndex:
		return l.element(e)
	case sem.ExprSwizzle:
		return l.watchedSwizzle(e)
	case sem.ExprUnary:
		if e.Op == sem.OpNeg {
			return l.negate(l.value(e.Args[0]))
		}
		return l.Not(l.value(e.Args[0]))
	case sem.ExprBinary:
		x := l.value(e.Args[0])
		if e.Op == sem.OpLogicalAnd || e.Op == sem.OpLogicalOr {
			return l.shortCircuit(e.Op, x, e.Args[1])
		}
		return l.watchedBinary(e.Op, x, l.value(e.Args[1]), e.Span)
	case sem.ExprConstruct:
		t, parts := l.typeOf(e.Type), l.values(e.Args)
		if len(parts) == 0 {
			return l.Zero(t)
		} else if t.Numeric() && len(parts) == 1 {
			return l.Splat(parts[0], t)
		}
		return l.Emit(ir.Construct, t, 0, parts...)
	case sem.ExprConvert:
		return l.watchedConvert(l.typeOf(e.Type), l.value(e.Args[0]), e.Span)
	case sem.ExprBitcast:
		return l.watchBits(l.Bitcast(l.typeOf(e.Type), l.value(e.Args[0])), e.Span)
	case sem.ExprCall:
		if l.soft != nil && e.Func == l.soft.mulHigh {
			return l.mulHigh(l.values(e.Args))
		}
		return l.call(e)
	default:
		return l.builtin(e)
	}
}

// values evaluates expressions in order. The results are good until the next push.
func (l *lowerer) values(list []*sem.Expr) []ir.Value {
	base := len(l.stack)
	for _, e := range list {
		l.push(l.value(e))
	}
	return l.pop(base)
}

// element indexes a value.
func (l *lowerer) element(e *sem.Expr) ir.Value {
	of, t := e.Args[0].Type, l.typeOf(e.Type)
	if of.Kind == types.KindArray && e.Args[1].Kind != sem.ExprConst {
		return l.load(l.place(e))
	}
	whole := l.value(e.Args[0])
	index := l.index(e, place{})
	if l.inBounds(of, index) {
		i, _ := l.Bits(index)
		return l.Extract(whole, uint32(i))
	}
	if of.Kind == types.KindVector {
		ok := l.Compare(ir.Less, index, l.Uint(of.Len))
		return l.Select(ok, l.Native(spv.OpVectorExtractDynamic, t, whole, l.Select(ok, index, l.Uint(0))), l.Zero(t))
	}
	column := l.Zero(t)
	for i := range of.Len {
		column = l.Select(l.Compare(ir.Equal, index, l.Uint(i)), l.Extract(whole, i), column)
	}
	return column
}

// shortCircuit branches, so that the right side neither traps nor has effects when the left decides.
func (l *lowerer) shortCircuit(op sem.Op, left ir.Value, right *sem.Expr) ir.Value {
	mark := l.Open()
	evaluated := l.Close(mark, l.value(right))
	if op == sem.OpLogicalAnd {
		return l.EmitRegion(ir.If, ir.Bool, []ir.Block{evaluated, {Result: l.Truth(false)}}, left)
	}
	return l.EmitRegion(ir.If, ir.Bool, []ir.Block{{Result: l.Truth(true)}, evaluated}, left)
}

func (l *lowerer) negate(x ir.Value) ir.Value {
	switch t := l.TypeOf(x); {
	case t.Integer():
		return l.Binary(ir.Sub, l.Zero(t), x)
	case t.Float():
		return l.Emit(ir.Neg, t, 0, x)
	default:
		return l.byPart(t, func(i uint32) ir.Value { return l.negate(l.Extract(x, i)) })
	}
}

// byPart builds a vector or a matrix from its components or columns.
func (l *lowerer) byPart(t ir.TypeID, part func(i uint32) ir.Value) ir.Value {
	var parts [4]ir.Value
	count := l.Types[t].Len
	for i := range count {
		parts[i] = part(i)
	}
	return l.Emit(ir.Construct, t, 0, parts[:count]...)
}

var operations = [...]ir.Op{
	sem.OpAdd: ir.Add, sem.OpSub: ir.Sub, sem.OpMul: ir.Mul, sem.OpDiv: ir.Div, sem.OpRem: ir.Rem,
	sem.OpAnd: ir.And, sem.OpOr: ir.Or, sem.OpXor: ir.Xor, sem.OpShl: ir.Shl, sem.OpShr: ir.Shr,
}

func (l *lowerer) binary(op sem.Op, x, y ir.Value, span diag.Span) ir.Value {
	if !l.TypeOf(x).Numeric() || !l.TypeOf(y).Numeric() {
		return l.matrixBinary(op, x, y)
	}
	x, y = l.Splat(x, l.TypeOf(y)), l.Splat(y, l.TypeOf(x))
	t := l.TypeOf(x)
	switch {
	case op.IsComparison():
		return l.compare(op, x, y)
	case op == sem.OpShl || op == sem.OpShr:
		if bits, ok := l.Bits(y); !ok || bits >= uint64(t.Bits()) {
			y = l.BinaryConst(ir.And, y, uint64(t.Bits()-1))
		}
	case (op == sem.OpDiv || op == sem.OpRem) && t.Integer():
		y = l.divisor(x, y, span)
	case op == sem.OpDiv:
		return l.divide(x, y)
	case op == sem.OpRem && l.softened(t):
		return l.softFloat(softmath.Remainder, x, y)
	case op == sem.OpXor && t.Scalar() == ir.Bool:
		return l.compare(sem.OpNe, x, y)
	}
	return l.Binary(operations[op], x, y)
}

// compare spells every integer ordering with Less, so that a guard and the check it makes needless are one value.
func (l *lowerer) compare(op sem.Op, x, y ir.Value) ir.Value {
	if op == sem.OpGt || op == sem.OpGe {
		x, y = y, x
	}
	switch {
	case op == sem.OpEq:
		return l.Compare(ir.Equal, x, y)
	case op == sem.OpNe:
		return l.Not(l.Compare(ir.Equal, x, y))
	case op == sem.OpLt || op == sem.OpGt:
		return l.Compare(ir.Less, x, y)
	case l.TypeOf(x).Float():
		return l.Compare(ir.LessEqual, x, y)
	default:
		return l.Not(l.Compare(ir.Less, y, x))
	}
}

// divisor replaces y with 1 where x / y is undefined. That gives WGSL's results: x, and 0 for the remainder.
func (l *lowerer) divisor(x, y ir.Value, span diag.Span) ir.Value {
	t := l.TypeOf(y)
	if bits, ok := l.Bits(y); ok && bits != 0 && y != l.Const(t, math.MaxUint64) {
		return y
	}
	if l.options.Checked {
		l.When(l.reduce(spv.OpAny, l.Compare(ir.Equal, y, l.Zero(t))), func() {
			l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.DivisionByZero, span, ""), l.Uint(0), l.Uint(0))
		})
	}
	if !t.Signed() {
		return l.BinaryConst(ir.Max, y, 1)
	}
	overflows := l.Binary(ir.And,
		l.Compare(ir.Equal, x, l.Const(t, 1<<(t.Bits()-1))), l.Compare(ir.Equal, y, l.Const(t, math.MaxUint64)))
	return l.Select(l.Binary(ir.Or, l.Compare(ir.Equal, y, l.Zero(t)), overflows), l.Const(t, 1), y)
}

// reduce applies OpAny or OpAll, which SPIR-V has only for vectors.
func (l *lowerer) reduce(op spv.Op, x ir.Value) ir.Value {
	if l.TypeOf(x) == ir.Bool {
		return x
	}
	return l.Native(op, ir.Bool, x)
}

func (l *lowerer) matrixBinary(op sem.Op, x, y ir.Value) ir.Value {
	left, right := l.Types[l.TypeOf(x)], l.Types[l.TypeOf(y)]
	switch {
	case op != sem.OpMul:
		return l.byPart(l.TypeOf(x), func(i uint32) ir.Value { return l.Binary(operations[op], l.Extract(x, i), l.Extract(y, i)) })
	case l.options.Precise:
		return l.preciseProduct(x, y)
	case left.Kind == ir.ScalarKind:
		return l.Native(spv.OpMatrixTimesScalar, l.TypeOf(y), y, x)
	case right.Kind == ir.ScalarKind:
		return l.Native(spv.OpMatrixTimesScalar, l.TypeOf(x), x, y)
	case left.Kind == ir.VectorKind:
		return l.Native(spv.OpVectorTimesMatrix, right.Elem.Vector(int(right.Len)), x, y)
	case right.Kind == ir.VectorKind:
		return l.Native(spv.OpMatrixTimesVector, left.Elem, x, y)
	default:
		return l.Native(spv.OpMatrixTimesMatrix, l.Matrix(left.Elem, right.Len), x, y)
	}
}

func (l *lowerer) convert(to ir.TypeID, x ir.Value) ir.Value {
	switch from := l.TypeOf(x); {
	case from == to:
		return x
	case !to.Numeric():
		return l.byPart(to, func(i uint32) ir.Value { return l.convert(l.Part(to, i), l.Extract(x, i)) })
	case to.Scalar() == ir.Bool:
		return l.compare(sem.OpNe, x, l.Zero(from))
	case from.Scalar() == ir.Bool && to.Float():
		return l.Select(x, l.float(to, 1), l.Zero(to))
	case from.Scalar() == ir.Bool:
		return l.Select(x, l.Const(to, 1), l.Zero(to))
	case from.Integer() && to.Integer() && from.Bits() == to.Bits():
		return l.Bitcast(to, x)
	case from.Integer() && from.Bits() == 16 && to.Integer() && to.Bits() == 64:
		// Only a widening from 32 bits has a workaround for the drivers that get it wrong.
		return l.convert(to, l.convert(ir.I32.Like(to), x))
	case l.options.Precise && to.Scalar() == ir.F16 && from.Scalar() != ir.F64:
		return l.byLane(to, l.narrow, l.convert(ir.F32.Like(to), x))
	case l.options.Precise && to.Scalar() == ir.F32 && from.Integer() && from.Bits() == 32:
		return l.floatByHalves(x)
	case from.Float() && to.Integer():
		low, high := integerLimits(from, to)
		x = l.clamp(x, l.float(from, low), l.float(from, high))
	}
	return l.Emit(ir.Convert, to, 0, x)
}

// integerLimits gives the least and the greatest integer that both types hold. WGSL's conversion saturates to them.
func integerLimits(float, integer ir.TypeID) (low, high float64) {
	bits := int(integer.Bits())
	if integer.Signed() {
		bits--
		low = -math.Ldexp(1, bits)
	}
	precision, largest := 53, math.MaxFloat64
	switch float.Scalar() {
	case ir.F16:
		precision, largest = 11, 65504
	case ir.F32:
		precision = 24
	}
	return max(low, -largest), min(math.Ldexp(1, bits)-math.Ldexp(1, max(bits-precision, 0)), largest)
}

// clamp is the minimum of the maximum, which unlike SPIR-V's clamps is defined when low exceeds high.
func (l *lowerer) clamp(x, low, high ir.Value) ir.Value {
	return l.extremum(ir.Min, l.extremum(ir.Max, x, low), high)
}

// float is a constant of a float type or a vector of them.
func (l *lowerer) float(t ir.TypeID, f float64) ir.Value {
	switch t.Scalar() {
	case ir.F16:
		return l.Const(t, uint64(half.FromFloat(f)))
	case ir.F32:
		return l.Const(t, uint64(math.Float32bits(float32(f))))
	default:
		return l.Const(t, math.Float64bits(f))
	}
}
