package resident

import (
	"context"

	"github.com/vkcompute/vkcompute/internal/engine"
)

// Transfer is a move of data that has not happened yet. Give it to [Run] or to a batch, which also check it.
type Transfer engine.Transfer

// Write stores data at an offset and leaves the rest. In bytes, offset and length must be multiples of 4.
func Write[T any](to *Buffer[T], offset int, data []T) Transfer {
	return Transfer(engine.Write(to.view(), engine.ByteCount[T](offset), engine.Bytes(data)))
}

// Replace stores data, of any length that fits, at the start and zeroes the rest.
func Replace[T any](to *Buffer[T], data []T) Transfer {
	return Transfer(engine.Replace(to.view(), engine.Bytes(data)))
}

// Read fills into with the elements from an offset on. It is an output of its batch.
func Read[T any](from *Buffer[T], offset int, into []T) Transfer {
	return Transfer(engine.Read(from.view(), engine.ByteCount[T](offset), engine.Bytes(into)))
}

// Copy copies all of from to the start of to, on the device. The two must not overlap.
func Copy[T any](to, from *Buffer[T]) Transfer { return Transfer(engine.Copy(to.view(), from.view())) }

// Clear zeroes a buffer. A slice must start and end at multiples of 4 bytes, or end with its buffer.
func Clear[T any](b *Buffer[T]) Transfer { return Transfer(engine.Clear(b.view())) }

// Run does transfers in order, in one submit, and waits for them. If one is refused, none happens.
// The ranges read may overlap, repeat and come from several buffers of one device.
func Run(ctx context.Context, transfers ...Transfer) error {
	return engine.RunTransfers(ctx, len(transfers), func(i int) *engine.Transfer { return (*engine.Transfer)(&transfers[i]) })
}
