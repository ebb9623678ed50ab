package readback_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/readback"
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

func ExamplePending() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Compile(double)
	check(err)

	dst := make([]uint32, 3)
	pending, err := kernel.Start(ctx, vkcompute.Threads(3), vkcompute.In("src", []uint32{1, 2, 3}), vkcompute.Out("dst", dst))
	check(err)
	select {
	case <-pending.Done():
		check(pending.Wait(ctx))
	case <-ctx.Done():
		pending.Discard()
	}
	fmt.Println(dst)
	// Output: [2 4 6]
}

func ExampleVisitAs() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Compile(double)
	check(err)

	pending, err := kernel.Start(ctx, vkcompute.Threads(3), vkcompute.In("src", []uint32{1, 2, 3}), vkcompute.OutLen[uint32]("dst", 3))
	check(err)
	check(readback.VisitAs(ctx, pending, func(output int, data []uint32) error {
		fmt.Println(output, data)
		return nil
	}))
	// Output: 0 [2 4 6]
}

func ExampleWaitAll() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Compile(double)
	check(err)

	dst := make([]uint32, 3)
	pendings := make([]*readback.Pending, len(dst))
	for i := range pendings {
		pendings[i], err = kernel.Start(ctx, vkcompute.Threads(1), vkcompute.Value("src", uint32(i)), vkcompute.Out("dst", dst[i:i+1]))
		check(err)
	}
	check(errors.Join(readback.WaitAll(ctx, pendings...)...))
	fmt.Println(dst)
	// Output: [0 2 4]
}
