package resident

import (
	"context"

	"github.com/vkcompute/vkcompute/internal/engine"
)

// CopyBetween copies all of from to the start of to, which may be on another device, and waits for that. It follows the
// work submitted earlier on both devices. As with [Copy], from may have any length and offset, and must fit in to.
//
// Between two devices the data passes through their staging memory, a few pieces of at most 8 MiB at a time. Work that
// others submit meanwhile may run between the pieces. If ctx ends, later work sees either none of the copy or all of it.
// If a device is lost or hangs half way, to holds a part of the copy. The error says whether the source or the
// destination failed.
func CopyBetween[T any](ctx context.Context, to, from *Buffer[T]) error {
	if err := checkElement[T](); err != nil {
		return err
	}
	return engine.CopyBetween(ctx, to.view(), from.view())
}
