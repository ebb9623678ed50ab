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
	"github.com/vkcompute/vkcompute/shaders"
)

var denseOps = []compute.OpType{compute.OpTypeFusedDense, compute.OpTypeFusedDenseVJP, compute.OpTypeFusedAttentionQKVProjection}

// lastAxisRows is x as a matrix that keeps its last axis.
func lastAxisRows(x ir.Tensor) ir.Tensor { return x.Rows(x.Rank() - 1) }

// weightMatrix has a row for each input and a column for each output.
func weightMatrix(weight ir.Tensor, layout compute.DenseLayout) ir.Tensor {
	if layout == compute.DenseLayoutOutputsInput {
		return lastAxisRows(weight).Transpose(1, 0)
	}
	return weight.Rows(0).Transpose(1, 0)
}

// denseLayer is activation(x·weight + bias), of the type out. The bias may be absent.
func denseLayer(x, weight, bias ir.Tensor, kind compute.ActivationType, out dtypes.DType) ir.Tensor {
	a := activations[kind]
	// A product's own activations have only the precision of a Float32.
	if kind == compute.ActivationNone || a.inProduct != shaders.NoActivation && out != dtypes.Float64 {
		return ir.Dense(x, weight, bias, a.inProduct, out)
	}
	return a.apply(ir.Dense(x, weight, bias, shaders.NoActivation, ir.Wide(out))).Convert(out)
}

func (f *function) FusedDense(x, weight, bias operand, config compute.DenseConfig) (operand, error) {
	return f.addOne("FusedDense", one(func(s *site) (shapes.Shape, error) {
		out, err := shapeinference.FusedDense(s.shapes[0], s.shapes[1], s.shapes[2], config)
		return out, cmp.Or(err, checkFloats(out))
	}, func(s *site) ir.Tensor {
		return denseLayer(lastAxisRows(s.in[0]), weightMatrix(s.in[1], config.WeightLayout), s.in[2], config.Activation.Type, s.out[0].DType).
			Reshape(s.out[0].Dimensions...)
	}), x, weight, optional(bias))
}

func (f *function) FusedDenseVJP(x, weight, bias, y, dOutput operand, config compute.DenseConfig) (dx, dWeight, dBias operand, err error) {
	gradients, err := f.addGradients("FusedDenseVJP", rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			dx, dWeight, dBias, err := shapeinference.FusedDenseVJP(s.shapes[0], s.shapes[1], s.shapes[2], s.shapes[3], s.shapes[4], config)
			return present(dx, dWeight, dBias), cmp.Or(err, checkFloats(dx))
		},
		expand: func(s *site) []ir.Tensor {
			x, weight, dtype := lastAxisRows(s.in[0]), weightMatrix(s.in[1], config.WeightLayout), s.out[0].DType
			dSums := throughActivation(config.Activation.Type, s.in[3], ir.Tensor{}, s.in[4]).Convert(dtype).Reshape(x.Dims[0], weight.Dims[1])
			first, second := x, dSums
			if config.WeightLayout == compute.DenseLayoutOutputsInput {
				first, second = dSums, x
			}
			return asResults(s, ir.MatMul(dSums, weight.Transpose(1, 0), dtype), ir.MatMul(first.Transpose(1, 0), second, dtype),
				dSums.Reduce(compute.OpTypeAdd, 0))
		},
	}, []operand{x, weight, bias}, x, weight, optional(bias), y, dOutput)
	return gradients[0], gradients[1], gradients[2], err
}

// FusedAttentionQKVProjection is one product. Its results are views of that, which attention reads in place.
func (f *function) FusedAttentionQKVProjection(x, weight, biasQ, biasK, biasV operand, queryDim, keyDim int) (q, k, v operand, err error) {
	widths := []int{queryDim, keyDim, keyDim}
	return three(f.add("FusedAttentionQKVProjection", rule{
		infer: func(s *site) (out []shapes.Shape, err error) {
			all, err := shapeinference.FusedDense(s.shapes[0], s.shapes[1], shapes.Invalid(), compute.DenseConfig{})
			if err = cmp.Or(err, checkFloats(all)); err != nil {
				return nil, err
			}
			if weight := s.shapes[1]; min(queryDim, keyDim) <= 0 || weight.Rank() != 2 || weight.Dimensions[1] != queryDim+2*keyDim {
				return nil, fmt.Errorf("the weights %s do not give queries of %d, and keys and values of %d. Fix: pass a matrix with a column for each",
					weight, queryDim, keyDim)
			}
			for i, width := range widths {
				if bias := s.shapes[2+i]; bias.Ok() && (bias.DType != all.DType || bias.IsDynamic() || bias.Size() != width) {
					return nil, fmt.Errorf("bias %d has the shape %s. Fix: pass %d elements of type %s", i, bias, width, all.DType)
				}
				out = append(out, withLastDim(all, width))
			}
			return out, nil
		},
		expand: func(s *site) []ir.Tensor {
			all := ir.Dense(lastAxisRows(s.in[0]), s.in[1], joinedBiases(s.in[2:], widths, s.in[0].Const(0)), shaders.NoActivation, s.out[0].DType)
			return asResults(s, all.Slice(1, 0, queryDim, 1), all.Slice(1, queryDim, keyDim, 1), all.Slice(1, queryDim+keyDim, keyDim, 1))
		},
	}, x, weight, optional(biasQ), optional(biasK), optional(biasV)))
}

// joinedBiases has zeros for those that are absent, and is absent if all are.
func joinedBiases(biases []ir.Tensor, widths []int, zero ir.Tensor) ir.Tensor {
	if !slices.ContainsFunc(biases, ir.Tensor.Exists) {
		return ir.Tensor{}
	}
	parts := make([]ir.Tensor, len(biases))
	for i, bias := range biases {
		if parts[i] = zero.Broadcast(widths[i]); bias.Exists() {
			parts[i] = bias.Flat()
		}
	}
	return ir.Concat(0, parts...)
}
