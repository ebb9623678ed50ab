package semantics

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// A submission takes one slot for all that it sends and returns, and the ticket is its Pending.
// Package internal/ring tests the slots themselves.

// startSmall starts work that needs one slot of the least size.
func (r rig) startSmall(base uint32) *readback.Pending {
	r.Helper()
	return r.start(sparseSource, once, baseArg(base), vkc.OutLen[uint32]("dst", 10))
}

func (r rig) checkSmall(pending *readback.Pending, base uint32) {
	r.Helper()
	assert.Equal(r, [][]byte{bytesOf(sparse(10, base))}, r.outputs(pending))
}

func TestSlotsAreMadeOnDemandAndCounted(t *testing.T) {
	r := ownRig(t, unified, nil)
	assert.Zero(t, r.device.Stats().StagingBytes)
	grown := func(outputBytes int) uint64 {
		before := r.device.Stats().RingBytes
		r.run(bumpSource, once, vkc.Out("data", make([]byte, outputBytes)))
		return r.device.Stats().RingBytes - before
	}
	assert.Equal(t, []uint64{4096, 0, 8192, 0}, []uint64{grown(0), grown(4096), grown(4097), grown(8192)})

	var pendings []*readback.Pending
	for i := range uint32(5) {
		pendings = append(pendings, r.startSmall(i))
	}
	assert.Equal(t, 5, r.device.Stats().RingInUse)
	for i, pending := range slices.Backward(pendings) {
		r.checkSmall(pending, uint32(i))
	}
	s := r.device.Stats()
	assert.Equal(t, vkc.Stats{RingLoans: 9, RingPeak: 5, RingBytes: 5*4096 + 8192},
		vkc.Stats{RingLoans: s.RingLoans, RingStalls: s.RingStalls, RingInUse: s.RingInUse, RingPeak: s.RingPeak, RingBytes: s.RingBytes})
}

func TestAFullRingFallsBackToThePool(t *testing.T) {
	for _, slots := range []int{0, 4} {
		r := ownRig(t, discrete, nil, vkc.WithRingLimit(int64(slots)*4096))
		var pendings []*readback.Pending
		r.gate.Shut()
		for i := range uint32(10) {
			pendings = append(pendings, r.startSmall(i))
		}
		r.gate.Open()
		s := r.device.Stats()
		assert.Equal(t, slots, s.RingInUse)
		assert.NotZero(t, s.PoolBytesInUse)
		if slots > 0 {
			assert.Equal(t, uint64(10-slots), s.RingStalls)
			r.checkSmall(pendings[2], 2)
			pendings[2] = r.startSmall(2)
			assert.Equal(t, s.RingStalls, r.device.Stats().RingStalls, "any free slot will do")
		}
		for i, pending := range pendings {
			r.checkSmall(pending, uint32(i))
		}
	}
}

func TestCollectingFreesTheSlotHoweverItEnds(t *testing.T) {
	r := sharedRig(t, unified)
	failure := errors.New("visitor")
	for name, collect := range map[string]func(){
		"success": func() { r.checkSmall(r.startSmall(1), 1) },
		"trap":    func() { assert.Error(t, r.start(mixSource, once, vkc.Out("data", zeros(1)), keyArg(0)).Wait(r.ctx)) },
		"visitor error": func() {
			assert.Equal(t, failure, r.startSmall(1).Visit(r.ctx, func(int, []byte) error { return failure }))
		},
		"visitor panic": func() {
			assert.Panics(t, func() { _ = r.startSmall(1).Visit(r.ctx, func(int, []byte) error { panic(failure) }) })
		},
	} {
		collect()
		assert.Zero(t, r.device.Stats().RingInUse, name)
	}
}

func TestAnEmptyReadIsReadyAtOnce(t *testing.T) {
	onEveryPath(t, func(r rig) {
		batch := r.device.NewBatch()
		batch.Transfer(resident.Read(buffer(r, ramp(4)), 4, nil))
		r.gate.Shut()
		pending := r.started(batch.Start(r.ctx))
		assert.True(r, pending.Ready())
		assert.Equal(r, [][]byte{nil}, r.outputs(pending))
	})
}

func TestCollectingEarlyLeavesTheResultAlone(t *testing.T) {
	r := sharedRig(t, unified)
	r.gate.Shut()
	pending := r.startSmall(3)
	_, err := pending.Bytes(cancelled(), nil)
	assert.ErrorIs(t, errorAs[error](t, err), context.Canceled)
	r.gate.Open()
	r.checkSmall(pending, 3)
}

func TestUncollectedResultsAreNeverOverwrittenAndStallNothing(t *testing.T) {
	const n = 20000
	for _, p := range []*path{unified, discrete} {
		r := ownRig(t, p, nil, vkc.WithStagingLimit(tinyStaging))
		trapped := r.start(mixSource, once, vkc.Out("data", zeros(n)), keyArg(48))
		var pendings []*readback.Pending
		for i := range uint32(30) {
			pendings = append(pendings, r.start(sparseSource, vkc.Threads(n), baseArg(i), vkc.OutLen[uint32]("dst", n)))
		}
		s := r.device.Stats()
		assert.NotZero(t, s.ResultsMovedToHeap)
		assert.LessOrEqual(t, s.StagingPeakBytes, uint64(tinyStaging))
		assert.Equal(t, uint32(48), errorAs[*trapsidecar.Error](t, trapped.Wait(r.ctx)).Address)
		for i, pending := range pendings {
			require.NoError(t, readback.VisitAs(r.ctx, pending, func(_ int, data []uint32) error {
				assert.True(t, slices.Equal(sparse(n, uint32(i)), data), "result %d", i)
				return nil
			}))
		}
	}
}

func TestMoreResultsThanTheRingAndTheQueueHold(t *testing.T) {
	r := sharedRig(t, discrete)
	var pendings []*readback.Pending
	for i := range uint32(600) {
		pendings = append(pendings, r.startSmall(i))
	}
	for i, pending := range pendings {
		r.checkSmall(pending, uint32(i))
	}
}

func TestLargeOutputsPassThroughLittleStaging(t *testing.T) {
	for _, p := range paths {
		r := ownRig(t, p, nil, vkc.WithStagingLimit(tinyStaging))
		for _, n := range []int{30000, 400001} {
			dst, want := zeros(n), affine(ramp(n), 1)
			for entry, run := range r.everyEntry(r.single(r.kernel(affineSource), vkc.Threads(n), vkc.In("src", ramp(n)), vkc.Out("dst", dst))) {
				clear(dst)
				require.NoError(t, run())
				assert.True(t, slices.Equal(want, dst), "%d words by %s on %s", n, entry, p.name)
			}
		}
		assert.LessOrEqual(t, r.device.Stats().StagingPeakBytes, uint64(tinyStaging))
	}
}

func TestAbandonedSlotsComeBackOnceTheDeviceIsDone(t *testing.T) {
	r := sharedRig(t, unified)
	kernel := r.kernel(bumpSource)
	r.gate.Shut()
	discarded := r.startSmall(1)
	discarded.Discard()
	ctx, cancel := context.WithCancel(r.ctx)
	r.afterSubmit.Store((*func())(&cancel))
	assert.ErrorIs(t, kernel.Run(ctx, once, vkc.InOut("data", ramp(1))), context.Canceled)
	r.afterSubmit.Store(nil)
	_, err := kernel.Start(r.ctx, once, vkc.InOut("data", ramp(1))) // dropped
	require.NoError(t, err)
	runtime.GC()
	assert.Equal(t, 3, r.device.Stats().RingInUse, "the device may still write them")

	r.gate.Open()
	require.Eventually(t, func() bool {
		runtime.GC()
		return r.device.Stats().RingInUse == 0
	}, time.Minute, time.Millisecond)

	next := r.startSmall(2)
	_, err = discarded.Bytes(r.ctx, nil)
	assert.ErrorIs(t, err, vkerr.ErrConsumed, "a stale ticket")
	discarded.Discard()
	r.checkSmall(next, 2)
}

func TestPoolsReuseMemoryOfTheSameClass(t *testing.T) {
	r := ownRig(t, discrete, nil, vkc.WithRingLimit(0))
	run := func(n int) vkc.Stats {
		r.run(bumpSource, vkc.Threads(n), vkc.InOut("data", ramp(n)).Place(vkc.OnDevice))
		return r.device.Stats()
	}
	first, second := run(1500), run(1300)
	assert.Equal(t, uint64(2), first.PoolMisses, "staging and device memory")
	assert.Equal(t, []uint64{2, 2, first.AllocatedBytes}, []uint64{second.PoolMisses, second.PoolHits, second.AllocatedBytes})
}
