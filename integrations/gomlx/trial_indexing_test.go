package gomlx

import (
	"math"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// randomBlocks is the options that Gather and Scatter share.
type randomBlocks struct {
	dims, sizes, startAxes, droppedAxes, keptAxes, resultDims []int
	vectorAxis                                                int
	indices                                                   slot
}

// blocks draws starts that lie up to beyond outside their range.
func (r *trial) blocks(beyond int) (b randomBlocks) {
	b.dims = r.ints(r.between(1, 4), 1, 6)
	b.startAxes = r.Perm(len(b.dims))[:r.between(1, len(b.dims))]
	var kept []int
	for axis, dim := range b.dims {
		b.sizes = append(b.sizes, pickOf(r, 1, dim, r.between(1, dim)))
		if b.sizes[axis] == 1 && r.coin() {
			b.droppedAxes = append(b.droppedAxes, axis)
		} else {
			kept = append(kept, b.sizes[axis])
		}
	}
	batch := r.ints(r.between(0, 2), 1, 5)
	b.vectorAxis = r.between(0, len(batch))
	indexDims := batch
	if len(b.startAxes) > 1 || b.vectorAxis < len(batch) || r.coin() {
		indexDims = slices.Insert(slices.Clone(batch), b.vectorAxis, len(b.startAxes))
	}
	dtype, low := r.integerType(), -beyond
	if dtype.IsUnsigned() {
		low = 0
	}
	b.indices = r.filled(dtype, indexDims, func(i int) float64 {
		axis := b.startAxes[i/ir.SizeOf(batch[b.vectorAxis:])%len(b.startAxes)]
		return float64(r.between(low, b.dims[axis]-b.sizes[axis]+beyond))
	})
	b.keptAxes = slices.Sorted(slices.Values(r.Perm(len(batch) + len(kept))[:len(kept)]))
	b.resultDims = slices.Clone(batch)
	for i, axis := range b.keptAxes {
		b.resultDims = slices.Insert(b.resultDims, axis, kept[i])
	}
	r.note(b)
	return b
}

func gatherTrial(r *trial) body {
	b := r.blocks(2)
	x := r.whole(pickOf(r, r.numberType(), r.numberType(), dtypes.Bool), -100, 100, b.dims...)
	r.isExact = true
	return func(f compute.Function, p []operand) []operand {
		return results(f.Gather(x.in(p), b.indices.in(p), b.vectorAxis, b.keptAxes, b.droppedAxes, b.startAxes, b.sizes, false))
	}
}

func scatterTrial(r *trial) body {
	b, dtype := r.blocks(0), r.numberType()
	x, updates := r.whole(dtype, -9, 9, b.dims...), r.whole(dtype, -9, 9, b.resultDims...)
	method := pickOf(r, compute.Function.ScatterSum, compute.Function.ScatterMin, compute.Function.ScatterMax)
	r.isExact = true
	return func(f compute.Function, p []operand) []operand {
		return results(method(f, x.in(p), b.indices.in(p), updates.in(p), b.vectorAxis, b.keptAxes, b.droppedAxes, b.startAxes, false, false))
	}
}

// windows draws a windowing, and the dimensions that it fits.
func (r *trial) windows(rank int, isDilated bool, leastPadding int) (w windowing, dims, counts []int) {
	w.sizes, w.strides = r.ints(rank, 1, pickOf(r, 2, 3, 10/rank+1)), pickOf(r, nil, r.ints(rank, 1, 3), r.ints(rank, 1, 2))
	if isDilated {
		w.inputDilations, w.dilations = pickOf(r, nil, nil, r.ints(rank, 1, 3)), pickOf(r, nil, nil, r.ints(rank, 1, 2))
	}
	if r.IntN(3) > 0 {
		for range rank {
			w.paddings = append(w.paddings, pickOf(r, [2]int{}, [2]int(r.ints(2, leastPadding, 2))))
		}
	}
	for _, one := range w.along(ir.Span(0, rank)) {
		spare := func(dim int) int {
			return (dim-1)*(one.padding.Interior+1) + one.padding.Start + one.padding.End - (one.size-1)*one.dilation
		}
		dim := r.between(1, 4+12/rank)
		for spare(dim) < 0 {
			dim++
		}
		dims, counts = append(dims, dim), append(counts, spare(dim)/one.stride+1)
	}
	r.note(w)
	return w, dims, counts
}

func reduceWindowTrial(r *trial) body {
	w, dims, _ := r.windows(r.between(1, 4), true, 0)
	reduction, bound := pickOf(r, compute.ReduceOpSum, compute.ReduceOpProduct, compute.ReduceOpMin, compute.ReduceOpMax), 1
	if reduction == compute.ReduceOpMin || reduction == compute.ReduceOpMax {
		bound = 100
	}
	r.note(reduction)
	x := r.whole(r.numberType(), -bound, bound, dims...)
	r.isExact = true
	return func(f compute.Function, p []operand) []operand {
		return results(f.ReduceWindow(x.in(p), reduction, w.sizes, w.strides, w.inputDilations, w.dilations, w.paddings))
	}
}

func selectAndScatterTrial(r *trial) body {
	w, dims, counts := r.windows(r.between(1, 4), false, 0)
	dtype := r.numberType()
	x := r.drawn(dtype, dims, func() float64 {
		if dtype.IsFloat() && r.IntN(10) == 0 {
			return pickOf(r, math.NaN(), math.Inf(1), math.Inf(-1))
		}
		return float64(r.between(-3, 3))
	})
	source, method := r.whole(dtype, -3, 3, counts...), pickOf(r, compute.Function.SelectAndScatterMax, compute.Function.SelectAndScatterMin)
	r.isExact = true
	return func(f compute.Function, p []operand) []operand {
		return results(method(f, x.in(p), source.in(p), w.sizes, w.strides, w.paddings))
	}
}

func convolutionTrial(r *trial) body {
	rank := pickOf(r, 1, 2, 2, 3)
	w, spatial, _ := r.windows(rank, true, -1)
	groups := pickOf(r, [2]int{1, 1}, [2]int{1, 1}, [2]int{r.between(2, 4), 1}, [2]int{1, r.between(2, 3)})
	inputs, outputs := pickOf(r, 1, 2, 3, 8), pickOf(r, 1, 2, 5, 8)
	// placed gives the axes of the two other dimensions and of the spatial ones.
	placed := func(first, second int, spatial []int) (axes, dims []int) {
		axes, dims = r.Perm(rank+2), make([]int, rank+2)
		for i, dim := range slices.Concat([]int{first, second}, spatial) {
			dims[axes[i]] = dim
		}
		return axes, dims
	}
	in, dims := placed(r.between(1, 3)*groups[1], inputs*groups[0], spatial)
	of, kernelDims := placed(inputs, outputs*groups[0]*groups[1], w.sizes)
	out := r.Perm(rank + 2)
	for groups[1] > 1 && out[0] != in[0] { // The Go backend's batch groups go wrong if the batch axis moves.
		out = r.Perm(rank + 2)
	}
	axes := compute.ConvolveAxesConfig{InputBatch: in[0], InputChannels: in[1], InputSpatial: in[2:],
		KernelInputChannels: of[0], KernelOutputChannels: of[1], KernelSpatial: of[2:], OutputBatch: out[0], OutputChannels: out[1], OutputSpatial: out[2:]}
	r.note(axes, groups)
	dtype := pickOf(r, r.floatType(), r.numberType())
	x, kernel := r.whole(dtype, -2, 2, dims...), r.whole(dtype, -1, 1, kernelDims...)
	r.isExact = true
	return func(f compute.Function, p []operand) []operand {
		return results(f.ConvGeneral(x.in(p), kernel.in(p), axes, w.strides, w.paddings, w.inputDilations, w.dilations, groups[0], groups[1]))
	}
}

// rngTrial runs every algorithm, from counters that may be about to wrap.
func rngTrial(r *trial) body {
	algorithms := []compute.RNGAlgorithm{compute.RNGPhilox, compute.RNGThreeFry, compute.RNGSplitMix64, compute.RNGPCG, compute.RNGChaCha8}
	for _, algorithm := range algorithms {
		state := make([]uint64, algorithm.StateShape().Size())
		for i := range state {
			state[i] = pickOf(r, r.Uint64(), r.Uint64(), math.MaxUint64-r.Uint64N(3), math.MaxUint32-r.Uint64N(3))
		}
		r.input(algorithm.StateShape(), state)
	}
	shape := shapes.Make(pickOf(r, dtypes.Uint8, dtypes.Uint16, dtypes.Uint32, dtypes.Uint64), r.ints(r.between(0, 2), 1, pickOf(r, 5, 200))...)
	r.note(shape)
	return func(f compute.Function, p []operand) (all []operand) {
		for i, algorithm := range algorithms {
			all = append(all, results(f.RNGBitGenerator(p[i], shape, algorithm))...)
		}
		return all
	}
}
