package gomlx

import (
	"math"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// activation draws an element-wise one. With fromOutput, it is one whose gradient needs no input.
func (r *trial) activation(fromOutput bool) compute.ActivationConfig {
	for {
		if kind := compute.ActivationType(r.IntN(int(compute.ActivationSwiGLU))); !fromOutput || !kind.VJPRequiresInput() {
			r.note(kind)
			return compute.ActivationConfig{Type: kind}
		}
	}
}

func (r *trial) batch() []int { return r.ints(r.between(0, 2), 1, pickOf(r, 1, 4, 12)) }

func with(dims []int, more ...int) []int { return slices.Concat(dims, more) }

// activationTrial applies some activations and their gradients, also at the corners of the piecewise ones.
func activationTrial(r *trial) body {
	dtype, batch, half := r.floatType(), r.batch(), r.width()
	x := r.drawn(dtype, with(batch, 2*half), func() float64 { return pickOf(r, 0, 3, -3, r.NormFloat64(), 2*r.NormFloat64(), 6*r.NormFloat64()) })
	dOutput, dGated, givesOutput := r.normal(dtype, with(batch, 2*half)...), r.normal(dtype, with(batch, half)...), r.coin()
	kinds := r.Perm(int(compute.ActivationSwiGLU) + 1)[:3]
	r.note(kinds, givesOutput)
	return func(f compute.Function, p []operand) (all []operand) {
		for _, kind := range kinds {
			config := compute.ActivationConfig{Type: compute.ActivationType(kind)}
			y, gradient := must(f.FusedActivation(x.in(p), config)), dOutput
			if all = append(all, y); config.Type == compute.ActivationSwiGLU {
				gradient = dGated
			}
			if !givesOutput {
				y = nil
			}
			all = append(all, must(f.FusedActivationVJP(y, x.in(p), gradient.in(p), config)))
		}
		return all
	}
}

func denseTrial(r *trial) body {
	dtype, batch, inputs, outputs := r.floatType(), r.batch(), r.width(), pickOf(r, []int{r.width()}, r.ints(2, 1, 6))
	config, weightDims := compute.DenseConfig{Activation: r.activation(false)}, with([]int{inputs}, outputs...)
	if r.coin() {
		config.WeightLayout, weightDims = compute.DenseLayoutOutputsInput, with(outputs, inputs)
	}
	x, bias := r.normal(dtype, with(batch, inputs)...), r.maybe(dtype, pickOf(r, outputs, []int{ir.SizeOf(outputs)})...)
	weight := r.drawn(dtype, weightDims, func() float64 { return r.NormFloat64() / math.Sqrt(float64(inputs)) })
	// The gradient gets an output of its own, as a rounding near a corner of the activation would change it much.
	y, dOutput := r.normal(dtype, with(batch, outputs...)...), r.normal(dtype, with(batch, outputs...)...)
	return func(f compute.Function, p []operand) []operand {
		all := results(f.FusedDense(x.in(p), weight.in(p), bias.in(p), config))
		if config.Activation.Type.VJPRequiresInput() {
			return all
		}
		return append(all, results(f.FusedDenseVJP(x.in(p), weight.in(p), bias.in(p), y.in(p), dOutput.in(p), config))...)
	}
}

func projectionTrial(r *trial) body {
	dtype, inputs, queries, keys := r.floatType(), r.width(), r.width(), r.width()
	x, weight := r.normal(dtype, with(r.batch(), inputs)...), r.normal(dtype, inputs, queries+2*keys)
	biases := []slot{r.maybe(dtype, queries), r.maybe(dtype, keys), r.maybe(dtype, keys)}
	return func(f compute.Function, p []operand) []operand {
		return results(f.FusedAttentionQKVProjection(x.in(p), weight.in(p), biases[0].in(p), biases[1].in(p), biases[2].in(p), queries, keys))
	}
}

func softmaxTrial(r *trial) body {
	dims, spread := with(r.batch(), r.width()), pickOf(r, 1.0, 30)
	x, axis := r.drawn(r.floatType(), dims, func() float64 { return spread * r.NormFloat64() }), r.IntN(len(dims))
	r.note(axis)
	return func(f compute.Function, p []operand) []operand { return results(f.FusedSoftmax(x.in(p), axis)) }
}

func layerNormTrial(r *trial) body {
	dtype, dims, epsilon := r.floatType(), with(r.batch(), r.width()), pickOf(r, 1e-3, 0.1)
	axes := pickOf(r, []int{len(dims) - 1}, slices.Sorted(slices.Values(r.Perm(len(dims))[:r.between(1, len(dims))])))
	r.note(axes, epsilon)
	parameterType := dtype
	if ir.IsHalf(dtype) && r.coin() {
		parameterType = dtypes.Float32
	}
	x, dOutput := r.normal(dtype, dims...), r.normal(dtype, dims...)
	gamma, beta := r.maybe(parameterType, ir.Pick(dims, axes)...), r.maybe(parameterType, ir.Pick(dims, axes)...)
	return func(f compute.Function, p []operand) []operand {
		all := results(f.FusedLayerNorm(x.in(p), axes, epsilon, gamma.in(p), beta.in(p)))
		if ir.IsHalf(dtype) { // for which the Go backend has no gradient
			return all
		}
		return append(all, results(f.FusedLayerNormVJP(x.in(p), dOutput.in(p), axes, epsilon, gamma.in(p), beta.in(p)))...)
	}
}

func attentionTrial(r *trial) body {
	dtype, layout := r.floatType(), pickOf(r, compute.AttentionAxesLayoutBHSD, compute.AttentionAxesLayoutBSHD)
	batches, keyHeads, queries, keys, size := r.between(1, 3), r.between(1, 2), r.width(), r.width(), pickOf(r, 1, 5, 8, 32)
	heads := keyHeads * r.between(1, 3)
	laid := func(dims ...int) []int { return ir.Pick(dims, attention{layout: layout}.order()) }
	q := r.normal(dtype, laid(batches, heads, queries, size)...)
	k, v := r.normal(dtype, laid(batches, keyHeads, keys, size)...), r.normal(dtype, laid(batches, keyHeads, keys, size)...)
	maskDims := func() []int {
		b, h, s := pickOf(r, 1, batches), pickOf(r, 1, heads), pickOf(r, 1, queries)
		return pickOf(r, laid(b, h, s, keys), laid(b, h, s, keys), []int{b, s, keys}, []int{s, keys})
	}
	var mask, bias, queryLengths, keyLengths slot
	switch r.IntN(3) {
	case 0:
		mask = r.whole(dtypes.Bool, 0, pickOf(r, 1, 5), maskDims()...)
	case 1:
		mask = r.drawn(dtype, maskDims(), func() float64 { return pickOf(r, 0, r.NormFloat64(), math.Inf(-1)) })
	}
	if r.IntN(3) == 0 {
		bias = r.normal(dtype, maskDims()...)
	}
	if r.IntN(3) == 0 {
		queryLengths, keyLengths = r.whole(dtypes.Int32, 0, queries+2, batches), r.whole(dtypes.Int32, 0, keys+2, batches)
	}
	scale, isCausal := pickOf(r, 0, 0.3, -0.2), r.IntN(3) == 0
	r.note(layout, scale, isCausal, mask, bias)
	return func(f compute.Function, p []operand) []operand {
		return results(f.FusedScaledDotProductAttention(q.in(p), k.in(p), v.in(p), layout, &compute.ScaledDotProductAttentionConfig{
			Scale: scale, Causal: isCausal, Mask: mask.in(p), Bias: bias.in(p), QuerySeqLen: queryLengths.in(p), KeyValueSeqLen: keyLengths.in(p)}))
	}
}

// batchNormTrial gives the Go backend, which lacks these operations, a layer norm over the other axes in their place.
func batchNormTrial(r *trial) body {
	const epsilon = 0.125
	dtype, dims := r.oneType(dtypes.Float32, dtypes.Float64), r.ints(r.between(2, 4), 1, 6)
	axis := r.IntN(len(dims))
	others := ir.OtherAxes(len(dims), axis)
	r.note(axis)
	r.normal(dtype, dims...)
	r.normal(dtype, dims...)
	r.normal(dtype, dims[axis])
	r.normal(dtype, dims[axis])
	return func(f compute.Function, p []operand) []operand {
		x, dOutput, scale, offset := p[0], p[1], p[2], p[3]
		if _, hasThem := f.(*function); hasThem {
			trained := results(f.BatchNormForTraining(x, scale, offset, epsilon, axis))
			return slices.Concat(trained, results(f.BatchNormForInference(x, scale, offset, trained[1], trained[2], epsilon, axis)),
				results(f.BatchNormGradient(x, scale, trained[1], trained[2], dOutput, epsilon, axis)))
		}
		spread := func(v operand) operand { return must(f.BroadcastInDim(v, must(f.Shape(x)), []int{axis})) }
		sum := func(v operand) operand { return must(f.ReduceSum(v, others...)) }
		count := must(f.Constant(flatOf(dtype, float64(ir.SizeOf(ir.Pick(dims, others))))))
		standard, average := must(f.FusedLayerNorm(x, others, epsilon, nil, nil)), must(f.Div(sum(x), count))
		centred, y := must(f.Sub(x, spread(average))), must(f.Add(must(f.Mul(standard, spread(scale))), spread(offset)))
		return []operand{y, average, must(f.Div(sum(must(f.Mul(centred, centred))), count)), must(f.Identity(y)),
			results(f.FusedLayerNormVJP(x, must(f.Mul(dOutput, spread(scale))), others, epsilon, nil, nil))[0],
			sum(must(f.Mul(dOutput, standard))), sum(dOutput)}
	}
}
