package ir

import (
	"cmp"
	"slices"

	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/shaders"
)

// largeCopy is the size from which a copy is bound by memory, and not by the cost of a dispatch.
const largeCopy = 1 << 16

// transposedByLibrary copies a large view that has all of a stored node with another last axis. A generated kernel
// would use only a little of each line of memory that it reads.
func (x Tensor) transposedByLibrary() (transposed Tensor, found bool) {
	const maxAxes = 8
	merged, transpose := x.Merged(), transposers[Bits(x.DType())]
	if x.Size() < largeCopy || !x.Node.IsInMemory() || transpose == nil || merged.Rank() > maxAxes || merged.Strides[merged.Rank()-1] == 1 {
		return Tensor{}, false
	}
	stored := Span(0, merged.Rank())
	slices.SortFunc(stored, func(a, b int) int { return cmp.Compare(merged.Strides[b], merged.Strides[a]) })
	source, order := merged.Transpose(stored...), inverse(stored)
	if !source.IsDense() {
		return Tensor{}, false
	}
	return x.Graph().Call(Call{Inputs: []Tensor{source}, Outputs: []shapes.Shape{shapes.Make(x.DType(), x.Dims...)},
		Add: func(batch *vkcompute.Batch, out, in []Buffer) error {
			return transpose(batch, out[0], in[0], source.Dims, order)
		}})[0], true
}

// transposers is keyed by the bits of an element.
var transposers = map[int]func(*vkcompute.Batch, Buffer, Buffer, []int, []int) error{
	8: transposeAs[uint8], 16: transposeAs[uint16], 32: transposeAs[uint32], 64: transposeAs[uint64],
}

func transposeAs[T any](batch *vkcompute.Batch, dst, src Buffer, dims, order []int) error {
	return shaders.AddTranspose(batch, As[T](dst), As[T](src), dims, order)
}
