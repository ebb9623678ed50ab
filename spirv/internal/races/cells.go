package races

import (
	"maps"
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// cells cuts a value into the smallest parts that the kernel touches separately. An array of vectors that are only
// ever touched whole has a cell for each vector, and otherwise one for each component. Bytes do not come into it, so
// 16-bit neighbours never share a cell, and padding has none.
type cells struct {
	// parts holds the members that are touched separately, or under 0 any element, column or component.
	// It is empty for a single cell.
	parts map[uint32]*cells
	// offset counts the cells before a member in its struct. count leaves out those of a runtime-sized array.
	offset, count uint64
}

// step gives the key in parts that an index into a t selects, and that part's type.
func step(m *ir.Module, t ir.TypeID, index ir.Value) (key uint32, part ir.TypeID) {
	if m.Types[t].Kind == ir.StructKind {
		member, _ := m.Bits(index)
		key = uint32(member)
	}
	return key, m.Part(t, key)
}

// split gives cells of their own to what indices select in a t.
func (c *cells) split(m *ir.Module, t ir.TypeID, indices []ir.Value) {
	for _, index := range indices {
		var key uint32
		key, t = step(m, t, index)
		if c.parts == nil {
			c.parts = map[uint32]*cells{}
		}
		if c.parts[key] == nil {
			c.parts[key] = new(cells)
		}
		c = c.parts[key]
	}
}

// measure sets all offsets and counts. It also gives the cells in an element of a runtime-sized array, which comes last.
func (c *cells) measure(m *ir.Module, t ir.TypeID) (fixed, element uint64) {
	switch info := m.Types[t]; {
	case len(c.parts) == 0:
		c.count = 1
	case info.Kind == ir.StructKind:
		for _, key := range slices.Sorted(maps.Keys(c.parts)) {
			member := c.parts[key]
			member.offset = c.count
			_, element = member.measure(m, m.Part(t, key))
			c.count += member.count
		}
	default:
		each, _ := c.parts[0].measure(m, info.Elem)
		if c.count = each * uint64(info.Len); info.Len == 0 {
			element = each
		}
	}
	return c.count, element
}

// locate emits the number of the first cell that indices select in a t, and gives how many there are.
func (c *cells) locate(b *ir.Builder, t ir.TypeID, indices []ir.Value) (first ir.Value, count uint64) {
	first = b.Uint(0)
	var members uint64
	for _, index := range indices {
		key, part := step(b.Module, t, index)
		if c = c.parts[key]; b.Types[t].Kind == ir.StructKind {
			members += c.offset
		} else {
			first = b.Binary(ir.Add, first, b.BinaryConst(ir.Mul, index, c.count))
		}
		t = part
	}
	return b.BinaryConst(ir.Add, first, members), c.count
}
