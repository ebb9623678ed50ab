package vkbeam

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// One core cannot copy as fast as a GPU takes data. packerBytes is the least work that pays for another.
const (
	packerBytes = 1 << 20
	maxPackers  = 8
)

// A part is the elements [from, to) of a batch, as a kernel sees them.
type part struct {
	batch    *batch
	from, to int
	// These include the copies of the last entry that fill the last workgroup. They trap only if it does, which zeros
	// could not promise.
	elements, entries, inputBytes int
	// output may run on into that of later elements, so parts run in order.
	output []byte
	spans  []span
}

func (b *batch) part(from, to int) part {
	plan := b.plan
	size := roundUp(b.inputAt(to)-b.inputAt(from), plan.Multiple*plan.EntryBytes)
	p := part{batch: b, from: from, to: to, elements: to - from, entries: size / plan.EntryBytes}
	p.inputBytes = roundUp(max(size, plan.EntryBytes), wordBytes) // no binding is empty
	if !plan.In.IsSlice {
		p.elements = p.entries
	}
	p.output = b.output[b.outputAt(from):][:plan.outputBytes(p.elements, size)]
	if plan.HasSpans {
		p.spans = slices.Clone(b.spans[from:to])
		for i := range p.spans {
			p.spans[i].start -= b.spans[from].start
		}
	}
	return p
}

// pack writes the part's input.
func (p part) pack(input []byte) error {
	b, entry := p.batch, p.batch.plan.EntryBytes
	start, end := b.inputAt(p.from), b.inputAt(p.to)
	if start == end {
		clear(input)
		return nil
	}
	if !b.plan.In.IsSlice {
		copy(input, b.copies[start:end])
	} else if !p.packSlices(input) {
		return errChanged
	}
	last := slices.Clone(input[end-start-entry : end-start]) // a device's memory may be slow to read
	for filler := range slices.Chunk(input[end-start:], entry) {
		copy(filler, last)
	}
	return nil
}

// packSlices reports whether all were as they had been emitted.
func (p part) packSlices(input []byte) bool {
	b, start, count := p.batch, p.batch.inputAt(p.from), p.to-p.from
	shares := min(1+len(input)/packerBytes, maxPackers, runtime.GOMAXPROCS(0))
	var changed atomic.Bool
	packShare := func(share int) {
		for i := p.from + count*share/shares; i < p.from+count*(share+1)/shares; i++ {
			room := input[b.inputAt(i)-start : b.inputAt(i+1)-start]
			clear(room[copy(room, b.held[i].data):])
			if b.held[i].hasChanged() {
				changed.Store(true)
			}
		}
	}
	var others sync.WaitGroup
	for share := 1; share < shares; share++ {
		others.Go(func() { packShare(share) })
	}
	packShare(0)
	others.Wait()
	return !changed.Load()
}
