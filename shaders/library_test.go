package shaders

import (
	"runtime"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/vkerr"
)

func assertSums(t *testing.T, device *vkcompute.Device) {
	sum, err := Reduce(t.Context(), device, Sum, []uint32{1, 2, 3, 4})
	assert.NoError(t, err)
	assert.EqualValues(t, 10, sum)
}

func TestRepeatedCallsCompileNothingAndKeepNothing(t *testing.T) {
	device := gputest.Open(t)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() { assertSums(t, device) })
	}
	callers.Wait()
	before := device.Stats()
	for range 20 {
		assertSums(t, device)
	}
	require.NoError(t, device.Flush(t.Context()))
	after := device.Stats()
	require.Equal(t, before.KernelHits+before.KernelMisses, after.KernelHits+after.KernelMisses, "calls of Compile")
	require.Equal(t, before.Kernels, after.Kernels)
	require.Zero(t, after.ResidentBuffers)
}

func TestKernelsFollowTheDevice(t *testing.T) {
	device := gputest.Open(t)
	assertSums(t, device)
	device.MarkLost("for a test")
	require.ErrorIs(t, Sort(t.Context(), device, []int32{2, 1}), vkerr.ErrDeviceLost)
	require.NoError(t, device.Recover())
	assertSums(t, device)
	require.NoError(t, device.Close())
	require.ErrorIs(t, Sort(t.Context(), device, []int32{2, 1}), vkerr.ErrClosed)
}

func TestADroppedDeviceIsForgotten(t *testing.T) {
	device, err := vkcompute.Open(gputest.Options(t)...)
	require.NoError(t, err)
	assertSums(t, device)
	require.NoError(t, device.Close())
	key := weak.Make(device)
	require.Eventually(t, func() bool {
		runtime.GC()
		_, known := libraries.Load(key)
		return !known
	}, 30*time.Second, 10*time.Millisecond)
}
