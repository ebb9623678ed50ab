package results

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/vkerr"
)

var (
	errConsumed = &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: "the result was already awaited or discarded",
		Fix: "await each result once", Err: vkerr.ErrConsumed}
	errNilPending = &vkerr.ArgumentError{Name: "pending result", Problem: "it is nil, or no Start made it", Fix: "check the error of Start"}
	// ErrKeptOutput is the refusal to fill the caller's slices when an output has none.
	ErrKeptOutput = &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: "an OutLen output has no slice to go to",
		Fix: "take the outputs from a pending result with Bytes or Visit, or use Out"}
)

// Timing is how long a job took.
type Timing struct {
	Wall, Enqueue, Wait time.Duration
	Device              time.Duration
	HasDevice           bool
}

// Pending is the caller's handle on a result. The engine keeps no reference to it, so that the garbage collector can
// tell when it has been dropped. A nil or zero one is ready, and its awaits fail.
type Pending struct {
	outcome *outcome
	cleanup runtime.Cleanup
}

func (p *Pending) isMade() bool { return p != nil && p.outcome != nil }

// Done is closed once an await would not wait for the device.
func (p *Pending) Done() <-chan struct{} {
	if !p.isMade() {
		closed := make(chan struct{})
		close(closed)
		return closed
	}
	return p.outcome.ready
}

// Ready polls once.
func (p *Pending) Ready() bool {
	if coord.Ready(p.Done()) || p.outcome.awaited.Load() {
		return true
	}
	k := p.outcome.keeper
	if k.device.Enter() {
		defer k.device.Leave()
		k.queue.Poll()
	}
	return coord.Ready(p.Done()) || k.device.Err() != nil
}

// Timing is zero until an await has succeeded.
func (p *Pending) Timing() Timing {
	if !p.isMade() || !p.outcome.awaited.Load() {
		return Timing{}
	}
	return p.outcome.timing
}

// Discard lets go of the outputs.
func (p *Pending) Discard() {
	if p.isMade() {
		p.outcome.discard()
		p.cleanup.Stop()
	}
}

// await waits for the job and, if it succeeded, has take read the outputs. An await that is cut short consumes nothing.
func (p *Pending) await(ctx context.Context, began time.Time, take func(c *device.Call, o *outcome) error) error {
	if !p.isMade() {
		return errNilPending
	}
	defer runtime.KeepAlive(p)
	o := p.outcome
	if !o.claimed.CompareAndSwap(false, true) {
		return errConsumed
	}
	c, err := o.keeper.device.BeginAwait(ctx)
	if err != nil {
		o.claimed.Store(false)
		return err
	}
	defer c.End()
	c.Started = began
	if err := o.lockFinished(&c); err != nil {
		o.claimed.Store(false)
		return err
	}
	unfetched := false
	defer func() {
		defer o.printed.Await(&c) // once the lock and the job have gone
		if unfetched {
			defer o.claimed.Store(false)
		} else {
			p.cleanup.Stop()
			o.letGo()
		}
		o.unlock()
	}()

	waited := time.Since(began)
	if err := o.judge(); err != nil {
		return err
	}
	if err := take(&c, o); err != nil {
		unfetched = o.job != nil && o.job.Plan().StreamedOut > 0
		return err
	}
	o.timing.Wait, o.timing.Wall = waited, time.Since(o.started)
	o.awaited.Store(true)
	return nil
}

// lockFinished waits for the outcome's lock and for its job. On success the caller has the lock.
func (o *outcome) lockFinished(c *device.Call) error {
	if coord.Ready(o.ready) {
		<-o.lock // whoever has it is only copying on the host
	} else if err := c.Block(o.lock); err != nil {
		return err
	}
	if o.job == nil {
		return nil
	}
	err := o.job.Await(c)
	if err != nil {
		o.unlock()
	}
	return err
}

// Wait fills the slices that the work named. The device's timeout counts from began.
func (p *Pending) Wait(ctx context.Context, began time.Time) error {
	if p.isMade() && p.outcome.hasKept {
		return ErrKeptOutput
	}
	return p.await(ctx, began, func(c *device.Call, o *outcome) error { return o.deliver(c, nil) })
}

// Bytes returns the outputs in reuse's storage, as far as that goes.
func (p *Pending) Bytes(ctx context.Context, reuse [][]byte) ([][]byte, error) {
	var all [][]byte
	err := p.await(ctx, time.Now(), func(c *device.Call, o *outcome) error {
		all = slices.Grow(reuse[:0], o.outputCount())[:o.outputCount()]
		for i := range all {
			all[i] = slices.Grow(all[i][:0], o.outputSize(i))[:o.outputSize(i)]
		}
		return o.deliver(c, func(i int) []byte { return all[i] })
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Visit shows each output where it lies, unless that would leave too little staging memory for what the visitor may
// run. Then it shows a copy.
func (p *Pending) Visit(ctx context.Context, visit func(output int, data []byte) error) error {
	if visit == nil {
		return &vkerr.ArgumentError{Name: "visitor", Problem: "it is nil", Fix: "pass a function, or call Discard"}
	}
	return p.await(ctx, time.Now(), func(c *device.Call, o *outcome) (err error) {
		if o.job != nil && (o.job.Plan().StreamedOut > 0 || !o.keeper.lender.Show(o.job.Loan())) {
			if err := o.save(c); err != nil {
				return err
			}
		}
		c.EnterCallback()
		if o.job != nil {
			// What the visitor writes would otherwise stay in the CPU's cache, and land on a later result.
			defer func() { err = cmp.Or(err, o.job.FlushArena()) }()
		}
		for i := range o.outputCount() {
			if err := visit(i, slices.Clip(o.inPlace(i))); err != nil {
				return err
			}
		}
		return nil
	})
}

func (o *outcome) inPlace(output int) []byte {
	if o.job == nil {
		return o.saved[output]
	}
	return o.job.Staged(output)
}
