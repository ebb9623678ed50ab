package ir

import (
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
)

// Tensor is a view of a node: the element at a position is the node's at Offset plus the position times Strides.
// Its slices are shared, and never changed. The zero Tensor stands for an operand that is absent.
type Tensor struct {
	Node    *Node
	Dims    []int
	Strides []int
	Offset  int
}

// Exists reports whether x is not the zero Tensor.
func (x Tensor) Exists() bool { return x.Node != nil }

func (x Tensor) Graph() *Graph       { return x.Node.graph }
func (x Tensor) DType() dtypes.DType { return x.Node.DType }
func (x Tensor) Rank() int           { return len(x.Dims) }
func (x Tensor) Size() int           { return SizeOf(x.Dims) }

// DenseStrides gives the strides of a row-major array.
func DenseStrides(dims []int) []int {
	strides, stride := make([]int, len(dims)), 1
	for axis, dim := range slices.Backward(dims) {
		strides[axis] = stride
		stride *= dim
	}
	return strides
}

// Merged is x with the fewest axes that keep its elements in their order.
func (x Tensor) Merged() Tensor {
	merged := Tensor{Node: x.Node, Offset: x.Offset}
	for axis, dim := range x.Dims {
		switch last := len(merged.Dims) - 1; {
		case dim == 1:
		case last >= 0 && merged.Strides[last] == dim*x.Strides[axis]:
			merged.Dims[last] *= dim
			merged.Strides[last] = x.Strides[axis]
		default:
			merged.Dims, merged.Strides = append(merged.Dims, dim), append(merged.Strides, x.Strides[axis])
		}
	}
	return merged
}

// IsDense reports whether x is all of its node, in order.
func (x Tensor) IsDense() bool {
	merged := x.Merged()
	return x.Size() == x.Node.Size && (merged.Rank() == 0 || merged.Rank() == 1 && merged.Strides[0] == 1)
}

// Dense is x as all of a node, in order.
func (x Tensor) Dense() Tensor {
	if x.IsDense() {
		return x
	}
	if transposed, found := x.transposedByLibrary(); found {
		return transposed
	}
	return x.copied()
}

func (x Tensor) copied() Tensor {
	return x.Graph().add(Node{Kind: Map, Op: compute.OpTypeIdentity, DType: x.DType(), Inputs: []Tensor{x}}, x.Dims)
}

// Stored is x, computed by a kernel of its own and not as a part of those that read it.
func (x Tensor) Stored() Tensor {
	x = x.Dense()
	x.Node.Kept = x.Size() > 0
	return x
}

// Reshape keeps the order of the elements.
func (x Tensor) Reshape(dims ...int) Tensor {
	if SizeOf(dims) != x.Size() {
		Failf("dimensions %v cannot be reshaped to %v", x.Dims, dims)
	}
	if x.Size() == 0 {
		return x.Graph().Int(x.DType(), 0).Broadcast(dims...)
	}
	merged, strides := x.Merged(), make([]int, len(dims))
	from, covered := merged.Rank()-1, 1
	for axis, dim := range slices.Backward(dims) {
		if dim == 1 {
			continue
		}
		if merged.Dims[from]%(covered*dim) != 0 {
			return x.copied().Node.shaped(slices.Clone(dims))
		}
		strides[axis] = merged.Strides[from] * covered
		if covered *= dim; covered == merged.Dims[from] {
			from, covered = from-1, 1
		}
	}
	return Tensor{x.Node, slices.Clone(dims), strides, x.Offset}
}

// Flat is x along one axis.
func (x Tensor) Flat() Tensor { return x.Reshape(x.Size()) }

// Rows is x as a matrix whose rows run over the given axes.
func (x Tensor) Rows(axes ...int) Tensor {
	others := OtherAxes(x.Rank(), axes...)
	return x.Transpose(slices.Concat(others, axes)...).Reshape(SizeOf(Pick(x.Dims, others)), SizeOf(Pick(x.Dims, axes)))
}

// Transpose makes axis order[i] axis i.
func (x Tensor) Transpose(order ...int) Tensor {
	return Tensor{x.Node, Pick(x.Dims, order), Pick(x.Strides, order), x.Offset}
}

// Untranspose makes axis i axis order[i], and so undoes [Tensor.Transpose].
func (x Tensor) Untranspose(order ...int) Tensor { return x.Transpose(inverse(order)...) }

func inverse(order []int) []int {
	positions := make([]int, len(order))
	for position, axis := range order {
		positions[axis] = position
	}
	return positions
}

// BroadcastInDim makes axis i axis axes[i] of the given dimensions, and repeats x along all that it lacks or has once.
func (x Tensor) BroadcastInDim(dims []int, axes ...int) Tensor {
	SizeOf(dims)
	strides := make([]int, len(dims))
	for from, to := range axes {
		switch x.Dims[from] {
		case 1:
		case dims[to]:
			strides[to] = x.Strides[from]
		default:
			Failf("dimensions %v cannot be broadcast to %v", x.Dims, dims)
		}
	}
	return Tensor{x.Node, slices.Clone(dims), strides, x.Offset}
}

// Broadcast is BroadcastInDim with the axes of x as the last ones.
func (x Tensor) Broadcast(dims ...int) Tensor {
	return x.BroadcastInDim(dims, Span(len(dims)-x.Rank(), len(dims))...)
}

// Unrepeated keeps one element of each axis along which x is broadcast.
func (x Tensor) Unrepeated() Tensor {
	for axis, stride := range x.Strides {
		if stride == 0 {
			x = x.Slice(axis, 0, min(x.Dims[axis], 1), 1)
		}
	}
	return x
}

// Slice keeps count elements of an axis, step apart from start on. step may be 0 or negative.
func (x Tensor) Slice(axis, start, count, step int) Tensor {
	if last := start + (count-1)*step; count < 0 || count > 0 && (min(start, last) < 0 || max(start, last) >= x.Dims[axis]) {
		Failf("%d elements from %d on, %d apart, do not lie in axis %d of %v", count, start, step, axis, x.Dims)
	}
	sliced := Tensor{x.Node, slices.Clone(x.Dims), slices.Clone(x.Strides), x.Offset + start*x.Strides[axis]}
	sliced.Dims[axis] = count
	sliced.Strides[axis] *= step
	return sliced
}

// Reverse reverses an axis.
func (x Tensor) Reverse(axis int) Tensor { return x.Slice(axis, x.Dims[axis]-1, x.Dims[axis], -1) }

// Windows replaces an axis by two: count windows that start stride apart, and the size elements of each, dilation apart.
func (x Tensor) Windows(axis, count, stride, size, dilation int) Tensor {
	if count > 0 && size > 0 && (count-1)*stride+(size-1)*dilation >= x.Dims[axis] {
		Failf("%d windows of %d elements do not lie in axis %d of %v", count, size, axis, x.Dims)
	}
	unit := x.Strides[axis]
	return Tensor{x.Node, slices.Replace(slices.Clone(x.Dims), axis, axis+1, count, size),
		slices.Replace(slices.Clone(x.Strides), axis, axis+1, stride*unit, dilation*unit), x.Offset}
}

// Stretched repeats each element of an axis so many times, and keeps the first length of them.
func (x Tensor) Stretched(axis, times, length int) Tensor {
	dims, times := slices.Clone(x.Dims), min(times, length)
	dims[axis] *= times
	return x.Windows(axis, x.Dims[axis], 1, times, 0).Reshape(dims...).Slice(axis, 0, length, 1)
}

// Around gives the product of the dimensions before an axis, its own, and the product of those after it.
func (x Tensor) Around(axis int) (outer, length, inner int) {
	return SizeOf(x.Dims[:axis]), x.Dims[axis], SizeOf(x.Dims[axis+1:])
}

// Pick lists the elements at the given indices.
func Pick(list, indices []int) []int {
	picked := make([]int, len(indices))
	for i, index := range indices {
		picked[i] = list[index]
	}
	return picked
}

// Span lists the numbers in [from, to).
func Span(from, to int) []int {
	span := make([]int, to-from)
	for i := range span {
		span[i] = from + i
	}
	return span
}

// OtherAxes lists the axes below a rank that are not among the given ones.
func OtherAxes(rank int, axes ...int) []int {
	return slices.DeleteFunc(Span(0, rank), func(axis int) bool { return slices.Contains(axes, axis) })
}
