package shaders

import (
	"context"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// compactRows is how many elements an invocation has in compact.wesl.
const compactRows = 12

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
// number to count, which has one element. If dst is too short, it gets the first of them and count is still that of all.
// src and keep may be the same buffer, which drops its zeros.
func AddCompact[T Scalar](batch *vkcompute.Batch, dst *resident.Buffer[T], count *resident.Buffer[uint32], src *resident.Buffer[T], keep *resident.Buffer[uint32]) error {
	return add(batch, "AddCompact", func(p *plan) { planCompact(p, dst, count, src, keep) })
}

func planCompact[T Scalar](p *plan, dst *resident.Buffer[T], count *words, src *resident.Buffer[T], keep *words) {
	if !accept(p, "dst", dst) || !acceptLen(p, "count", &count, 1, "one element") ||
		!accept(p, "src", src) || !acceptLen(p, "keep", &keep, src.Len(), "the length of src") {
		return
	}
	// Elements are only moved, so their kind makes no difference.
	e := elementOf[T]()
	e.kind = unsigned
	p.compact(compactVariant(e), e, wordsOf(dst), count, wordsOf(src), func(c piece) []vkcompute.Arg {
		return []vkcompute.Arg{bind("keep", c.of(keep))}
	})
}

func compactVariant(e element) variant {
	return variant{file: "compact", entry: "compact"}.comparing(e).with("ROWS", compactRows)
}

// compact runs a variant of compact.wesl. more gives the arguments that only this variant has.
func (p *plan) compact(v variant, e element, dst, count, src *words, more func(piece) []vkcompute.Arg) {
	p.anySize(func() []variant { return []variant{v} })
	n, tile := src.Len()/e.words(), compactRows*p.width
	dst = dst.Slice(0, min(dst.Len(), src.Len()))
	if !p.fits(dst.Len(), "compact the data in parts") {
		return
	}
	counts := p.newBoard(u32, ceilDiv(n, tile))
	for c := range p.cut(e, n, tile) {
		p.lookBackRounds(v, counts, c, dst.Len()/e.words(), append(more(c), bind("src", c.ofType(e, src)), bind("dst", dst))...)
	}
	p.transfer(resident.Copy(count, counts.Slice(boardSpare, boardSpare+1)))
}
