package gomlx

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var gatherOps = []compute.OpType{compute.OpTypeGather, compute.OpTypeScatterSum, compute.OpTypeScatterMin, compute.OpTypeScatterMax}

// blocks is boxes of one size in a tensor, placed by indices: what Gather reads and Scatter writes.
type blocks struct {
	// dims are the tensor's, and sizes a block's.
	dims, sizes []int
	// starts has a row for each block, with its start on each of axes. It starts at 0 on the others.
	starts ir.Tensor
	axes   []int
}

// indexVectors is indices as a matrix with a vector in each row. An axis past the last stands for vectors of one index.
func indexVectors(indices ir.Tensor, axis int) ir.Tensor {
	return indices.Rows(ir.Span(axis, min(axis+1, indices.Rank()))...).Widened()
}

// start gives the blocks' starts on the i-th of b.axes, and the nearest ones that keep them inside the tensor.
func (b blocks) start(i int) (given, clamped ir.Tensor) {
	given = b.starts.Slice(1, i, 1, 1).Flat()
	return given, given.ClampedIndex(b.dims[b.axes[i]] - b.sizes[b.axes[i]])
}

// rows cuts the tensor into the longest rows that blocks consist of. It gives the dimensions of that matrix, and the
// rows of each block.
func (b blocks) rows() (matrix []int, rows ir.Tensor) {
	rank := len(b.dims)
	for rank > 0 && b.sizes[rank-1] == b.dims[rank-1] {
		rank--
	}
	g, strides := b.starts.Graph(), ir.DenseStrides(b.dims[:rank])
	dims := slices.Concat(b.starts.Dims[:1], b.sizes[:rank])
	rows = g.Uint(0)
	add := func(places ir.Tensor, axis, stride int) {
		if stride > 1 {
			places = places.Mul(g.Uint(stride))
		}
		places = places.BroadcastInDim(dims, axis)
		if rows.Rank() > 0 {
			places = places.Add(rows)
		}
		rows = places
	}
	for axis, stride := range strides {
		if i := slices.Index(b.axes, axis); i >= 0 {
			_, start := b.start(i)
			add(start, 0, stride)
		}
		if b.sizes[axis] > 1 {
			add(g.Indices(b.sizes[axis]), axis+1, stride)
		}
	}
	return []int{ir.SizeOf(b.dims[:rank]), ir.SizeOf(b.dims[rank:])}, rows.Broadcast(dims...)
}

func checkIndices(indices shapes.Shape) error {
	if !indices.DType.IsInt() {
		return fmt.Errorf("the indices have the shape %s. Fix: pass integers", indices)
	}
	return nil
}

// Gather moves a slice that would leave the operand to its nearest place inside.
func (f *function) Gather(x, indices operand, vectorAxis int, offsetAxes, collapsedAxes, startAxes, sizes []int, _ bool) (operand, error) {
	offsetAxes, collapsedAxes = slices.Sorted(slices.Values(offsetAxes)), slices.Clone(collapsedAxes)
	startAxes, sizes = slices.Clone(startAxes), slices.Clone(sizes)
	return f.addOne("Gather", one(func(s *site) (shapes.Shape, error) {
		if err := cmp.Or(checkIndices(s.shapes[1]), checkAxes(s.shapes[0], startAxes...)); err != nil {
			return shapes.Invalid(), err
		}
		return shapeinference.Gather(s.shapes[0], s.shapes[1], vectorAxis, offsetAxes, collapsedAxes, startAxes, s.orWhole(sizes), false)
	}, func(s *site) ir.Tensor {
		source, dims, sizes := s.in[0], s.out[0].Dimensions, s.orWhole(sizes)
		if ir.SizeOf(dims) == 0 {
			return source.Const(0).Broadcast(dims...)
		}
		matrix, rows := blocks{source.Dims, sizes, indexVectors(s.in[1], vectorAxis), startAxes}.rows()
		order := slices.Concat(ir.OtherAxes(len(dims), offsetAxes...), offsetAxes)
		return source.Reshape(matrix...).TakeRows(rows).Reshape(ir.Pick(dims, order)...).Untranspose(order...)
	}), x, indices)
}

func (f *function) ScatterSum(x, indices, updates operand, vectorAxis int, windowAxes, insertedAxes, startAxes []int, _, _ bool) (operand, error) {
	return f.addOne("ScatterSum", scatter(compute.OpTypeAdd, vectorAxis, windowAxes, insertedAxes, startAxes), x, indices, updates)
}

func (f *function) ScatterMin(x, indices, updates operand, vectorAxis int, windowAxes, insertedAxes, startAxes []int, _, _ bool) (operand, error) {
	return f.addOne("ScatterMin", scatter(compute.OpTypeMin, vectorAxis, windowAxes, insertedAxes, startAxes), x, indices, updates)
}

func (f *function) ScatterMax(x, indices, updates operand, vectorAxis int, windowAxes, insertedAxes, startAxes []int, _, _ bool) (operand, error) {
	return f.addOne("ScatterMax", scatter(compute.OpTypeMax, vectorAxis, windowAxes, insertedAxes, startAxes), x, indices, updates)
}

// scatter leaves out an update whose window is not all inside the operand, as XLA does.
func scatter(op compute.OpType, vectorAxis int, windowAxes, insertedAxes, startAxes []int) rule {
	windowAxes, insertedAxes, startAxes = slices.Clone(windowAxes), slices.Clone(insertedAxes), slices.Clone(startAxes)
	return one(func(s *site) (shapes.Shape, error) {
		if err := cmp.Or(checkAxes(s.shapes[0], startAxes...), checkAxes(s.shapes[0], insertedAxes...)); err != nil {
			return shapes.Invalid(), err
		}
		return shapeinference.Scatter(s.shapes[0], s.shapes[1], s.shapes[2], vectorAxis, windowAxes, insertedAxes, startAxes)
	}, func(s *site) ir.Tensor {
		target, updates := s.in[0], s.in[2]
		if target.Size() == 0 || updates.Size() == 0 {
			return target
		}
		b := blocks{target.Dims, slices.Repeat([]int{1}, target.Rank()), indexVectors(s.in[1], vectorAxis), startAxes}
		for i, axis := range ir.OtherAxes(target.Rank(), insertedAxes...) {
			b.sizes[axis] = updates.Dims[windowAxes[i]]
		}
		inside := s.g.Int(dtypes.Bool, 1).Broadcast(b.starts.Dims[0])
		for i := range startAxes {
			given, clamped := b.start(i)
			inside = inside.And(given.Equal(clamped.Convert(given.DType())))
		}
		neutral := s.g.Identity(op, target.DType())
		if op == compute.OpTypeAdd {
			neutral = target.Const(math.Copysign(0, -1)) // +0 would change a -0.
		}
		matrix, rows := b.rows()
		updates = inside.Reshape(inside.Size(), 1).Where(updates.Rows(windowAxes...), neutral)
		return target.Reshape(matrix...).ScatterRows(op, rows, updates).Reshape(target.Dims...)
	})
}
