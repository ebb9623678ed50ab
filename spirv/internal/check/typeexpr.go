package check

import (
	"fmt"

	"github.com/vkcompute/vkcompute/spirv/internal/consteval"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// typ resolves a type expression.
func (c *checker) typ(e *syntax.Expr) *types.Type {
	if e.Kind == syntax.ExprName {
		if g := c.meanings[e.Name].global; g != nil && declaredKind(g.decl.Kind) == predeclaredType {
			if c.noTemplate(e); g.typ == nil {
				return types.Invalid
			}
			return g.typ
		}
	}
	switch p := c.predeclared(e); p.kind {
	case predeclaredType:
		c.noTemplate(e)
		c.needScalar(p.typ.Scalar(), e.Span)
		return p.typ
	case vectorGenerator, matrixGenerator, atomicGenerator:
		return c.scalarContainer(e, p)
	case arrayGenerator:
		return c.arrayType(e)
	case pointerGenerator:
		return c.pointerType(e)
	case bufferGenerator:
		return c.bufferType(e)
	case tileGenerator:
		return c.tileType(e, p)
	case tileComponent:
		return c.badTypef(e.Span, "%s can only be the component type of a subgroup matrix; in memory, pack it in u32", c.name(e.Name))
	case handleGenerator:
		return c.handleType(e, p.resource)
	}
	c.misplaced(e, "a type", predeclaredKind.isType)
	return types.Invalid
}

// needScalar checks that a scalar type is available.
func (c *checker) needScalar(t *types.Type, span diag.Span) {
	switch {
	case t == types.F16:
		c.needExtension(extensionF16, span, t.Name)
	case t.Has(types.Has16Bit) && !c.strict:
		c.needExtension(extensionInt16, span, t.Name)
	case t.Has(types.Has16Bit | types.Has64Bit):
		c.dialect(span, t.Name)
	}
}

func (c *checker) templateCount(e *syntax.Expr, least, most int, example string) bool {
	if n := e.X.Count(); n < least || n > most {
		c.errorf(e.Span, "'%s' takes %s, as in %[1]s<%[3]s>", c.name(e.Name), countRange(least, most, "template argument"), example)
		return false
	}
	return true
}

func countRange(least, most int, noun string) string {
	switch {
	case least != most:
		return fmt.Sprintf("%d to %d %ss", least, most, noun)
	case least == 0:
		return "no " + noun + "s"
	case least == 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", least, noun)
}

func count(n int, noun string) string { return countRange(n, n, noun) }

// scalarContainer resolves a vector, matrix or atomic type.
func (c *checker) scalarContainer(e *syntax.Expr, p *predeclared) *types.Type {
	example := "f32"
	if p.kind == atomicGenerator {
		example = "u32"
	}
	if !c.templateCount(e, 1, 1, example) {
		return types.Invalid
	}
	switch elem := c.typ(e.X); {
	case elem == types.Invalid:
		return elem
	case p.kind == vectorGenerator && elem.IsScalar():
		return types.Vector(elem, p.rows)
	case p.kind == vectorGenerator:
		return c.badTypef(e.X.Span, "a vector's components must be scalars, not %s", elem)
	case p.kind == matrixGenerator && elem.IsFloat():
		return types.Matrix(elem, p.columns, p.rows)
	case p.kind == matrixGenerator:
		return c.badTypef(e.X.Span, "a matrix's elements must be floats, not %s", elem)
	case elem == types.F32:
		c.dialect(e.Span, "atomic<f32>")
		return types.Atomic(elem)
	case elem.IsInt() && !elem.Has(types.Has16Bit):
		return types.Atomic(elem)
	default:
		return c.badTypef(e.X.Span, "an atomic must hold an integer of 32 or 64 bits, or an f32, not %s", elem)
	}
}

// overrideArrayKey identifies an array, or without elem a buffer, whose length is the bare name of an override.
type overrideArrayKey struct {
	elem   *types.Type
	length *sem.Var
}

func (c *checker) arrayType(e *syntax.Expr) *types.Type {
	if !c.templateCount(e, 1, 2, "f32, 4") {
		return types.Invalid
	}
	elem := c.typ(e.X)
	if !c.needPart(elem, e.X.Span, "an array's element") {
		return types.Invalid
	}
	if e.X.Next == nil {
		return c.array(elem, 0, e.Span)
	}
	switch length := c.typeLength(e.X.Next, "an array's length"); {
	case length == c.invalid:
		return types.Invalid
	case length.Phase == sem.PhaseOverride:
		return c.overrideSized(elem, length)
	default:
		return c.array(elem, uint32(length.Value.Bits), e.Span)
	}
}

// typeLength checks the length in an array or buffer type.
func (c *checker) typeLength(e *syntax.Expr, what string) *sem.Expr {
	outer := c.unevaluated
	c.unevaluated = false
	length := c.concrete(c.value(e))
	c.unevaluated = outer
	switch {
	case length == c.invalid:
	case !isWordInt(length.Type):
		c.errorf(length.Span, "%s must be an i32 or u32, not %s", what, length.Type)
	case !c.needPhase(length, sem.PhaseOverride, what):
	case length.Phase == sem.PhaseOverride, c.needPositive(length, what):
		return length
	}
	return c.invalid
}

func (c *checker) needPositive(e *sem.Expr, what string) bool {
	if e.Value.Int() <= 0 {
		c.errorf(e.Span, "%s must be at least 1, not %s", what, consteval.Format(e.Value))
		return false
	}
	return true
}

// needPart checks that t may be an array's element or a struct's member, other than a final runtime-sized array.
func (c *checker) needPart(t *types.Type, span diag.Span, what string) bool {
	switch {
	case t == types.Invalid:
	case t.Has(types.NotPlain | types.RuntimeSized | types.OverrideSized):
		c.errorf(span, "%s cannot have type %s, which %s", what, t, obstacle(t, types.HasAtomic))
	case t.Depth >= sem.MaxTypeDepth:
		c.errorf(span, "types are nested deeper than the limit of %d", sem.MaxTypeDepth)
	default:
		return true
	}
	return false
}

// obstacle says why t is not constructible, leaving out the reasons that are excused.
func obstacle(t *types.Type, excused types.Flags) string {
	switch flags := t.Flags &^ excused; {
	case t.Kind == types.KindPointer:
		return "is a pointer"
	case t.Kind == types.KindHandle:
		return "is a texture or sampler"
	case t.Kind == types.KindBuffer && flags&types.NotPlain != 0:
		return "is a buffer"
	case flags&types.RuntimeSized != 0:
		return "has a size known only at run time"
	case flags&types.OverrideSized != 0:
		return "has a size that depends on an override"
	case t.Kind == types.KindAtomic:
		return "is atomic"
	}
	return "holds an atomic"
}

func (c *checker) array(elem *types.Type, length uint32, span diag.Span) *types.Type {
	if count := uint64(length) * tilesIn(elem); count > maxTilesInArray {
		return c.badTypef(span, "this array holds %d subgroup matrices, and the limit is %d: they live in registers, so keep the rest in memory", count, maxTilesInArray)
	}
	if t := c.types.Array(elem, length); t != nil {
		return t
	}
	return c.tooLarge(span)
}

func (c *checker) tooLarge(span diag.Span) *types.Type {
	return c.badTypef(span, "this type is larger than the limit of %d bytes", uint32(types.MaxSize))
}

func (c *checker) overrideSized(elem *types.Type, length *sem.Expr) *types.Type {
	key := overrideArrayKey{elem, length.Var}
	t := c.overrideArrays[key]
	if t == nil {
		t = c.types.OverrideSized(elem, c.text(length.Span))
		put(&c.arrayLengths, t, length)
		if length.Kind == sem.ExprVar {
			put(&c.overrideArrays, key, t)
		}
	}
	return t
}

func (c *checker) pointerType(e *syntax.Expr) *types.Type {
	if !c.templateCount(e, 2, 3, "function, f32") {
		return types.Invalid
	}
	space, access := c.spaceAndAccess(e.X, e.X.Next.Next)
	elem := c.typ(e.X.Next)
	if space == types.NoSpace || !c.needPointee(elem, space, access, e.X.Next.Span) {
		return types.Invalid
	}
	return c.types.Pointer(space, elem, access)
}

// spaceAndAccess resolves an address space and an optional access mode. After an error the space may be NoSpace.
func (c *checker) spaceAndAccess(spaceExpr, accessExpr *syntax.Expr) (types.Space, types.Access) {
	p := c.enumerant(spaceExpr, spaceName)
	if p == nil {
		return types.NoSpace, types.ReadWrite
	}
	if accessExpr == nil && p.space >= types.Uniform {
		return p.space, types.Read
	}
	if accessExpr != nil {
		if p.space != types.Storage {
			c.errorf(accessExpr.Span, "only the storage address space takes an access mode")
		} else if mode := c.enumerant(accessExpr, accessName); mode != nil && mode.access == types.Write {
			c.errorf(accessExpr.Span, "storage cannot be write-only; use read_write")
		} else if mode != nil {
			return p.space, mode.access
		}
	}
	return p.space, types.ReadWrite
}

// needPointee checks that a pointer can point at a type. Through a buffer, that may be runtime-sized where no variable is.
func (c *checker) needPointee(t *types.Type, space types.Space, access types.Access, span diag.Span) bool {
	var excused types.Flags
	if holdsBuffers(space) && !t.Has(types.HasAtomic|types.HasBool) {
		excused = types.RuntimeSized
	}
	return c.needStorable(t, space, access, excused, span)
}

// needStorable checks that an address space can hold a type, whatever its excused properties.
func (c *checker) needStorable(t *types.Type, space types.Space, access types.Access, excused types.Flags, span diag.Span) bool {
	switch space {
	case types.Storage:
		excused |= types.RuntimeSized | types.HasAtomic
	case types.Workgroup:
		excused |= types.OverrideSized | types.HasAtomic
	}
	if t.Kind == types.KindBuffer && holdsBuffers(space) {
		excused |= types.NotPlain
	}
	switch {
	case t == types.Invalid:
	case t.Has((types.NotPlain | types.RuntimeSized | types.OverrideSized | types.HasAtomic) &^ excused):
		c.errorf(span, "the %s address space cannot hold %s, which %s", space, t, obstacle(t, excused))
	case space != types.Function && t.Has(types.HasTile):
		c.errorf(span, "the %s address space cannot hold %s: a subgroup matrix lives in a function, and is loaded from an array of numbers", space, t)
	case space >= types.Uniform && t.Has(types.HasBool):
		c.errorf(span, "the %s address space cannot hold %s: a bool cannot be shared with the host; use u32", space, t)
	case space == types.Immediate && c.strict && t.Has(types.HasArray):
		c.dialect(span, "an array in the immediate address space")
	case t.Has(types.HasAtomic) && access != types.ReadWrite:
		c.errorf(span, "storage that holds an atomic must be read_write")
	default:
		return true
	}
	return false
}

// needConstructible checks that t is a type of which values can be made.
func (c *checker) needConstructible(t *types.Type, span diag.Span, what string) bool {
	if t != types.Invalid && !t.Constructible() {
		c.errorf(span, "%s cannot have type %s, which %s", what, t, obstacle(t, 0))
	}
	return t.Constructible()
}
