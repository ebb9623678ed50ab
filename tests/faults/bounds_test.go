package faults_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
)

// These tests are about the bounds in docs/reliability.md.

func TestUnawaitedResultsHoldNoDeviceMemory(t *testing.T) {
	device := gputest.Open(t, vkcompute.WithStagingLimit(stagingLimit))
	kernel := gputest.Compile(t, device, affineSource)
	var kept []*readback.Pending
	for _, outputWords := range []int{16, largeWords, 16, largeWords} {
		pending, err := kernel.Start(t.Context(), once, vkcompute.Resident("src", resident.Temp[byte](8*mib)), vkcompute.OutLen[uint32]("dst", outputWords))
		require.NoError(t, err)
		require.NoError(t, device.Flush(t.Context()))
		assert.Zero(t, device.Stats().PoolBytesInUse)
		kept = append(kept, pending)
	}
	for _, pending := range kept {
		outputs, err := pending.Bytes(t.Context(), nil)
		require.NoError(t, err)
		assert.EqualValues(t, 1, outputs[0][0])
	}
}

func TestRunningOutOfMemoryMovesUnawaitedResultsFirst(t *testing.T) {
	// The first size goes through device memory, and the second stays in staging memory whose limit is past the heap's.
	for _, staging := range []int64{4 * mib, 256 * mib} {
		device := gputest.OpenOver(t, []vksim.Layer{vksim.Hardware{HeapSize: 32 * mib}}, vkcompute.WithStagingLimit(staging))
		increment := gputest.Compile(t, device, incrementSource)
		var kept []*readback.Pending
		for i := range 20 {
			pending, err := increment.Start(t.Context(), once, vkcompute.OutLen[byte]("data", 5*mib))
			require.NoError(t, err, "start %d", i)
			kept = append(kept, pending)
		}
		newBuffer[byte](t, device, 12*mib)
		assert.NotZero(t, device.Stats().ResultsMovedToHeap)
		for _, pending := range kept {
			require.NoError(t, readback.VisitAs(t.Context(), pending, func(_ int, data []uint32) error {
				assert.EqualValues(t, 1, data[0])
				return nil
			}))
		}
	}
}

func TestLongBatchesAreNotRememberedForEver(t *testing.T) {
	// Simulated hardware keeps its own account of commands on the heap, so no profile applies.
	device := gputest.Open(t, vkcompute.WithLoader(vk.Load), vkcompute.WithValidation(nil))
	increment, buffer := gputest.Compile(t, device, incrementSource), newBuffer[uint32](t, device, 64)
	before := heapBytes()
	for i := range 16 {
		require.NoError(t, increment.Run(t.Context(), once.Times(scale(2000, 4000, 4000)+i), vkcompute.Resident("data", buffer)))
	}
	for i := range 200 {
		require.NoError(t, increment.Run(t.Context(), once, vkcompute.Out("data", make([]uint32, 1+i))))
	}
	assert.Less(t, heapBytes(), before+3*mib)
}

func TestRememberedCommandsAreBounded(t *testing.T) {
	var objects vksim.Counter
	// The commands reach no device, so that there can be many.
	deaf := vksim.LayerFunc(func(table *vk.Table) {
		table.CmdDispatch = func(vk.CommandBuffer, uint32, uint32, uint32) {}
		table.CmdPipelineBarrier = func(vk.CommandBuffer, vk.PipelineStageFlags, vk.PipelineStageFlags, vk.Flags, []vk.MemoryBarrier, []vk.BufferMemoryBarrier) {
		}
		table.CmdBindDescriptorSets = func(vk.CommandBuffer, vk.PipelineBindPoint, vk.PipelineLayout, uint32, []vk.DescriptorSet) {}
	})
	device := openBare(t, &objects, deaf)
	increment, buffer := gputest.Compile(t, device, incrementSource), newBuffer[uint32](t, device, 64)
	run := func(dispatches int) (encoded uint64) {
		before := device.Stats().Recordings
		require.NoError(t, increment.Run(t.Context(), once.Times(dispatches), vkcompute.Resident("data", buffer)))
		return device.Stats().Recordings - before
	}
	for i := range 8 { // three of which, with their barriers, are within the bound
		run(20_000 + i)
	}
	assert.Equal(t, 1+3, objects.Live()["CommandPool"], "one cleared the buffer")
	assert.Equal(t, []uint64{0, 1}, []uint64{run(20_005), run(20_004)}, "the oldest go first")
	assert.Equal(t, []uint64{1, 0}, []uint64{run(70_000), run(70_000)}, "the latest stays, however long it is")
}

func TestTheBoundsHoldForAHugeStartAll(t *testing.T) {
	var hook afterSubmit
	device := openBareWith(t, []vksim.Layer{&hook}, vkcompute.WithTimeout(5*time.Minute))
	kernel := gputest.Compile(t, device, affineSource)
	batches, src := make([]*vkcompute.Batch, scale(2000, 30_000, 30_000)), noise(30_000)
	dst := make([]uint32, len(batches))
	for i := range batches {
		batches[i] = batchOf(device, kernel, affineArgs(src[i:i+1], dst[i:i+1])...)
	}
	var mostInFlight int
	look := func() { mostInFlight = max(mostInFlight, device.Stats().InFlight) }
	hook.Store(&look)
	pendings, err := device.StartAll(t.Context(), batches...)
	require.NoError(t, err)
	assert.Equal(t, 256, mostInFlight)
	assert.LessOrEqual(t, len(batches)-int(device.Stats().ResultsMovedToHeap), 512, "results in Vulkan memory")
	require.NoError(t, errors.Join(readback.WaitAll(t.Context(), pendings...)...))
	assert.Equal(t, affine(src[:len(dst)]), dst)
	requireIdle(t, device)
}

func TestAChainOfTempsSharesMemory(t *testing.T) {
	const words, length = mib, 100
	device := gputest.Open(t)
	kernel := gputest.Compile(t, device, affineSource)
	batch, from, got := device.NewBatch(), resident.Temp[uint32](words), make([]uint32, 128)
	want := make([]uint32, 64)
	for range length {
		to := resident.Temp[uint32](words)
		batch.Dispatch(kernel, once, vkcompute.Resident("src", from), vkcompute.Resident("dst", to))
		from, want = to, affine(want)
	}
	batch.Transfer(resident.Read(from, 0, got))
	require.NoError(t, batch.Run(t.Context()))
	assert.Equal(t, append(want, make([]uint32, 64)...), got)
	assert.Less(t, device.Stats().AllocatedBytes, uint64(64*mib))
	t.Logf("%d MiB", device.Stats().AllocatedBytes/mib)
}
