package ir

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/shaders"
)

// Argsort gives, for a matrix, the row-major position of each element of the stably sorted rows. A NaN is the least.
func (x Tensor) Argsort(descending bool) Tensor {
	g, rows, cols := x.Graph(), x.Dims[0], x.Dims[1]
	x = x.Widened().Dense()
	sort, options := sorters[x.DType()], shaders.SortOptions{Descending: descending, RowLength: cols}
	columns := g.Call(Call{Inputs: []Tensor{x}, Outputs: []shapes.Shape{shapes.Make(dtypes.Uint32, rows, cols)},
		Add: func(batch *vkcompute.Batch, out, in []Buffer) error { return sort(batch, out[0], in[0], options) }})[0]
	return g.Indices(rows, cols).Slice(1, 0, 1, 1).Add(columns)
}

var sorters = map[dtypes.DType]func(*vkcompute.Batch, Buffer, Buffer, shaders.SortOptions) error{
	dtypes.Int32: argsortAs[int32], dtypes.Uint32: argsortAs[uint32], dtypes.Int64: argsortAs[int64], dtypes.Uint64: argsortAs[uint64],
	dtypes.Float32: argsortAs[float32], dtypes.Float64: argsortAs[float64],
}

func argsortAs[K shaders.Scalar](batch *vkcompute.Batch, indices, keys Buffer, options shaders.SortOptions) error {
	return shaders.AddArgSort(batch, As[uint32](indices), nil, As[K](keys), options)
}

// ArgsortBy is Argsort for any order, which precedes gives for the elements at two tensors of positions.
//
// It is a bitonic network in which every comparison puts the lesser first, so it needs no padding to a power of two.
// All passes but the first are the same kernel.
func (g *Graph) ArgsortBy(rows, cols int, precedes func(a, b Tensor) Tensor) Tensor {
	order := g.Indices(rows, cols)
	pass := func(flipped int) {
		column := g.Iota(1, rows, cols)
		other := column.Xor(g.Uniform(flipped))
		other = other.Less(g.Uint(cols)).Where(other, column)
		partner := order.Take(g.Indices(rows, cols).Sub(column).Add(other))
		isLower := column.Less(other)
		first, second := isLower.Where(order, partner), isLower.Where(partner, order)
		swaps := precedes(second, first).Or(precedes(first, second).Not().And(second.Less(first)))
		order = swaps.Where(partner, order).Stored()
	}
	for run := 1; run < cols; run *= 2 {
		pass(2*run - 1)
		for distance := run / 2; distance > 0; distance /= 2 {
			pass(distance)
		}
	}
	return order
}
