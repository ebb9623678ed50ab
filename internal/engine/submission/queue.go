package submission

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vkcompute/vkcompute/internal/clock"
	"github.com/vkcompute/vkcompute/internal/engine/admission"
	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/printing"
	"github.com/vkcompute/vkcompute/internal/engine/profiling"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/vk"
)

const (
	// busyFlights is how many submits keep the device from ever idling.
	busyFlights = 2
	// maxMergedCommands is how many commands take as long to encode as a command buffer takes to start.
	maxMergedCommands = 8
)

// Queue submits jobs in order. Those that arrive during one vkQueueSubmit share the next, with its fence, which is how
// many goroutines get past the driver's cost for each submit.
type Queue struct {
	// Recorder is set while the device is being profiled.
	Recorder atomic.Pointer[profiling.Recorder]
	// Printer is set before the first job that prints.
	Printer *printing.Printer

	device *device.Device
	lender *admission.Lender
	copier *hostcopy.Pool
	frames framePool

	// submitted and retired count flights. flightRetired is signalled with each rise of the second.
	submitted, retired atomic.Uint64
	flightRetired      coord.Broadcast

	submitting  sync.Mutex // Vulkan's lock on the queue; also guards info and buffers
	info        [1]vk.SubmitInfo
	buffers     []vk.CommandBuffer
	submitEnded coord.Broadcast

	mu      sync.Mutex // guards the lists, and the riders of the flights in them
	waiting []*Job
	flights []*flight // oldest first
	idle    []*flight

	watcher
}

// flight is one vkQueueSubmit.
type flight struct {
	number uint64
	fence  [1]vk.Fence
	jobs   []*Job
	// riders have no commands here, but end with the flight because it has their last chunk.
	riders []*Job
	// merged holds the commands of all the jobs, if they are small.
	merged encoder
	sentAt clock.Instant
}

// NewQueue starts the goroutine that watches fences, which runs until Close.
func NewQueue(d *device.Device, lender *admission.Lender, copier *hostcopy.Pool) *Queue {
	q := &Queue{device: d, lender: lender, copier: copier, frames: framePool{device: d, ledger: lender.Ledger},
		watcher: watcher{rouse: make(chan struct{}, 1), stop: make(chan struct{}), stopped: make(chan struct{})}}
	q.aligner = alignerFor(d)
	go q.reap()
	return q
}

// Stats counts what a Queue has done and what it holds.
type Stats struct {
	Submits, Encoded, Reused uint64
	InFlight                 int
}

func (q *Queue) Stats() Stats {
	return Stats{Submits: q.submitted.Load(), Encoded: q.frames.encoded.Load(), Reused: q.frames.reused.Load(), InFlight: int(q.frames.inUse.Load())}
}

// gatherCompany holds a job back for a moment while the device is busy with other callers' small jobs, until one of
// them submits it along with the rest. A device takes as long to start a submit as to run several such jobs.
func (q *Queue) gatherCompany(j *Job) {
	q.spin(q.device.Tuning.Spin/4, func() bool { return j.state.get() != queued || q.submitted.Load()-q.retired.Load() < busyFlights })
}

// submit returns once reserved jobs are on the device, or have all failed.
func (q *Queue) submit(jobs ...*Job) error {
	log := jobs[0].log
	defer log.Spent(profiling.Submit, log.Now())
	var last *Job
	q.mu.Lock()
	for _, j := range jobs {
		if j.frame != nil {
			j.state.move(reserved, queued)
			q.waiting, last = append(q.waiting, j), j
		}
	}
	q.mu.Unlock()
	if last != nil {
		if q.awaitSubmit(last); last.sendErr != nil {
			return last.sendErr
		}
	}
	for _, j := range jobs {
		if len(j.plan.Commands) == 0 {
			if j.state.move(reserved, sent); !q.rideWithChunks(j) {
				j.finish()
			}
		}
	}
	return nil
}

func (q *Queue) awaitSubmit(j *Job) {
	if j.awaitedAtOnce {
		q.gatherCompany(j)
	}
	gone := func() bool { return j.state.get() != queued || q.trySubmit(j) }
	q.spin(q.device.Tuning.Spin/2, gone)
	for !gone() {
		// Sleeping on the lock instead would wake those whose jobs are long gone one by one, each after a delay.
		if ended := q.submitEnded.Next(); !gone() {
			<-ended
		}
	}
}

// trySubmit submits the waiting jobs, j among them, unless another goroutine is submitting.
func (q *Queue) trySubmit(j *Job) bool {
	if !q.submitting.TryLock() {
		return false
	}
	if j.state.get() == queued {
		q.submitWaiting()
	}
	q.submitting.Unlock()
	q.submitEnded.Signal()
	return true
}

func (q *Queue) submitWaiting() {
	q.mu.Lock()
	var f *flight
	if last := len(q.idle) - 1; last >= 0 {
		f, q.idle = q.idle[last], q.idle[:last]
	} else {
		f = &flight{}
	}
	f.jobs, q.waiting = q.waiting, f.jobs
	q.mu.Unlock()

	if err := q.submitFlight(f); err != nil {
		q.fail(f, err)
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.flights = append(q.flights, f)
	f.number = q.submitted.Add(1)
	for _, j := range f.jobs {
		j.flight = f.number
		j.state.move(queued, sent)
	}
	q.announceIfDown(f.jobs...)
}

// rideWithChunks has the flight of a job's last chunk finish the job, unless that flight is over or there is none.
func (q *Queue) rideWithChunks(j *Job) bool {
	if j.lastChunk <= q.retired.Load() {
		return false
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	at := slices.IndexFunc(q.flights, func(f *flight) bool { return f.number == j.lastChunk })
	if at >= 0 {
		q.flights[at].riders = append(q.flights[at].riders, j)
		q.announceIfDown(j)
	}
	return at >= 0
}

func (q *Queue) submitFlight(f *flight) error {
	dev := q.device
	if err := dev.Err(); err != nil {
		return err
	}
	if f.fence[0] == 0 {
		var fence vk.Fence
		if err := dev.Check("vkCreateFence", dev.Table.CreateFence(dev.Vulkan.Device, &vk.FenceCreateInfo{SType: vk.StructureTypeFenceCreateInfo}, &fence)); err != nil {
			return err
		}
		f.fence[0] = fence
	}
	q.buffers = q.buffers[:0]
	if f.worthMerging() {
		if err := f.merged.encode(dev, f.jobs...); err != nil {
			return err
		}
		q.buffers = append(q.buffers, f.merged.buffer)
	} else {
		for _, j := range f.jobs {
			q.buffers = append(q.buffers, j.frame.encoder.buffer)
		}
	}
	f.sentAt = clock.Now()
	q.info[0] = vk.SubmitInfo{SType: vk.StructureTypeSubmitInfo, CommandBufferCount: uint32(len(q.buffers)), PCommandBuffers: &q.buffers[0]}
	return dev.Check("vkQueueSubmit", dev.Table.QueueSubmit(dev.Vulkan.Queue, q.info[:], f.fence[0]))
}

// worthMerging reports whether to encode the jobs again, as one. A GPU runs command buffers one after the other,
// at a fixed cost for each, but independent dispatches within one side by side.
func (f *flight) worthMerging() bool {
	return len(f.jobs) > 1 && !slices.ContainsFunc(f.jobs, func(j *Job) bool { return len(j.plan.Commands) > maxMergedCommands })
}

// fail ends the jobs of a flight that the driver refused. A lost device may have taken them all the same.
func (q *Queue) fail(f *flight, err error) {
	end := finished
	if q.device.Lost() != nil {
		end = stranded
	}
	// An owner waits for the last of its jobs, so that goes last.
	for _, j := range f.jobs {
		j.sendErr = err
		j.state.move(queued, end)
	}
	q.shelve(f)
}

func (q *Queue) shelve(f *flight) {
	f.jobs, f.riders = reuse.Emptied(f.jobs), reuse.Emptied(f.riders)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.idle = append(q.idle, f)
}

func (q *Queue) oldest() *flight {
	if q.retired.Load() == q.submitted.Load() {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.flights[0]
}

// AnnounceDown makes every started job ready, so that its await can report the loss or the closing.
func (q *Queue) AnnounceDown() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, f := range q.flights {
		q.announceIfDown(f.jobs...)
		q.announceIfDown(f.riders...)
	}
}

// announceIfDown needs the lock, and jobs of a flight that has not been retired.
func (q *Queue) announceIfDown(jobs ...*Job) {
	if q.device.Err() != nil {
		for _, j := range jobs {
			announce(j.wake, j.done)
		}
	}
}

// Close waits for the device, however long it takes, and destroys the fences and frames. No call is running any more.
func (q *Queue) Close() {
	close(q.stop)
	<-q.stopped
	for q.oldest() != nil && !q.fencesLost {
		q.awaitOldest(reaperSlice)
	}
	dev := q.device
	if dev.Lost() != nil {
		_ = dev.Table.DeviceWaitIdle(dev.Vulkan.Device) // which reports the loss again
	}
	for _, f := range append(q.idle, q.flights...) {
		f.merged.destroy(dev)
		if f.fence[0] != 0 {
			dev.Table.DestroyFence(dev.Vulkan.Device, f.fence[0])
		}
	}
	q.idle, q.flights = nil, nil
	q.frames.close()
}
