package vkbeam

import "slices"

// A span is an entry of the binding spans: where a slice starts in the input and how long it is, both in items.
type span struct{ start, length uint32 }

const spanBytes = 8

// A batch is elements that run together. Its gatherer has it until it is launched, and again once done is closed.
type batch struct {
	plan *plan
	// cost is the bytes that count towards the plan's limit.
	count, cost int
	// copies holds the records, or the slices that are not borrowed.
	copies []byte
	// These three are for slices.
	spans      []span
	held       []heldSlice
	inputBytes int
	// keys is empty for elements without them.
	keys   []any
	stamps []stampRun

	done   chan struct{}
	output []byte
	// trapped is in the order of the elements.
	trapped       []trappedElement
	runs, retries int64
	err           error
}

// A stampRun is neighbours that share a stamp. They start at the end of the run before.
type stampRun struct {
	stamp
	end int
}

type trappedElement struct {
	index int
	trap  Trap
}

// spareBatches saves the page faults of new memory, which cost more than filling it. It never holds more batches than
// were in use at once.
var spareBatches = make(chan *batch, 32)

// largestSpare keeps a huge batch from holding its memory for good, on the host or on a device.
const largestSpare = 4 * defaultBatchBytes

func newBatch(p *plan) (b *batch) {
	select {
	case b = <-spareBatches:
	default:
		b = new(batch)
	}
	b.plan, b.done = p, make(chan struct{})
	return b
}

// recycle keeps the batch's memory for another, but not what has been emitted.
func (b *batch) recycle() {
	if b.plan.Out.IsSlice {
		b.output = nil
	}
	if cap(b.copies)+cap(b.output) > largestSpare {
		return
	}
	clear(b.held)
	clear(b.keys)
	clear(b.stamps)
	*b = batch{spans: b.spans[:0], held: b.held[:0], copies: b.copies[:0],
		keys: b.keys[:0], stamps: b.stamps[:0], output: b.output[:0]}
	select {
	case spareBatches <- b:
	default:
	}
}

func (b *batch) isDone() bool {
	select {
	case <-b.done:
		return true
	default:
		return false
	}
}

func (b *batch) addRecord(data []byte, s *stamp) {
	b.copies = appendDoubling(b.copies, data)
	b.added(len(data), s)
}

func (b *batch) addSlice(data []byte, s *stamp) {
	p := b.plan
	b.hold(data)
	b.spans = append(b.spans, span{uint32(b.inputBytes / p.In.ItemBytes), uint32(len(data) / p.In.ItemBytes)})
	b.inputBytes += roundUp(len(data), p.EntryBytes)
	b.added(len(data), s)
}

func (b *batch) added(bytes int, s *stamp) {
	b.count++
	b.cost += b.plan.costOf(bytes)
	if last := len(b.stamps) - 1; last >= 0 && b.stamps[last].is(s) {
		b.stamps[last].end = b.count
	} else {
		b.stamps = append(b.stamps, stampRun{*s, b.count})
	}
}

// inputAt gives the offset of an element in bytes, or for the count that of the end.
func (b *batch) inputAt(i int) int {
	switch {
	case !b.plan.In.IsSlice:
		return i * b.plan.In.ItemBytes
	case i == b.count:
		return b.inputBytes
	}
	return int(b.spans[i].start) * b.plan.In.ItemBytes
}

// outputAt does the same for a result.
func (b *batch) outputAt(i int) int { return b.plan.outputBytes(i, b.inputAt(i)) }

func (b *batch) element(i int) []byte {
	if b.plan.In.IsSlice {
		return b.held[i].data
	}
	return b.copies[b.inputAt(i):b.inputAt(i+1)]
}

func (b *batch) result(i int) []byte {
	p := b.plan
	if size := p.OutputLen * p.Out.ItemBytes; size > 0 {
		return b.output[i*size:][:size]
	}
	return b.output[int(b.spans[i].start)*p.Out.ItemBytes:][:int(b.spans[i].length)*p.Out.ItemBytes]
}

// makeOutput leaves room for the results of the copies that may fill up the last part.
func (b *batch) makeOutput() {
	p := b.plan
	size := b.outputAt(b.count) + p.outputBytes(p.Multiple, p.Multiple*p.EntryBytes)
	b.output = slices.Grow(b.output, size)[:size]
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
