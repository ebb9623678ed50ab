package ir

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/tile"
)

// TypeID indexes Module.Types. Equal types have equal ids, except that each struct is its own type.
type TypeID int32

// The scalar types. The three ids after each are its vectors.
const (
	Void TypeID = 0
	Bool TypeID = 4*iota - 3
	U32
	I32
	U64
	I64
	U16
	I16
	F16
	F32
	F64
	firstComposite
)

// Kind is the shape of a type.
type Kind uint8

// The kinds.
const (
	ScalarKind Kind = iota + 1
	VectorKind
	MatrixKind
	TileKind  // a subgroup matrix, which has no parts and counts as one scalar
	ImageKind // a texture, which like a sampler is only ever a Global
	SamplerKind
	ArrayKind
	StructKind
)

// Type describes a type, with the layout that it has in a buffer.
type Type struct {
	Kind Kind
	// Elem is a vector's component, a matrix's column or an array's element. Len counts them, and is 0 for a
	// runtime-sized array. Stride is the distance between them.
	Elem        TypeID
	Len, Stride uint32
	Name        string
	Members     []Member
	// Tile describes a subgroup matrix, whose Elem is the scalar in which its components are read and given.
	Tile *tile.Type
	// Image describes a texture, whose Elem is the scalar in a channel.
	Image *Image
	// Scalars counts the scalars in a value, up to the largest u32. A runtime-sized array has none.
	Scalars uint32
	// Has16Bit and HasArray say that the type is, or has somewhere inside, a 16-bit number or an array.
	Has16Bit, HasArray bool
}

// Member is a member of a struct.
type Member struct {
	Name   string
	Type   TypeID
	Offset uint32
}

// Numeric reports whether t is a scalar or a vector, of bools too.
func (t TypeID) Numeric() bool { return t > Void && t < firstComposite }

// Scalar is the component type of a scalar or vector, and Void for anything else.
func (t TypeID) Scalar() TypeID {
	if !t.Numeric() {
		return Void
	}
	return t - (t-1)&3
}

// Lanes is the number of components of a scalar or vector.
func (t TypeID) Lanes() int { return int((t-1)&3) + 1 }

// Vector is the type with the given number of components like t's; one gives the scalar.
func (t TypeID) Vector(lanes int) TypeID { return t.Scalar() + TypeID(lanes-1) }

// Like is the type with t's components and shape's number of them.
func (t TypeID) Like(shape TypeID) TypeID { return t.Vector(shape.Lanes()) }

// Float reports whether t's components are floats.
func (t TypeID) Float() bool { return t >= F16 && t < firstComposite }

// Integer reports whether t's components are integers.
func (t TypeID) Integer() bool { return t >= U32 && t < F16 }

// Signed reports whether t's components are signed integers.
func (t TypeID) Signed() bool { return t.Scalar() == I32 || t.Scalar() == I64 || t.Scalar() == I16 }

// Unsigned is the unsigned integer type of t's shape and width.
func (t TypeID) Unsigned() TypeID {
	switch t.Bits() {
	case 16:
		return U16.Like(t)
	case 64:
		return U64.Like(t)
	default:
		return U32.Like(t)
	}
}

// Bits is the width of t's components.
func (t TypeID) Bits() uint32 {
	switch t.Scalar() {
	case U16, I16, F16:
		return 16
	case U64, I64, F64:
		return 64
	default:
		return 32
	}
}

func builtinTypes() []Type {
	table := make([]Type, firstComposite, 2*firstComposite)
	for t := Bool; t < firstComposite; t++ {
		table[t] = Type{Kind: VectorKind, Elem: t.Scalar(), Len: uint32(t.Lanes()), Stride: t.Bits() / 8}
		if t.Lanes() == 1 {
			table[t] = Type{Kind: ScalarKind}
		}
		table[t].Scalars, table[t].Has16Bit = uint32(t.Lanes()), t.Bits() == 16
	}
	return table
}

type derivedKey struct {
	kind        Kind
	elem        TypeID
	len, stride uint32
}

func (m *Module) derive(key derivedKey) TypeID {
	t, ok := m.derived[key]
	if !ok {
		t = TypeID(len(m.Types))
		elem := m.Types[key.elem]
		m.Types = append(m.Types, Type{Kind: key.kind, Elem: key.elem, Len: key.len, Stride: key.stride,
			Scalars: uint32(min(uint64(key.len)*uint64(elem.Scalars), math.MaxUint32)), Has16Bit: elem.Has16Bit, HasArray: key.kind == ArrayKind})
		m.derived[key] = t
	}
	return t
}

// Matrix is the type of a matrix with the given columns.
func (m *Module) Matrix(column TypeID, columns uint32) TypeID {
	rows := uint32(column.Lanes()+1) &^ 1
	return m.derive(derivedKey{MatrixKind, column, columns, rows * column.Bits() / 8})
}

// Array is the type of an array; a length of 0 makes it runtime-sized.
func (m *Module) Array(elem TypeID, length, stride uint32) TypeID {
	return m.derive(derivedKey{ArrayKind, elem, length, stride})
}

// NewTile makes a subgroup matrix type, which the module must not have yet.
func (m *Module) NewTile(t tile.Type) TypeID {
	scalar := U32
	switch {
	case t.Component == tile.F16:
		scalar = F16
	case t.Component.Float():
		scalar = F32
	case t.Component.Signed():
		scalar = I32
	}
	m.Types, m.HasTiles = append(m.Types, Type{Kind: TileKind, Elem: scalar, Tile: &t, Scalars: 1}), true
	return TypeID(len(m.Types) - 1)
}

// HasTilesInStructs reports whether any struct has a subgroup matrix, or an array of them, as a member.
func (m *Module) HasTilesInStructs() bool {
	for i := range m.Types {
		for _, member := range m.Types[i].Members {
			t := &m.Types[member.Type]
			for t.Kind == ArrayKind {
				t = &m.Types[t.Elem]
			}
			if t.Kind == TileKind {
				return true
			}
		}
	}
	return false
}

// IsTile reports whether v is a subgroup matrix.
func (m *Module) IsTile(v Value) bool { return m.Types[m.TypeOf(v)].Kind == TileKind }

// NewStruct makes a struct type.
func (m *Module) NewStruct(name string, members []Member) TypeID {
	t := Type{Kind: StructKind, Name: name, Members: members}
	for _, member := range members {
		part := &m.Types[member.Type]
		t.Scalars = uint32(min(uint64(t.Scalars)+uint64(part.Scalars), math.MaxUint32))
		t.Has16Bit, t.HasArray = t.Has16Bit || part.Has16Bit, t.HasArray || part.HasArray
	}
	m.Types = append(m.Types, t)
	return TypeID(len(m.Types) - 1)
}

// Parts counts the members, elements, columns or components of t. A scalar has none.
func (m *Module) Parts(t TypeID) uint32 { return m.Types[t].Len + uint32(len(m.Types[t].Members)) }

// Part is the type of member, element, column or component i of t.
func (m *Module) Part(t TypeID, i uint32) TypeID {
	if m.Types[t].Kind == StructKind {
		return m.Types[t].Members[i].Type
	}
	return m.Types[t].Elem
}

// RuntimeArray gives the offset and the stride of the runtime-sized array that t is or ends in.
func (m *Module) RuntimeArray(t TypeID) (offset, stride uint32) {
	if members := m.Types[t].Members; len(members) > 0 {
		last := members[len(members)-1]
		return last.Offset, m.Types[last.Type].Stride
	}
	return 0, m.Types[t].Stride
}
