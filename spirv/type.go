package spirv

// Type describes a type that is shared with the host, and its layout. Types may be shared; do not change them.
type Type struct {
	Kind Kind
	// Name is the type as WGSL spells it: "u32", "vec3<f32>", "array<Particle>", "Particle".
	Name string
	// Size is in bytes. A runtime-sized array counts as empty: its Size is 0, and a struct's is that array's offset.
	Size uint64
	// Align is the alignment in bytes.
	Align uint32
	// Elem is a vector's component, a matrix's column, an array's element or an atomic's number.
	Elem *Type
	// Len counts a vector's components, a matrix's columns or an array's elements; 0 is a runtime-sized array.
	Len uint32
	// Stride is the distance in bytes between those.
	Stride uint32
	// Fields holds a struct's members.
	Fields []Field
	// Opaque is set for WGSL's buffer and buffer<N>, whose bytes the shader views as any type. Any plain data may be
	// bound to one. It is described as an array of u32, or of u16 if N is not a multiple of 4.
	Opaque bool
	// RowMajor marks a matrix that loaded SPIR-V keeps by rows. The other fields describe what is in memory, which is
	// its transpose: Elem is a row, and Len counts the rows.
	RowMajor bool
}

// Field is a member of a struct.
type Field struct {
	Name   string
	Offset uint32
	Type   *Type
}

// Kind is the shape of a [Type]. A scalar's width is its Size.
type Kind uint8

// The kinds of type.
const (
	Uint Kind = iota + 1
	Int
	Float
	Atomic
	Vector
	Matrix
	Array
	Struct
)

// RuntimeArray finds the runtime-sized array that t is or ends in, and its offset. It returns nil if t has a fixed size.
func (t *Type) RuntimeArray() (array *Type, offset uint64) {
	for t.Kind == Struct && len(t.Fields) > 0 {
		last := t.Fields[len(t.Fields)-1]
		t, offset = last.Type, offset+uint64(last.Offset)
	}
	if t.Kind != Array || t.Len != 0 {
		return nil, 0
	}
	return t, offset
}
