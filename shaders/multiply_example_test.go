package shaders_test

import (
	"fmt"

	"github.com/vkcompute/vkcompute/shaders"
)

// A layer of a neural network, whose weights have a row for each output.
func ExampleMultiply() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	inputs := []float32{
		1, 2, 3,
		4, 5, 6,
	}
	weights := []float32{
		1, 0, 1,
		0, -1, 0,
	}
	bias := []float32{0.5, 3}
	outputs := make([]float32, 2*2)
	err := shaders.Multiply(ctx, device, outputs, inputs, weights, bias, shaders.MatrixProduct{
		Rows: 2, Inner: 3, Cols: 2,
		B:          shaders.MatrixLayout{Transposed: true},
		Activation: shaders.ReLU,
	})
	fmt.Println(outputs, err)
	// Output: [4.5 1 10.5 0] <nil>
}

// Two products of bytes that share b, with their sums scaled to floats.
func ExampleMultiply_batches() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	a, b := []int8{100, 100, -1, 2}, []int8{100, 50}
	c := make([]float32, 2)
	err := shaders.Multiply(ctx, device, c, a, b, nil, shaders.MatrixProduct{
		Rows: 1, Inner: 2, Cols: 1,
		Batches: []int{2},
		B:       shaders.MatrixLayout{BatchStrides: []int{0}},
		Scale:   new(0.5),
	})
	fmt.Println(c, err)
	// Output: [7500 0] <nil>
}
