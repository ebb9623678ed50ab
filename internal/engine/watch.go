package engine

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/vk"
)

const (
	// callerSlice is how long a caller blocks in the driver, where its context cannot reach it.
	callerSlice = 2 * time.Millisecond
	// softwareHandOver is about the most that a software device takes to start a dispatch.
	softwareHandOver = 100 * time.Microsecond
	// longJob is the time beyond which the delay of being woken is not worth any polling.
	longJob     = 2500 * time.Microsecond
	spinPause   = 200 * time.Nanosecond
	reaperSlice = 100 * time.Millisecond
)

// watcher is the half of the queue that learns what has finished. One goroutine at a time watches the oldest fence for
// everybody: a caller while its wait is short, and after that the reaper. So at most one thread blocks in the driver.
type watcher struct {
	watching sync.Mutex // guards the fences in flight, and fencesLost
	// fencesLost is set once a fence has reported the loss of the device. What is in flight then stays so until Close.
	fencesLost bool

	// watchUntil is how many flights the reaper must see retired.
	watchUntil atomic.Uint64
	rouse      chan struct{}
	stopped    chan struct{}
}

func (q *queue) start(e *Engine) {
	q.e, q.rouse, q.stopped = e, make(chan struct{}, 1), make(chan struct{})
	go q.reap()
}

func (q *queue) stopReaper() {
	close(q.rouse)
	<-q.stopped
}

// watchAll has the reaper retire everything submitted so far.
func (q *queue) watchAll() {
	last := q.submitted.Load()
	for until := q.watchUntil.Load(); until < last && q.retired.Load() < last; until = q.watchUntil.Load() {
		if q.watchUntil.CompareAndSwap(until, last) {
			nudge(q.rouse)
		}
	}
}

func (q *queue) reap() {
	defer close(q.stopped)
	for range q.rouse {
		caughtUp := func() bool { return q.retired.Load() >= q.watchUntil.Load() }
		q.spin(q.e.Tuning.Spin/4, caughtUp)
		for lost := false; !lost && !caughtUp(); {
			q.watching.Lock()
			q.awaitOldest(reaperSlice)
			lost = q.fencesLost
			q.watching.Unlock()
		}
	}
}

// spin polls until done, or for the given time.
func (q *queue) spin(limit time.Duration, done func() bool) {
	var began time.Time
	for round := 1; limit > 0 && !done(); round++ {
		if !q.poll() {
			// Another goroutine is watching. Reading the clock keeps this one off the contended cache lines for a moment.
			for paused := time.Now(); time.Since(paused) < spinPause; {
			}
		}
		if round%16 != 0 {
			continue
		}
		if began.IsZero() {
			began = time.Now()
		} else if time.Since(began) > limit {
			return
		}
		if q.admitted.Load() > 1 { // others may be waiting for a core
			runtime.Gosched()
		}
	}
}

// poll retires what has finished, unless another goroutine is watching. It never blocks.
func (q *queue) poll() bool {
	if !q.watching.TryLock() {
		return false
	}
	defer q.watching.Unlock()
	for f := q.oldest(); f != nil && !q.fencesLost; f = q.oldest() {
		if !q.observe(f, "vkGetFenceStatus", q.e.table.GetFenceStatus(q.e.vulkan.Device, f.fence[0])) {
			break
		}
	}
	return true
}

// awaitOldest blocks for the oldest flight for a time, and reports whether it finished. It needs the watching lock.
func (q *queue) awaitOldest(limit time.Duration) bool {
	f := q.oldest()
	if f == nil || q.fencesLost {
		return false
	}
	result := q.e.table.WaitForFences(q.e.vulkan.Device, f.fence[:], vk.True, uint64(limit))
	if result < 0 && result != vk.ErrorDeviceLost {
		time.Sleep(time.Millisecond) // out of memory: the work is unharmed, so ask again, but not at once
	}
	return q.observe(f, "vkWaitForFences", result)
}

func (q *queue) observe(f *flight, call string, result vk.Result) (finished bool) {
	if result == vk.ErrorDeviceLost {
		q.fencesLost = true
		_ = q.e.check(call, result) // every waiter gets the latched error
	} else if result == vk.Success {
		q.retire(f)
	}
	return result == vk.Success
}

func (q *queue) retire(f *flight) {
	e := q.e
	q.mu.Lock()
	q.flights = slices.Delete(q.flights, 0, 1)
	q.mu.Unlock()
	took := time.Since(f.sentAt)
	for _, j := range f.jobs {
		j.frame.took = took
		j.finish(nil)
	}
	q.retired.Add(1)
	e.progress.signal()
	if e.check("vkResetFences", e.table.ResetFences(e.vulkan.Device, f.fence[:])) != nil {
		e.table.DestroyFence(e.vulkan.Device, f.fence[0])
		f.fence[0] = 0
	}
	q.shelve(f)
}

// blockFor blocks in the driver until a job has finished, or for about the given time, unless another goroutine is
// watching.
func (q *queue) blockFor(j *job, limit time.Duration) {
	if !q.watching.TryLock() {
		return
	}
	defer q.watching.Unlock()
	for end := time.Now().Add(limit); limit > 0 && !j.finished.Load() && q.awaitOldest(limit); {
		limit = time.Until(end)
	}
}

// watchBriefly sees a job finish, if that is soon, without the delay of being woken.
func (q *queue) watchBriefly(j *job) {
	switch spin := q.e.Tuning.Spin; {
	case spin == 0:
		q.blockFor(j, callerSlice)
	case j.expected <= spin || !j.awaitedAtOnce:
		q.spin(spin, j.finished.Load)
	case j.expected <= longJob:
		// Wake up just ahead of it.
		q.blockFor(j, min(j.expected-2*spin, callerSlice))
		q.spin(3*spin, j.finished.Load)
	}
}

// keepSpareCoreAwake polls for a software device's job whose grids are too small to use every core. The driver hands
// each dispatch from one thread to another, which in a virtual machine takes three times as long if all cores sleep.
func (c *call) keepSpareCoreAwake(j *job) {
	q := &c.e.queue
	if j.plan.widestGrid >= uint64(runtime.NumCPU()) {
		return
	}
	left := min(time.Duration(j.plan.dispatches)*softwareHandOver, reaperSlice)
	for ; left > 0 && !j.finished.Load() && q.admitted.Load() == 1 && c.expired() == nil; left -= callerSlice {
		q.spin(min(left, callerSlice), j.finished.Load)
	}
}

// await waits until a job has finished. Finished work wins over an ended context.
func (c *call) await(j *job) error {
	q := &c.e.queue
	if c.e.Tuning.Spin == 0 {
		c.keepSpareCoreAwake(j)
	}
	if c.ctx.Err() == nil {
		q.watchBriefly(j)
	}
	for !j.finished.Load() {
		q.watchAll()
		err := c.block(j.signal())
		if err == nil {
			err = c.e.Err()
		}
		if err != nil {
			if q.poll(); !j.finished.Load() {
				return err
			}
		}
	}
	return nil
}
