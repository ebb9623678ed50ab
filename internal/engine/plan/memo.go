package plan

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/vkcompute/vkcompute/internal/hostimage"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
)

const (
	// leastMemoSteps is the length of work from which writing down its shape is worth the chance of meeting it again.
	leastMemoSteps = 8
	// mostMemoOperations bounds the memory of a plan that is remembered.
	mostMemoOperations = 1 << 14
	memoEntries        = 4
)

// origin says which of the work's slices some host bytes are: that of argument n-1 for a positive n, and of transfer
// -n-1 for a negative one. It is 0 for zeros and for the plan's own constants. From firstPicture on, it
// is one of the plan's Pictures instead.
type origin int32

const firstPicture origin = 1 << 30

func (o origin) isSlice() bool { return o != 0 && o < firstPicture }

func (w *Work) host(o origin) []byte {
	if o > 0 {
		return w.args[o-1].Host
	}
	return w.transfers[-o-1].host
}

var lastSerial atomic.Uint64

// memo remembers the plans of recent work by its shape, so that a loop which builds much the same batch each time does
// not plan it each time. It refers to none of the caller's memory.
type memo struct {
	entries [memoEntries]memoEntry // most recently used first
}

type memoEntry struct {
	shape  []uint64
	limits Limits
	// plan is nil until the shape comes a second time, so that work which never repeats is not copied.
	plan *Plan
}

// find returns the entry for a shape, or else notes the shape and returns nil.
func (m *memo) find(shape []uint64, limits *Limits) *memoEntry {
	at := slices.IndexFunc(m.entries[:], func(e memoEntry) bool {
		return e.limits == *limits && bytes.Equal(rawbytes.Of(e.shape), rawbytes.Of(shape))
	})
	if at < 0 {
		e := m.moveToFront(memoEntries - 1)
		e.shape, e.limits, e.plan = append(e.shape[:0], shape...), *limits, nil
		return nil
	}
	return m.moveToFront(at)
}

func (m *memo) moveToFront(at int) *memoEntry {
	for ; at > 0; at-- {
		m.entries[at-1], m.entries[at] = m.entries[at], m.entries[at-1]
	}
	return &m.entries[0]
}

// keep stores a copy of a plan, without the caller's slices.
func (e *memoEntry) keep(p *Plan) {
	e.plan, p.Serial = new(Plan), lastSerial.Add(1)
	e.plan.copyOf(p)
	for i := range e.plan.Pictures {
		e.plan.Pictures[i].Image = hostimage.Image{}
	}
	for _, moves := range e.plan.moves() {
		for i := range moves {
			if m := &moves[i]; m.origin != 0 {
				m.Host = nil
			} else {
				m.Host = bytes.Clone(m.Host)
			}
		}
	}
}

// recall fills an empty plan for work of the entry's shape.
func (e *memoEntry) recall(into *Plan, work *Work) {
	into.copyOf(e.plan)
	for i := range into.Pictures {
		picture := &into.Pictures[i]
		picture.Image, _ = hostimage.Of("", work.image(picture.origin)) // work with a bad image has no shape
	}
	for _, moves := range into.moves() {
		for i := range moves {
			if m := &moves[i]; m.origin.isSlice() {
				m.Host = work.host(m.origin)[:m.Size]
			}
		}
	}
}

// copyOf fills an empty plan, in its own memory.
func (p *Plan) copyOf(other *Plan) {
	own := *p
	*p = *other
	p.marks = own.marks
	p.Spaces, p.Commands = append(own.Spaces, other.Spaces...), append(own.Commands, other.Commands...)
	p.Bindings, p.Programs = append(own.Bindings, other.Bindings...), append(own.Programs, other.Programs...)
	p.Pushes, p.Fills = append(own.Pushes, other.Pushes...), append(own.Fills, other.Fills...)
	p.StreamsIn, p.Outputs = append(own.StreamsIn, other.StreamsIn...), append(own.Outputs, other.Outputs...)
	p.Images, p.Boxes = append(own.Images, other.Images...), append(own.Boxes, other.Boxes...)
	p.Pictures = append(own.Pictures, other.Pictures...)
	p.sidecars, p.constants = append(own.sidecars, other.sidecars...), own.constants
}

func (p *Plan) moves() [4][]Move { return [...][]Move{p.Pushes, p.Fills, p.StreamsIn, p.Outputs} }
