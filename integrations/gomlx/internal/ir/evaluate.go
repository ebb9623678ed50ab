package ir

import (
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
)

// Known gives the first element of a tensor of integers or Bools, if a little arithmetic on constants yields it.
// That covers sizes that are worked out from other sizes, which then need no trip to the device.
func (x Tensor) Known() (value int, ok bool) {
	e := evaluation{budget: 1000}
	return int(e.element(x, 0)), e.budget >= 0
}

// evaluation has failed once its budget of nodes is negative.
type evaluation struct{ budget int }

func (e *evaluation) fail() int64 {
	e.budget = -1
	return 0
}

func (e *evaluation) element(x Tensor, at int) int64 {
	n := x.Node
	if e.budget--; e.budget < 0 || n.DType.IsFloat() || n.DType == dtypes.Uint64 {
		return e.fail()
	}
	index := x.Offset
	for axis, dim := range slices.Backward(x.Dims) {
		index, at = index+at%dim*x.Strides[axis], at/dim
	}
	switch n.Kind {
	case Literal, Uniform:
		return IntOf(n.DType, n.Bits)
	case Table:
		return IntAt(n.Data, n.DType, index)
	case Counter:
		return int64(index)
	case Map:
		var operands [3]int64
		for i, input := range n.Inputs {
			operands[i] = e.element(input, index)
		}
		return e.apply(n, operands[0], operands[1], operands[2])
	case Lookup:
		return e.element(n.Inputs[0], int(e.element(n.Inputs[1], index/n.Width))*n.Width+index%n.Width)
	case Loop:
		total, start := IntOf(n.DType, n.Bits), int(e.element(n.Inputs[1], index))
		for i := range int(e.element(n.Inputs[2], index)) {
			total = e.apply(n, total, e.element(n.Inputs[0], start+i*n.Step), 0)
		}
		return total
	case Join:
		column := index % n.Width
		for _, part := range n.Inputs {
			width := part.Size() / (n.Size / n.Width)
			if column < width {
				return e.element(part, index/n.Width*width+column)
			}
			column -= width
		}
	}
	return e.fail()
}

func (e *evaluation) apply(n *Node, a, b, c int64) (result int64) {
	truth := map[bool]int64{true: 1}
	switch op := n.Op; {
	case op == compute.OpTypeConvertDType && n.DType == dtypes.Bool:
		result = truth[a != 0]
	case op == compute.OpTypeIdentity, op == compute.OpTypeConvertDType:
		result = a
	case op == compute.OpTypeNeg:
		result = -a
	case op == compute.OpTypeAdd:
		result = a + b
	case op == compute.OpTypeSub:
		result = a - b
	case op == compute.OpTypeMul:
		result = a * b
	case op == compute.OpTypeDiv && b != 0:
		result = a / b
	case op == compute.OpTypeRem && b != 0:
		result = a % b
	case op == compute.OpTypeMin:
		result = min(a, b)
	case op == compute.OpTypeMax:
		result = max(a, b)
	case op == compute.OpTypeEqual:
		result = truth[a == b]
	case op == compute.OpTypeLessThan:
		result = truth[a < b]
	case op == compute.OpTypeGreaterThan:
		result = truth[a > b]
	case op == compute.OpTypeWhere:
		result = a*b + (1-a)*c
	default:
		return e.fail()
	}
	return IntOf(n.DType, uint64(result))
}
