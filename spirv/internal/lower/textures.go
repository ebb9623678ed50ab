package lower

// A texture or a sampler is a [place] without steps, so a function is lowered once for each variable that it is given.
// This file declares them and measures them. texels.go loads and stores, and sampling.go samples.

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/texture"
)

var dims = [...]spv.Dim{
	texture.Dim1D: spv.Dim1D, texture.Dim2D: spv.Dim2D, texture.Dim2DArray: spv.Dim2D, texture.Dim3D: spv.Dim3D,
	texture.DimCube: spv.DimCube, texture.DimCubeArray: spv.DimCube,
}

func (l *lowerer) handleType(t *types.Type) ir.TypeID {
	if !t.IsTexture() {
		return l.SamplerType()
	}
	r, format := t.Resource, t.Resource.Format
	if format == texture.BGRA8Unorm {
		format = texture.RGBA8Unorm // SPIR-V has no such format, so the code swaps the channels
	}
	return l.ImageType(l.typeOf(r.Channel), ir.Image{
		Dim: dims[r.Dimension], Format: spv.ImageFormatOf(format), Arrayed: r.HasLayers(), Multisampled: r.Multisampled,
		Depth: r.Class == types.DepthTexture, Storage: r.Class == types.StorageTexture,
	})
}

func (l *lowerer) handle(v *sem.Var) ir.Value {
	r := v.Type.Resource
	return l.NewGlobal(l.typeOf(v.Type), ir.Variable{
		Name: v.Name, Class: spv.UniformConstant, Group: v.Group, Binding: v.Binding,
		ReadOnly: r.Access&types.Write == 0, WriteOnly: r.Access == types.Write, BGRA: r.Format == texture.BGRA8Unorm,
		External: r.Class == types.ExternalTexture,
	})
}

// textureCall is a call of a texture function, with its arguments evaluated.
type textureCall struct {
	*sem.Expr
	*types.Resource
	image, sampler ir.Value
	// rest holds the other arguments that have not been taken yet.
	rest []ir.Value
}

// take gives the next argument, or 0 if there is none.
func (c *textureCall) take() ir.Value { return c.takeIf(true) }

// takeIf gives the next argument if the texture has one in this position, and else 0.
func (c *textureCall) takeIf(present bool) (v ir.Value) {
	if present && len(c.rest) > 0 {
		v, c.rest = c.rest[0], c.rest[1:]
	}
	return v
}

func (l *lowerer) textureBuiltin(e *sem.Expr) ir.Value {
	c := &textureCall{Expr: e}
	for _, arg := range e.Args {
		switch {
		case arg.Type.IsTexture():
			c.image, c.Resource = l.place(arg).root, arg.Type.Resource
		case arg.Type.Kind == types.KindHandle:
			c.sampler = l.place(arg).root
		default:
			c.rest = append(c.rest, l.value(arg))
		}
	}
	switch b := e.Builtin; {
	case b == sem.TextureDimensions:
		return l.dimensions(c, c.take())
	case b == sem.TextureNumLayers:
		return l.layers(c)
	case b == sem.TextureNumLevels, b == sem.TextureNumSamples:
		return l.levels(c)
	case b == sem.TextureLoad:
		return l.loadTexel(c)
	case c.sampler == 0:
		return l.changeTexel(c)
	}
	return l.watchBits(l.sample(c), e.Span)
}

// levels counts a texture's mip levels, or the samples of a multisampled one.
func (l *lowerer) levels(c *textureCall) ir.Value {
	op := spv.OpImageQueryLevels
	if c.Multisampled {
		op = spv.OpImageQuerySamples
	}
	return l.Emit(ir.ImageQuery, ir.U32, uint64(op), c.image)
}

func (l *lowerer) layers(c *textureCall) ir.Value { return l.ImageExtent(c.image, c.Axes()) }

// extent measures one axis at a level that exists. It asks the device only about level 0: that serves all accesses,
// and lavapipe would answer every invocation for the level of the first.
func (l *lowerer) extent(c *textureCall, axis int, level ir.Value) ir.Value {
	whole := l.ImageExtent(c.image, axis)
	if level == 0 {
		return whole
	}
	return l.BinaryConst(ir.Max, l.Binary(ir.Shr, whole, level), 1)
}

// dimensions gives the size of a level, which may be 0 for the first. A level that does not exist stands for the last.
func (l *lowerer) dimensions(c *textureCall, level ir.Value) ir.Value {
	if level != 0 {
		level = l.Binary(ir.Min, l.Bitcast(ir.U32, level), l.BinaryConst(ir.Sub, l.levels(c), 1))
	}
	extents := make([]ir.Value, c.Axes())
	for axis := range extents {
		extents[axis] = l.extent(c, axis, level)
	}
	return l.vectorOf(extents)
}

// vectorOf joins scalars of one type. It leaves a single one as it is.
func (l *lowerer) vectorOf(scalars []ir.Value) ir.Value {
	if len(scalars) == 1 {
		return scalars[0]
	}
	return l.Emit(ir.Construct, l.TypeOf(scalars[0]).Vector(len(scalars)), 0, scalars...)
}
