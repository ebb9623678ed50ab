package ir

import (
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
)

// Apply is an element-wise operation of package compute, with Go's arithmetic. The operands have one type, but for the
// condition of Where. They are broadcast to each other with their last axes aligned.
func Apply(op compute.OpType, operands ...Tensor) Tensor {
	dtype := operands[len(operands)-1].DType()
	for i, operand := range operands {
		want := dtype
		if op == compute.OpTypeWhere && i == 0 {
			want = dtypes.Bool
		}
		if operand.DType() != want {
			Failf("operand %d of %s is of type %s, and not %s", i, op, operand.DType(), want)
		}
	}
	switch op {
	case compute.OpTypeEqual, compute.OpTypeNotEqual, compute.OpTypeLessThan, compute.OpTypeLessOrEqual,
		compute.OpTypeGreaterThan, compute.OpTypeGreaterOrEqual, compute.OpTypeIsFinite, compute.OpTypeIsNaN:
		dtype = dtypes.Bool
	}
	return mapped(op, dtype, operands...)
}

// mapped computes only one element along an axis on which no operand varies.
func mapped(op compute.OpType, dtype dtypes.DType, operands ...Tensor) Tensor {
	dims := commonDims(operands)
	inputs, varying := make([]Tensor, len(operands)), slices.Repeat([]int{1}, len(dims))
	for i, operand := range operands {
		inputs[i] = operand.Broadcast(dims...)
		for axis, stride := range inputs[i].Strides {
			if stride != 0 || dims[axis] == 0 {
				varying[axis] = dims[axis]
			}
		}
	}
	for i := range inputs {
		inputs[i].Dims = varying
	}
	return operands[0].Graph().add(Node{Kind: Map, Op: op, DType: dtype, Inputs: inputs}, varying).Broadcast(dims...)
}

func commonDims(operands []Tensor) (dims []int) {
	for _, operand := range operands {
		for len(dims) < operand.Rank() {
			dims = slices.Insert(dims, 0, 1)
		}
		for axis, dim := range operand.Dims {
			if dim != 1 {
				dims[len(dims)-operand.Rank()+axis] = dim
			}
		}
	}
	return dims
}

// Convert converts each element as Go does on amd64. Any number but 0 gives true.
func (x Tensor) Convert(dtype dtypes.DType) Tensor {
	if dtype == x.DType() {
		return x
	}
	return mapped(compute.OpTypeConvertDType, dtype, x)
}

// Widened is x in the type that [Wide] gives.
func (x Tensor) Widened() Tensor { return x.Convert(Wide(x.DType())) }

// Bitcast reads the bits as another type. A smaller type gains a last axis, and a larger one loses it.
func (x Tensor) Bitcast(dtype dtypes.DType) Tensor {
	var dims []int
	switch from, to := Bits(x.DType()), Bits(dtype); {
	case dtype == x.DType():
		return x
	case from == to:
		return mapped(compute.OpTypeBitcast, dtype, x)
	case from > to:
		dims = append(slices.Clone(x.Dims), from/to)
	case x.Rank() > 0 && x.Dims[x.Rank()-1] == to/from:
		dims = x.Dims[:x.Rank()-1]
	default:
		Failf("a bitcast of %s to %s needs a last axis of %d, and the dimensions are %v", x.DType(), dtype, to/from, x.Dims)
	}
	return x.Graph().add(Node{Kind: Alias, DType: dtype, Inputs: []Tensor{x.Dense()}}, dims)
}

// Const is a scalar of the type of x.
func (x Tensor) Const(value float64) Tensor { return x.Graph().Float(x.DType(), value) }

// Where picks by the Bools of x. Both sides are computed.
func (x Tensor) Where(onTrue, onFalse Tensor) Tensor {
	return Apply(compute.OpTypeWhere, x, onTrue, onFalse)
}

func (x Tensor) Add(y Tensor) Tensor   { return Apply(compute.OpTypeAdd, x, y) }
func (x Tensor) Sub(y Tensor) Tensor   { return Apply(compute.OpTypeSub, x, y) }
func (x Tensor) Mul(y Tensor) Tensor   { return Apply(compute.OpTypeMul, x, y) }
func (x Tensor) Div(y Tensor) Tensor   { return Apply(compute.OpTypeDiv, x, y) }
func (x Tensor) Rem(y Tensor) Tensor   { return Apply(compute.OpTypeRem, x, y) }
func (x Tensor) Min(y Tensor) Tensor   { return Apply(compute.OpTypeMin, x, y) }
func (x Tensor) Max(y Tensor) Tensor   { return Apply(compute.OpTypeMax, x, y) }
func (x Tensor) Equal(y Tensor) Tensor { return Apply(compute.OpTypeEqual, x, y) }
func (x Tensor) Less(y Tensor) Tensor  { return Apply(compute.OpTypeLessThan, x, y) }

// And works on the bits of integers and on Bools, as do Or, Xor and Not.
func (x Tensor) And(y Tensor) Tensor { return Apply(compute.OpTypeBitwiseAnd, x, y) }
func (x Tensor) Or(y Tensor) Tensor  { return Apply(compute.OpTypeBitwiseOr, x, y) }
func (x Tensor) Xor(y Tensor) Tensor { return Apply(compute.OpTypeBitwiseXor, x, y) }
func (x Tensor) Not() Tensor         { return Apply(compute.OpTypeBitwiseNot, x) }

// ShiftLeft and ShiftRight, which brings in zeros, shift by a constant.
func (x Tensor) ShiftLeft(bits int) Tensor {
	return Apply(compute.OpTypeShiftLeft, x, x.Const(float64(bits)))
}

func (x Tensor) ShiftRight(bits int) Tensor {
	return Apply(compute.OpTypeShiftRightLogical, x, x.Const(float64(bits)))
}

// ClampedIndex turns integers of any type into Uint32s from 0 to last.
func (x Tensor) ClampedIndex(last int) Tensor {
	x = x.Widened()
	if IsSigned(x.DType()) {
		x = x.Max(x.Const(0))
	}
	return x.Min(x.Const(float64(last))).Convert(dtypes.Uint32)
}

// OpCheckIndex is the operation of a Map that gives its first input, and traps unless its second is true.
// Package compute has no such operation, and no negative number for one.
const OpCheckIndex compute.OpType = -1

// CheckedIndex is [Tensor.ClampedIndex], but an index that is out of range makes the run fail.
func (x Tensor) CheckedIndex(last int) Tensor {
	index := x.ClampedIndex(last)
	return mapped(OpCheckIndex, dtypes.Uint32, index, x.Widened().Equal(index.Convert(Wide(x.DType()))))
}
