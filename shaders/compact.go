package shaders

import (
	"context"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// noteStretch is how many elements share a word of notes.wesl.
const noteStretch = 16

// packRows is how many elements an invocation of compact.wesl moves.
const packRows = 4

// Compact returns the elements src[i] for which keep[i] is not 0, in order. The two have the same length.
func Compact[T Scalar](ctx context.Context, device *vkcompute.Device, src []T, keep []uint32) ([]T, error) {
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
// number to count. If dst is too short, it gets the first of them and count is still that of all.
// src and keep may be the same buffer, which drops its zeros.
func AddCompact[T Scalar](batch *vkcompute.Batch, dst *resident.Buffer[T], count *resident.Buffer[uint32], src *resident.Buffer[T], keep *resident.Buffer[uint32]) error {
	return add(batch, "AddCompact", func(p *plan) { planCompact(p, dst, count, src, keep) })
}

func planCompact[T Scalar](p *plan, dst *resident.Buffer[T], count *words, src *resident.Buffer[T], keep *words) {
	if !accept(p, "dst", dst) || !acceptLen(p, "count", &count, 1, "one element") ||
		!accept(p, "src", src) || !acceptLen(p, "keep", &keep, src.Len(), "the length of src") {
		return
	}
	p.compact(elementOf[T](), wordsOf(dst), count, wordsOf(src), keep)
}

// compactNotes is the buffer of notes.wesl.
type compactNotes struct {
	*words
	countsAt int
}

// compact keeps the first of each run of equal elements if keep is nil.
func (p *plan) compact(e element, dst, count, src, keep *words) compactNotes {
	judged, judge := keep, u32
	if keep == nil {
		judged, judge = src, e.signless()
	}
	v := variant{file: "compact"}.with("ROWS", packRows)
	mark := v.withEntry("mark").comparing(judge).when("HEADS", keep == nil)
	pack := v.withEntry("pack").comparing(element{bytes: e.bytes})
	p.anySize(func() []variant { return append(p.scanVariants(u32), mark, pack) })
	n, tile := src.Len()/e.words(), noteStretch*p.width
	tiles, capacity := ceilDiv(n, tile), min(dst.Len()/e.words(), n)
	notes := compactNotes{uncleared[uint32](tiles*p.width + tileCounts(tiles)), tiles * p.width}
	if !p.fits(max(capacity*e.words(), notes.Len()), "compact the data in parts") {
		return notes
	}
	for c := range p.pieces(judge, n, tile) {
		p.dispatch(mark, c.tiles, push("piece", c.length, c.firstTile, notes.countsAt, capacity), bind("notes", notes.words), bind("src", c.of(judge, judged)))
	}
	total := p.scanTileCounts(notes.Slice(notes.countsAt, notes.Len()), tiles)
	for c := range p.pieces(e, n, tile) {
		p.dispatch(pack, ceilDiv(c.length, packRows*p.width), push("piece", c.length, c.firstTile, notes.countsAt, capacity),
			bind("notes", notes.words), bind("src", c.of(e, src)), bind("dst", dst.Slice(0, capacity*e.words())))
	}
	p.transfer(resident.Copy(count, total))
	return notes
}
