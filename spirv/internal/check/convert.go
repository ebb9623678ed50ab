package check

import (
	"fmt"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// convertible reports whether a value of one type converts automatically to another.
func (c *checker) convertible(from, to *types.Type) bool {
	switch {
	case from == to:
		return true
	case !from.Has(types.Abstract):
		return false
	case from.IsScalar():
		return to.IsFloat() || from == types.AbstractInt && to.IsInt()
	case from.Kind != to.Kind || from.Len != to.Len:
		return false
	case from.Kind == types.KindStruct:
		first := to.Members[0].Type
		return c.convertible(from.Members[0].Type, first) && to == c.resultStruct(splitter(from), first)
	}
	return c.convertible(from.Elem, to.Elem)
}

// common returns the type that both convert to, or nil. A nil operand gives nil.
func (c *checker) common(a, b *types.Type) *types.Type {
	switch {
	case a == nil || b == nil:
		return nil
	case c.convertible(a, b):
		return b
	case c.convertible(b, a):
		return a
	}
	return nil
}

// withScalar returns a scalar, vector or matrix type of t's shape.
func withScalar(t, scalar *types.Type) *types.Type {
	if t.Kind == types.KindMatrix {
		return types.Matrix(scalar, int(t.Len), int(t.Elem.Len))
	}
	return types.Vector(scalar, t.Lanes())
}

// concreteType returns the type that an abstract one has by default.
func (c *checker) concreteType(t *types.Type) *types.Type {
	switch {
	case !t.Has(types.Abstract):
		return t
	case t == types.AbstractInt:
		return types.I32
	case t == types.AbstractFloat:
		return types.F32
	case t.Kind == types.KindArray:
		return c.types.Array(c.concreteType(t.Elem), t.Len)
	case t.Kind == types.KindStruct:
		return c.resultStruct(splitter(t), c.concreteType(t.Members[0].Type))
	}
	return withScalar(t, c.concreteType(t.Scalar()))
}

func (c *checker) concrete(e *sem.Expr) *sem.Expr { return c.convert(e, c.concreteType(e.Type), "") }

// convert gives e a type, if it has that type or converts to it automatically. role says what e is wanted for.
func (c *checker) convert(e *sem.Expr, to *types.Type, role string) *sem.Expr {
	switch {
	case e.Type == to:
		return e
	case e == c.invalid || to == types.Invalid:
		return c.invalid
	case !c.convertible(e.Type, to):
		c.mismatch(e, to, role)
		return c.invalid
	case c.unevaluated:
		e.Value = c.eval.Scalar(to, 0)
	default:
		e.Value = c.eval.Convert(e.Value, to) // only constants are abstract
	}
	e.Type = to
	return c.unlessFault(e)
}

// unlessFault reports the evaluator's fault at e, if it has one.
func (c *checker) unlessFault(e *sem.Expr) *sem.Expr {
	if fault := c.eval.TakeFault(); fault != "" {
		return c.badf(e.Span, "%s", fault)
	}
	return e
}

func (c *checker) mismatch(e *sem.Expr, to *types.Type, role string) *diag.Message {
	var hint string
	switch from := e.Type; {
	case from.Kind == types.KindPointer && from.Elem == to:
		hint = "; read the pointer with '*'"
	case to.Kind == types.KindPointer && to.Elem == from:
		hint = "; take the address with '&'"
	case to == types.Bool && from.IsScalar():
		hint = "; compare it, as in x != 0"
	case isLanes(to) && isLanes(from) && to.Lanes() == from.Lanes():
		hint = fmt.Sprintf("; convert it with %s(...)", to)
	case from.String() == to.String():
		hint = "; the two types are spelled alike but declared apart"
	}
	return c.errorf(e.Span, "expected %s %s, found %s%s", to, role, e.Type, hint)
}

// conversionHint returns advice for operands that differ in their scalar type, to append to a message.
func (c *checker) conversionHint(a, b *types.Type) string {
	if a, b = a.Scalar(), b.Scalar(); a == b || !a.IsScalar() || !b.IsScalar() || a == types.AbstractInt && b != types.Bool ||
		b == types.AbstractInt && a != types.Bool || a.Has(types.Abstract) && b.IsFloat() || b.Has(types.Abstract) && a.IsFloat() {
		return ""
	}
	// What is most often wanted is f32, or else a float rather than an integer, and a number rather than a bool.
	to := a
	if a == types.Bool || b == types.F32 || b.IsFloat() && !a.IsFloat() {
		to = b
	}
	return fmt.Sprintf("; WGSL never converts these by itself, so convert one of them, as in %s(...)", c.concreteType(to))
}

// isLanes reports whether t is a scalar or a vector.
func isLanes(t *types.Type) bool { return t.IsScalar() || t.Kind == types.KindVector }
