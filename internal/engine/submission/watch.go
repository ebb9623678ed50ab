package submission

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/internal/clock"
	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/profiling"
	"github.com/vkcompute/vkcompute/vk"
)

const (
	// callerSlice is how long a caller blocks in the driver, where its context cannot reach it.
	callerSlice = 2 * time.Millisecond
	// softwareHandOver is about the most that a software device takes to start a dispatch.
	softwareHandOver = 100 * time.Microsecond
	// longJob is the time beyond which the delay of being woken, up to half a millisecond, is not worth any polling.
	longJob     = 10 * time.Millisecond
	spinPause   = 200 * time.Nanosecond
	reaperSlice = 100 * time.Millisecond

	mostFailedWaits  = 20
	mostStarvedWaits = 2000
)

// watcher is the half of the queue that learns what has finished. One goroutine at a time watches the oldest fence for
// everybody: a caller while its wait is short, and after that the reaper. So at most one thread blocks in the driver.
type watcher struct {
	watching sync.Mutex // guards the fences in flight, and the next three fields
	aligner  profiling.Aligner
	// fencesLost is set once a fence has reported the loss of the device. What is in flight then stays so until Close.
	fencesLost bool
	// failedWaits counts the waits in a row that failed for another reason.
	failedWaits int

	// watchUntil is how many flights the reaper must see retired.
	watchUntil    atomic.Uint64
	rouse         chan struct{}
	stop, stopped chan struct{}
}

// watchAll has the reaper retire everything submitted so far.
func (q *Queue) watchAll() {
	last := q.submitted.Load()
	for until := q.watchUntil.Load(); until < last && q.retired.Load() < last; until = q.watchUntil.Load() {
		if q.watchUntil.CompareAndSwap(until, last) {
			coord.Nudge(q.rouse)
		}
	}
}

func (q *Queue) reap() {
	defer close(q.stopped)
	caughtUp := func() bool { return q.retired.Load() >= q.watchUntil.Load() }
	for {
		select {
		case <-q.stop:
			return
		case <-q.rouse:
		}
		q.spin(q.device.Tuning.Spin/4, caughtUp)
		for lost := false; !lost && !caughtUp(); {
			q.watching.Lock()
			q.awaitOldest(reaperSlice)
			lost = q.fencesLost
			q.watching.Unlock()
		}
	}
}

// spin polls until done, or for the given time.
func (q *Queue) spin(limit time.Duration, done func() bool) {
	const roundsPerLook = 16
	var began clock.Instant
	for round := 1; limit > 0 && !done(); round++ {
		if !q.Poll() {
			// Another goroutine is watching. Reading the clock keeps this one off the contended cache lines for a moment.
			for paused := clock.Now(); clock.Since(paused) < spinPause; {
			}
		}
		if round%roundsPerLook != 0 {
			continue
		}
		if round == roundsPerLook {
			began = clock.Now()
		} else if clock.Since(began) > limit {
			return
		}
		if q.frames.inUse.Load() > 1 { // others may be waiting for a core
			runtime.Gosched()
		}
	}
}

// Poll retires what has finished, unless another goroutine is watching. It never blocks.
func (q *Queue) Poll() bool {
	if !q.watching.TryLock() {
		return false
	}
	defer q.watching.Unlock()
	for f := q.oldest(); f != nil && !q.fencesLost; f = q.oldest() {
		if !q.observe(f, "vkGetFenceStatus", q.device.Table.GetFenceStatus(q.device.Vulkan.Device, f.fence[0])) {
			break
		}
	}
	return true
}

// awaitOldest blocks for the oldest flight for a time, and reports whether it finished. It needs the watching lock.
func (q *Queue) awaitOldest(limit time.Duration) bool {
	f := q.oldest()
	if f == nil || q.fencesLost {
		return false
	}
	result := q.device.Table.WaitForFences(q.device.Vulkan.Device, f.fence[:], vk.True, uint64(limit))
	if result >= 0 {
		q.failedWaits = 0
	} else if result != vk.ErrorDeviceLost {
		q.noteFailedWait(result)
	}
	return q.observe(f, "vkWaitForFences", result)
}

// noteFailedWait pauses before the wait is repeated. If it keeps failing, nothing can ever be known to have finished,
// which is as good as a lost device. A shortage of memory is given longer to pass.
func (q *Queue) noteFailedWait(result vk.Result) {
	patience := mostFailedWaits
	if result == vk.ErrorOutOfHostMemory || result == vk.ErrorOutOfDeviceMemory {
		patience = mostStarvedWaits
	}
	if q.failedWaits++; q.failedWaits < patience {
		time.Sleep(time.Millisecond)
		return
	}
	q.fencesLost = true
	_ = q.device.MarkLost(fmt.Sprintf("vkWaitForFences failed %d times in a row, last with %v", q.failedWaits, result))
}

func (q *Queue) observe(f *flight, call string, result vk.Result) (finished bool) {
	if result == vk.ErrorDeviceLost {
		q.fencesLost = true
		_ = q.device.Check(call, result) // every waiter gets the latched error
	} else if result == vk.Success {
		q.retire(f)
	}
	return result == vk.Success
}

func (q *Queue) retire(f *flight) {
	dev := q.device
	q.mu.Lock()
	q.flights = slices.Delete(q.flights, 0, 1)
	q.mu.Unlock()
	took := clock.Since(f.sentAt)
	for _, j := range f.jobs {
		j.frame.took = took
		j.readTimes(f.sentAt)
		if j.plan.Prints() {
			j.print()
		}
		j.finish()
	}
	for _, j := range f.riders {
		j.finish()
	}
	q.failedWaits = 0
	q.retired.Add(1)
	dev.NoteProgress()
	q.flightRetired.Signal()
	if dev.Check("vkResetFences", dev.Table.ResetFences(dev.Vulkan.Device, f.fence[:])) != nil {
		dev.Table.DestroyFence(dev.Vulkan.Device, f.fence[0])
		f.fence[0] = 0
	}
	q.shelve(f)
}

// blockFor blocks in the driver until a job has finished, or for about the given time. It fails at once if another
// goroutine is watching.
func (q *Queue) blockFor(j *Job, limit time.Duration) bool {
	if !q.watching.TryLock() {
		return false
	}
	defer q.watching.Unlock()
	for began, left := clock.Now(), limit; left > 0 && !j.IsFinished() && q.awaitOldest(left); {
		left = limit - clock.Since(began)
	}
	return true
}

// watchBriefly sees a job finish, if that is soon, without the delay of being woken.
func (q *Queue) watchBriefly(c *device.Call, j *Job) {
	switch spin := q.device.Tuning.Spin; {
	case spin == 0:
		q.blockFor(j, callerSlice)
	case j.expected <= spin || !j.awaitedAtOnce:
		q.spin(spin, j.IsFinished)
	case j.expected <= longJob:
		q.wakeAhead(c, j, spin)
	}
}

// wakeAhead blocks until shortly before a job's expected end, and polls from then on. The margin must exceed the delay of
// being woken, which is part of the expected time whenever the last job's end was slept through.
func (q *Queue) wakeAhead(c *device.Call, j *Job, spin time.Duration) {
	margin := max(2*spin, j.expected/5)
	isOver := func() bool { return j.IsFinished() || c.Cancelled() }
	for began, left := clock.Now(), j.expected-margin; left > 0 && !isOver(); left = j.expected - margin - clock.Since(began) {
		if !q.blockFor(j, min(left, callerSlice)) || c.Expired() != nil {
			margin = 2 * spin // the end may be far off
			break
		}
	}
	q.spin(margin+margin/2, isOver)
}

// keepSpareCoreAwake polls for a software device's job whose grids are too small to use every core. The driver hands
// each dispatch from one thread to another, which in a virtual machine takes much longer if all cores sleep.
func (q *Queue) keepSpareCoreAwake(c *device.Call, j *Job) {
	if j.plan.WidestGrid >= uint64(runtime.NumCPU()) {
		return
	}
	left := min(time.Duration(j.plan.Dispatches)*softwareHandOver, reaperSlice)
	for ; left > 0 && !j.IsFinished() && q.frames.inUse.Load() == 1 && c.Expired() == nil; left -= callerSlice {
		q.spin(min(left, callerSlice), j.IsFinished)
	}
}

// Await waits until a job that was sent has finished. Finished work wins over an ended context.
func (j *Job) Await(c *device.Call) error {
	defer j.log.Spent(profiling.Wait, j.log.Now())
	q := j.queue
	if q.device.Tuning.Spin == 0 {
		q.keepSpareCoreAwake(c, j)
	}
	if !c.Cancelled() {
		q.watchBriefly(c, j)
	}
	for !j.IsFinished() {
		q.watchAll()
		if err := cmp.Or(c.Block(j.signal()), q.device.Err()); err != nil {
			if q.Poll(); !j.IsFinished() {
				return err
			}
		}
	}
	return nil
}

// Drain waits for all work submitted so far.
func (q *Queue) Drain(c *device.Call) error { return q.awaitFlight(c, q.submitted.Load()) }

func (q *Queue) awaitFlight(c *device.Call, number uint64) error {
	isOver := func() bool { return q.retired.Load() >= number }
	if isOver() {
		return nil
	}
	q.watchAll()
	return c.Until(&q.flightRetired, isOver)
}
