package vkcompute_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

// openPlain opens a device as a user would, without the checks that would distort a measurement.
func openPlain(tb testing.TB) *vkcompute.Device {
	device, err := vkcompute.Open(vkcompute.WithLogger(nil), vkcompute.WithCacheDir(""))
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, device.Close()) })
	return device
}

// smallCalls returns a steady 1 KiB Run and its replays on the same slices and on others.
func smallCalls(tb testing.TB) (run, replay, swapped func()) {
	device, ctx := openPlain(tb), tb.Context()
	kernel, src, dst := gputest.Compile(tb, device, affineSource), ramp(256), make([]uint32, 256)
	batch := device.NewBatch()
	batch.Dispatch(kernel, vkcompute.Threads(256), vkcompute.In("src", src), vkcompute.Out("dst", dst))
	recording, err := batch.Record()
	require.NoError(tb, err)
	tb.Cleanup(func() { require.Equal(tb, affine(src, 1), dst) })
	other := ramp(256)
	must := func(err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	return func() {
			must(kernel.Run(ctx, vkcompute.Threads(256), vkcompute.In("src", src), vkcompute.Out("dst", dst)))
		},
		func() { must(recording.Run(ctx)) },
		func() { must(recording.RunWith(ctx, vkcompute.SwapSlice(src, other))) }
}

func BenchmarkSmallRun(b *testing.B) {
	run, _, _ := smallCalls(b)
	b.ReportAllocs()
	for b.Loop() {
		run()
	}
}

func BenchmarkSmallReplay(b *testing.B) {
	_, replay, _ := smallCalls(b)
	b.ReportAllocs()
	for b.Loop() {
		replay()
	}
}

// BenchmarkBatchStep builds and runs a batch of independent 1 KiB round trips. With the same number each time, its plan
// and commands are reused. With a number that keeps changing, they are made anew.
func BenchmarkBatchStep(b *testing.B) {
	const fewest, words = 128, 256
	device := openPlain(b)
	kernel, src, dst := gputest.Compile(b, device, affineSource), ramp(words), make([]uint32, 3*fewest*words)
	for _, form := range []struct {
		name   string
		length func(run int) int
	}{
		{"same-shape", func(int) int { return 2 * fewest }},
		{"changing-shape", func(run int) int { return fewest + run*101%(2*fewest) }},
	} {
		b.Run(form.name, func(b *testing.B) {
			batch, steps := device.NewBatch(), 0
			for run := 0; b.Loop(); run++ {
				batch.Reset()
				for i := range form.length(run) {
					batch.Dispatch(kernel, vkcompute.Threads(words), vkcompute.In("src", src), vkcompute.Out("dst", dst[i*words:][:words]))
				}
				require.NoError(b, batch.Run(b.Context()))
				steps += batch.Len()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(steps), "ns/step")
			require.Equal(b, affine(src, 1), dst[:words])
		})
	}
}

// BenchmarkFirstResult opens a device, compiles a small kernel with no disk cache, runs it once and closes the device.
func BenchmarkFirstResult(b *testing.B) {
	src, dst := ramp(256), make([]uint32, 256)
	var opening time.Duration
	for b.Loop() {
		start := time.Now()
		device, err := vkcompute.Open(vkcompute.WithLogger(nil), vkcompute.WithCacheDir(""))
		require.NoError(b, err)
		opening += time.Since(start)
		kernel := gputest.Compile(b, device, affineSource)
		require.NoError(b, kernel.Run(b.Context(), vkcompute.Threads(len(dst)), vkcompute.In("src", src), vkcompute.Out("dst", dst)))
		require.NoError(b, device.Close())
	}
	b.ReportMetric(float64(opening.Nanoseconds())/float64(b.N), "open-ns/op")
	require.Equal(b, affine(src, 1), dst)
}
