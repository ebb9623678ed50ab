package shaders_test

import (
	"fmt"
	"log"

	"github.com/vkcompute/vkcompute/shaders"
)

// A group-by is a sort of the keys with their values, and then a reduction of each run.
func ExampleReduceByKey() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	customers := []uint64{9_000_000_007, 42, 9_000_000_007, 5, 42}
	amounts := []float32{10, 2.5, 5, 8, 1}
	if err := shaders.SortPairs(ctx, device, customers, amounts); err != nil {
		log.Fatal(err)
	}
	groups, totals, err := shaders.ReduceByKey(ctx, device, shaders.Sum, customers, amounts)
	fmt.Println(groups, totals, err)
	// Output: [5 42 9000000007] [8 3.5 15] <nil>
}

func ExampleCountByKey() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	fmt.Println(shaders.CountByKey(ctx, device, []int32{7, 7, 7, -1, 7, 7}))
	// Output: [7 -1 7] [3 1 2] <nil>
}

func ExampleUnique() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	fmt.Println(shaders.Unique(ctx, device, []int64{1, 1, 2, 3, 3, 3}))
	// Output: [1 2 3] <nil>
}

func ExampleSearchSorted() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	thresholds, incomes := []float64{10_000, 50_000, 200_000}, []float64{75_000, 900, 50_000}
	brackets := make([]uint32, len(incomes))
	err := shaders.SearchSorted(ctx, device, shaders.UpperBound, brackets, thresholds, incomes)
	fmt.Println(brackets, err)
	// Output: [2 0 2] <nil>
}

// An embedding lookup gathers a row for each token.
func ExampleGather() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	const dimensions = 2
	table, tokens := []float32{0, 0.5, 1, 1.5, 2, 2.5}, []uint32{2, 0, 2}
	vectors := make([]float32, len(tokens)*dimensions)
	err := shaders.Gather(ctx, device, vectors, table, tokens, dimensions)
	fmt.Println(vectors, err)
	// Output: [2 2.5 0 0.5 2 2.5] <nil>
}

func ExampleScatter() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	text := []byte("....")
	err := shaders.Scatter(ctx, device, text, []byte("abc"), []uint32{3, 0, 3}, 1)
	fmt.Println(string(text), err)
	// Output: b..c <nil>
}

func ExampleScatterReduce() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	balances := []float32{100, 100, 100}
	err := shaders.ScatterReduce(ctx, device, shaders.Sum, balances, []float32{5, -20, 2.5}, []uint32{2, 0, 2}, 1)
	fmt.Println(balances, err)
	// Output: [80 100 107.5] <nil>
}
