package engine

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/internal/ring"
	"github.com/vkcompute/vkcompute/memory"
)

// job is one launch of a plan. It has two lifetimes, each counted.
//
// holds keeps the device's side alive: scratch memory and the plan's pin. The holders are the owner while it launches
// or has outputs to stream, the device until the fence, and each chunk of a streamed transfer.
// refs keeps the job itself and its arena. The holders are the owner, and all the holds as one.
type job struct {
	e    *Engine
	plan *plan
	own  plan // the plan, unless a recording lends one
	// parent is the job whose transfer this one is a chunk of. A chunk borrows all its memory but the arena.
	parent *job

	holds, refs refCount
	ownerHolds  bool
	turnsEnded  bool
	memory      []*memory.Buffer // by space
	arena       ring.Ticket
	frame       *frame
	push        []byte
	copies      []hostcopy.Op
	fetches     []move

	// awaitedAtOnce says that the owner would only be waiting anyway.
	awaitedAtOnce bool
	sent          atomic.Bool
	sendErr       error

	// expected is how long the like of this job took last time, or 0.
	expected time.Duration

	// err and deviceTime are set before finished.
	finished   atomic.Bool
	err        error
	deviceTime time.Duration
	// wake gets a token at the end. A job that several goroutines may wait for has done instead, which is closed.
	wake      chan struct{}
	done      chan struct{}
	announced atomic.Bool
}

var jobs = sync.Pool{New: func() any { return &job{wake: make(chan struct{}, 1)} }}

// newJob makes a job whose plan is pinned for it.
func (c *call) newJob(work *Work, why purpose) (*job, error) {
	j := jobs.Get().(*job)
	if err := c.makePlan(work, why, &j.own); err != nil {
		j.own.reset()
		jobs.Put(j)
		return nil, err
	}
	return j.start(c.e, &j.own), nil
}

func (j *job) start(e *Engine, pinned *plan) *job {
	j.e, j.plan, j.ownerHolds, j.turnsEnded = e, pinned, true, false
	j.holds.start()
	j.refs.n.Store(2)
	return j
}

// followsOthers reports whether earlier submissions may still be using the job's memory.
// Submission order alone orders nothing, so such a job begins with a barrier.
func (j *job) followsOthers() bool {
	return j.parent != nil || len(j.plan.streamsIn) > 0 ||
		slices.ContainsFunc(j.plan.spaces, func(s space) bool { return s.buffer != nil })
}

// finish ends the device's part of a job.
func (j *job) finish(err error) {
	j.refs.retain()
	if err == nil && j.plan.timestamps > 0 {
		j.deviceTime, err = j.frame.deviceTime(j.e, j.plan.timestamps)
	}
	j.err = err
	if j.frame != nil {
		j.dropFrame()
	}
	if j.done != nil { // a pending result is fetched from scratch memory alone, perhaps much later
		j.endTurns()
	}
	j.dropHold()
	j.finished.Store(true)
	j.announce()
	j.dropRef()
}

func (j *job) announce() {
	if j.done == nil {
		nudge(j.wake)
	} else if j.announced.CompareAndSwap(false, true) {
		close(j.done)
	}
}

func (j *job) signal() <-chan struct{} {
	if j.done != nil {
		return j.done
	}
	return j.wake
}

func (j *job) dropFrame() {
	j.e.frames.put(j.frame)
	j.frame = nil
	j.e.queue.admitted.Add(-1)
	j.e.progress.signal()
}

// abandon is the owner's last act. Whatever the device still uses comes back after the fence.
func (j *job) abandon() {
	if j.sent.Load() && !j.finished.Load() && j.done == nil {
		j.e.queue.watchAll()
	}
	if j.finished.Load() {
		j.dropArena()
	}
	j.dropOwnerHold()
	j.dropRef()
}

func (j *job) dropOwnerHold() {
	if j.ownerHolds {
		j.ownerHolds = false
		j.dropHold()
	}
}

func (j *job) dropHold() {
	if !j.holds.release() {
		return
	}
	if j.parent != nil {
		j.parent.dropHold()
	} else {
		j.endTurns()
		for i := arenaSpace + 1; i < len(j.memory); i++ {
			if j.plan.spaces[i].buffer == nil {
				j.e.scratch.Put(j.memory[i])
			}
		}
		j.plan.unpin()
	}
	j.dropRef()
}

// endTurns lets the host access the job's mapped buffers again.
func (j *job) endTurns() {
	for i := arenaSpace + 1; i < len(j.memory) && !j.turnsEnded; i++ {
		if resident := j.plan.spaces[i].buffer; resident != nil {
			resident.endDeviceUse()
		}
	}
	j.turnsEnded = true
}

func (j *job) dropArena() {
	if j.arena.Buffer != nil {
		_ = j.e.staging.Return(j.arena) // the ticket is forgotten here, so it cannot come back twice
		j.arena = ring.Ticket{}
		j.e.progress.signal()
	}
}

func (j *job) dropRef() {
	if !j.refs.release() {
		return
	}
	j.dropArena()
	j.own.reset()
	j.e, j.plan, j.parent, j.memory = nil, nil, nil, emptied(j.memory)
	j.err, j.sendErr, j.deviceTime, j.done, j.awaitedAtOnce, j.expected = nil, nil, 0, nil, false, 0
	j.sent.Store(false)
	j.finished.Store(false)
	j.announced.Store(false)
	select {
	case <-j.wake:
	default:
	}
	jobs.Put(j)
}
