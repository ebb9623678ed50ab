package check

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

type predeclaredKind uint8

const (
	undeclared predeclaredKind = iota
	predeclaredType
	vectorGenerator
	matrixGenerator
	arrayGenerator
	atomicGenerator
	pointerGenerator
	bufferGenerator
	tileGenerator
	tileComponent // a type that only a subgroup matrix can hold
	handleGenerator
	builtinFunction
	bitcastFunction
	spaceName
	accessName
	texelFormatName
	layoutName
	unsupportedName
)

func (k predeclaredKind) isType() bool { return k >= predeclaredType && k <= handleGenerator }

func (k predeclaredKind) String() string {
	switch {
	case k.isType():
		return "a type"
	case k == spaceName:
		return "an address space"
	case k == accessName:
		return "an access mode"
	case k == texelFormatName:
		return "a texel format"
	case k == layoutName:
		return "a matrix layout"
	}
	return "a built-in function"
}

// predeclared is what a name means unless a declaration shadows it.
type predeclared struct {
	kind          predeclaredKind
	typ           *types.Type
	columns, rows int
	builtin       sem.Builtin
	space         types.Space
	access        types.Access
	// use is that of a subgroup matrix. naga's types have rows and columns instead.
	use tile.Use
	// resource is as much of a texture or sampler type as its name says, or a texel format and its channel.
	resource types.Resource
	// feature is what an unsupported name belongs to.
	feature string
}

var (
	predeclaredNames = newPredeclaredNames()
	notPredeclared   = &predeclared{}
)

func newPredeclaredNames() map[string]*predeclared {
	names := map[string]*predeclared{
		"array":         {kind: arrayGenerator},
		"atomic":        {kind: atomicGenerator},
		"buffer":        {kind: bufferGenerator},
		"ptr":           {kind: pointerGenerator},
		"bitcast":       {kind: bitcastFunction},
		"push_constant": {kind: spaceName, space: types.Immediate},
	}
	for _, t := range []*types.Type{types.Bool, types.I32, types.U32, types.F32, types.F16, types.I64, types.U64, types.F64, types.I16, types.U16} {
		names[t.Name] = &predeclared{kind: predeclaredType, typ: t}
	}
	suffixes := map[string]*types.Type{"i": types.I32, "u": types.U32, "f": types.F32, "h": types.F16}
	for rows := 2; rows <= 4; rows++ {
		vector := fmt.Sprint("vec", rows)
		names[vector] = &predeclared{kind: vectorGenerator, rows: rows}
		for suffix, scalar := range suffixes {
			names[vector+suffix] = &predeclared{kind: predeclaredType, typ: types.Vector(scalar, rows)}
		}
		for columns := 2; columns <= 4; columns++ {
			matrix := fmt.Sprint("mat", columns, "x", rows)
			names[matrix] = &predeclared{kind: matrixGenerator, columns: columns, rows: rows}
			names[matrix+"f"] = &predeclared{kind: predeclaredType, typ: types.Matrix(types.F32, columns, rows)}
			names[matrix+"h"] = &predeclared{kind: predeclaredType, typ: types.Matrix(types.F16, columns, rows)}
		}
	}
	for b := sem.NoBuiltin + 1; b < sem.BuiltinCount; b++ {
		if b != sem.FillTile {
			names[b.String()] = &predeclared{kind: builtinFunction, builtin: b}
		}
	}
	for space := types.Function; space <= types.Immediate; space++ {
		names[space.String()] = &predeclared{kind: spaceName, space: space}
	}
	for access := types.Read; access <= types.ReadWrite; access++ {
		names[access.String()] = &predeclared{kind: accessName, access: access}
	}
	addTileNames(names)
	addTextureNames(names)
	addUnsupportedNames(names)
	return names
}

// predeclared returns what e names, or notPredeclared if it is anything else.
func (c *checker) predeclared(e *syntax.Expr) *predeclared {
	if e.Kind != syntax.ExprName || c.meanings[e.Name].global != nil {
		return notPredeclared
	}
	return c.predeclaredAs(e.Name)
}

// predeclaredAs is predeclared for a name that no declaration shadows.
func (c *checker) predeclaredAs(name syntax.Name) *predeclared {
	m := &c.meanings[name]
	if m.predeclared == nil {
		if m.predeclared = predeclaredNames[c.name(name)]; m.predeclared == nil {
			m.predeclared = notPredeclared
		}
	}
	return m.predeclared
}

// enumerant resolves an address space, access mode, texel format or matrix layout. It returns nil after an error.
func (c *checker) enumerant(e *syntax.Expr, kind predeclaredKind) *predeclared {
	p := c.predeclared(e)
	if p.kind != kind {
		c.misplaced(e, kind.String(), func(k predeclaredKind) bool { return k == kind })
		return nil
	}
	c.noTemplate(e)
	if c.name(e.Name) == "push_constant" {
		c.dialect(e.Span, "push_constant")
	}
	return p
}

func (c *checker) noTemplate(e *syntax.Expr) {
	if e.X != nil {
		c.errorf(e.Span, "'%s' takes no template arguments", c.spelling(e))
	}
}

// spelling returns the name in an ExprName or ExprLocal.
func (c *checker) spelling(e *syntax.Expr) string {
	if e.Kind == syntax.ExprLocal {
		return c.locals[e.Name].Name
	}
	return c.name(e.Name)
}
