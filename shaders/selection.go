package shaders

import (
	"iter"
	"math"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// A selection finds the k best elements of each line of an array. This file cuts the array into fields that fit a
// binding, and selection_rounds.go finds the best in each.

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
