package engine

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/internal/ring"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vkerr"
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
func (e *Engine) newJob(work *Work, why purpose) (*job, error) {
	j := jobs.Get().(*job)
	if err := e.makePlan(work, why, &j.own); err != nil {
		j.own.reset()
		jobs.Put(j)
		return nil, err
	}
	return j.start(e, &j.own), nil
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

// launch takes a job to the device.
func (c *call) launch(j *job) error {
	if err := c.prepare(j); err != nil || j.finished.Load() {
		return err
	}
	return c.e.queue.submit(j)
}

// prepare does all that comes before the queue. A job without commands is finished afterwards.
func (c *call) prepare(j *job) error {
	if err := c.borrowSpaces(j); err != nil {
		return err
	}
	if err := c.streamIn(j); err != nil {
		return err
	}
	if err := c.borrowArena(j); err != nil {
		return err
	}
	if err := j.fill(); err != nil {
		return err
	}
	if len(j.plan.commands) > 0 {
		if err := c.until(c.e.queue.tryAdmit); err != nil {
			return err
		}
		key := frameKey(j)
		j.frame = c.e.frames.take(key)
		if err := j.frame.load(j, key); err != nil {
			j.dropFrame()
			return err
		}
		j.expected = j.frame.took
	}
	j.holds.retain() // for the device
	if j.plan.streamedOut == 0 {
		j.dropOwnerHold()
	}
	if j.frame == nil {
		j.finish(nil)
	}
	return nil
}

func (c *call) borrowSpaces(j *job) error {
	if j.parent != nil {
		return nil
	}
	j.memory = append(j.memory, nil)
	for _, s := range j.plan.spaces[arenaSpace+1:] {
		var buffer *memory.Buffer
		var err error
		if s.buffer != nil {
			buffer, err = s.buffer.memory, s.buffer.beginDeviceUse()
		} else {
			err = c.allocate(func() (err error) {
				buffer, err = c.e.scratch.Get(s.size)
				return err
			})
		}
		if err != nil {
			return err
		}
		j.memory = append(j.memory, buffer)
	}
	return nil
}

// borrowArena waits for staging memory, first taking it from finished results that nobody has collected.
func (c *call) borrowArena(j *job) error {
	if j.plan.spaces[arenaSpace].size == 0 || j.arena.Buffer != nil {
		return nil
	}
	var waitErr error
	err := c.allocate(func() (err error) {
		waitErr = c.until(func() bool {
			for err = j.takeArena(); isFull(err) && c.e.parked.evictOne(); {
				err = j.takeArena()
			}
			return !isFull(err)
		})
		return err
	})
	switch {
	case waitErr != nil:
		return waitErr
	case errors.Is(err, memory.ErrFull):
		return &vkerr.LimitError{Limit: "staging bytes", Need: j.plan.spaces[arenaSpace].size, Max: c.e.config.StagingBytes - c.e.config.RingBytes,
			Fix: "raise the staging limit, or put fewer kernels that can trap in one batch"}
	}
	return err
}

func isFull(err error) bool {
	return err != nil && errors.Is(err, memory.ErrFull) && !errors.Is(err, memory.ErrTooLarge)
}

func (j *job) takeArena() (err error) {
	j.arena, err = j.e.staging.Take(j.plan.spaces[arenaSpace].size)
	j.memory[arenaSpace] = j.arena.Buffer
	return err
}

func (j *job) arenaBytes(at region) []byte {
	if at.size == 0 {
		return nil
	}
	return j.arena.Buffer.Bytes()[at.offset : at.offset+at.size]
}

// fill reads the caller's inputs.
func (j *job) fill() error {
	j.push = slices.Grow(j.push[:0], int(j.plan.pushBytes))[:j.plan.pushBytes]
	clear(j.push)
	for _, m := range j.plan.pushes {
		copy(j.push[m.offset:], m.host)
	}
	if len(j.plan.fills) == 0 {
		return nil
	}
	for i := range j.plan.fills {
		m := &j.plan.fills[i]
		j.copies = hostcopy.Append(j.copies, j.arenaBytes(m.region), m.host)
	}
	j.runCopies()
	return j.e.failure(j.arena.Buffer.Flush(0, j.plan.spaces[arenaSpace].size))
}

func (j *job) runCopies() {
	j.e.copier.Run(j.copies)
	j.copies = emptied(j.copies)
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

// verdict says whether a finished job's outputs may be read, and makes them visible to the host.
func (j *job) verdict() error {
	if lost := j.e.lost.Load(); lost != nil {
		return lost // a fence can signal over memory that the loss has left undefined
	}
	size := j.plan.spaces[arenaSpace].size
	if j.err != nil || size == 0 {
		return j.err
	}
	if err := j.arena.Buffer.Invalidate(0, size); err != nil {
		return j.e.failure(err)
	}
	for i := range j.plan.sidecars {
		if err := j.plan.sidecars[i].check(j.arena.Buffer.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// copyStaged copies out the outputs that are in the arena, and gives the arena back. A nil destination skips one.
func (j *job) copyStaged(destination func(output int) []byte) {
	if j.arena.Buffer == nil {
		return
	}
	for i := range j.plan.outputs {
		if at := j.plan.outputs[i].region; at.space == arenaSpace {
			if into := destination(i); len(into) > 0 {
				j.copies = hostcopy.Append(j.copies, into, j.arenaBytes(at))
			}
		}
	}
	j.runCopies()
	j.dropArena()
}

func (j *job) callersSlice(output int) []byte { return j.plan.outputs[output].into }

// collect waits for a job and fills the caller's slices.
func (c *call) collect(j *job) error {
	if err := c.await(j); err != nil {
		return err
	}
	if err := j.verdict(); err != nil {
		return err
	}
	j.copyStaged(j.callersSlice)
	return c.streamOut(j, j.callersSlice)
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
