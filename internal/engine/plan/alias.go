package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

// aliases finds host slices that several arguments share. The same slice in two dispatches is one value, so that the
// later sees what the earlier wrote. Any other overlap that would show stale bytes, or lose some, is refused.
type aliases struct {
	reads, writes []hostRange
	// chainOf gives each of the work's arguments its chain.
	chainOf []int32
	chains  []chain
	// minima is a binary tree over the steps of the writes, with its root at 1. It is built on first need.
	minima []int32
	// looks counts the pairs of writes or minima that reads have been compared with, which a test bounds.
	looks int

	hasImages bool
	images    imageAliases
}

// chain is the state of one host slice as the steps go by.
type chain struct {
	value valueID
	// texture holds the same texels as value, if some step has needed them so.
	texture valueID
	// An image has the texture that last wrote it, and the format in which value and texture hold its pixels, or 0.
	written valueID
	format  texture.Format
	// result is the position of the result that goes into the slice, or -1.
	result int
}

type hostRange struct {
	start, end uintptr
	step       int32
	// arg is the position of an argument that can be chained, or -1.
	arg int32
}

func (r hostRange) same(other hostRange) bool {
	return r.start == other.start && r.end == other.end && r.arg >= 0 && other.arg >= 0
}

func compareRanges(a, b hostRange) int {
	if a.start != b.start {
		return cmp.Compare(a.start, b.start)
	}
	return cmp.Or(cmp.Compare(a.end, b.end), cmp.Compare(a.step, b.step))
}

// sortRanges is quick for the usual ranges, which are parts of one slice in order.
func sortRanges(ranges []hostRange) {
	for i := 1; i < len(ranges); i++ {
		if ranges[i].start <= ranges[i-1].start {
			slices.SortFunc(ranges, compareRanges)
			return
		}
	}
}

// find fills in chainOf, or returns an error and its step.
func (a *aliases) find(work *Work) (int, error) {
	a.collect(work)
	sortRanges(a.reads)
	sortRanges(a.writes)

	// Leave the first step's range for each slice that is written.
	distinct := a.writes[:0]
	var previous hostRange
	for i, w := range a.writes {
		switch {
		case i == 0 || previous.end <= w.start:
			distinct = append(distinct, w)
		case w.same(previous) && w.step != previous.step:
			a.chainOf[w.arg] = a.chainOf[previous.arg]
		default:
			return int(w.step), overlapError(work, w, fmt.Sprintf("another output, of step %d", previous.step))
		}
		previous = w
	}
	a.writes, a.minima, a.looks = distinct, a.minima[:0], 0

	for i, r := range a.reads {
		if i > 0 && r.same(a.reads[i-1]) {
			a.chainOf[r.arg] = a.chainOf[a.reads[i-1].arg]
		}
		for len(distinct) > 0 && distinct[0].end <= r.start {
			distinct = distinct[1:]
		}
		if len(distinct) == 0 || distinct[0].start >= r.end {
			continue
		}
		if w := distinct[0]; r.same(w) {
			a.chainOf[r.arg] = a.chainOf[w.arg]
		} else if step := a.earliestWrite(distinct, r.end); step < r.step {
			return int(r.step), overlapError(work, r, fmt.Sprintf("an output of step %d", step))
		}
	}
	if a.hasImages {
		return a.findImages(work)
	}
	return 0, nil
}

// earliestWrite gives the lowest step among the ranges that start before end, in a tail of a.writes.
// Many steps may read one slice that many others write in parts, so it asks a tree of minima.
func (a *aliases) earliestWrite(tail []hostRange, end uintptr) int32 {
	n := len(a.writes)
	if len(a.minima) == 0 {
		a.minima = slices.Grow(a.minima, 2*n)[:2*n]
		for i, w := range a.writes {
			a.minima[n+i] = w.step
		}
		for i := n - 1; i > 0; i-- {
			a.minima[i] = min(a.minima[2*i], a.minima[2*i+1])
		}
	}
	count := sort.Search(len(tail), func(i int) bool { return tail[i].start >= end })
	earliest := int32(math.MaxInt32)
	for from, to := 2*n-len(tail), 2*n-len(tail)+count; from < to; from, to = (from+1)/2, to/2 {
		earliest = min(earliest, a.minima[from], a.minima[to-1])
		a.looks++
	}
	return earliest
}

func (a *aliases) collect(work *Work) {
	a.reads, a.writes, a.chainOf = a.reads[:0], a.writes[:0], a.chainOf[:0]
	a.hasImages = false
	for i := range work.steps {
		s := &work.steps[i]
		if s.isTransfer {
			t := &work.transfers[s.args.First]
			written := t.fillsHost()
			if a.note(t.host, i, -1, !written, written); t.hasImage() {
				a.hasImages = true
			}
			continue
		}
		for j := s.args.First; j < s.args.First+s.args.Count; j++ {
			a.chainOf = append(a.chainOf, j)
			arg, chained := &work.args[j], j
			if arg.Windowed {
				chained = -1
			}
			a.note(arg.Host, i, chained, arg.Mode != Out, arg.Mode != In)
			if arg.kind == argImage {
				a.hasImages = true
			}
		}
	}
}

// startChains comes before the steps are resolved, which a plan from the memo never needs.
func (a *aliases) startChains() {
	a.chains = slices.Grow(a.chains[:0], len(a.chainOf))[:len(a.chainOf)]
	for i := range a.chains {
		a.chains[i] = chain{value: noValue, texture: noValue, result: -1}
	}
}

func (a *aliases) note(host []byte, step int, arg int32, read, written bool) {
	if len(host) == 0 {
		return
	}
	start := rawbytes.Address(host)
	if read {
		a.reads = append(a.reads, hostRange{start, start + uintptr(len(host)), int32(step), arg})
	}
	if written {
		a.writes = append(a.writes, hostRange{start, start + uintptr(len(host)), int32(step), arg})
	}
}

func overlapError(work *Work, r hostRange, other string) error {
	name := "slice"
	if r.arg >= 0 {
		name = work.args[r.arg].Name
	}
	return &vkerr.ArgumentError{Name: name, Problem: "its memory overlaps " + other,
		Fix: "give each output its own memory; pass data between steps in the very same slice, or in a resident.Temp"}
}
