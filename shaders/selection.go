package shaders

import (
	"iter"
	"math"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// A selection finds the k best elements of each line of an array, as a tournament does. It deals a line out to heats,
// and finds the winner of each. An element can be among the k best only if the winner of its heat is among the k best
// winners. So with about sqrt(k × length) heats, one pass over the line leaves two small sets to be put in order: the
// winners, and then the members of k heats. The work does not depend on the values.

// playoffStretch is how many candidates an invocation of playoff.wesl writes.
const playoffStretch = 4

// ranking says which elements are the best.
type ranking struct {
	greatest, nanIsWorst bool
}

// selection is what to look for in each line.
type selection struct {
	e element
	ranking
	k int
}

// candidateBytes is the size of a Candidate in candidates.wesl.
func candidateBytes(e element) int { return 2 * plainBits(e).bytes }

// push fills a push constant that starts with the arguments of rank in candidates.wesl.
func (s selection) push(name string, members ...int) vkcompute.Arg {
	var flip, nanKey int
	if s.greatest {
		flip = math.MaxUint32
	}
	if s.nanIsWorst {
		nanKey = math.MaxUint32
	}
	return push(name, append([]int{flip, nanKey}, members...)...)
}

// lines is the shape of an array of slabs. A slab holds inSlab lines of one length, interleaved.
type lines struct {
	slabs, length, inSlab int
}

func (l lines) count() int { return l.slabs * l.inSlab }

func (l lines) size() int { return l.count() * l.length }

// field is elements that a selection chooses from, and that fit a binding.
type field struct {
	lines
	elements window
}

// candidates is a list with the same number for each line.
type candidates struct {
	lines
	list *resident.Buffer[byte]
}

func (s selection) newCandidates(shape lines, length int) candidates {
	shape.length = length
	return candidates{shape, uncleared[byte](shape.size() * candidateBytes(s.e))}
}

// noCandidates is for a binding that a dispatch does not read.
func (s selection) noCandidates() *resident.Buffer[byte] { return uncleared[byte](candidateBytes(s.e)) }

func (p *plan) heatsVariant(e element) variant {
	return variant{file: "heats", entry: "heats"}.choosing(e).with("UNROLL", p.heatUnroll)
}

func (p *plan) shortlistVariant(e element) variant {
	return variant{file: "shortlist", entry: "shortlist"}.choosing(e).with("ITEMS", p.shortlistItems)
}

func playoffVariant(e element) variant {
	return variant{file: "playoff", entry: "playoff"}.comparing(plainBits(e)).with("STRETCH", playoffStretch)
}

func winnersVariant(entry string, e element) variant {
	if entry != "with_elements" || e.bytes > 2 {
		e = plainBits(e)
	}
	return variant{file: "winners", entry: entry}.choosing(e)
}

// choosing sets the type of the elements in field.wesl.
func (v variant) choosing(e element) variant {
	switch e {
	case f16:
		v = v.with("HALF_INFINITY", 0x7c00)
	case bf16:
		v = v.with("HALF_INFINITY", 0x7f80)
	}
	return v.comparing(e)
}

// plainBits gives the type that stands for all whose keys are as long, in kernels that make no keys.
func plainBits(e element) element {
	if e.bytes == 8 {
		return u64
	}
	return u32
}

// selectionVariants lists what [plan.best] and [plan.join] may dispatch.
func (p *plan) selectionVariants(e element) []variant {
	return []variant{p.heatsVariant(e), p.shortlistVariant(e), playoffVariant(e)}
}

// span is the indices from first on.
type span struct{ first, length int }

// spans cuts n indices into spans of the given length, and a shorter last one.
func spans(n, length int) iter.Seq[span] {
	return func(yield func(span) bool) {
		for first := 0; first < n && yield(span{first, min(length, n-first)}); {
			first += length
		}
	}
}

// fieldsOf cuts some slabs of src into fields, by the index in the line. More than one slab must fit a single field.
func (p *plan) fieldsOf(s selection, src *resident.Buffer[byte], shape lines, slabs span) iter.Seq2[int, field] {
	return func(yield func(int, field) bool) {
		for part := range spans(shape.length, p.fieldSize(s.e)/shape.inSlab) {
			f := field{lines: lines{slabs.length, part.length, shape.inSlab}}
			f.elements = windowOf(src, s.e, (slabs.first*shape.length+part.first)*shape.inSlab, f.size())
			if !yield(part.first, f) {
				return
			}
		}
	}
}

// selectFrom finds the winners in src, for as many slabs at a time as fit a field. Each line has k, in order.
func (p *plan) selectFrom(s selection, src *resident.Buffer[byte], shape lines) iter.Seq2[span, candidates] {
	return func(yield func(span, candidates) bool) {
		for slabs := range spans(shape.slabs, max(p.fieldSize(s.e)/(shape.length*shape.inSlab), 1)) {
			var winners candidates
			for firstIndex, f := range p.fieldsOf(s, src, shape, slabs) {
				winners = p.join(s, winners, p.best(s, f), firstIndex)
			}
			if !yield(slabs, winners) {
				return
			}
		}
	}
}

// best gives the k best of each line in order, or all if there are fewer. Unless k is 1, a slab must be one line.
func (p *plan) best(s selection, f field) candidates {
	if s.k = min(s.k, f.length); s.k == 1 {
		return p.heats(s, f, 1)
	}
	// Heats must be large enough to pay for their own pass, and for putting two sets in order.
	const smallestHeat = 4
	heats := p.heatCount(s, f.lines)
	if tile := p.shortlistTile(); f.length < smallestHeat*heats || f.length <= tile && f.size() < p.manyEntrants {
		return p.narrow(s, f, entrants{kind: elementEntrants, count: f.length})
	}
	winners := p.narrow(s, f, listed(p.heats(s, f, heats)))
	return p.narrow(s, f, entrants{kind: memberEntrants, count: s.k * ceilDiv(f.length, heats), list: winners.list, heats: heats})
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
func (p *plan) heats(s selection, f field, heats int) candidates {
	// Adjacent invocations should read adjacent memory, of at least this many entrants.
	const leastColumns = 8
	from := candidates{f.lines, s.noCandidates()}
	for isFirst := 1; isFirst == 1 || from.length > heats; isFirst = 0 {
		size := ceilDiv(from.length, heats)
		split := ceilDiv(size, p.heatSize)
		if split > 1 && from.size() < p.manyEntrants {
			// Few invocations wait for each read in turn, so the rounds that are needed should be equally deep.
			rounds := math.Ceil(math.Log(float64(size)) / math.Log(float64(p.heatSize)))
			split = max(split, size/int(math.Ceil(math.Pow(float64(size), 1/rounds))))
		}
		if size > 2*leastColumns {
			split = max(split, ceilDiv(leastColumns, heats*f.inSlab))
		}
		to := s.newCandidates(f.lines, heats*split)
		p.dispatch(p.heatsVariant(s.e), ceilDiv(to.size(), p.width),
			s.push("round", isFirst, f.elements.at, f.slabs, from.length*f.inSlab, f.inSlab, to.length*f.inSlab),
			bind("elements", f.elements.buffer), bind("candidates", from.list), bind("winners", to.list))
		from = to
	}
	return from
}

// entrantKind is what a shortlist is drawn from. The values are those of shortlist.wesl.
type entrantKind int

const (
	elementEntrants entrantKind = iota
	candidateEntrants
	memberEntrants
)

// entrants is count for each line of a field: its elements, a list of candidates, or the members of those heats that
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
func (p *plan) narrow(s selection, f field, from entrants) candidates {
	tile := p.shortlistTile()
	kept := p.shortlist(s, f, from)
	// A shortlist sorts afresh, which pays only if it drops most of its entrants or ends the job.
	for kept.length > s.k && (8*s.k <= tile || kept.length <= tile) {
		from = listed(kept)
		kept = p.shortlist(s, f, from)
	}
	for run := min(s.k, tile); kept.length > run; run = min(2*run, s.k) {
		kept = p.playoff(s, pairing{left: kept, right: kept, count: kept.length, run: run, rightAt: run})
	}
	return kept
}

// keptOf counts what is left of n if only the first few of each part are kept.
func keptOf(n, part, few int) int { return n/part*few + min(n%part, few) }

// shortlist gives a sorted run for each part of a line's entrants, with up to k of them.
func (p *plan) shortlist(s selection, f field, from entrants) candidates {
	// Short lines share a workgroup, once there are this many of those.
	const busyGroups = 128
	tile := p.shortlistTile()
	partBits, partsInLine := bitsFor(min(from.count, tile)), ceilDiv(from.count, tile)
	parts := min(tile>>partBits, ceilDiv(f.slabs, busyGroups))
	to := s.newCandidates(f.lines, keptOf(from.count, tile, min(s.k, tile)))
	if from.list == nil {
		from.list = s.noCandidates()
	}
	p.dispatch(p.shortlistVariant(s.e), ceilDiv(f.slabs, parts)*partsInLine,
		s.push("round", int(from.kind), f.elements.at, f.slabs, f.length, from.count, from.heats, s.k,
			partBits, min(bitsFor(s.k), partBits), parts, partsInLine, to.length),
		bind("elements", f.elements.buffer), bind("candidates", from.list), bind("kept", to.list))
	return to
}

// pairing is the sorted runs of a playoff, as Round in playoff.wesl describes them.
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

// join merges the best of the fields so far with those of the next, whose lines go on from firstIndex.
// No field may be longer than the first.
func (p *plan) join(s selection, sofar, next candidates, firstIndex int) candidates {
	if firstIndex == 0 {
		return next
	}
	return p.playoff(s, pairing{left: sofar, right: next, count: sofar.length + next.length, run: sofar.length, rightFirstIndex: firstIndex})
}

// results is where winners.wesl writes, and the field that it takes values from. An entry point uses only some of it.
type results struct {
	indices, values window
	field           field
	firstIndex      int
}

func (s selection) pushResults(count int, to results) vkcompute.Arg {
	return s.push("results", count, s.k, to.indices.at, to.values.at, to.field.elements.at, to.field.length, to.firstIndex)
}

func (p *plan) report(entry string, s selection, winners candidates, to results) {
	args := []vkcompute.Arg{s.pushResults(winners.size(), to), bind("winners", winners.list), bind("indices", to.indices.buffer)}
	if to.values.buffer != nil {
		args = append(args, bind("values", to.values.buffer))
	}
	if to.field.elements.buffer != nil {
		args = append(args, bind("elements", to.field.elements.buffer))
	}
	p.dispatch(winnersVariant(entry, s.e), ceilDiv(winners.size(), p.width), args...)
}
