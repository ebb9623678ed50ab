package shaders

import (
	"math"
	"testing"

	"github.com/vkcompute/vkcompute"
)

func BenchmarkMap(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		xs, ys := generate(b.n, seeded(1).Float32), make([]float32, b.n)
		dst, x, a := benchBuffer(b, ys), benchBuffer(b, xs), vkcompute.Value("a", float32(2))
		b.inGo(8*b.n, func() {
			for i, x := range xs {
				ys[i] = 2*x + 1
			}
		})
		b.measure("slices", 8*b.n, func() error { return Map(b.Context(), b.device, ys, "a * x + 1", a, vkcompute.In("x", xs)) })
		b.onBuffers(8*b.n, func(batch *vkcompute.Batch) error {
			return AddMap(batch, dst, "a * x + 1", a, vkcompute.Resident("x", x))
		})
	})
}

func BenchmarkMapReduce(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		xs, ys, sum := generate(b.n, seeded(1).Float32), generate(b.n, seeded(2).Float32), make([]float32, 1)
		result, x, y := benchBuffer(b, sum), benchBuffer(b, xs), benchBuffer(b, ys)
		b.inGo(8*b.n, func() {
			var total float32
			for i, x := range xs {
				y := ys[i]
				total += float32(math.Exp(float64(-(x-y)*(x-y)*0.5)))*x + y
			}
			sum[0] = total
		})
		b.measure("slices", 8*b.n, func() (err error) {
			sum[0], err = MapReduce[float32](b.Context(), b.device, Sum, gaussian, vkcompute.In("x", xs), vkcompute.In("y", ys))
			return err
		})
		b.onBuffers(8*b.n, func(batch *vkcompute.Batch) error {
			return AddMapReduce(batch, Sum, result, gaussian, vkcompute.Resident("x", x), vkcompute.Resident("y", y))
		})
	})
}

// BenchmarkAddMap is the host's time to add a call whose kernel is ready.
func BenchmarkAddMap(b *testing.B) {
	r := newRig(b)
	r.audited = false
	batch, dst, x, y := r.device.NewBatch(), temp[float32](), temp[float32](), temp[float32]()
	for b.Loop() {
		batch.Reset()
		if err := AddMap(batch, dst, gaussian, vkcompute.Resident("x", x), vkcompute.Resident("y", y)); err != nil {
			b.Fatal(err)
		}
	}
}
