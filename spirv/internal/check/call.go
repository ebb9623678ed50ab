package check

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

func (c *checker) callValue(e *syntax.Expr) *sem.Expr {
	call, _ := c.call(e)
	if call.Type == nil {
		return c.badf(e.Span, "'%s' returns no value", c.spelling(e.X))
	}
	return call
}

func (c *checker) callStatement(e *syntax.Expr) *sem.Expr {
	call, mustUse := c.call(e)
	if mustUse && call != c.invalid && call.Type != nil {
		c.errorf(e.Span, "the result of '%s' must be used; write '_ = %[1]s(...)' to drop it", c.spelling(e.X))
	}
	return call
}

func (c *checker) call(e *syntax.Expr) (call *sem.Expr, mustUse bool) {
	var g *global
	if e.X.Kind == syntax.ExprName {
		g = c.meanings[e.X.Name].global
	}
	switch p := c.predeclared(e.X); {
	case g != nil && g.decl.Kind == syntax.DeclFunc:
		c.noTemplate(e.X)
		return c.userCall(e, g.function), g.function != nil && g.function.mustUse
	case g != nil && declaredKind(g.decl.Kind) == predeclaredType, p.kind.isType():
		return c.construct(e, p), true
	case p.kind == bitcastFunction:
		return c.bitcast(e), true
	case p.builtin.IsView():
		return c.viewCall(e, p.builtin), true
	case p.builtin.IsTile():
		return c.tileCall(e, p.builtin), true
	case p.kind == builtinFunction:
		c.noTemplate(e.X)
		return c.builtinCall(e, p.builtin), !p.builtin.IsAtomic()
	}
	c.misplaced(e.X, "a function or a type", func(k predeclaredKind) bool { return k != undeclared && k <= bitcastFunction })
	c.arguments(e, sem.ExprCall)
	return c.invalid, false
}

// arguments checks a call's arguments, and returns a node that holds them, or c.invalid.
func (c *checker) arguments(e *syntax.Expr, kind sem.ExprKind) *sem.Expr {
	call := c.node(kind, nil, e.Span)
	call.Args = c.operands.Make(e.Y.Count())
	result := call
	for i, arg := 0, e.Y; arg != nil; i, arg = i+1, arg.Next {
		if call.Args[i] = c.value(arg); call.Args[i] == c.invalid {
			result = c.invalid
		}
	}
	return result
}

func argumentTypes(call *sem.Expr) string {
	const most = 17
	names := make([]string, min(len(call.Args), most))
	for i := range names {
		names[i] = call.Args[i].Type.String()
	}
	if len(call.Args) > most {
		names = append(names, "...")
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func (c *checker) userCall(e *syntax.Expr, f *function) *sem.Expr {
	call := c.arguments(e, sem.ExprCall)
	switch {
	case f == nil || call == c.invalid:
		return c.invalid
	case f.stage != notEntry:
		c.errorf(e.X.Span, "'%s' is an entry point, so it cannot be called", f.Name).Notef(f.Span, "it is declared here")
		return c.invalid
	case len(call.Args) != len(f.Params):
		c.errorf(e.Span, "'%s' takes %s, not %d", f.Name, count(len(f.Params), "argument"), len(call.Args)).
			Notef(f.Span, "it is declared here")
		return c.invalid
	}
	for i, param := range f.Params {
		if arg := call.Args[i]; passesAsBuffer(arg.Type, param.Type) {
			c.usesBuffers()
		} else if param.Type == types.Invalid || c.convertible(arg.Type, param.Type) {
			call.Args[i] = c.convert(arg, param.Type, "")
		} else {
			c.mismatch(arg, param.Type, fmt.Sprintf("as argument %d of '%s'", i+1, f.Name)).
				Notef(param.Span, "the parameter is declared here")
		}
	}
	if f.Result == types.Invalid {
		return c.invalid
	}
	call.Func, call.Type = &f.Func, f.Result
	c.calledSize = min(c.calledSize+f.inlinedSize, hugeSize)
	return call
}
