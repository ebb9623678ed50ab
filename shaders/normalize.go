package shaders

import (
	"context"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// Softmax sets each row of dst to the exponentials of that row of src, divided by their sum. Both are dense and
// row-major, and may be the same slice.
//
// No finite element overflows. An element of -Inf gives 0, and a row of nothing else gives zeros. A NaN or +Inf leaves
// its own row undefined.
func Softmax[T Float](ctx context.Context, device *vkcompute.Device, dst, src []T, rows, cols int) error {
	return normalizeSlice(ctx, device, "Softmax", rowJob{softmax, rows, cols, 0}, dst, src, nil, nil)
}

// AddSoftmax adds [Softmax] to a batch. dst may start where src does, to work in place, and must not overlap it
// otherwise. For [WarmUp], working in place counts as an option.
func AddSoftmax[T Float](batch *vkcompute.Batch, dst, src *resident.Buffer[T], rows, cols int) error {
	return add(batch, "AddSoftmax", func(p *plan) { planNormalize(p, rowJob{softmax, rows, cols, 0}, dst, src, nil, nil) })
}

// LayerNorm sets each element of dst to (x - mean) / sqrt(variance + epsilon) * gain + bias, with the mean and the
// variance of its row in src. Both are dense and row-major, and may be the same slice. gain and bias have an element
// for each column, and either may be nil.
//
// The variance is the mean of the squared distances from the mean, and stays accurate however far that is from 0.
// Where it is 0, the quotient is 0, even if epsilon is too. The sums and squares must not overflow: keep the
// magnitudes of elements below 1e15 or, in float64, 1e150. A NaN or an infinity leaves its own row undefined.
func LayerNorm[T Float](ctx context.Context, device *vkcompute.Device, dst, src, gain, bias []T, rows, cols int, epsilon float64) error {
	return normalizeSlice(ctx, device, "LayerNorm", rowJob{layerNorm, rows, cols, epsilon}, dst, src, gain, bias)
}

// AddLayerNorm adds [LayerNorm] to a batch. It works in place as [AddSoftmax] does, and dst must not overlap gain or
// bias. For [WarmUp], whether those are nil counts as an option too.
func AddLayerNorm[T Float](batch *vkcompute.Batch, dst, src, gain, bias *resident.Buffer[T], rows, cols int, epsilon float64) error {
	return add(batch, "AddLayerNorm", func(p *plan) { planNormalize(p, rowJob{layerNorm, rows, cols, epsilon}, dst, src, gain, bias) })
}

// RMSNorm sets each element of dst to x / sqrt(m + epsilon) * gain, where m is the mean of the squares of its row in
// src. A row of zeros gives zeros, even if epsilon is 0. It is otherwise like [LayerNorm].
func RMSNorm[T Float](ctx context.Context, device *vkcompute.Device, dst, src, gain []T, rows, cols int, epsilon float64) error {
	return normalizeSlice(ctx, device, "RMSNorm", rowJob{rmsNorm, rows, cols, epsilon}, dst, src, gain, nil)
}

// AddRMSNorm adds [RMSNorm] to a batch. It is otherwise like [AddLayerNorm].
func AddRMSNorm[T Float](batch *vkcompute.Batch, dst, src, gain *resident.Buffer[T], rows, cols int, epsilon float64) error {
	return add(batch, "AddRMSNorm", func(p *plan) { planNormalize(p, rowJob{rmsNorm, rows, cols, epsilon}, dst, src, gain, nil) })
}

// rowFormula is what summary.wesl makes of a row.
type rowFormula int

const (
	softmax rowFormula = iota
	layerNorm
	rmsNorm
)

type rowJob struct {
	formula    rowFormula
	rows, cols int
	epsilon    float64
}

func normalizeSlice[T Float](ctx context.Context, device *vkcompute.Device, name string, job rowJob, dst, src, gain, bias []T) error {
	return run(ctx, device, name, func(p *plan) {
		from := upload(p, src)
		to := from
		if len(dst) > 0 && len(src) > 0 && &dst[0] != &src[0] {
			to = resident.Temp[T](len(src))
		}
		p.hasLen("src", len(src), p.volume("src", job.rows, job.cols), "rows times cols elements")
		p.hasLen("dst", len(dst), len(src), "the length of src")
		if gain != nil {
			p.hasLen("gain", len(gain), job.cols, "an element for each column")
		}
		if bias != nil {
			p.hasLen("bias", len(bias), job.cols, "an element for each column")
		}
		planNormalize(p, job, to, from, uploadOptional(p, gain), uploadOptional(p, bias))
		download(p, dst, to)
	})
}

func planNormalize[T Float](p *plan, job rowJob, dst, src, gain, bias *resident.Buffer[T]) {
	e, inPlace := elementOf[T](), dst == src
	if !(job.epsilon >= 0 && job.epsilon <= e.greatestComputed()) {
		p.refuse("epsilon", fmt.Sprint("it is ", job.epsilon), "pass 0 or a small positive number, such as 1e-5")
	}
	n := p.volume("src", job.rows, job.cols)
	if !acceptArray(p, "src", &src, n, e.bytes, "rows times cols elements") ||
		!acceptArray(p, "dst", &dst, n, e.bytes, "rows times cols elements") ||
		gain != nil && !acceptLen(p, "gain", &gain, job.cols, "an element for each column") ||
		bias != nil && !acceptLen(p, "bias", &bias, job.cols, "an element for each column") {
		return
	}
	output, input := extentOf("dst", dst), extentOf("src", src)
	if inPlace = inPlace || output.coincides(input); inPlace {
		input = extent{}
	}
	if !p.keepApart([]extent{output}, input, extentOf("gain", gain), extentOf("bias", bias)) {
		return
	}
	kernels := func(packed bool) rowKernels {
		return p.rowKernelsFor(job.formula, e, packed, inPlace, gain != nil, bias != nil)
	}
	p.anySize(func() []variant { return append(kernels(false).all(), kernels(true).all()...) })
	if n == 0 {
		return
	}

	k := kernels(job.cols%4 == 0)
	tiles := ceilDiv(job.cols, 4*k.large.held*k.large.width)
	tilesInPart := ceilDiv(tiles, mostRowParts)
	parts := ceilDiv(tiles, tilesInPart)
	v, bandBits, groups := k.finish, bitsFor(k.large.width), job.rows*tiles
	if tiles == 1 {
		v, bandBits, groups = p.wholeRowKernel(&k, job.rows, job.cols)
	} else if k.finishesInPlace && !inPlace {
		p.transfer(resident.Copy(dst, src.Slice(0, n)))
		src, inPlace = dst, true
	}
	low, high := floatWords(e, job.epsilon)
	args := []vkcompute.Arg{push("job", job.rows, job.cols, bandBits, tiles, parts, tilesInPart, low, high), bind("src", src)}
	if tiles > 1 {
		args = append(args, bind("summaries", uncleared[uint32](job.rows*parts*4*e.computedWords())))
		p.dispatch(k.measure, job.rows*parts, args...)
	}
	if !inPlace {
		args = append(args, bind("dst", dst))
	}
	p.dispatch(v, groups, bindOptional(bindOptional(args, "gain", gain), "bias", bias)...)
}
