package gomlx

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/trapsidecar"
)

var negativeZero = math.Copysign(0, -1)

var edgeFloats = []float64{0, negativeZero, 1, -1, 0.5, -0.5, 1.5, -2.5, 2, 3, -3, 7, 1e-3, -1e-10, 0.34, 0.36, 0.99, 1.99, 2.01, 4.5, -17, 80, -80, 1000,
	-1e9, 1e30, math.Inf(1), math.Inf(-1), math.NaN()}

// apply calls a method of a function by its name.
func apply(f compute.Function, method string, operands ...operand) operand {
	args := make([]reflect.Value, len(operands))
	for i, x := range operands {
		args[i] = reflect.ValueOf(x)
	}
	results := reflect.ValueOf(f).MethodByName(method).Call(args)
	err, _ := results[1].Interface().(error)
	return must(results[0].Interface(), err)
}

// pairs gives every number with every number.
func pairs(numbers []float64) (xs, ys []float64) {
	for _, x := range numbers {
		for _, y := range numbers {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	return xs, ys
}

func needType(t *testing.T, backend *Backend, dtype dtypes.DType) {
	t.Helper()
	if !backend.capabilities.DTypes[dtype] {
		t.Skipf("the device lacks %s", dtype)
	}
}

// run1 runs one method on vectors.
func run1(t *testing.T, backend compute.Backend, method string, inputs ...hostTensor) (any, error) {
	t.Helper()
	var inputShapes []shapes.Shape
	for _, input := range inputs {
		inputShapes = append(inputShapes, input.shape)
	}
	flats, err := execute(backend, compiled(t, backend, func(f compute.Function, p []operand) []operand { return []operand{apply(f, method, p...)} }, inputShapes...),
		false, inputs...)
	if err != nil {
		return nil, err
	}
	return flats[0], nil
}

func TestFloatsFollowPackageMath(t *testing.T) {
	backend := open(t, "")
	sign := func(x float64) float64 {
		if x == 0 || math.IsNaN(x) {
			return x
		}
		return math.Copysign(1, x)
	}
	functions := map[string]any{
		"Abs": math.Abs, "Neg": func(x float64) float64 { return -x }, "Sign": sign, "Ceil": math.Ceil, "Floor": math.Floor, "Round": math.RoundToEven,
		"Sqrt": math.Sqrt, "Rsqrt": func(x float64) float64 { return 1 / math.Sqrt(x) }, "Exp": math.Exp, "Expm1": math.Expm1, "Log": math.Log,
		"Log1p": math.Log1p, "Sin": math.Sin, "Cos": math.Cos, "Tanh": math.Tanh, "Erf": math.Erf,
		"Logistic": func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }, "Pow": math.Pow, "Atan2": math.Atan2, "Rem": math.Mod,
		"Div": func(x, y float64) float64 { return x / y }, "Mul": func(x, y float64) float64 { return x * y }, "Sub": func(x, y float64) float64 { return x - y },
		"Min": func(x, y float64) float64 { return min(x, y) }, "Max": func(x, y float64) float64 { return max(x, y) },
	}
	for _, dtype := range []dtypes.DType{dtypes.Float32, dtypes.Float64, dtypes.Float16, dtypes.BFloat16} {
		for method, function := range functions {
			if testing.Short() && dtype != dtypes.Float32 {
				continue
			}
			t.Run(fmt.Sprint(dtype, "/", method), func(t *testing.T) {
				needType(t, backend, dtype)
				inputs := []hostTensor{vector(dtype, edgeFloats...)}
				reference := reflect.ValueOf(function)
				if reference.Type().NumIn() == 2 {
					xs, ys := pairs(edgeFloats)
					inputs = []hostTensor{vector(dtype, xs...), vector(dtype, ys...)}
				}
				got, err := run1(t, backend, method, inputs...)
				require.NoError(t, err)
				for i := range inputs[0].shape.Size() {
					var args []reflect.Value
					for _, input := range inputs {
						args = append(args, reflect.ValueOf(floatOf(reflect.ValueOf(input.flat).Index(i))))
					}
					want, result := reference.Call(args)[0].Float(), floatOf(reflect.ValueOf(got).Index(i))
					assert.Empty(t, difference(flatOf(dtype, want), flatOf(dtype, result), dtype, true), "of %v", args)
					assert.False(t, want == 0 && math.Signbit(want) != math.Signbit(result), "the sign of zero, of %v", args)
				}
			})
		}
	}
}

var edgeIntegers = []float64{1, -1, 2, 3, -7, 8, 15, 16, 31, 32, 33, 63, 64, 65, 127, -128, 256, math.MinInt16, math.MaxInt32, math.MinInt32, 1 << 32, math.MinInt64}

func TestIntegersFollowGo(t *testing.T) {
	backend, oracle := open(t, ""), goBackend(t)
	for _, dtype := range []dtypes.DType{dtypes.Int8, dtypes.Uint16, dtypes.Int32, dtypes.Uint32, dtypes.Int64, dtypes.Uint64} {
		for _, method := range []string{"Div", "Rem", "Pow", "Mul", "ShiftLeft", "ShiftRightLogical", "ShiftRightArithmetic"} {
			t.Run(fmt.Sprint(dtype, "/", method), func(t *testing.T) {
				needType(t, backend, dtype)
				xs, ys := pairs(edgeIntegers)
				for i, y := range ys {
					if (method == "Div" || method == "Rem") && reflect.ValueOf(flatOf(dtype, y)).Index(0).IsZero() {
						ys[i] = 5
					}
				}
				inputs := []hostTensor{vector(dtype, xs...), vector(dtype, ys...)}
				assert.Equal(t, must(run1(t, oracle, method, inputs...)), must(run1(t, backend, method, inputs...)))
			})
		}
	}
}

func TestIntegerDivisionByZeroIsAnErrorThatNamesItsOperation(t *testing.T) {
	backend, shape := open(t, ""), shapes.Make(dtypes.Int8, 5)
	executable := compiled(t, backend, func(f compute.Function, p []operand) []operand {
		return []operand{must(f.Neg(must(f.Rem(must(f.Abs(p[0])), p[1]))))}
	}, shape, shape)
	_, err := execute(backend, executable, false, vector(dtypes.Int8, 1, 2, 3, 4, 5), vector(dtypes.Int8, 1, 2, 3, 0, 5))
	require.ErrorAs(t, err, new(*trapsidecar.Error))
	assert.ErrorContains(t, err, `executing "test": Rem#1: `)
	assert.ErrorContains(t, err, "integer division by zero")

	got, err := execute(backend, executable, false, vector(dtypes.Int8, 1, 2, 3, 4, 5), vector(dtypes.Int8, 3, 3, 3, 3, 3))
	require.NoError(t, err, "the zeros that pad the last word are no divisors")
	assert.Equal(t, []int8{-1, -2, 0, -1, -2}, got[0])
}

func TestConversionsOfFloatsFollowGo(t *testing.T) {
	backend, oracle := open(t, ""), goBackend(t)
	numbers := []float64{0, 0.99, 1.5, 100.9, 127}
	if runtime.GOARCH == "amd64" { // Other processors differ in what does not fit.
		numbers = append(numbers, -1.5, 300, -300, 65504, 65520, 70000, 1<<31, -1<<31, 1<<32+1<<10, -1<<33-1<<12, 1<<40, 1<<63, 1<<63+1<<41, -1<<63)
	}
	for _, from := range []dtypes.DType{dtypes.Float16, dtypes.BFloat16, dtypes.Float32, dtypes.Float64} {
		t.Run(from.String(), func(t *testing.T) {
			needType(t, backend, from)
			x := vector(from, numbers...)
			if from == dtypes.Float16 { // Go's versions differ in the Uint64 of an infinity.
				x = vector(from, slices.DeleteFunc(slices.Clone(numbers), func(n float64) bool { return math.Abs(n) > 65504 })...)
			}
			converted := func(on compute.Backend) []any {
				return must(execute(on, compiled(t, on, func(f compute.Function, p []operand) (all []operand) {
					for _, to := range dtypes.DTypeValues() {
						if backend.capabilities.DTypes[to] && !to.IsPacked() {
							all = append(all, must(f.ConvertDType(p[0], to)))
						}
					}
					return all
				}, x.shape), false, x))
			}
			assert.Equal(t, converted(oracle), converted(backend))
		})
	}
}

func TestTotalOrder(t *testing.T) {
	backend := open(t, "")
	ascending := []float64{math.Copysign(math.NaN(), -1), math.Inf(-1), -2, -1, negativeZero, 0, 1, math.Inf(1), math.NaN()}
	xs, ys := pairs(ascending)
	for _, dtype := range []dtypes.DType{dtypes.Float32, dtypes.Float16} {
		got, _ := must(run1(t, backend, "LessThanTotalOrder", vector(dtype, xs...), vector(dtype, ys...))).([]bool)
		require.Len(t, got, len(xs))
		for i, isLess := range got {
			assert.Equal(t, i/len(ascending) < i%len(ascending), isLess, "%v < %v as %s", xs[i], ys[i], dtype)
		}
	}
}

func TestWhatAProductAbsorbsKeepsItsEdges(t *testing.T) {
	backend := open(t, "")
	x := hostTensor{shapes.Make(dtypes.Float32, len(edgeFloats), 1), flatOf(dtypes.Float32, edgeFloats...)}
	for method, function := range map[string]func(float64) float64{
		"Tanh": math.Tanh, "Logistic": func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }, "Max": func(x float64) float64 { return max(x, 0) },
	} {
		executable := compiled(t, backend, func(f compute.Function, p []operand) []operand {
			operands := []operand{must(f.DotGeneral(p[0], []int{1}, nil, must(f.Constant([]float32{1}, 1)), []int{0}, nil, compute.DotGeneralConfig{}))}
			if method == "Max" {
				operands = append(operands, must(f.Constant([]float32{0})))
			}
			return []operand{apply(f, method, operands...)}
		}, x.shape)
		got, _ := must(execute(backend, executable, false, x))[0].([]float32)
		for i, number := range edgeFloats {
			if want := function(number); math.IsNaN(want) {
				assert.True(t, math.IsNaN(float64(got[i])), "%s of NaN is %v", method, got[i])
			} else {
				assert.InDelta(t, want, got[i], 1e-5*math.Abs(want)+1e-30, "%s of %v", method, number)
			}
		}
	}
}

func TestPackedElements(t *testing.T) {
	backend := open(t, "")
	executable := compiled(t, backend, func(f compute.Function, p []operand) []operand {
		packed := must(f.ConvertDType(p[0], dtypes.Int4))
		return []operand{must(f.Reverse(packed, 0)), must(f.ConvertDType(p[0], dtypes.Uint2))}
	}, shapes.Make(dtypes.Int32, 9))
	x := vector(dtypes.Int32, 1, 2, 3, -1, -8, 7, 0, 5, 6)
	outputs := must(executable.Execute([]compute.Buffer{must(backend.BufferFromFlatData(0, x.flat, x.shape))}, nil, 0))
	for i, want := range [][]byte{{0x56, 0x70, 0xf8, 0x23, 0x01}, {0b11_11_10_01, 0b01_00_11_00, 0b10}} {
		got := make([]byte, len(want))
		require.NoError(t, outputs[i].ToFlatData(got))
		assert.Equal(t, want, got)
	}
}

func TestOwnFunctionsAreAccurateThroughout(t *testing.T) {
	backend := open(t, "")
	var numbers []float64
	for x := float32(1e-6); x < 87; x *= 1.001 {
		numbers = append(numbers, float64(x), float64(-x))
	}
	functions := map[string]func(float64) float64{"Erf": math.Erf, "Expm1": math.Expm1, "Log1p": math.Log1p,
		"Logistic": func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }}
	for dtype, bound := range map[dtypes.DType]float64{dtypes.Float32: 5e-7, dtypes.Float64: 2e-15} {
		for method, function := range functions {
			t.Run(fmt.Sprint(dtype, "/", method), func(t *testing.T) {
				needType(t, backend, dtype)
				got, worst := reflect.ValueOf(must(run1(t, backend, method, vector(dtype, numbers...)))), 0.0
				for i, x := range numbers {
					if want := function(x); !math.IsNaN(want) {
						worst = max(worst, math.Abs(got.Index(i).Float()/want-1))
					}
				}
				assert.Less(t, worst, bound)
			})
		}
	}
}

func TestRoundingToSixteenBits(t *testing.T) {
	backend := open(t, "")
	var numbers []float64
	for high := range uint32(1 << 19) { // Ties of both types, and their neighbours.
		if high%7 == 0 {
			bits := high<<13 | []uint32{0, 1, 0xfff, 0x1000, 0x1001}[high%5]
			numbers = append(numbers, float64(math.Float32frombits(bits)))
		}
	}
	x := vector(dtypes.Float32, numbers...)
	for _, dtype := range []dtypes.DType{dtypes.Float16, dtypes.BFloat16} {
		executable := compiled(t, backend, func(f compute.Function, p []operand) []operand { return []operand{must(f.ConvertDType(p[0], dtype))} }, x.shape)
		assert.Empty(t, difference(flatOf(dtype, numbers...), must(execute(backend, executable, false, x))[0], dtype, false), "%s", dtype)
	}
}
