package vkcompute_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

// reportCPU reports the share of one core that the process, driver threads included, uses while work runs.
func reportCPU(b *testing.B, work func()) {
	used := func() time.Duration {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	work()
	before := used()
	for b.Loop() {
		work()
	}
	b.ReportMetric(100*float64(used()-before)/float64(b.Elapsed()), "%core")
}

func BenchmarkLongWait(b *testing.B) {
	kernel := gputest.Compile(b, openPlain(b), `
@group(0) @binding(0) var<storage, read_write> state: u32;
@compute @workgroup_size(1) fn main() {
    var x = state;
    for (var i = 0u; i < 60000u; i++) { x = (x ^ (x >> 13u)) * 1664525u + i; }
    state = x;
}`)
	state := []uint32{1}
	reportCPU(b, func() {
		require.NoError(b, kernel.Run(b.Context(), vkcompute.Groups(1).Times(200), vkcompute.InOut("state", state)))
	})
}

func BenchmarkIdleDevice(b *testing.B) {
	kernel, src, dst := gputest.Compile(b, openPlain(b), affineSource), ramp(1<<20), make([]uint32, 1<<20)
	require.NoError(b, kernel.Run(b.Context(), vkcompute.Threads(len(dst)), vkcompute.In("src", src), vkcompute.Out("dst", dst)))
	reportCPU(b, func() { time.Sleep(500 * time.Millisecond) })
}
