package plan

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"sort"

	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Swap puts a slice, a buffer, an image or a texture in the place of another, for one replay. The zero Swap is refused.
type Swap struct {
	isSlice, isBuffer bool
	oldHost, newHost  []byte
	oldView, newView  *resources.View
	// textures and images hold the old one and the new, if they are what is swapped.
	textures *[2]*resources.Texture
	images   *[2]image.Image
	// err is what was wrong when the swap was made.
	err error
}

// Swaps is a list of swaps that the caller keeps as a type of its own.
type Swaps struct {
	Len int
	At  func(i int) Swap
}

// SwapSlice also moves every slice that lies within old to the same place in other.
func SwapSlice(old, other []byte, err error) Swap {
	return Swap{isSlice: true, oldHost: old, newHost: other, err: err}
}

func SwapBuffer(old, other *resources.View) Swap {
	return Swap{isBuffer: true, oldView: old, newView: other}
}

func swapError(fix, format string, args ...any) error {
	return &vkerr.ArgumentError{Name: "swap", Problem: fmt.Sprintf(format, args...), Fix: fix}
}

// extent is a range of host memory that a plan uses. Those of one plan are in order, and do not overlap.
type extent struct {
	start, end uintptr
	written    bool
	// swapped says that a replay has moved it.
	swapped bool
}

func byStart(a, b extent) int { return cmp.Compare(a.start, b.start) }

func (a *aliases) extents() []extent {
	all := make([]extent, 0, len(a.reads)+len(a.writes))
	for _, r := range a.reads {
		all = append(all, extent{start: r.start, end: r.end})
	}
	for _, w := range a.writes {
		all = append(all, extent{start: w.start, end: w.end, written: true})
	}
	slices.SortFunc(all, byStart)
	merged := all[:0]
	for _, e := range all {
		if last := len(merged) - 1; last >= 0 && e.start < merged[last].end {
			merged[last].end, merged[last].written = max(merged[last].end, e.end), merged[last].written || e.written
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

// Replay is a kept plan with other slices and buffers. It shares the commands, and keeps its own memory between uses.
type Replay struct {
	Plan

	slices  []Swap // in order of their old addresses
	extents []extent
	spaces  []Space
	images  imageSwaps
}

// Make checks that the swaps leave the barriers and copies of a plan made ForReplay right, and applies them.
func (r *Replay) Make(of *Plan, swaps Swaps, generation uint64) error {
	own := r.Plan
	r.Plan = *of
	r.Spaces, r.Pushes, r.Fills = append(own.Spaces, of.Spaces...), append(own.Pushes, of.Pushes...), append(own.Fills, of.Fills...)
	r.StreamsIn, r.Outputs = append(own.StreamsIn, of.StreamsIn...), append(own.Outputs, of.Outputs...)
	r.Pictures = append(own.Pictures, of.Pictures...)
	r.images.list(r.Pictures)
	for i := range swaps.Len {
		var err error
		switch s := swaps.At(i); {
		case s.isSlice:
			err = r.addSlice(&s)
		case s.isBuffer:
			err = r.swapBuffer(of, &s, generation)
		case s.textures != nil:
			err = r.swapTexture(of, s.textures, generation)
		case s.images != nil:
			err = r.images.add(s.images)
		default:
			err = swapError("make it with SwapSlice, SwapBuffer, SwapImage or SwapTexture", "it is the zero Swap")
		}
		if err != nil {
			return err
		}
	}
	if err := cmp.Or(r.checkBuffers(), r.checkSlices(of.extents), r.images.check(r.extents)); err != nil {
		return err
	}
	r.images.apply(r.Pictures)
	for _, moves := range r.moves() {
		r.swapHosts(moves)
	}
	return nil
}

// Reset drops every reference to the caller's memory.
func (r *Replay) Reset() {
	r.Plan = Plan{Spaces: reuse.Emptied(r.Spaces), Pushes: reuse.Emptied(r.Pushes), Fills: reuse.Emptied(r.Fills),
		StreamsIn: reuse.Emptied(r.StreamsIn), Outputs: reuse.Emptied(r.Outputs), Pictures: reuse.Emptied(r.Pictures)}
	r.images.reset()
	r.slices, r.spaces = reuse.Emptied(r.slices), reuse.Emptied(r.spaces)
}

const sameSizeFix = "swap in one of the same size, or record the batch again"

func (r *Replay) addSlice(s *Swap) error {
	switch {
	case s.err != nil:
		return s.err
	case len(s.newHost) != len(s.oldHost):
		return swapError(sameSizeFix, "the slice has %d bytes, and the recorded one has %d", len(s.newHost), len(s.oldHost))
	case len(s.oldHost) > 0:
		r.slices = append(r.slices, *s)
	}
	return nil
}

func (r *Replay) swapBuffer(of *Plan, s *Swap, generation uint64) error {
	for _, view := range [...]*resources.View{s.oldView, s.newView} {
		if _, err := view.Device(); err != nil {
			return err
		}
		if view.Size() != view.Buffer().Size() {
			return swapError("swap whole buffers; the recording's slices of them follow", "it names a part of a buffer")
		}
	}
	return r.swapSpace(of, s.oldView.Buffer(), s.newView.Buffer(), generation)
}

func (r *Replay) swapSpace(of *Plan, old, other *resources.Buffer, generation uint64) error {
	kind := old.Kind()
	at := slices.IndexFunc(of.Spaces, func(space Space) bool { return space.Buffer == old })
	switch err := other.UsableOn(generation); {
	case err != nil:
		return err
	case at < 0:
		return swapError("name the recorded "+kind+" first, and then the one to use", "the recording does not use the %s that it replaces", kind)
	case of.Spaces[at].reached && other != old:
		return swapError("record the batch again with the other buffer and its address",
			"a kernel reaches the recorded buffer by its address, which would not follow the swap")
	case r.Spaces[at].Buffer != old:
		return swapError("swap each "+kind+" once", "one %s is replaced twice", kind)
	case other.Size() != old.Size():
		return swapError(sameSizeFix, "the buffer has %d bytes, and the recorded one has %d", other.Size(), old.Size())
	case other.IsMapped() != old.IsMapped():
		return swapError("make both with resident.NewMapped, or neither", "only one of the two buffers is mapped")
	}
	r.Spaces[at].Buffer = other
	return nil
}

// checkBuffers refuses one buffer in two places if either is written, since no barrier stands between those.
func (r *Replay) checkBuffers() error {
	for _, s := range r.Spaces {
		if s.Buffer != nil {
			r.spaces = append(r.spaces, s)
		}
	}
	slices.SortFunc(r.spaces, func(a, b Space) int { return cmp.Compare(a.Buffer.ID(), b.Buffer.ID()) })
	for i := 1; i < len(r.spaces); i++ {
		if a, b := r.spaces[i-1], r.spaces[i]; a.Buffer == b.Buffer && (a.written || b.written) {
			return swapError("give each its own "+a.Buffer.Kind(), "one %s would stand for two, and the recording writes one of them", a.Buffer.Kind())
		}
	}
	return nil
}

func (s *Swap) oldRange() (start, end uintptr) {
	start = rawbytes.Address(s.oldHost)
	return start, start + uintptr(len(s.oldHost))
}

// checkSlices moves the extents as the swaps say, and refuses written memory that then overlaps other memory.
func (r *Replay) checkSlices(recorded []extent) error {
	slices.SortFunc(r.slices, func(a, b Swap) int { return cmp.Compare(rawbytes.Address(a.oldHost), rawbytes.Address(b.oldHost)) })
	r.extents = append(r.extents[:0], recorded...)
	var next int
	var previousEnd uintptr
	for i := range r.slices {
		start, end := r.slices[i].oldRange()
		if start < previousEnd {
			return swapError("swap each slice once", "two swaps replace the same memory")
		}
		for next < len(recorded) && recorded[next].end <= start {
			next++
		}
		if previousEnd = end; next == len(recorded) || recorded[next].start >= end {
			return swapError("name the recorded slice first, and then the one to use", "the recording does not use the slice that it replaces")
		}
		for shift := rawbytes.Address(r.slices[i].newHost) - start; next < len(recorded) && recorded[next].start < end; next++ {
			e := &r.extents[next]
			if e.start < start || e.end > end {
				return swapError("swap all of it", "it replaces only a part of a slice that the recording uses")
			}
			e.start, e.end, e.swapped = e.start+shift, e.end+shift, true
		}
	}
	r.extents = joinNeighbours(r.extents)
	slices.SortFunc(r.extents, byStart)
	var usedTo, writtenTo uintptr
	for _, e := range r.extents {
		if e.start < writtenTo || e.written && e.start < usedTo {
			return swapError("give each output its own memory", "an output would overlap another slice of the replay")
		}
		if usedTo = max(usedTo, e.end); e.written {
			writtenTo = e.end
		}
	}
	return nil
}

// joinNeighbours makes one extent of each run that has no gaps, as the parts of one slice have, so that few need sorting.
func joinNeighbours(extents []extent) []extent {
	joined := extents[:0]
	for _, e := range extents {
		if last := len(joined) - 1; last >= 0 && joined[last].end == e.start && joined[last].written == e.written && joined[last].swapped == e.swapped {
			joined[last].end = e.end
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}

// swapHosts gives moves the bytes that stand for the recorded ones. Most lie in the same slice as the one before.
func (r *Replay) swapHosts(moves []Move) {
	var start, end uintptr
	var other []byte
	for i := range moves {
		m := &moves[i]
		at := rawbytes.Address(m.Host)
		if at < start || at >= end {
			next := sort.Search(len(r.slices), func(i int) bool { _, end := r.slices[i].oldRange(); return end > at })
			if next == len(r.slices) {
				continue
			}
			start, end = r.slices[next].oldRange()
			other = r.slices[next].newHost
		}
		if start <= at && len(m.Host) > 0 {
			m.Host = other[at-start:][:len(m.Host)]
		}
	}
}
