package gomlx

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/dtypes/bfloat16"
	"github.com/gomlx/compute/dtypes/float16"
	"github.com/gomlx/compute/shapes"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
)

// open makes a backend whose validation messages and leaks fail the test.
func open(t testing.TB, config string, options ...vkcompute.Option) *Backend {
	t.Helper()
	return openOver(t, nil, config, options...)
}

// openOver is open with simulated hardware.
func openOver(t testing.TB, layers []vksim.Layer, config string, options ...vkcompute.Option) *Backend {
	t.Helper()
	backend, err := New(config, append(gputest.Options(t, layers...), options...)...)
	require.NoError(t, err)
	t.Cleanup(backend.Finalize)
	return backend
}

// must is for building what the test knows to be valid.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// body adds operations on parameters, and gives the results.
type body func(f compute.Function, p []operand) []operand

func parameters(f compute.Function, parameterShapes []shapes.Shape) (p []operand) {
	for i, shape := range parameterShapes {
		p = append(p, must(f.Parameter(fmt.Sprint("p", i), shape, nil)))
	}
	return p
}

func closure(f compute.Function, parameterShapes []shapes.Shape, build body) compute.Function {
	c := must(f.Closure())
	return must(c, c.Return(build(c, parameters(c, parameterShapes)), nil))
}

func compile(backend compute.Backend, build func(f compute.Function) ([]operand, error)) (compute.Executable, error) {
	builder := backend.Builder("test")
	results, err := build(builder.Main())
	if err == nil {
		err = builder.Main().Return(results, nil)
	}
	if err != nil {
		return nil, err
	}
	return builder.Compile()
}

// compiled is compile for what must succeed.
func compiled(t testing.TB, backend compute.Backend, build body, parameterShapes ...shapes.Shape) compute.Executable {
	t.Helper()
	executable, err := compile(backend, func(f compute.Function) ([]operand, error) { return build(f, parameters(f, parameterShapes)), nil })
	require.NoError(t, err)
	t.Cleanup(executable.Finalize)
	return executable
}

type hostTensor struct {
	shape shapes.Shape
	flat  any
}

// vector makes a tensor of one axis.
func vector(dtype dtypes.DType, numbers ...float64) hostTensor {
	return hostTensor{shapes.Make(dtype, len(numbers)), flatOf(dtype, numbers...)}
}

// execute gives the flat results.
func execute(backend compute.Backend, executable compute.Executable, donate bool, inputs ...hostTensor) (flats []any, err error) {
	var buffers []compute.Buffer
	defer func() {
		for _, buffer := range buffers {
			_ = buffer.Finalize()
		}
	}()
	for _, input := range inputs {
		buffer, err := backend.BufferFromFlatData(0, input.flat, input.shape)
		if err != nil {
			return nil, err
		}
		buffers = append(buffers, buffer)
	}
	outputs, err := executable.Execute(buffers, slices.Repeat([]bool{donate}, len(buffers)), 0)
	buffers = append(buffers, outputs...)
	for _, output := range outputs {
		shape := must(output.Shape())
		flats = append(flats, dtypes.MakeAnySlice(shape.DType, shape.Size()))
		if err := output.ToFlatData(flats[len(flats)-1]); err != nil {
			return nil, err
		}
	}
	return flats, err
}

// flatOf makes a slice of any type. Integers wrap.
func flatOf(dtype dtypes.DType, numbers ...float64) any {
	flat := reflect.ValueOf(dtypes.MakeAnySlice(dtype, len(numbers)))
	for i, number := range numbers {
		switch element := flat.Index(i); {
		case dtype == dtypes.Bool:
			element.SetBool(number > 0)
		case dtype == dtypes.Float16:
			element.SetUint(uint64(float16.FromFloat32(float32(number))))
		case dtype == dtypes.BFloat16:
			element.SetUint(uint64(bfloat16.FromFloat32(float32(number))))
		case dtype.IsFloat():
			element.SetFloat(number)
		case dtype.IsUnsigned():
			element.SetUint(uint64(int64(number)))
		default:
			element.SetInt(int64(number))
		}
	}
	return flat.Interface()
}

func floatOf(element reflect.Value) float64 {
	if half, isHalf := element.Interface().(interface{ Float64() float64 }); isHalf {
		return half.Float64()
	}
	return element.Float()
}

// tolerances has the relative error of a rounded result. That of Float32 leaves room for the Go backend's fast functions.
var tolerances = map[dtypes.DType]float64{dtypes.Float16: 2e-3, dtypes.BFloat16: 1e-2, dtypes.Float32: 2e-6, dtypes.Float64: 1e-13}

// difference describes the first element that differs. NaNs are equal, as are zeros and the subnormal numbers that a
// device may flush.
func difference(want, got any, dtype dtypes.DType, isRounded bool) string {
	wanted, gotten := reflect.ValueOf(want), reflect.ValueOf(got)
	if wanted.Type() != gotten.Type() || wanted.Len() != gotten.Len() {
		return fmt.Sprintf("got a %T of %d, want a %T of %d", got, gotten.Len(), want, wanted.Len())
	}
	for i := range wanted.Len() {
		agrees := wanted.Index(i).Equal(gotten.Index(i))
		if dtype.IsFloat() {
			a, b := floatOf(wanted.Index(i)), floatOf(gotten.Index(i))
			slack := map[dtypes.DType]float64{dtypes.Float64: 0x1p-1022, dtypes.Float32: 0x1p-126, dtypes.BFloat16: 0x1p-126}[dtype]
			if isRounded && !math.IsInf(a, 0) {
				slack += tolerances[dtype]*math.Abs(a) + map[dtypes.DType]float64{dtypes.Float16: 0x1p-24}[dtype]
			}
			agrees = a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= slack
		}
		if !agrees {
			return fmt.Sprintf("element %d is %v, want %v", i, gotten.Index(i), wanted.Index(i))
		}
	}
	return ""
}
