package faults_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/engine/admission"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// These tests are about the commit point: what is refused has changed nothing, and what has begun is finished.

const (
	kib = 1 << 10
	mib = 1 << 20

	incrementSource = `
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] += 1u; }`
)

var once = vkcompute.Groups(1)

func newBuffer[T any](t *testing.T, device *vkcompute.Device, n int) *resident.Buffer[T] {
	buffer, err := resident.New[T](device, n)
	require.NoError(t, err)
	return buffer
}

func newMapped(t *testing.T, device *vkcompute.Device, n int) *resident.Buffer[uint32] {
	buffer, err := resident.NewMapped[uint32](device, n)
	require.NoError(t, err)
	return buffer
}

func contents[T any](t *testing.T, buffer *resident.Buffer[T]) []T {
	data, err := buffer.Download(t.Context())
	require.NoError(t, err)
	return data
}

func batchOf(device *vkcompute.Device, kernel *vkcompute.Kernel, args ...vkcompute.Arg) *vkcompute.Batch {
	batch := device.NewBatch()
	batch.Dispatch(kernel, once, args...)
	return batch
}

// streamSmallTransfers has a few megabytes go straight to their buffer in chunks, as larger data does.
func streamSmallTransfers(device *vkcompute.Device) {
	gputest.Tune(device, func(tuning *engine.Tuning) { tuning.StreamAbove = 64 * kib })
}

// afterSubmit is a layer that calls its function, if that is set, after each submit.
type afterSubmit struct {
	atomic.Pointer[func()]
}

func (a *afterSubmit) Wrap(table *vk.Table) {
	submit := table.QueueSubmit
	table.QueueSubmit = func(queue vk.Queue, submits []vk.SubmitInfo, fence vk.Fence) vk.Result {
		if after := a.Load(); after != nil {
			defer (*after)()
		}
		return submit(queue, submits, fence)
	}
}

func TestARefusedStartAllStartsNothing(t *testing.T) {
	device := gputest.OpenOver(t, []vksim.Layer{vksim.Hardware{HeapSize: 64 * mib}}, vkcompute.WithStagingLimit(stagingLimit))
	increment := gputest.Compile(t, device, incrementSource)
	counter, mapped := newBuffer[uint32](t, device, 1), newMapped(t, device, 1)
	bump := batchOf(device, increment, vkcompute.Resident("data", counter))
	for name, first := range map[string][]*vkcompute.Batch{
		"more batches than may be in flight": slices.Repeat([]*vkcompute.Batch{bump}, 257),
		"a batch that goes in chunks":        {bump, batchOf(device, increment, vkcompute.InOut("data", make([]byte, 4*mib)))},
	} {
		require.NoError(t, mapped.Access(t.Context(), func([]uint32) error {
			_, err := device.StartAll(t.Context(), append(first, batchOf(device, increment, vkcompute.Resident("data", mapped)))...)
			assert.ErrorAs(t, err, new(*vkerr.HandleError), name)
			return nil
		}))
		_, err := device.StartAll(t.Context(), append(first, batchOf(device, increment, vkcompute.Resident("data", resident.Temp[byte](100*mib))))...)
		assert.ErrorIs(t, err, vkerr.ErrOutOfMemory, name)
		assert.Zero(t, contents(t, counter)[0], name)
	}
}

func TestABatchRefusedForALimitWritesNothing(t *testing.T) {
	device := openBareWith(t, nil, vkcompute.WithStagingLimit(stagingLimit))
	streamSmallTransfers(device)
	add, large, small := gputest.Compile(t, device, addSource), newBuffer[uint32](t, device, mib), newBuffer[uint32](t, device, 1)
	batch := device.NewBatch()
	batch.Transfer(resident.Write(large, 0, noise(mib)))
	for range 16_000 { // whose sidecars alone are more than the staging memory
		batch.Dispatch(add, once, vkcompute.Resident("data", small), vkcompute.Resident("limit", large.Slice(0, 1)), vkcompute.Value("amount", uint32(0)))
	}
	limit, refused := errors.AsType[*vkerr.LimitError](batch.Run(t.Context()))
	require.True(t, refused)
	assert.Equal(t, "staging bytes", limit.Limit)
	assert.Zero(t, slices.Max(contents(t, large)))
}

// busyFor is longer than a cancelled call would wait if it took a busy device for a stalled one.
const busyFor = 300 * time.Millisecond

// cancelAtSubmit returns a context that ends at the nth submit from now, when the device also becomes busy for a while.
func cancelAtSubmit(t *testing.T, hook *afterSubmit, gate *vksim.Gate, n int) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	hook.Store(new(func() {
		if n--; n == 0 {
			cancel()
			gate.Shut()
			time.AfterFunc(busyFor, gate.Open)
		}
	}))
	return ctx
}

func TestACancelledTransferIsFinished(t *testing.T) {
	var hook afterSubmit
	var gate vksim.Gate
	device := openBareWith(t, []vksim.Layer{&gate, &hook}, vkcompute.WithStagingLimit(stagingLimit))
	streamSmallTransfers(device)
	buffer, data := newBuffer[uint32](t, device, mib), noise(mib)
	require.NoError(t, device.Flush(t.Context()))
	// Only the wait for the last chunks may be cut short, and they are on the device by then.
	if err := buffer.Upload(cancelAtSubmit(t, &hook, &gate, 3), data); err != nil {
		require.ErrorIs(t, err, context.Canceled)
	}
	require.True(t, slices.Equal(data, contents(t, buffer)))

	back := make([]uint32, len(data))
	require.NoError(t, buffer.DownloadAt(cancelAtSubmit(t, &hook, &gate, admission.WindowChunks+2), 0, back))
	require.True(t, slices.Equal(data, back))
}

func TestAnUploadBehindALongKernelIsCancelledBeforeItBegins(t *testing.T) {
	s := newStall(t)
	streamSmallTransfers(s.device)
	buffer := newBuffer[uint32](t, s.device, mib/2)
	s.Shut()
	_, err := s.kernel.Start(t.Context(), once, affineArgs(noise(1), noise(1))...)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	result := untilItWaits(ctx, t, func(ctx context.Context) error { return buffer.Upload(ctx, noise(mib/2)) })
	cancel()
	require.ErrorIs(t, <-result, context.Canceled)
	s.Open()
	assert.Zero(t, slices.Max(contents(t, buffer)))
}

func TestACancelledStartAllStartsTheRest(t *testing.T) {
	var hook afterSubmit
	var gate vksim.Gate
	device := openBareWith(t, []vksim.Layer{&gate, &hook})
	counter := newBuffer[uint32](t, device, 1)
	batch := batchOf(device, gputest.Compile(t, device, incrementSource), vkcompute.Resident("data", counter))
	require.NoError(t, batch.Run(t.Context()))
	_, err := device.StartAll(cancelAtSubmit(t, &hook, &gate, 1), slices.Repeat([]*vkcompute.Batch{batch}, 900)...)
	require.NoError(t, err)
	assert.EqualValues(t, 901, contents(t, counter)[0])
}

func TestAStartAllWithoutRoomForALaterOutputStartsNothing(t *testing.T) {
	device := gputest.OpenOver(t, []vksim.Layer{vksim.Hardware{HeapSize: 64 * mib}})
	increment, counter := gputest.Compile(t, device, incrementSource), newBuffer[uint32](t, device, 1)
	_, err := device.StartAll(t.Context(), batchOf(device, increment, vkcompute.Resident("data", counter)),
		batchOf(device, increment, vkcompute.OutLen[byte]("data", 70*mib)))
	require.ErrorIs(t, err, vkerr.ErrOutOfMemory)
	assert.Zero(t, contents(t, counter)[0])
}

func TestAnUploadPastTheEndIsRefused(t *testing.T) {
	device := gputest.Open(t)
	for _, err := range []error{
		newBuffer[uint32](t, device, 0).Upload(t.Context(), []uint32{7}),
		newBuffer[uint32](t, device, 0).UploadAt(t.Context(), 0, []uint32{7}),
		newBuffer[byte](t, device, 0).Upload(t.Context(), []byte{7}),
		newBuffer[vkcompute.Float16](t, device, 3).Upload(t.Context(), make([]vkcompute.Float16, 4)),
	} {
		assert.ErrorAs(t, err, new(*vkerr.RangeError))
	}
}

func TestAFenceWaitThatKeepsFailingLosesTheDevice(t *testing.T) {
	var injector vksim.Injector
	device := gputest.OpenOver(t, []vksim.Layer{&injector})
	increment := gputest.Compile(t, device, incrementSource)
	failWaits := func(times int) {
		injector.FailWhen(func(call string) vk.Result {
			if call == "WaitForFences" {
				times--
			}
			if times >= 0 && (call == "WaitForFences" || call == "GetFenceStatus") {
				return vk.ErrorUnknown
			}
			return vk.Success
		})
	}
	failWaits(3)
	require.NoError(t, increment.Run(t.Context(), once, vkcompute.InOut("data", noise(1))), "a passing fault is outlasted")
	failWaits(math.MaxInt)
	err := increment.Run(t.Context(), once, vkcompute.InOut("data", noise(1)))
	assert.ErrorIs(t, err, vkerr.ErrDeviceLost)
	assert.ErrorContains(t, err, "VK_ERROR_UNKNOWN")
	require.NoError(t, device.Recover())
}
