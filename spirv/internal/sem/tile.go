package sem

import (
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// The Index of a call of [SubgroupMatrixLoad] or [SubgroupMatrixStore] says how it gives its layout.
const (
	// LayoutArgument is the older spelling, with a bool that is true for column-major.
	LayoutArgument = iota
	RowMajor
	ColumnMajor
)

// TileAccess is a load or a store of a subgroup matrix, in any spelling. Its expressions are the call's arguments.
type TileAccess struct {
	// Pointer points at an array. If there is no Offset, it points at the element where the tile starts.
	Pointer, Offset *Expr
	// Stride is nil for a packed tile, and Value for a load.
	Stride, Value *Expr
	// Layout is nil unless it is an argument. ColumnMajor is good once that is constant.
	Layout      *Expr
	ColumnMajor bool
}

// TileAccess sorts out a load or a store that has the right number of arguments.
func (e *Expr) TileAccess() (a TileAccess) {
	slots := make([]**Expr, 0, 5)
	switch e.Builtin {
	case CoopLoad, CoopLoadT:
		slots, a.ColumnMajor = append(slots, &a.Pointer), e.Builtin == CoopLoad
	case CoopStore, CoopStoreT:
		slots, a.ColumnMajor = append(slots, &a.Value, &a.Pointer), e.Builtin == CoopStore
	default:
		if slots = append(slots, &a.Pointer, &a.Offset); e.Builtin == SubgroupMatrixStore {
			slots = append(slots, &a.Value)
		}
		if a.ColumnMajor = e.Index == ColumnMajor; e.Index == LayoutArgument {
			slots = append(slots, &a.Layout)
		}
	}
	slots = append(slots, &a.Stride)
	for i, arg := range e.Args {
		*slots[i] = arg
	}
	if a.Layout != nil && a.Layout.Kind == ExprConst {
		a.ColumnMajor = a.Layout.Value.Bits != 0
	}
	return a
}

// AccessedTile gives the type that a load or a store moves.
func (e *Expr) AccessedTile() tile.Type {
	if e.Builtin.LoadsTile() {
		return *e.Type.Tile
	}
	return *e.TileAccess().Value.Type.Tile
}

// Unit is the size in bytes of what Offset and Stride count: components in the older spelling, and else array elements.
func (a TileAccess) Unit(t tile.Type) uint32 {
	if a.Layout != nil {
		return t.Component.Bytes()
	}
	return a.Element().Align // which for a scalar or a vector is its stride in an array
}

// Element is the type of the array's elements. It is nil if Pointer should point at an array, and does not.
func (a TileAccess) Element() *types.Type {
	switch pointee := a.Pointer.Type.Elem; {
	case a.Offset == nil:
		return pointee
	case pointee.Kind == types.KindArray:
		return pointee.Elem
	default:
		return nil
	}
}
