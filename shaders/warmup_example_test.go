package shaders_test

import (
	"errors"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
)

func ExampleWarmUp() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	one := resident.Temp[float32](1)
	err := shaders.WarmUp(ctx, device, func(batch *vkcompute.Batch) error {
		return errors.Join(shaders.AddReduce(batch, shaders.Sum, one, one), shaders.AddInclusiveScan(batch, one, one))
	})
	compiled := device.Stats().KernelMisses

	_, sumErr := shaders.Reduce(ctx, device, shaders.Sum, make([]float32, 100_001))
	fmt.Println(err, sumErr, device.Stats().KernelMisses-compiled, "more kernels")
	// Output: <nil> <nil> 0 more kernels
}
