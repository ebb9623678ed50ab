package gomlx

import (
	"cmp"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var windowOps = []compute.OpType{compute.OpTypeReduceWindow, compute.OpTypeSelectAndScatterMax, compute.OpTypeSelectAndScatterMin}

// windowing is how windows move along axes. Each list is nil, for the default, or has an element for each axis.
type windowing struct {
	sizes, strides, inputDilations, dilations []int
	paddings                                  [][2]int
}

// cloned makes nil of an empty list.
func (w windowing) cloned() windowing {
	return windowing{append([]int(nil), w.sizes...), append([]int(nil), w.strides...), append([]int(nil), w.inputDilations...),
		append([]int(nil), w.dilations...), append([][2]int(nil), w.paddings...)}
}

// check refuses numbers whose products could overflow.
func (w windowing) check() (err error) {
	defer recoverTo(&err)
	numbers := slices.Concat(w.sizes, w.strides, w.inputDilations, w.dilations)
	for _, padding := range w.paddings {
		numbers = append(numbers, padding[:]...)
	}
	for _, number := range numbers {
		ir.SizeOf([]int{max(number, -number)})
	}
	return nil
}

// window is a windowing's numbers for one axis of a tensor.
type window struct {
	axis, size, stride, dilation int
	padding                      compute.PadAxis
}

func elementOr[T any](list []T, i int, otherwise T) T {
	if list == nil {
		return otherwise
	}
	return list[i]
}

// along gives the windows on the given axes. By default they follow each other with no overlap.
func (w windowing) along(axes []int) []window {
	windows := make([]window, len(axes))
	for i, axis := range axes {
		size, padding := elementOr(w.sizes, i, 1), elementOr(w.paddings, i, [2]int{})
		windows[i] = window{axis, size, elementOr(w.strides, i, size), elementOr(w.dilations, i, 1),
			compute.PadAxis{Start: padding[0], End: padding[1], Interior: elementOr(w.inputDilations, i, 1) - 1}}
	}
	return windows
}

// unfolded has, on each window's axis, the places of that window. It gains a last axis for each window's elements.
func unfolded(x, fill ir.Tensor, windows ...window) ir.Tensor {
	padding := make([]compute.PadAxis, x.Rank())
	for _, w := range windows {
		padding[w.axis] = w.padding
	}
	x = x.Pad(fill, padding...)
	for _, w := range windows {
		count := (x.Dims[w.axis]-(w.size-1)*w.dilation-1)/w.stride + 1
		x = x.Windows(w.axis, count, w.stride, w.size, w.dilation)
		x = x.Transpose(append(ir.OtherAxes(x.Rank(), w.axis+1), w.axis+1)...)
	}
	return x
}

// maxJointWindow is the most elements of a window that are reduced at once. A larger one takes its axes in turn.
const maxJointWindow = 32

func reduceWindows(op compute.OpType, x ir.Tensor, windows []window) ir.Tensor {
	for len(windows) > 0 {
		count, size := 1, windows[0].size
		for count < len(windows) && (windows[count].size == 1 || size*windows[count].size <= maxJointWindow) {
			count, size = count+1, size*windows[count].size
		}
		x = unfolded(x, x.Graph().Identity(op, x.DType()), windows[:count]...).Reduce(op, ir.Span(x.Rank(), x.Rank()+count)...)
		windows = windows[count:]
	}
	return x
}

var windowReductions = map[compute.ReduceOpType]compute.OpType{compute.ReduceOpSum: compute.OpTypeAdd, compute.ReduceOpProduct: compute.OpTypeMul,
	compute.ReduceOpMin: compute.OpTypeMin, compute.ReduceOpMax: compute.OpTypeMax}

func (f *function) ReduceWindow(x operand, reduction compute.ReduceOpType, sizes, strides, inputDilations, dilations []int,
	paddings [][2]int,
) (operand, error) {
	w := windowing{sizes, strides, inputDilations, dilations, paddings}.cloned()
	op, isKnown := windowReductions[reduction]
	return f.addOne("ReduceWindow", one(func(s *site) (shapes.Shape, error) {
		if !isKnown {
			return shapes.Invalid(), notImplemented("the reduction %s", reduction)
		}
		if err := cmp.Or(w.check(), checkCombines(op, s.shapes[0].DType)); err != nil {
			return shapes.Invalid(), err
		}
		return shapeinference.ReduceWindow(s.shapes[0], w.sizes, w.strides, w.inputDilations, w.dilations, w.paddings)
	}, func(s *site) ir.Tensor {
		x := s.in[0]
		if x.Size() == 0 {
			return s.g.Identity(op, x.DType()).Broadcast(s.out[0].Dimensions...)
		}
		if op == compute.OpTypeAdd || op == compute.OpTypeMul {
			x = x.Widened()
		}
		return reduceWindows(op, x, w.along(ir.Span(0, x.Rank()))).Convert(s.out[0].DType)
	}), x)
}

func (f *function) SelectAndScatterMax(x, source operand, sizes, strides []int, paddings [][2]int) (operand, error) {
	return f.addOne("SelectAndScatterMax", selectAndScatter(compute.OpTypeMax, windowing{sizes: sizes, strides: strides, paddings: paddings}), x, source)
}

func (f *function) SelectAndScatterMin(x, source operand, sizes, strides []int, paddings [][2]int) (operand, error) {
	return f.addOne("SelectAndScatterMin", selectAndScatter(compute.OpTypeMin, windowing{sizes: sizes, strides: strides, paddings: paddings}), x, source)
}

// selectAndScatter has each element collect from the windows that chose it, which needs neither atomics nor a sort.
func selectAndScatter(op compute.OpType, w windowing) rule {
	w = w.cloned()
	return one(func(s *site) (shapes.Shape, error) {
		if err := cmp.Or(w.check(), checkCombines(compute.OpTypeAdd, s.shapes[0].DType)); err != nil {
			return shapes.Invalid(), err
		}
		return shapeinference.SelectAndScatter(s.shapes[0], s.shapes[1], w.sizes, w.strides, w.paddings)
	}, func(s *site) ir.Tensor {
		x, source := s.in[0], s.in[1]
		if x.Size() == 0 {
			return x
		}
		rank, windows := x.Rank(), w.along(ir.Span(0, x.Rank()))
		numbers, exists := windowsAround(x, source.Dims, windows)
		own := s.g.Indices(x.Dims...).BroadcastInDim(numbers.Dims, ir.Span(0, rank)...)
		isChosen := exists.And(chosenPositions(op, x, windows).Take(numbers).Equal(own))
		return isChosen.Where(source.Take(numbers), source.Const(0)).Reduce(compute.OpTypeAdd, ir.Span(rank, 2*rank)...)
	})
}

// chosenPositions gives the row-major position in x of each window's first least or greatest element or, as in the Go
// backend, of its last NaN. A window of nothing but padding gets ir.MaxSize.
func chosenPositions(op compute.OpType, x ir.Tensor, windows []window) ir.Tensor {
	g, within := x.Graph(), ir.Span(x.Rank(), 2*x.Rank())
	middle := g.Uint(ir.MaxSize)
	values, positions := unfolded(x, g.Identity(op, x.DType()), windows...), unfolded(g.Indices(x.Dims...), middle, windows...)
	best := reduceWindows(op, x, windows).BroadcastInDim(values.Dims, ir.Span(0, x.Rank())...)
	// The highest score wins. Those of numbers fall from the middle with their position, and those of NaNs rise from it.
	scores := values.Equal(best).Where(middle.Sub(positions), g.Uint(0))
	if x.DType().IsFloat() {
		scores = ir.Apply(compute.OpTypeIsNaN, values).Where(middle.Add(positions), scores)
	}
	highest := scores.Reduce(compute.OpTypeMax, within...)
	return highest.Max(middle).Sub(highest.Min(middle)).Stored()
}

// windowsAround gives, for each element of x, the row-major numbers of the windows that may hold it, on as many more
// axes as x has. There are counts windows along the axes. Where one does not exist, another's number stands in.
func windowsAround(x ir.Tensor, counts []int, windows []window) (numbers, exists ir.Tensor) {
	g, dims := x.Graph(), slices.Clone(x.Dims)
	for _, w := range windows {
		dims = append(dims, min((w.size+w.stride-1)/w.stride, counts[w.axis]))
	}
	numbers, exists = g.Uint(0).Broadcast(dims...), g.Int(dtypes.Bool, 1)
	for axis, stride := range ir.DenseStrides(counts) {
		w, overlapping := windows[axis], dims[x.Rank()+axis]
		place := g.Indices(x.Dims[axis], 1)
		if w.size > 1 || w.stride > 1 || w.padding != (compute.PadAxis{}) {
			place = place.Add(g.Uint(w.padding.Start)).Div(g.Uint(w.stride)).Min(g.Uint(counts[axis] - 1))
		}
		if overlapping > 1 {
			back := g.Indices(overlapping)
			exists = exists.And(place.Less(back).Not().BroadcastInDim(dims, axis, x.Rank()+axis))
			place = place.Max(back).Sub(back)
		}
		numbers = numbers.Add(place.Mul(g.Uint(stride)).BroadcastInDim(dims, axis, x.Rank()+axis))
	}
	return numbers, exists
}
