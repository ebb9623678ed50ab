package check

import (
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

func (c *checker) address(e *syntax.Expr) *sem.Expr {
	switch x := c.expr(e.X); {
	case x == c.invalid:
		return x
	case !x.IsRef():
		return c.badf(e.Span, "cannot take the address of '%s', which is a value and not a variable", c.text(x.Span))
	case (x.Kind == sem.ExprMember || x.Kind == sem.ExprIndex) && x.Args[0].Type.Kind == types.KindVector:
		return c.badf(e.Span, "cannot take the address of a vector's component")
	default:
		return c.addressOf(x, e.Span)
	}
}

func (c *checker) addressOf(ref *sem.Expr, span diag.Span) *sem.Expr {
	return c.node(sem.ExprAddress, c.types.Pointer(ref.Space, ref.Type, ref.Access), span, ref)
}

func (c *checker) indirection(e *syntax.Expr) *sem.Expr {
	x := c.expr(e.X)
	if x == c.invalid {
		return x
	} else if x.Type.Kind != types.KindPointer {
		return c.badf(e.Span, "'*' needs a pointer, not %s", x.Type)
	}
	return c.deref(x, e.Span)
}

func (c *checker) deref(pointer *sem.Expr, span diag.Span) *sem.Expr {
	ref := c.node(sem.ExprDeref, pointer.Type.Elem, span, pointer)
	ref.Space, ref.Access = pointer.Type.Space, pointer.Type.Access
	return ref
}

// composite checks what is indexed or selected from, looking through a pointer.
func (c *checker) composite(e *syntax.Expr) *sem.Expr {
	x := c.expr(e)
	if x.Type.Kind == types.KindPointer {
		return c.deref(x, x.Span)
	}
	return x
}

func (c *checker) index(e *syntax.Expr) *sem.Expr {
	x, index := c.composite(e.X), c.value(e.Y)
	switch kind := x.Type.Kind; {
	case x == c.invalid || index == c.invalid:
		return c.invalid
	case kind == types.KindBuffer:
		return c.badf(x.Span, "cannot index a buffer; index a view of it, such as bufferView<array<u32>>(&buffer, 0)")
	case x.Type.IsTexture():
		return c.badf(x.Span, "cannot index %s; read a texel with textureLoad, and write one with textureStore", x.Type)
	case kind != types.KindArray && kind != types.KindVector && kind != types.KindMatrix:
		return c.badf(x.Span, "cannot index %s", x.Type)
	case !index.Type.IsInt():
		return c.badf(index.Span, "an index must be an integer, not %s", index.Type)
	case index.Phase != sem.PhaseConst && isView(e.X, x):
		return c.indexView(x, index, e.Span)
	case index.Phase != sem.PhaseConst:
		if x = c.concrete(x); x == c.invalid {
			return x
		}
	}
	part := c.node(sem.ExprIndex, x.Type.Elem, e.Span, x, c.concrete(index))
	part.Space, part.Access = x.Space, x.Access
	return c.fold(part)
}

func (c *checker) selection(e *syntax.Expr) *sem.Expr {
	x, name := c.composite(e.X), c.name(e.Name)
	nameSpan := diag.Span{Start: e.Span.End - uint32(len(name)), End: e.Span.End}
	switch {
	case x == c.invalid:
		return x
	case x.Type.Kind == types.KindVector:
		return c.swizzle(x, name, nameSpan, e.Span)
	case x.Type.Kind == types.KindArray && name == "length":
		return c.badf(nameSpan, "an array has no members; arrayLength(&array) gives a runtime-sized array's length")
	case x.Type.Kind != types.KindStruct:
		return c.badf(nameSpan, "%s has no member '%s'", x.Type, name)
	}
	info := c.structs[x.Type]
	if info != nil {
		if i, ok := info.positions[e.Name]; ok {
			return c.part(x, i, e.Span)
		}
	}
	guess := newGuess(name)
	for i, m := range x.Type.Members {
		if m.Name == name {
			return c.part(x, i, e.Span)
		} else if c.list.Full() {
			break
		}
		guess.consider(m.Name)
	}
	if message := c.errorf(nameSpan, "%s has no member '%s'%s", x.Type, name, guess); info != nil {
		message.Notef(info.decl.Span, "it is declared here")
	}
	return c.invalid
}

func (c *checker) part(x *sem.Expr, i int, span diag.Span) *sem.Expr {
	part := c.node(sem.ExprMember, x.Type.Part(i), span, x)
	part.Index, part.Space, part.Access = uint16(i), x.Space, x.Access
	return c.fold(part)
}

func (c *checker) swizzle(x *sem.Expr, name string, nameSpan, span diag.Span) *sem.Expr {
	letters := "xyzw"
	if strings.IndexByte(letters, name[0]) < 0 {
		letters = "rgba"
	}
	var lanes uint16
	for i := range len(name) {
		lane := strings.IndexByte(letters, name[i])
		if lane < 0 || i == 4 {
			return c.badf(nameSpan, "'%s' is not a swizzle, which has up to four letters of xyzw or of rgba", name)
		} else if lane >= x.Type.Lanes() {
			return c.badf(nameSpan, "%s has no component '%c'", x.Type, name[i])
		}
		lanes |= uint16(lane) << (2 * i)
	}
	if len(name) == 1 {
		return c.part(x, int(lanes), span)
	}
	picked := c.node(sem.ExprSwizzle, types.Vector(x.Type.Elem, len(name)), span, c.load(x))
	picked.Index = lanes
	return c.fold(picked)
}
