package check

import (
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

func (c *checker) unary(e *syntax.Expr) *sem.Expr {
	x := c.value(e.X)
	if x == c.invalid {
		return x
	}
	scalar := x.Type.Scalar()
	fits := e.Op == sem.OpNeg && (scalar.IsSigned() || scalar.IsFloat()) || e.Op == sem.OpNot && scalar == types.Bool ||
		e.Op == sem.OpComplement && scalar.IsInt()
	if !fits || !isLanes(x.Type) {
		return c.badf(e.Span, "'%s' does not apply to %s", e.Op, x.Type)
	}
	result := c.node(sem.ExprUnary, x.Type, e.Span, x)
	result.Op = e.Op
	return c.fold(result)
}

func (c *checker) binary(e *syntax.Expr) *sem.Expr {
	x := c.value(e.X)
	outer := c.unevaluated
	c.unevaluated = outer || decides(e.Op, x)
	y := c.value(e.Y)
	c.unevaluated = outer
	if x == c.invalid || y == c.invalid {
		return c.invalid
	}
	left, right, t := c.binaryTypes(e.Op, x.Type, y.Type, x.Phase == sem.PhaseConst && y.Phase == sem.PhaseConst)
	if t == nil {
		return c.badOperands(e, x.Type, y.Type)
	}
	if decides(e.Op, x) && y.Phase != sem.PhaseRuntime {
		x.Span = e.Span
		return x
	}
	result := c.node(sem.ExprBinary, t, e.Span, c.convert(x, left, ""), c.convert(y, right, ""))
	if result.Op = e.Op; decides(e.Op, x) {
		result.Value = x.Value // the right operand stays for the analyses, but the outcome can decide the next operator
	}
	return c.fold(result)
}

func (c *checker) badOperands(e *syntax.Expr, x, y *types.Type) *sem.Expr {
	hint := c.conversionHint(x, y)
	switch {
	case (e.Op == sem.OpShl || e.Op == sem.OpShr) && x.Scalar().IsInt():
		hint = "; the count must be " + types.Vector(types.U32, x.Lanes()).String()
	case e.Op == sem.OpXor && x.Scalar() == types.Bool:
		hint = "; use '!='"
	case e.Op == sem.OpMul && x.Kind == types.KindTile && y.Kind == types.KindTile:
		hint = "; use subgroupMatrixMultiply"
	case e.Op >= sem.OpLogicalAnd:
		hint = "; both must be bool"
	}
	return c.badf(e.Span, "'%s' cannot combine %s and %s%s", e.Op, x, y, hint)
}

// binaryTypes picks an operator's overload. It returns the operands' types and the result's, which is nil if there is none.
func (c *checker) binaryTypes(op sem.Op, x, y *types.Type, constant bool) (left, right, result *types.Type) {
	if x.Kind == types.KindTile || y.Kind == types.KindTile {
		return c.tileOperands(op, x, y)
	}
	if x.Kind > types.KindMatrix || y.Kind > types.KindMatrix {
		return nil, nil, nil
	}
	if op == sem.OpShl || op == sem.OpShr {
		if !constant {
			x = c.concreteType(x)
		}
		count := types.Vector(types.U32, x.Lanes())
		if !x.Scalar().IsInt() || !c.convertible(y, count) {
			return nil, nil, nil
		}
		return x, count, x
	}
	left, right = x, y
	scalar := x.Scalar()
	if scalar != y.Scalar() {
		if scalar = c.common(scalar, y.Scalar()); scalar == nil {
			return nil, nil, nil
		}
		left, right = withScalar(x, scalar), withScalar(y, scalar)
	}
	if left.Kind == types.KindMatrix || right.Kind == types.KindMatrix {
		return left, right, matrixResult(op, left, right)
	}
	switch isBool, same := scalar == types.Bool, left == right; {
	case op <= sem.OpRem && !isBool && (same || right == scalar):
		result = left
	case op <= sem.OpRem && !isBool && left == scalar:
		result = right
	case op <= sem.OpRem || !same:
	case op <= sem.OpXor && (scalar.IsInt() || isBool && op != sem.OpXor):
		result = left
	case op.IsComparison() && (!isBool || op <= sem.OpNe):
		result = withScalar(left, types.Bool)
	case op >= sem.OpLogicalAnd && left == types.Bool:
		result = left
	}
	return left, right, result
}

func matrixResult(op sem.Op, left, right *types.Type) *types.Type {
	switch {
	case (op == sem.OpAdd || op == sem.OpSub) && left == right:
		return left
	case op != sem.OpMul:
	case left.IsScalar():
		return right
	case right.IsScalar():
		return left
	case left.Kind == types.KindVector && left == right.Elem:
		return types.Vector(left.Elem, int(right.Len))
	case right.Kind == types.KindVector && left.Len == right.Len:
		return left.Elem
	case left.Kind == right.Kind && left.Len == right.Elem.Len:
		return types.Matrix(left.Scalar(), int(right.Len), int(left.Elem.Len))
	}
	return nil
}
