package gomlx

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// This file has what many operations do to check and make shapes.

// checkAxes refuses axes that a shape lacks, or that come twice.
func checkAxes(shape shapes.Shape, axes ...int) error {
	for i, axis := range axes {
		if axis < 0 || axis >= shape.Rank() || slices.Contains(axes[:i], axis) {
			return fmt.Errorf("axis %d is repeated, or is none of %s. Fix: give distinct axes from 0 to below the rank", axis, shape)
		}
	}
	return nil
}

// checkFloats refuses operands that are present and no floats.
func checkFloats(operands ...shapes.Shape) error {
	for _, shape := range operands {
		if shape.Ok() && !shape.DType.IsFloat() {
			return notImplemented("an operand of type %s, which is no float", shape.DType)
		}
	}
	return nil
}

// checkCombines refuses a type that a binary operation does not take.
func checkCombines(op compute.OpType, dtype dtypes.DType) error {
	_, err := shapeinference.BinaryOp(op, shapes.Make(dtype), shapes.Make(dtype))
	return err
}

// fromStart copies axes, with each negative one counted from the end of the operand's.
func (f *function) fromStart(x operand, axes ...int) []int {
	shape, _ := f.Shape(x) // A bad operand is reported as the operation is added.
	axes = slices.Clone(axes)
	for i, axis := range axes {
		if axis < 0 && axis+shape.Rank() >= 0 {
			axes[i] += shape.Rank()
		}
	}
	return axes
}

// isScalar reports whether an operand is a valid one without axes.
func (f *function) isScalar(x operand) bool {
	shape, err := f.Shape(x)
	return err == nil && shape.IsScalar()
}

func dynamicAxes(dims []int) []int {
	return slices.DeleteFunc(ir.Span(0, len(dims)), func(axis int) bool { return dims[axis] != shapes.DynamicDim })
}

// orWhole replaces each DynamicDim by the size of that axis of the first operand, once that is known.
func (s *site) orWhole(dims []int) []int {
	dims = slices.Clone(dims)
	if s.isConcrete() {
		for _, axis := range dynamicAxes(dims) {
			dims[axis] = s.shapes[0].Dimensions[axis]
		}
	}
	return dims
}

func withType(shape shapes.Shape, dtype dtypes.DType) shapes.Shape {
	shape.DType = dtype
	return shape
}

// withLastDim is a shape with another size of its last axis, which is static.
func withLastDim(shape shapes.Shape, dim int) shapes.Shape {
	shape = shape.Clone()
	shape.Dimensions[shape.Rank()-1] = dim
	return shape
}

// sameShape infers the shape of the first operand.
func sameShape(s *site) (shapes.Shape, error) { return s.shapes[0], nil }
