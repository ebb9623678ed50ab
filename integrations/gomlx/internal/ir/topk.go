package ir

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/shaders"
)

// TopK gives the k greatest or least elements of each row of a matrix, best first, and their Uint32 columns.
func (x Tensor) TopK(k int, least bool) (values, columns Tensor) {
	g, rows, cols := x.Graph(), x.Dims[0], x.Dims[1]
	if rows*k == 0 {
		return x.Const(0).Broadcast(rows, k), g.Uint(0).Broadcast(rows, k)
	}
	src, op := x.Convert(g.LibraryType(x.DType())).Dense(), shaders.Max
	if least {
		op = shaders.Min
	}
	best := g.Call(Call{Inputs: []Tensor{src}, Outputs: []shapes.Shape{shapes.Make(src.DType(), rows, k), shapes.Make(dtypes.Uint32, rows, k)},
		Add: func(batch *vkcompute.Batch, out, in []Buffer) error {
			return selectors[src.DType()](batch, op, out, in[0], rows, cols, k)
		}})
	return best[0].Convert(x.DType()), best[1]
}

var selectors = map[dtypes.DType]func(batch *vkcompute.Batch, op shaders.Op, out []Buffer, src Buffer, rows, cols, k int) error{
	dtypes.Int32: selectAs[int32], dtypes.Uint32: selectAs[uint32], dtypes.Int64: selectAs[int64], dtypes.Uint64: selectAs[uint64],
	dtypes.Float16: selectAs[vkcompute.Float16], dtypes.BFloat16: selectAs[vkcompute.BFloat16],
	dtypes.Float32: selectAs[float32], dtypes.Float64: selectAs[float64],
}

func selectAs[T shaders.Scalar | shaders.Float](batch *vkcompute.Batch, op shaders.Op, out []Buffer, src Buffer, rows, cols, k int) error {
	return shaders.AddTopK(batch, op, As[T](out[0]), As[uint32](out[1]), As[T](src), rows, cols, k)
}
