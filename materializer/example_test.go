package materializer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/materializer"
)

func Example() {
	file, err := materializer.Pack(materializer.Manifest{
		Values: []materializer.ValueSpec{{Name: "total", Kind: materializer.KindOutput}},
		Modules: []materializer.ModuleSpec{{ThreadsFrom: "x", Source: `
			@group(0) @binding(0) var<storage> x: array<u32>;
			@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;

			@compute @workgroup_size(64)
			fn main(@builtin(global_invocation_id) id: vec3u) {
				atomicAdd(&total, x[id.x] * x[id.x]);
			}`}},
	})
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	device, err := vkcompute.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }()

	instance, err := materializer.Load(device, file)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()

	bindings := instance.NewBindings().Set("x", materializer.Host([]uint32{1, 2, 3}))
	submission, err := instance.Submit(ctx, bindings) // returns once the work is queued
	if err != nil {
		log.Fatal(err)
	}
	completion, err := submission.Wait(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(materializer.Result[uint32](completion, "total"))

	total := make([]uint32, 1)
	if _, err := instance.Run(ctx, bindings.Collect("total", materializer.Host(total)).SkipTiming()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(total)
	// Output:
	// [14] <nil>
	// [14]
}
