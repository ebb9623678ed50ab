package ir

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/shaders"
)

// ScatterRows combines, by Add, Min or Max, each part of updates with the part of x that the matching one of indices
// picks from its first axis. The indices are Uint32s below that dimension. Floats of 16 bits are rounded once.
func (x Tensor) ScatterRows(op compute.OpType, indices, updates Tensor) Tensor {
	if updates.Size() == 0 {
		return x
	}
	wide, width := Wide(x.DType()), SizeOf(x.Dims[1:])
	return x.Graph().Call(Call{Inputs: []Tensor{updates.Widened().Dense(), indices.Dense()}, Initial: x.Widened(),
		Outputs: []shapes.Shape{shapes.Make(wide, x.Dims...)},
		Add: func(batch *vkcompute.Batch, out, in []Buffer) error {
			return scatterers[wide](batch, libraryOps[op], out[0], in[0], in[1], width)
		}})[0].Convert(x.DType())
}

var scatterers = map[dtypes.DType]func(batch *vkcompute.Batch, op shaders.Op, dst, src, indices Buffer, width int) error{
	dtypes.Int32: scatterAs[int32], dtypes.Uint32: scatterAs[uint32], dtypes.Int64: scatterAs[int64], dtypes.Uint64: scatterAs[uint64],
	dtypes.Float32: scatterAs[float32], dtypes.Float64: scatterAs[float64],
}

func scatterAs[T shaders.Scalar](batch *vkcompute.Batch, op shaders.Op, dst, src, indices Buffer, width int) error {
	return shaders.AddScatterReduce(batch, op, As[T](dst), As[T](src), As[uint32](indices), width)
}
