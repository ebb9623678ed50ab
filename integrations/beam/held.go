package vkbeam

import (
	"encoding/binary"
	"slices"
)

// shortestBorrowed is the size in bytes from which WithBorrowedSlices saves a copy. Shorter slices are quicker to copy.
const shortestBorrowed = 4 << 10

var errChanged = mistake("col", "a slice was changed after it had been emitted",
	"remove WithBorrowedSlices, or have the DoFn before this transform emit a new slice each time")

// A heldSlice is a copy of an element or, if it is borrowed, its own memory.
type heldSlice struct {
	data []byte
	mark mark
}

func (h *heldSlice) hasChanged() bool { return markOf(h.data) != h.mark }

// A mark is a few words from all over a slice. It shows many changes, but not all, so slices are copied by default.
type mark [4]uint64

func markOf(data []byte) (m mark) {
	if len(data) >= shortestBorrowed {
		for i := range m {
			m[i] = binary.NativeEndian.Uint64(data[(len(data)-8)*i/(len(m)-1):])
		}
	}
	return m
}

func (b *batch) hold(data []byte) {
	if !b.plan.BorrowsSlices || len(data) < shortestBorrowed {
		b.copies = appendDoubling(b.copies, data)
		data = b.copies[len(b.copies)-len(data):]
	}
	b.held = append(b.held, heldSlice{data, markOf(data)})
}

// appendDoubling copies far less than append, which grows a large slice by a quarter.
func appendDoubling(to, data []byte) []byte {
	if len(data) > cap(to)-len(to) {
		to = slices.Grow(to, max(len(data), len(to)))
	}
	return append(to, data...)
}
