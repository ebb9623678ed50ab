package check

// The texture functions' part of the overload table. Their T is the texture, which decides which of the other
// parameters there are: a layer only for an array, a level only if it has levels, and so on.

import (
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// The ranges of the arguments that must be constant.
const (
	leastOffset, mostOffset = -8, 7
	mostComponent           = 3
)

// textureSet is the textures that a function takes.
type textureSet struct {
	name string
	has  func(types.Resource) bool
}

func defineTextureOverloads(table *[sem.BuiltinCount]overloads) {
	type r = types.Resource
	define := func(b sem.Builtin, textures *textureSet, result slot, params ...slot) {
		table[b] = overloads{params: params, result: result, textures: textures}
	}
	define(sem.TextureDimensions, &textureSet{"a texture", func(r) bool { return true }}, slotSize, slotT, slotOptionalLevel)
	define(sem.TextureNumLayers, &textureSet{"an array texture", r.HasLayers}, slotU32, slotT)
	define(sem.TextureNumLevels, &textureSet{"a sampled or depth texture that is not multisampled", r.HasLevels}, slotU32, slotT)
	define(sem.TextureNumSamples, &textureSet{"a multisampled texture", func(t r) bool { return t.Multisampled }}, slotU32, slotT)

	loadable := &textureSet{"a texture that can be read and is not a cube", func(t r) bool { return !t.IsCube() && t.Access != types.Write }}
	writable := &textureSet{"a storage texture with write or read_write access", func(t r) bool { return t.Access&types.Write != 0 }}
	atomic := &textureSet{"a storage texture with atomic access", func(t r) bool { return t.Access == types.AtomicAccess }}
	define(sem.TextureLoad, loadable, slotTexel, slotT, slotPosition, slotLayer, slotLevel, slotSampleIndex)
	define(sem.TextureStore, writable, slotNone, slotT, slotPosition, slotLayer, slotChannels)
	for b := sem.TextureAtomicAdd; b <= sem.TextureAtomicXor; b++ {
		define(b, atomic, slotNone, slotT, slotPosition, slotLayer, slotChannel)
	}

	floats := &textureSet{"a sampled texture of f32 or a depth texture, not multisampled", func(t r) bool {
		return t.HasLevels() && t.Channel == types.F32
	}}
	flat := &textureSet{"a texture_2d<f32> or a texture_external", func(t r) bool {
		return t.Class == types.ExternalTexture || t == r{Class: types.SampledTexture, Channel: types.F32}
	}}
	depths := &textureSet{"a depth texture that is not multisampled", func(t r) bool { return t.HasLevels() && t.Class == types.DepthTexture }}
	squares := &textureSet{"a sampled or depth texture that is 2D or a cube, not multisampled", func(t r) bool {
		return t.HasLevels() && t.Axes() == 2
	}}
	define(sem.TextureSample, floats, slotTexel, slotT, slotSampler, slotPoint, slotLayer, slotOffset)
	define(sem.TextureSampleLevel, floats, slotTexel, slotT, slotSampler, slotPoint, slotLayer, slotSampledLevel, slotOffset)
	define(sem.TextureSampleBias, floats, slotTexel, slotT, slotSampler, slotPoint, slotLayer, slotBias, slotOffset)
	define(sem.TextureSampleGrad, floats, slotTexel, slotT, slotSampler, slotPoint, slotLayer, slotGradient, slotGradient, slotOffset)
	define(sem.TextureSampleBaseClampToEdge, flat, slotTexel, slotT, slotSampler, slotPoint)
	define(sem.TextureGather, squares, slotChannels, slotComponent, slotT, slotSampler, slotPoint, slotLayer, slotOffset)
	comparing := []slot{slotT, slotComparisonSampler, slotPoint, slotLayer, slotReference, slotOffset}
	define(sem.TextureSampleCompare, depths, slotTexel, comparing...)
	define(sem.TextureSampleCompareLevel, depths, slotTexel, comparing...)
	define(sem.TextureGatherCompare, depths, slotChannels, comparing...)
}

// textureOf finds a call's texture, if the function takes one like it.
func (o *overloads) textureOf(call *sem.Expr) *types.Type {
	if arg := call.Texture(); arg != nil && o.textures.has(*arg.Type.Resource) {
		return arg.Type
	}
	return nil
}

// paramsFor lists the parameters for one texture. The last may be optional.
func (o *overloads) paramsFor(t *types.Resource) []slot {
	return slices.DeleteFunc(slices.Clone(o.params), func(s slot) bool {
		switch s {
		case slotLayer:
			return !t.HasLayers()
		case slotLevel, slotOptionalLevel:
			return !t.HasLevels()
		case slotSampleIndex:
			return !t.Multisampled
		case slotComponent:
			return t.Class == types.DepthTexture
		case slotOffset:
			return t.IsCube()
		}
		return false
	})
}

func (s slot) isOptional() bool { return s == slotOffset || s == slotOptionalLevel }

// textureSlotType is slotType for the slots that only texture functions have.
func (c *checker) textureSlotType(s slot, t *types.Resource, arg *types.Type) *types.Type {
	integer := types.I32
	if arg != nil && arg.Scalar() == types.U32 {
		integer = types.U32
	}
	isDepth := t.Class == types.DepthTexture
	switch {
	case s == slotSampler:
		return c.types.Handle(types.Resource{Class: types.Sampler})
	case s == slotComparisonSampler:
		return c.types.Handle(types.Resource{Class: types.ComparisonSampler})
	case s == slotPosition:
		return types.Vector(integer, t.Axes())
	case s == slotOffset:
		return types.Vector(types.I32, t.Axes())
	case s == slotSize:
		return types.Vector(types.U32, t.Axes())
	case (s == slotPoint || s == slotGradient) && t.IsCube():
		return types.Vector(types.F32, 3)
	case s == slotPoint, s == slotGradient:
		return types.Vector(types.F32, t.Axes())
	case s == slotBias, s == slotReference, s == slotSampledLevel && (!isDepth || arg.IsFloat()):
		return types.F32
	case s == slotChannel, s == slotTexel && isDepth:
		return t.Channel
	case s == slotChannels, s == slotTexel:
		return types.Vector(t.Channel, 4)
	}
	return integer
}

// describeForTexture says what a texture function takes, along with the texture that the call has.
func (c *checker) describeForTexture(call *sem.Expr, o *overloads) string {
	t := o.textureOf(call)
	if t == nil {
		return o.textures.name
	}
	var params []string
	for _, s := range o.paramsFor(t.Resource) {
		signed, unsigned := c.slotType(s, t, types.I32), c.slotType(s, t, types.U32)
		text := signed.String()
		if unsigned != signed {
			text += " or " + unsigned.String()
		}
		if s != slotT && slotNames[s] != "" {
			text = slotNames[s] + ": " + text
		}
		params = append(params, text)
	}
	return "(" + strings.Join(params, ", ") + ")"
}

// checkTextureArguments checks the constants of a call that has its overload, and what only naga's overloads allow.
func (c *checker) checkTextureArguments(call *sem.Expr, o *overloads) {
	t := call.Texture().Type
	is1D, isDepth := t.Resource.Axes() == 1, t.Resource.Class == types.DepthTexture
	if (call.Builtin == sem.TextureSampleBias || call.Builtin == sem.TextureSampleGrad) && (is1D || isDepth) {
		c.dialect(call.Span, call.Builtin.String()+" on a "+t.Name)
	}
	params := o.paramsFor(t.Resource)
	for i, arg := range call.Args {
		switch s := params[i]; {
		case s == slotComponent:
			c.needConstantsIn(arg, 0, mostComponent, "the component")
		case s == slotOffset:
			if c.needConstantsIn(arg, leastOffset, mostOffset, "a texel offset"); is1D {
				c.dialect(arg.Span, "an offset into a 1D texture")
			}
		case s == slotSampledLevel && isDepth && arg.Type.IsFloat():
			c.dialect(arg.Span, "a depth texture's level as an f32")
		}
	}
}

// needConstantsIn checks that e is a constant integer, or a vector of them, within a range.
func (c *checker) needConstantsIn(e *sem.Expr, least, most int64, what string) {
	if !c.needPhase(e, sem.PhaseConst, what) || c.unevaluated {
		return
	}
	for lane := range e.Type.Lanes() {
		v := e.Value
		if e.Type.Kind == types.KindVector {
			v = v.Part(lane)
		}
		if n := v.Int(); n < least || n > most {
			c.errorf(e.Span, "%s must be from %d to %d, not %d", what, least, most, n)
			return
		}
	}
}
