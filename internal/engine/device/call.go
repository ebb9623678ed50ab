package device

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Call is one entry into the engine, with its deadline. It keeps the device from being destroyed until it ends.
type Call struct {
	// Started is when the device's timeout began to run.
	Started time.Time

	device                         *Device
	ctx                            context.Context
	committed, endless, inCallback bool
}

// Begin starts a call that is to do new work.
func (d *Device) Begin(ctx context.Context) (Call, error) {
	c, err := d.BeginAwait(ctx)
	if err == nil && ctx.Err() != nil {
		c.End()
		err = c.interruption()
	}
	return c, err
}

// BeginAwait starts a call that may still succeed after its context has ended.
func (d *Device) BeginAwait(ctx context.Context) (Call, error) {
	if ctx == nil {
		return Call{}, &vkerr.ArgumentError{Name: "context", Problem: "it is nil", Fix: "pass context.Background()"}
	}
	if d.lost.Load() != nil || !d.Enter() {
		return Call{}, d.Err()
	}
	return Call{device: d, ctx: ctx, Started: time.Now()}, nil
}

// BeginBackground starts a call that nobody waits for, which only loss or closing can interrupt.
func (d *Device) BeginBackground() (Call, error) {
	c, err := d.BeginAwait(context.Background())
	c.endless = true
	return c, err
}

func (c *Call) End() {
	if c.inCallback {
		c.device.callbacks.Leave()
	} else {
		c.device.Leave()
	}
}

// Go runs f on a goroutine that may outlast the call, and under which nothing is destroyed either.
func (c *Call) Go(f func()) {
	d := c.device
	d.calls.Share()
	go func() {
		defer d.Leave()
		f()
	}()
}

// EnterCallback comes before the call runs its caller's code. That code may close the device, so closing no longer
// waits for this call, though mapped memory stays until it ends. The call must submit nothing more.
func (c *Call) EnterCallback() {
	c.device.callbacks.Share()
	c.device.Leave()
	c.inCallback = true
}

// Commit says that the call has begun to change what its caller can see, and must not stop half way. Until Settle,
// its context and timeout count only if the device stalls: if it finishes nothing for its whole timeout.
func (c *Call) Commit() { c.committed = true }

// Settle says that the change is whole.
func (c *Call) Settle() { c.committed = false }

// Cancelled reports whether the context has ended.
func (c *Call) Cancelled() bool { return c.ctx.Err() != nil }

func (c *Call) interruption() error {
	if errors.Is(c.ctx.Err(), context.Canceled) {
		return &vkerr.Error{Code: vkerr.CodeUnknown, Message: "cancelled: " + context.Cause(c.ctx).Error(),
			Fix: "call again with a live context; submitted work runs on", Err: errors.Join(context.Canceled, context.Cause(c.ctx))}
	}
	return &vkerr.TimeoutError{Waited: time.Since(c.Started)}
}

// timeLeft is what remains of the device's timeout, which applies only if the context has no deadline.
func (c *Call) timeLeft() (left time.Duration, applies bool) {
	if _, has := c.ctx.Deadline(); has || c.endless {
		return 0, false
	}
	return c.device.Timeout - time.Since(c.Started), true
}

// Expired reports without blocking whether the call should stop.
func (c *Call) Expired() error {
	if err := c.device.Err(); err != nil {
		return err
	}
	if left, applies := c.timeLeft(); !c.committed && (c.Cancelled() || applies && left <= 0) {
		return c.interruption()
	}
	return nil
}

var timers = sync.Pool{New: func() any { return time.NewTimer(time.Hour) }}

// Block waits to receive from ready.
func (c *Call) Block(ready <-chan struct{}) error {
	if coord.Ready(ready) {
		return nil
	}
	d, timer := c.device, timers.Get().(*time.Timer)
	defer timers.Put(timer)
	defer timer.Stop()
	var timeout <-chan time.Time
	if left, applies := c.timeLeft(); applies {
		timer.Reset(left)
		timeout = timer.C
	} else if !c.endless {
		d.patientCalls.Add(1)
		defer d.patientCalls.Add(-1)
	}
	select {
	case <-ready:
		return nil
	case <-d.down:
		return d.Err()
	case <-c.ctx.Done():
	case <-timeout:
	}
	for moving := c.committed; moving; {
		before := d.progress.Load()
		timer.Reset(d.Timeout)
		select {
		case <-ready:
			return nil
		case <-d.down:
			return d.Err()
		case <-timer.C:
			moving = d.progress.Load() != before
		}
	}
	return c.interruption()
}

// Linger waits to receive from ready until the context ends or the device is down, and reports whether it did.
func (c *Call) Linger(ready <-chan struct{}) bool {
	select {
	case <-ready:
		return true
	case <-c.device.down:
	case <-c.ctx.Done():
	}
	return false
}

// Until waits for a condition whose every change is signalled.
func (c *Call) Until(changed *coord.Broadcast, holds func() bool) error {
	for !holds() {
		if next := changed.Next(); !holds() {
			if err := c.Block(next); err != nil {
				return err
			}
		}
	}
	return nil
}
