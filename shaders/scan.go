package shaders

import (
	"context"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// scanRows is how many quads an invocation has in scan.wesl and compact.wesl.
const scanRows = 4

// scanMode says whether an element counts towards its own sum. The values are those of scan.wesl.
type scanMode int

const (
	exclusive scanMode = iota
	inclusive
)

// InclusiveScan sets dst[i] to the sum of src[:i+1]. The two have the same length, and may be the same slice.
func InclusiveScan[T Number](ctx context.Context, device *vkcompute.Device, dst, src []T) error {
	return scanSlice(ctx, device, "InclusiveScan", inclusive, dst, src)
}

// ExclusiveScan sets dst[i] to the sum of src[:i]. The two have the same length, and may be the same slice.
func ExclusiveScan[T Number](ctx context.Context, device *vkcompute.Device, dst, src []T) error {
	return scanSlice(ctx, device, "ExclusiveScan", exclusive, dst, src)
}

// AddInclusiveScan adds [InclusiveScan] to a batch. To scan in place, pass the same pointer twice.
func AddInclusiveScan[T Number](batch *vkcompute.Batch, dst, src *resident.Buffer[T]) error {
	return add(batch, "AddInclusiveScan", func(p *plan) { planScan(p, inclusive, dst, src) })
}

// AddExclusiveScan adds [ExclusiveScan] to a batch. To scan in place, pass the same pointer twice.
func AddExclusiveScan[T Number](batch *vkcompute.Batch, dst, src *resident.Buffer[T]) error {
	return add(batch, "AddExclusiveScan", func(p *plan) { planScan(p, exclusive, dst, src) })
}

func scanSlice[T Number](ctx context.Context, device *vkcompute.Device, name string, mode scanMode, dst, src []T) error {
	return run(ctx, device, name, func(p *plan) {
		data := upload(p, src)
		p.hasLen("dst", len(dst), len(src), "the length of src")
		planScan(p, mode, data, data)
		download(p, dst, data)
	})
}

func planScan[T Number](p *plan, mode scanMode, dst, src *resident.Buffer[T]) {
	if !accept(p, "src", src) || !acceptLen(p, "dst", &dst, src.Len(), "the length of src") {
		return
	}
	from := wordsOf(src)
	to := from
	if dst != src {
		to = wordsOf(dst)
	}
	p.anySize(func() []variant { return scanVariants(elementOf[T]()) })
	p.scan(mode, elementOf[T](), to, from)
}

// scanVariants lists what [plan.scan] may dispatch.
func scanVariants(e element) []variant {
	v := variant{file: "scan", entry: "scan"}.of(e.signless())
	return withAndWithout("RAGGED", v, v.withEntry("scan_in_place"), reduceVariant(Sum, e, scanRows))
}

// scan sums each tile, scans those sums, and then scans the tiles. No workgroup waits for another.
func (p *plan) scan(mode scanMode, e element, dst, src *words) {
	n, tile := src.Len(), p.tileOf(scanRows)
	starts := resident.Temp[uint32](ceilDiv(n, tile))
	if n > tile {
		p.reduceTiles(Sum, e, starts, src, scanRows)
		p.scan(exclusive, e, starts, starts)
	}
	scanPiece := func(c piece) {
		v := variant{file: "scan", entry: "scan_in_place"}.of(e.signless()).when("RAGGED", c.ragged)
		args := []vkcompute.Arg{push("piece", c.length, c.firstTile, int(mode)), bind("src", c.of(src)), bind("tile_starts", starts)}
		if dst != src {
			v.entry, args = "scan", append(args, bind("dst", c.of(dst)))
		}
		p.dispatch(v, c.tiles, args...)
	}
	if dst != src && n > tile && n%4 != 0 {
		// A dispatch of no workgroups has the batch refuse an overlap that lies across two pieces.
		scanPiece(piece{length: min(n, p.bindingWords), ragged: true})
	}
	for c := range p.pieces(n, tile) {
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
