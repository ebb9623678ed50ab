package vkcompute_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
	"github.com/vkcompute/vkcompute/vkerr"
)

func ExampleBatch_Label() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	kernel, err := device.Compile(double, vkcompute.WithFile("double.wgsl"))
	check(err)
	keys := resident.Temp[uint32](100)

	batch := device.NewBatch()
	check(shaders.AddSort(batch, keys))
	batch.Label("scale")
	batch.Dispatch(kernel, vkcompute.Threads(100), vkcompute.Resident("src", keys))
	if step, ok := errors.AsType[*vkerr.StepError](batch.Run(context.Background())); ok {
		fmt.Printf("%+v\n", step.Origin)
	}
	// Output: {Call:1 CallName: InnerName: Label:scale Kernel:main File:double.wgsl}
}

func ExampleDevice_StartProfile() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx, file := context.Background(), io.Discard
	batch := device.NewBatch()
	batch.Label("rank")
	check(shaders.AddSort(batch, resident.Temp[uint32](100)))

	check(device.StartProfile())
	check(batch.Run(ctx))
	profile, err := device.StopProfile(ctx)
	check(err)
	log.Print(profile)
	check(profile.WriteTrace(file))

	slowest := profile.Calls[0].Origin
	fmt.Println(slowest.Label, slowest.CallName)
	// Output: rank shaders.AddSort
}
