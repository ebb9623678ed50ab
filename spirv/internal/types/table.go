package types

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/tile"
)

// MaxSize is the size in bytes of the largest type.
const MaxSize = math.MaxUint32

// Table makes the types of one compilation. The zero value is ready for use.
type Table struct {
	interned map[typeKey]*Type
	tiles    map[tile.Type]*Type
	handles  map[Resource]*Type
	count    uint32
}

type typeKey struct {
	elem   *Type
	length uint32
	kind   Kind
	space  Space
	access Access
}

// Count returns a bound on the IDs of all types so far.
func (tb *Table) Count() int { return int(shared.count + tb.count) }

func (tb *Table) add(t Type) *Type {
	t.ID = shared.count + tb.count
	tb.count++
	return &t
}

func (tb *Table) intern(t Type) *Type {
	key := typeKey{t.Elem, t.Len, t.Kind, t.Space, t.Access}
	known := tb.interned[key]
	if known == nil {
		if tb.interned == nil {
			tb.interned = map[typeKey]*Type{}
		}
		known = tb.add(t)
		tb.interned[key] = known
	}
	return known
}

// Pointer returns a pointer type.
func (tb *Table) Pointer(space Space, elem *Type, access Access) *Type {
	return tb.intern(Type{Kind: KindPointer, Elem: elem, Space: space, Access: access, Flags: NotPlain})
}

// Tile returns a subgroup matrix type. It has no layout in memory, and counts as one scalar.
func (tb *Table) Tile(t tile.Type) *Type {
	if tb.tiles == nil {
		tb.tiles = map[tile.Type]*Type{}
	}
	if tb.tiles[t] == nil {
		tb.tiles[t] = tb.add(Type{Kind: KindTile, Tile: &t, Name: t.String(), Flags: HasTile, Size: 4, Align: 4, Scalars: 1})
	}
	return tb.tiles[t]
}

// Array returns an array type, runtime-sized if length is 0. It returns nil if that would exceed [MaxSize].
func (tb *Table) Array(elem *Type, length uint32) *Type {
	t := Type{Kind: KindArray, Elem: elem, Flags: elem.Flags | HasArray, Align: elem.Align, Depth: elem.Depth + 1}
	if length == 0 {
		t.Flags |= RuntimeSized
	}
	if !t.SetLen(length) {
		return nil
	}
	return tb.intern(t)
}

// Buffer returns a buffer type, runtime-sized if size is 0.
func (tb *Table) Buffer(size uint32) *Type {
	t := Type{Kind: KindBuffer, Flags: NotPlain, Len: size, Size: size}
	if size == 0 {
		t.Flags |= RuntimeSized
	}
	return tb.intern(t)
}

// OverrideSized makes an array type or, if elem is nil, a buffer type. It is distinct from all others, and
// [Type.SetLen] will give its length.
func (tb *Table) OverrideSized(elem *Type, lengthText string) *Type {
	if elem == nil {
		return tb.add(Type{Kind: KindBuffer, Flags: NotPlain | OverrideSized, Name: lengthText})
	}
	return tb.add(Type{
		Kind: KindArray, Elem: elem, Flags: elem.Flags | HasArray | OverrideSized, Align: elem.Align, Depth: elem.Depth + 1, Name: lengthText,
	})
}

// SetLen lays out an array or a buffer. It reports whether the result is within [MaxSize].
func (t *Type) SetLen(length uint32) bool {
	if t.Kind == KindBuffer {
		t.Len, t.Size = length, length
		return true
	}
	stride := align.Up(uint64(t.Elem.Size), uint64(t.Elem.Align))
	if stride*uint64(max(length, 1)) > MaxSize {
		return false
	}
	t.Len, t.Stride, t.Size, t.Scalars = length, uint32(stride), uint32(stride)*length, t.Elem.Scalars*length
	return true
}

// Struct lays out a new struct type and keeps members, in which a Size or Align of 0 asks for the natural one.
// It returns nil if the type would exceed [MaxSize].
func (tb *Table) Struct(name string, members []Member) *Type {
	t := Type{Kind: KindStruct, Name: name, Members: members, Align: 1}
	var end uint64
	for i := range members {
		m := &members[i]
		if m.Size == 0 {
			m.Size = m.Type.Size
		}
		if m.Align == 0 {
			m.Align = m.Type.Align
		}
		end = align.Up(end, uint64(m.Align))
		m.Offset = uint32(end)
		end += uint64(m.Size)
		t.Flags |= m.Type.Flags
		t.Align, t.Depth, t.Scalars = max(t.Align, m.Align), max(t.Depth, m.Type.Depth+1), t.Scalars+m.Type.Scalars
	}
	if !t.Has(RuntimeSized) {
		end = align.Up(end, uint64(t.Align))
	}
	if end > MaxSize {
		return nil
	}
	t.Size = uint32(end)
	return tb.add(t)
}
