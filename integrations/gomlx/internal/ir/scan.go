package ir

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/shaders"
)

// scanBlock is how many elements along the axis are scanned by plain loops.
const scanBlock = 16

// Scan gives the running reductions along an axis. An exclusive one leaves each element out of its own result.
func (x Tensor) Scan(op compute.OpType, axis int, exclusive bool) Tensor {
	if x.Size() == 0 {
		return x
	}
	outer, length, inner := x.Around(axis)
	sums := x.DType()
	if op == compute.OpTypeAdd {
		sums = Wide(sums)
	}
	return x.Convert(sums).Reshape(outer, length, inner).scanMiddle(op, exclusive).Convert(x.DType()).Reshape(x.Dims...)
}

// scanMiddle scans each block of the middle of three axes, and adds what a scan of the blocks' totals carries into it.
func (x Tensor) scanMiddle(op compute.OpType, exclusive bool) Tensor {
	g, length, inner := x.Graph(), x.Dims[1], x.Dims[2]
	if op == compute.OpTypeAdd && length == x.Size() && length > scanBlock {
		scan := scanners[x.DType()]
		return g.Call(Call{Inputs: []Tensor{x.Dense()}, Outputs: []shapes.Shape{shapes.Make(x.DType(), x.Dims...)},
			Add: func(batch *vkcompute.Batch, out, in []Buffer) error { return scan(batch, exclusive, out[0], in[0]) }})[0]
	}
	positions := g.Indices(x.Dims...)
	earlier := g.Indices(length, 1).Rem(g.Uint(scanBlock))
	counts := earlier
	if !exclusive {
		counts = counts.Add(g.Uint(1))
	}
	within := x.Fold(op, positions.Sub(earlier.Mul(g.Uint(inner))), counts, inner, min(length, scanBlock))
	if length <= scanBlock {
		return within
	}
	blocks := (length + scanBlock - 1) / scanBlock
	lengths := g.Uint(length).Sub(g.Indices(blocks, 1).Mul(g.Uint(scanBlock))).Min(g.Uint(scanBlock))
	carries := x.Fold(op, positions.Slice(1, 0, blocks, scanBlock), lengths, inner, scanBlock).scanMiddle(op, true)
	return Apply(op, carries.Stored().TakeAlong(1, g.Indices(length).Div(g.Uint(scanBlock))), within)
}

var scanners = map[dtypes.DType]func(*vkcompute.Batch, bool, Buffer, Buffer) error{
	dtypes.Int32: scanAs[int32], dtypes.Uint32: scanAs[uint32], dtypes.Int64: scanAs[int64], dtypes.Uint64: scanAs[uint64],
	dtypes.Float32: scanAs[float32], dtypes.Float64: scanAs[float64],
}

func scanAs[T shaders.Scalar](batch *vkcompute.Batch, exclusive bool, dst, src Buffer) error {
	if exclusive {
		return shaders.AddExclusiveScan(batch, As[T](dst), As[T](src))
	}
	return shaders.AddInclusiveScan(batch, As[T](dst), As[T](src))
}

// TruePositions lists the row-major positions of the true elements, followed by zeros, and counts them.
func (x Tensor) TruePositions() (positions, count Tensor) {
	g := x.Graph()
	if x.Size() == 0 {
		return g.Uint(0).Broadcast(0), g.Uint(0)
	}
	found := g.Call(Call{
		Inputs:  []Tensor{g.Indices(x.Size()), x.Convert(dtypes.Uint32).Dense()},
		Initial: g.Uint(0).Broadcast(x.Size()),
		Outputs: []shapes.Shape{shapes.Make(dtypes.Uint32, x.Size()), shapes.Make(dtypes.Uint32)},
		Add: func(batch *vkcompute.Batch, out, in []Buffer) error {
			return shaders.AddCompact(batch, As[uint32](out[0]), As[uint32](out[1]), As[uint32](in[0]), As[uint32](in[1]))
		},
	})
	return found[0], found[1]
}
