// Package readback collects the results of work that was started without waiting.
//
// Start returns a [Pending]. Await it once, in one of three ways: [Pending.Wait] fills the output slices and images,
// [Pending.Bytes] returns the outputs as bytes, and [Pending.Visit] shows them with no copy. Outputs are numbered step
// by step and, within a dispatch, in the order in which the shader declares them.
//
// If a kernel trapped, the await returns the trap and writes nothing. If the context or the device's timeout ends an
// await, the work goes on, and you may await it again. Finished work is returned even if the context has ended.
//
// A result that is awaited late, or never, holds up nothing. It waits in staging memory, through which data travels
// from the GPU, and moves to Go's heap when other work needs that memory. A result that is too large for staging memory
// moves to the heap when its work ends, unless an await is already waiting.
package readback

import (
	"context"
	"reflect"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine/results"
	"github.com/vkcompute/vkcompute/internal/layout"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Pending is the result of started work. It is safe for concurrent use; all awaits but one fail with
// [vkerr.ErrConsumed].
type Pending results.Pending

func (p *Pending) pending() *results.Pending { return (*results.Pending)(p) }

// Ready reports, without blocking, whether the work has ended, well or badly, and its outputs have reached the host, or
// its device is lost or closed.
func (p *Pending) Ready() bool { return p.pending().Ready() }

// Done returns a channel that is closed when the result becomes ready.
func (p *Pending) Done() <-chan struct{} { return p.pending().Done() }

// Wait awaits the result and fills the slices and images that were given as outputs.
func (p *Pending) Wait(ctx context.Context) error { return p.pending().Wait(ctx, time.Now()) }

// Bytes awaits the result and returns its outputs, leaving the work's own slices alone. It reuses the capacity of
// reuse and of its elements; pass nil, or what an earlier call returned.
func (p *Pending) Bytes(ctx context.Context, reuse [][]byte) ([][]byte, error) {
	return p.pending().Bytes(ctx, reuse)
}

// Visit awaits the result and calls visit for each output in order, until it returns an error, which Visit returns.
// The bytes are valid only during the call. They are not copied, unless they were too large for the staging memory,
// had to leave it, or would take up so much of it that work run by a visitor could not go ahead.
func (p *Pending) Visit(ctx context.Context, visit func(output int, data []byte) error) error {
	return p.pending().Visit(ctx, visit)
}

// VisitAs is [Pending.Visit] for outputs of one element type. It fails at an output whose length or alignment does
// not fit T.
func VisitAs[T any](ctx context.Context, p *Pending, visit func(output int, data []T) error) error {
	if err := layout.Plain(reflect.TypeFor[T]()); err != nil {
		return err
	}
	if visit == nil {
		return p.Visit(ctx, nil)
	}
	return p.Visit(ctx, func(output int, bytes []byte) error {
		data, err := rawbytes.Elements[T](bytes)
		if err != nil {
			return err
		}
		return visit(output, data)
	})
}

// Discard gives up the result without waiting, which dropping it also does in time. After an await it does nothing.
func (p *Pending) Discard() { p.pending().Discard() }

// Timing is how long work took.
type Timing struct {
	// Wall runs from the start to the end of the await. Enqueue is the part in Start, and Wait the part of the await
	// spent waiting for the device.
	Wall, Enqueue, Wait time.Duration
	// Device is the time of the kernels by the device's own clock, without uploads, clears and copies.
	Device time.Duration
	// HasDevice says that Device was measured: the batch asked for timing, ran a kernel, and the device has a clock.
	HasDevice bool
}

// Timing is zero until an await has succeeded.
func (p *Pending) Timing() Timing { return Timing(p.pending().Timing()) }

// WaitAll calls Wait on each result, which may be of several devices, and returns one error for each: nil if it
// succeeded. They share one deadline; when it passes, only the unfinished ones fail.
func WaitAll(ctx context.Context, pendings ...*Pending) []error {
	errs := make([]error, len(pendings))
	began := time.Now()
	for i, p := range pendings {
		if p == nil {
			errs[i] = &vkerr.ArgumentError{Name: "pendings", Problem: "one is nil", Fix: "check the error of each Start"}
		} else {
			errs[i] = p.pending().Wait(ctx, began)
		}
	}
	return errs
}
