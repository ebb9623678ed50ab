package resident

import (
	"context"
	"reflect"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
)

// Transfer is a move of data that has not happened yet. Give it to [Run] or to a batch, which also check it.
type Transfer plan.Transfer

// Write stores data at an offset and leaves the rest. In bytes, offset and length must be multiples of 4.
func Write[T any](to *Buffer[T], offset int, data []T) (t Transfer) {
	plan.Write((*plan.Transfer)(&t), reflect.TypeFor[T](), to.view(), rawbytes.Count[T](offset), rawbytes.Of(data))
	return t
}

// Replace stores data, of any length that fits, at the start and zeroes the rest.
// Raw bytes may run on to the end of the buffer's last 32-bit word.
func Replace[T any](to *Buffer[T], data []T) (t Transfer) {
	plan.Replace((*plan.Transfer)(&t), reflect.TypeFor[T](), to.view(), rawbytes.Of(data))
	return t
}

// Read fills into with the elements from an offset on. It is an output of its batch.
func Read[T any](from *Buffer[T], offset int, into []T) (t Transfer) {
	plan.Read((*plan.Transfer)(&t), reflect.TypeFor[T](), from.view(), rawbytes.Count[T](offset), rawbytes.Of(into))
	return t
}

// Copy copies all of from to the start of to, on the device. The two must not overlap.
// For buffers of two devices, use [CopyBetween].
func Copy[T any](to, from *Buffer[T]) (t Transfer) {
	plan.Copy((*plan.Transfer)(&t), reflect.TypeFor[T](), to.view(), from.view())
	return t
}

// Clear zeroes a buffer. A slice must start and end at multiples of 4 bytes, or end with its buffer.
func Clear[T any](b *Buffer[T]) (t Transfer) {
	plan.Clear((*plan.Transfer)(&t), reflect.TypeFor[T](), b.view())
	return t
}

// Run does transfers in order, in one submit, and waits for them. If one is refused, none happens.
// The ranges read may overlap, repeat and come from several buffers of one device.
func Run(ctx context.Context, transfers ...Transfer) error {
	return engine.RunTransfers(ctx, len(transfers), func(i int) *plan.Transfer { return (*plan.Transfer)(&transfers[i]) })
}
