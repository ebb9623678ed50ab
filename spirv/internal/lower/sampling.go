package lower

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// sample lowers a function that takes a sampler. The sampler gives a meaning to every point, so nothing is out of bounds.
func (l *lowerer) sample(c *textureCall) ir.Value {
	isDepth := c.Class == types.DepthTexture
	component := l.Uint(0)
	if c.Builtin == sem.TextureGather && !isDepth {
		component = l.Bitcast(ir.U32, c.take())
	}
	args, t := []ir.Value{c.image, c.sampler, l.point(c)}, l.typeOf(c.Channel).Vector(4)
	op, operands := spv.OpImageSampleExplicitLod, spv.ImageLod
	switch c.Builtin {
	case sem.TextureSampleLevel:
		args = append(args, l.convert(ir.F32, c.take()))
	case sem.TextureSampleBaseClampToEdge:
		args = append(args, l.Zero(ir.F32))
	case sem.TextureSampleGrad:
		operands, args = spv.ImageGrad, append(args, c.take(), c.take())
	case sem.TextureSampleCompareLevel:
		op, t, args = spv.OpImageSampleDrefExplicitLod, ir.F32, append(args, c.take(), l.Zero(ir.F32))
	case sem.TextureGatherCompare:
		op, operands, args = spv.OpImageDrefGather, 0, append(args, c.take())
	default:
		op, operands, args = spv.OpImageGather, 0, append(args, component)
	}
	if offset := c.take(); offset != 0 {
		operands, args = operands|spv.ImageConstOffset, append(args, offset)
	}
	sampled := l.ReadImage(op, operands, t, args...)
	if isDepth && op == spv.OpImageSampleExplicitLod {
		return l.Extract(sampled, 0)
	}
	return sampled
}

// point takes a call's coordinates and layer, and joins them.
func (l *lowerer) point(c *textureCall) ir.Value {
	point := c.take()
	t := l.TypeOf(point)
	switch {
	case c.Builtin == sem.TextureSampleBaseClampToEdge:
		half := l.divide(l.float(t, 0.5), l.convert(t, l.dimensions(c, 0)))
		return l.clamp(point, half, l.Binary(ir.Sub, l.float(t, 1), half))
	case !c.HasLayers():
		return point
	}
	// Vulkan clamps the layer too, but only once it is a float, and drivers overflow when they round a large one.
	layer := c.take()
	layer = l.Bitcast(ir.U32, l.BinaryConst(ir.Max, layer, 0))
	layer = l.Binary(ir.Min, layer, l.BinaryConst(ir.Sub, l.layers(c), 1))
	return l.Emit(ir.Construct, t.Vector(t.Lanes()+1), 0, point, l.Emit(ir.Convert, ir.F32, 0, layer))
}
