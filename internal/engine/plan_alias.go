package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/vkerr"
)

// aliases finds host slices that several arguments share. The same slice in two dispatches is one value, so that the
// later sees what the earlier wrote. Any other overlap that would show stale bytes, or lose some, is refused.
type aliases struct {
	reads, writes []hostRange
	// chainOf gives each of the work's arguments its chain.
	chainOf []int32
	chains  []chain
}

// chain is the state of one host slice as the steps go by.
type chain struct {
	value valueID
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

// find fills in the chains, or returns an error and its step.
func (a *aliases) find(work *Work) (int, error) {
	a.collect(work)
	slices.SortFunc(a.reads, compareRanges)
	slices.SortFunc(a.writes, compareRanges)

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

	for i, r := range a.reads {
		if i > 0 && r.same(a.reads[i-1]) {
			a.chainOf[r.arg] = a.chainOf[a.reads[i-1].arg]
		}
		for len(distinct) > 0 && distinct[0].end <= r.start {
			distinct = distinct[1:]
		}
		for _, w := range distinct {
			if w.start >= r.end {
				break
			}
			if r.same(w) {
				a.chainOf[r.arg] = a.chainOf[w.arg]
			} else if w.step < r.step {
				return int(r.step), overlapError(work, r, fmt.Sprintf("an output of step %d", w.step))
			}
		}
	}
	return 0, nil
}

func (a *aliases) collect(work *Work) {
	a.reads, a.writes, a.chainOf, a.chains = a.reads[:0], a.writes[:0], a.chainOf[:0], a.chains[:0]
	for i := range work.steps {
		s := &work.steps[i]
		if s.isTransfer {
			t := &work.transfers[s.args.first]
			a.note(t.host, i, -1, t.kind != transferRead, t.kind == transferRead)
			continue
		}
		for j := s.args.first; j < s.args.first+s.args.count; j++ {
			a.chainOf, a.chains = append(a.chainOf, j), append(a.chains, chain{noValue, -1})
			arg, chained := &work.args[j], j
			if arg.Windowed {
				chained = -1
			}
			a.note(arg.Host, i, chained, arg.Mode != Out, arg.Mode != In)
		}
	}
}

func (a *aliases) note(host []byte, step int, arg int32, read, written bool) {
	if len(host) == 0 {
		return
	}
	r := hostRange{address(host), address(host) + uintptr(len(host)), int32(step), arg}
	if read {
		a.reads = append(a.reads, r)
	}
	if written {
		a.writes = append(a.writes, r)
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
