package vkcompute

import (
	"context"

	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Batch is a list of dispatches and transfers that go to the GPU together, and run in order. It may run many times.
//
// A batch reads its slices and images when it runs, not when a step is added. So do not refill one slice for several
// steps. Here every step sees the number that was stored last:
//
//	for i := range dst {
//		src[0] = uint32(i + 1)
//		batch.Dispatch(kernel, vkcompute.Threads(1), vkcompute.In("src", src), vkcompute.Out("dst", dst[i:i+1]))
//	}
//
// Give each step a slice of its own, or use [Value], which copies its value at once. A step keeps a slice with the
// length that it had when it was passed, and does not see what is appended later.
//
// Each step sees what earlier steps wrote to a resident buffer or texture, to a temporary one, or to the very same
// slice or image. Steps that share nothing may run at the same time.
//
// A mistake in a step is reported when the batch runs, as a *[vkerr.StepError], and then no step runs. If steps trap,
// the error describes the first of them, and no slice or image is written.
//
// A Batch must not be changed while another goroutine uses it.
type Batch struct {
	device *Device
	work   plan.Work
}

// BatchOption changes how a batch runs.
type BatchOption struct {
	apply func(*plan.Work)
}

// WithTiming measures the time that the kernels take on the device, for the Timing of a pending result.
func WithTiming() BatchOption { return BatchOption{func(w *plan.Work) { w.Timed = true }} }

// WithOutputBudget refuses to run if the outputs total more than the given bytes, with a *[vkerr.BudgetError].
func WithOutputBudget(bytes int64) BatchOption {
	return BatchOption{func(w *plan.Work) { w.Budget, w.HasBudget = bytes, true }}
}

// WithRollBack leaves resident buffers and textures as they were if any step traps. Without it, what kernels wrote stays.
// If a kernel can trap, this costs a device copy of what the batch may write.
func WithRollBack() BatchOption { return BatchOption{func(w *plan.Work) { w.RollBack = true }} }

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

// Dispatch adds a step that runs a kernel, as [Kernel.Run] does. Its slices are not read until the batch runs.
func (b *Batch) Dispatch(kernel *Kernel, grid Grid, args ...Arg) {
	addDispatch(b.steps(), kernel, &grid, args)
}

// Transfer adds a step for each transfer. Their slices are not read until the batch runs.
func (b *Batch) Transfer(transfers ...resident.Transfer) {
	work := b.steps()
	for i := range transfers {
		work.Transfer((*plan.Transfer)(&transfers[i]))
	}
}

// Label names the steps that are added from now on, in errors, traps and profiles. The empty label ends that, as does Reset.
func (b *Batch) Label(label string) { b.steps().Label(label) }

// Call groups the steps that add puts in the batch, so that errors, traps and profiles show them as one call with this
// name. Use it in a helper that adds many steps for its caller, as the functions of package shaders do. Calls may nest.
// A label that is set inside add ends when add returns.
func (b *Batch) Call(name string, add func()) {
	if add != nil {
		b.steps().Call(name, add)
	}
}

// steps lets a nil batch be built like any other. Running it then fails for want of a device.
func (b *Batch) steps() *plan.Work {
	if b == nil {
		return new(plan.Work)
	}
	return &b.work
}

// Device returns the device that made the batch.
func (b *Batch) Device() *Device {
	if b == nil {
		return nil
	}
	return b.device
}

// Len counts the steps.
func (b *Batch) Len() int { return b.steps().Len() }

// Reset removes the steps, so that the batch can be filled again without allocating. It keeps the options.
func (b *Batch) Reset() { b.steps().Reset() }

// Run submits the steps, waits for them and fills the output slices and images.
func (b *Batch) Run(ctx context.Context) error { return b.Device().current().Run(ctx, b.steps()) }

// Start is Run without the wait, as [Kernel.Start] is.
func (b *Batch) Start(ctx context.Context) (*readback.Pending, error) {
	return asPending(b.Device().current().Start(ctx, b.steps()))
}

// StartAll starts batches together, in order. Each has its own result, so a trap in one does not fail the others.
// If one is refused, none is started. Once the first has started, the rest start even if ctx ends, unless the device
// makes no progress for its whole timeout.
func (d *Device) StartAll(ctx context.Context, batches ...*Batch) ([]*readback.Pending, error) {
	works := make([]*plan.Work, len(batches))
	for i, b := range batches {
		if b == nil || b.device != d {
			return nil, &vkerr.ArgumentError{Name: "batches", Problem: "one is nil or belongs to another device",
				Fix: "make each with this device's NewBatch"}
		}
		works[i] = &b.work
	}
	started, err := d.current().StartAll(ctx, works)
	if err != nil {
		return nil, err
	}
	pendings := make([]*readback.Pending, len(started))
	for i, p := range started {
		pendings[i] = (*readback.Pending)(p)
	}
	return pendings, nil
}
