package vkbeam

import (
	"encoding/binary"
	"slices"
)

// A slice of so many bytes is only held while its batch is gathered, and is copied once, on its way to the device. Beam
// forbids changing a value that has been emitted, which makes that safe.
const shortestHeld = 4 << 10

var errChanged = mistake("col", "a slice was changed after it had been emitted, which Beam forbids",
	"have the DoFn before this transform emit a copy, or a new slice each time")

// A heldSlice is an element's own memory or, if it is short, a copy.
type heldSlice struct {
	data []byte
	mark mark
}

func (h *heldSlice) hasChanged() bool { return markOf(h.data) != h.mark }

// A mark is a few words from all over a slice. It shows most changes, such as a buffer that is filled again.
type mark [4]uint64

func markOf(data []byte) (m mark) {
	if len(data) >= shortestHeld {
		for i := range m {
			m[i] = binary.NativeEndian.Uint64(data[(len(data)-8)*i/(len(m)-1):])
		}
	}
	return m
}

func (b *batch) hold(data []byte) {
	if len(data) < shortestHeld {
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
