package vkcompute_test

import (
	"context"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/pool"
	"github.com/vkcompute/vkcompute/resident"
)

const squareSource = `
@group(0) @binding(0) var<storage, read> numbers: array<u32>;
@group(0) @binding(1) var<storage, read_write> squares: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
	if id.x < arrayLength(&numbers) { squares[id.x] = numbers[id.x] * numbers[id.x]; }
}`

// Package pool spreads jobs over all GPUs.
func Example_pool() {
	ctx := context.Background()
	gpus, err := pool.Open(pool.Config{})
	check(err)
	defer func() { check(gpus.Close()) }()

	kernels := pool.NewPerDevice(func(_ context.Context, device *vkcompute.Device) (*vkcompute.Kernel, error) {
		return device.Compile(squareSource)
	})
	inputs := [][]uint32{{1, 2}, {3}, {4, 5, 6}}
	results := make([][]uint32, len(inputs))
	check(gpus.Each(ctx, len(inputs), func(ctx context.Context, device *vkcompute.Device, i int) error {
		kernel, err := kernels.Get(ctx, device)
		if err != nil {
			return err
		}
		results[i] = make([]uint32, len(inputs[i]))
		return kernel.Run(ctx, vkcompute.Threads(len(inputs[i])),
			vkcompute.In("numbers", inputs[i]), vkcompute.Out("squares", results[i]))
	}))
	fmt.Println(results)
	// Output: [[1 4] [9] [16 25 36]]
}

// A job that meets the loss of its device runs again.
func Example_poolLosesADevice() {
	ctx := context.Background()
	gpus, err := pool.Open(pool.Config{}, vkcompute.WithLogger(nil))
	check(err)
	defer func() { check(gpus.Close()) }()

	runs := 0
	err = gpus.Run(ctx, func(ctx context.Context, device *vkcompute.Device) error {
		if runs++; runs == 1 {
			device.MarkLost("a test")
		}
		return device.Flush(ctx)
	})
	fmt.Println(runs, err, gpus.Stats().Retries)
	// Output: 2 <nil> 1
}

func Example_copyBetweenDevices() {
	ctx := context.Background()
	devices, err := vkcompute.OpenAll()
	check(err)
	for _, device := range devices {
		defer func() { check(device.Close()) }()
	}
	first, last := devices[0], devices[len(devices)-1]

	weights, err := resident.From(ctx, first, []float32{1, 2, 3})
	check(err)
	replica, err := resident.New[float32](last, weights.Len())
	check(err)
	check(resident.CopyBetween(ctx, replica, weights))
	fmt.Println(replica.Download(ctx))
	// Output: [1 2 3] <nil>
}
