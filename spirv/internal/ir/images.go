package ir

import (
	"math/bits"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
)

// Image describes a texture type, as SPIR-V sees it.
type Image struct {
	Dim                                   spv.Dim
	Format                                spv.ImageFormat
	Arrayed, Multisampled, Depth, Storage bool
}

// Extents counts the numbers in the texture's size, with its layers.
func (i *Image) Extents() int {
	count := [...]int{spv.Dim1D: 1, spv.Dim2D: 2, spv.Dim3D: 3, spv.DimCube: 2}[i.Dim]
	if i.Arrayed {
		count++
	}
	return count
}

// ImageType is the type of a texture with channels of a scalar type.
func (m *Module) ImageType(channel TypeID, image Image) TypeID {
	return m.handleType(Type{Kind: ImageKind, Elem: channel, Image: &image})
}

// SamplerType is the type of every sampler.
func (m *Module) SamplerType() TypeID { return m.handleType(Type{Kind: SamplerKind}) }

func (m *Module) handleType(t Type) TypeID {
	at := slices.IndexFunc(m.Types, func(known Type) bool {
		return known.Kind == t.Kind && known.Elem == t.Elem && (t.Image == nil || *known.Image == *t.Image)
	})
	if at < 0 {
		at, m.Types = len(m.Types), append(m.Types, t)
	}
	return TypeID(at)
}

// ImageOf describes the type of v, or is nil if v is not a texture.
func (m *Module) ImageOf(v Value) *Image { return m.Types[m.TypeOf(v)].Image }

// SamplerOf gives the sampler of an ImageRead, or 0 if it has none.
func (m *Module) SamplerOf(read Value) Value {
	if second := m.Args(read)[1]; m.Types[m.TypeOf(second)].Kind == SamplerKind {
		return second
	}
	return 0
}

// ImageOperands takes an ImageRead apart: its opcode, its image operands, and how many of its last args belong to those.
func (m *Module) ImageOperands(read Value) (op spv.Op, operands spv.ImageOperands, values int) {
	imm := m.Insts[read].Imm
	operands = spv.ImageOperands(imm >> 32)
	return spv.Op(imm), operands, bits.OnesCount32(uint32(operands)) + bits.OnesCount32(uint32(operands&spv.ImageGrad))
}

// ReadImage emits an ImageRead.
func (b *Builder) ReadImage(op spv.Op, operands spv.ImageOperands, t TypeID, args ...Value) Value {
	return b.Emit(ImageRead, t, uint64(operands)<<32|uint64(op), args...)
}

// ImageExtent measures one axis of a texture's first level. The layers are the axis after the last.
func (b *Builder) ImageExtent(image Value, axis int) Value {
	t := U32.Vector(b.ImageOf(image).Extents())
	size := b.Emit(ImageQuery, t, uint64(spv.OpImageQuerySize), image)
	if t == U32 {
		return size
	}
	return b.Extract(size, uint32(axis))
}

// BlendedLevels counts the levels that a sampler blends, 1 or 2. Only the host knows, so the module needs a Launch.
func (b *Builder) BlendedLevels(sampler Value) Value { return b.Emit(ImageQuery, U32, 0, sampler) }

// wellTypedImageAccess is wellTyped for the instructions that start with a texture.
func (c *validator) wellTypedImageAccess(v Value) bool {
	op, t, args := c.m.Op(v), c.m.TypeOf(v), c.m.Args(v)
	if len(args) == 0 || c.m.Op(args[0]) != Global {
		return false
	}
	if c.m.ImageOf(args[0]) == nil {
		return op == ImageQuery && c.m.Insts[v].Imm == 0 && t == U32
	}
	image, channel := c.m.ImageOf(args[0]), c.m.Types[c.m.TypeOf(args[0])].Elem
	position := I32.Vector(image.Extents())
	switch {
	case op == ImageQuery:
		return len(args) == 1 && t.Scalar() == U32
	case op == ImageWrite:
		return t == Void && c.isWritable(args[0]) && c.are(args[1:], position, channel.Vector(4))
	case op == ImageAtomic:
		return t == Void && c.isWritable(args[0]) && c.are(args[1:], position, channel)
	case len(args) < 2 || t.Scalar() != channel || c.m.Variable(args[0]).WriteOnly:
		return false
	case c.m.SamplerOf(v) == 0:
		return c.isValue(args[1], position)
	}
	_, operands, _ := c.m.ImageOperands(v)
	return len(args) > 3 && !image.Storage && c.m.TypeOf(args[2]).Scalar() == F32 &&
		(operands&spv.ImageConstOffset == 0 || c.m.IsConstant(args[len(args)-1]))
}

// namesTexel reports whether args are a texture and a u32 for each of its extents.
func (c *validator) namesTexel(args []Value) bool {
	return len(args) > 0 && c.m.ImageOf(args[0]) != nil && c.are(args[1:], slices.Repeat([]TypeID{U32}, c.m.ImageOf(args[0]).Extents())...)
}
