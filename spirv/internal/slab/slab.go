// Package slab hands out many small values from few allocations. They all live until the last is unreachable.
package slab

// Chunks start small, so that a short shader costs little, and double up to this many values.
const (
	firstChunk   = 32
	largestChunk = 1024
)

// Of allocates values of one type. The zero value is ready for use.
type Of[T any] struct {
	chunk []T
	used  int
}

// New returns a zero value.
func (s *Of[T]) New() *T {
	if s.used == len(s.chunk) {
		s.grow(1)
	}
	s.used++
	return &s.chunk[s.used-1]
}

// Make returns n zero values, with no spare capacity.
func (s *Of[T]) Make(n int) []T {
	if n > len(s.chunk)-s.used {
		if n > largestChunk/4 {
			return make([]T, n)
		}
		s.grow(n)
	}
	s.used += n
	return s.chunk[s.used-n : s.used : s.used]
}

// Clone returns a copy of values, or nil if there are none.
func (s *Of[T]) Clone(values []T) []T {
	if len(values) == 0 {
		return nil
	}
	clone := s.Make(len(values))
	copy(clone, values)
	return clone
}

func (s *Of[T]) grow(least int) {
	s.chunk, s.used = make([]T, max(least, firstChunk, min(2*len(s.chunk), largestChunk))), 0
}
