package ir

import (
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/shaders"
)

const (
	// loopLength is the most elements that one invocation reduces by itself.
	loopLength = 32
	// firstLoopLength is by how much a kernel that computes the elements of a long reduction shortens it.
	firstLoopLength = 16
)

// Fold gives, for each element of starts, the reduction with op of counts elements of x, step apart from that
// row-major position on. starts and counts are Uint32s, and no count is above most. One invocation makes each result,
// in order, so most should be small. op is one of those of [Graph.Identity].
func (x Tensor) Fold(op compute.OpType, starts, counts Tensor, step, most int) Tensor {
	g := x.Graph()
	if most == 0 || x.Size() == 0 {
		return g.Identity(op, x.DType()).Broadcast(starts.Dims...)
	}
	return g.add(Node{Kind: Loop, Op: op, DType: x.DType(), Width: most, Step: step, Bits: g.Identity(op, x.DType()).Node.Bits,
		Inputs: []Tensor{x, starts, counts.Broadcast(starts.Dims...)}}, starts.Dims)
}

// Reduce takes axes away with one of the operations of [Graph.Identity]. Floats of 16 bits are rounded once.
func (x Tensor) Reduce(op compute.OpType, axes ...int) Tensor {
	axes = slices.Sorted(slices.Values(axes))
	kept := OtherAxes(x.Rank(), axes...)
	dims, length := Pick(x.Dims, kept), SizeOf(Pick(x.Dims, axes))
	switch {
	case x.Size() == 0:
		return x.Graph().Identity(op, x.DType()).Broadcast(dims...)
	case length == 1:
		return x.Reshape(dims...)
	}
	// The axes after the last reduced one stay last, so that neighbouring invocations read neighbouring elements.
	before, _ := slices.BinarySearch(kept, axes[len(axes)-1])
	grouped := x.Transpose(slices.Concat(kept[:before], axes, kept[before:])...)
	return grouped.Reshape(SizeOf(dims[:before]), length, SizeOf(dims[before:])).reduceMiddle(op).Convert(x.DType()).Reshape(dims...)
}

var libraryOps = map[compute.OpType]shaders.Op{compute.OpTypeAdd: shaders.Sum, compute.OpTypeMin: shaders.Min, compute.OpTypeMax: shaders.Max}

// reduceMiddle takes away the middle of three axes. The result may be of a wider type.
func (x Tensor) reduceMiddle(op compute.OpType) Tensor {
	g := x.Graph()
	libraryOp, inLibrary := libraryOps[op]
	isStored := x.IsDense() && x.Node.IsInMemory()
	if !inLibrary || !isStored || x.Dims[1] <= loopLength || g.LibraryType(x.DType()) != x.DType() {
		if x.DType() != dtypes.Bool {
			x = x.Widened()
		}
		if inLibrary = inLibrary && x.DType() != dtypes.Bool; inLibrary && x.Dims[1] > loopLength {
			x = x.shortened(op, firstLoopLength)
		}
		for x.Dims[1] > 1 && (!inLibrary || x.Dims[1] <= loopLength) {
			x = x.shortened(op, loopLength)
		}
		if x.Dims[1] == 1 {
			return x
		}
	}
	reduce := reducers[x.DType()]
	return g.Call(Call{Inputs: []Tensor{x}, Outputs: []shapes.Shape{shapes.Make(x.DType(), x.Dims[0], x.Dims[2])},
		Add: func(batch *vkcompute.Batch, out, in []Buffer) error {
			return reduce(batch, libraryOp, out[0], in[0], x.Dims)
		}})[0]
}

// shortened divides the middle of three axes by a factor. Each result takes every so many elements, not a run of them.
func (x Tensor) shortened(op compute.OpType, factor int) Tensor {
	g, length, inner := x.Graph(), x.Dims[1], x.Dims[2]
	parts := (length + factor - 1) / factor
	counts := g.Uint(length / parts)
	if length%parts != 0 {
		counts = g.Uint(length + parts - 1).Sub(g.Indices(parts, 1)).Div(g.Uint(parts))
	}
	return x.Fold(op, g.Indices(x.Dims...).Slice(1, 0, parts, 1), counts, parts*inner, (length+parts-1)/parts)
}

var reducers = map[dtypes.DType]func(*vkcompute.Batch, shaders.Op, Buffer, Buffer, []int) error{
	dtypes.Int32: reduceAs[int32], dtypes.Uint32: reduceAs[uint32], dtypes.Int64: reduceAs[int64], dtypes.Uint64: reduceAs[uint64],
	dtypes.Float16: reduceAs[vkcompute.Float16], dtypes.BFloat16: reduceAs[vkcompute.BFloat16],
	dtypes.Float32: reduceAs[float32], dtypes.Float64: reduceAs[float64],
}

func reduceAs[T shaders.Scalar | shaders.Float](batch *vkcompute.Batch, op shaders.Op, dst, src Buffer, dims []int) error {
	return shaders.AddReduceAxis(batch, op, As[T](dst), As[T](src), dims, 1)
}

// ArgMinMax gives the Uint32 index of the first least or greatest element along an axis, or of the first NaN.
func (x Tensor) ArgMinMax(axis int, isMin bool) Tensor {
	g, dims := x.Graph(), Pick(x.Dims, OtherAxes(x.Rank(), axis))
	if x.Dims[axis] == 0 && SizeOf(dims) > 0 {
		Failf("axis %d is empty, so no element is its least or greatest. Fix: give it at least one", axis)
	}
	if x.Dims[axis] == 1 || x.Size() == 0 {
		return g.Uint(0).Broadcast(dims...)
	}
	outer, length, inner := x.Around(axis)
	x = x.Convert(g.LibraryType(x.DType())).Dense()
	find := finders[x.DType()]
	return g.Call(Call{Inputs: []Tensor{x}, Outputs: []shapes.Shape{shapes.Make(dtypes.Uint32, dims...)},
		Add: func(batch *vkcompute.Batch, out, in []Buffer) error {
			return find(batch, isMin, out[0], in[0], []int{outer, length, inner})
		}})[0]
}

var finders = map[dtypes.DType]func(*vkcompute.Batch, bool, Buffer, Buffer, []int) error{
	dtypes.Int32: findAs[int32], dtypes.Uint32: findAs[uint32], dtypes.Int64: findAs[int64], dtypes.Uint64: findAs[uint64],
	dtypes.Float16: findAs[vkcompute.Float16], dtypes.BFloat16: findAs[vkcompute.BFloat16],
	dtypes.Float32: findAs[float32], dtypes.Float64: findAs[float64],
}

func findAs[T shaders.Scalar | shaders.Float](batch *vkcompute.Batch, isMin bool, indices, src Buffer, dims []int) error {
	if isMin {
		return shaders.AddArgMin(batch, As[uint32](indices), As[T](src), dims, 1)
	}
	return shaders.AddArgMax(batch, As[uint32](indices), As[T](src), dims, 1)
}
