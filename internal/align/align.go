// Package align rounds sizes and offsets in bytes.
package align

import "math/bits"

const (
	// Word is the size of the 32-bit word in which Vulkan fills and binds memory.
	Word = 4
	// CacheLine is the distance at which two writers do not slow each other down.
	CacheLine = 64
)

// Up rounds to a multiple of a power of two.
func Up(n, alignment uint64) uint64 { return (n + alignment - 1) &^ (alignment - 1) }

// Down rounds to a multiple of a power of two.
func Down(n, alignment uint64) uint64 { return n &^ (alignment - 1) }

// Words is the size of the storage for n bytes: whole words, and never empty, which Vulkan forbids.
func Words(n uint64) uint64 { return max(Word, Up(n, Word)) }

// CeilDiv divides and rounds up.
func CeilDiv(n, d uint64) uint64 { return (n + d - 1) / d }

// Class is the size of a pooled buffer for size bytes: a power of two from 256 bytes to 1 MiB, and above that a
// multiple of an eighth of a power of two.
func Class(size uint64) uint64 {
	power := uint64(1) << bits.Len64(max(size, 256)-1)
	if power <= 1<<20 {
		return power
	}
	return Up(size, power/2/8)
}
