package check

import (
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/texture"
)

func addTextureNames(names map[string]*predeclared) {
	add := func(r types.Resource) { names[r.Generator()] = &predeclared{kind: handleGenerator, resource: r} }
	add(types.Resource{Class: types.Sampler})
	add(types.Resource{Class: types.ComparisonSampler})
	add(types.Resource{Class: types.ExternalTexture, Channel: types.F32})
	add(types.Resource{Class: types.SampledTexture, Multisampled: true})
	add(types.Resource{Class: types.DepthTexture, Multisampled: true, Channel: types.F32})
	for d := texture.Dim2D; d <= texture.DimCubeArray; d++ {
		sampled := types.Resource{Class: types.SampledTexture, Dimension: d}
		if add(sampled); sampled.Axes() == 2 {
			add(types.Resource{Class: types.DepthTexture, Dimension: d, Channel: types.F32})
		}
		if !sampled.IsCube() {
			add(types.Resource{Class: types.StorageTexture, Dimension: d})
		}
	}
	for _, format := range texel.Formats() {
		if layout, _ := texel.LayoutOf(format); layout.Storable() {
			names[format.String()] = &predeclared{kind: texelFormatName, resource: types.Resource{Format: format, Channel: channelType(layout)}}
		}
	}
}

func channelType(layout texel.Layout) *types.Type {
	switch {
	case layout.Bits[0] == 64:
		return types.U64
	case layout.Number == texel.Uint:
		return types.U32
	case layout.Number == texel.Sint:
		return types.I32
	}
	return types.F32
}

// handleType resolves a texture or sampler type. r lacks what the template arguments say.
func (c *checker) handleType(e *syntax.Expr, r types.Resource) *types.Type {
	switch r.Class {
	case types.StorageTexture:
		if !c.templateCount(e, 2, 2, "rgba8unorm, write") {
			return types.Invalid
		}
		format, access := c.enumerant(e.X, texelFormatName), c.textureAccess(e.X.Next)
		if format == nil || access == 0 {
			return types.Invalid
		}
		r.Format, r.Channel, r.Access = format.resource.Format, format.resource.Channel, access
		if r.Format == texture.R64Uint {
			c.dialect(e.X.Span, r.Format.String())
		}
		if access == types.AtomicAccess && r.Format != texture.R32Uint && r.Format != texture.R32Sint && r.Format != texture.R64Uint {
			return c.badTypef(e.X.Span, "an atomic texture's format must be r32uint, r32sint or r64uint, not %s", r.Format)
		}
	case types.SampledTexture:
		if !c.templateCount(e, 1, 1, "f32") {
			return types.Invalid
		}
		if r.Channel = c.typ(e.X); r.Channel == types.Invalid {
			return types.Invalid
		} else if r.Channel != types.F32 && !isWordInt(r.Channel) {
			return c.badTypef(e.X.Span, "a texture holds f32, i32 or u32, not %s", r.Channel)
		}
	default:
		c.noTemplate(e)
	}
	return c.types.Handle(r)
}

// textureAccess resolves a storage texture's access mode. It returns 0 after an error.
func (c *checker) textureAccess(e *syntax.Expr) types.Access {
	if c.predeclared(e).kind == atomicGenerator {
		c.noTemplate(e)
		c.dialect(e.Span, "atomic access to a texture")
		return types.AtomicAccess
	}
	if mode := c.enumerant(e, accessName); mode != nil {
		return mode.access
	}
	return 0
}
