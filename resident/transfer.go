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

func checked[T any](t plan.Transfer) Transfer {
	if err := checkElement[T](); err != nil {
		return Transfer(plan.Refused(t, err))
	}
	return Transfer(t)
}

// Write stores data at an offset and leaves the rest. In bytes, offset and length must be multiples of 4.
func Write[T any](to *Buffer[T], offset int, data []T) Transfer {
	return checked[T](plan.Write(to.view(), rawbytes.Count[T](offset), rawbytes.Of(data)))
}

// Replace stores data, of any length that fits, at the start and zeroes the rest.
// Raw bytes may run on to the end of the buffer's last 32-bit word.
func Replace[T any](to *Buffer[T], data []T) Transfer {
	if reflect.TypeFor[T]() == reflect.TypeFor[byte]() {
		return Transfer(plan.ReplaceRaw(to.view(), rawbytes.Of(data)))
	}
	return checked[T](plan.Replace(to.view(), rawbytes.Of(data)))
}

// Read fills into with the elements from an offset on. It is an output of its batch.
func Read[T any](from *Buffer[T], offset int, into []T) Transfer {
	return checked[T](plan.Read(from.view(), rawbytes.Count[T](offset), rawbytes.Of(into)))
}

// Copy copies all of from to the start of to, on the device. The two must not overlap.
func Copy[T any](to, from *Buffer[T]) Transfer { return checked[T](plan.Copy(to.view(), from.view())) }

// Clear zeroes a buffer. A slice must start and end at multiples of 4 bytes, or end with its buffer.
func Clear[T any](b *Buffer[T]) Transfer { return checked[T](plan.Clear(b.view())) }

// Run does transfers in order, in one submit, and waits for them. If one is refused, none happens.
// The ranges read may overlap, repeat and come from several buffers of one device.
func Run(ctx context.Context, transfers ...Transfer) error {
	return engine.RunTransfers(ctx, len(transfers), func(i int) *plan.Transfer { return (*plan.Transfer)(&transfers[i]) })
}
