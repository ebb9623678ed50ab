package gomlx

import (
	"cmp"
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
	"github.com/vkcompute/vkcompute/shaders"
)

var activationOps = []compute.OpType{compute.OpTypeFusedActivation, compute.OpTypeFusedActivationVJP}

// activation is an element-wise function of floats of at least 32 bits.
type activation struct {
	apply func(x ir.Tensor) ir.Tensor
	// slope is the derivative: at the input if VJPRequiresInput says so, and otherwise in terms of the output.
	slope func(at ir.Tensor) ir.Tensor
	// inProduct is the same function as the last step of a product, if package shaders has it.
	inProduct shaders.Activation
}

const (
	leakySlope       = 0.3
	hardSigmoidSlope = 0.2
	seluScale        = 1.0507009873554805
	seluAlpha        = 1.6732632423543772
	geluCubic        = 0.044715
	geluScale        = math.Sqrt2 / math.SqrtPi
)

var activations = map[compute.ActivationType]activation{
	compute.ActivationNone: {
		apply: func(x ir.Tensor) ir.Tensor { return x },
		slope: func(y ir.Tensor) ir.Tensor { return y.Const(1) },
	},
	compute.ActivationRelu: {
		apply:     func(x ir.Tensor) ir.Tensor { return x.Max(x.Const(0)) },
		slope:     func(y ir.Tensor) ir.Tensor { return y.Const(0).Less(y).Convert(y.DType()) },
		inProduct: shaders.ReLU,
	},
	compute.ActivationSigmoid: {
		apply:     sigmoid,
		slope:     func(y ir.Tensor) ir.Tensor { return y.Mul(y.Const(1).Sub(y)) },
		inProduct: shaders.Sigmoid,
	},
	compute.ActivationHardSigmoid: {
		apply: func(x ir.Tensor) ir.Tensor { return ramp(x, hardSigmoidSlope) },
		slope: func(y ir.Tensor) ir.Tensor {
			return y.Const(0).Less(y).And(y.Less(y.Const(1))).Where(y.Const(hardSigmoidSlope), y.Const(0))
		},
	},
	compute.ActivationLeakyRelu: {
		apply: func(x ir.Tensor) ir.Tensor { return x.Less(x.Const(0)).Where(times(x, leakySlope), x) },
		slope: func(y ir.Tensor) ir.Tensor {
			return ir.Apply(compute.OpTypeLessOrEqual, y.Const(0), y).Where(y.Const(1), y.Const(leakySlope))
		},
	},
	compute.ActivationSelu: {
		apply: func(x ir.Tensor) ir.Tensor {
			// Both sides are computed, and finite checks would blame an overflow of the one that is not taken.
			return x.Const(0).Less(x).Where(times(x, seluScale), times(ir.Apply(compute.OpTypeExpm1, x.Min(x.Const(0))), seluScale*seluAlpha))
		},
		slope: func(y ir.Tensor) ir.Tensor {
			return y.Const(0).Less(y).Where(y.Const(seluScale), plus(y, seluScale*seluAlpha))
		},
	},
	compute.ActivationSilu: {apply: silu, slope: siluSlope, inProduct: shaders.SiLU},
	compute.ActivationHardSwish: {
		apply: func(x ir.Tensor) ir.Tensor { return x.Mul(ramp(x, 1.0/6)) },
		slope: func(x ir.Tensor) ir.Tensor {
			isFlat := ir.Apply(compute.OpTypeLessOrEqual, x.Const(3), ir.Apply(compute.OpTypeAbs, x))
			return isFlat.Where(x.Const(0).Less(x).Convert(x.DType()), plus(times(x, 1.0/3), 0.5))
		},
	},
	compute.ActivationTanh: {
		apply:     func(x ir.Tensor) ir.Tensor { return ir.Apply(compute.OpTypeTanh, x) },
		slope:     func(y ir.Tensor) ir.Tensor { return y.Const(1).Sub(y.Mul(y)) },
		inProduct: shaders.Tanh,
	},
	compute.ActivationGelu: {
		apply: func(x ir.Tensor) ir.Tensor { return x.Mul(normalBelow(x)) },
		slope: func(x ir.Tensor) ir.Tensor {
			density := times(ir.Apply(compute.OpTypeExp, times(x.Mul(x), -0.5)), 1/(math.Sqrt2*math.SqrtPi))
			return normalBelow(x).Add(x.Mul(density))
		},
		inProduct: shaders.GELU,
	},
	compute.ActivationGeluApproximate: {
		apply: func(x ir.Tensor) ir.Tensor { return x.Mul(roughlyNormalBelow(x)) },
		slope: func(x ir.Tensor) ir.Tensor {
			share := roughlyNormalBelow(x)
			// Far out the tail is 0, and a power of x by itself would overflow.
			tail := share.Mul(x.Const(1).Sub(share)).Mul(x)
			return share.Add(times(tail.Add(times(tail.Mul(x).Mul(x), 3*geluCubic)), 2*geluScale))
		},
		inProduct: shaders.GELUTanh,
	},
}

func times(x ir.Tensor, factor float64) ir.Tensor { return x.Mul(x.Const(factor)) }
func plus(x ir.Tensor, term float64) ir.Tensor    { return x.Add(x.Const(term)) }
func sigmoid(x ir.Tensor) ir.Tensor               { return ir.Apply(compute.OpTypeLogistic, x) }

// silu follows the Go backend at -Inf, where that gives the limit, 0, for every type but Float64.
func silu(x ir.Tensor) ir.Tensor {
	if x.DType() == dtypes.Float64 {
		return x.Mul(sigmoid(x))
	}
	return x.Max(x.Const(-math.MaxFloat32)).Mul(sigmoid(x))
}

func siluSlope(x ir.Tensor) ir.Tensor {
	share := sigmoid(x)
	return share.Mul(plus(x.Mul(x.Const(1).Sub(share)), 1))
}

// ramp rises from 0 to 1, and is halfway at 0.
func ramp(x ir.Tensor, slope float64) ir.Tensor {
	return plus(times(x, slope), 0.5).Max(x.Const(0)).Min(x.Const(1))
}

// normalBelow is the standard normal distribution function.
func normalBelow(x ir.Tensor) ir.Tensor {
	return times(plus(ir.Apply(compute.OpTypeErf, times(x, 1/math.Sqrt2)), 1), 0.5)
}

// roughlyNormalBelow is the approximation by (1 + tanh(u))/2, which is the sigmoid of 2u.
func roughlyNormalBelow(x ir.Tensor) ir.Tensor {
	return sigmoid(x.Mul(plus(times(x.Mul(x), 2*geluScale*geluCubic), 2*geluScale)))
}

// halves splits the last axis into SwiGLU's gate and value.
func halves(x ir.Tensor) (gate, value ir.Tensor) {
	last := x.Rank() - 1
	half := x.Dims[last] / 2
	return x.Slice(last, 0, half, 1).Widened(), x.Slice(last, half, half, 1).Widened()
}

func (f *function) FusedActivation(x operand, config compute.ActivationConfig) (operand, error) {
	return f.addOne("FusedActivation", one(func(s *site) (shapes.Shape, error) {
		out, err := shapeinference.FusedActivation(s.shapes[0], config)
		return out, cmp.Or(err, checkFloats(out))
	}, func(s *site) ir.Tensor {
		if config.Type == compute.ActivationSwiGLU {
			gate, value := halves(s.in[0])
			return silu(gate).Mul(value).Convert(s.out[0].DType)
		}
		return activations[config.Type].apply(s.in[0].Widened()).Convert(s.out[0].DType)
	}), x)
}

func (f *function) FusedActivationVJP(y, x, dOutput operand, config compute.ActivationConfig) (operand, error) {
	return f.addOne("FusedActivationVJP", one(func(s *site) (shapes.Shape, error) {
		out, err := shapeinference.FusedActivationVJP(s.shapes[0], s.shapes[1], s.shapes[2], config)
		return out, cmp.Or(err, checkFloats(s.shapes...))
	}, func(s *site) ir.Tensor {
		y, x, dOutput, dtype := s.in[0], s.in[1], s.in[2], s.out[0].DType
		if config.Type == compute.ActivationSwiGLU {
			gate, value := halves(x)
			dOutput = dOutput.Widened()
			return ir.Concat(x.Rank()-1, dOutput.Mul(value).Mul(siluSlope(gate)).Convert(dtype), dOutput.Mul(silu(gate)).Convert(dtype))
		}
		return throughActivation(config.Type, y, x, dOutput).Convert(dtype)
	}), optional(y), optional(x), dOutput)
}

// throughActivation gives the gradient before an element-wise activation, which may be of a wider type. Of its output y
// and its input x, one may be absent.
func throughActivation(kind compute.ActivationType, y, x, dOutput ir.Tensor) ir.Tensor {
	var at ir.Tensor
	switch {
	case kind == compute.ActivationNone:
		return dOutput
	case kind.VJPRequiresInput():
		at = x.Widened()
	case y.Exists():
		at = y.Widened()
	default:
		at = activations[kind].apply(x.Widened())
	}
	slope := activations[kind].slope(at.Convert(ir.Wide(dOutput.DType())))
	// Where the function is flat, not even an infinite gradient gets through.
	return slope.Equal(slope.Const(0)).Where(slope, slope.Mul(dOutput.Widened()))
}
