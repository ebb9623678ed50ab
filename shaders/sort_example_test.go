package shaders_test

import (
	"fmt"
	"log"

	"github.com/vkcompute/vkcompute/shaders"
)

// Each row of a matrix, from the greatest down.
func ExampleSortWith() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	matrix := []float32{
		0.5, 2, -1,
		7, 9, 8,
	}
	err := shaders.SortWith(ctx, device, matrix, shaders.SortOptions{Descending: true, RowLength: 3})
	fmt.Println(matrix, err)
	// Output: [2 0.5 -1 9 8 7] <nil>
}

// The events of three users, each user's by time. The second has none.
func ExampleSortPairsWith() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	times, events := []int64{30, 10, 20, 5, 4}, []uint32{1, 2, 3, 4, 5}
	err := shaders.SortPairsWith(ctx, device, times, events, shaders.SortOptions{Offsets: []uint32{0, 3, 3, 5}})
	fmt.Println(times, events, err)
	// Output: [10 20 30 4 5] [2 3 1 5 4] <nil>
}

func ExampleArgSort() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	planets, masses := []string{"Earth", "Mars", "Venus"}, []float64{5.97e24, 6.42e23, 4.87e24}
	order := make([]uint32, len(masses))
	if err := shaders.ArgSort(ctx, device, order, nil, masses, shaders.SortOptions{}); err != nil {
		log.Fatal(err)
	}
	for _, i := range order {
		fmt.Println(planets[i], masses[i])
	}
	// Output:
	// Mars 6.42e+23
	// Venus 4.87e+24
	// Earth 5.97e+24
}
