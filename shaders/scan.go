package shaders

import (
	"context"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// scanRows is how many quads an invocation has in scan.wesl.
const scanRows = 4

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

// AddInclusiveScan adds [InclusiveScan] to a batch. To scan in place, pass the same pointer twice.
func AddInclusiveScan[T Scalar](batch *vkcompute.Batch, dst, src *resident.Buffer[T]) error {
	return add(batch, "AddInclusiveScan", func(p *plan) { planScan(p, inclusive, dst, src) })
}

// AddExclusiveScan adds [ExclusiveScan] to a batch. To scan in place, pass the same pointer twice.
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
	if dst != src {
		to = wordsOf(dst)
	}
	e := elementOf[T]()
	p.anySize(func() []variant { return append(withAndWithout("RAGGED", scanVariant(e)), scanVariants(e)...) })
	p.scan(mode, e, to, from)
}

func scanVariant(e element) variant {
	return variant{file: "scan", entry: "scan"}.of(e.signless()).with("ROWS", scanRows)
}

// scanVariants lists what [plan.scan] may dispatch in place.
func scanVariants(e element) []variant {
	return withAndWithout("RAGGED", scanVariant(e).when("IN_PLACE", true))
}

// scan is in place if dst and src are the same pointer.
func (p *plan) scan(mode scanMode, e element, dst, src *words) {
	n, tile := src.Len()/e.words(), p.tileOf(scanRows)
	v, totals := scanVariant(e).when("IN_PLACE", dst == src), p.newBoard(e, ceilDiv(n, tile))
	scanPiece := func(c piece) {
		args := []vkcompute.Arg{bind("src", c.ofType(e, src))}
		if dst != src {
			args = append(args, bind("dst", c.ofType(e, dst)))
		}
		p.lookBackRounds(v.when("RAGGED", c.ragged), totals, c, int(mode), args...)
	}
	if dst != src && n > tile && n%4 != 0 {
		// A dispatch of no workgroups has the batch refuse an overlap that lies across two pieces.
		scanPiece(piece{length: min(n, p.bindingWords/e.words()), ragged: true})
	}
	for c := range p.piecesOf(e, n, tile) {
		scanPiece(c)
	}
}

// tileCounts is the first part of a kernel's scratch: a count for each tile, and zeros up to a whole quad.
func tileCounts(tiles int) int { return roundUp(tiles+1, 4) }

// scanTileCounts turns those counts into the places where the tiles' outputs start.
func (p *plan) scanTileCounts(scratch *words, tiles int) (total *words) {
	counts := scratch.Slice(0, tileCounts(tiles))
	p.scan(exclusive, u32, counts, counts)
	return counts.Slice(tiles, tiles+1)
}
