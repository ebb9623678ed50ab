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
			job := push("piece", append([]int{c.length, bins, first, float32Bits(layout.scale), float32Bits(min(layout.margin, 1))}, layout.rest...)...)
			p.dispatch(v.when("RAGGED", c.isRagged()), c.tiles, job, bind("src", c.of(u32, data)), bind("counts", counts), vkcompute.In("edges", rawbytes.Of(layout.edges)))
		}
	}
}

// binLayout is how histogram.wesl finds an element's bin.
type binLayout[T Scalar] struct {
	// These are the last members of its Piece. With a margin of 0.5 or more, no guess is trusted.
	scale, margin float64
	rest          []int
	edges         []T
}

// guessError bounds the relative error of a guess: a few roundings to float32, in any order, and that of the edges.
const guessError = 0x1p-20

func binsOf[T Scalar](bins int, low, width T) (l binLayout[T]) {
	lowBits := bitsOf(low)
	switch elementOf[T]() {
	case f32:
		// The kernel's guess must stay finite, also on a device that takes subnormal numbers for 0.
		const leastNormal = 0x1p-126
		span := float64(bins) * float64(width)
		high := min(float64(low)+min(span, math.MaxFloat32/2), math.MaxFloat32)
		l.edges, l.rest = floatEdges(bins, low, width), []int{int(lowBits), 0, float32Bits(high)}
		l.scale = 1 / max(float64(width), leastNormal)
		largest := math.Abs(float64(low)) + span
		if l.margin = (guessError*largest + 4*leastNormal) / float64(width); largest > 0x1p120 {
			l.margin = 1
		}
	case f64:
		const bias, largestScale = 1022, 0x1p60
		l.edges = floatEdges(bins, low, width)
		_, exponent := math.Frexp(min(max(math.Abs(float64(low)), math.Abs(float64(l.edges[bins]))), math.MaxFloat64))
		l.rest = []int{int(uint32(lowBits)), int(lowBits >> 32), len(l.edges), max(exponent+bias, 0)}
		l.scale = min(1/math.Ldexp(float64(width), -exponent), largestScale)
		// The guess takes no care over subnormal numbers or infinite edges.
		if l.margin = guessError * 2 * l.scale; exponent < -900 || exponent > 1000 {
			l.margin = 1
		}
	case u64, i64:
		l.edges = append(make([]T, 0, bins+1), low)
		for edge := low; len(l.edges) <= bins && edge+width > edge; edge += width {
			l.edges = append(l.edges, edge+width)
		}
		l.rest = []int{int(uint32(lowBits)), int(lowBits >> 32), len(l.edges), 0}
		l.scale, l.margin = 1/float64(width), guessError*float64(bins+1)
	default:
		l.rest = []int{int(lowBits), int(bitsOf(width)), 0}
	}
	return l
}

func float32Bits(x float64) int { return int(math.Float32bits(float32(x))) }

func floatEdges[T Scalar](bins int, low, width T) []T {
	edges := make([]T, bins+1)
	for i := range edges {
		// The inner conversion keeps Go from fusing the two operations on some processors.
		edges[i] = T(float64(low) + float64(float64(i)*float64(width)))
	}
	return edges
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
