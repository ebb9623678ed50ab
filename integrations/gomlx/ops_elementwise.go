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

// elementwise is [one] for an operation that broadcasts its operands.
func elementwise(infer func(s *site) (shapes.Shape, error), expand func(s *site) ir.Tensor) rule {
	r := one(func(s *site) (shapes.Shape, error) {
		out, err := infer(s)
		if err != nil || !s.isConcrete() {
			return out, err
		}
		for i, declared := range s.declared {
			for axis, dim := range declared.Dimensions {
				if dim == shapes.DynamicDim && s.shapes[i].Dimensions[axis] != out.Dimensions[axis] {
					return out, fmt.Errorf("the dynamic axis %q has the size %d, and meets one of %d. Fix: broadcast it with DynamicBroadcastInDim",
						declared.AxisName(axis), s.shapes[i].Dimensions[axis], out.Dimensions[axis])
				}
			}
		}
		return out, nil
	}, expand)
	r.isElementwise = true
	return r
}

func (f *function) apply(op compute.OpType, infer func(s *site) (shapes.Shape, error), operands ...operand) (operand, error) {
	return f.addOne(op.String(), elementwise(infer, func(s *site) ir.Tensor { return ir.Apply(op, s.in...) }), operands...)
}

func (f *function) unary(op compute.OpType, x operand) (operand, error) {
	return f.apply(op, func(s *site) (shapes.Shape, error) { return shapeinference.UnaryOp(op, s.shapes[0]) }, x)
}

func (f *function) binary(op compute.OpType, x, y operand) (operand, error) {
	return f.apply(op, func(s *site) (shapes.Shape, error) {
		if op == compute.OpTypeAtan2 && !s.shapes[0].DType.IsFloat() {
			return shapes.Invalid(), notImplemented("Atan2 of %s", s.shapes[0].DType)
		}
		return shapeinference.BinaryOp(op, s.shapes[0], s.shapes[1])
	}, x, y)
}

func (f *function) classify(op compute.OpType, x operand) (operand, error) {
	return f.apply(op, func(s *site) (shapes.Shape, error) {
		if s.shapes[0].DType == dtypes.Bool {
			return shapes.Invalid(), fmt.Errorf("%s holds no numbers. Fix: convert it", s.shapes[0])
		}
		return withType(s.shapes[0], dtypes.Bool), nil
	}, x)
}

// comparisonShape lets Bools be compared too, with false as the lesser.
func comparisonShape(s *site) (shapes.Shape, error) {
	out, err := shapeinference.BinaryOp(compute.OpTypeMax, s.shapes[0], s.shapes[1])
	return withType(out, dtypes.Bool), err
}

func (f *function) compare(op compute.OpType, x, y operand) (operand, error) {
	return f.apply(op, comparisonShape, x, y)
}

func (f *function) compareTotally(op compute.OpType, x, y operand) (operand, error) {
	return f.addOne(op.String()+"TotalOrder", elementwise(comparisonShape, func(s *site) ir.Tensor {
		return ir.Apply(op, totalOrder(s.in[0]), totalOrder(s.in[1]))
	}), x, y)
}

// totalOrder maps floats to integers that go from -NaN by -0 and +0 to +NaN.
func totalOrder(x ir.Tensor) ir.Tensor {
	if !x.DType().IsFloat() {
		return x
	}
	bits := x.Bitcast(map[int]dtypes.DType{16: dtypes.Int16, 32: dtypes.Int32, 64: dtypes.Int64}[ir.Bits(x.DType())])
	return bits.Less(bits.Const(0)).Where(bits.Xor(x.Graph().Identity(compute.OpTypeMin, bits.DType())), bits)
}

func (f *function) Where(condition, onTrue, onFalse operand) (operand, error) {
	return f.apply(compute.OpTypeWhere, func(s *site) (shapes.Shape, error) {
		return shapeinference.Where(s.shapes[0], s.shapes[1], s.shapes[2])
	}, condition, onTrue, onFalse)
}

func (f *function) Clamp(low, x, high operand) (operand, error) {
	return f.addOne("Clamp", elementwise(func(s *site) (shapes.Shape, error) {
		raised, err := shapeinference.BinaryOp(compute.OpTypeMax, s.shapes[1], s.shapes[0])
		if err != nil {
			return raised, err
		}
		return shapeinference.BinaryOp(compute.OpTypeMin, raised, s.shapes[2])
	}, func(s *site) ir.Tensor { return s.in[1].Max(s.in[0]).Min(s.in[2]) }), low, x, high)
}

func (f *function) ConvertDType(x operand, dtype dtypes.DType) (operand, error) {
	return f.addOne("ConvertDType", elementwise(func(s *site) (shapes.Shape, error) { return withType(s.shapes[0], dtype), nil },
		func(s *site) ir.Tensor { return s.in[0].Convert(dtype) }), x)
}

func (f *function) Bitcast(x operand, dtype dtypes.DType) (operand, error) {
	r := one(func(s *site) (shapes.Shape, error) {
		from := s.shapes[0]
		if err := f.builder.backend.checkShape(shapes.Make(dtype)); err != nil {
			return from, err
		}
		if ratio := ir.Bits(dtype) / ir.Bits(from.DType); ratio > 1 && from.IsScalar() {
			return from, fmt.Errorf("%s has too few bits for a %s. Fix: give it a last axis of %d", from, dtype, ratio)
		}
		return shapeinference.Bitcast(from, dtype)
	}, func(s *site) ir.Tensor { return s.in[0].Bitcast(dtype).Reshape(s.out[0].Dimensions...) })
	if from, err := f.Shape(x); err == nil && f.builder.backend.capabilities.DTypes[dtype] {
		r.isElementwise = ir.Bits(from.DType) == ir.Bits(dtype)
	}
	return f.addOne("Bitcast", r, x)
}

func (f *function) Identity(x operand) (operand, error) {
	return f.addOne("Identity", elementwise(sameShape, func(s *site) ir.Tensor { return s.in[0] }), x)
}

// OptimizationBarrier stores its operands, so nothing is fused across it.
func (f *function) OptimizationBarrier(operands ...operand) ([]operand, error) {
	return f.add("OptimizationBarrier", rule{
		infer: func(s *site) ([]shapes.Shape, error) { return s.shapes, nil },
		expand: func(s *site) (stored []ir.Tensor) {
			for _, x := range s.in {
				stored = append(stored, x.Stored())
			}
			return stored
		},
	}, operands...)
}

// SchedulingBarrier relies on steps running in the order of their nodes: the dependencies are stored, and the result
// is a later node.
func (f *function) SchedulingBarrier(x operand, dependencies ...operand) (operand, error) {
	return f.addOne("SchedulingBarrier", one(sameShape, func(s *site) ir.Tensor {
		for _, dependency := range s.in[1:] {
			dependency.Stored()
		}
		return ir.Apply(compute.OpTypeIdentity, s.in[0])
	}), slices.Concat([]operand{x}, dependencies)...)
}
