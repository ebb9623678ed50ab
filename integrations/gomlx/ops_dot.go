package gomlx

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// The interface has no method for Dot, which GoMLX builds from DotGeneral.
var dotOps = []compute.OpType{compute.OpTypeDot, compute.OpTypeDotGeneral}

func (f *function) DotGeneral(lhs operand, lhsContracting, lhsBatch []int, rhs operand, rhsContracting, rhsBatch []int,
	config compute.DotGeneralConfig,
) (operand, error) {
	lhsContracting, lhsBatch = f.fromStart(lhs, lhsContracting...), f.fromStart(lhs, lhsBatch...)
	rhsContracting, rhsBatch = f.fromStart(rhs, rhsContracting...), f.fromStart(rhs, rhsBatch...)
	return f.addOne("DotGeneral", one(func(s *site) (shapes.Shape, error) {
		sums := cmp.Or(config.AccumulatorDType, s.shapes[0].DType)
		if err := f.builder.backend.checkShape(shapes.Make(sums)); err != nil {
			return shapes.Invalid(), err
		}
		if sums == dtypes.Bool {
			return shapes.Invalid(), fmt.Errorf("%s holds no numbers. Fix: convert it", s.shapes[0])
		}
		return shapeinference.DotGeneral(s.shapes[0], lhsContracting, lhsBatch, s.shapes[1], rhsContracting, rhsBatch, config)
	}, func(s *site) ir.Tensor {
		a, b := s.in[0], s.in[1]
		if sums := config.AccumulatorDType; sums != dtypes.InvalidDType && sums != ir.Wide(a.DType()) {
			a, b = a.Convert(sums), b.Convert(sums)
		}
		a = asMatrices(a, lhsBatch, ir.OtherAxes(a.Rank(), slices.Concat(lhsBatch, lhsContracting)...), lhsContracting)
		b = asMatrices(b, rhsBatch, rhsContracting, ir.OtherAxes(b.Rank(), slices.Concat(rhsBatch, rhsContracting)...))
		return ir.MatMul(a, b, s.out[0].DType).Reshape(s.out[0].Dimensions...)
	}), lhs, rhs)
}

// asMatrices keeps the batch axes, and merges the others into one of rows and one of columns.
func asMatrices(x ir.Tensor, batch, rows, cols []int) ir.Tensor {
	dims := append(ir.Pick(x.Dims, batch), ir.SizeOf(ir.Pick(x.Dims, rows)), ir.SizeOf(ir.Pick(x.Dims, cols)))
	return x.Transpose(slices.Concat(batch, rows, cols)...).Reshape(dims...)
}
