package loading_test

import (
	"context"
	"fmt"
	"image"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvfiles"
	"github.com/vkcompute/vkcompute/texture"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	ctx := context.Background()
	code, err := spirvfiles.Files.ReadFile("testdata/reverse.spv")
	check(err)
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()

	kernel, err := device.Load(code, vkcompute.WithConstant("WIDTH", 4), vkcompute.WithConstant("GAIN", 10))
	check(err)
	data := []float32{1, 2, 3, 4}
	check(kernel.Run(ctx, vkcompute.Threads(len(data)), vkcompute.InOut("data", data)))
	fmt.Println(data)
	// Output: [40 30 20 10]
}

func Example_images() {
	ctx := context.Background()
	code, err := spirvfiles.Files.ReadFile("testdata/resize.spv")
	check(err)
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	photo := &image.Gray{Pix: []uint8{40, 200}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}

	kernel, err := device.Load(code)
	check(err)
	resized := image.NewGray(image.Rect(0, 0, 4, 1))
	check(kernel.Run(ctx, vkcompute.Threads(4, 1), vkcompute.InImage("photo", photo),
		vkcompute.Sampler("photo_sampler", texture.Sampler{Filter: texture.Linear}), vkcompute.OutImage("resized", resized)))
	fmt.Println(resized.Pix)
	// Output: [40 80 160 200]
}
