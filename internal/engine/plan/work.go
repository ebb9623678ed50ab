package plan

import (
	"reflect"
	"slices"
	"sync"

	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
)

// Work is a list of steps that run as one job. Nothing is checked until it is planned.
type Work struct {
	// Timed asks for device time.
	Timed bool
	// RollBack undoes the writes to resident buffers and textures if any step traps.
	RollBack bool
	// Budget caps the total bytes of the outputs, if HasBudget.
	Budget    int64
	HasBudget bool

	steps      []step
	dispatches []kernelAndGrid
	args       []Arg
	transfers  []Transfer
	marks      marks
}

var works = sync.Pool{New: func() any { return new(Work) }}

// BorrowWork returns an empty Work, which spares a single call the allocations of its own.
func BorrowWork() *Work { return works.Get().(*Work) }

// GiveBack ends the use of a borrowed Work.
func (w *Work) GiveBack() {
	w.Reset()
	works.Put(w)
}

// step is a dispatch, or else the transfer at args.First.
type step struct {
	isTransfer bool
	// dispatch is the position of its kernel and grid.
	dispatch int32
	args     Span
}

type kernelAndGrid struct {
	kernel *programs.Kernel
	grid   Grid
}

// Span is a part of a slice that may still grow.
type Span struct {
	First, Count int32
}

func spanFrom[T any](list []T, first int) Span { return Span{int32(first), int32(len(list) - first)} }

func Part[T any](list []T, s Span) []T { return list[s.First : s.First+s.Count] }

// Dispatch adds a step that runs a kernel. Its arguments follow, through Bind.
func (w *Work) Dispatch(kernel *programs.Kernel, grid *Grid) {
	w.steps = append(w.steps, step{dispatch: int32(len(w.dispatches)), args: Span{First: int32(len(w.args))}})
	d := reuse.Append(&w.dispatches)
	d.kernel, d.grid = kernel, *grid
}

// Bind adds an argument to the dispatch that was added last.
func (w *Work) Bind(arg *Arg) {
	if !arg.IsBuffer() && arg.isIdleIn(w.dispatches[len(w.dispatches)-1].kernel) {
		return
	}
	*reuse.Append(&w.args) = *arg
	w.steps[len(w.steps)-1].args.Count++
}

// Transfer adds a step that moves bytes.
func (w *Work) Transfer(t *Transfer) {
	w.steps = append(w.steps, step{isTransfer: true, args: Span{int32(len(w.transfers)), 1}})
	*reuse.Append(&w.transfers) = *t
}

// hostSlices lists the caller's slices.
func (w *Work) hostSlices() (all [][]byte) {
	for i := range w.args {
		if host := w.args[i].Host; len(host) > 0 {
			all = append(all, host)
		}
	}
	for i := range w.transfers {
		if host := w.transfers[i].host; len(host) > 0 {
			all = append(all, host)
		}
	}
	return all
}

// Len counts the steps.
func (w *Work) Len() int { return len(w.steps) }

// Reset drops the steps, and with them every reference to the caller's memory.
func (w *Work) Reset() {
	w.steps, w.dispatches, w.args, w.transfers = w.steps[:0], reuse.Emptied(w.dispatches), reuse.Emptied(w.args), reuse.Emptied(w.transfers)
	w.marks = reuse.Emptied(w.marks)
}

// Mode is how an argument supplies a binding, or how the kernel reaches a buffer without one.
type Mode uint8

// The modes. The zero Mode is an argument that no constructor made.
const (
	In Mode = iota + 1
	Out
	InOut
	// Kept is an Out without a destination: the caller takes the bytes from the result.
	Kept
	Resident
	// ReachedToRead and ReachedToWrite declare a buffer that the kernel finds by its address.
	ReachedToRead
	ReachedToWrite
)

// Placement is where the kernel finds a host argument.
type Placement uint8

// The placements.
const (
	Automatic Placement = iota
	OnDevice
	InHostMemory
)

// Arg supplies one binding, or declares a reached buffer.
type Arg struct {
	Name      string
	Mode      Mode
	Placement Placement
	// IsValue tells one value from a slice of one element. A kernel sees no difference, so plans ignore it.
	IsValue bool
	// Zeroed clears a Resident argument first.
	Zeroed bool
	kind   argKind
	// misshapen says that AsTexture was called on what is no slice.
	misshapen bool
	// Windowed says that Host stands at WindowOffset in a zeroed buffer of WindowSize bytes.
	Windowed                 bool
	WindowOffset, WindowSize int64

	Element reflect.Type
	// Length is in bytes. It is negative if the count was, or if it overflowed.
	Length int64
	Host   []byte
	View   *resources.View
	// handle is one field for every kind but argBuffer, since arguments are copied often.
	handle any
}

func (a *Arg) returned() bool { return a.Mode == Out || a.Mode == InOut || a.Mode == Kept }

// isIdleIn reports whether the argument is for a texture or a sampler that the kernel never uses, and would come back unchanged.
func (a *Arg) isIdleIn(kernel *programs.Kernel) bool {
	return kernel != nil && a.Mode != Out && a.Mode != Kept && !a.Zeroed && slices.Contains(kernel.Program.Module.UnusedHandles, a.Name)
}

func (a *Arg) isReached() bool { return a.Mode == ReachedToRead || a.Mode == ReachedToWrite }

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
	Counts *resources.View
}

type transferKind uint8

const (
	transferWrite transferKind = iota + 1
	transferReplace
	transferRead
	transferCopy
	transferClear
	// The rest move texels.
	transferWriteTexels
	transferReadTexels
	transferWriteImage
	transferReadImage
	transferCopyToTexture
	transferCopyFromTexture
	transferCopyTexture
	transferClearTexture
	transferStartTexture
)

// Transfer moves bytes to, from or between buffers and textures. Its fields are private because resident.Transfer shares them.
type Transfer struct {
	kind   transferKind
	view   *resources.View
	source *resources.View
	offset int64
	host   []byte
	// element is the Go type of the data, which planning checks.
	element reflect.Type
	// ends is nil unless the transfer moves texels.
	ends *textureEnds
}

// fillsHost reports whether the transfer is an output of its work.
func (t *Transfer) fillsHost() bool {
	return t.kind == transferRead || t.kind == transferReadTexels || t.kind == transferReadImage
}

// The functions below fill a zero Transfer in place, which is faster than returning one.

// Write stores whole words at a byte offset.
func Write(t *Transfer, element reflect.Type, to *resources.View, offset int64, data []byte) {
	t.kind, t.element, t.view, t.offset, t.host = transferWrite, element, to, offset, data
}

// Replace stores data at the start and zeroes the rest.
func Replace(t *Transfer, element reflect.Type, to *resources.View, data []byte) {
	t.kind, t.element, t.view, t.host = transferReplace, element, to, data
}

// Read fills into from a byte offset.
func Read(t *Transfer, element reflect.Type, from *resources.View, offset int64, into []byte) {
	t.kind, t.element, t.view, t.offset, t.host = transferRead, element, from, offset, into
}

// Copy copies all of from to the start of to.
func Copy(t *Transfer, element reflect.Type, to, from *resources.View) {
	t.kind, t.element, t.view, t.source = transferCopy, element, to, from
}

// Clear zeroes a view.
func Clear(t *Transfer, element reflect.Type, view *resources.View) {
	t.kind, t.element, t.view = transferClear, element, view
}

// Views gives the buffers that a transfer names. Either may be nil.
func Views(t *Transfer) [2]*resources.View { return [2]*resources.View{t.view, t.source} }
