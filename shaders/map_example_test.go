package shaders_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
)

func ExampleMap() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	xs, ys, dst := []float32{1, 2, 3}, []float32{10, 20, 30}, make([]float32, 3)
	err := shaders.Map(ctx, device, dst, "a * x + y",
		vkcompute.Value("a", float32(2)), vkcompute.In("x", xs), vkcompute.In("y", ys))
	fmt.Println(dst, err)
	// Output: [12 24 36] <nil>
}

func ExampleMap_mistake() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	prices := []float32{4, 8}
	fmt.Println(shaders.Map(ctx, device, prices, "1.25 * prise", vkcompute.In("price", prices)))
	// Output:
	// expression:1:8: error: 'prise' is not declared; did you mean 'price'?
	// 1.25 * prise
	//        ^~~~~
	// Fix: correct the expression, which may use price: f32, index: u32. Numbers of different types need a conversion, such as f32(...) or u32(...)
}

func ExampleMapReduce() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	xs, ys := []float32{1, 2, 3}, []float32{10, 20, 30}
	dot, err := shaders.MapReduce[float32](ctx, device, shaders.Sum, "x * y",
		vkcompute.In("x", xs), vkcompute.In("y", ys))
	fmt.Println(dot, err)

	sevens, err := shaders.MapReduce[uint32](ctx, device, shaders.Sum, "index % 7 == 0", shaders.Length(100))
	fmt.Println(sevens, err)
	// Output:
	// 140 <nil>
	// 15 <nil>
}

// A bool makes the flags by which Compact keeps elements.
func ExampleAddMap() {
	ctx, device, closeDevice := openDevice()
	defer closeDevice()

	readings, err := resident.From(ctx, device, []float32{0.5, -9, 2, 40})
	if err != nil {
		log.Fatal(err)
	}
	flags, outliers, count := resident.Temp[uint32](4), resident.Temp[float32](4), resident.Temp[uint32](1)

	batch := device.NewBatch()
	err = errors.Join(
		shaders.AddMap(batch, flags, "abs(r) > limit", vkcompute.Resident("r", readings), vkcompute.Value("limit", float32(5))),
		shaders.AddCompact(batch, outliers, count, readings, flags),
	)
	if err != nil {
		log.Fatal(err)
	}
	got, n := make([]float32, 4), make([]uint32, 1)
	batch.Transfer(resident.Read(outliers, 0, got), resident.Read(count, 0, n))
	if err := batch.Run(ctx); err != nil {
		log.Fatal(err)
	}
	fmt.Println(got[:n[0]])
	// Output: [-9 40]
}
