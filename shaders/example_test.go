package shaders_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
)

// openDevice stands for the start of a program.
func openDevice() (ctx context.Context, device *vkcompute.Device, closeDevice func()) {
	device, err := vkcompute.Open()
	if err != nil {
		log.Fatal(err)
	}
	return context.Background(), device, func() { _ = device.Close() }
}

// One submit sorts the scores, and finds their running totals and the best. Only the results come back.
func Example_batch() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	scores, err := resident.From(ctx, device, []uint32{30, 10, 40, 20})
	if err != nil {
		log.Fatal(err)
	}
	totals, best := resident.Temp[uint32](scores.Len()), resident.Temp[uint32](1)

	batch := device.NewBatch()
	err = errors.Join(
		shaders.AddSort(batch, scores),
		shaders.AddInclusiveScan(batch, totals, scores),
		shaders.AddReduce(batch, shaders.Max, best, scores),
	)
	if err != nil {
		log.Fatal(err)
	}
	gotTotals, gotBest := make([]uint32, totals.Len()), make([]uint32, 1)
	batch.Transfer(resident.Read(totals, 0, gotTotals), resident.Read(best, 0, gotBest))
	if err := batch.Run(ctx); err != nil {
		log.Fatal(err)
	}
	fmt.Println(gotTotals, gotBest)
	// Output: [10 30 60 100] [40]
}

func ExampleReduce() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	coldest, err := shaders.Reduce(ctx, device, shaders.Min, []float32{3.5, -1.25, 7})
	fmt.Println(coldest, err)
	// Output: -1.25 <nil>
}

func ExampleExclusiveScan() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	sizes := []uint32{3, 1, 4, 1, 5}
	offsets := make([]uint32, len(sizes))
	err := shaders.ExclusiveScan(ctx, device, offsets, sizes)
	fmt.Println(offsets, err)
	// Output: [0 3 4 8 9] <nil>
}

// A kernel of your own decides what to keep.
func ExampleAddCompact() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	isNegative, err := device.Compile(`
		@group(0) @binding(0) var<storage> numbers: array<i32>;
		@group(0) @binding(1) var<storage, read_write> keep: array<u32>;

		@compute @workgroup_size(64)
		fn main(@builtin(global_invocation_id) id: vec3u) {
			keep[id.x] = u32(numbers[id.x] < 0);
		}`)
	if err != nil {
		log.Fatal(err)
	}
	numbers, err := resident.From(ctx, device, []int32{5, -3, 8, -1, -9, 2})
	if err != nil {
		log.Fatal(err)
	}
	n := numbers.Len()
	keep, kept, count := resident.Temp[uint32](n), resident.Temp[int32](n), resident.Temp[uint32](1)

	batch := device.NewBatch()
	batch.Dispatch(isNegative, vkcompute.Threads(n), vkcompute.Resident("numbers", numbers), vkcompute.Resident("keep", keep))
	if err := shaders.AddCompact(batch, kept, count, numbers, keep); err != nil {
		log.Fatal(err)
	}
	negatives, found := make([]int32, n), make([]uint32, 1)
	batch.Transfer(resident.Read(kept, 0, negatives), resident.Read(count, 0, found))
	err = batch.Run(ctx)
	fmt.Println(negatives[:found[0]], err)
	// Output: [-3 -1 -9] <nil>
}

func ExampleSort() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	keys := []float32{2.5, -7, 0, 1}
	err := shaders.Sort(ctx, device, keys)
	fmt.Println(keys, err)
	// Output: [-7 0 1 2.5] <nil>
}

// Indices as values give the order of anything.
func ExampleSortPairs() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	planets := []string{"Earth", "Mars", "Mercury", "Venus"}
	moons, order := []uint32{1, 2, 0, 0}, []int32{0, 1, 2, 3}
	if err := shaders.SortPairs(ctx, device, moons, order); err != nil {
		log.Fatal(err)
	}
	for i, planet := range order {
		fmt.Println(moons[i], planets[planet])
	}
	// Output:
	// 0 Mercury
	// 0 Venus
	// 1 Earth
	// 2 Mars
}

func ExampleHistogram() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	ages := []uint32{23, 31, 39, 40, 18, 35, 64}
	decades := make([]uint32, 3) // the twenties, thirties and forties
	err := shaders.Histogram(ctx, device, decades, ages, 20, 10)
	fmt.Println(decades, err)
	// Output: [1 3 1] <nil>
}

func ExampleMatMul() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	a := []float32{
		1, 2, 3,
		4, 5, 6,
	}
	b := []float32{
		1, 0,
		0, 1,
		1, 1,
	}
	c := make([]float32, 2*2)
	err := shaders.MatMul(ctx, device, c, a, b, 2, 3, 2)
	fmt.Println(c, err)
	// Output: [4 5 10 11] <nil>
}

func ExampleSearch() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	words := []string{"cat", "at", "catalog"}
	patterns, err := shaders.NewPatterns(words...)
	if err != nil {
		log.Fatal(err)
	}
	matches, err := shaders.Search(ctx, device, []byte("a catalog"), patterns)
	if err != nil {
		log.Fatal(err)
	}
	for _, match := range matches {
		fmt.Println(match.Offset, words[match.Pattern])
	}
	// Output:
	// 2 cat
	// 2 catalog
	// 3 at
}
