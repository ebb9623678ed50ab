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
	// input gets records as they come, and slices when the batch is packed.
	input      []byte
	inputBytes int
	// These three are for slices. copies is the memory of the short ones.
	spans  []span
	held   []heldSlice
	copies []byte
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

// spareBatches saves the page faults of new memory, which cost more than filling it.
var spareBatches = make(chan *batch, 8)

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
	if b.cost > max(b.plan.MaxBytes, defaultBatchBytes) {
		return // one huge element
	}
	clear(b.keys)
	clear(b.stamps)
	*b = batch{input: b.input[:0], spans: b.spans[:0], held: b.held[:0], copies: b.copies[:0],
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
	b.input = appendDoubling(b.input, data)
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
	items := 1
	if b.plan.In.IsSlice {
		items = int(b.spans[i].length)
	}
	return b.input[b.inputAt(i):][:items*b.plan.In.ItemBytes]
}

func (b *batch) result(i int) []byte {
	p := b.plan
	if size := p.OutputLen * p.Out.ItemBytes; size > 0 {
		return b.output[i*size:][:size]
	}
	return b.output[int(b.spans[i].start)*p.Out.ItemBytes:][:int(b.spans[i].length)*p.Out.ItemBytes]
}

// A part is neighbouring elements of a batch, as a kernel sees them.
type part struct {
	elements, entries int
	input, output     []byte
	spans             []span
}

// part prepares the elements [from, to). Its output may run on into that of later elements, so parts run in order.
func (b *batch) part(from, to int) part {
	p := b.plan
	start, end := b.inputAt(from), b.inputAt(to)
	input := b.input[start:end]
	if to < b.count {
		input = slices.Clip(input)
	}
	// Copies of the last entry fill the last workgroup. They trap only if it does, which zeros could not promise.
	for size := roundUp(len(input), p.Multiple*p.EntryBytes); len(input) < size; {
		input = append(input, b.input[end-p.EntryBytes:end]...)
	}
	entries, elements := len(input)/p.EntryBytes, to-from
	if !p.In.IsSlice {
		elements = entries
	}
	var spans []span
	if p.HasSpans {
		spans = slices.Clone(b.spans[from:to])
		for i := range spans {
			spans[i].start -= b.spans[from].start
		}
	}
	return part{elements, entries, input, b.output[b.outputAt(from):][:p.outputBytes(elements, len(input))], spans}
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
