package ir

import (
	_ "embed"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute"
)

//go:embed update.wgsl
var updateSource string

// Update is x with a block of it replaced. The block starts at integer scalars, one for each axis, which are clamped so
// that it fits.
func (x Tensor) Update(block Tensor, starts []Tensor) Tensor {
	if block.Size() == 0 {
		return x
	}
	g, rowsFrom := x.Graph(), 0
	starts = slices.Clone(starts)
	for axis, start := range starts {
		if starts[axis] = start.ClampedIndex(x.Dims[axis] - block.Dims[axis]); block.Dims[axis] < x.Dims[axis] {
			rowsFrom = axis + 1
		}
	}
	if rowBits := SizeOf(x.Dims[rowsFrom:]) * Bits(x.DType()); x.Size() >= max(largeCopy, 4*block.Size()) && rowBits%32 == 0 {
		return x.updateRows(block, starts[:rowsFrom], rowBits/32)
	}
	inside := g.Int(dtypes.Bool, 1)
	for axis, start := range starts {
		if count, length := block.Dims[axis], x.Dims[axis]; count < length {
			place := g.Indices(length).Sub(start)
			inside = inside.And(place.Less(g.Uint(count)).BroadcastInDim(x.Dims, axis))
			block = block.TakeAlong(axis, place.Min(g.Uint(count-1)))
		}
	}
	return inside.Where(block, x)
}

// updateRows touches nothing but the block if x is not needed afterwards, as a donated cache of keys is not.
func (x Tensor) updateRows(block Tensor, starts []Tensor, rowWords int) Tensor {
	g, counts := x.Graph(), block.Dims[:len(starts)]
	rows := g.Uint(0)
	for axis, start := range starts {
		rows = rows.Mul(g.Uint(x.Dims[axis])).Add(g.Iota(axis, counts...).Add(start))
	}
	words := SizeOf([]int{rows.Size(), rowWords})
	return g.Call(Call{Inputs: []Tensor{block.Dense(), rows.Dense()}, Initial: x, Outputs: []shapes.Shape{shapes.Make(x.DType(), x.Dims...)},
		Shader: &Shader{Source: updateSource, Name: "update.wgsl", Grid: vkcompute.Threads(words), Settings: []uint32{uint32(words), uint32(rowWords)}}})[0]
}
