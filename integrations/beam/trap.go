package vkbeam

import (
	"context"
	"errors"
	"slices"
	"sort"

	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// DeadLetter is an element that has no result, because the kernel trapped on it.
type DeadLetter[In any] struct {
	Value In
	Trap  Trap
}

// Trap is a [trapsidecar.Error] in a form that Beam can encode. It comes from a run with no other element.
type Trap struct {
	Kind trapsidecar.Kind
	// Tag is the text given to trap or assert, or else a short name of the Kind.
	Tag string
	// File, Line and Column are empty where the place is not known.
	File         string
	Line, Column int
	// Address is the value that the kernel gave to trap, or the index that was out of bounds.
	Address uint32
	// Message is the error's whole text.
	Message string
}

func newTrap(e *trapsidecar.Error) Trap {
	return Trap{Kind: e.Kind, Tag: e.Tag, File: e.File, Line: e.Line, Column: e.Column, Address: e.Address, Message: e.Error()}
}

// compute gives each element of a batch a result or a trap.
func (w *worker) compute(ctx context.Context, b *batch) error {
	b.makeOutput()
	return w.settle(ctx, b, 0, b.count)
}

// settle computes the elements [from, to). A run that traps gives no results, so it is cut into parts, which run in turn.
// An element is blamed only when it traps by itself.
//
// One cut is in the middle, so an element runs at most 1 + log2(n) times, rounded up, and a batch fewer than 2n times.
// Two more set apart the element that the trap points at, so that each trap usually costs four runs at most.
func (w *worker) settle(ctx context.Context, b *batch, from, to int) error {
	err := w.run(ctx, b, b.part(from, to))
	trap, trapped := errors.AsType[*trapsidecar.Error](err)
	tooLarge := errors.Is(err, vkerr.ErrOutOfMemory) || errors.As(err, new(*vkerr.LimitError))
	switch alone := to-from == 1; {
	case trapped && alone:
		b.trapped = append(b.trapped, trappedElement{from, newTrap(trap)})
		return nil
	case alone || !trapped && !tooLarge:
		return err
	}
	cuts := []int{from, (from + to) / 2, to}
	if trapped {
		suspect := min(b.elementOfLane(from, int(trap.Lane)), to-1)
		cuts = append(cuts, suspect, suspect+1)
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i, end := range cuts[1:] {
		if err := w.settle(ctx, b, cuts[i], end); err != nil {
			return err
		}
	}
	return nil
}

// elementOfLane guesses which element an invocation worked on, in a part that starts at from.
func (b *batch) elementOfLane(from, lane int) int {
	switch p := b.plan; {
	case p.Grid == GroupPerElement:
		return from + lane/p.GroupWidth
	case p.Grid == ThreadPerEntry && p.In.IsSlice:
		offset := b.inputAt(from) + lane*p.EntryBytes
		return sort.Search(b.count, func(i int) bool { return b.inputAt(i+1) > offset })
	}
	return from + lane
}
