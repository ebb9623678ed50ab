package faults_test

import (
	"image"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
)

// textures samples a resident texture into an image that goes in chunks, and then copies a part of it.
func (u user) textures() {
	const width, height = 300, largeWords / 300
	kernel := u.compile(`
@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var how: sampler;
@group(0) @binding(2) var dst: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(10, 10)
fn main(@builtin(global_invocation_id) id: vec3u) {
    textureStore(dst, id.xy, textureSampleLevel(src, how, (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(dst)), 0));
}`)
	defer kernel.Close()
	asImage := func(words []uint32) *image.NRGBA {
		return &image.NRGBA{Pix: rawbytes.Of(words), Stride: 4 * width, Rect: image.Rect(0, 0, width, height)}
	}
	src, dst, row := noise(largeWords), noise(largeWords), noise(width)
	kept, err := resident.TextureFromImage(u.ctx, u.device, asImage(src))
	u.must(err)
	defer func() { _ = kept.Free() }()
	temp := resident.TempTexture(texture.Shape{Format: texture.RGBA8Unorm, Width: width})
	batch := u.device.NewBatch()
	batch.Dispatch(kernel, vkcompute.FitOutputs(), vkcompute.Texture("src", kept), vkcompute.Sampler("how", texture.Sampler{}), vkcompute.OutImage("dst", asImage(dst)))
	batch.Transfer(resident.CopyTexture(temp, kept.Region(texture.Region{Y: 1, Width: width})), resident.ReadTexels(temp, row))
	u.must(batch.Run(u.ctx))
	u.expect(src, dst)
	u.expect(src[width:2*width], row)
}
