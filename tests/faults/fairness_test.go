package faults_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

// These tests are about waiting: nobody is overtaken for ever, and nobody waits for themselves.

// watchedContext tells when a call first waits, since only then does the library ask for Done.
type watchedContext struct {
	context.Context
	waited atomic.Bool
}

func (c *watchedContext) Done() <-chan struct{} {
	c.waited.Store(true)
	return c.Context.Done()
}

// untilItWaits starts a call, and returns once that is waiting or has ended.
func untilItWaits(ctx context.Context, t *testing.T, call func(context.Context) error) <-chan error {
	watched, result := &watchedContext{Context: ctx}, make(chan error, 1)
	go func() { result <- call(watched) }()
	eventually(t, "the call waits", func() bool { return watched.waited.Load() || len(result) > 0 })
	return result
}

func TestALargeRunIsNotOvertakenBySmallOnes(t *testing.T) {
	s := newStall(t)
	last := newBuffer[uint32](t, s.device, 1)
	run := func(inputBytes int, mark uint32) <-chan error {
		src := slices.Repeat([]uint32{mark}, inputBytes/4)
		return untilItWaits(t.Context(), t, func(ctx context.Context) error {
			return s.kernel.Run(ctx, once, vkcompute.In("src", src), vkcompute.Resident("dst", last))
		})
	}
	require.NoError(t, s.device.Flush(t.Context()))
	s.Shut()
	var results []<-chan error
	for range 5 { // which leave room for two more of them, and none for the large one
		results = append(results, run(100*kib, 1))
	}
	held := s.Held()
	results = append(results, run(300*kib, 2), run(100*kib, 3))
	assert.Equal(t, held, s.Held(), "the small run that came later waits its turn")
	s.Open()
	for _, result := range results {
		assert.NoError(t, <-result)
	}
}

func TestWorkRunInsideVisitGoesAhead(t *testing.T) {
	for _, c := range []struct{ staging, visitors, size int }{{mib, 1, 300 * kib}, {mib, 8, 100 * kib}, {32 * mib, 3, 9 * mib}} {
		device := gputest.Open(t, vkcompute.WithStagingLimit(int64(c.staging)))
		increment := gputest.Compile(t, device, incrementSource)
		var inside sync.WaitGroup
		inside.Add(c.visitors)
		inParallel(c.visitors, func(int) {
			pending, err := increment.Start(t.Context(), once, vkcompute.OutLen[uint32]("data", c.size/4))
			assert.NoError(t, err)
			assert.NoError(t, readback.VisitAs(t.Context(), pending, func(_ int, data []uint32) error {
				inside.Done()
				inside.Wait()
				defer func() { assert.EqualValues(t, 1, data[0]) }()
				return increment.Run(t.Context(), once, vkcompute.Out("data", make([]byte, c.staging*3/10)))
			}))
		})
		requireIdle(t, device)
		assert.LessOrEqual(t, device.Stats().StagingPeakBytes, uint64(c.staging))
	}
}

func TestAccessIsNotOvertakenByLaterRuns(t *testing.T) {
	s := newStall(t)
	mapped := newMapped(t, s.device, 64)
	start := func() error {
		_, err := s.kernel.Start(t.Context(), once, vkcompute.In("src", []uint32{2}), vkcompute.Resident("dst", mapped))
		return err
	}
	s.Shut()
	require.NoError(t, start())
	result := untilItWaits(t.Context(), t, func(ctx context.Context) error {
		return mapped.Access(ctx, func(data []uint32) error {
			assert.EqualValues(t, 7, data[0])
			return nil
		})
	})
	refusal, refused := errors.AsType[*vkerr.HandleError](start())
	assert.True(t, refused && refusal.Reason == vkerr.Mapped)
	s.Open()
	assert.NoError(t, <-result)
	assert.NoError(t, start())
}

// Each of these would end in a TimeoutError if it waited for the callback that made it.
func TestCallsInsideCallbacksDoNotWaitForThem(t *testing.T) {
	nothing := func([]uint32) error { return nil }
	for name, call := range map[string]func(*vkcompute.Device, *resident.Buffer[uint32]) error{
		"Access to another slice": func(_ *vkcompute.Device, b *resident.Buffer[uint32]) error {
			return b.Slice(64, 128).Access(t.Context(), nothing)
		},
		"Access to the same slice": func(_ *vkcompute.Device, b *resident.Buffer[uint32]) error {
			assert.ErrorAs(t, b.Access(t.Context(), nothing), new(*vkerr.HandleError))
			return nil
		},
		"Recover": func(d *vkcompute.Device, _ *resident.Buffer[uint32]) error {
			d.MarkLost("test")
			return d.Recover()
		},
		"Close": func(d *vkcompute.Device, _ *resident.Buffer[uint32]) error { return d.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			var objects vksim.Counter
			device := gputest.OpenOver(t, []vksim.Layer{&objects})
			mapped := newMapped(t, device, 128)
			pending, err := gputest.Compile(t, device, incrementSource).Start(t.Context(), once, vkcompute.OutLen[uint32]("data", 1))
			require.NoError(t, err)
			assert.NoError(t, readback.VisitAs(t.Context(), pending, func(_ int, result []uint32) error {
				return mapped.Slice(0, 64).Access(t.Context(), func(data []uint32) error {
					data[0] = 5
					err := call(device, mapped)
					assert.Equal(t, []uint32{1, 5}, []uint32{result[0], data[0]}, "the memory outlasts the call")
					return err
				})
			}))
			require.NoError(t, device.Close())
			eventually(t, "all is destroyed", func() bool { return objects.Leaks() == nil })
		})
	}
}

func TestAFinishedLargeResultWinsOverTheDeadline(t *testing.T) {
	s := newStall(t)
	src, dst := noise(mib/2), make([]uint32, mib/2)
	finished, err := s.kernel.Start(t.Context(), vkcompute.Threads(len(src)), affineArgs(src, dst)...)
	require.NoError(t, err)
	<-finished.Done()
	s.Shut()
	slow, err := s.kernel.Start(t.Context(), once, affineArgs(noise(1), noise(1))...)
	require.NoError(t, err)
	past, cancel := context.WithDeadline(t.Context(), time.Now())
	defer cancel()
	errs := readback.WaitAll(past, slow, finished)
	assert.ErrorIs(t, errs[0], context.DeadlineExceeded)
	assert.NoError(t, errs[1])
	assert.True(t, slices.Equal(affine(src), dst))
}

func TestAVisitorOfALargeResultMayFlush(t *testing.T) {
	s := newStall(t)
	s.Shut()
	pending, err := s.kernel.Start(t.Context(), once, vkcompute.In("src", noise(1)), vkcompute.OutLen[uint32]("dst", mib))
	require.NoError(t, err)
	visited := untilItWaits(t.Context(), t, func(ctx context.Context) error {
		return pending.Visit(ctx, func(int, []byte) error {
			assert.True(t, pending.Ready())
			return s.device.Flush(ctx)
		})
	})
	s.Open()
	require.NoError(t, <-visited)
}
