package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/vkcompute/vkcompute/vkerr"
)

// grace is how long a call that has begun to fill the caller's slices outlasts its context for each chunk,
// so that only a stalled device leaves them half written.
const grace = 100 * time.Millisecond

// call is one entry into the engine, with its deadline. It keeps the engine from being destroyed until it ends.
type call struct {
	e       *Engine
	ctx     context.Context
	started time.Time
	// finishing is set once the call should be let finish.
	finishing bool
	// unsent holds a reference to each job that is ready for the queue. They go before the call blocks, as others may
	// wait for them.
	unsent []*job
}

// begin starts a call that is to do new work.
func (e *Engine) begin(ctx context.Context) (call, error) {
	c, err := e.beginAwait(ctx)
	if err == nil && ctx.Err() != nil {
		c.end()
		err = c.interruption()
	}
	return c, err
}

// beginAwait starts a call that may still succeed after its context has ended.
func (e *Engine) beginAwait(ctx context.Context) (call, error) {
	if ctx == nil {
		return call{}, &vkerr.ArgumentError{Name: "context", Problem: "it is nil", Fix: "pass context.Background()"}
	}
	if e.lost.Load() != nil || !e.gate.enter() {
		return call{}, e.Err()
	}
	return call{e: e, ctx: ctx, started: time.Now()}, nil
}

func (c *call) end() { c.e.gate.leave() }

func (c *call) interruption() error {
	if errors.Is(c.ctx.Err(), context.Canceled) {
		return &vkerr.Error{Code: vkerr.CodeUnknown, Message: "cancelled: " + context.Cause(c.ctx).Error(),
			Fix: "call again with a live context; submitted work runs on", Err: errors.Join(context.Canceled, context.Cause(c.ctx))}
	}
	return &vkerr.TimeoutError{Waited: time.Since(c.started)}
}

// timeLeft is what remains of the engine's timeout, which applies only if the context has no deadline.
func (c *call) timeLeft() (left time.Duration, applies bool) {
	if _, has := c.ctx.Deadline(); has {
		return 0, false
	}
	return c.e.config.Timeout - time.Since(c.started), true
}

// expired reports without blocking whether the call should stop.
func (c *call) expired() error {
	if err := c.e.Err(); err != nil {
		return err
	}
	if left, applies := c.timeLeft(); !c.finishing && (c.ctx.Err() != nil || applies && left <= 0) {
		return c.interruption()
	}
	return nil
}

var timers = sync.Pool{New: func() any { return time.NewTimer(time.Hour) }}

// block waits to receive from ready.
func (c *call) block(ready <-chan struct{}) error {
	select {
	case <-ready:
		return nil
	default:
	}
	if err := c.send(); err != nil {
		return err
	}
	timer := timers.Get().(*time.Timer)
	defer timers.Put(timer)
	defer timer.Stop()
	var timeout <-chan time.Time
	if left, applies := c.timeLeft(); applies {
		timer.Reset(left)
		timeout = timer.C
	}
	select {
	case <-ready:
		return nil
	case <-c.e.down:
		return c.e.Err()
	case <-c.ctx.Done():
	case <-timeout:
	}
	if c.finishing {
		timer.Reset(grace)
		select {
		case <-ready:
			return nil
		case <-timer.C:
		}
	}
	return c.interruption()
}

// until waits for a condition that some job's end, or the return of its memory, makes true.
func (c *call) until(holds func() bool) error {
	if holds() {
		return nil
	}
	if err := c.send(); err != nil {
		return err
	}
	for {
		progress := c.e.progress.next()
		if holds() {
			return nil
		}
		c.e.queue.watchAll()
		if err := c.block(progress); err != nil {
			return err
		}
	}
}

// drain waits for all work submitted so far.
func (c *call) drain() error {
	if err := c.send(); err != nil {
		return err
	}
	q := &c.e.queue
	last := q.submitted.Load()
	return c.until(func() bool { return q.retired.Load() >= last })
}

// allocate tries to get memory, and once more after the work in flight has given its own back.
func (c *call) allocate(try func() error) error {
	err := c.e.failure(try())
	if err == nil || !errors.Is(err, vkerr.ErrOutOfMemory) || c.e.queue.admitted.Load() == 0 {
		return err
	}
	if err := c.drain(); err != nil {
		return err
	}
	return c.e.failure(try())
}

// send submits the unsent jobs.
func (c *call) send() error {
	if len(c.unsent) == 0 {
		return nil
	}
	jobs := c.unsent
	c.unsent = nil
	err := c.e.queue.submit(jobs...)
	for _, j := range jobs {
		j.dropRef()
	}
	c.e.queue.watchAll()
	return err
}
