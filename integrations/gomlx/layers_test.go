package gomlx

import (
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
)

// layers has operations at the sizes of real models.
var layers = map[string]trialMaker{
	"convolution f32": func(r *trial) body { return convolutionLayer(r, dtypes.Float32, 1) },
	"convolution f16": func(r *trial) body { return convolutionLayer(r, dtypes.Float16, 1) },
	"depthwise":       func(r *trial) body { return convolutionLayer(r, dtypes.Float32, 64) },
	"max pool":        func(r *trial) body { return poolLayer(r, false) },
	"max pool VJP":    func(r *trial) body { return poolLayer(r, true) },
	"Q4_K by 1":       func(r *trial) body { return quantizedLayer(r, r.ggml(compute.GGMLQ4_K, []int{4096}, 4096), 1) },
	"Q4_K by 64":      func(r *trial) body { return quantizedLayer(r, r.ggml(compute.GGMLQ4_K, []int{4096}, 4096), 64) },
	"Q8_0 by 1":       func(r *trial) body { return quantizedLayer(r, r.ggml(compute.GGMLQ8_0, []int{4096}, 4096), 1) },
	"Int4 by 1": func(r *trial) body {
		return quantizedLayer(r, &randomQuantization{Quantization: compute.Quantization{Scheme: compute.QuantLinear, BlockAxis: 1},
			codes: r.codes(dtypes.Int4, 4096, 4096), scale: r.normal(dtypes.Float16, 4096, 128)}, 1)
	},
	"Philox": func(r *trial) body { return rngLayer(r, compute.RNGPhilox) },
	"PCG":    func(r *trial) body { return rngLayer(r, compute.RNGPCG) },
	"embedding VJP": func(r *trial) body {
		r.normal(dtypes.Float32, 10000, 384)
		r.whole(dtypes.Int32, 0, 9999, 8192)
		r.normal(dtypes.Float32, 8192, 384)
		return func(f compute.Function, p []operand) []operand {
			return results(f.ScatterSum(p[0], p[1], p[2], 1, []int{1}, []int{0}, []int{0}, false, false))
		}
	},
	"layer norm VJP": func(r *trial) body {
		x, dOutput, gain := r.normal(dtypes.Float32, 4096, 768), r.normal(dtypes.Float32, 4096, 768), r.normal(dtypes.Float32, 768)
		return func(f compute.Function, p []operand) []operand {
			return results(f.FusedLayerNormVJP(x.in(p), dOutput.in(p), []int{1}, 1e-5, gain.in(p), gain.in(p)))
		}
	},
}

var imageDims = []int{24, 56, 56, 64}

func convolutionLayer(r *trial, dtype dtypes.DType, groups int) body {
	x, kernel := r.normal(dtype, imageDims...), r.normal(dtype, 3, 3, 64/groups, 64)
	axes := compute.ConvolveAxesConfig{InputSpatial: []int{1, 2}, InputChannels: 3, KernelSpatial: []int{0, 1}, KernelInputChannels: 2,
		KernelOutputChannels: 3, OutputSpatial: []int{1, 2}, OutputChannels: 3}
	return func(f compute.Function, p []operand) []operand {
		return results(f.ConvGeneral(x.in(p), kernel.in(p), axes, nil, [][2]int{{1, 1}, {1, 1}}, nil, nil, groups, 1))
	}
}

func poolLayer(r *trial, backwards bool) body {
	x, source := r.normal(dtypes.Float32, imageDims...), r.normal(dtypes.Float32, 24, 28, 28, 64)
	sizes, strides, paddings := []int{1, 3, 3, 1}, []int{1, 2, 2, 1}, [][2]int{{}, {1, 1}, {1, 1}, {}}
	return func(f compute.Function, p []operand) []operand {
		if backwards {
			return results(f.SelectAndScatterMax(x.in(p), source.in(p), sizes, strides, paddings))
		}
		return results(f.ReduceWindow(x.in(p), compute.ReduceOpMax, sizes, strides, nil, nil, paddings))
	}
}

func quantizedLayer(r *trial, weights *randomQuantization, rows int) body {
	x := r.normal(dtypes.Float32, rows, 4096)
	return func(f compute.Function, p []operand) []operand {
		return results(f.FusedQuantizedDense(x.in(p), weights.codes.in(p), nil,
			compute.FusedQuantizedDenseConfig{WeightQuantization: weights.in(p), WeightLayout: compute.DenseLayoutOutputsInput}))
	}
}

func rngLayer(r *trial, algorithm compute.RNGAlgorithm) body {
	r.whole(dtypes.Uint64, 0, 1<<40, algorithm.StateShape().Size())
	return func(f compute.Function, p []operand) []operand {
		return results(f.RNGBitGenerator(p[0], shapes.Make(dtypes.Uint32, 1<<23), algorithm))
	}
}

func newLayer(name string) (*trial, body) {
	r := &trial{Rand: rand.New(rand.NewPCG(1, 3)), isUpright: true}
	return r, layers[name](r)
}

func TestLayersAgreeWithTheGoBackend(t *testing.T) {
	if os.Getenv("VKC_TEST_SOAK") == "" {
		t.Skip("set VKC_TEST_SOAK=1 for operations at the sizes of real models")
	}
	oracle, backend := goBackend(t), open(t, "")
	for name := range layers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, build := newLayer(name)
			r.compare(t, oracle, backend, build, false)
		})
	}
}

func BenchmarkLayers(b *testing.B) {
	backend := openForBenchmark(b)
	for _, name := range slices.Sorted(maps.Keys(layers)) {
		b.Run(name, func(b *testing.B) {
			r, build := newLayer(name)
			var inputs []compute.Buffer
			var inputShapes []shapes.Shape
			for _, input := range r.inputs {
				inputs, inputShapes = append(inputs, upload(backend, input)), append(inputShapes, input.shape)
			}
			executable := compiled(b, backend, build, inputShapes...)
			once := func() {
				for _, output := range must(executable.Execute(inputs, nil, 0)) {
					_ = output.Finalize()
				}
			}
			once()
			for b.Loop() {
				once()
			}
		})
	}
}
