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
		if dx, dy := c.take(), c.take(); l.options.DeriveCubeLevels && dims[c.Dimension] == spv.DimCube {
			args = append(args, l.cubeLevel(c, args[2], dx, dy))
		} else {
			operands, args = spv.ImageGrad, append(args, dx, dy)
		}
	case sem.TextureSampleCompareLevel:
		op, t, args = spv.OpImageSampleDrefExplicitLod, ir.F32, append(args, c.take(), l.Zero(ir.F32))
	case sem.TextureGatherCompare:
		op, operands, args = spv.OpImageDrefGather, 0, append(args, c.take())
	default:
		op, operands, args = spv.OpImageGather, 0, append(args, component)
	}
	if offset := c.take(); offset != 0 {
		if l.options.BlendOffsetLevels && op == spv.OpImageSampleExplicitLod && !isDepth {
			return l.blendLevels(c, args[2], args[3:], offset)
		}
		operands, args = operands|spv.ImageConstOffset, append(args, offset)
	}
	sampled := l.ReadImage(op, operands, t, args...)
	if isDepth && op == spv.OpImageSampleExplicitLod {
		return l.Extract(sampled, 0)
	}
	return sampled
}

// blendLevels samples each of two levels by itself. by holds a level, or two gradients.
func (l *lowerer) blendLevels(c *textureCall, point ir.Value, by []ir.Value, offset ir.Value) ir.Value {
	const noSuchLevel = 32
	level, t := by[0], ir.F32.Vector(4)
	if len(by) == 2 {
		size := l.convert(l.TypeOf(by[0]), l.dimensions(c, 0))
		level = l.levelOf(l.Binary(ir.Mul, by[0], size), l.Binary(ir.Mul, by[1], size))
	}
	level = l.clamp(level, l.Zero(ir.F32), l.float(ir.F32, noSuchLevel))
	at := func(level ir.Value) ir.Value {
		return l.ReadImage(spv.OpImageSampleExplicitLod, spv.ImageLod|spv.ImageConstOffset, t, c.image, c.sampler, point, level, offset)
	}
	lower := l.Select(l.Compare(ir.Less, l.Uint(1), l.BlendedLevels(c.sampler)), l.Math(spv.Floor, ir.F32, level), level)
	first, second := at(lower), at(l.Binary(ir.Add, lower, l.float(ir.F32, 1)))
	blend := l.Math(spv.FMix, t, first, second, l.Splat(l.Binary(ir.Sub, level, lower), t))
	return l.Select(l.Splat(l.Compare(ir.Less, lower, level), ir.Bool.Like(t)), blend, first)
}

// levelOf gives the level at which the longer of two steps, measured in texels of level 0, is one texel.
func (l *lowerer) levelOf(dx, dy ir.Value) ir.Value {
	least := l.float(ir.F32, 1e-30) // 0 has no logarithm
	square := l.extremum(ir.Max, l.extremum(ir.Max, least, l.dot(dx, dx)), l.dot(dy, dy))
	return l.Binary(ir.Mul, l.float(ir.F32, 0.5), l.Math(spv.Log2, ir.F32, square))
}

// cubeLevel finds the level for a direction's gradients, from how fast they move it on its face.
func (l *lowerer) cubeLevel(c *textureCall, point, dx, dy ir.Value) ir.Value {
	p := l.scalars(point)[:3]
	x, y, z := l.Math(spv.FAbs, ir.F32, p[0]), l.Math(spv.FAbs, ir.F32, p[1]), l.Math(spv.FAbs, ir.F32, p[2])
	onX, onZ := l.Compare(ir.Less, y, x), l.Compare(ir.LessEqual, l.extremum(ir.Max, x, y), z)
	major := func(v []ir.Value) ir.Value {
		return l.Splat(l.Select(onZ, v[2], l.Select(onX, v[0], v[1])), l.TypeOf(dx))
	}
	distance := major(p)
	onFace := l.divide(l.vectorOf(p), distance)
	texels := l.Binary(ir.Mul, l.float(ir.F32, 0.5), l.convert(ir.F32, l.extent(c, 0, 0))) // a face runs from -1 to 1
	step := func(gradient ir.Value) ir.Value {
		along := l.divide(l.Binary(ir.Sub, gradient, l.Binary(ir.Mul, onFace, major(l.scalars(gradient)))), distance)
		return l.Binary(ir.Mul, along, l.Splat(texels, l.TypeOf(dx)))
	}
	return l.levelOf(step(dx), step(dy))
}

// point takes a call's coordinates and layer, and joins them.
func (l *lowerer) point(c *textureCall) ir.Value {
	point := c.take()
	t := l.TypeOf(point)
	if c.Builtin == sem.TextureSampleBaseClampToEdge {
		half := l.divide(l.float(t, 0.5), l.convert(t, l.dimensions(c, 0)))
		return l.clamp(point, half, l.Binary(ir.Sub, l.float(t, 1), half))
	}
	// NVIDIA finds a 3D level as if it added the gradients to the coordinates, where a large one swallows them.
	if dim := dims[c.Dimension]; l.options.FoldFarCoordinates && dim != spv.DimCube || dim == spv.Dim3D && c.Builtin == sem.TextureSampleGrad {
		point = l.foldFar(point)
	}
	if !c.HasLayers() {
		return point
	}
	// Vulkan clamps the layer too, but only once it is a float, and drivers overflow when they round a large one.
	layer := c.take()
	layer = l.Bitcast(ir.U32, l.BinaryConst(ir.Max, layer, 0))
	layer = l.Binary(ir.Min, layer, l.BinaryConst(ir.Sub, l.layers(c), 1))
	return l.Emit(ir.Construct, t.Vector(t.Lanes()+1), 0, point, l.Emit(ir.Convert, ir.F32, 0, layer))
}

// foldFar takes an even number off each coordinate that is far from the texture, which no address mode can tell: it
// stays outside whatever the offset, and a mirrored texture repeats after 2. No step rounds a coordinate that is near.
func (l *lowerer) foldFar(point ir.Value) ir.Value {
	const near, allEven = 10, 1 << 24
	t := l.TypeOf(point)
	within := func(x ir.Value, bound float64) ir.Value { return l.clamp(x, l.float(t, -bound), l.float(t, bound)) }
	point = within(point, allEven) // for an infinity
	even := l.Binary(ir.Mul, l.Math(spv.Trunc, t, l.Binary(ir.Mul, point, l.float(t, 0.5))), l.float(t, 2))
	return l.Binary(ir.Add, l.Binary(ir.Sub, point, even), within(even, near))
}
