package engine

import (
	"container/list"
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/vkerr"
)

var (
	errConsumed = &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: "the result was already awaited or discarded",
		Fix: "await each result once", Err: vkerr.ErrConsumed}
	errKeptOutput = &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: "an OutLen output has no slice to go to",
		Fix: "take the outputs from a pending result with Bytes or Visit, or use Out"}
)

// Timing is how long a job took.
type Timing struct {
	Wall, Enqueue, Wait time.Duration
	Device              time.Duration
	HasDevice           bool
}

// Pending is the caller's handle on an outcome. The engine keeps no reference to it, so that the garbage collector
// can tell when it has been dropped.
type Pending struct {
	outcome *outcome
	cleanup runtime.Cleanup
}

// outcome is a started job whose outputs nobody has taken yet.
type outcome struct {
	e       *Engine
	done    <-chan struct{}
	started time.Time
	// claimed is set during an await, and for good once one has run its course.
	claimed atomic.Bool
	timing  Timing
	awaited atomic.Bool // publishes timing

	// turn holds one token, which guards the fields below. It is a channel so that a context can end the wait for it.
	turn chan struct{}
	job  *job // nil once let go
	// judged says that the job has finished and that verdict is known.
	judged  bool
	verdict error
	outputs []output
	hasKept bool
	// saved holds the outputs that were moved to Go's heap, to free their memory for other work.
	saved [][]byte

	// The parking lot's lock guards these.
	place       *list.Element
	deviceBytes uint64
}

func (c *call) newPending(j *job) *Pending {
	o := &outcome{e: c.e, done: j.done, started: c.started, turn: make(chan struct{}, 1), job: j,
		outputs: slices.Clone(j.plan.outputs), hasKept: j.plan.hasKept, deviceBytes: j.plan.streamedOut}
	o.endTurn()
	c.e.parked.add(o)
	p := &Pending{outcome: o}
	p.cleanup = runtime.AddCleanup(p, (*outcome).discard, o)
	return p
}

func (o *outcome) endTurn() { o.turn <- struct{}{} }

// Done is closed once an await would not block for the kernels.
func (p *Pending) Done() <-chan struct{} { return p.outcome.done }

// Ready polls once.
func (p *Pending) Ready() bool {
	o := p.outcome
	if !isClosed(o.done) && o.e.gate.enter() {
		defer o.e.gate.leave()
		o.e.queue.poll()
	}
	return isClosed(o.done)
}

func isClosed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}

// Timing is zero until an await has succeeded.
func (p *Pending) Timing() Timing {
	if !p.outcome.awaited.Load() {
		return Timing{}
	}
	return p.outcome.timing
}

// Discard lets go of the outputs.
func (p *Pending) Discard() {
	p.outcome.discard()
	p.cleanup.Stop()
}

func (o *outcome) discard() {
	if !o.claimed.CompareAndSwap(false, true) {
		return
	}
	o.e.parked.remove(o)
	letGo := func() {
		o.letGo()
		o.endTurn()
	}
	select {
	case <-o.turn:
		letGo()
	default: // it is being saved to the heap, which may take a while
		go func() {
			<-o.turn
			letGo()
		}()
	}
}

func (o *outcome) letGo() {
	o.dropJob()
	o.saved, o.outputs = nil, nil
}

func (o *outcome) dropJob() {
	if o.job != nil {
		o.job.abandon()
		o.job = nil
	}
}

// await waits for the job and, if it succeeded, has take read the outputs. An await that is cut short consumes nothing.
func (p *Pending) await(ctx context.Context, began time.Time, take func(c *call, o *outcome) error) error {
	defer runtime.KeepAlive(p)
	o := p.outcome
	if !o.claimed.CompareAndSwap(false, true) {
		return errConsumed
	}
	c, err := o.e.beginAwait(ctx)
	if err != nil {
		o.claimed.Store(false)
		return err
	}
	defer c.end()
	c.started = began
	o.e.parked.remove(o)
	if err := c.takeFinished(o); err != nil {
		o.unclaim()
		return err
	}
	unfetched := false
	defer func() {
		if unfetched {
			defer o.unclaim()
		} else {
			p.cleanup.Stop()
			o.letGo()
		}
		o.endTurn()
	}()

	waited := time.Since(c.started)
	if err := o.judge(); err != nil {
		return err
	}
	if err := take(&c, o); err != nil {
		unfetched = o.job != nil && o.job.plan.streamedOut > 0
		return err
	}
	o.timing.Wait, o.timing.Wall = waited, time.Since(o.started)
	o.awaited.Store(true)
	return nil
}

func (o *outcome) unclaim() {
	o.e.parked.add(o)
	o.claimed.Store(false)
}

// takeFinished waits for an outcome's turn and for its job. On success the caller has the turn.
func (c *call) takeFinished(o *outcome) error {
	c.finishing = isClosed(o.done) // so an eviction under way is waited for
	err := c.block(o.turn)
	c.finishing = false
	if err != nil || o.job == nil {
		return err
	}
	if err := c.await(o.job); err != nil {
		o.endTurn()
		return err
	}
	return nil
}

// judge needs the turn and a finished job.
func (o *outcome) judge() error {
	if !o.judged {
		o.judged, o.verdict = true, o.job.verdict()
		o.timing.Device, o.timing.HasDevice = o.job.deviceTime, o.job.plan.timestamps > 0
	}
	return o.verdict
}

func (o *outcome) saveSlot(i int) []byte {
	if o.saved == nil {
		o.saved = make([][]byte, len(o.outputs))
	}
	o.saved[i] = make([]byte, o.outputs[i].size)
	return o.saved[i]
}

// saveStaged frees the arena of a finished job, and all of the job if no output is left on the device.
func (o *outcome) saveStaged() {
	if o.judge() == nil {
		o.job.copyStaged(o.saveSlot)
	}
	if o.verdict != nil || o.job.plan.streamedOut == 0 {
		o.dropJob()
	}
}

// saveAll frees all of a finished job. If that fails, the outputs stay where they were.
func (o *outcome) saveAll(c *call) error {
	if o.job != nil {
		o.saveStaged()
	}
	if o.job == nil {
		return nil
	}
	err := c.streamOut(o.job, o.saveSlot)
	if err == nil {
		o.dropJob()
		return nil
	}
	for i := range o.saved {
		if o.outputs[i].space != arenaSpace {
			o.saved[i] = nil
		}
	}
	return err
}

// deliver copies every output to its destination, from wherever it is.
func (o *outcome) deliver(c *call, destination func(output int) []byte) error {
	if o.job != nil && o.job.plan.streamedOut > 0 {
		// Fetching needs staging memory, and must leave the other outputs for another await if it is cut short.
		o.saveStaged()
		if err := c.streamOut(o.job, destination); err != nil {
			return err
		}
	}
	var copies []hostcopy.Op
	for i, saved := range o.saved {
		if into := destination(i); len(saved) > 0 && len(into) > 0 {
			copies = append(copies, hostcopy.Op{Dst: into, Src: saved})
		}
	}
	o.e.copier.Run(copies)
	if o.job != nil {
		o.job.copyStaged(destination)
	}
	return nil
}

// Wait fills the slices that the work named.
func (p *Pending) Wait(ctx context.Context) error { return p.WaitSince(ctx, time.Now()) }

// WaitSince is Wait with the engine's timeout counted from an earlier time.
func (p *Pending) WaitSince(ctx context.Context, began time.Time) error {
	if p.outcome.hasKept {
		return errKeptOutput
	}
	return p.await(ctx, began, func(c *call, o *outcome) error {
		return o.deliver(c, func(i int) []byte { return o.outputs[i].into })
	})
}

// Bytes returns the outputs in reuse's storage, as far as that goes.
func (p *Pending) Bytes(ctx context.Context, reuse [][]byte) ([][]byte, error) {
	var all [][]byte
	err := p.await(ctx, time.Now(), func(c *call, o *outcome) error {
		all = slices.Grow(reuse[:0], len(o.outputs))[:len(o.outputs)]
		for i, out := range o.outputs {
			all[i] = slices.Grow(all[i][:0], int(out.size))[:out.size]
		}
		return o.deliver(c, func(i int) []byte { return all[i] })
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Visit shows each output where it lies.
func (p *Pending) Visit(ctx context.Context, visit func(output int, data []byte) error) error {
	if visit == nil {
		return &vkerr.ArgumentError{Name: "visitor", Problem: "it is nil", Fix: "pass a function, or call Discard"}
	}
	return p.await(ctx, time.Now(), func(c *call, o *outcome) error {
		if o.job != nil && o.job.plan.streamedOut > 0 {
			if err := o.saveAll(c); err != nil {
				return err
			}
		}
		for i, out := range o.outputs {
			var data []byte
			if o.job != nil {
				data = slices.Clip(o.job.arenaBytes(out.region))
			} else if o.saved != nil {
				data = o.saved[i]
			}
			if err := visit(i, data); err != nil {
				return err
			}
		}
		return nil
	})
}
