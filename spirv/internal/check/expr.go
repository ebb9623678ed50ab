package check

import (
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// node makes an expression that is computed at run time, unless it is then folded.
func (c *checker) node(kind sem.ExprKind, t *types.Type, span diag.Span, args ...*sem.Expr) *sem.Expr {
	c.size++
	e := c.exprs.New()
	e.Kind, e.Phase, e.Type, e.Span = kind, sem.PhaseRuntime, t, span
	e.Args = c.operands.Clone(args)
	return e
}

func (c *checker) constExpr(v *sem.Value, span diag.Span) *sem.Expr {
	e := c.node(sem.ExprConst, v.Type, span)
	e.Phase, e.Value = sem.PhaseConst, v
	return e
}

// expr checks an expression, which may give a reference.
func (c *checker) expr(e *syntax.Expr) *sem.Expr {
	switch e.Kind {
	case syntax.ExprName, syntax.ExprLocal:
		return c.identifier(e)
	case syntax.ExprInt, syntax.ExprFloat:
		return c.number(e)
	case syntax.ExprTrue, syntax.ExprFalse:
		return c.constExpr(c.eval.Bool(e.Kind == syntax.ExprTrue), e.Span)
	case syntax.ExprUnary:
		return c.unary(e)
	case syntax.ExprAddress:
		return c.address(e)
	case syntax.ExprDeref:
		return c.indirection(e)
	case syntax.ExprBinary:
		return c.binary(e)
	case syntax.ExprIndex:
		return c.index(e)
	case syntax.ExprMember:
		return c.selection(e)
	case syntax.ExprCall:
		return c.callValue(e)
	}
	return c.badf(e.Span, "WGSL has no strings, except as the tag of trap or assert")
}

// value checks an expression, and reads it if it gives a reference.
func (c *checker) value(e *syntax.Expr) *sem.Expr { return c.load(c.expr(e)) }

func (c *checker) load(e *sem.Expr) *sem.Expr {
	switch t := e.Type; {
	case !e.IsRef():
		return e
	case t.Constructible():
		return c.node(sem.ExprLoad, t, e.Span, e)
	case t.Kind == types.KindBuffer:
		return c.badf(e.Span, "a buffer is used through a view of its address, as in bufferView<u32>(&%s, 0)", c.text(e.Span))
	case t.Kind != types.KindAtomic:
		return c.badf(e.Span, "cannot read a whole %s, which %s; index it, or take its address with '&'", t, obstacle(t, 0))
	case c.strict:
		return c.badf(e.Span, "an atomic is used through its address, as in atomicLoad(&%s)", c.text(e.Span))
	}
	load := c.node(sem.ExprBuiltin, e.Type.Elem, e.Span, c.addressOf(e, e.Span))
	load.Builtin = sem.AtomicLoad
	return load
}

func (c *checker) identifier(e *syntax.Expr) *sem.Expr {
	var v *sem.Var
	if e.Kind == syntax.ExprLocal {
		if v = c.locals[e.Name]; c.bypassed {
			c.checkNotSkipped(e)
		}
	} else if g := c.meanings[e.Name].global; g != nil && declaredKind(g.decl.Kind) == undeclared {
		v = g.variable
	} else {
		c.misplaced(e, "a value", func(k predeclaredKind) bool { return k == undeclared })
	}
	if v == nil || v.Type == types.Invalid {
		return c.invalid
	}
	c.noTemplate(e)
	if v.Kind == sem.VarConst {
		return c.constExpr(v.Init.Value, e.Span)
	}
	use := c.node(sem.ExprVar, v.Type, e.Span)
	if use.Var = v; v.Kind == sem.VarOverride {
		use.Phase = sem.PhaseOverride
	} else if v.Space != types.NoSpace && v.Space != types.Handle {
		use.Space, use.Access = v.Space, v.Access
	}
	return use
}

// needPhase checks that e's value is known by some phase.
func (c *checker) needPhase(e *sem.Expr, phase sem.Phase, what string) bool {
	if e == c.invalid || e.Phase <= phase {
		return e != c.invalid
	}
	cause := e
	for i := 0; i < len(cause.Args) && cause.Kind != sem.ExprCall; i++ {
		if cause.Args[i].Phase > phase {
			cause, i = cause.Args[i], -1
		}
	}
	wanted, known := "a const-expression", "at run time"
	if phase == sem.PhaseOverride {
		wanted = "a const-expression or override-expression"
	} else if cause.Phase == sem.PhaseOverride {
		known = "when overrides are set"
	}
	message := c.errorf(cause.Span, "%s must be %s, but '%s' is known only %s", what, wanted, c.text(cause.Span), known)
	if cause.Kind == sem.ExprVar {
		message.Notef(cause.Var.Span, "it is declared here")
	}
	return false
}
