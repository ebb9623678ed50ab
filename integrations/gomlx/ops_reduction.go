package gomlx

import (
	"cmp"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var reductionOps = []compute.OpType{compute.OpTypeReduceSum, compute.OpTypeReduceProduct, compute.OpTypeReduceMin, compute.OpTypeReduceMax,
	compute.OpTypeReduceBitwiseAnd, compute.OpTypeReduceBitwiseOr, compute.OpTypeReduceBitwiseXor, compute.OpTypeReduceLogicalAnd,
	compute.OpTypeReduceLogicalOr, compute.OpTypeReduceLogicalXor, compute.OpTypeArgMinMax, compute.OpTypeCumSum, compute.OpTypeCumMax}

func (f *function) ReduceSum(x operand, axes ...int) (operand, error) {
	return f.reduce("ReduceSum", compute.OpTypeAdd, x, axes)
}

func (f *function) ReduceProduct(x operand, axes ...int) (operand, error) {
	return f.reduce("ReduceProduct", compute.OpTypeMul, x, axes)
}

func (f *function) ReduceMin(x operand, axes ...int) (operand, error) {
	return f.reduce("ReduceMin", compute.OpTypeMin, x, axes)
}

func (f *function) ReduceMax(x operand, axes ...int) (operand, error) {
	return f.reduce("ReduceMax", compute.OpTypeMax, x, axes)
}

func (f *function) ReduceBitwiseAnd(x operand, axes ...int) (operand, error) {
	return f.reduce("ReduceBitwiseAnd", compute.OpTypeBitwiseAnd, x, axes)
}

func (f *function) ReduceBitwiseOr(x operand, axes ...int) (operand, error) {
	return f.reduce("ReduceBitwiseOr", compute.OpTypeBitwiseOr, x, axes)
}

func (f *function) ReduceBitwiseXor(x operand, axes ...int) (operand, error) {
	return f.reduce("ReduceBitwiseXor", compute.OpTypeBitwiseXor, x, axes)
}

func (f *function) ReduceLogicalAnd(x operand, axes ...int) (operand, error) {
	return f.reduce("ReduceLogicalAnd", compute.OpTypeLogicalAnd, x, axes)
}

func (f *function) ReduceLogicalOr(x operand, axes ...int) (operand, error) {
	return f.reduce("ReduceLogicalOr", compute.OpTypeLogicalOr, x, axes)
}

func (f *function) ReduceLogicalXor(x operand, axes ...int) (operand, error) {
	return f.reduce("ReduceLogicalXor", compute.OpTypeLogicalXor, x, axes)
}

// reduce takes no axes to mean all.
func (f *function) reduce(method string, op compute.OpType, x operand, axes []int) (operand, error) {
	axes = slices.Clone(axes)
	if shape, err := f.Shape(x); err == nil && len(axes) == 0 {
		axes = ir.Span(0, shape.Rank())
	}
	return f.addOne(method, one(func(s *site) (shapes.Shape, error) {
		if err := cmp.Or(checkAxes(s.shapes[0], axes...), checkCombines(op, s.shapes[0].DType)); err != nil {
			return shapes.Invalid(), err
		}
		return shapeinference.Reduce(s.shapes[0], axes)
	}, func(s *site) ir.Tensor { return s.in[0].Reduce(op, axes...) }), x)
}

func (f *function) ArgMinMax(x operand, axis int, dtype dtypes.DType, isMin bool) (operand, error) {
	return f.addOne("ArgMinMax", one(func(s *site) (shapes.Shape, error) { return shapeinference.ArgMinMax(s.shapes[0], axis, dtype) },
		func(s *site) ir.Tensor { return s.in[0].ArgMinMax(axis, isMin).Convert(dtype) }), x)
}

func (f *function) CumSum(x operand, axis int, options compute.CumSumOptions) (operand, error) {
	return f.addOne("CumSum", one(func(s *site) (shapes.Shape, error) { return shapeinference.CumSum(s.shapes[0], axis) },
		scanned(compute.OpTypeAdd, axis, options)), x)
}

func (f *function) CumMax(x operand, axis int, options compute.CumSumOptions) (operand, error) {
	return f.addOne("CumMax", one(func(s *site) (shapes.Shape, error) { return shapeinference.CumMax(s.shapes[0], axis) },
		scanned(compute.OpTypeMax, axis, options)), x)
}

func scanned(op compute.OpType, axis int, options compute.CumSumOptions) func(s *site) ir.Tensor {
	return func(s *site) ir.Tensor {
		if options.Reverse {
			return s.in[0].Reverse(axis).Scan(op, axis, options.Exclusive).Reverse(axis)
		}
		return s.in[0].Scan(op, axis, options.Exclusive)
	}
}
