package gomlx

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var normOps = []compute.OpType{compute.OpTypeFusedSoftmax, compute.OpTypeFusedLayerNorm, compute.OpTypeFusedLayerNormVJP,
	compute.OpTypeBatchNormForInference, compute.OpTypeBatchNormForTraining, compute.OpTypeBatchNormGradient}

func (f *function) FusedSoftmax(x operand, axis int) (operand, error) {
	return f.addOne("FusedSoftmax", one(func(s *site) (shapes.Shape, error) {
		return s.shapes[0], cmp.Or(checkAxes(s.shapes[0], axis), checkFloats(s.shapes[0]))
	}, func(s *site) ir.Tensor { return s.in[0].AlongRows([]int{axis}, softmax) }), x)
}

// softmax gives NaNs for a row whose greatest element is not finite, as the formula does. Package shaders would give
// zeros for a row of -Inf, and promises nothing for one with a NaN or +Inf.
func softmax(rows ir.Tensor) ir.Tensor {
	rows = rows.Dense()
	greatest := rows.Reduce(compute.OpTypeMax, 1).Stored().Reshape(rows.Dims[0], 1)
	return rows.Softmax().Add(greatest.Sub(greatest))
}

// checkNorm accepts parameters that are absent, or have a float for each place on the axes of x.
func checkNorm(x shapes.Shape, axes []int, epsilon float64, parameters ...shapes.Shape) error {
	if err := cmp.Or(checkAxes(x, axes...), checkFloats(x), checkFloats(parameters...)); err != nil {
		return err
	}
	if !(epsilon >= 0) || math.IsInf(epsilon, 0) {
		return fmt.Errorf("epsilon is %v. Fix: give a finite number from 0 up", epsilon)
	}
	dims := ir.Pick(x.Dimensions, axes)
	for _, p := range parameters {
		if p.Ok() && !p.IsDynamic() && len(dynamicAxes(dims)) == 0 && p.Size() != ir.SizeOf(dims) {
			return notImplemented("a parameter of %s for the axes %v of %s, which needs %d elements", p, axes, x, ir.SizeOf(dims))
		}
	}
	return nil
}

func checkGradient(x, gradient shapes.Shape) error {
	if x.DType != gradient.DType || !slices.Equal(x.Dimensions, gradient.Dimensions) {
		return fmt.Errorf("the gradient has the shape %s. Fix: give it that of the result, %s", gradient, x)
	}
	return nil
}

func (f *function) FusedLayerNorm(x operand, axes []int, epsilon float64, gamma, beta operand) (operand, error) {
	axes = f.fromStart(x, axes...)
	return f.addOne("FusedLayerNorm", one(func(s *site) (shapes.Shape, error) {
		return s.shapes[0], checkNorm(s.shapes[0], axes, epsilon, s.shapes[1:]...)
	}, func(s *site) ir.Tensor {
		return s.in[0].AlongRows(axes, func(rows ir.Tensor) ir.Tensor { return rows.LayerNorm(s.in[1], s.in[2], epsilon) })
	}), x, optional(gamma), optional(beta))
}

// mean keeps the axes that it averages over, with a size of 1.
func mean(x ir.Tensor, axes ...int) ir.Tensor {
	dims := slices.Clone(x.Dims)
	for _, axis := range axes {
		dims[axis] = 1
	}
	return x.Reduce(compute.OpTypeAdd, axes...).Div(x.Const(float64(ir.SizeOf(ir.Pick(x.Dims, axes))))).Reshape(dims...)
}

func moments(x ir.Tensor, axes ...int) (average, variance ir.Tensor) {
	average = mean(x, axes...)
	centred := x.Sub(average)
	return average, mean(centred.Mul(centred), axes...)
}

// standardise gives x with a mean of 0 and a variance of 1, and the factor that it took.
func standardise(x, average, variance ir.Tensor, epsilon float64) (standard, factor ir.Tensor) {
	factor = ir.Apply(compute.OpTypeRsqrt, plus(variance, epsilon))
	return x.Sub(average).Mul(factor), factor
}

// throughStandardise gives the gradient before standardise, whose moments were those of x over the axes.
func throughStandardise(standard, factor, gradient ir.Tensor, axes ...int) ir.Tensor {
	return gradient.Sub(mean(gradient, axes...)).Sub(standard.Mul(mean(gradient.Mul(standard), axes...))).Mul(factor)
}

func (f *function) FusedLayerNormVJP(x, dOutput operand, axes []int, epsilon float64, gamma, beta operand) (dx, dGamma, dBeta operand, err error) {
	axes = f.fromStart(x, axes...)
	gradients, err := f.addGradients("FusedLayerNormVJP", rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			if len(axes) == 0 {
				return nil, fmt.Errorf("no axis of %s is normalised. Fix: give at least one", s.shapes[0])
			}
			return present(s.shapes[0], s.shapes[2], s.shapes[3]),
				cmp.Or(checkGradient(s.shapes[0], s.shapes[1]), checkNorm(s.shapes[0], axes, epsilon, s.shapes[2:]...))
		},
		expand: func(s *site) []ir.Tensor {
			var ofParameters []ir.Tensor
			dx := s.in[0].AlongRows(axes, func(rows ir.Tensor) ir.Tensor {
				rows, dy := rows.Widened(), s.in[1].Rows(axes...).Widened()
				average, variance := moments(rows, 1)
				standard, factor := standardise(rows, average, variance, epsilon)
				dStandard := dy
				if gamma := s.in[2]; gamma.Exists() {
					dStandard = dy.Mul(gamma.Flat().Convert(dy.DType()))
					ofParameters = append(ofParameters, dy.Mul(standard).Reduce(compute.OpTypeAdd, 0))
				}
				ofParameters = append(ofParameters, dy.Reduce(compute.OpTypeAdd, 0))
				return throughStandardise(standard, factor, dStandard, 1)
			})
			return asResults(s, slices.Concat([]ir.Tensor{dx}, ofParameters)...)
		},
	}, []operand{x, gamma, beta}, x, dOutput, optional(gamma), optional(beta))
	return gradients[0], gradients[1], gradients[2], err
}

// perFeature spreads parameters along an axis of x, in its type.
func perFeature(x ir.Tensor, axis int, parameters []ir.Tensor) (spread []ir.Tensor) {
	for _, p := range parameters {
		spread = append(spread, p.Flat().Convert(x.DType()).BroadcastInDim(x.Dims, axis))
	}
	return spread
}

func (f *function) BatchNormForInference(x, scale, offset, average, variance operand, epsilon float32, axis int) (operand, error) {
	axis = f.fromStart(x, axis)[0]
	return f.addOne("BatchNormForInference", one(func(s *site) (shapes.Shape, error) {
		return s.shapes[0], checkNorm(s.shapes[0], []int{axis}, float64(epsilon), s.shapes[1:]...)
	}, func(s *site) ir.Tensor {
		x := s.in[0].Widened()
		p := perFeature(x, axis, s.in[1:])
		standard, _ := standardise(x, p[2], p[3], float64(epsilon))
		return standard.Mul(p[0]).Add(p[1]).Convert(s.out[0].DType)
	}), x, scale, offset, average, variance)
}

func (f *function) BatchNormForTraining(x, scale, offset operand, epsilon float32, axis int) (normalized, average, variance operand, err error) {
	axis = f.fromStart(x, axis)[0]
	return three(f.add("BatchNormForTraining", rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			return []shapes.Shape{s.shapes[0], s.shapes[1], s.shapes[1]}, checkNorm(s.shapes[0], []int{axis}, float64(epsilon), s.shapes[1:]...)
		},
		expand: func(s *site) []ir.Tensor {
			x := s.in[0].Widened()
			p := perFeature(x, axis, s.in[1:])
			average, variance := moments(x, ir.OtherAxes(x.Rank(), axis)...)
			standard, _ := standardise(x, average, variance, float64(epsilon))
			return asResults(s, standard.Mul(p[0]).Add(p[1]), average, variance)
		},
	}, x, scale, offset))
}

func (f *function) BatchNormGradient(x, scale, average, variance, dOutput operand, epsilon float32, axis int) (dx, dScale, dOffset operand, err error) {
	axis = f.fromStart(x, axis)[0]
	return three(f.add("BatchNormGradient", rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			return []shapes.Shape{s.shapes[0], s.shapes[1], s.shapes[1]},
				cmp.Or(checkGradient(s.shapes[0], s.shapes[4]), checkNorm(s.shapes[0], []int{axis}, float64(epsilon), s.shapes[1:4]...))
		},
		expand: func(s *site) []ir.Tensor {
			x, dy := s.in[0].Widened(), s.in[4].Widened()
			p, others := perFeature(x, axis, s.in[1:4]), ir.OtherAxes(x.Rank(), axis)
			standard, factor := standardise(x, p[1], p[2], float64(epsilon))
			return asResults(s, throughStandardise(standard, factor.Mul(p[0]), dy, others...),
				dy.Mul(standard).Reduce(compute.OpTypeAdd, others...), dy.Reduce(compute.OpTypeAdd, others...))
		},
	}, x, scale, average, variance, dOutput))
}
