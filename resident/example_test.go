package resident_test

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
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

func Example() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Compile(double)
	check(err)

	src, err := resident.From(ctx, device, []uint32{1, 2, 3, 4})
	check(err)
	dst, err := resident.New[uint32](device, src.Len())
	check(err)
	check(kernel.Run(ctx, vkcompute.Threads(dst.Len()), vkcompute.Resident("src", src), vkcompute.Resident("dst", dst)))

	head, tail := make([]uint32, 1), make([]uint32, 2)
	check(resident.Run(ctx, resident.Read(dst, 0, head), resident.Read(dst, 2, tail)))
	check(errors.Join(src.Free(), dst.Free()))
	fmt.Println(head, tail)
	// Output: [2] [6 8]
}

func ExampleBuffer_Access() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()

	buffer, err := resident.NewMapped[float32](device, 3)
	check(err)
	check(buffer.Access(ctx, func(data []float32) error {
		data[1] = 0.5
		return nil
	}))
	fmt.Println(buffer.Download(ctx))
	// Output: [0 0.5 0] <nil>
}

// doubleByAddress is testdata/double.comp, whose push constants are two pointers.
//
//go:embed testdata/double.spv
var doubleByAddress []byte

func ExampleBuffer_Address() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	kernel, err := device.Load(doubleByAddress)
	check(err)
	data, err := resident.From(ctx, device, []uint32{1, 2, 0, 0})
	check(err)

	src, dst := data.Slice(0, 2), data.Slice(2, 4)
	var pointers struct{ Src, Dst resident.Address }
	pointers.Src, err = src.Address()
	check(err)
	pointers.Dst, err = dst.Address()
	check(err)
	check(kernel.Run(ctx, vkcompute.Groups(2), vkcompute.Value("pointers", pointers),
		vkcompute.ReadsByAddress(src), vkcompute.WritesByAddress(dst)))
	fmt.Println(data.Download(ctx))
	// Output: [1 2 2 4] <nil>
}
