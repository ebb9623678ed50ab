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

// Recording is a batch that has been checked and planned once, so that it is cheap to run again. Every replay reads
// the input slices and images afresh, zeroes the outputs and checks for traps. Put new inputs in the same slices, or
// swap in others with [Recording.RunWith]. A [Value] keeps what it copied, so pass a changing value with [In].
//
// A recording freezes its slices' lengths, and its grids. It keeps each slice as it was passed, so it does not see
// what is appended. If append moves the slice, the recording misses later changes too:
//
//	src[0] = 10          // seen
//	src = append(src, 3) // not seen, and src has moved
//	src[1] = 20          // not seen
//
// For other lengths, build and record a new batch. An image must keep its bounds and its memory, or the replay
// is refused.
//
// Until it is closed, a recording keeps its kernels, buffers and textures alive, even if they are closed or freed.
type Recording struct {
	recording *engine.Recording
}

// Record checks and plans the batch's steps, and runs nothing. Later changes to the batch do not affect the recording.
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

// Run replays the steps, waits for them and fills the output slices and images.
func (r *Recording) Run(ctx context.Context) error { return r.RunWith(ctx) }

// Start is Run without the wait, as [Kernel.Start] is. Several replays may be pending at once.
func (r *Recording) Start(ctx context.Context) (*readback.Pending, error) { return r.StartWith(ctx) }

// RunWith is Run with other data in place of some that was recorded, for this replay alone. See [Swap].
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

// Swap tells [Recording.RunWith] to use another slice, buffer, image or texture in place of one that was recorded.
// Make one with [SwapSlice], [SwapBuffer], [SwapImage] or [SwapTexture]. A mistake in it is reported by the replay.
//
// After swapping, what the replay writes must not overlap anything else that it uses, unless the two were the same
// memory in the recording too.
type Swap plan.Swap

func listOf(swaps []Swap) plan.Swaps {
	return plan.Swaps{Len: len(swaps), At: func(i int) plan.Swap { return plan.Swap(swaps[i]) }}
}

// SwapSlice makes a replay use other in place of the recorded slice. Steps that use a part of that slice get the same
// part of other. The two must have the same length, since a recording freezes its slices' lengths:
//
//	recording.RunWith(ctx, vkcompute.SwapSlice(src, in), vkcompute.SwapSlice(dst, out))
func SwapSlice[T any](recorded, other []T) Swap {
	return Swap(plan.SwapSlice(rawbytes.Of(recorded), rawbytes.Of(other), layout.Plain(reflect.TypeFor[T]())))
}

// SwapBuffer makes a replay use other in place of the recorded buffer. Steps that use a slice of that buffer get the
// same slice of other. The two must be whole buffers of the same size, and either both or neither must be mapped.
// A buffer that a kernel reaches by its address cannot be swapped.
func SwapBuffer[T any](recorded, other *resident.Buffer[T]) Swap {
	return Swap(plan.SwapBuffer((*resources.View)(recorded), (*resources.View)(other)))
}
