// Package tile describes subgroup matrices, which SPIR-V calls cooperative matrices: small matrices that the invocations
// of a subgroup hold together, for a device's matrix units. The code calls one a tile, to keep it apart from mat4x4.
package tile

import "fmt"

// Component is the type of a tile's numbers, as WGSL spells it.
type Component string

// The components. BF16, I8 and U8 exist only in tiles.
const (
	F16  Component = "f16"
	BF16 Component = "bf16"
	F32  Component = "f32"
	I8   Component = "i8"
	U8   Component = "u8"
	I32  Component = "i32"
	U32  Component = "u32"
)

// Bytes is the size of one component in memory.
func (c Component) Bytes() uint32 {
	switch c {
	case I8, U8:
		return 1
	case F16, BF16:
		return 2
	default:
		return 4
	}
}

// Float reports whether c is a float of any width.
func (c Component) Float() bool { return c == F16 || c == BF16 || c == F32 }

// Signed reports whether c is a signed integer.
func (c Component) Signed() bool { return c == I8 || c == I32 }

// Use is a tile's place in a product. The numbers are SPIR-V's.
type Use uint8

// The uses.
const (
	Left Use = iota
	Right
	Result
)

// String gives the name of WGSL's type for this use.
func (u Use) String() string {
	return [...]string{"subgroup_matrix_left", "subgroup_matrix_right", "subgroup_matrix_result"}[u]
}

// Type is the type of a tile.
type Type struct {
	Use           Use
	Component     Component
	Rows, Columns uint32
}

// String spells the type as WGSL does, columns first.
func (t Type) String() string {
	return fmt.Sprintf("%s<%s, %d, %d>", t.Use, t.Component, t.Columns, t.Rows)
}

// MaxAlignment is the most bytes that Vulkan asks a tile in memory to be aligned to.
const MaxAlignment = 16

// Footprint is how a tile lies in an array: as lines, which are its rows or else its columns, a stride apart.
type Footprint struct {
	// Lines counts them, and Width is the number of array elements that each touches.
	Lines, Width uint32
	// LineBytes is the size of each, and Alignment the multiple of bytes at which it must start.
	LineBytes, Alignment uint32
}

// In gives the tile's footprint in an array whose elements have the given size in bytes.
func (t Type) In(elementBytes uint32, columnMajor bool) Footprint {
	lines, bytes := t.Rows, t.Columns*t.Component.Bytes()
	if columnMajor {
		lines, bytes = t.Columns, t.Rows*t.Component.Bytes()
	}
	alignment := uint32(4)
	for alignment < min(bytes, MaxAlignment) {
		alignment *= 2
	}
	return Footprint{Lines: lines, Width: (bytes + elementBytes - 1) / elementBytes, LineBytes: bytes, Alignment: alignment}
}

// PaddedBytes is enough for the tile in either layout, with each line padded to a multiple of [MaxAlignment].
func (t Type) PaddedBytes() uint32 {
	rows, columns := t.In(MaxAlignment, false), t.In(MaxAlignment, true)
	return MaxAlignment * max(rows.Lines*rows.Width, columns.Lines*columns.Width)
}

// Extent counts the elements from the first that the tile touches to the last.
func (f Footprint) Extent(stride uint64) uint64 { return uint64(f.Lines-1)*stride + uint64(f.Width) }
