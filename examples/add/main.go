// Add sums two vectors on the GPU.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"

	"github.com/vkcompute/vkcompute"
)

//go:embed add.wgsl
var source string

func main() {
	device := must(vkcompute.Open())
	defer func() { _ = device.Close() }()
	a, b, sum := []float32{1, 2, 3, 4}, []float32{10, 20, 30, 40}, make([]float32, 4)
	err := must(device.Compile(source)).Run(context.Background(), vkcompute.Threads(len(sum)),
		vkcompute.In("a", a), vkcompute.In("b", b), vkcompute.Out("sum", sum))
	fmt.Println(a, "+", b, "=", must(sum, err))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
