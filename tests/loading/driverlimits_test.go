package loading

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestADriverThatRepeatsOffsetsIsRefusedOnlyWhatItGetsWrong(t *testing.T) {
	module, err := spirv.Compile(`
@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var shifted: sampler;
@group(0) @binding(2) var other: sampler;
@group(0) @binding(3) var<storage, read_write> sum: f32;
@compute @workgroup_size(1) fn main() {
	sum = textureSampleLevel(src, shifted, vec2(0), 0.25, vec2(1)).x + textureSampleLevel(src, other, vec2(0), 0.25).x +
		textureSampleLevel(src, other, vec2(0), 1, vec2(1)).x;
}`, spirv.Options{})
	require.NoError(t, err)
	device := gputest.Open(t)
	gputest.Tune(device, func(tuning *engine.Tuning) { tuning.Target.RepeatsOffsets = true })
	kernel, err := device.Load(rawbytes.Of(module.Code))
	require.NoError(t, err)
	defer kernel.Close()
	run := func(shifted texture.Filter) error {
		return kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.Out("sum", make([]float32, 1)),
			vkcompute.In("src", make([]uint8, 5)).AsTexture(texture.Shape{Format: texture.R8Unorm, Width: 2, Height: 2, Levels: 2}),
			vkcompute.Sampler("shifted", texture.Sampler{MipFilter: shifted}), vkcompute.Sampler("other", texture.Sampler{MipFilter: texture.Linear}))
	}
	assert.NoError(t, run(texture.Nearest))
	err = run(texture.Linear)
	assert.ErrorIs(t, err, vkerr.ErrUnsupported)
	assert.ErrorContains(t, err, `lacks offsets in samples that blend two mip levels, which "shifted" needs for "src"`)
}
