package memory

import (
	linked "container/list"
	"iter"
	"math/bits"

	"github.com/vkcompute/vkcompute/internal/align"
)

// glance is how many gaps of one size class a hurried search looks at, which bounds its time.
const glance = 8

// gaps holds the free spans of a block, which never touch each other. Finding, taking and giving back a span take a
// time that does not grow with their number.
type gaps struct {
	// classes lists the spans by the bit length of their size. byStart and byEnd lead to the same elements.
	classes        [65]linked.List
	byStart, byEnd map[uint64]*linked.Element
}

func newGaps(size uint64) *gaps {
	g := &gaps{byStart: map[uint64]*linked.Element{}, byEnd: map[uint64]*linked.Element{}}
	g.add(span{0, size})
	return g
}

func (g *gaps) add(s span) {
	if s.size > 0 {
		place := g.classes[bits.Len64(s.size)].PushFront(s)
		g.byStart[s.offset], g.byEnd[s.end()] = place, place
	}
}

func (g *gaps) remove(place *linked.Element) span {
	s := place.Value.(span)
	g.classes[bits.Len64(s.size)].Remove(place)
	delete(g.byStart, s.offset)
	delete(g.byEnd, s.end())
	return s
}

// candidates yields gaps that may hold size bytes, the smaller classes first. It leaves none out if thorough is set.
func (g *gaps) candidates(size uint64, thorough bool) iter.Seq[*linked.Element] {
	return func(yield func(*linked.Element) bool) {
		for class := bits.Len64(size); class < len(g.classes); class++ {
			for place, seen := g.classes[class].Front(), 0; place != nil && (thorough || seen < glance); place, seen = place.Next(), seen+1 {
				if !yield(place) {
					return
				}
			}
		}
	}
}

// take reserves a span at the start of a gap.
func (g *gaps) take(size, alignment uint64, thorough bool) (span, bool) {
	for place := range g.candidates(size, thorough) {
		gap := place.Value.(span)
		if taken := (span{align.Up(gap.offset, alignment), size}); taken.end() <= gap.end() {
			g.remove(place)
			g.add(span{gap.offset, taken.offset - gap.offset})
			g.add(span{taken.end(), gap.end() - taken.end()})
			return taken, true
		}
	}
	return span{}, false
}

// give returns a span, and joins it to its free neighbours.
func (g *gaps) give(s span) {
	if after := g.byStart[s.end()]; after != nil {
		s.size += g.remove(after).size
	}
	if before := g.byEnd[s.offset]; before != nil {
		gap := g.remove(before)
		s = span{gap.offset, gap.size + s.size}
	}
	g.add(s)
}
