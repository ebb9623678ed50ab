package memory

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/vk"
)

type span struct{ offset, size uint64 }

func (s span) end() uint64 { return s.offset + s.size }

func alignUp(n, alignment uint64) uint64 { return (n + alignment - 1) / alignment * alignment }

// A block is one Vulkan allocation. The allocator's lock guards free and buffers.
type block struct {
	memory    vk.DeviceMemory
	typeIndex uint32
	size      uint64
	bytes     []byte // nil unless mapped
	coherent  bool
	dedicated bool   // made to measure for one buffer
	free      []span // in order, and never touching each other
	buffers   map[*Buffer]struct{}
}

// take reserves the lowest span that fits.
func (b *block) take(size, alignment uint64) (span, bool) {
	for i, gap := range b.free {
		taken := span{alignUp(gap.offset, alignment), size}
		if taken.end() > gap.end() {
			continue
		}
		var rest []span
		if taken.offset > gap.offset {
			rest = append(rest, span{gap.offset, taken.offset - gap.offset})
		}
		if taken.end() < gap.end() {
			rest = append(rest, span{taken.end(), gap.end() - taken.end()})
		}
		b.free = slices.Replace(b.free, i, i+1, rest...)
		return taken, true
	}
	return span{}, false
}

// give returns a span, and joins it to its free neighbours.
func (b *block) give(s span) {
	from, _ := slices.BinarySearchFunc(b.free, s, byOffset)
	to := from
	if to < len(b.free) && b.free[to].offset == s.end() {
		s.size += b.free[to].size
		to++
	}
	if from > 0 && b.free[from-1].end() == s.offset {
		from--
		s = span{b.free[from].offset, b.free[from].size + s.size}
	}
	b.free = slices.Replace(b.free, from, to, s)
}

func byOffset(a, b span) int { return cmp.Compare(a.offset, b.offset) }

// check verifies that the free spans and the buffers tile the block exactly.
func (b *block) check() error {
	for i := 1; i < len(b.free); i++ {
		if b.free[i-1].end() >= b.free[i].offset {
			return fmt.Errorf("free spans %v and %v are not joined or not in order", b.free[i-1], b.free[i])
		}
	}
	spans := slices.Clone(b.free)
	for buffer := range b.buffers {
		spans = append(spans, buffer.span)
	}
	slices.SortFunc(spans, byOffset)
	var at uint64
	for _, s := range append(spans, span{offset: b.size}) {
		if s.offset != at {
			return fmt.Errorf("a span starts at %d, but the one before it ends at %d", s.offset, at)
		}
		at = s.end()
	}
	return nil
}
