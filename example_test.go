package vkcompute_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

const double = `
@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] = 2 * src[id.x]; }`

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleKernel_Run() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Compile(double)
	check(err)

	src, dst := []uint32{1, 2, 3}, make([]uint32, 3)
	check(kernel.Run(ctx, vkcompute.Threads(len(dst)), vkcompute.In("src", src), vkcompute.Out("dst", dst)))
	fmt.Println(dst)
	// Output: [2 4 6]
}

func ExampleKernel_Run_trap() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Compile(`
@group(0) @binding(0) var<storage, read_write> stock: array<u32>;
@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    assert(stock[id.x] > 0, "sold out");
    stock[id.x] -= 1;
}`)
	check(err)

	stock := []uint32{5, 0, 7}
	err = kernel.Run(ctx, vkcompute.Threads(len(stock)), vkcompute.InOut("stock", stock))
	if trap, ok := errors.AsType[*trapsidecar.Error](err); ok {
		fmt.Println(trap.Tag, "in lane", trap.Lane, "leaves", stock)
	}
	// Output: sold out in lane 1 leaves [5 0 7]
}

func ExampleBatch() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Compile(double)
	check(err)

	src, between, dst := []uint32{1, 2, 3}, resident.Temp[uint32](3), make([]uint32, 3)
	batch := device.NewBatch()
	batch.Dispatch(kernel, vkcompute.Threads(3), vkcompute.In("src", src), vkcompute.Resident("dst", between))
	batch.Dispatch(kernel, vkcompute.Threads(3), vkcompute.Resident("src", between), vkcompute.Out("dst", dst))
	check(batch.Run(ctx))
	fmt.Println(dst)
	// Output: [4 8 12]
}

// A batch reads its slices when it runs, so steps that share one slice all see its last contents. Value copies at once.
func ExampleBatch_reusedSlice() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Compile(double)
	check(err)
	src, dst, batch := make([]uint32, 1), make([]uint32, 3), device.NewBatch()

	for i := range dst {
		src[0] = uint32(i + 1)
		batch.Dispatch(kernel, vkcompute.Threads(1), vkcompute.In("src", src), vkcompute.Out("dst", dst[i:i+1]))
	}
	check(batch.Run(ctx))
	fmt.Println("one slice:", dst)

	batch.Reset()
	for i := range dst {
		batch.Dispatch(kernel, vkcompute.Threads(1), vkcompute.Value("src", uint32(i+1)), vkcompute.Out("dst", dst[i:i+1]))
	}
	check(batch.Run(ctx))
	fmt.Println("values:", dst)
	// Output:
	// one slice: [6 6 6]
	// values: [2 4 6]
}

// A recording freezes its slices' lengths. It does not follow a slice that append has moved.
func ExampleRecording_append() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Compile(double)
	check(err)
	src, dst, batch := []uint32{1, 2}, make([]uint32, 3), device.NewBatch()
	batch.Dispatch(kernel, vkcompute.Threads(3), vkcompute.In("src", src), vkcompute.Out("dst", dst))
	recording, err := batch.Record()
	check(err)
	defer recording.Close()

	src[0] = 10          // seen
	src = append(src, 3) // not seen, and src has moved
	src[1] = 20          // not seen
	check(recording.Run(ctx))
	fmt.Println(src, dst)
	// Output: [10 20 3] [20 4 0]
}

func ExampleRecording() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Compile(double)
	check(err)
	src, dst := make([]uint32, 1), make([]uint32, 1)
	batch := device.NewBatch()
	batch.Dispatch(kernel, vkcompute.Threads(1), vkcompute.In("src", src), vkcompute.Out("dst", dst))

	recording, err := batch.Record()
	check(err)
	defer recording.Close()
	for _, input := range []uint32{10, 20} {
		src[0] = input
		check(recording.Run(ctx))
		fmt.Println(dst)
	}
	// Output:
	// [20]
	// [40]
}

func ExampleRecording_RunWith() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.CompileContext(ctx, double)
	check(err)
	src, dst, batch := make([]uint32, 3), make([]uint32, 3), device.NewBatch()
	batch.Dispatch(kernel, vkcompute.Threads(3), vkcompute.In("src", src), vkcompute.Out("dst", dst))
	recording, err := batch.Record()
	check(err)
	defer recording.Close()

	in, out := []uint32{4, 5, 6}, make([]uint32, 3)
	check(recording.RunWith(ctx, vkcompute.SwapSlice(src, in), vkcompute.SwapSlice(dst, out)))
	fmt.Println(out, dst)
	// Output: [8 10 12] [0 0 0]
}

func ExampleDevice_Recover() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Compile(double)
	check(err)
	dst := make([]uint32, 1)
	run := func() error {
		return kernel.Run(ctx, vkcompute.Threads(1), vkcompute.Value("src", uint32(4)), vkcompute.Out("dst", dst))
	}
	device.MarkLost("to show recovery")

	if err = run(); errors.Is(err, vkerr.ErrDeviceLost) {
		check(device.Recover())
		kernel, err = device.Compile(double) // the old kernel stays dead
		check(err)
		err = run()
	}
	fmt.Println(dst, err)
	// Output: [8] <nil>
}
