package semantics

import (
	"encoding/binary"
	"math"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// The model is plain Go. It runs each step as if it were a call of its own, with none of the engine's shortcuts.

// modelBuffer is a resident or temporary buffer, and what it should hold, padding included.
type modelBuffer struct {
	real   *resident.Buffer[byte]
	size   int
	bytes  []byte // nil for a temporary buffer
	mapped bool
}

func wordSized(n int) int { return max(4, (n+3)&^3) }

// view is the bytes [from, to) of a buffer.
type view struct {
	*modelBuffer
	from, to int
}

func (v view) real() *resident.Buffer[byte] { return v.modelBuffer.real.Slice(v.from, v.to) }

// end takes in the buffer's padding, if the view reaches that.
func (v view) end() int {
	if v.to == v.size {
		return wordSized(v.size)
	}
	return v.to
}

func (v view) overlaps(w view) bool {
	return v.modelBuffer == w.modelBuffer && v.from < w.end() && w.from < v.end()
}

// hostSlice is a slice of the caller's.
type hostSlice struct{ bytes []byte }

// operand is an argument: a view if that has a buffer, and otherwise a slice.
type operand struct {
	view   view
	zeroed bool

	slice              *hostSlice
	sent, returned     bool
	offset, windowSize int // windowSize is 0 without a window
	placement          vkc.Placement
}

func (o operand) arg(name string) vkc.Arg {
	var arg vkc.Arg
	switch {
	case o.slice == nil && o.zeroed:
		return vkc.Resident(name, o.view.real()).Zeroed()
	case o.slice == nil:
		return vkc.Resident(name, o.view.real())
	case !o.returned:
		arg = vkc.In(name, o.slice.bytes)
	case o.sent:
		arg = vkc.InOut(name, o.slice.bytes)
	default:
		arg = vkc.Out(name, o.slice.bytes)
	}
	if o.windowSize > 0 {
		arg = arg.Window(o.offset, o.windowSize)
	}
	return arg.Place(o.placement)
}

// prediction is one run of a batch in the model.
type prediction struct {
	buffers map[*modelBuffer][]byte
	slices  map[*hostSlice][]byte // those written
	outputs [][]byte
	// failedStep is the first step that trapped or had counts past the limit, or -1.
	failedStep int
	pastLimit  bool
	step       int
}

func (p *prediction) memory(b *modelBuffer) []byte {
	if p.buffers[b] == nil {
		p.buffers[b] = make([]byte, wordSized(b.size))
		copy(p.buffers[b], b.bytes)
	}
	return p.buffers[b]
}

func (p *prediction) output(slice *hostSlice, data []byte) {
	p.slices[slice] = append([]byte{}, data...)
	p.outputs = append(p.outputs, p.slices[slice])
}

func (p *prediction) fail(pastLimit bool) {
	if p.failedStep < 0 {
		p.failedStep, p.pastLimit = p.step, pastLimit
	}
}

// words is a binding as a kernel sees it: a load past its end gives zero, and a store does nothing.
type words []byte

func (w words) len() int { return len(w) / 4 }

func (w words) get(i int) uint32 {
	if i >= w.len() {
		return 0
	}
	return binary.LittleEndian.Uint32(w[4*i:])
}

func (w words) set(i int, value uint32) {
	if i < w.len() {
		binary.LittleEndian.PutUint32(w[4*i:], value)
	}
}

// bind gives the memory behind an operand, for a binding of at least minSize bytes.
func (p *prediction) bind(o operand, minSize int) words {
	if o.slice == nil {
		if o.view.from == o.view.to {
			return make(words, 4)
		}
		memory := p.memory(o.view.modelBuffer)[o.view.from:o.view.end()]
		if o.zeroed {
			clear(memory)
		}
		return memory
	}
	memory := make(words, wordSized(max(minSize, o.windowSize, len(o.slice.bytes))))
	if written, ok := p.slices[o.slice]; ok && o.sent {
		copy(memory[o.offset:], written)
	} else if o.sent {
		copy(memory[o.offset:], o.slice.bytes)
	}
	return memory
}

// modelKernel is a kernel with its twin in Go.
type modelKernel struct {
	source    string
	workgroup int
	bindings  []modelBinding
	// run does one invocation, and reports whether it trapped.
	run func(id int, bound []words) bool
}

type modelBinding struct {
	name           string
	size           int // 0 for a runtime-sized array
	writes, pushed bool
}

var modelKernels = []modelKernel{
	{affineSource, 64, []modelBinding{{name: "src"}, {name: "dst", writes: true}}, func(id int, b []words) bool {
		b[1].set(id, b[0].get(id)*3+1)
		return false
	}},
	{mixSource, 64, []modelBinding{{name: "data", writes: true}, {name: "key", size: 4}}, func(id int, b []words) bool {
		b[0].set(id, b[0].get(id)*5+b[1].get(0)+uint32(b[0].len()+id))
		return b[1].get(0)%16 == 0
	}},
	{sparseSource, 64, []modelBinding{{name: "base", size: 4, pushed: true}, {name: "dst", writes: true}}, func(id int, b []words) bool {
		if id%2 == 0 {
			b[1].set(id, b[0].get(0)+uint32(id))
		}
		return false
	}},
	{countedSource, 8, []modelBinding{{name: "src", size: 32}, {name: "sum", size: 32, writes: true}}, func(id int, b []words) bool {
		if id < 8 {
			b[1].set(id, b[1].get(id)+b[0].get(7-id)+100)
		}
		return false
	}},
}

// modelGrid is a grid of threads, unless it is fitted or has counts.
type modelGrid struct {
	threads, times int
	fitted         bool
	counts         view
}

func (g modelGrid) real() vkc.Grid {
	switch {
	case g.counts.modelBuffer != nil:
		return vkc.Indirect(resident.As[uint32](g.counts.real()), 0).Times(g.times)
	case g.fitted:
		return vkc.FitOutputs().Times(g.times)
	}
	return vkc.Threads(g.threads).Times(g.times)
}

func (p *prediction) dispatch(kernel *modelKernel, grid modelGrid, operands []operand) {
	threads := grid.threads
	if grid.counts.modelBuffer != nil {
		counts := words(p.memory(grid.counts.modelBuffer)[grid.counts.from:])
		if threads = int(counts.get(0)) * kernel.workgroup; counts.get(2) == math.MaxUint32 {
			p.fail(true)
			threads = 0
		}
	}
	bound := make([]words, len(operands))
	for i, o := range operands {
		binding := kernel.bindings[i]
		if bound[i] = p.bind(o, binding.size); binding.size > 0 {
			bound[i] = bound[i][:binding.size]
		}
		if grid.fitted && binding.writes {
			threads = bound[i].len()
		}
	}
	for range grid.times {
		for id := range (threads + kernel.workgroup - 1) / kernel.workgroup * kernel.workgroup {
			if kernel.run(id, bound) {
				p.fail(false)
			}
		}
	}
	for i, o := range operands {
		if o.returned {
			p.output(o.slice, bound[i][o.offset:][:len(o.slice.bytes)])
		}
	}
}

// modelStep is a step in both worlds.
type modelStep struct {
	add     func(*vkc.Batch)
	predict func(*prediction)
}

type modelBatch struct {
	steps           []modelStep
	slices          []*hostSlice
	temps           []*modelBuffer
	rollBack, timed bool
}

func (b *modelBatch) real(device *vkc.Device) *vkc.Batch {
	var options []vkc.BatchOption
	if b.rollBack {
		options = append(options, vkc.WithRollBack())
	}
	if b.timed {
		options = append(options, vkc.WithTiming())
	}
	batch := device.NewBatch(options...)
	for _, step := range b.steps {
		step.add(batch)
	}
	return batch
}

// predict runs the batch on the model's buffers.
func (b *modelBatch) predict() *prediction {
	p := &prediction{buffers: map[*modelBuffer][]byte{}, slices: map[*hostSlice][]byte{}, failedStep: -1}
	for i, step := range b.steps {
		p.step = i
		step.predict(p)
	}
	for buffer, memory := range p.buffers {
		if buffer.bytes != nil && (p.failedStep < 0 || !b.rollBack) {
			buffer.bytes = memory
		}
	}
	return p
}
