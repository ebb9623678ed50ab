package spirv

import (
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

var handleKinds = [...]Kind{
	types.Sampler: Sampler, types.ComparisonSampler: ComparisonSampler, types.SampledTexture: Texture, types.DepthTexture: Texture,
	types.ExternalTexture: Texture, types.StorageTexture: StorageTexture,
}

// reflectHandle describes a texture or sampler type.
func reflectHandle(r types.Resource) *Type {
	t := &Type{Kind: handleKinds[r.Class], Name: r.String(), Image: Image{
		Dimension: r.Dimension, Format: r.Format,
		Depth: r.Class == types.DepthTexture, Multisampled: r.Multisampled, External: r.Class == types.ExternalTexture,
	}}
	if r.Channel != nil {
		t.Elem = typeReflector{}.of(r.Channel)
	}
	return t
}

// reflectSamplings lists each pair of a texture and a sampler once, in the order of the code.
func (c *compilation) reflectSamplings() {
	m, seen := c.code, map[Sampling]bool{}
	for _, f := range m.Funcs {
		m.Walk(&f.Body, func(v ir.Value) {
			if m.Op(v) != ir.ImageRead || m.SamplerOf(v) == 0 {
				return
			}
			if pair := (Sampling{m.Variable(m.Args(v)[0]).Name, m.Variable(m.SamplerOf(v)).Name}); !seen[pair] {
				seen[pair], c.module.Samplings = true, append(c.module.Samplings, pair)
			}
		})
	}
}
