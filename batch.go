package vkcompute

import (
	"context"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Batch is a list of dispatches and transfers that run in order, in one submit.
//
// Each step sees what earlier steps wrote: to a resident buffer, to a resident.Temp, or to the very same slice.
// Steps that share nothing may run at the same time. Slices are read when the batch runs, not when a step is added,
// and a batch may run many times. A mistake in a step is reported then too, as a *[vkerr.StepError], and nothing runs.
// If steps trap, the error is that of the first, with its Step, and no slice is written.
//
// A Batch must not be changed while another goroutine uses it.
type Batch struct {
	device *Device
	work   engine.Work
}

// BatchOption changes how a batch runs.
type BatchOption struct {
	apply func(*engine.Work)
}

// WithTiming measures the time that the kernels take on the device, for the Timing of a pending result.
func WithTiming() BatchOption { return BatchOption{func(w *engine.Work) { w.Timed = true }} }

// WithOutputBudget refuses to run if the outputs total more than the given bytes, with a *[vkerr.BudgetError].
func WithOutputBudget(bytes int64) BatchOption {
	return BatchOption{func(w *engine.Work) { w.Budget, w.HasBudget = bytes, true }}
}

// WithRollBack leaves resident buffers as they were if any step traps. Without it, what kernels wrote stays.
// If a kernel can trap, this costs a device copy of what the batch may write.
func WithRollBack() BatchOption { return BatchOption{func(w *engine.Work) { w.RollBack = true }} }

// NewBatch returns an empty batch.
func (d *Device) NewBatch(options ...BatchOption) *Batch {
	b := &Batch{device: d}
	for _, option := range options {
		if option.apply != nil {
			option.apply(&b.work)
		}
	}
	return b
}

// Dispatch adds a step that runs a kernel, as [Kernel.Run] does.
func (b *Batch) Dispatch(kernel *Kernel, grid Grid, args ...Arg) {
	addDispatch(&b.work, kernel, grid, args)
}

// Transfer adds a step for each transfer.
func (b *Batch) Transfer(transfers ...resident.Transfer) {
	for i := range transfers {
		b.work.Transfer((*engine.Transfer)(&transfers[i]))
	}
}

// Device returns the device that made the batch.
func (b *Batch) Device() *Device { return b.device }

// Len counts the steps.
func (b *Batch) Len() int { return b.work.Len() }

// Reset removes the steps. It keeps the options, and the memory for new steps.
func (b *Batch) Reset() { b.work.Reset() }

// Run submits the steps, waits for them and fills the output slices.
func (b *Batch) Run(ctx context.Context) error { return engine.Of(b.device).Run(ctx, &b.work) }

// Start is Run without the wait, as [Kernel.Start] is.
func (b *Batch) Start(ctx context.Context) (*readback.Pending, error) {
	return asPending(engine.Only(engine.Of(b.device).Start(ctx, &b.work)))
}

// StartAll starts batches together, in order. Each has its own result, so a trap in one does not fail the others.
// If one is refused, none is started.
func (d *Device) StartAll(ctx context.Context, batches ...*Batch) ([]*readback.Pending, error) {
	works := make([]*engine.Work, len(batches))
	for i, b := range batches {
		if b == nil || b.device != d {
			return nil, &vkerr.ArgumentError{Name: "batches", Problem: "one is nil or belongs to another device",
				Fix: "make each with this device's NewBatch"}
		}
		works[i] = &b.work
	}
	started, err := engine.Of(d).Start(ctx, works...)
	if err != nil {
		return nil, err
	}
	pendings := make([]*readback.Pending, len(started))
	for i, p := range started {
		pendings[i] = (*readback.Pending)(p)
	}
	return pendings, nil
}

// Recording is a batch that has been checked and planned once, to be replayed cheaply. Every replay reads the input
// slices afresh, zeroes the outputs and checks for traps, so put new inputs in the same slices.
// It keeps its kernels and buffers alive, even closed or freed ones, until it is closed.
type Recording struct {
	recording *engine.Recording
}

// Record makes a recording of the batch's present steps.
func (b *Batch) Record() (*Recording, error) {
	recording, err := engine.Of(b.device).Record(&b.work)
	if err != nil {
		return nil, err
	}
	return &Recording{recording}, nil
}

// Run replays the steps, waits for them and fills the output slices.
func (r *Recording) Run(ctx context.Context) error { return r.recording.Run(ctx) }

// Start is Run without the wait, as [Kernel.Start] is. Several replays may be pending at once.
func (r *Recording) Start(ctx context.Context) (*readback.Pending, error) {
	return asPending(r.recording.Start(ctx))
}

// Close lets go of the recording. Replays in flight finish. Closing twice is safe.
func (r *Recording) Close() { r.recording.Close() }
