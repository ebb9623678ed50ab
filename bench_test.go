package vkcompute_test

import (
	"testing"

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
