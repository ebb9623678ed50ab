package shaders

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/resident"
)

// Histogram sets counts[i] to the number of elements x of src with low + i*width <= x < low + (i+1)*width.
// Elements in no bin, NaNs among them, are not counted. width must be positive.
//
// Integer edges do not wrap. Float edges are worked out in float64 and rounded to T, and -0 equals +0.
func Histogram[T Scalar](ctx context.Context, device *vkcompute.Device, counts []uint32, src []T, low, width T) error {
	return run(ctx, device, "Histogram", func(p *plan) {
		dst := resident.Temp[uint32](len(counts))
		planHistogram(p, dst, upload(p, src), low, width)
		download(p, counts, dst)
	})
}

// AddHistogram adds [Histogram] to a batch.
func AddHistogram[T Scalar](batch *vkcompute.Batch, counts *resident.Buffer[uint32], src *resident.Buffer[T], low, width T) error {
	return add(batch, "AddHistogram", func(p *plan) { planHistogram(p, counts, src, low, width) })
}

func planHistogram[T Scalar](p *plan, counts *words, src *resident.Buffer[T], low, width T) {
	if !isFinite(low) {
		p.refuse("low", fmt.Sprintf("it is %v", low), "pass a finite number")
	}
	if !isFinite(width) || width <= 0 {
		p.refuse("width", fmt.Sprintf("it is %v", width), "pass a finite number above 0")
	}
	e := elementOf[T]()
	p.anySize(func() []variant {
		return withAndWithout("RAGGED", histogramVariant(e, 1), histogramVariant(e, 4096), histogramVariant(e, math.MaxInt))
	})
	if !accept(p, "counts", counts) || !accept(p, "src", src) || !p.fits((counts.Len()+1)*e.words(), "use fewer bins") || counts.Len() == 0 {
		return
	}
	bins := counts.Len()
	layout := binsOf(bins, low, width)
	localBins, rows := histogramShape(bins)
	v, data := histogramVariant(e, bins), wordsOf(src)
	p.transfer(resident.Clear(counts))
	for c := range p.quadPieces(u32, data.Len(), p.tileOf(rows)) {
		for first := 0; first < bins; first += cmp.Or(localBins, bins) {
			job := push("piece", append([]int{c.length, bins, first}, layout.members()...)...)
			p.dispatch(v.when("RAGGED", c.isRagged()), c.tiles, job, bind("src", c.of(u32, data)), bind("counts", counts), vkcompute.In("edges", rawbytes.Of(layout.edges)))
		}
	}
}

func histogramVariant(e element, bins int) variant {
	localBins, rows := histogramShape(bins)
	return variant{file: "histogram", entry: "histogram"}.comparing(e).with("LOCAL_BINS", localBins).with("ROWS", rows)
}

// histogramShape gives the bins that a workgroup keeps for itself, and enough rows to pay for adding them to the result.
func histogramShape(bins int) (localBins, rows int) {
	switch {
	case bins <= 256:
		return 256, 16
	case bins <= 4*4096:
		// Every device has room for 4,096. Reading the data a few times beats atomics on the result.
		return 4096, 32
	default:
		return 0, 4
	}
}

func isFinite[T Scalar](x T) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }
