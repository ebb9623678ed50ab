package shaders

import (
	"context"
	"math"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// ReduceAxis is [Reduce] along one axis of a dense, row-major array of the given shape. dst has the same shape without
// that axis. For a matrix, axis 0 gives a result for each column, and axis 1 one for each row. To reduce neighbouring
// axes together, pass their product as one.
//
// A sum of 16-bit floats is formed in float32, and rounded once.
func ReduceAxis[T Scalar | Float](ctx context.Context, device *vkcompute.Device, op Op, dst, src []T, shape []int, axis int) error {
	return run(ctx, device, "ReduceAxis", func(p *plan) {
		split, results := p.splitAt(shape, axis), resident.Temp[T](len(dst))
		p.hasLen("src", len(src), split.outer*split.length*split.inner, "the product of shape")
		p.hasLen("dst", len(dst), split.outer*split.inner, "the product of shape without axis")
		planReduceAxis(p, op, results, upload(p, src), split)
		download(p, dst, results)
	})
}

// AddReduceAxis adds [ReduceAxis] to a batch. dst must not overlap src.
func AddReduceAxis[T Scalar | Float](batch *vkcompute.Batch, op Op, dst, src *resident.Buffer[T], shape []int, axis int) error {
	return add(batch, "AddReduceAxis", func(p *plan) { planReduceAxis(p, op, dst, src, p.splitAt(shape, axis)) })
}

func planReduceAxis[T Scalar | Float](p *plan, op Op, dst, src *resident.Buffer[T], s axisSplit) {
	e, results := elementOf[T](), s.outer*s.inner
	if !p.acceptOp(op) || !acceptArray(p, "src", &src, results*s.length, e.bytes, "the product of shape") ||
		!acceptArray(p, "dst", &dst, results, e.bytes, "the product of shape without axis") ||
		!p.keepApart([]extent{extentOf("dst", dst)}, extentOf("src", src)) {
		return
	}
	pass := func(first, last bool) variant {
		return variant{file: "axis", entry: "reduce_axis"}.folding(op, e).when(e.flag, e.bytes == 2).
			when("FROM_HALVES", first && e.bytes == 2).when("TO_HALVES", last && e.bytes == 2)
	}
	p.anySize(func() []variant { return []variant{pass(true, true), pass(true, false), pass(false, true)} })
	if results == 0 {
		return
	}
	parts := p.axisParts(s)
	if parts == 1 {
		p.reduceAxis(pass(true, true), bind("dst", dst), bind("src", src), s, 1)
		return
	}
	partial := uncleared[uint32](results * parts * e.computedWords())
	p.reduceAxis(pass(true, false), bind("dst", partial), bind("src", src), s, parts)
	p.reduceAxis(pass(false, true), bind("dst", dst), bind("src", partial), axisSplit{s.outer, parts, s.inner}, 1)
}

// axisRun gives how many of so many results neighbouring invocations take, and how many invocations can share each.
func (t *tuning) axisRun(s axisSplit, results int) (run, mostDown int) {
	run = min(s.inner, 32)
	if results <= 1024 { // a few results are spread over more workgroups
		run = min(s.inner, 8)
	}
	return run, 1 << (bitsFor(t.width/run+1) - 1)
}

// axisParts says into how many parts the axis is cut, where the results alone would leave the device idle.
func (t *tuning) axisParts(s axisSplit) int {
	_, down := t.axisRun(s, s.outer*s.inner)
	// A second dispatch takes as long as some dozens of reads in a row.
	if s.length <= 2*down*t.axisReads {
		return 1
	}
	_, down = t.axisRun(s, math.MaxInt)
	parts := min(ceilDiv(4*t.busyInvocations, s.outer*s.inner*down), s.length/(down*t.axisReads))
	return ceilDiv(s.length, axisPartLength(s.length, parts))
}

// axisPartLength starts each part on a cache line, if the axis starts on one.
func axisPartLength(length, parts int) int { return roundUp(ceilDiv(length, parts), 32) }

func (p *plan) reduceAxis(v variant, dst, src vkcompute.Arg, s axisSplit, parts int) {
	results, partLength := s.outer*parts*s.inner, axisPartLength(s.length, parts)
	length := min(partLength, s.length)
	run, mostDown := p.axisRun(s, results)
	// More invocations share a result while they would have too much to read, the device would be idle, or together
	// they would not read 32 elements in a row.
	down := max(length/p.axisReads, min(length/8, max(p.busyInvocations/results, 32/run)))
	downBits := bitsFor(min(down, mostDown))
	runs := p.width / (run << downBits)
	p.dispatch(v, ceilDiv(results, runs*run), push("job", results, s.length, s.inner, parts, partLength, run, downBits, runs), src, dst)
}
