package engine

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/vk"
)

const (
	// maxInFlight is how many jobs may be on the device before a launch waits.
	maxInFlight = 256
	// busyFlights is how many submits keep the device from ever idling.
	busyFlights = 2
	// maxMergedCommands is how many commands take as long to record as a command buffer takes to start.
	maxMergedCommands = 8
)

// queue submits jobs in order. Those that arrive during one vkQueueSubmit share the next, with its fence, which is how
// many goroutines get past the driver's cost for each submit.
type queue struct {
	e *Engine
	// admitted counts the jobs that have a frame. submitted and retired count flights.
	admitted           atomic.Int32
	submitted, retired atomic.Uint64

	submitting  sync.Mutex // Vulkan's lock on the queue; also guards info and buffers
	info        [1]vk.SubmitInfo
	buffers     []vk.CommandBuffer
	submitEnded broadcast

	mu      sync.Mutex // guards the lists
	waiting []*job
	flights []*flight // oldest first
	idle    []*flight

	watcher
}

// flight is one vkQueueSubmit.
type flight struct {
	fence [1]vk.Fence
	jobs  []*job
	// merged holds the commands of all the jobs, if they are small.
	merged recorder
	sentAt time.Time
}

// tryAdmit takes one of the places in flight.
func (q *queue) tryAdmit() bool {
	for {
		n := q.admitted.Load()
		if n >= maxInFlight || q.admitted.CompareAndSwap(n, n+1) {
			return n < maxInFlight
		}
	}
}

// gatherCompany holds a job back for a moment while the device is busy with other callers' small jobs, until one of
// them submits it along with the rest. A device takes as long to start a submit as to run several such jobs.
func (q *queue) gatherCompany(j *job) {
	q.spin(q.e.Tuning.Spin/4, func() bool { return j.sent.Load() || q.submitted.Load()-q.retired.Load() < busyFlights })
}

// submit returns once the jobs are on the device, or have all failed. The caller must hold a reference to them.
func (q *queue) submit(jobs ...*job) error {
	q.mu.Lock()
	q.waiting = append(q.waiting, jobs...)
	q.mu.Unlock()

	last := jobs[len(jobs)-1]
	if last.awaitedAtOnce {
		q.gatherCompany(last)
	}
	gone := func() bool { return last.sent.Load() || q.trySubmit(last) }
	q.spin(q.e.Tuning.Spin/2, gone)
	for !gone() {
		// Sleeping on the lock instead would wake those whose jobs are long gone one by one, each after a delay.
		if turn := q.submitEnded.next(); !gone() {
			<-turn
		}
	}
	return last.sendErr
}

// trySubmit submits the waiting jobs, j among them, unless another goroutine is submitting.
func (q *queue) trySubmit(j *job) bool {
	if !q.submitting.TryLock() {
		return false
	}
	if !j.sent.Load() {
		q.submitWaiting()
	}
	q.submitting.Unlock()
	q.submitEnded.signal()
	return true
}

func (q *queue) submitWaiting() {
	q.mu.Lock()
	var f *flight
	if last := len(q.idle) - 1; last >= 0 {
		f, q.idle = q.idle[last], q.idle[:last]
	} else {
		f = &flight{}
	}
	f.jobs, q.waiting = q.waiting, f.jobs
	q.mu.Unlock()

	err := q.submitFlight(f)
	if err != nil {
		q.fail(f, err)
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.flights = append(q.flights, f)
	q.submitted.Add(1)
	for _, j := range f.jobs {
		j.sent.Store(true)
		if q.e.Err() != nil { // too late for announceAll
			j.announce()
		}
	}
}

func (q *queue) submitFlight(f *flight) error {
	e := q.e
	if err := e.Err(); err != nil {
		return err
	}
	if f.fence[0] == 0 {
		var fence vk.Fence
		if err := e.check("vkCreateFence", e.table.CreateFence(e.vulkan.Device, &vk.FenceCreateInfo{SType: vk.StructureTypeFenceCreateInfo}, &fence)); err != nil {
			return err
		}
		f.fence[0] = fence
	}
	q.buffers = q.buffers[:0]
	if f.worthMerging() {
		if err := f.merged.record(e, f.jobs...); err != nil {
			return err
		}
		q.buffers = append(q.buffers, f.merged.buffer)
	} else {
		for _, j := range f.jobs {
			q.buffers = append(q.buffers, j.frame.recorder.buffer)
		}
	}
	f.sentAt = time.Now()
	q.info[0] = vk.SubmitInfo{SType: vk.StructureTypeSubmitInfo, CommandBufferCount: uint32(len(q.buffers)), PCommandBuffers: &q.buffers[0]}
	return e.check("vkQueueSubmit", e.table.QueueSubmit(e.vulkan.Queue, q.info[:], f.fence[0]))
}

// worthMerging reports whether to record the jobs again, as one. A GPU runs command buffers one after the other,
// at some 6 microseconds each, but independent dispatches within one side by side.
func (f *flight) worthMerging() bool {
	return len(f.jobs) > 1 && !slices.ContainsFunc(f.jobs, func(j *job) bool { return len(j.plan.commands) > maxMergedCommands })
}

// fail ends the jobs of a flight that never left. On a lost device it may have, so there nothing is released.
func (q *queue) fail(f *flight, err error) {
	lost := q.e.lost.Load() != nil
	for _, j := range f.jobs {
		if j.sendErr = err; lost {
			j.announce()
		} else {
			j.finish(err)
		}
		j.sent.Store(true)
	}
	q.shelve(f)
}

func (q *queue) shelve(f *flight) {
	f.jobs = emptied(f.jobs)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.idle = append(q.idle, f)
}

func (q *queue) oldest() *flight {
	if q.retired.Load() == q.submitted.Load() {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.flights[0]
}

// announceAll makes every pending result ready, so that its await can report the loss or the closing.
func (q *queue) announceAll() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, f := range q.flights {
		for _, j := range f.jobs {
			j.announce()
		}
	}
}

// close waits for the device, however long it takes, and destroys the fences. No call is running any more.
func (q *queue) close() {
	q.stopReaper()
	for q.oldest() != nil && !q.fencesLost {
		q.awaitOldest(reaperSlice)
	}
	e := q.e
	if e.lost.Load() != nil {
		_ = e.table.DeviceWaitIdle(e.vulkan.Device) // which reports the loss again
	}
	for _, f := range append(q.idle, q.flights...) {
		f.merged.destroy(e)
		if f.fence[0] != 0 {
			e.table.DestroyFence(e.vulkan.Device, f.fence[0])
		}
	}
	q.idle, q.flights = nil, nil
}
