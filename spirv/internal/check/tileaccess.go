package check

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// tileAccessCall checks a load or a store of a subgroup matrix. name has its template list.
func (c *checker) tileAccessCall(call *sem.Expr, name *syntax.Expr) *sem.Expr {
	if !c.tileAccessTemplate(call, name) {
		return c.invalid
	}
	least, most, takes := tileAccessForm(call)
	if len(call.Args) < least || len(call.Args) > most {
		return c.noOverload(call, takes)
	}
	a := call.TileAccess()
	if a.Pointer.Type.Kind != types.KindPointer || a.Value != nil && a.Value.Type.Kind != types.KindTile {
		return c.noOverload(call, takes)
	}
	for i, arg := range call.Args {
		switch {
		case arg == a.Layout:
			if !c.needPhase(c.convert(arg, types.Bool, "to say whether it is column-major"), sem.PhaseOverride, "the layout") {
				return c.invalid
			}
		case arg != a.Offset && arg != a.Stride:
		case !isWordInt(arg.Type):
			return c.noOverload(call, takes)
		default:
			if call.Args[i] = c.asWord(arg); call.Args[i] == c.invalid {
				return c.invalid
			}
		}
	}
	if !c.needTileMemory(call) || !c.unevaluated && !c.checkTilePlacement(call, false) {
		return c.invalid
	}
	if c.current != nil && !c.unevaluated {
		c.current.tileAccesses = append(c.current.tileAccesses, call)
	}
	return call
}

// tileAccessTemplate sets a load's type, and the layout if the template list has one.
func (c *checker) tileAccessTemplate(call *sem.Expr, name *syntax.Expr) (ok bool) {
	layout := name.X
	switch call.Builtin {
	case sem.SubgroupMatrixLoad:
		ok = c.templateCount(name, 1, 2, "subgroup_matrix_left<f16, 16, 16>, row_major")
	case sem.SubgroupMatrixStore:
		ok = c.templateCount(name, 0, 1, "row_major")
	case sem.CoopLoad, sem.CoopLoadT:
		ok = c.templateCount(name, 1, 1, "coop_mat16x16<f16, A>")
	default:
		c.noTemplate(name)
		return name.X == nil
	}
	if ok && call.Builtin.LoadsTile() {
		if call.Type, layout = c.typ(name.X), name.X.Next; call.Type.Kind != types.KindTile && call.Type != types.Invalid {
			c.errorf(name.X.Span, "%s loads a subgroup matrix, not %s", call.Builtin, call.Type)
		}
		ok = call.Type.Kind == types.KindTile
	}
	if !ok || layout == nil {
		return ok
	}
	if c.enumerant(layout, layoutName) == nil {
		return false
	}
	if call.Index = sem.RowMajor; c.name(layout.Name) == "col_major" {
		call.Index = sem.ColumnMajor
	}
	return true
}

// tileAccessForm gives the number of arguments that a spelling takes, and describes them.
func tileAccessForm(call *sem.Expr) (least, most int, takes string) {
	switch b, older := call.Builtin, call.Index == sem.LayoutArgument; {
	case b == sem.CoopLoad || b == sem.CoopLoadT:
		return 1, 2, "(&array[first], stride), where the stride may be left out"
	case b == sem.CoopStore || b == sem.CoopStoreT:
		return 2, 3, "(matrix, &array[first], stride), where the stride may be left out"
	case b == sem.SubgroupMatrixLoad && older:
		return 4, 4, "(&array, offset, is_column_major, stride), or (&array, offset, stride) after <type, row_major> or <type, col_major>"
	case b == sem.SubgroupMatrixLoad:
		return 3, 3, "(&array, offset, stride), where both numbers are i32 or u32"
	case older:
		return 5, 5, "(&array, offset, matrix, is_column_major, stride), or (&array, offset, matrix, stride) after <row_major> or <col_major>"
	default:
		return 4, 4, "(&array, offset, matrix, stride), where both numbers are i32 or u32"
	}
}

// tileArray gives the array of an access and the offset into it, or nil for what a pointer to an element does not show.
func tileArray(a sem.TileAccess) (array *types.Type, offset *sem.Expr) {
	if a.Offset != nil {
		return a.Pointer.Type.Elem, a.Offset
	}
	if a.Pointer.Kind != sem.ExprAddress {
		return nil, nil
	}
	switch element := a.Pointer.Args[0]; element.Kind {
	case sem.ExprIndex:
		return element.Args[0].Type, element.Args[1]
	case sem.ExprDeref:
		return nil, nil
	default:
		return element.Type, nil
	}
}

// needTileMemory checks what an access points at.
func (c *checker) needTileMemory(call *sem.Expr) bool {
	a, component := call.TileAccess(), call.AccessedTile().Component
	pointer, span := a.Pointer.Type, a.Pointer.Span
	array, _ := tileArray(a)
	switch element, packed := a.Element(), tileScalars[component]; {
	case pointer.Space != types.Storage && pointer.Space != types.Workgroup:
		c.errorf(span, "%s needs storage or workgroup memory, not %s", call.Builtin, pointer.Space)
	case a.Value != nil && pointer.Access != types.ReadWrite:
		c.errorf(span, "%s cannot write read-only memory; declare it var<storage, read_write>", call.Builtin)
	case a.Offset == nil && (!isLanes(element) || array != nil && array.Kind != types.KindArray):
		c.errorf(span, "%s needs a pointer to an element of an array of numbers, as in &data[0]", call.Builtin)
	case element == nil:
		c.errorf(span, "%s needs a pointer to a whole array, not to %s", call.Builtin, array)
	case !isLanes(element) || element.Has(types.HasBool):
		c.errorf(span, "a subgroup matrix needs an array of numbers, or of vectors of them, not of %s", element)
	case a.Layout != nil && component == tile.BF16:
		c.errorf(call.Span, "a matrix of bf16 needs row_major or col_major in the template list, and an offset and a stride in array elements")
	case a.Layout != nil && element != packed:
		c.errorf(span, "with a bool for its layout, a matrix of %s needs an array of %s, not of %s; "+
			"with row_major or col_major in the template list, any wide enough will do", component, packed, element)
	case element.Size < component.Bytes():
		c.errorf(span, "a matrix of %s needs array elements of at least %d bytes, and %s has %d", component, component.Bytes(), element, element.Size)
	case element.Lanes() == 3 && pointer.Space == types.Workgroup:
		return c.fixLayout(a.Pointer)
	default:
		return true
	}
	return false
}

// fixLayout has a workgroup array of vec3 kept as bytes, since a tile includes the padding, which some drivers leave out.
func (c *checker) fixLayout(pointer *sem.Expr) bool {
	root := pointer.Root()
	if root.Kind != sem.VarGlobal || root.Type.Has(types.HasAtomic|types.HasBool) {
		c.errorf(pointer.Span, "a subgroup matrix in a workgroup array of vec3 must name its variable, which may hold no bool or atomic; use vec4")
		return false
	}
	if root.Type.Kind != types.KindBuffer {
		root.Views = &sem.Views{Has16Bit: root.Type.Has(types.Has16Bit)}
	}
	return true
}

// finishTiles checks each access again, now that the overrides are constants.
func (c *checker) finishTiles(program *sem.Program) {
	for _, f := range c.functions {
		if f.isIn(program) {
			for _, call := range f.tileAccesses {
				c.checkTilePlacement(call, true)
				program.TileBytes = max(program.TileBytes, call.AccessedTile().PaddedBytes())
			}
		}
	}
}

// checkTilePlacement finds the faults that an access's constants show. final says that no more will become constant.
func (c *checker) checkTilePlacement(call *sem.Expr, final bool) bool {
	a, t := call.TileAccess(), call.AccessedTile()
	if a.Layout != nil && a.Layout.Phase != sem.PhaseConst {
		return true
	}
	unit := a.Unit(t)
	footprint, line := t.In(unit, a.ColumnMajor), "row"
	if a.ColumnMajor {
		line = "column"
	}
	array, offsetArgument := tileArray(a)
	offset, stride := constantOr(offsetArgument, 0), constantOr(a.Stride, int64(footprint.Width))
	switch {
	case offset < 0:
		c.errorf(offsetArgument.Span, "the offset %d is negative", offset)
		return false
	case stride < int64(footprint.Width):
		c.errorf(a.Stride.Span, "the stride %d is less than the %d that a %s of %s takes", stride, footprint.Width, line, t)
		return false
	}
	needs := (uint64(min(offset, math.MaxUint32)) + footprint.Extent(uint64(stride))) * uint64(unit)
	if array != nil && array.Len != 0 && needs > uint64(array.Size) {
		c.errorf(call.Span, "this subgroup matrix needs %d bytes of its array, and %s has %d", needs, array, array.Size)
		return false
	}
	if final && stride*int64(unit)%int64(footprint.Alignment) != 0 {
		c.list.Addf(diag.Warning, call.Span, "this is slow, and may trap: devices need each %s to start at a multiple of %d bytes, and the stride is %d bytes",
			line, footprint.Alignment, stride*int64(unit))
	}
	return true
}

func constantOr(e *sem.Expr, otherwise int64) int64 {
	if e == nil || e.Phase != sem.PhaseConst {
		return otherwise
	}
	return e.Value.Int()
}
