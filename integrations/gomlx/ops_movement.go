package gomlx

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var movementOps = []compute.OpType{compute.OpTypeReshape, compute.OpTypeTranspose, compute.OpTypeBroadcastInDim, compute.OpTypeIota,
	compute.OpTypeSlice, compute.OpTypeReverse, compute.OpTypeConcatenate, compute.OpTypePad, compute.OpTypeDynamicSlice,
	compute.OpTypeDynamicUpdateSlice}

func reshaped(s *site) ir.Tensor { return s.in[0].Reshape(s.out[0].Dimensions...) }

// Reshape gives the dynamic axes of the operand, in order, to those of the result.
func (f *function) Reshape(x operand, dims ...int) (operand, error) {
	if len(dims) == 0 && f.isScalar(x) {
		return f.Identity(x)
	}
	dims = slices.Clone(dims)
	return f.addOne("Reshape", one(func(s *site) (shapes.Shape, error) {
		from := s.declared[0]
		if !from.IsDynamic() {
			return shapeinference.Reshape(s.shapes[0], dims)
		}
		out := shapes.Shape{DType: from.DType, Dimensions: slices.Clone(dims), AxisNames: make([]string, len(dims))}
		source, target := dynamicAxes(from.Dimensions), dynamicAxes(dims)
		if len(source) != len(target) ||
			ir.SizeOf(ir.Pick(from.Dimensions, ir.OtherAxes(from.Rank(), source...))) != ir.SizeOf(ir.Pick(dims, ir.OtherAxes(len(dims), target...))) {
			return out, fmt.Errorf("%s and %v differ in their dynamic axes or in the size of the rest. Fix: use DynamicReshape", from, dims)
		}
		for i, axis := range target {
			out.Dimensions[axis], out.AxisNames[axis] = s.shapes[0].Dimensions[source[i]], from.AxisName(source[i])
		}
		return out, nil
	}, reshaped), x)
}

func (f *function) Transpose(x operand, order ...int) (operand, error) {
	order = slices.Clone(order)
	return f.addOne("Transpose", one(func(s *site) (shapes.Shape, error) { return shapeinference.Transpose(s.shapes[0], order) },
		func(s *site) ir.Tensor { return s.in[0].Transpose(order...) }), x)
}

func (f *function) BroadcastInDim(x operand, shape shapes.Shape, axes []int) (operand, error) {
	if shape.IsScalar() && len(axes) == 0 && f.isScalar(x) {
		return f.Identity(x)
	}
	shape, axes = shape.Clone(), slices.Clone(axes)
	return f.addOne("BroadcastInDim", one(func(s *site) (shapes.Shape, error) {
		out, err := s.resolve(withType(shape, s.shapes[0].DType))
		if err != nil {
			return out, err
		}
		return out, shapeinference.BroadcastInDim(s.shapes[0], out, axes, f.builder.axes)
	}, func(s *site) ir.Tensor { return s.in[0].BroadcastInDim(s.out[0].Dimensions, axes...) }), x)
}

func (f *function) Iota(shape shapes.Shape, axis int) (operand, error) {
	shape = shape.Clone()
	return f.addOne("Iota", one(func(s *site) (shapes.Shape, error) {
		if err := checkAxes(shape, axis); err != nil {
			return shape, err
		}
		return s.resolve(shape)
	}, iotaAlong(axis)))
}

func iotaAlong(axis int) func(s *site) ir.Tensor {
	return func(s *site) ir.Tensor { return s.g.Iota(axis, s.out[0].Dimensions...).Convert(s.out[0].DType) }
}

func (f *function) Slice(x operand, starts, limits, strides []int) (operand, error) {
	starts, limits, strides = slices.Clone(starts), slices.Clone(limits), slices.Clone(strides)
	if len(strides) == 0 {
		strides = slices.Repeat([]int{1}, len(starts))
	}
	return f.addOne("Slice", one(func(s *site) (shapes.Shape, error) {
		return shapeinference.Slice(s.shapes[0], starts, s.orWhole(limits), strides)
	}, func(s *site) ir.Tensor {
		sliced := s.in[0]
		for axis, count := range s.out[0].Dimensions {
			sliced = sliced.Slice(axis, starts[axis], count, strides[axis])
		}
		return sliced
	}), x)
}

func (f *function) Reverse(x operand, axes ...int) (operand, error) {
	axes = slices.Clone(axes)
	return f.addOne("Reverse", one(func(s *site) (shapes.Shape, error) { return s.shapes[0], checkAxes(s.shapes[0], axes...) },
		func(s *site) ir.Tensor {
			reversed := s.in[0]
			for _, axis := range axes {
				reversed = reversed.Reverse(axis)
			}
			return reversed
		}), x)
}

func (f *function) Concatenate(axis int, operands ...operand) (operand, error) {
	return f.addOne("Concatenate", one(func(s *site) (shapes.Shape, error) {
		out, err := shapeinference.Concatenate(s.shapes, axis)
		return out, cmp.Or(err, checkAxes(out, axis)) // which it does not check for a single operand
	}, func(s *site) ir.Tensor { return ir.Concat(axis, s.in...) }), operands...)
}

func (f *function) Pad(x, fill operand, padding ...compute.PadAxis) (operand, error) {
	padding = slices.Clone(padding)
	return f.addOne("Pad", one(func(s *site) (shapes.Shape, error) {
		if err := checkFill(s); err != nil {
			return shapes.Invalid(), err
		}
		return shapeinference.Pad(s.shapes[0], padding...)
	}, func(s *site) ir.Tensor { return s.in[0].Pad(s.in[1], padding...) }), x, fill)
}

func checkFill(s *site) error {
	if fill := s.shapes[1]; !fill.IsScalar() || fill.DType != s.shapes[0].DType {
		return fmt.Errorf("the fill value has the shape %s. Fix: pass a scalar of type %s", fill, s.shapes[0].DType)
	}
	return nil
}

func (f *function) DynamicSlice(x operand, starts []operand, dims []int) (operand, error) {
	dims = slices.Clone(dims)
	return f.addOne("DynamicSlice", one(func(s *site) (shapes.Shape, error) {
		if err := checkStarts(s.shapes[0], s.shapes[1:]); err != nil {
			return shapes.Invalid(), err
		}
		return shapeinference.DynamicSlice(s.shapes[0], s.orWhole(dims))
	}, func(s *site) ir.Tensor {
		sliced := s.in[0]
		for axis, start := range startsOf(s.in[1:]) {
			if count, length := s.out[0].Dimensions[axis], sliced.Dims[axis]; count < length {
				sliced = sliced.TakeAlong(axis, s.g.Indices(count).Add(start.ClampedIndex(length-count)))
			}
		}
		return sliced
	}), slices.Concat([]operand{x}, starts)...)
}

func (f *function) DynamicUpdateSlice(x, update operand, starts []operand) (operand, error) {
	return f.addOne("DynamicUpdateSlice", one(func(s *site) (shapes.Shape, error) {
		if err := checkStarts(s.shapes[0], s.shapes[2:]); err != nil {
			return shapes.Invalid(), err
		}
		return shapeinference.DynamicUpdateSlice(s.shapes[0], s.shapes[1])
	}, func(s *site) ir.Tensor { return s.in[0].Update(s.in[1], startsOf(s.in[2:])) }), slices.Concat([]operand{x, update}, starts)...)
}

// checkStarts accepts an integer for each axis, as scalars or as vectors.
func checkStarts(x shapes.Shape, starts []shapes.Shape) error {
	count := 0
	for _, start := range starts {
		if !start.DType.IsInt() || start.Rank() > 1 || start.IsDynamic() {
			return fmt.Errorf("a start has the shape %s. Fix: pass an integer scalar for each axis", start)
		}
		count += start.Size()
	}
	if count != x.Rank() {
		return fmt.Errorf("there are %d starts for %s. Fix: pass one for each axis", count, x)
	}
	return nil
}

func startsOf(operands []ir.Tensor) (scalars []ir.Tensor) {
	for _, starts := range operands {
		for i := range starts.Size() {
			scalars = append(scalars, starts.Flat().Slice(0, i, 1, 1).Reshape())
		}
	}
	return scalars
}
