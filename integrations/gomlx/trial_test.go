package gomlx

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var (
	firstTrial = flag.Int("first-trial", 0, "the seed of each operation's first random trial")
	trialCount = flag.Int("trials", 3, "how many random trials of each operation to run")
)

// trialMaker draws the inputs of an operation, and gives the body that applies it.
type trialMaker func(r *trial) body

var trialMakers = map[string]trialMaker{
	"Gather": gatherTrial, "Scatter": scatterTrial, "ReduceWindow": reduceWindowTrial, "SelectAndScatter": selectAndScatterTrial,
	"Convolution": convolutionTrial, "RNG": rngTrial, "Activation": activationTrial, "Dense": denseTrial, "Projection": projectionTrial,
	"Softmax": softmaxTrial, "LayerNorm": layerNormTrial, "BatchNorm": batchNormTrial, "Attention": attentionTrial,
	"QuantizedGather": quantizedGatherTrial, "QuantizedDense": quantizedDenseTrial, "QuantizedGradient": quantizedGradientTrial,
}

func TestOperationsAgreeWithTheGoBackend(t *testing.T) {
	oracle, backend := goBackend(t), open(t, "")
	limits, count := backend.adapter.Limits, *trialCount
	if testing.Short() {
		count = 1
	}
	for name, maker := range trialMakers {
		for seed := *firstTrial; seed < *firstTrial+count; seed++ {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				r := &trial{Rand: rand.New(rand.NewPCG(uint64(seed), 2)), types: backend.capabilities.DTypes}
				build := maker(r)
				for _, input := range r.inputs {
					if !r.types[input.shape.DType] {
						t.Skipf("the device lacks %s", input.shape.DType)
					}
				}
				// With these limits, small tensors take the paths of large ones and of the least devices.
				if backend.adapter.Limits, backend.pieceSize = limits, 0; seed%3 == 2 {
					backend.pieceSize = 1000
					backend.adapter.Limits.MaxPerStageDescriptorStorageBuffers = 4
				}
				r.compare(t, oracle, backend, build, seed%2 == 0)
			})
		}
	}
}

// trial is one operation with random inputs and options.
type trial struct {
	*rand.Rand
	types  map[dtypes.DType]bool
	inputs []hostTensor
	// isTurned marks the inputs that are passed with their axes reversed, so that the operation meets strides.
	isTurned []bool
	// isUpright keeps inputs from being turned.
	isUpright bool
	notes     []string
	// isExact asks for equal floats. integerSlack is by how much integers may differ.
	isExact      bool
	integerSlack float64
}

func pickOf[T any](r *trial, choices ...T) T { return choices[r.IntN(len(choices))] }

func (r *trial) coin() bool               { return r.IntN(2) == 0 }
func (r *trial) between(low, top int) int { return low + r.IntN(top-low+1) }
func (r *trial) note(options ...any)      { r.notes = append(r.notes, fmt.Sprintf("%+v", options)) }

func (r *trial) ints(count, low, top int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = r.between(low, top)
	}
	return numbers
}

// width is a size that may or may not suit vectors and tiles.
func (r *trial) width() int { return pickOf(r, 1, 2, 3, 5, 8, 16, 24, 33, 64, 70) }

func (r *trial) oneType(choices ...dtypes.DType) dtypes.DType {
	return pickOf(r, slices.DeleteFunc(choices, func(dtype dtypes.DType) bool { return !r.types[dtype] })...)
}

func (r *trial) smallFloatType() dtypes.DType {
	return r.oneType(dtypes.Float32, dtypes.Float32, dtypes.Float16, dtypes.BFloat16)
}

func (r *trial) floatType() dtypes.DType {
	return r.oneType(r.smallFloatType(), r.smallFloatType(), r.smallFloatType(), dtypes.Float64)
}

func (r *trial) integerType() dtypes.DType {
	return r.oneType(dtypes.Int8, dtypes.Int16, dtypes.Int32, dtypes.Int64, dtypes.Uint8, dtypes.Uint16, dtypes.Uint32, dtypes.Uint64)
}

func (r *trial) numberType() dtypes.DType { return pickOf(r, r.floatType(), r.integerType()) }

// slot is the position of an input, plus 1. The zero value is no input.
type slot int

func (s slot) in(p []operand) operand {
	if s == 0 {
		return nil
	}
	return p[s-1]
}

func (r *trial) input(shape shapes.Shape, flat any) slot {
	r.inputs, r.isTurned = append(r.inputs, hostTensor{shape, flat}), append(r.isTurned, false)
	return slot(len(r.inputs))
}

// filled adds an input whose elements come from a function of their row-major positions.
func (r *trial) filled(dtype dtypes.DType, dims []int, element func(i int) float64) slot {
	numbers := make([]float64, ir.SizeOf(dims))
	for i := range numbers {
		numbers[i] = element(i)
	}
	return r.input(shapes.Make(dtype, dims...), flatOf(dtype, numbers...))
}

// drawn adds an input of independent elements.
func (r *trial) drawn(dtype dtypes.DType, dims []int, element func() float64) slot {
	s := r.filled(dtype, dims, func(int) float64 { return element() })
	if !r.isUpright && len(dims) > 1 && r.IntN(4) == 0 {
		slices.Reverse(r.inputs[s-1].shape.Dimensions)
		r.isTurned[s-1] = true
	}
	return s
}

func (r *trial) normal(dtype dtypes.DType, dims ...int) slot {
	return r.drawn(dtype, dims, r.NormFloat64)
}

func (r *trial) whole(dtype dtypes.DType, low, top int, dims ...int) slot {
	return r.drawn(dtype, dims, func() float64 { return float64(r.between(low, top)) })
}

// maybe is normal, or no input.
func (r *trial) maybe(dtype dtypes.DType, dims ...int) slot {
	if r.IntN(3) == 0 {
		return 0
	}
	return r.normal(dtype, dims...)
}

// results takes what an operation returns, and leaves out what is nil.
func results(returned ...any) (values []operand) {
	for _, value := range returned {
		switch value := value.(type) {
		case nil, []operand:
		case error:
			panic(value)
		default:
			values = append(values, value)
		}
	}
	return values
}

func (r *trial) run(backend compute.Backend, build body, donate bool) (flats []any, out []shapes.Shape, err error) {
	defer recoverTo(&err)
	executable, err := compile(backend, func(f compute.Function) ([]operand, error) {
		p := make([]operand, len(r.inputs))
		for i, input := range r.inputs {
			if p[i] = must(f.Parameter(fmt.Sprint("p", i), input.shape, nil)); r.isTurned[i] {
				order := ir.Span(0, input.shape.Rank())
				slices.Reverse(order)
				p[i] = must(f.Transpose(p[i], order...))
			}
		}
		return build(f, p), nil
	})
	if err != nil {
		return nil, nil, err
	}
	defer executable.Finalize()
	flats, err = execute(backend, executable, donate, r.inputs...)
	return flats, executable.Outputs(), err
}

func (r *trial) String() string {
	lines := slices.Clone(r.notes)
	for i, input := range r.inputs {
		lines = append(lines, fmt.Sprintf("p%d is %s, turned: %t", i, input.shape, r.isTurned[i]))
	}
	return strings.Join(lines, "\n")
}

// sumTolerances has the error of a result of many roundings, as a share of the largest element or of 1.
var sumTolerances = map[dtypes.DType]float64{dtypes.Float16: 3e-3, dtypes.BFloat16: 2e-2, dtypes.Float32: 2e-5, dtypes.Float64: 1e-12}

func (r *trial) compare(t *testing.T, oracle, backend compute.Backend, build body, donate bool) {
	t.Helper()
	want, wantShapes, err := r.run(oracle, build, false)
	require.NoError(t, err, "the Go backend\n%s", r)
	got, gotShapes, err := r.run(backend, build, donate)
	require.NoError(t, err, "%s", r)
	require.Equal(t, fmt.Sprint(wantShapes), fmt.Sprint(gotShapes), "%s", r)
	for i, shape := range wantShapes {
		if r.isExact || !shape.DType.IsFloat() && r.integerSlack == 0 {
			require.Empty(t, difference(want[i], got[i], shape.DType, false), "result %d\n%s", i, r)
			continue
		}
		wanted, gotten, largest := numbersOf(want[i]), numbersOf(got[i]), 1.0
		for _, number := range wanted {
			largest = max(largest, math.Abs(number))
		}
		require.Less(t, largest, math.Inf(1), "the Go backend's result %d\n%s", i, r)
		for at, number := range wanted {
			if !(math.Abs(number-gotten[at]) <= max(sumTolerances[shape.DType]*largest, r.integerSlack)) {
				t.Fatalf("element %d of result %d is %v, want %v\n%s", at, i, gotten[at], number, r)
			}
		}
	}
}

func numbersOf(flat any) []float64 {
	elements := reflect.ValueOf(flat)
	numbers := make([]float64, elements.Len())
	for i := range numbers {
		if element := elements.Index(i); element.Kind() == reflect.Uint16 && element.NumMethod() > 0 {
			numbers[i] = floatOf(element)
		} else {
			numbers[i] = element.Convert(reflect.TypeFor[float64]()).Float()
		}
	}
	return numbers
}
