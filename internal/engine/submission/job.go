// Package submission takes plans to the device and learns when they have finished.
//
// A [Job] is one run of a plan. It is checked, then reserves all that it needs, and only then is sent; state.go lists
// its states. Its commands go into a frame, which is a command buffer that remembers them. The [Queue] puts the frames
// of jobs that arrive together into one flight, which is one vkQueueSubmit with one fence. Data that is too large
// for a job's arena moves in chunks, which are small jobs that use the memory of the large one.
//
// What a job holds is released when the device has finished with it, whether or not anybody still waits.
// Only a job's owner, and the copy helpers that it waits for, touch the caller's slices.
package submission

import (
	"sync"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine/admission"
	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/printing"
	"github.com/vkcompute/vkcompute/internal/engine/profiling"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/memory"
)

// Job is one run of a plan. It has one owner, who ends its use with Abandon.
type Job struct {
	queue *Queue
	state lifecycle
	plan  *plan.Plan
	// own and replay are storage for the plan, unless that is a recording's very own.
	own    plan.Plan
	replay plan.Replay
	// pinned says that the job has yet to let go of its programs and buffers.
	pinned bool
	jobProfile

	need   admission.Need
	loan   admission.Loan
	memory []*memory.Buffer // by space
	// staged is the part of memory[plan.Arena] that the job uses.
	staged     plan.Region
	frame      *frame
	push       []byte
	copies     []hostcopy.Op
	conversion Conversion
	// follows says that earlier jobs may still be using the memory. Their order alone orders nothing, so the job then
	// begins with a barrier.
	follows bool

	fetches []plan.Move
	// flight numbers the job's own flight, and lastChunk that of its newest chunk. Flights count from 1.
	flight, lastChunk uint64

	// awaitedAtOnce says that the owner would only be waiting anyway.
	awaitedAtOnce bool
	// expected is how long the like of this job took last time, or 0.
	expected time.Duration

	// sendErr and those after it are set before the state that tells of them.
	sendErr    error
	err        error
	deviceTime time.Duration
	printed    printing.Ticket
	// wake gets a token at the end, and perhaps a stale one before. A started job has done instead.
	wake chan struct{}
	done *coord.Event
}

var jobs = sync.Pool{New: func() any { return &Job{wake: make(chan struct{}, 1)} }}

func (q *Queue) newJob() *Job {
	j := jobs.Get().(*Job)
	j.queue, j.plan = q, &j.own
	return j
}

// NewJob has fill make a plan, and checks it. Nothing can refuse the job after that.
func (q *Queue) NewJob(fill func(*plan.Plan) error) (*Job, error) {
	j := q.newJob()
	j.log = q.Recorder.Load().NewJob()
	defer j.log.Spent(profiling.Plan, j.log.Now())
	if err := fill(&j.own); err != nil {
		j.recycle()
		return nil, err
	}
	return j.check()
}

// check pins what the plan uses and works out what it needs. On failure the job is gone.
func (j *Job) check() (*Job, error) {
	if j.log != nil {
		j.profile(nil)
	}
	j.measure()
	err := j.queue.lender.Check(&j.need)
	if err == nil {
		err = j.pin()
	}
	if err != nil {
		j.recycle()
		return nil, err
	}
	j.state.move(idle, checked)
	return j, nil
}

// Plan is valid until Abandon.
func (j *Job) Plan() *plan.Plan { return j.plan }

// Done is closed when a started job has finished, or its device is lost or closed.
func (j *Job) Done() <-chan struct{} { return j.done.Done() }

// IsFinished reports whether the device has been seen to finish the job.
func (j *Job) IsFinished() bool { return j.state.get() == finished }

// finish ends the device's part of a sent or orphaned job.
func (j *Job) finish() {
	q := j.queue
	j.dropFrame()
	// An owner that is waiting gives everything back at once, which keeps that work off the one goroutine that watches.
	if j.plan.StreamedOut == 0 && !j.awaitedAtOnce {
		j.unpin()
		q.lender.ReturnAllButArena(&j.loan)
	}
	wake, done := j.wake, j.done // once it has finished, the job may be somebody else's
	if !j.state.try(sent, finished) {
		j.release()
	}
	announce(wake, done)
	q.lender.Nudge()
}

func announce(wake chan struct{}, done *coord.Event) {
	if done == nil {
		coord.Nudge(wake)
	} else {
		done.Fire()
	}
}

func (j *Job) signal() <-chan struct{} {
	if j.done != nil {
		return j.done.Done()
	}
	return j.wake
}

// Abandon is the owner's last act, in any state. Whatever the device still uses comes back after its fence.
func (j *Job) Abandon() {
	q := j.queue
	if j.state.get() == sent && j.state.try(sent, orphaned) {
		q.watchAll()
		return
	}
	if from := j.state.get(); from != stranded {
		j.state.move(from, orphaned)
		if q.rideWithChunks(j) {
			q.watchAll()
		} else {
			j.release()
		}
	}
}

func (j *Job) dropFrame() {
	if j.frame != nil {
		j.queue.frames.put(j.frame)
		j.frame = nil
	}
}

func (j *Job) release() {
	j.dropFrame()
	j.unpin()
	j.queue.lender.Return(&j.loan)
	j.state.move(orphaned, idle)
	j.recycle()
}

func (j *Job) recycle() {
	if j.log != nil {
		j.plan, j.jobProfile = j.asked(), jobProfile{}
	}
	if j.plan == &j.replay.Plan {
		j.replay.Reset()
	} else if j.plan == &j.own {
		j.own.Reset()
	}
	j.queue, j.plan, j.memory, j.need = nil, nil, reuse.Emptied(j.memory), admission.Need{Scratch: j.need.Scratch[:0]}
	j.copies = reuse.Emptied(j.copies) // an image of the caller's may have panicked
	j.sendErr, j.err, j.done, j.printed = nil, nil, nil, nil
	j.flight, j.lastChunk, j.deviceTime, j.expected, j.awaitedAtOnce = 0, 0, 0, 0, false
	coord.Ready(j.wake)
	jobs.Put(j)
}
