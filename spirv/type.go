package spirv

import "github.com/vkcompute/vkcompute/texture"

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
	// Image describes a Texture or a StorageTexture.
	Image Image
}

// Image describes a texture's type. The [Type] that holds it has the scalar type of a channel as its Elem.
type Image struct {
	Dimension texture.Dimension
	// Format is that of a storage texture. It is 0 for a sampled texture, and where loaded SPIR-V does not say.
	Format texture.Format
	// Depth is set for the texture_depth types.
	Depth bool
	// Multisampled and External textures compile, but no device runs them.
	Multisampled, External bool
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
	// Texture is a sampled or a depth texture.
	Texture
	StorageTexture
	Sampler
	ComparisonSampler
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
