package shaders

import (
	"context"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// Scatter sets row indices[i] of dst to row i of src, and leaves the other rows of dst alone. If an index comes more
// than once, the last wins, as in a loop. src has a row for each index. Rows, types and limits are as for [Gather].
func Scatter[T any](ctx context.Context, device *vkcompute.Device, dst, src []T, indices []uint32, rowLength int) error {
	return scatterSlices(ctx, device, "Scatter", dst, src, indices, rowLength, planScatter)
}

// AddScatter adds [Scatter] to a batch, with the rules of [AddGather]. While it runs, it takes 4 bytes for each row of
// dst, which must fit a binding too.
func AddScatter[T any](batch *vkcompute.Batch, dst, src *resident.Buffer[T], indices *resident.Buffer[uint32], rowLength int) error {
	return add(batch, "AddScatter", func(p *plan) { planScatter(p, dst, src, indices, rowLength) })
}

// ScatterReduce is like [Scatter], but combines each element with the one in dst, and with all others that go there.
// With Sum and a rowLength of 1, it does dst[indices[i]] += src[i]. Numbers behave as in [Reduce], so float sums are
// the same on every run.
//
// For all but 32-bit integers it sorts the indices, which must then fit half a binding.
func ScatterReduce[T Scalar](ctx context.Context, device *vkcompute.Device, op Op, dst, src []T, indices []uint32, rowLength int) error {
	return scatterSlices(ctx, device, "ScatterReduce", dst, src, indices, rowLength, func(p *plan, dst, src *resident.Buffer[T], indices *words, rowLength int) {
		planScatterReduce(p, op, dst, src, indices, rowLength)
	})
}

// AddScatterReduce adds [ScatterReduce] to a batch, with the rules of [AddGather].
func AddScatterReduce[T Scalar](batch *vkcompute.Batch, op Op, dst, src *resident.Buffer[T], indices *resident.Buffer[uint32], rowLength int) error {
	return add(batch, "AddScatterReduce", func(p *plan) { planScatterReduce(p, op, dst, src, indices, rowLength) })
}

func scatterSlices[T any](ctx context.Context, device *vkcompute.Device, name string, dst, src []T, indices []uint32, rowLength int,
	build func(p *plan, dst, src *resident.Buffer[T], indices *words, rowLength int),
) error {
	return run(ctx, device, name, func(p *plan) {
		p.acceptIndexedSlices("src", len(src), "dst", len(dst), indices, rowLength)
		to := upload(p, dst)
		build(p, to, upload(p, src), upload(p, indices), rowLength)
		download(p, dst, to)
	})
}

func planScatter[T any](p *plan, dst, src *resident.Buffer[T], indices *words, rowLength int) {
	claim, move := variant{file: "scatter", entry: "claim"}.when("CLAIMING", true), variant{file: "scatter", entry: "scatter"}
	p.anySize(func() []variant { return append(withAndWithout("QUADS", move), claim, gatherBytesVariant(true)) })
	rows, ok := acceptIndexed(p, "src", src, "dst", dst, indices, rowLength)
	if !ok || !p.fits(rows.count, "scatter into parts of dst") {
		return
	}
	n, claims := indices.Len(), resident.Temp[uint32](rows.count)
	p.dispatch(claim, ceilDiv(n, p.width), push("job", n, 1, rows.count), bind("indices", indices), bind("claims", claims))
	to, from := bind("dst", rows.indexed), bind("src", rows.listed)
	if rows.rowBytes%wordBytes != 0 {
		// Rows share words, so each word of dst fetches its own bytes.
		p.gatherBytes(true, rows.count, n, rows.rowBytes, to, from, bind("indices", claims))
	} else {
		p.moveUnits(move, n, rows, to, from, bind("indices", indices), bind("claims", claims))
	}
}

func planScatterReduce[T Scalar](p *plan, op Op, dst, src *resident.Buffer[T], indices *words, rowLength int) {
	if !p.acceptOp(op) {
		return
	}
	e := elementOf[T]()
	if e.signless() == u32 {
		scatterAtomically(p, op, dst, src, indices, rowLength)
		return
	}
	p.anySize(func() []variant {
		return append(p.sortVariants(sortJob{key: u32, valueBytes: wordBytes, unsorted: indices}), accumulateVariant(op, e))
	})
	rows, ok := acceptIndexed(p, "src", src, "dst", dst, indices, rowLength)
	if !ok {
		return
	}
	n := indices.Len()
	orderAt := roundUp(n, alignWords)
	if !p.fits(orderAt+n, "pass the indices in parts") {
		return
	}
	table := uncleared[uint32](orderAt + n)
	planArgSort(p, table.Slice(orderAt, orderAt+n), table.Slice(0, n), indices, sortLayout{})
	p.accumulate(accumulation{op: op, element: e, dst: wordsOf(rows.indexed), src: wordsOf(rows.listed), table: table, orderAt: orderAt, entries: n, columns: rowLength})
}

func scatterAtomically[T Scalar](p *plan, op Op, dst, src *resident.Buffer[T], indices *words, rowLength int) {
	e := elementOf[T]()
	if op == Sum {
		e = e.signless()
	}
	v := variant{file: "scatter", entry: "scatter_atomically"}.when("ATOMIC", true).of(e).when("SUM", op == Sum).when("MIN", op == Min)
	p.anySize(func() []variant { return []variant{v} })
	if rows, ok := acceptIndexed(p, "src", src, "dst", dst, indices, rowLength); ok {
		n := indices.Len() * rowLength
		p.dispatch(v, ceilDiv(n, p.width), push("job", n, rowLength, rows.count), bind("results", rows.indexed), bind("src", rows.listed), bind("indices", indices))
	}
}
