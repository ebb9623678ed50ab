package loading_test

import (
	"context"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvfiles"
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
