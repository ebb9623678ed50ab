package check

import (
	"github.com/vkcompute/vkcompute/spirv/internal/consteval"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// fold finishes a well-typed operation: it finds the faults that constant operands cause, sets the phase, and makes e a
// constant if all its operands are.
func (c *checker) fold(e *sem.Expr) *sem.Expr {
	phase, anyConst := sem.PhaseConst, false
	for _, arg := range e.Args {
		if arg == c.invalid {
			return arg
		}
		phase, anyConst = max(phase, arg.Phase), anyConst || arg.Phase == sem.PhaseConst
	}
	if e.Kind == sem.ExprBuiltin && !e.Builtin.IsConst() {
		phase = sem.PhaseRuntime
	}
	if e.Phase = phase; !anyConst {
		return e
	}
	c.values = c.values[:0]
	for _, arg := range e.Args {
		if arg.Phase == sem.PhaseConst {
			c.values = append(c.values, arg.Value)
		} else {
			c.values = append(c.values, nil)
		}
	}
	if !c.checkOperands(e, c.values) {
		return c.invalid
	}
	if phase != sem.PhaseConst {
		return e
	}
	if !c.needSmall(e) {
		return c.invalid
	}
	e.Value = c.evaluate(e, c.values)
	c.size -= len(e.Args)
	e.Kind, e.Args = sem.ExprConst, nil
	return c.unlessFault(e)
}

func (c *checker) needSmall(e *sem.Expr) bool {
	if e.Type.Scalars > sem.MaxConstantScalars {
		c.errorf(e.Span, "this constant holds %d scalars, and the limit is %d", e.Type.Scalars, sem.MaxConstantScalars)
		return false
	}
	return true
}

// checkOperands finds the faults that need only some operands to be constant. values is nil for the others.
func (c *checker) checkOperands(e *sem.Expr, values []*sem.Value) bool {
	switch {
	case e.Kind == sem.ExprIndex && values[1] != nil:
		return c.checkIndex(e.Args[0].Type, e.Args[1])
	case e.Kind == sem.ExprBinary:
		return c.checkRightOperand(e.Op, e.Args[0].Type, e.Args[1])
	case e.Kind == sem.ExprBuiltin && !c.unevaluated:
		c.eval.CheckArguments(e.Builtin, e.Args[0].Type, values)
		return c.unlessFault(e) == e
	}
	return true
}

func (c *checker) checkRightOperand(op sem.Op, left *types.Type, right *sem.Expr) bool {
	if right.Phase != sem.PhaseConst || c.unevaluated {
		return true
	}
	c.eval.CheckOperand(op, left, right.Value)
	return c.unlessFault(right) == right
}

func (c *checker) checkIndex(indexed *types.Type, index *sem.Expr) bool {
	switch v := index.Value; {
	case c.unevaluated:
		index.Value = c.eval.Scalar(v.Type, 0)
	case v.Type.IsSigned() && v.Int() < 0:
		c.errorf(index.Span, "the index %d is negative", v.Int())
		return false
	case indexed.Len != 0 && v.Bits >= uint64(indexed.Len):
		c.errorf(index.Span, "the index %s is out of bounds for %s", consteval.Format(v), indexed)
		return false
	}
	return true
}

func (c *checker) evaluate(e *sem.Expr, args []*sem.Value) *sem.Value {
	if c.unevaluated {
		return c.eval.Scalar(e.Type, 0)
	}
	switch e.Kind {
	case sem.ExprMember:
		return args[0].Part(int(e.Index))
	case sem.ExprIndex:
		return args[0].Part(int(args[1].Bits))
	case sem.ExprSwizzle:
		return c.eval.Swizzle(e, args[0])
	case sem.ExprUnary:
		return c.eval.Unary(e.Op, args[0])
	case sem.ExprBinary:
		return c.eval.Binary(e.Op, e.Type, args[0], args[1])
	case sem.ExprConstruct:
		return c.eval.Construct(e.Type, args)
	case sem.ExprConvert:
		return c.eval.Convert(args[0], e.Type)
	case sem.ExprBitcast:
		return c.eval.Bitcast(args[0], e.Type)
	}
	return c.eval.Builtin(e.Builtin, e.Type, args)
}

// decides reports whether the left operand of op has a known value that makes the right one irrelevant.
func decides(op sem.Op, left *sem.Expr) bool {
	return left.Value != nil && left.Type == types.Bool &&
		(op == sem.OpLogicalAnd && left.Value.Bits == 0 || op == sem.OpLogicalOr && left.Value.Bits != 0)
}
