package shaders_test

import (
	"fmt"
	"log"

	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
)

func ExampleTopK() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	scores := []float32{
		3, 9, 1, 9,
		8, 2, 7, 5,
	}
	best, columns, err := shaders.TopK(ctx, device, shaders.Max, scores, 2, 4, 2)
	fmt.Println(best, columns, err)
	// Output: [9 9 8 7] [1 3 0 2] <nil>
}

func ExampleArgMax() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	scores := []float32{
		3, 9, 1,
		8, 2, 10,
	}
	fmt.Println(shaders.ArgMax(ctx, device, scores, []int{2, 3}, 1)) // of each row
	fmt.Println(shaders.ArgMax(ctx, device, scores, []int{6}, 0))    // of all
	// Output:
	// [1 2] <nil>
	// [5] <nil>
}

// The vectors are sent once, and stay on the device for any number of searches.
func ExampleNearest() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	places, err := resident.From(ctx, device, []float32{
		0, 0,
		10, 10,
		4, 5,
	})
	if err != nil {
		log.Fatal(err)
	}
	distances, found, err := shaders.Nearest(ctx, device, shaders.Euclidean, []float32{1, 1}, places, 2, 2)
	fmt.Printf("%.2f %v %v\n", distances, found, err)
	// Output: [1.41 5.00] [0 2] <nil>
}
