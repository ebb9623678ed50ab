package gomlx

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// counting makes a tensor of small whole numbers, whose sums are exact.
func counting(dtype dtypes.DType, dims ...int) hostTensor {
	numbers := make([]float64, ir.SizeOf(dims))
	for i := range numbers {
		numbers[i] = float64(i * 7 % 13)
	}
	return hostTensor{shapes.Make(dtype, dims...), flatOf(dtype, numbers...)}
}

// agrees compares a graph with the Go backend, and lists the calls of its profile in order.
func agrees(t *testing.T, backend *Backend, donate bool, build body, inputs ...hostTensor) (calls []string) {
	t.Helper()
	var inputShapes []shapes.Shape
	for _, input := range inputs {
		inputShapes = append(inputShapes, input.shape)
	}
	oracle := goBackend(t)
	want := must(execute(oracle, compiled(t, oracle, build, inputShapes...), false, inputs...))
	executable := compiled(t, backend, build, inputShapes...)
	require.NoError(t, backend.Device().StartProfile())
	got, err := execute(backend, executable, donate, inputs...)
	profile := must(backend.Device().StopProfile(context.Background()))
	require.NoError(t, err)
	for i, shape := range executable.Outputs() {
		assert.Empty(t, difference(want[i], got[i], shape.DType, true), "result %d", i)
	}
	for position := range len(profile.Calls) {
		for _, call := range profile.Calls {
			if label := call.Origin.Label; call.Origin.Call == position && strings.Contains(label, "#") {
				calls = append(calls, label)
			}
		}
	}
	return calls
}

func dot(f compute.Function, a, b operand) operand {
	return must(f.DotGeneral(a, []int{1}, nil, b, []int{0}, nil, compute.DotGeneralConfig{}))
}

func TestWhatIsFused(t *testing.T) {
	backend, matrix, row := open(t, ""), counting(dtypes.Float32, 48, 48), counting(dtypes.Float32, 1, 48)
	for name, c := range map[string]struct {
		build body
		want  []string
	}{
		"a chain with views and a conversion": {func(f compute.Function, p []operand) []operand {
			x := must(f.Mul(must(f.Transpose(must(f.Add(p[0], p[1])), 1, 0)), p[0]))
			return []operand{must(f.ConvertDType(must(f.Slice(x, []int{1, 2}, []int{40, 30}, []int{2, 1})), dtypes.Int16))}
		}, []string{"Add#0 Mul#2 ConvertDType#4"}},
		"both sides of a short reduction": {func(f compute.Function, p []operand) []operand {
			return []operand{must(f.Neg(must(f.ReduceMax(must(f.Reshape(must(f.Mul(p[0], p[1])), 288, 8)), 1))))}
		}, []string{"Mul#0 ReduceMax#2 Neg#3"}},
		"but not slow work that is broadcast": {func(f compute.Function, p []operand) []operand {
			return []operand{must(f.Mul(p[0], must(f.Sqrt(p[1]))))}
		}, []string{"Sqrt#0", "Mul#1"}},
		"nor across a barrier": {func(f compute.Function, p []operand) []operand {
			return []operand{must(f.Abs(must(f.OptimizationBarrier(must(f.Neg(p[0]))))[0]))}
		}, []string{"Neg#0", "Abs#2"}},
		"a product with a transposed operand, a bias and a ReLU": {func(f compute.Function, p []operand) []operand {
			return []operand{must(f.Max(must(f.Add(dot(f, p[0], must(f.Transpose(p[0], 1, 0))), p[1])), must(f.Constant([]float32{0}))))}
		}, []string{"DotGeneral#1 Add#2 Max#3"}},
		"a product with a residual": {func(f compute.Function, p []operand) []operand {
			residual := dot(f, p[0], p[0])
			return []operand{must(f.Add(dot(f, must(f.Sign(residual)), p[0]), residual))}
		}, []string{"DotGeneral#0", "Sign#1", "DotGeneral#2 Add#3"}},
		"an operand that two products need is made once": {func(f compute.Function, p []operand) []operand {
			return []operand{dot(f, must(f.Neg(p[0])), p[0]), dot(f, p[0], must(f.Neg(p[0]))), dot(f, p[0], must(f.Abs(p[0])))}
		}, []string{"Neg#0", "DotGeneral#1", "DotGeneral#3", "Abs#4", "DotGeneral#5"}},
		"but not a product that is needed as it is": {func(f compute.Function, p []operand) []operand {
			product := dot(f, p[0], p[0])
			return []operand{product, must(f.Add(product, p[1]))}
		}, []string{"DotGeneral#0", "Add#1"}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, agrees(t, backend, false, c.build, matrix, row)) })
	}
}

func TestWithoutFusionAProfileHasEachOperation(t *testing.T) {
	calls := agrees(t, open(t, "nofusion"), false, func(f compute.Function, p []operand) []operand {
		return []operand{must(f.Abs(must(f.Add(dot(f, p[0], p[0]), p[0]))))}
	}, counting(dtypes.Float32, 4, 4))
	assert.Equal(t, []string{"DotGeneral#0", "Add#1", "Abs#2"}, calls)
}

func TestMoreOperandsThanBindings(t *testing.T) {
	var inputs []hostTensor
	for i := range 70 {
		inputs = append(inputs, vector(dtypes.Int32, float64(i), float64(i*i), 3))
	}
	backend := open(t, "")
	backend.adapter.Limits.MaxPerStageDescriptorStorageBuffers = 4
	calls := agrees(t, backend, false, func(f compute.Function, p []operand) []operand {
		sum := p[0]
		for _, x := range p[1:] {
			sum = must(f.Sub(x, sum))
		}
		return []operand{sum, must(f.Concatenate(0, p...))}
	}, inputs...)
	assert.Greater(t, len(calls), len(inputs)/3)
}

func TestLargeCopies(t *testing.T) {
	backend := open(t, "")
	for _, dtype := range []dtypes.DType{dtypes.Uint8, dtypes.Float16, dtypes.Float32} {
		x := counting(dtype, 37, 45, 44)
		agrees(t, backend, false, func(f compute.Function, p []operand) []operand {
			return []operand{must(f.Transpose(p[0], 2, 0, 1)), must(f.Transpose(p[0], 1, 0, 2)), must(f.Reverse(p[0], 2))}
		}, x)
		for _, block := range [][]int{{37, 2, 44}, {3, 2, 5}} {
			for _, donate := range []bool{false, true} {
				agrees(t, backend, donate, func(f compute.Function, p []operand) []operand {
					return []operand{must(f.DynamicUpdateSlice(p[0], p[1], []operand{p[2], p[2], p[2]}))}
				}, x, counting(dtype, block...), hostTensor{shapes.Make(dtypes.Int32), []int32{41}})
			}
		}
	}
}

func TestLongAxes(t *testing.T) {
	backend := open(t, "")
	agrees(t, backend, false, func(f compute.Function, p []operand) []operand {
		flat, options := must(f.Reshape(p[0], 3*9001)), compute.CumSumOptions{Exclusive: true}
		less := closure(f, slices.Repeat([]shapes.Shape{shapes.Make(dtypes.Int32)}, 2), func(c compute.Function, p []operand) []operand {
			four := must(c.Constant([]int32{4}))
			return []operand{must(c.LessThan(must(c.Rem(p[0], four)), must(c.Rem(p[1], four))))}
		})
		return []operand{must(f.ReduceSum(p[0], 1)), must(f.ReduceSum(must(f.Mul(flat, flat)), 0)), must(f.ReduceBitwiseXor(p[0], 1)),
			must(f.CumSum(flat, 0, options)), must(f.CumSum(p[0], 1, options)), must(f.Sort(less, 1, true, p[0]))[0]}
	}, counting(dtypes.Int32, 3, 9001))
}

func TestEmptyTensors(t *testing.T) {
	backend := open(t, "")
	executable := compiled(t, backend, func(f compute.Function, p []operand) []operand {
		return []operand{p[0], must(f.Exp(p[0])), must(f.ReduceProduct(p[0], 1)), dot(f, p[0], must(f.Transpose(p[0], 1, 0))),
			must(f.Pad(p[0], must(f.Constant([]float32{5})), compute.PadAxis{}, compute.PadAxis{End: 1})), must(f.CumSum(p[0], 1, compute.CumSumOptions{Reverse: true}))}
	}, shapes.Make(dtypes.Float32, 2, 0))
	assert.Equal(t, []any{[]float32{}, []float32{}, []float32{1, 1}, []float32{0, 0, 0, 0}, []float32{5, 5}, []float32{}},
		must(execute(backend, executable, true, counting(dtypes.Float32, 2, 0))))
}

func TestPaddingBetweenASingleElement(t *testing.T) {
	agrees(t, open(t, ""), false, func(f compute.Function, p []operand) []operand {
		return results(f.Pad(p[0], must(f.Constant([]int32{9})), compute.PadAxis{Start: 1, Interior: 1<<32 - 1}))
	}, vector(dtypes.Int32, 4))
}
