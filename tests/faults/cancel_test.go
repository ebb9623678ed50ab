package faults_test

import (
	"context"
	"errors"
	"slices"
	"sync"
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
	"github.com/vkcompute/vkcompute/vkerr"
)

// A stall is a device whose work stands still while the gate is shut. A call that returns then has not waited for it.
type stall struct {
	vksim.Gate
	objects vksim.Counter
	device  *vkcompute.Device
	kernel  *vkcompute.Kernel
}

func newStall(t *testing.T, options ...vkcompute.Option) *stall {
	s := new(stall)
	s.device = gputest.OpenOver(t, []vksim.Layer{&s.Gate, &s.objects}, append(options, vkcompute.WithStagingLimit(stagingLimit))...)
	t.Cleanup(s.Open)
	s.kernel = compileInTheEnd(t, s.device)
	return s
}

// compileInTheEnd compiles the affine kernel, however short the device's timeout.
func compileInTheEnd(t *testing.T, device *vkcompute.Device) *vkcompute.Kernel {
	for {
		kernel, err := device.Compile(affineSource)
		if !errors.Is(err, context.DeadlineExceeded) {
			require.NoError(t, err)
			return kernel
		}
	}
}

// inBackground starts a call, and returns once the call has submitted something.
func (s *stall) inBackground(t *testing.T, call func() error) <-chan error {
	held, result := s.Held(), make(chan error, 1)
	go func() { result <- call() }()
	eventually(t, "the call submits", func() bool { return s.Held() > held || len(result) > 0 })
	return result
}

// waitingCalls holds every way to wait for dst to become affine(src).
var waitingCalls = map[string]func(ctx context.Context, s *stall, src, dst []uint32) error{
	"Run": func(ctx context.Context, s *stall, src, dst []uint32) error {
		return s.kernel.Run(ctx, vkcompute.Threads(len(src)), affineArgs(src, dst)...)
	},
	"Start and Wait": func(ctx context.Context, s *stall, src, dst []uint32) error {
		pending, err := s.kernel.Start(ctx, vkcompute.Threads(len(src)), affineArgs(src, dst)...)
		if err != nil {
			return err
		}
		defer pending.Discard()
		return pending.Wait(ctx)
	},
	"replay": func(ctx context.Context, s *stall, src, dst []uint32) error {
		batch := s.device.NewBatch()
		batch.Dispatch(s.kernel, vkcompute.Threads(len(src)), affineArgs(src, dst)...)
		recording, err := batch.Record()
		if err != nil {
			return err
		}
		defer recording.Close()
		return recording.Run(ctx)
	},
	"upload and download": func(ctx context.Context, s *stall, src, dst []uint32) error {
		buffer, err := resident.From(ctx, s.device, affine(src))
		if err != nil {
			return err
		}
		defer free(buffer)
		return buffer.DownloadAt(ctx, 0, dst)
	},
}

func TestInterruptedCallsReturnAndLeaveTheSlicesAlone(t *testing.T) {
	onProfiles(t, []string{"", "all"}, func(t *testing.T) {
		s := newStall(t)
		for name, call := range waitingCalls {
			for _, n := range []int{100, largeWords} {
				for _, want := range []error{context.Canceled, context.DeadlineExceeded} {
					patience := time.Hour
					if errors.Is(want, context.DeadlineExceeded) {
						patience = 10 * time.Millisecond
					}
					ctx, cancel := context.WithTimeout(t.Context(), patience)
					src, dst := noise(n), make([]uint32, n)
					s.Shut()
					result := s.inBackground(t, func() error { return call(ctx, s, src, dst) })
					if patience == time.Hour {
						cancel()
					}
					require.ErrorIs(t, <-result, want, name)
					cancel()

					clear(src) // for the race detector: the slices are the caller's again
					clear(dst)
					// Work queued behind the abandoned call would be spoilt if it were given the same memory.
					nextSrc, nextDst := noise(100), make([]uint32, 100)
					next := s.inBackground(t, func() error { return waitingCalls["Run"](t.Context(), s, nextSrc, nextDst) })
					s.Open()
					require.NoError(t, <-next)
					require.Equal(t, affine(nextSrc), nextDst)
					requireIdle(t, s.device)
					require.False(t, slices.ContainsFunc(dst, func(x uint32) bool { return x != 0 }), "%s wrote after it had returned", name)
				}
			}
		}
	})
}

func TestAbandonedWorkKeepsItsInputsKernelAndBuffers(t *testing.T) {
	s := newStall(t)
	target, err := resident.New[uint32](s.device, 100)
	require.NoError(t, err)
	doomed, err := resident.New[uint32](s.device, 100)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	src := noise(100)
	want := affine(affine(src))
	batch := s.device.NewBatch()
	batch.Dispatch(s.kernel, vkcompute.Threads(100), vkcompute.In("src", src), vkcompute.Resident("dst", doomed))
	batch.Dispatch(s.kernel, vkcompute.Threads(100), vkcompute.Resident("src", doomed), vkcompute.Resident("dst", target))
	s.Shut()
	result := s.inBackground(t, func() error { return batch.Run(ctx) })
	cancel()
	require.ErrorIs(t, <-result, context.Canceled)

	before := s.objects.Live()
	clear(src)
	s.kernel.Close()
	require.NoError(t, doomed.Free())
	assert.Equal(t, before, s.objects.Live(), "nothing in flight may be destroyed")
	for range 4 { // these would take the abandoned call's staging memory, were it free
		_, err := resident.From(t.Context(), s.device, noise(100))
		require.NoError(t, err)
	}
	s.Open()
	got, err := target.Download(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestTheDevicesTimeoutEndsAWaitThatCanBeRepeated(t *testing.T) {
	s := newStall(t, vkcompute.WithTimeout(200*time.Millisecond))
	src, dst := noise(100), make([]uint32, 100)
	patient, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	s.Shut()
	pending, err := s.kernel.Start(patient, vkcompute.Threads(100), affineArgs(src, dst)...)
	require.NoError(t, err)
	var timeout *vkerr.TimeoutError
	require.ErrorAs(t, pending.Wait(context.Background()), &timeout)
	assert.False(t, pending.Ready())
	s.Open()
	require.NoError(t, pending.Wait(patient))
	assert.Equal(t, affine(src), dst)

	// Close gives up too, but destroys nothing until the work has ended.
	s.Shut()
	_, err = s.kernel.Start(patient, vkcompute.Threads(100), affineArgs(src, dst)...)
	require.NoError(t, err)
	before := s.objects.Live()
	require.ErrorAs(t, s.device.Close(), &timeout)
	assert.Equal(t, before, s.objects.Live())
	s.Open()
	eventually(t, "the device is destroyed", func() bool { return s.device.Close() == nil })
}

func TestCloseAndLossWakeEveryWaiter(t *testing.T) {
	for want, end := range map[error]func(*vkcompute.Device) error{
		vkerr.ErrClosed:     (*vkcompute.Device).Close,
		vkerr.ErrDeviceLost: func(d *vkcompute.Device) error { d.MarkLost("test"); return d.Close() },
	} {
		s := newStall(t)
		s.Shut()
		var results []<-chan error
		for _, call := range waitingCalls {
			results = append(results, s.inBackground(t, func() error { return call(t.Context(), s, noise(100), make([]uint32, 100)) }))
		}
		pending, err := s.kernel.Start(t.Context(), vkcompute.Threads(1), affineArgs(noise(1), noise(1))...)
		require.NoError(t, err)
		var closers sync.WaitGroup
		for range 2 {
			closers.Go(func() { assert.NoError(t, end(s.device)) })
		}
		for _, result := range results {
			assert.ErrorIs(t, <-result, want)
		}
		<-pending.Done()
		assert.ErrorIs(t, pending.Wait(t.Context()), want)
		s.Open()
		closers.Wait()
		assert.NoError(t, s.objects.Leaks())
		pending.Discard()
		s.kernel.Close()
	}
}

func TestBackPressureHoldsAndCanBeCancelled(t *testing.T) {
	s := newStall(t)
	s.Shut()
	ctx, cancel := context.WithCancel(t.Context())
	var pendings []*readback.Pending
	src := noise(1)
	result := s.inBackground(t, func() error {
		for {
			pending, err := s.kernel.Start(ctx, vkcompute.Threads(1), vkcompute.In("src", src), vkcompute.OutLen[uint32]("dst", 1))
			if err != nil {
				return err
			}
			pendings = append(pendings, pending)
		}
	})
	const mostInFlight = 256
	eventually(t, "the queue is full", func() bool { return s.Held() >= mostInFlight })
	cancel()
	require.ErrorIs(t, <-result, context.Canceled)
	assert.Len(t, pendings, mostInFlight)
	s.Open()
	for _, pending := range pendings {
		require.NoError(t, readback.VisitAs(t.Context(), pending, func(_ int, got []uint32) error {
			assert.Equal(t, affine(src), got)
			return nil
		}))
	}
}

// Each blocked call of the driver holds a thread, and Go ends a process at 10,000 of them.
func TestWaitersShareOneThread(t *testing.T) {
	var waits overlap
	var gate vksim.Gate
	device := gputest.OpenOver(t, []vksim.Layer{&gate, vksim.LayerFunc(func(table *vk.Table) {
		wait := table.WaitForFences
		table.WaitForFences = func(d vk.Device, fences []vk.Fence, all vk.Bool32, nanoseconds uint64) vk.Result {
			defer waits.enter()()
			assert.LessOrEqual(t, nanoseconds, uint64(time.Second))
			return wait(d, fences, all, nanoseconds)
		}
	})})
	kernel := gputest.Compile(t, device, affineSource)
	gate.Shut()
	var group sync.WaitGroup
	for range 400 {
		group.Go(func() {
			src, dst := noise(8), make([]uint32, 8)
			assert.NoError(t, kernel.Run(t.Context(), vkcompute.Threads(8), affineArgs(src, dst)...))
			assert.Equal(t, affine(src), dst)
		})
	}
	eventually(t, "the queue is full", func() bool { return device.Stats().InFlight >= 256 })
	gate.Open()
	group.Wait()
	assert.Equal(t, 1, waits.most())
}
