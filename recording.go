package vkcompute

import (
	"context"
	"reflect"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/layout"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
)

// Recording is a batch that has been checked and planned once, to be replayed cheaply. Every replay reads the input
// slices afresh, zeroes the outputs and checks for traps. Put new inputs in the same slices, or give other slices and
// buffers to [Recording.RunWith]. Their lengths stay as they were recorded.
// It keeps its kernels and buffers alive, even closed or freed ones, until it is closed.
type Recording struct {
	recording *engine.Recording
}

// Record makes a recording of the batch's present steps.
func (b *Batch) Record() (*Recording, error) {
	recording, err := b.Device().current().Record(b.steps())
	if err != nil {
		return nil, err
	}
	return &Recording{recording}, nil
}

func (r *Recording) handle() *engine.Recording {
	if r == nil {
		return nil
	}
	return r.recording
}

// Run replays the steps, waits for them and fills the output slices.
func (r *Recording) Run(ctx context.Context) error { return r.RunWith(ctx) }

// Start is Run without the wait, as [Kernel.Start] is. Several replays may be pending at once.
func (r *Recording) Start(ctx context.Context) (*readback.Pending, error) { return r.StartWith(ctx) }

// RunWith is Run with other slices and buffers in the place of some that were recorded, for this replay alone.
// Many goroutines can replay one recording at once, each with outputs of its own.
func (r *Recording) RunWith(ctx context.Context, swaps ...Swap) error {
	return r.handle().Run(ctx, listOf(swaps))
}

// StartWith is RunWith without the wait.
func (r *Recording) StartWith(ctx context.Context, swaps ...Swap) (*readback.Pending, error) {
	return asPending(r.handle().Start(ctx, listOf(swaps)))
}

// Close lets go of the recording. Replays in flight finish. Closing twice is safe.
func (r *Recording) Close() { r.handle().Close() }

// Swap tells [Recording.RunWith] to use another slice or buffer in place of one that was recorded. Make one with
// [SwapSlice] or [SwapBuffer]; the replay reports any mistake in it. After swapping, nothing that the replay writes may
// overlap anything else that it uses, unless the two were the same memory in the recording too.
type Swap plan.Swap

func listOf(swaps []Swap) plan.Swaps {
	return plan.Swaps{Len: len(swaps), At: func(i int) plan.Swap { return plan.Swap(swaps[i]) }}
}

// SwapSlice uses other wherever the recording has the recorded slice, or a part of it. The two have one length.
func SwapSlice[T any](recorded, other []T) Swap {
	return Swap(plan.SwapSlice(rawbytes.Of(recorded), rawbytes.Of(other), layout.Plain(reflect.TypeFor[T]())))
}

// SwapBuffer uses other wherever the recording has the recorded buffer, or a slice of it. The two are whole buffers of
// one size, and both or neither are mapped. A buffer that a kernel reaches by its address cannot be swapped.
func SwapBuffer[T any](recorded, other *resident.Buffer[T]) Swap {
	return Swap(plan.SwapBuffer((*resources.View)(recorded), (*resources.View)(other)))
}
