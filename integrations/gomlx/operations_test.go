package gomlx

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

func applied(t *testing.T, backend *Backend, build body, inputs ...hostTensor) ([]any, error) {
	t.Helper()
	var inputShapes []shapes.Shape
	for _, input := range inputs {
		inputShapes = append(inputShapes, input.shape)
	}
	return execute(backend, compiled(t, backend, build, inputShapes...), false, inputs...)
}

func shaped(x hostTensor, dims ...int) hostTensor {
	return hostTensor{shapes.Make(x.shape.DType, dims...), x.flat}
}

func TestScatterLeavesOutWindowsThatDoNotFit(t *testing.T) {
	got, err := applied(t, open(t, ""), func(f compute.Function, p []operand) []operand {
		return []operand{must(f.ScatterSum(p[0], p[1], p[2], 1, []int{1}, nil, []int{0}, false, false)),
			must(f.ScatterMin(p[0], p[1], p[2], 1, []int{1}, nil, []int{0}, false, false))}
	}, vector(dtypes.Float32, math.Copysign(0, -1), 50, 50, 50), vector(dtypes.Int32, -1, 1, 3, math.MaxInt32),
		shaped(vector(dtypes.Float32, math.NaN(), -1, 2, 3, -4, -5, math.Inf(-1), -6), 4, 2))
	require.NoError(t, err)
	assert.Equal(t, []any{[]float32{0, 52, 53, 50}, []float32{0, 2, 3, 50}}, got)
	assert.True(t, math.Signbit(float64(got[0].([]float32)[0])), "what is left out has changed a -0")
}

func TestQuantizedGatherFailsOnAnIndexOutOfRange(t *testing.T) {
	backend := open(t, "")
	for _, index := range []float64{-1, 3, math.MinInt32} {
		_, err := applied(t, backend, func(f compute.Function, p []operand) []operand { return results(f.QuantizedGather(p[0], p[1], nil)) },
			counting(dtypes.Int8, 3, 4), shaped(vector(dtypes.Int32, 2, index), 2, 1))
		require.ErrorContains(t, err, "QuantizedGather#0")
		require.ErrorContains(t, err, "an index is out of range")
	}
}

func TestTopKIsTheStartOfAStableSort(t *testing.T) {
	const length, inner, k = 40, 3, 7
	backend := open(t, "")
	for i, dtype := range []dtypes.DType{dtypes.Float32, dtypes.Int8, dtypes.BFloat16} {
		x, sign := counting(dtype, 2, length, inner), float64(i%2*2-1)
		got, err := applied(t, backend, func(f compute.Function, p []operand) []operand {
			return results(f.FusedTopK(p[0], k, compute.FusedTopKConfig{Axis: -2, Smallest: sign > 0}))
		}, x)
		require.NoError(t, err)
		numbers, values, indices := numbersOf(x.flat), numbersOf(got[0]), got[1].([]int32)
		for line := range 2 * inner {
			at := func(i, length int) int { return (line/inner*length+i)*inner + line%inner }
			order := ir.Span(0, length)
			slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sign*numbers[at(a, length)], sign*numbers[at(b, length)]) })
			for rank, index := range order[:k] {
				require.Equal(t, []float64{numbers[at(index, length)], float64(index)}, []float64{values[at(rank, k)], float64(indices[at(rank, k)])}, dtype)
			}
		}
	}
}

func TestAttentionReadsAProjectionInPlace(t *testing.T) {
	const batches, tokens, heads, size = 2, 6, 2, 8
	calls := agrees(t, open(t, ""), false, func(f compute.Function, p []operand) []operand {
		parts := results(f.FusedAttentionQKVProjection(p[0], p[1], nil, nil, nil, heads*size, heads*size))
		for i, part := range parts {
			parts[i] = must(f.Reshape(part, batches, tokens, heads, size))
		}
		mixed := results(f.FusedScaledDotProductAttention(parts[0], parts[1], parts[2], compute.AttentionAxesLayoutBSHD,
			&compute.ScaledDotProductAttentionConfig{Scale: 1e-6}))[0]
		return results(f.FusedDense(must(f.Reshape(mixed, batches*tokens, heads*size)), p[2], nil, compute.DenseConfig{}))
	}, counting(dtypes.Float32, batches*tokens, 4), counting(dtypes.Float32, 4, 3*heads*size), counting(dtypes.Float32, heads*size, 4))
	assert.Equal(t, []string{"FusedAttentionQKVProjection#0", "FusedScaledDotProductAttention#4", "FusedDense#6"}, calls)
}

// The Go backend wants both lengths, and a mask with all the keys.
func TestAttentionTakesKeyLengthsAloneAndMasksThatBroadcast(t *testing.T) {
	nan := math.NaN()
	got, err := applied(t, open(t, ""), func(f compute.Function, p []operand) []operand {
		return results(f.FusedScaledDotProductAttention(p[0], p[1], p[1], compute.AttentionAxesLayoutBHSD,
			&compute.ScaledDotProductAttentionConfig{KeyValueSeqLen: p[2], Mask: p[3]}))
	}, shaped(vector(dtypes.Float32, 0, 0, 0, 0), 2, 1, 2, 1), shaped(vector(dtypes.Float32, 2, 4, nan, 5, nan, nan), 2, 1, 3, 1),
		vector(dtypes.Uint8, 2, 1), shaped(vector(dtypes.Bool, 1, 0), 2, 1))
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float32{3, 0, 5, 0}, got[0], 1e-6)
}

func TestAConvolutionOfDynamicAxesThatMove(t *testing.T) {
	backend, kernel := open(t, ""), counting(dtypes.Float32, 3, 2, 6)
	build := func(f compute.Function, p []operand) []operand {
		return results(f.ConvGeneral(p[0], p[1], compute.ConvolveAxesConfig{InputBatch: 0, InputSpatial: []int{1}, InputChannels: 2,
			KernelSpatial: []int{0}, KernelInputChannels: 1, KernelOutputChannels: 2, OutputChannels: 0, OutputBatch: 1, OutputSpatial: []int{2}},
			[]int{2}, nil, nil, nil, 1, 1))
	}
	executable := compiled(t, backend, build, shapes.MakeDynamic(dtypes.Float32, []int{-1, -1, 2}, []string{"batch", "time", ""}), kernel.shape)
	assert.Equal(t, "batch", executable.Outputs()[0].AxisName(1))
	oracle := goBackend(t)
	for _, x := range []hostTensor{counting(dtypes.Float32, 2, 9, 2), counting(dtypes.Float32, 3, 4, 2)} {
		got, err := execute(backend, executable, false, x, kernel)
		require.NoError(t, err)
		assert.Equal(t, must(execute(oracle, compiled(t, oracle, build, x.shape, kernel.shape), false, x, kernel)), got)
	}
}

func TestOperationsOnEmptyTensors(t *testing.T) {
	scale := func(p []operand) *compute.Quantization {
		return &compute.Quantization{Scheme: compute.QuantLinear, Scale: p[4]}
	}
	got, err := applied(t, open(t, ""), func(f compute.Function, p []operand) []operand {
		empty, matrix, indices, codes, row := p[0], p[1], p[2], p[3], p[4]
		quantized := compute.FusedQuantizedDenseConfig{WeightQuantization: scale(p)}
		queries, none := must(f.Reshape(matrix, 1, 1, 2, 2)), must(f.Reshape(empty, 1, 1, 0, 2))
		return slices.Concat(
			results(f.Gather(matrix, indices, 1, []int{1}, []int{0}, []int{0}, []int{1, 2}, false)),
			results(f.ScatterSum(matrix, indices, empty, 1, []int{1}, []int{0}, []int{0}, false, false)),
			results(f.FusedSoftmax(empty, 0)),
			results(f.FusedLayerNorm(empty, []int{1}, 0.1, row, nil)),
			results(f.FusedLayerNormVJP(empty, empty, []int{1}, 0.1, row, nil)),
			results(f.FusedDense(empty, matrix, row, compute.DenseConfig{})),
			results(f.FusedDenseVJP(empty, matrix, nil, empty, empty, compute.DenseConfig{})),
			results(f.FusedScaledDotProductAttention(queries, none, none, compute.AttentionAxesLayoutBHSD, nil)),
			results(f.ReduceWindow(empty, compute.ReduceOpProduct, nil, nil, nil, nil, [][2]int{{1, 0}, {0, 0}})),
			results(f.QuantizedGather(codes, indices, scale(p))),
			results(f.FusedQuantizedDense(empty, codes, row, quantized)),
			results(f.FusedQuantizedDenseVJP(nil, codes, row, nil, empty, quantized)))
	}, counting(dtypes.Float32, 0, 2), counting(dtypes.Float32, 2, 2), counting(dtypes.Int32, 0, 1), counting(dtypes.Int8, 2, 2), counting(dtypes.Float32, 2))
	require.NoError(t, err)
	var filled [][]float32
	for _, flat := range got {
		if flat := flat.([]float32); len(flat) > 0 {
			filled = append(filled, flat)
		}
	}
	assert.Equal(t, [][]float32{{0, 7, 1, 8}, {0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}, {1, 1}, {0, 0}}, filled)
}

func TestBadOptionsAreRefused(t *testing.T) {
	f := open(t, "").Builder("test").Main()
	p := parameters(f, []shapes.Shape{shapes.Make(dtypes.Float32, 4, 6), shapes.Make(dtypes.Int32, 4, 2), shapes.Make(dtypes.Float32, 1, 3, 2, 4),
		shapes.Make(dtypes.Float32, 1, 2, 2, 4), shapes.Make(dtypes.Float32, 6, 6)})
	x, indices, three, two, square := p[0], p[1], p[2], p[3], p[4]
	failure := func(returned ...any) error {
		err, _ := returned[len(returned)-1].(error)
		return err
	}
	attend := func(q, k, v operand, c compute.ScaledDotProductAttentionConfig) error {
		return failure(f.FusedScaledDotProductAttention(q, k, v, compute.AttentionAxesLayoutBHSD, &c))
	}
	for want, err := range map[string]error{
		"pass integers":          failure(f.Gather(x, x, 2, []int{2}, []int{0}, []int{0}, []int{1, 6}, false)),
		"axis 0 is repeated":     failure(f.Gather(x, indices, 1, nil, []int{0, 1}, []int{0, 0}, []int{1, 1}, false)),
		"axis 2 is repeated":     failure(f.FusedSoftmax(x, 2)),
		"epsilon is -1":          failure(f.FusedLayerNorm(x, []int{1}, -1, nil, nil)),
		"the gradient has":       failure(f.FusedLayerNormVJP(x, square, []int{1}, 1, nil, nil)),
		"do not give queries":    failure(f.FusedAttentionQKVProjection(x, square, nil, nil, nil, 3, 2)),
		"bias 1 has":             failure(f.FusedAttentionQKVProjection(x, square, nil, x, nil, 2, 2)),
		"3 heads of queries":     attend(three, two, two, compute.ScaledDotProductAttentionConfig{}),
		"differ on axis 1":       attend(two, two, three, compute.ScaledDotProductAttentionConfig{}),
		"the scale is NaN":       attend(two, two, two, compute.ScaledDotProductAttentionConfig{Scale: math.NaN()}),
		"the sequence lengths":   attend(two, two, two, compute.ScaledDotProductAttentionConfig{KeyValueSeqLen: indices}),
		"elements of a tensor":   failure(f.ReduceWindow(x, compute.ReduceOpSum, nil, nil, []int{1, 1 << 62}, nil, nil)),
		"WeightQuantization":     failure(f.FusedQuantizedDense(x, square, nil, compute.FusedQuantizedDenseConfig{})),
		"axis 7 is repeated, or": failure(f.ConvGeneral(two, two, compute.ConvolveAxesConfig{InputBatch: 7}, nil, nil, nil, nil, 1, 1)),
	} {
		assert.ErrorContains(t, err, want)
	}
	// GoMLX answers these with the plain formula.
	for _, err := range []error{
		failure(f.FusedSoftmax(indices, 1)),
		failure(f.FusedLayerNorm(x, []int{1}, 1, x, nil)),
		attend(two, two, two, compute.ScaledDotProductAttentionConfig{Mask: x}),
	} {
		assert.ErrorIs(t, err, compute.ErrNotImplemented)
	}
}

func TestGradientsOfActivationsAtTheEdges(t *testing.T) {
	agrees(t, open(t, ""), false, func(f compute.Function, p []operand) (all []operand) {
		for kind := range compute.ActivationSwiGLU {
			all = append(all, must(f.FusedActivationVJP(nil, p[0], p[1], compute.ActivationConfig{Type: kind})))
		}
		return all
	}, vector(dtypes.Float32, math.NaN(), 1e20, -1e20, 0), vector(dtypes.Float32, 1, 2, 3, 4))
}

func TestSoftmaxOfRowsThatAreNotFinite(t *testing.T) {
	backend, inf := open(t, ""), math.Inf(1)
	for _, dtype := range []dtypes.DType{dtypes.Float32, dtypes.Float16} {
		agrees(t, backend, true, func(f compute.Function, p []operand) []operand { return results(f.FusedSoftmax(p[0], 1)) },
			shaped(vector(dtype, -inf, -inf, -inf, 1, -inf, 3, inf, 1, 2, 1, math.NaN(), 2), 4, 3))
	}
}

func TestActivationsAtTheEdges(t *testing.T) {
	backend := open(t, "")
	for _, dtype := range []dtypes.DType{dtypes.Float32, dtypes.BFloat16, dtypes.Float64} {
		t.Run(dtype.String(), func(t *testing.T) {
			needType(t, backend, dtype)
			edges := []float64{math.Inf(-1), math.Inf(1), math.NaN(), -1e30, 1e30, 0}
			agrees(t, backend, false, func(f compute.Function, p []operand) (all []operand) {
				for kind := range compute.ActivationSwiGLU {
					config := compute.ActivationConfig{Type: kind}
					all = append(all, must(f.FusedActivation(p[0], config)), must(f.FusedDense(p[0], p[1], nil, compute.DenseConfig{Activation: config})))
				}
				gated := must(f.Pad(p[0], must(f.Reshape(p[1])), compute.PadAxis{}, compute.PadAxis{End: 1}))
				return append(all, must(f.FusedActivation(gated, compute.ActivationConfig{Type: compute.ActivationSwiGLU})))
			}, shaped(vector(dtype, edges...), len(edges), 1), shaped(vector(dtype, 1), 1, 1))
		})
	}
}

func TestFiniteChecksPassWhatHasAFiniteResult(t *testing.T) {
	backend := open(t, "finite")
	t.Run("activations", func(t *testing.T) {
		_, err := applied(t, backend, func(f compute.Function, p []operand) (all []operand) {
			for kind := range compute.ActivationSwiGLU {
				config := compute.ActivationConfig{Type: kind}
				all = append(all, must(f.FusedActivation(p[0], config)), must(f.FusedActivationVJP(nil, p[0], p[0], config)))
			}
			return []operand{must(f.Concatenate(0, all...))}
		}, vector(dtypes.Float32, 0, 100, -100, 1e4, -1e4))
		require.NoError(t, err)
	})
}
