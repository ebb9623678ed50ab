package shaders

import "github.com/vkcompute/vkcompute/resident"

// window is a part of a buffer that any device can bind, and the element of it at which a dispatch's own data starts.
type window struct {
	buffer *resident.Buffer[byte]
	at     int
}

// windowSlack bounds the bytes that a window has before its elements.
const windowSlack = alignWords * wordBytes

// windowOf gives a window on n elements of b.
func windowOf(b *resident.Buffer[byte], e element, first, n int) window {
	from := first * e.bytes / windowSlack * windowSlack
	return window{b.Slice(from, min(roundUp((first+n)*e.bytes, wordBytes), b.Len())), first - from/e.bytes}
}

// acceptBytes is acceptLen for a job that reaches the buffer through windows.
func acceptBytes[T any](p *plan, name string, b *resident.Buffer[T], n int, reason string) *resident.Buffer[byte] {
	if !acceptLen(p, name, &b, n, reason) {
		return nil
	}
	return resident.As[byte](b)
}
