package semantics

import (
	"math"
	"slices"

	"pgregory.net/rapid"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// generator draws valid work on the live buffers.
type generator struct {
	*rapid.T
	*world
	batch *modelBatch
	// chained holds the slices that later dispatches may name again.
	chained []*hostSlice
}

func (g *generator) upTo(n int) int { return rapid.IntRange(0, n).Draw(g.T, "n") }

// oneIn is fair, where rapid's own numbers favour small values.
func (g *generator) oneIn(n int) bool {
	return rapid.Uint32().Draw(g.T, "dice")*2654435761>>12%uint32(n) == uint32(n-1)
}

// size draws a number of bytes on either side of each of the engine's thresholds.
func (g *generator) size() int {
	switch {
	case g.oneIn(40):
		return 100_000 + g.upTo(300_000)
	case g.oneIn(3):
		return g.upTo(tinyStream + 8)
	case g.oneIn(2):
		return 256 * g.upTo(24)
	}
	return 200 + g.upTo(3000)
}

func (g *generator) newSlice(size int) *hostSlice {
	slice := &hostSlice{make([]byte, size)}
	g.scramble(slice.bytes)
	g.batch.slices = append(g.batch.slices, slice)
	return slice
}

// view draws a part of a buffer that starts at a multiple of alignment, and ends at a word unless that is 1.
func (g *generator) view(alignment int) view {
	if len(g.batch.temps) == 0 && (len(g.buffers) == 0 || g.oneIn(3)) || g.oneIn(12) {
		size := g.size()
		g.batch.temps = append(g.batch.temps, &modelBuffer{real: resident.Temp[byte](size), size: size})
	}
	all := slices.Concat(g.batch.temps, g.buffers)
	v := view{modelBuffer: all[g.upTo(len(all)-1)]}
	if v.to = v.size; g.oneIn(2) {
		v.from = alignment * g.upTo(v.size/alignment)
	}
	if unit := min(alignment, 4); g.oneIn(2) {
		v.to = v.from + unit*g.upTo((v.size-v.from)/unit)
	}
	return v
}

func (g *generator) operand(binding modelBinding, earlier []operand) operand {
	if binding.pushed {
		return operand{slice: g.newSlice(4), sent: true}
	}
	if g.oneIn(2) {
		v := g.view(256)
		if v.to-v.from >= binding.size && !slices.ContainsFunc(earlier, func(o operand) bool { return v.overlaps(o.view) }) {
			return operand{view: v, zeroed: binding.writes && g.oneIn(3)}
		}
	}
	o := operand{returned: binding.writes, sent: !binding.writes || g.oneIn(2), placement: vkc.Placement(g.upTo(2))}
	if len(g.chained) > 0 && !g.oneIn(3) {
		o.slice = g.chained[g.upTo(len(g.chained)-1)]
		// One dispatch may have a slice twice only as an In and an Out.
		clashes := slices.ContainsFunc(earlier, func(e operand) bool { return e.slice == o.slice && o.sent })
		if !clashes && (binding.size == 0 || len(o.slice.bytes) <= binding.size) {
			return o
		}
	}
	size := binding.size - g.upTo(max(0, binding.size-2))
	if binding.size == 0 {
		size = g.size()
	} else if g.oneIn(3) {
		size = 0 // as a key, it traps
	}
	if o.slice = g.newSlice(size); binding.size == 0 && g.oneIn(5) {
		o.offset = g.upTo(300)
		o.windowSize = o.offset + size + 1 + g.upTo(300)
	} else {
		g.chained = append(g.chained, o.slice)
	}
	return o
}

func (g *generator) dispatch() {
	which := g.upTo(len(modelKernels) - 1)
	kernel, compiled := &modelKernels[which], g.kernels[which]
	grid := modelGrid{threads: g.size() / 4, times: 1, fitted: g.oneIn(2)}
	if g.oneIn(5) {
		grid.times += g.upTo(3)
	}
	if v := g.view(4); v.to-v.from >= 12 && g.oneIn(5) {
		counts := g.newSlice(0)
		counts.bytes = bytesOf([]uint32{uint32(g.upTo(9)), 1, 1})
		if g.oneIn(8) {
			words(counts.bytes).set(2, math.MaxUint32)
		}
		g.batch.slices = g.batch.slices[:len(g.batch.slices)-1] // so that nothing scrambles it
		grid.counts, grid.fitted = view{v.modelBuffer, v.from, v.from + 12}, false
		g.write(grid.counts, counts)
	}
	var operands []operand
	var args []vkc.Arg
	for _, binding := range kernel.bindings {
		o := g.operand(binding, operands)
		operands, args = append(operands, o), append(args, o.arg(binding.name))
	}
	g.Logf("dispatch %d on %+v with %+v", which, grid, operands)
	g.batch.steps = append(g.batch.steps, modelStep{
		func(b *vkc.Batch) { b.Dispatch(compiled, grid.real(), args...) },
		func(p *prediction) { p.dispatch(kernel, grid, operands) },
	})
}

func (g *generator) transfer(name string, v view, transfer resident.Transfer, predict func(p *prediction, memory []byte)) {
	g.Logf("%s %+v", name, v)
	g.batch.steps = append(g.batch.steps, modelStep{
		func(b *vkc.Batch) { b.Transfer(transfer) },
		func(p *prediction) { predict(p, p.memory(v.modelBuffer)[v.from:v.end()]) },
	})
}

func (g *generator) write(v view, data *hostSlice) {
	g.transfer("write", v, resident.Write(v.modelBuffer.real, v.from, data.bytes), func(_ *prediction, memory []byte) { copy(memory, data.bytes) })
}

func (g *generator) read(v view) {
	into := g.newSlice(v.to - v.from)
	g.transfer("read", v, resident.Read(v.modelBuffer.real, v.from, into.bytes), func(p *prediction, memory []byte) { p.output(into, memory[:len(into.bytes)]) })
}

func (g *generator) step() {
	switch g.upTo(11) {
	case 2:
		v := g.view(4)
		g.write(v, g.newSlice((v.to-v.from)&^3))
	case 4:
		v := g.view(4)
		data := g.newSlice(g.upTo(v.to - v.from))
		g.transfer("replace", v, resident.Replace(v.real(), data.bytes), func(_ *prediction, memory []byte) { clear(memory[copy(memory, data.bytes):]) })
	case 6:
		v := g.view(4)
		g.transfer("clear", v, resident.Clear(v.real()), func(_ *prediction, memory []byte) { clear(memory) })
	case 7, 8:
		alignment := []int{1, 256}[g.upTo(1)]
		to, from := g.view(alignment), g.view(alignment)
		if from.to = min(from.to, from.from+to.to-to.from); !to.overlaps(from) {
			g.transfer("copy", to, resident.Copy(to.real(), from.real()), func(p *prediction, memory []byte) {
				copy(memory, p.memory(from.modelBuffer)[from.from:from.to])
			})
		}
	case 9:
		g.read(g.view(1))
	case 10:
		v, longest := g.view(1), []int{3, 1500}[g.upTo(1)]
		for range 7 + g.upTo(5) {
			from := g.upTo(v.size)
			g.read(view{v.modelBuffer, from, min(v.size, from+g.upTo(longest))})
		}
	default:
		g.dispatch()
	}
}

func (w *world) drawBatch(t *rapid.T) *modelBatch {
	g := &generator{T: t, world: w, batch: &modelBatch{}}
	g.batch.rollBack, g.batch.timed = g.oneIn(2), g.oneIn(4)
	for range 1 + g.upTo(9) {
		g.step()
	}
	for _, temp := range g.batch.temps {
		if g.oneIn(2) {
			g.read(view{temp, 0, temp.size})
		}
	}
	return g.batch
}
