package engine

import (
	"reflect"
	"slices"
	"sync"
)

// Work is a list of steps that become one submission. Nothing is checked until it is planned.
type Work struct {
	// Timed asks for device time.
	Timed bool
	// RollBack undoes the writes to resident buffers if any step traps.
	RollBack bool
	// Budget caps the total bytes of the outputs, if HasBudget.
	Budget    int64
	HasBudget bool

	steps     []step
	args      []Arg
	transfers []Transfer
}

var works = sync.Pool{New: func() any { return new(Work) }}

// BorrowWork returns an empty Work, which spares a single call the allocations of its own.
func BorrowWork() *Work { return works.Get().(*Work) }

// GiveBack ends the use of a borrowed Work.
func (w *Work) GiveBack() {
	w.Reset()
	works.Put(w)
}

// step is a dispatch, or else the transfer at args.first.
type step struct {
	isTransfer bool
	kernel     *Kernel
	grid       Grid
	args       span
}

// span is a part of a slice that may still grow.
type span struct {
	first, count int32
}

func spanFrom[T any](list []T, first int) span { return span{int32(first), int32(len(list) - first)} }

func part[T any](list []T, s span) []T { return list[s.first : s.first+s.count] }

// Dispatch adds a step that runs a kernel. Its arguments follow, through Bind.
func (w *Work) Dispatch(kernel *Kernel, grid *Grid) {
	s := appendBlank(&w.steps)
	s.kernel, s.args.first = kernel, int32(len(w.args))
	s.grid = *grid
}

// Bind adds an argument to the dispatch that was added last.
func (w *Work) Bind(arg *Arg) {
	*appendBlank(&w.args) = *arg
	w.steps[len(w.steps)-1].args.count++
}

// Transfer adds a step that moves bytes.
func (w *Work) Transfer(t *Transfer) {
	s := appendBlank(&w.steps)
	s.isTransfer, s.args = true, span{int32(len(w.transfers)), 1}
	*appendBlank(&w.transfers) = *t
}

// Len counts the steps.
func (w *Work) Len() int { return len(w.steps) }

// Reset drops the steps, and with them every reference to the caller's memory.
func (w *Work) Reset() {
	w.steps, w.args, w.transfers = emptied(w.steps), emptied(w.args), emptied(w.transfers)
}

// appendBlank lengthens a list that is only ever shortened by emptied, and returns the new, zero element.
// Filling that in place is several times faster than having append copy a large struct from the stack.
func appendBlank[T any](list *[]T) *T {
	n := len(*list)
	if n == cap(*list) {
		*list = slices.Grow(*list, 1)
	}
	*list = (*list)[:n+1]
	return &(*list)[n]
}

func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

// Mode is how an argument supplies a binding.
type Mode uint8

// The modes. The zero Mode is an argument that no constructor made.
const (
	In Mode = iota + 1
	Out
	InOut
	// Kept is an Out without a destination: the caller takes the bytes from the result.
	Kept
	Resident
)

// Placement is where the kernel finds a host argument.
type Placement uint8

// The placements.
const (
	Automatic Placement = iota
	OnDevice
	InHostMemory
)

// Arg supplies one binding.
type Arg struct {
	Name      string
	Mode      Mode
	Placement Placement
	// Zeroed clears a Resident argument first.
	Zeroed bool
	// Windowed says that Host stands at WindowOffset in a zeroed buffer of WindowSize bytes.
	Windowed                 bool
	WindowOffset, WindowSize int64

	Element reflect.Type
	// Length is in bytes. It is negative if the count was, or if it overflowed.
	Length int64
	Host   []byte
	View   *View
}

func (a *Arg) returned() bool { return a.Mode == Out || a.Mode == InOut || a.Mode == Kept }

// GridKind is how a grid is given.
type GridKind uint8

// The kinds of grid. The zero GridKind is a grid that no constructor made.
const (
	Threads GridKind = iota + 1
	Groups
	FitOutputs
	Indirect
)

// Grid says how many workgroups run, and how often.
type Grid struct {
	Kind GridKind
	// Axes is how many sizes the caller gave.
	Axes       int
	Size       [3]int64
	Iterations int
	// Counts holds three workgroup counts at byte Size[0], for an Indirect grid.
	Counts *View
}

type transferKind uint8

const (
	transferWrite transferKind = iota + 1
	transferReplace
	transferRead
	transferCopy
	transferClear
)

// Transfer moves bytes to, from or between buffers. Its fields are private because resident.Transfer shares them.
type Transfer struct {
	kind   transferKind
	view   *View
	source *View
	offset int64
	host   []byte
}

// Write stores data at a byte offset.
func Write(to *View, offset int64, data []byte) Transfer {
	return Transfer{kind: transferWrite, view: to, offset: offset, host: data}
}

// Replace stores data at the start and zeroes the rest.
func Replace(to *View, data []byte) Transfer {
	return Transfer{kind: transferReplace, view: to, host: data}
}

// Read fills into from a byte offset.
func Read(from *View, offset int64, into []byte) Transfer {
	return Transfer{kind: transferRead, view: from, offset: offset, host: into}
}

// Copy copies all of from to the start of to.
func Copy(to, from *View) Transfer { return Transfer{kind: transferCopy, view: to, source: from} }

// Clear zeroes a view.
func Clear(view *View) Transfer { return Transfer{kind: transferClear, view: view} }
