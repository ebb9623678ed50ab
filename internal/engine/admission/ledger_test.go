package admission

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

type rig struct {
	*testing.T
	*Ledger
	device  *device.Device
	evicted []string
}

func newRig(t *testing.T, bounds Amounts) *rig {
	return &rig{T: t, Ledger: NewLedger(bounds), device: device.New(new(vk.Context), time.Minute, nil)}
}

// ask calls Acquire, and returns once that has ended or is in the queue.
func (r *rig) ask(ctx context.Context, want Amounts) <-chan error {
	c, err := r.device.Begin(ctx)
	require.NoError(r, err)
	before, result := r.waiting(), make(chan error, 1)
	go func() {
		defer c.End()
		result <- r.Acquire(&c, &want)
	}()
	require.Eventually(r, func() bool { return len(result) > 0 || r.waiting() > before }, time.Minute, time.Millisecond)
	return result
}

func (r *rig) waiting() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.waiters.Len()
}

type holder struct {
	Holding
	rig  *rig
	name string
	busy atomic.Bool
}

func (r *rig) holder(name string, amounts Amounts) *holder {
	h := &holder{rig: r, name: name}
	h.Holding = Holding{Holder: h, Amounts: amounts}
	return h
}

func (r *rig) park(name string, amounts Amounts) *holder {
	h := r.holder(name, amounts)
	require.True(r, r.TryAcquire(&amounts))
	r.Park(&h.Holding)
	return h
}

func (h *holder) TryClaim() bool { return !h.busy.Load() }

func (h *holder) Evict() {
	h.rig.evicted = append(h.rig.evicted, h.name)
	h.rig.Release(&h.Amounts)
}

func TestCallsAreServedInOrder(t *testing.T) {
	r := newRig(t, Amounts{Staging: 10, Places: 10})
	require.NoError(t, <-r.ask(t.Context(), Amounts{Staging: 6}))
	large, small := r.ask(t.Context(), Amounts{Staging: 8}), r.ask(t.Context(), Amounts{Staging: 3})
	assert.False(t, r.TryAcquire(&Amounts{Places: 1}))
	assert.Equal(t, Amounts{Staging: 6}, r.Held(), "the small one would fit")
	r.Release(&Amounts{Staging: 6})
	require.NoError(t, <-large)
	assert.Equal(t, 1, r.waiting())
	r.Release(&Amounts{Staging: 8})
	require.NoError(t, <-small)
	assert.Equal(t, Amounts{Staging: 3}, r.Held())
}

func TestACallGetsAllOrNothingAndLeavesNoGapWhenItGivesUp(t *testing.T) {
	r := newRig(t, Amounts{Staging: 10, Places: 1})
	require.True(t, r.TryAcquire(&Amounts{Places: 1}))
	ctx, cancel := context.WithCancel(t.Context())
	first, second := r.ask(ctx, Amounts{Staging: 10, Places: 1}), r.ask(t.Context(), Amounts{Staging: 4})
	cancel()
	assert.ErrorIs(t, <-first, context.Canceled)
	assert.NoError(t, <-second)
	assert.Equal(t, Amounts{Staging: 4, Places: 1}, r.Held())
}

func TestTheOldestHolderOfWhatIsShortIsEvicted(t *testing.T) {
	r := newRig(t, Amounts{Staging: 12, Commands: 10})
	r.park("commands", Amounts{Commands: 5})
	busy := r.park("busy", Amounts{Staging: 3})
	withdrawn := r.park("withdrawn", Amounts{Staging: 3})
	r.park("old", Amounts{Staging: 3})
	r.park("new", Amounts{Staging: 3})
	busy.busy.Store(true)
	r.Unpark(&withdrawn.Holding)
	require.NoError(t, <-r.ask(t.Context(), Amounts{Staging: 3}))
	assert.Equal(t, []string{"old"}, r.evicted)

	waiter := r.ask(t.Context(), Amounts{Staging: 6})
	require.Eventually(t, func() bool { return r.Held()[Staging] == 9 }, time.Minute, time.Millisecond)
	busy.busy.Store(false)
	r.Nudge()
	require.NoError(t, <-waiter)
	assert.Equal(t, []string{"old", "new", "busy"}, r.evicted)
}

func TestKeepingEvictsOthersButNeverTheNewest(t *testing.T) {
	r := newRig(t, Amounts{Commands: 10})
	for i, size := range []uint64{4, 4, 4, 20} {
		r.Keep(&r.holder(strconv.Itoa(i), Amounts{Commands: size}).Holding)
	}
	assert.Equal(t, []string{"0", "1", "2"}, r.evicted)
	assert.Equal(t, Amounts{Commands: 20}, r.Held())
}

func TestNobodyWaitsForWhatAVisitorHolds(t *testing.T) {
	r := newRig(t, Amounts{Staging: 10, Shown: 4})
	require.True(t, r.TryAcquire(&Amounts{Staging: 4, Shown: 4}))
	assert.False(t, r.Exchange(&Amounts{}, &Amounts{Shown: 1}))
	assert.ErrorAs(t, <-r.ask(t.Context(), Amounts{Staging: 7}), new(*vkerr.LimitError))
	assert.NoError(t, <-r.ask(t.Context(), Amounts{Staging: 6}))
}

func TestTheLargestOrdinaryJobFitsBesideTheVisitors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		staging := uint64(1) << rapid.IntRange(20, 32).Draw(t, "power")
		staging += rapid.Uint64Range(0, staging).Draw(t, "more")
		l := NewLender(device.New(new(vk.Context), time.Minute, nil), staging, rapid.Uint64Range(0, staging/2).Draw(t, "ring"))
		need := Need{Arena: l.ArenaBytes, Window: WindowChunks * l.ChunkBytes}
		require.NoError(t, l.Check(&need))
		_, _, total := l.price(&need)
		require.LessOrEqual(t, total[Staging]+l.bounds[Shown], l.bounds[Staging])
	})
}

func TestAnAllocationGetsASecondChanceWithTheDeviceToItself(t *testing.T) {
	d := device.New(new(vk.Context), time.Minute, nil)
	l := NewLender(d, 1<<20, 0)
	r := &rig{T: t, Ledger: l.Ledger, device: d}
	r.park("result", Amounts{Staging: 256, Results: 1})
	c, err := d.Begin(t.Context())
	require.NoError(t, err)
	defer c.End()
	require.NoError(t, l.Allocate(&c, func() error {
		if len(r.evicted) == 0 {
			return vkerr.ErrOutOfMemory
		}
		assert.False(t, l.TryAcquire(&Amounts{Places: 1}))
		return nil
	}))
	assert.ErrorIs(t, l.Allocate(&c, func() error { return vkerr.ErrOutOfMemory }), vkerr.ErrOutOfMemory)
	assert.Zero(t, l.Held())
}
