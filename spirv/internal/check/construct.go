package check

import (
	"math"

	"github.com/vkcompute/vkcompute/spirv/internal/consteval"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// construct checks a value constructor. p is the type's predeclared meaning, if it has one.
func (c *checker) construct(e *syntax.Expr, p *predeclared) *sem.Expr {
	var t *types.Type
	inferred := e.X.X == nil && p.kind >= vectorGenerator && p.kind <= arrayGenerator
	if !inferred {
		t = c.typ(e.X)
	}
	call := c.arguments(e, sem.ExprConstruct)
	if call == c.invalid {
		return call
	} else if inferred {
		t = c.inferType(e, p, call)
	}
	if !c.needConstructible(t, e.X.Span, "a constructed value") {
		return c.invalid
	}
	call.Type = t
	switch args := call.Args; {
	case t.Kind == types.KindTile, len(args) == 0 && t.Has(types.HasTile):
		return c.constructTile(call)
	case len(args) == 0:
		if !c.needSmall(call) {
			return c.invalid
		}
		return c.constExpr(c.eval.Scalar(t, 0), e.Span)
	case len(args) == 1 && t.Kind <= types.KindMatrix && sameShape(args[0].Type, t):
		return c.conversion(call)
	case t.IsScalar():
		return c.badf(e.Span, "cannot convert %s to %s", argumentTypes(call), t)
	case t.Kind == types.KindVector:
		return c.constructVector(call)
	case t.Kind == types.KindMatrix && len(args) == int(t.Scalars):
		return c.constructColumns(call)
	case t.Kind == types.KindMatrix && len(args) != t.Parts():
		return c.badf(e.Span, "%s takes %d columns or %d numbers, not %s", t, t.Len, t.Scalars, argumentTypes(call))
	case len(args) != t.Parts():
		return c.badf(e.Span, "%s takes %s, not %d", t, count(t.Parts(), "argument"), len(args))
	}
	for i, arg := range call.Args {
		call.Args[i] = c.convert(arg, t.Part(i), "in this constructor")
	}
	return c.fold(call)
}

// sameShape reports whether from differs from to, a scalar, vector or matrix, in its scalar type at most.
func sameShape(from, to *types.Type) bool {
	return from.Kind <= types.KindMatrix && withScalar(from, to.Scalar()) == to
}

// inferType finds the type that vec3(...), mat2x2(...) or array(...) makes.
func (c *checker) inferType(e *syntax.Expr, p *predeclared, call *sem.Expr) *types.Type {
	if len(call.Args) == 0 {
		if p.kind == vectorGenerator {
			return types.Vector(types.AbstractInt, p.rows)
		}
		return c.badTypef(e.Span, "'%s' needs arguments or a template list to know its element type", c.name(e.X.Name))
	}
	var elem *types.Type
	for _, arg := range call.Args {
		t := arg.Type
		if p.kind != arrayGenerator {
			if t.Kind > types.KindMatrix {
				return c.badTypef(arg.Span, "'%s' cannot be made from %s", c.name(e.X.Name), t)
			}
			t = t.Scalar()
		}
		if elem == nil {
			elem = t
		} else if common := c.common(elem, t); common != nil {
			elem = common
		} else {
			return c.badTypef(arg.Span, "the elements must have one type, but this is %s and an earlier one is %s", t, elem)
		}
	}
	switch {
	case p.kind == vectorGenerator:
		return types.Vector(elem, p.rows)
	case p.kind == matrixGenerator && elem == types.AbstractInt:
		return types.Matrix(types.AbstractFloat, p.columns, p.rows)
	case p.kind == matrixGenerator && elem.IsFloat():
		return types.Matrix(elem, p.columns, p.rows)
	case p.kind == matrixGenerator:
		return c.badTypef(e.Span, "a matrix's elements must be floats, not %s", elem)
	case !c.needPart(elem, call.Args[0].Span, "an array's element"):
		return types.Invalid
	}
	return c.array(elem, uint32(len(call.Args)), e.Span)
}

func (c *checker) conversion(call *sem.Expr) *sem.Expr {
	if arg := call.Args[0]; arg.Type == call.Type {
		arg.Span = call.Span
		return arg
	}
	call.Kind = sem.ExprConvert
	return c.fold(call)
}

func (c *checker) constructVector(call *sem.Expr) *sem.Expr {
	t, lanes := call.Type, 0
	for i, arg := range call.Args {
		lanes += arg.Type.Lanes()
		call.Args[i] = c.convert(arg, withLanes(t.Elem, arg.Type), "in this constructor")
	}
	if lanes != 1 && lanes != t.Lanes() {
		return c.badf(call.Span, "%s takes %d components, not %d", t, t.Len, lanes)
	}
	return c.fold(call)
}

// withLanes returns the scalar or vector with as many components as like has.
func withLanes(scalar, like *types.Type) *types.Type { return types.Vector(scalar, like.Lanes()) }

// constructColumns groups a matrix's scalars into its columns.
func (c *checker) constructColumns(call *sem.Expr) *sem.Expr {
	t, rows := call.Type, call.Type.Elem.Lanes()
	for i, arg := range call.Args {
		call.Args[i] = c.convert(arg, t.Scalar(), "in this constructor")
	}
	for i := range t.Parts() {
		call.Args[i] = c.fold(c.node(sem.ExprConstruct, t.Elem, call.Span, call.Args[i*rows:(i+1)*rows]...))
	}
	call.Args = call.Args[:t.Len]
	return c.fold(call)
}

func (c *checker) bitcast(e *syntax.Expr) *sem.Expr {
	if !c.templateCount(e.X, 1, 1, "u32") {
		return c.invalid
	}
	to, call := c.typ(e.X.X), c.arguments(e, sem.ExprBitcast)
	if to == types.Invalid || call == c.invalid {
		return c.invalid
	} else if len(call.Args) != 1 {
		return c.badf(e.Span, "bitcast takes 1 argument, not %d", len(call.Args))
	}
	x := c.convert(call.Args[0], c.bitcastSource(call.Args[0], to), "")
	numeric := func(t *types.Type) bool { return isLanes(t) && t.Scalar() != types.Bool }
	switch {
	case x == c.invalid:
		return x
	case !numeric(x.Type) || !numeric(to):
		return c.badf(e.Span, "cannot bitcast %s to %s: both must be numbers or vectors of them", x.Type, to)
	case x.Type.Size != to.Size:
		return c.badf(e.Span, "cannot bitcast %s, of %d bytes, to %s, of %d", x.Type, x.Type.Size, to, to.Size)
	case x.Type == to:
		return x
	}
	call.Type, call.Args[0] = to, x
	return c.fold(call)
}

// bitcastSource returns the concrete type that bitcast's argument takes.
func (c *checker) bitcastSource(x *sem.Expr, to *types.Type) *types.Type {
	if !isLanes(x.Type) || x.Type.Scalar() != types.AbstractInt {
		return c.concreteType(x.Type)
	}
	var negative, large bool
	for i := range x.Type.Lanes() {
		n := consteval.Lane(x.Value, i).Int()
		negative, large = negative || n < 0, large || n > math.MaxInt32
	}
	// An abstract integer goes to u32 as itself, if it can. naga's dialect also reads a large one as u32 for any target.
	if !negative && (to == withLanes(types.U32, x.Type) || large && !c.strict) {
		return withLanes(types.U32, x.Type)
	}
	return c.concreteType(x.Type)
}
