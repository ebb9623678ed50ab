package vkcompute_test

import (
	"context"
	"fmt"
	"image"
	"image/color"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
)

const resize = `
@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var how: sampler;
@group(0) @binding(2) var dst: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(dst);
    if all(id.xy < size) {
        textureStore(dst, id.xy, textureSampleLevel(src, how, (vec2f(id.xy) + 0.5) / vec2f(size), 0));
    }
}`

// stripes has columns of two greys, whose mean is 100.
func stripes() image.Image {
	photo := image.NewGray(image.Rect(0, 0, 8, 8))
	for i := range photo.Pix {
		photo.Pix[i] = 50 + 100*uint8(i%2)
	}
	return photo
}

func ExampleInImage() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx, photo := context.Background(), stripes()
	kernel, err := device.Compile(resize)
	check(err)

	small := image.NewNRGBA(image.Rect(0, 0, 4, 4))
	linear := vkcompute.Sampler("how", texture.Sampler{Filter: texture.Linear})
	check(kernel.Run(ctx, vkcompute.FitOutputs(), vkcompute.InImage("src", photo), linear, vkcompute.OutImage("dst", small)))
	fmt.Println(small.At(1, 1))
	// Output: {100 100 100 255}
}

func ExampleArg_AsTexture() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Compile(resize)
	check(err)

	heights, colours := []float32{0.2, 1}, make([]color.NRGBA, 4)
	check(kernel.Run(ctx, vkcompute.FitOutputs(), vkcompute.Sampler("how", texture.Sampler{}),
		vkcompute.In("src", heights).AsTexture(texture.Shape{Format: texture.R32Float, Width: 2}),
		vkcompute.Out("dst", colours).AsTexture(texture.Shape{Width: 4})))
	fmt.Println(colours)
	// Output: [{51 0 0 255} {51 0 0 255} {255 0 0 255} {255 0 0 255}]
}

func ExampleTexture() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx, photo := context.Background(), stripes()
	kernel, err := device.Compile(resize)
	check(err)
	linear := vkcompute.Sampler("how", texture.Sampler{Filter: texture.Linear})

	mips, err := resident.NewTexture(device, texture.Shape{Format: texture.RGBA8Unorm, Width: 8, Height: 8, Levels: 4})
	check(err)
	batch := device.NewBatch()
	batch.Transfer(resident.WriteImage(mips.Level(0), photo))
	for n := range 3 {
		batch.Dispatch(kernel, vkcompute.FitOutputs(), vkcompute.Texture("src", mips.Level(n)), linear, vkcompute.Texture("dst", mips.Level(n+1)))
	}
	check(batch.Run(ctx))

	mean, corner := make([]color.NRGBA, 1), image.NewGray(image.Rect(0, 0, 2, 1))
	check(resident.Run(ctx, resident.ReadTexels(mips.Level(3), mean),
		resident.ReadImage(mips.Region(texture.Region{X: 6, Y: 7, Width: 2}), corner)))
	check(mips.Free())
	fmt.Println(mean, corner.Pix)
	// Output: [{100 100 100 255}] [50 150]
}
