package gomlx

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestTheVariablePicksTheBackendAndItsDevice(t *testing.T) {
	t.Setenv("VKC_CACHE_DIR", t.TempDir())
	t.Setenv(compute.ConfigEnvVar, "vulkan:0,nofusion")
	backend, err := compute.New()
	require.NoError(t, err)
	defer backend.Finalize()
	require.IsType(t, &Backend{}, backend)
	assert.Contains(t, backend.Description(), backend.(*Backend).Device().Adapter().Name) //nolint:forcetypeassert // just checked

	_, err = compute.NewWithConfig("vulkan:99")
	require.ErrorIs(t, err, vkerr.ErrNoDevice)
	_, err = compute.NewWithConfig("vulkan:0,nofusoin")
	require.ErrorContains(t, err, `"nofusoin"`)
}

// Every method is called without operands. It must return an error, and ErrNotImplemented just if it is not claimed.
func TestCapabilitiesAreHonest(t *testing.T) {
	backend := open(t, "")
	methods := reflect.ValueOf(backend.Builder("test").Main())
	for _, op := range compute.OpTypeValues() {
		method := methods.MethodByName(op.String())
		if !method.IsValid() || op == compute.OpTypeParameter || strings.HasSuffix(op.String(), "Iota") {
			continue
		}
		args := make([]reflect.Value, method.Type().NumIn())
		for i := range args {
			args[i] = reflect.Zero(method.Type().In(i))
		}
		invoke := method.Call
		if method.Type().IsVariadic() {
			invoke = method.CallSlice
		}
		results := invoke(args)
		err, _ := results[len(results)-1].Interface().(error)
		if op != compute.OpTypeOptimizationBarrier {
			require.Error(t, err, "%s", op)
		}
		assert.Equal(t, backend.capabilities.Operations[op], !compute.IsNotImplemented(err), "%s: %v", op, err)
	}
}

func TestCapabilitiesCoverTheGoBackend(t *testing.T) {
	ours, theirs := capabilitiesOf(vk.Features{Int64: true, Float64: true}), goBackend(t).Capabilities()
	assert.Equal(t, theirs.DTypes, ours.DTypes)
	assert.Equal(t, theirs.RNGAlgorithms, ours.RNGAlgorithms)
	for op := range theirs.Operations {
		assert.True(t, ours.Operations[op], "%s", op)
	}
}

func TestWhatTheDeviceLacksIsNotImplemented(t *testing.T) {
	backend := open(t, "")
	backend.capabilities = capabilitiesOf(vk.Features{})
	f := backend.Builder("test").Main()
	x := must(f.Parameter("x", shapes.Make(dtypes.Float32, 2), nil))
	for _, dtype := range []dtypes.DType{dtypes.Int64, dtypes.Float64, dtypes.Complex64} {
		_, err := f.ConvertDType(x, dtype)
		require.ErrorIs(t, err, compute.ErrNotImplemented)
		_, err = backend.BufferFromFlatData(0, dtypes.MakeAnySlice(dtype, 1), shapes.Make(dtype))
		require.ErrorIs(t, err, compute.ErrNotImplemented)
	}
	assert.Equal(t, dtypes.Int32, must(f.Shape(must(f.DynamicDimensionSize(x, 0)))).DType)
}

func TestTensorsThatAreTooLarge(t *testing.T) {
	backend := open(t, "")
	backend.adapter.Limits.MaxStorageBufferRange = mib
	large := shapes.Make(dtypes.Int32, mib)
	_, err := compile(backend, func(f compute.Function) ([]operand, error) { return []operand{must(f.Iota(large, 0))}, nil })
	require.ErrorAs(t, err, new(*vkerr.LimitError))
	require.ErrorContains(t, err, "Iota#0")
	_, err = backend.Builder("test").Main().Iota(shapes.Make(dtypes.Int8, 1<<30, 1<<30, 1<<30), 0)
	require.ErrorAs(t, err, new(*vkerr.LimitError))

	neverStored := compiled(t, backend, func(f compute.Function, _ []operand) []operand {
		return []operand{must(f.ReduceMax(must(f.Iota(large, 0))))}
	})
	assert.Equal(t, []int32{mib - 1}, must(execute(backend, neverStored, false))[0])
}

func TestMisuseIsAnError(t *testing.T) {
	backend, other, shape := open(t, ""), goBackend(t), shapes.Make(dtypes.Float32, 2)
	f := backend.Builder("test").Main()
	x, inner := must(f.Parameter("x", shape, nil)), must(f.Closure())
	innerValue := must(inner.Parameter("y", shape, nil))
	foreign := must(backend.Builder("other").Main().Parameter("x", shape, nil))
	executable, finalized := compiled(t, backend, subtraction, shape, shape), compiled(t, backend, subtraction, shape, shape)
	finalized.Finalize()
	input := zeros(backend, shape)
	errorOf := func(_ any, err error) error { return err }
	for _, c := range []struct {
		err  error
		want string
	}{
		{errorOf(f.Add(x, foreign)), "no value of the builder"},
		{errorOf(f.Neg(innerValue)), "does not enclose"},
		{errorOf(f.ReduceSum(x, 0, 0)), "repeated"},
		{errorOf(f.Reverse(x, 1)), "axis 1"},
		{errorOf(f.Concatenate(1, x)), "axis 1"},
		{errorOf(f.Bitcast(must(f.Constant([]uint8{1})), dtypes.Uint32)), "last axis of 4"},
		{errorOf(f.Parameter("z", shapes.Shape{}, nil)), "no type"},
		{errorOf(f.Pad(x, x)), "fill value"},
		{errorOf(f.DynamicSlice(x, nil, []int{1})), "0 starts"},
		{errorOf(f.Constant([]float32{1}, 2)), "length"},
		{errorOf(f.Constant([]float32{1}, -3)), "negative"},
		{errorOf(f.Call(inner, x)), "has no results"},
		{errorOf(f.Builder().NewFunction(compute.MainName)), "taken"},
		{errorOf(f.Builder().Compile()), "Return before Compile"},
		{errorOf(backend.BufferFromFlatData(1, []float32{1, 2}, shape)), "only device 0"},
		{input.ToFlatData(make([]int32, 2)), "dtype"},
		{errorOf(executable.Execute([]compute.Buffer{input, zeros(other, shape)}, nil, 0)), "another backend"},
		{errorOf(executable.Execute([]compute.Buffer{input, nil}, nil, 0)), "input 1"},
		{errorOf(executable.Execute([]compute.Buffer{input, input}, []bool{false}, 0)), "donate has 1"},
		{errorOf(finalized.Execute([]compute.Buffer{input, input}, nil, 0)), "has been finalized"},
	} {
		if assert.ErrorContains(t, c.err, c.want) {
			assert.ErrorContains(t, c.err, "Fix: ")
		}
	}
}
