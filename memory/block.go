package memory

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/vk"
)

type span struct{ offset, size uint64 }

func (s span) end() uint64 { return s.offset + s.size }

// A block is one Vulkan allocation. The allocator's lock guards free and buffers.
type block struct {
	memory    vk.DeviceMemory
	typeIndex uint32
	size      uint64
	bytes     []byte // nil unless mapped
	coherent  bool
	dedicated bool // made to measure for one buffer
	// forImages keeps images and buffers apart, so that none of them share a page of bufferImageGranularity bytes.
	forImages bool
	free      *gaps
	buffers   map[*Buffer]struct{}
}

func byOffset(a, b span) int { return cmp.Compare(a.offset, b.offset) }

// check verifies that the free spans and the buffers tile the block exactly.
func (b *block) check() error {
	var spans []span
	for place := range b.free.candidates(1, true) {
		gap := place.Value.(span)
		if b.free.byStart[gap.end()] != nil {
			return fmt.Errorf("the free span %v is not joined to the next", gap)
		}
		spans = append(spans, gap)
	}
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
