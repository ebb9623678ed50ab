package shaders

import (
	"iter"
	"math"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// A selection finds the k best elements of each line of an array: a row for TopK, a run along the axis for ArgMax, and
// one query's scores for Nearest. This file cuts the array into sections that fit a binding, and selection_rounds.go
// finds the best in each.
//
// Between dispatches an element is a candidate, which is its index in the line and a key that orders it. The winners of
// a line are its k best candidates.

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

// candidateBytes is the size of a Candidate in selection_candidates.wesl.
func candidateBytes(e element) int { return 2 * plainBits(e).bytes }

// push fills a push constant that starts with the arguments of rank in selection_candidates.wesl.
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

// lines is an array of the shape {slabs, length, inSlab}, seen as lines along its middle axis. So a slab holds inSlab
// lines, interleaved.
type lines struct {
	slabs, length, inSlab int
}

func (l lines) count() int { return l.slabs * l.inSlab }

func (l lines) size() int { return l.count() * l.length }

// section is a part of the array that fits a binding: some whole slabs, or a range of indices in the lines of one.
type section struct {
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
	return variant{file: "selection_heats", entry: "heats"}.choosing(e).with("UNROLL", p.heatUnroll)
}

func (p *plan) shortlistVariant(e element) variant {
	return variant{file: "selection_shortlist", entry: "shortlist"}.choosing(e).with("ITEMS", p.shortlistItems)
}

func playoffVariant(e element) variant {
	return variant{file: "selection_playoff", entry: "playoff"}.comparing(plainBits(e)).with("STRETCH", playoffStretch)
}

// reporter is an entry point of selection_winners.wesl.
type reporter string

const (
	indicesAlone reporter = "indices_alone"
	withElements reporter = "with_elements"
	withFloats   reporter = "with_floats"
	fromSorted   reporter = "from_sorted"
)

// winnersVariant depends only on the size of the elements that it moves, if any.
func winnersVariant(entry reporter, e element) variant {
	if entry != withElements || e.bytes > 2 {
		e = plainBits(e)
	}
	return variant{file: "selection_winners", entry: string(entry)}.choosing(e)
}

// choosing sets the type of the elements in selection_section.wesl.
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

// sectionsOf cuts some slabs of src into sections, by the index in the line. More than one slab must fit a single section.
func (p *plan) sectionsOf(s selection, src *resident.Buffer[byte], shape lines, slabs piece) iter.Seq2[int, section] {
	return func(yield func(int, section) bool) {
		for part := range piecesUpTo(p.sectionSize(s.e)/shape.inSlab, shape.length, 1) {
			f := section{lines: lines{slabs.length, part.length, shape.inSlab}}
			f.elements = windowOf(src, s.e, (slabs.from*shape.length+part.from)*shape.inSlab, f.size())
			if !yield(part.from, f) {
				return
			}
		}
	}
}

// selectFrom finds the winners in src, for as many slabs at a time as fit a section. Each line has k, in order.
func (p *plan) selectFrom(s selection, src *resident.Buffer[byte], shape lines) iter.Seq2[piece, candidates] {
	return func(yield func(piece, candidates) bool) {
		for slabs := range piecesUpTo(max(p.sectionSize(s.e)/(shape.length*shape.inSlab), 1), shape.slabs, 1) {
			var winners candidates
			for firstIndex, f := range p.sectionsOf(s, src, shape, slabs) {
				winners = p.join(s, winners, p.best(s, f), firstIndex)
			}
			if !yield(slabs, winners) {
				return
			}
		}
	}
}

// results is where selection_winners.wesl writes, and the section that it takes values from. An entry point uses only some of it.
type results struct {
	indices, values window
	section         section
	firstIndex      int
}

func (s selection) pushResults(count int, to results) vkcompute.Arg {
	return s.push("results", count, s.k, to.indices.at, to.values.at, to.section.elements.at, to.section.length, to.firstIndex)
}

// report turns winners into the caller's results.
func (p *plan) report(entry reporter, s selection, winners candidates, to results) {
	args := []vkcompute.Arg{s.pushResults(winners.size(), to), bind("winners", winners.list), bind("indices", to.indices.buffer)}
	if to.values.buffer != nil {
		args = append(args, bind("values", to.values.buffer))
	}
	if to.section.elements.buffer != nil {
		args = append(args, bind("elements", to.section.elements.buffer))
	}
	p.dispatch(winnersVariant(entry, s.e), ceilDiv(winners.size(), p.width), args...)
}
