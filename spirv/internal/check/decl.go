package check

import (
	"math"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

func (c *checker) global(g *global) {
	d := g.decl
	c.bodyState.reset()
	switch d.Kind {
	case syntax.DeclVar:
		g.variable = c.globalVar(d)
		return
	case syntax.DeclOverride:
		g.variable = c.override(g)
		return
	case syntax.DeclFunc:
		g.function = c.function(d)
		return
	case syntax.DeclConst:
		g.variable = c.constant(d)
	case syntax.DeclAlias:
		g.typ = c.typ(d.Type)
	case syntax.DeclStruct:
		g.typ = c.structType(d)
	case syntax.DeclAssert:
		c.assertion(d)
	}
	c.attributes(d.Attributes, 0, d.Kind.String())
}

// declared makes the Var of a declaration, with its type and initialiser.
func (c *checker) declared(d *syntax.Decl, kind sem.VarKind) *sem.Var {
	v := c.vars.New()
	v.Kind, v.Name, v.Span, v.Type = kind, c.name(d.Name), d.Span, types.Invalid
	switch {
	case d.Type != nil:
		if v.Type = c.typ(d.Type); d.Init != nil {
			v.Init = c.convert(c.value(d.Init), v.Type, "as the initialiser")
		}
	case d.Init != nil:
		if v.Init = c.value(d.Init); kind != sem.VarConst {
			v.Init = c.concrete(v.Init)
		}
		v.Type = v.Init.Type
	default:
		c.errorf(d.Span, "'%s' needs a type or an initialiser", v.Name)
	}
	return v
}

// typeSpan returns the place to blame for a declaration's type.
func typeSpan(d *syntax.Decl) diag.Span {
	if d.Type != nil {
		return d.Type.Span
	}
	return d.Span
}

func (c *checker) constant(d *syntax.Decl) *sem.Var {
	v := c.declared(d, sem.VarConst)
	if !c.needPhase(v.Init, sem.PhaseConst, "a constant's initialiser") {
		v.Type = types.Invalid
	}
	return v
}

func (c *checker) assertion(d *syntax.Decl) {
	e := c.convert(c.value(d.Init), types.Bool, "as the condition")
	if c.needPhase(e, sem.PhaseConst, "const_assert's condition") && e.Value.Bits == 0 {
		c.errorf(e.Span, "this const_assert is false")
	}
}

func (c *checker) override(g *global) *sem.Var {
	d := g.decl
	v := c.declared(d, sem.VarOverride)
	if v.Type != types.Invalid && !v.Type.IsScalar() {
		v.Type = c.badTypef(typeSpan(d), "an override must be a scalar, not %s", v.Type)
	}
	if v.Init != nil {
		c.needPhase(v.Init, sem.PhaseOverride, "an override's initialiser")
	}
	if a := c.attributes(d.Attributes, 1<<attrID, "override")[attrID]; a != nil {
		id := c.attributeNumber(a, 0, math.MaxUint16)
		if other := c.overrideIDs[id]; other != nil {
			c.errorf(a.Span, "@id(%d) is already taken", id).Notef(other.decl.Span, "by this override")
		}
		put(&c.overrideIDs, id, g)
	}
	return v
}

// variable checks what variables have in common. space is the one to assume if none is given.
func (c *checker) variable(d *syntax.Decl, kind sem.VarKind, space types.Space) *sem.Var {
	v := c.declared(d, kind)
	v.Space, v.Access = space, types.ReadWrite
	if d.Template.Count() > 2 {
		c.errorf(d.Template.Next.Next.Span, "var takes only an address space and an access mode")
	}
	if d.Template != nil {
		v.Space, v.Access = c.spaceAndAccess(d.Template, d.Template.Next)
	}
	switch {
	case v.Space == types.NoSpace:
		v.Type = types.Invalid
	case d.Template != nil && (v.Space == types.Function) != (kind == sem.VarLocal):
		where := "inside"
		if kind == sem.VarGlobal {
			where = "outside"
		}
		v.Type = c.badTypef(d.Template.Span, "a variable %s a function cannot be in the %s address space", where, v.Space)
	case v.Space == types.Handle:
		if v.Type != types.Invalid && v.Type.Kind != types.KindHandle {
			v.Type = c.badTypef(d.Span, "a variable outside a function needs an address space, as in var<private> or var<storage>")
		}
	case !c.needStorable(v.Type, v.Space, v.Access, 0, typeSpan(d)):
		v.Type = types.Invalid
	case v.Space <= types.Private && v.Type.Scalars > sem.MaxConstantScalars:
		c.errorf(d.Span, "'%s' holds more than the limit of %d scalars for each invocation; use a storage buffer", v.Name, sem.MaxConstantScalars)
	}
	return v
}

func (c *checker) globalVar(d *syntax.Decl) *sem.Var {
	v := c.variable(d, sem.VarGlobal, types.Handle)
	found := c.attributes(d.Attributes, 1<<attrGroup|1<<attrBinding|1<<attrCoherent|1<<attrVolatile, "variable")
	if v.Type == types.Invalid {
		return v
	}
	if v.Init != nil && v.Space != types.Private {
		c.errorf(d.Init.Span, "a variable in the %s address space cannot have an initialiser", v.Space)
	} else if v.Init != nil {
		c.needPhase(v.Init, sem.PhaseOverride, "a private variable's initialiser")
	}
	v.Coherent, v.Volatile = c.memoryAttribute(v, found[attrCoherent]), c.memoryAttribute(v, found[attrVolatile])
	group, binding := found[attrGroup], found[attrBinding]
	switch {
	case !isResource(v) && (group != nil || binding != nil):
		c.errorf(d.Attributes[0].Span, "a variable in the %s address space takes no @group or @binding", v.Space)
	case !isResource(v):
	case group != nil && binding != nil:
		v.Group, v.Binding = c.attributeNumber(group, 0, anyNumber), c.attributeNumber(binding, 0, anyNumber)
	case len(d.Attributes) < 2 || !c.list.Failed(): // else one is malformed, and has its error
		c.errorf(d.Span, "'%s' needs both @group and @binding", v.Name)
	}
	return v
}

// memoryAttribute checks a variable's @coherent or @volatile, and reports whether it has it.
func (c *checker) memoryAttribute(v *sem.Var, a *syntax.Attribute) bool {
	if a == nil {
		return false
	}
	if name := "@" + c.name(a.Name); v.Space != types.Storage {
		c.errorf(a.Span, "%s applies only to a variable in the storage address space", name)
	} else {
		c.dialect(a.Span, name)
	}
	return true
}

func isResource(v *sem.Var) bool {
	return v.Space == types.Uniform || v.Space == types.Storage || v.Space == types.Handle
}

// local checks a declaration in a function. It returns nil for one that leaves nothing to run.
func (c *checker) local(d *syntax.Decl) *sem.Var {
	var v *sem.Var
	switch d.Kind {
	case syntax.DeclAssert:
		c.assertion(d)
		return nil
	case syntax.DeclConst:
		c.locals = append(c.locals, c.constant(d))
		return nil
	case syntax.DeclVar:
		v = c.variable(d, sem.VarLocal, types.Function)
	default:
		v = c.declared(d, sem.VarLet)
		if v.Init.Type.Kind == types.KindPointer {
			v.Pointee = v.Init.Root()
		}
	}
	c.addLocal(v)
	return v
}

func (c *checker) addLocal(v *sem.Var) {
	v.Index = uint32(len(c.runtimeLocals))
	c.locals, c.runtimeLocals = append(c.locals, v), append(c.runtimeLocals, v)
}
