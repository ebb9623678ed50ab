package check

import (
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// Textures and samplers are never compiled. They are checked only far enough to give each expression its type, so that
// a module with graphics stages can still supply a compute entry point.

// texture is what the result types of texture functions depend on.
type texture struct {
	channel    *types.Type
	dimensions int
	depth      bool
}

func addGraphicsNames(names map[string]*predeclared) {
	add := func(p *predeclared, list string) {
		for name := range strings.FieldsSeq(list) {
			names[name] = p
		}
	}
	add(&predeclared{kind: handleGenerator}, `sampler sampler_comparison texture_1d texture_2d texture_2d_array texture_3d
		texture_cube texture_cube_array texture_multisampled_2d texture_depth_multisampled_2d texture_external
		texture_storage_1d texture_storage_2d texture_storage_2d_array texture_storage_3d texture_depth_2d
		texture_depth_2d_array texture_depth_cube texture_depth_cube_array`)
	add(&predeclared{kind: builtinFunction, builtin: sem.Graphics}, `dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine fwidth
		fwidthCoarse fwidthFine textureDimensions textureGather textureGatherCompare textureLoad textureNumLayers
		textureNumLevels textureNumSamples textureSample textureSampleBias textureSampleCompare textureSampleCompareLevel
		textureSampleGrad textureSampleLevel textureSampleBaseClampToEdge textureStore`)
	float := &predeclared{kind: texelFormatName, typ: types.F32}
	unsigned, signed := &predeclared{kind: texelFormatName, typ: types.U32}, &predeclared{kind: texelFormatName, typ: types.I32}
	add(float, "bgra8unorm rgb10a2unorm rg11b10ufloat")
	add(unsigned, "rgb10a2uint")
	for _, c := range []string{"r", "rg", "rgba"} {
		add(float, strings.ReplaceAll("#8unorm #8snorm #16unorm #16snorm #16float #32float", "#", c))
		add(unsigned, strings.ReplaceAll("#8uint #16uint #32uint", "#", c))
		add(signed, strings.ReplaceAll("#8sint #16sint #32sint", "#", c))
	}
}

func (c *checker) handleType(e *syntax.Expr) *types.Type {
	name := c.name(e.Name)
	info := texture{channel: types.F32, dimensions: 2, depth: strings.Contains(name, "depth")}
	if strings.HasSuffix(name, "1d") {
		info.dimensions = 1
	} else if strings.HasSuffix(name, "3d") {
		info.dimensions = 3
	}
	isSampler := strings.HasPrefix(name, "sampler")
	switch {
	case isSampler, info.depth, name == "texture_external":
		c.noTemplate(e)
	case strings.Contains(name, "storage"):
		if !c.templateCount(e, 2, 2, "rgba8unorm, write") {
			return types.Invalid
		}
		format, access := c.enumerant(e.X, texelFormatName), c.enumerant(e.X.Next, accessName)
		if format == nil || access == nil {
			return types.Invalid
		}
		info.channel, name = format.typ, name+"<"+c.name(e.X.Name)+", "+access.access.String()+">"
	default:
		if !c.templateCount(e, 1, 1, "f32") {
			return types.Invalid
		}
		if info.channel = c.typ(e.X); info.channel == types.Invalid {
			return types.Invalid
		} else if info.channel != types.F32 && !isWordInt(info.channel) {
			return c.badTypef(e.X.Span, "a texture holds f32, i32 or u32, not %s", info.channel)
		}
		name += "<" + info.channel.Name + ">"
	}
	t := c.handles[name]
	if t == nil {
		t = c.types.Handle(name)
		if put(&c.handles, name, t); !isSampler {
			put(&c.textures, t, info)
		}
	}
	return t
}

func (c *checker) graphicsCall(call *sem.Expr, name string) *sem.Expr {
	isDerivative := !strings.HasPrefix(name, "texture")
	if isDerivative || name == "textureSample" || name == "textureSampleBias" || name == "textureSampleCompare" {
		c.current.onlyIn(fragmentStage, culprit{name, call.Span})
		if c.strict {
			c.needUniform(call, c.severities[derivativeRule])
		}
	}
	if isDerivative {
		if !c.resolve(call, &builtinOverloads[sem.QuantizeToF16]) {
			return c.badf(call.Span, "%s takes a scalar or vector of f32, not %s", name, argumentTypes(call))
		}
		return call
	}
	for _, arg := range call.Args {
		if info, ok := c.textures[arg.Type]; ok {
			call.Type = info.resultOf(name)
			return call
		}
	}
	return c.badf(call.Span, "%s needs a texture", name)
}

func (t texture) resultOf(function string) *types.Type {
	switch {
	case function == "textureStore":
		return nil
	case function == "textureDimensions":
		return types.Vector(types.U32, t.dimensions)
	case strings.HasPrefix(function, "textureNum"):
		return types.U32
	case t.depth && !strings.HasPrefix(function, "textureGather"):
		return types.F32
	}
	return types.Vector(t.channel, 4)
}
