package shaders

import (
	"context"
	"slices"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// Compact returns the elements src[i] for which keep[i] is not 0, in order. The two have the same length.
func Compact[T Number](ctx context.Context, device *vkcompute.Device, src []T, keep []uint32) ([]T, error) {
	// Counting here is far cheaper than bringing back room for every element.
	n := 0
	for _, flag := range keep {
		n += int(min(flag, 1))
	}
	kept := make([]T, n)
	err := run(ctx, device, "Compact", func(p *plan) {
		p.hasLen("keep", len(keep), len(src), "the length of src")
		dst := resident.Temp[T](n)
		planCompact(p, dst, resident.Temp[uint32](1), upload(p, src), upload(p, keep))
		download(p, kept, dst)
	})
	if err != nil {
		return nil, err
	}
	return kept, nil
}

// AddCompact adds [Compact] to a batch. The kept elements go to the start of dst, whose rest is left alone, and their
// number to count, which has one element. If dst is too short, it gets the first of them and count is still that of all.
// src and keep may be the same buffer, which drops its zeros.
func AddCompact[T Number](batch *vkcompute.Batch, dst *resident.Buffer[T], count *resident.Buffer[uint32], src *resident.Buffer[T], keep *resident.Buffer[uint32]) error {
	return add(batch, "AddCompact", func(p *plan) { planCompact(p, dst, count, src, keep) })
}

func planCompact[T Number](p *plan, dst *resident.Buffer[T], count *words, src *resident.Buffer[T], keep *words) {
	if !accept(p, "dst", dst) || !acceptLen(p, "count", &count, 1, "one element") ||
		!accept(p, "src", src) || !acceptLen(p, "keep", &keep, src.Len(), "the length of src") {
		return
	}
	v := variant{file: "compact"}
	p.anySize(func() []variant {
		return append(withAndWithout("RAGGED", v.withEntry("mark"), v.withEntry("gather")), scanVariants(u32)...)
	})
	n, tile := src.Len(), p.tileOf(scanRows)
	tiles, capacity := ceilDiv(n, tile), min(dst.Len(), n)
	marksAt := roundUp(tileCounts(tiles), alignWords)
	scratch := resident.Temp[uint32](marksAt + tiles*p.width)
	if !p.fits(max(capacity, scratch.Len()), "compact the data in parts") {
		return
	}
	pass := func(entry string, data *words, more ...vkcompute.Arg) {
		for c := range p.pieces(n, tile) {
			p.dispatch(v.withEntry(entry).when("RAGGED", c.ragged), c.tiles, slices.Concat(more, []vkcompute.Arg{
				push("piece", c.length, c.firstTile, marksAt, capacity), bind("src", c.of(data)), bind("scratch", scratch),
			})...)
		}
	}
	pass("mark", keep)
	total := p.scanTileCounts(scratch, tiles)
	pass("gather", wordsOf(src), bind("dst", dst.Slice(0, capacity)))
	p.transfer(resident.Copy(count, total))
}
