package shaders_test

import (
	"fmt"
	"log"
	"math"

	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
)

func ExampleSoftmax() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	logits := []float32{
		1000, 1001, 1002,
		0, 0, float32(math.Inf(-1)),
	}
	err := shaders.Softmax(ctx, device, logits, logits, 2, 3)
	fmt.Printf("%.2f %v\n", logits, err)
	// Output: [0.09 0.24 0.67 0.50 0.50 0.00] <nil>
}

func ExampleLayerNorm() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	rows, gain := []float32{1, 3, 500, 100}, []float32{1, 10}
	err := shaders.LayerNorm(ctx, device, rows, rows, gain, nil, 2, 2, 1e-5)
	fmt.Printf("%.2f %v\n", rows, err)
	// Output: [-1.00 10.00 1.00 -10.00] <nil>
}

func ExampleRMSNorm() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	row := []float32{1, 7}
	err := shaders.RMSNorm(ctx, device, row, row, nil, 1, 2, 1e-6)
	fmt.Printf("%.2f %v\n", row, err)
	// Output: [0.20 1.40] <nil>
}

func ExampleReduceAxis() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	matrix := []int32{
		1, 2, 3,
		10, 20, 30,
	}
	columnSums := make([]int32, 3)
	err := shaders.ReduceAxis(ctx, device, shaders.Sum, columnSums, matrix, []int{2, 3}, 0)
	fmt.Println(columnSums, err)
	// Output: [11 22 33] <nil>
}

// An image of [row, column, channel] becomes one of [channel, row, column].
func ExampleTranspose() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	pixels := []byte("rgbRGBrgbRGB")
	planes := make([]byte, len(pixels))
	err := shaders.Transpose(ctx, device, planes, pixels, []int{2, 2, 3}, []int{2, 0, 1})
	fmt.Println(string(planes), err)
	// Output: rRrRgGgGbBbB <nil>
}

// All keys score alike, so each token gets the mean of the values up to its own.
func ExampleAttention() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	q, k, v := []float32{1, 2, 3}, []float32{1, 1, 1}, []float32{10, 20, 60}
	out := make([]float32, 3)
	job := shaders.AttentionJob{Batches: 1, Heads: 1, Queries: 3, Keys: 3, HeadSize: 1, Causal: shaders.CausalFromStart}
	err := shaders.Attention(ctx, device, out, q, k, v, shaders.AttentionMasks[float32]{}, job)
	fmt.Printf("%.1f %v\n", out, err)
	// Output: [10.0 15.0 30.0] <nil>
}

// One matrix product has left each token's queries, keys and values side by side. They need no transpose.
func ExampleAddAttention() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	const tokens, heads, size = 2, 2, 1
	const width = heads * size
	qkv, err := resident.From(ctx, device, []float32{
		9, 9, 1, -1, 10, 20,
		9, -9, -1, 1, 30, 40,
	})
	if err != nil {
		log.Fatal(err)
	}
	byToken := func(offset, stride int) shaders.MatrixLayout {
		return shaders.MatrixLayout{Offset: offset, Stride: stride, BatchStrides: []int{tokens * stride, size}}
	}
	job := shaders.AttentionJob{
		Batches: 1, Heads: heads, Queries: tokens, Keys: tokens, HeadSize: size,
		Q: byToken(0, 3*width), K: byToken(width, 3*width), V: byToken(2*width, 3*width), Out: byToken(0, width),
	}

	batch, out, mixed := device.NewBatch(), resident.Temp[float32](tokens*width), make([]float32, tokens*width)
	if err := shaders.AddAttention(batch, out, qkv, qkv, qkv, shaders.AttentionMaskBuffers[float32]{}, job); err != nil {
		log.Fatal(err)
	}
	batch.Transfer(resident.Read(out, 0, mixed))
	err = batch.Run(ctx)
	fmt.Printf("%.1f %v\n", mixed, err)
	// Output: [10.0 40.0 10.0 20.0] <nil>
}
