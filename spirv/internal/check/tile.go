package check

import (
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// This file has the types of subgroup matrices, and their arithmetic. tileaccess.go has the loads and stores.
// naga's coop_mat is another spelling of the same types.

// maxTileSide is far more rows or columns than any device has.
const maxTileSide = 1024

// maxTilesInArray is several times what any device's registers hold. lavapipe takes seconds over 1,000, and then ever longer.
const maxTilesInArray = 256

// tilesIn counts the subgroup matrices in a type. A struct that holds any counts as one.
func tilesIn(t *types.Type) uint64 {
	switch {
	case !t.Has(types.HasTile):
		return 0
	case t.Kind == types.KindArray:
		return uint64(t.Len) * tilesIn(t.Elem)
	default:
		return 1
	}
}

// tileScalars gives the type in which a shader sees each component.
var tileScalars = map[tile.Component]*types.Type{
	tile.F16: types.F16, tile.BF16: types.F32, tile.F32: types.F32,
	tile.I8: types.I32, tile.I32: types.I32, tile.U8: types.U32, tile.U32: types.U32,
}

func addTileNames(names map[string]*predeclared) {
	for use := tile.Left; use <= tile.Result; use++ {
		names[use.String()] = &predeclared{kind: tileGenerator, use: use}
	}
	for _, side := range []int{8, 16} {
		names[fmt.Sprintf("coop_mat%dx%[1]d", side)] = &predeclared{kind: tileGenerator, rows: side, columns: side}
	}
	for _, component := range []tile.Component{tile.BF16, tile.I8, tile.U8} {
		names[string(component)] = &predeclared{kind: tileComponent}
	}
	names["row_major"], names["col_major"] = &predeclared{kind: layoutName}, &predeclared{kind: layoutName}
}

func (c *checker) tileType(e *syntax.Expr, p *predeclared) *types.Type {
	if p.rows != 0 {
		return c.nagaTileType(e, uint32(p.rows))
	}
	c.needExtension(extensionMatrices, e.Span, c.name(e.Name))
	if !c.templateCount(e, 3, 3, "f16, 16, 16") {
		return types.Invalid
	}
	t := tile.Type{Use: p.use, Component: c.component(e.X), Columns: c.tileSide(e.X.Next), Rows: c.tileSide(e.X.Next.Next)}
	if t.Component == "" || t.Columns == 0 || t.Rows == 0 {
		return types.Invalid
	}
	return c.types.Tile(t)
}

func (c *checker) nagaTileType(e *syntax.Expr, side uint32) *types.Type {
	c.needExtension(extensionNagaMatrices, e.Span, c.name(e.Name))
	if !c.templateCount(e, 2, 2, "f16, A") {
		return types.Invalid
	}
	component, role := c.component(e.X), c.contextName(e.X.Next, "role", []string{tile.Left: "A", tile.Right: "B", tile.Result: "C"})
	switch {
	case component == "" || role < 0:
		return types.Invalid
	case !component.Float():
		return c.badTypef(e.X.Span, "%s holds f16 or f32, not %s; subgroup_matrix_left and its kin hold integers too", c.name(e.Name), component)
	}
	return c.types.Tile(tile.Type{Use: tile.Use(role), Component: component, Rows: side, Columns: side})
}

// component resolves a subgroup matrix's component type. It is empty after an error.
func (c *checker) component(e *syntax.Expr) tile.Component {
	if c.predeclared(e).kind != tileComponent {
		return c.componentOf(c.typ(e), e.Span)
	}
	c.noTemplate(e)
	component := tile.Component(c.name(e.Name))
	if component == tile.BF16 {
		c.dialect(e.Span, "bf16")
	}
	return component
}

func (c *checker) componentOf(t *types.Type, span diag.Span) tile.Component {
	if tileScalars[tile.Component(t.Name)] == t {
		return tile.Component(t.Name)
	}
	if t != types.Invalid {
		c.errorf(span, "a subgroup matrix holds f16, bf16, f32, i8, u8, i32 or u32, not %s", t)
	}
	return ""
}

// tileSide checks a number of rows or columns. It is 0 after an error.
func (c *checker) tileSide(e *syntax.Expr) uint32 {
	const what = "a subgroup matrix's size"
	side := c.typeLength(e, what)
	if !c.needPhase(side, sem.PhaseConst, what) {
		return 0
	} else if side.Value.Bits > maxTileSide {
		c.errorf(side.Span, "%s must be at most %d, not %d", what, maxTileSide, side.Value.Bits)
		return 0
	}
	return uint32(side.Value.Bits)
}

// constructTile checks the constructor of a subgroup matrix, or the zero value of a type that holds one. Neither is constant.
func (c *checker) constructTile(call *sem.Expr) *sem.Expr {
	t := call.Type
	switch {
	case len(call.Args) == 0:
		if !c.needSmall(call) {
			return c.invalid
		}
		return call
	case len(call.Args) > 1:
		return c.badf(call.Span, "%s takes one number to be filled with, not %s", t, argumentTypes(call))
	case call.Args[0].Type.Kind == types.KindTile:
		return c.convertTile(call)
	}
	call.Kind, call.Builtin = sem.ExprBuiltin, sem.FillTile
	if call.Args[0] = c.convert(call.Args[0], tileScalars[t.Tile.Component], "in this constructor"); call.Args[0] == c.invalid {
		return c.invalid
	}
	return c.collectiveTile(call)
}

func (c *checker) convertTile(call *sem.Expr) *sem.Expr {
	from, to := *call.Args[0].Type.Tile, *call.Type.Tile
	if from != to {
		c.dialect(call.Span, "converting a subgroup matrix")
		if from.Component = to.Component; from != to || !to.Component.Float() {
			return c.badf(call.Span, "cannot convert %s to %s: only the component type can change, and only to a float", call.Args[0].Type, to)
		}
	}
	return c.conversion(call)
}

// collectiveTile records that a whole subgroup must make a call together. naga does not check that, so its functions only warn.
func (c *checker) collectiveTile(call *sem.Expr) *sem.Expr {
	c.current.onlyIn(computeStage, culprit{call.Builtin.String(), call.Span})
	severity := c.severities[matrixRule]
	if isNagas(call.Builtin) {
		severity = max(severity, diag.Warning)
	}
	if severity != diag.Off {
		put(&c.collective, call, severity)
	}
	return call
}

func isNagas(b sem.Builtin) bool {
	return slices.Contains([]sem.Builtin{sem.CoopLoad, sem.CoopLoadT, sem.CoopStore, sem.CoopStoreT, sem.CoopMultiplyAdd}, b)
}

func (c *checker) tileCall(e *syntax.Expr, b sem.Builtin) *sem.Expr {
	if isNagas(b) {
		c.needExtension(extensionNagaMatrices, e.X.Span, b.String())
	} else {
		c.needExtension(extensionMatrices, e.X.Span, b.String())
	}
	call := c.arguments(e, sem.ExprBuiltin)
	if call == c.invalid {
		return call
	}
	switch call.Builtin = b; {
	case b.LoadsTile() || b.StoresTile():
		call = c.tileAccessCall(call, e.X)
	case b >= sem.SubgroupMatrixScalarAdd:
		c.noTemplate(e.X)
		call = c.tileScalarCall(call)
	default:
		call = c.tileProduct(call, e.X)
	}
	if call == c.invalid {
		return call
	}
	return c.collectiveTile(call)
}

func (c *checker) tileScalarCall(call *sem.Expr) *sem.Expr {
	if len(call.Args) != 2 || !hasArithmetic(call.Args[0].Type) {
		return c.noOverload(call, "a subgroup matrix that is not of bf16, and a number")
	}
	call.Type = call.Args[0].Type
	if call.Args[1] = c.convert(call.Args[1], tileScalars[call.Type.Tile.Component], "as the scalar"); call.Args[1] == c.invalid {
		return c.invalid
	}
	return call
}

// hasArithmetic reports whether t is a subgroup matrix that SPIR-V can add and scale.
func hasArithmetic(t *types.Type) bool {
	return t.Kind == types.KindTile && t.Tile.Component != tile.BF16
}

// tileProduct checks left * right, with or without a sum. Dawn names the result's component in the template list, and
// the proposal the result's type.
func (c *checker) tileProduct(call *sem.Expr, name *syntax.Expr) *sem.Expr {
	uses, takes := []tile.Use{tile.Left, tile.Right, tile.Result}, "a left, a right and a result matrix"
	if call.Builtin == sem.SubgroupMatrixMultiply {
		uses, takes = uses[:2], "a left and a right matrix"
	}
	if !slices.EqualFunc(call.Args, uses, func(arg *sem.Expr, use tile.Use) bool {
		return arg.Type.Kind == types.KindTile && arg.Type.Tile.Use == use
	}) {
		return c.noOverload(call, takes)
	}
	left, right := call.Args[0].Type.Tile, call.Args[1].Type.Tile
	result := tile.Type{Use: tile.Result, Rows: left.Rows, Columns: right.Columns}
	switch {
	case len(call.Args) == 3 && name.X == nil:
		call.Type = call.Args[2].Type
	case !c.templateCount(name, 1, 1, "f32"):
		return c.invalid
	default:
		call.Type = c.productType(name.X, result)
	}
	if call.Type == types.Invalid {
		return c.invalid
	}
	result.Component = call.Type.Tile.Component
	switch {
	case left.Columns != right.Rows:
		return c.badf(call.Span, "the left matrix has %d columns, and the right one %d rows; the types name columns first", left.Columns, right.Rows)
	case left.Component != right.Component:
		return c.badf(call.Span, "the left matrix holds %s, and the right one %s", left.Component, right.Component)
	case left.Component.Float() != result.Component.Float() || left.Component.Bytes() > result.Component.Bytes():
		return c.badf(call.Span, "products of %s cannot be summed in %s", left.Component, result.Component)
	case *call.Type.Tile != result:
		return c.badf(call.Span, "this product is a %s, not a %s; the types name columns first", result, call.Type)
	case len(call.Args) == 3 && call.Args[2].Type != call.Type:
		c.mismatch(call.Args[2], call.Type, "as the sum")
		return c.invalid
	}
	return call
}

// productType resolves a subgroup matrix type, or the component type that the given one lacks.
func (c *checker) productType(e *syntax.Expr, result tile.Type) *types.Type {
	if c.predeclared(e).kind == tileComponent {
		result.Component = c.component(e)
	} else if t := c.typ(e); t.Kind == types.KindTile {
		return t
	} else {
		result.Component = c.componentOf(t, e.Span)
	}
	if result.Component == "" {
		return types.Invalid
	}
	return c.types.Tile(result)
}

// tileOperands is binaryTypes for naga's operators, which strict mode lacks: a sum, a difference and a product with a scalar.
func (c *checker) tileOperands(op sem.Op, x, y *types.Type) (left, right, result *types.Type) {
	scales := func(matrix, scalar *types.Type) bool {
		return op == sem.OpMul && hasArithmetic(matrix) && c.convertible(scalar, tileScalars[matrix.Tile.Component])
	}
	switch {
	case c.strict:
	case (op == sem.OpAdd || op == sem.OpSub) && x == y && hasArithmetic(x):
		return x, x, x
	case scales(x, y):
		return x, tileScalars[x.Tile.Component], x
	case scales(y, x):
		return tileScalars[y.Tile.Component], y, y
	}
	return nil, nil, nil
}
