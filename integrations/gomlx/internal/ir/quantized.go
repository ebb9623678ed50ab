package ir

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
)

// Floats is a constant vector of Float32s.
func (g *Graph) Floats(values ...float32) Tensor {
	var data []byte
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
	}
	return g.Table(dtypes.Float32, data, len(values))
}

// Stretched repeats each element of an axis so many times, and keeps the first length of them.
func (x Tensor) Stretched(axis, times, length int) Tensor {
	dims, times := slices.Clone(x.Dims), min(times, length)
	dims[axis] *= times
	return x.Windows(axis, x.Dims[axis], 1, times, 0).Reshape(dims...).Slice(axis, 0, length, 1)
}

// OpCheckIndex is the operation of a Map that gives its first input, and traps unless its second is true.
const OpCheckIndex = compute.OpTypeGather

// CheckedIndex is [Tensor.ClampedIndex], but an index that is out of range makes the run fail.
func (x Tensor) CheckedIndex(last int) Tensor {
	index := x.ClampedIndex(last)
	return mapped(OpCheckIndex, dtypes.Uint32, index, x.Widened().Equal(index.Convert(Wide(x.DType()))))
}
