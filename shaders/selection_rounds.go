package shaders

import (
	"math"

	"github.com/vkcompute/vkcompute/resident"
)

// Three kernels find the k best of a line. They are named as in a tournament, and what one reads are its entrants.
//
//   - heats puts element i into group i mod n, called a heat, and keeps the best of each.
//   - shortlist cuts the entrants into tiles, and keeps the k best of each tile as a sorted run.
//   - playoff merges such runs in pairs, and keeps the k best of each pair.
//
// An element can be among the k best only if the best of its heat is among the k best of those. So with about
// sqrt(k × length) heats, one pass over the line leaves two small sets to be put in order: the best of each heat, and
// then the members of k heats. The work does not depend on the values.

// playoffStretch is how many candidates an invocation of selection_playoff.wesl writes.
const playoffStretch = 4

// best gives the k best of each line in order, or all if there are fewer. Unless k is 1, a slab must be one line.
func (p *plan) best(s selection, part section) candidates {
	if s.k = min(s.k, part.length); s.k == 1 {
		return p.heats(s, part, 1)
	}
	// Heats must be large enough to pay for their own pass, and for putting two sets in order.
	const smallestHeat = 4
	heats := p.heatCount(s, part.lines)
	if tile := p.shortlistTile(); part.length < smallestHeat*heats || part.length <= tile && part.size() < p.manyEntrants {
		return p.narrow(s, part, entrants{kind: elementEntrants, count: part.length})
	}
	winners := p.narrow(s, part, listed(p.heats(s, part, heats)))
	return p.narrow(s, part, entrants{kind: memberEntrants, count: s.k * ceilDiv(part.length, heats), list: winners.list, heats: heats})
}

// heatCount gives a power of two, which is at least k.
func (p *plan) heatCount(s selection, shape lines) int {
	balanced := 1 << bitsFor(int(math.Sqrt(float64(s.k)*float64(shape.length))))
	// Where the device has room for more winners, and two shortlists can narrow them down, small heats save dispatches.
	const smallHeat, spareGroups = 16, 64
	tile := p.shortlistTile()
	affordable := min(shape.length/smallHeat, spareGroups*tile/shape.slabs, tile*tile/(4*s.k))
	return max(balanced, 1<<bitsFor(affordable+1)/2)
}

// heats gives the winner of each heat of each line. An element's heat is its index modulo their number.
func (p *plan) heats(s selection, part section, heats int) candidates {
	// Adjacent invocations should read adjacent memory, of at least this many entrants.
	const leastColumns = 8
	from := candidates{part.lines, s.noCandidates()}
	for isFirst := 1; isFirst == 1 || from.length > heats; isFirst = 0 {
		size := ceilDiv(from.length, heats)
		split := ceilDiv(size, p.heatSize)
		if split > 1 && from.size() < p.manyEntrants {
			// Few invocations wait for each read in turn, so the rounds that are needed should be equally deep.
			rounds := math.Ceil(math.Log(float64(size)) / math.Log(float64(p.heatSize)))
			split = max(split, size/int(math.Ceil(math.Pow(float64(size), 1/rounds))))
		}
		if size > 2*leastColumns {
			split = max(split, ceilDiv(leastColumns, heats*part.inSlab))
		}
		to := s.newCandidates(part.lines, heats*split)
		p.dispatch(p.heatsVariant(s.e), ceilDiv(to.size(), p.width),
			s.push("round", isFirst, part.elements.at, part.slabs, from.length*part.inSlab, part.inSlab, to.length*part.inSlab),
			bind("elements", part.elements.buffer), bind("candidates", from.list), bind("winners", to.list))
		from = to
	}
	return from
}

// entrantKind is what a shortlist is drawn from. The values are those of selection_shortlist.wesl.
type entrantKind int

const (
	elementEntrants entrantKind = iota
	candidateEntrants
	memberEntrants
)

// entrants is count for each line of a section: its elements, a list of candidates, or the members of those heats that
// the candidates in the list have won.
type entrants struct {
	kind         entrantKind
	count, heats int
	list         *resident.Buffer[byte]
}

func listed(c candidates) entrants {
	return entrants{kind: candidateEntrants, count: c.length, list: c.list}
}

// narrow gives the k best entrants of each line, in order.
func (p *plan) narrow(s selection, part section, from entrants) candidates {
	tile := p.shortlistTile()
	kept := p.shortlist(s, part, from)
	// A shortlist sorts afresh, which pays only if it drops most of its entrants or ends the job.
	for kept.length > s.k && (8*s.k <= tile || kept.length <= tile) {
		from = listed(kept)
		kept = p.shortlist(s, part, from)
	}
	for run := min(s.k, tile); kept.length > run; run = min(2*run, s.k) {
		kept = p.playoff(s, pairing{left: kept, right: kept, count: kept.length, run: run, rightAt: run})
	}
	return kept
}

// keptOf counts what is left of n if only the first few of each part are kept.
func keptOf(n, part, few int) int { return n/part*few + min(n%part, few) }

// shortlist gives a sorted run for each part of a line's entrants, with up to k of them.
func (p *plan) shortlist(s selection, part section, from entrants) candidates {
	// Short lines share a workgroup, once there are this many of those.
	const busyGroups = 128
	tile := p.shortlistTile()
	partBits, partsInLine := bitsFor(min(from.count, tile)), ceilDiv(from.count, tile)
	parts := min(tile>>partBits, ceilDiv(part.slabs, busyGroups))
	to := s.newCandidates(part.lines, keptOf(from.count, tile, min(s.k, tile)))
	if from.list == nil {
		from.list = s.noCandidates()
	}
	p.dispatch(p.shortlistVariant(s.e), ceilDiv(part.slabs, parts)*partsInLine,
		s.push("round", int(from.kind), part.elements.at, part.slabs, part.length, from.count, from.heats, s.k,
			partBits, min(bitsFor(s.k), partBits), parts, partsInLine, to.length),
		bind("elements", part.elements.buffer), bind("candidates", from.list), bind("kept", to.list))
	return to
}

// pairing is the sorted runs of a playoff, as Round in selection_playoff.wesl describes them.
type pairing struct {
	left, right                          candidates
	count, run, rightAt, rightFirstIndex int
}

// playoff merges each pair of runs into one, of up to k.
func (p *plan) playoff(s selection, runs pairing) candidates {
	pairs, keptInPair := ceilDiv(runs.count, 2*runs.run), min(2*runs.run, s.k)
	to := s.newCandidates(runs.left.lines, keptOf(runs.count, 2*runs.run, keptInPair))
	p.dispatch(playoffVariant(s.e), ceilDiv(to.count()*pairs*ceilDiv(keptInPair, playoffStretch), p.width),
		push("round", to.count(), runs.count, runs.run, pairs, keptInPair, to.length,
			runs.left.length, runs.right.length, runs.rightAt, runs.rightFirstIndex),
		bind("left", runs.left.list), bind("right", runs.right.list), bind("kept", to.list))
	return to
}

// join merges the best of the sections so far with those of the next, whose lines go on from firstIndex.
// No section may be longer than the first.
func (p *plan) join(s selection, sofar, next candidates, firstIndex int) candidates {
	if firstIndex == 0 {
		return next
	}
	return p.playoff(s, pairing{left: sofar, right: next, count: sofar.length + next.length, run: sofar.length, rightFirstIndex: firstIndex})
}
