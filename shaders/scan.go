package shaders

import (
	"context"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// scanMode says whether an element counts towards its own sum. The values are those of scan.wesl.
type scanMode int

const (
	exclusive scanMode = iota
	inclusive
)

// InclusiveScan sets dst[i] to the sum of src[:i+1]. The two have the same length, and may be the same slice.
// Elements of 64 bits need the device's feature Int64 or Float64.
func InclusiveScan[T Scalar](ctx context.Context, device *vkcompute.Device, dst, src []T) error {
	return scanSlice(ctx, device, "InclusiveScan", inclusive, dst, src)
}

// ExclusiveScan sets dst[i] to the sum of src[:i], and is otherwise as [InclusiveScan].
func ExclusiveScan[T Scalar](ctx context.Context, device *vkcompute.Device, dst, src []T) error {
	return scanSlice(ctx, device, "ExclusiveScan", exclusive, dst, src)
}

// AddInclusiveScan adds [InclusiveScan] to a batch. dst may be src, but must not overlap it in another way.
func AddInclusiveScan[T Scalar](batch *vkcompute.Batch, dst, src *resident.Buffer[T]) error {
	return add(batch, "AddInclusiveScan", func(p *plan) { planScan(p, inclusive, dst, src) })
}

// AddExclusiveScan adds [ExclusiveScan] to a batch. dst may be src, but must not overlap it in another way.
func AddExclusiveScan[T Scalar](batch *vkcompute.Batch, dst, src *resident.Buffer[T]) error {
	return add(batch, "AddExclusiveScan", func(p *plan) { planScan(p, exclusive, dst, src) })
}

func scanSlice[T Scalar](ctx context.Context, device *vkcompute.Device, name string, mode scanMode, dst, src []T) error {
	return run(ctx, device, name, func(p *plan) {
		data := upload(p, src)
		p.hasLen("dst", len(dst), len(src), "the length of src")
		planScan(p, mode, data, data)
		download(p, dst, data)
	})
}

func planScan[T Scalar](p *plan, mode scanMode, dst, src *resident.Buffer[T]) {
	if !accept(p, "src", src) || !acceptLen(p, "dst", &dst, src.Len(), "the length of src") {
		return
	}
	from := wordsOf(src)
	to := from
	if output, input := extentOf("dst", dst), extentOf("src", src); dst != src && !output.coincides(input) {
		to = wordsOf(dst)
		p.keepApart([]extent{output}, input)
	}
	e := elementOf[T]()
	p.anySize(func() []variant {
		return append(withAndWithout("RAGGED", p.scanVariant(e, false)), p.scanVariants(e)...)
	})
	p.scan(mode, e, to, from)
}

// scanShape gives the invocations of a workgroup of scan.wesl, and the quads of each.
func (t *tuning) scanShape(e element) (width, rows int) {
	// Fewer invocations spend less on adding up each other's sums. With 64 bits they would run out of registers.
	if t.width == 256 && e.bytes == wordBytes {
		return t.width / 2, 2 * t.scanRows
	}
	return t.width, ceilDiv(t.scanRows, e.words())
}

func (t *tuning) scanVariant(e element, inPlace bool) variant {
	width, rows := t.scanShape(e)
	return variant{file: "scan", entry: "scan"}.of(e.signless()).with("WIDTH", width).with("ROWS", rows).when("IN_PLACE", inPlace)
}

// scanVariants lists what [plan.scan] may dispatch in place.
func (t *tuning) scanVariants(e element) []variant {
	return withAndWithout("RAGGED", t.scanVariant(e, true))
}

// scan is in place if dst and src are the same pointer.
func (p *plan) scan(mode scanMode, e element, dst, src *words) {
	width, rows := p.scanShape(e)
	n, tile := src.Len()/e.words(), width*rows*4
	v, totals := p.scanVariant(e, dst == src), newBoard(e, ceilDiv(n, tile), width)
	for c := range p.quadPieces(e, n, tile) {
		args := append(make([]vkcompute.Arg, 0, 4), bind("board", totals.words), bind("src", c.of(e, src)))
		if dst != src {
			args = append(args, bind("dst", c.of(e, dst)))
		}
		p.rounds(totals, c, dst == src, func(r round) {
			job := push("piece", r.first, r.stride, r.count, r.span, r.lag, r.patience, totals.blocksAt, totals.doneAt, c.length, c.firstTile, int(mode))
			p.dispatch(v.when("RAGGED", c.isRagged()), r.groups, append(args, job)...)
		})
	}
}

// tileCounts is the first part of a kernel's scratch: a count for each tile, and room for their total, in whole quads.
func tileCounts(tiles int) int { return roundUp(tiles+1, 4) }

// scanTileCounts turns those counts into the places where the tiles' outputs start.
func (p *plan) scanTileCounts(scratch *words, tiles int) (total *words) {
	counts := scratch.Slice(0, tileCounts(tiles))
	p.scan(exclusive, u32, counts, counts)
	return counts.Slice(tiles, tiles+1)
}
