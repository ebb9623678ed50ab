package gomlx

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

const mib = 1 << 20

func upload(backend compute.Backend, x hostTensor) compute.Buffer {
	return must(backend.BufferFromFlatData(0, x.flat, x.shape))
}

func floats(t testing.TB, buffer compute.Buffer) []float32 {
	t.Helper()
	flat := make([]float32, must(buffer.Shape()).Size())
	require.NoError(t, buffer.ToFlatData(flat))
	return flat
}

func subtraction(f compute.Function, p []operand) []operand {
	return []operand{must(f.Sub(p[0], p[1]))}
}

// stored keeps a value from being fused.
func stored(f compute.Function, x operand) operand { return must(f.OptimizationBarrier(x))[0] }

func TestARoundTripIsOneSubmitOfCommandsThatAreReady(t *testing.T) {
	backend, x := open(t, ""), counting(dtypes.Float32, 8, 8)
	executable := compiled(t, backend, func(f compute.Function, p []operand) []operand {
		return []operand{must(f.ReduceSum(must(f.Exp(must(f.Neg(dot(f, p[0], p[0]))))), 1))}
	}, x.shape)
	once := func() { must(execute(backend, executable, false, x)) }
	for range 5 {
		once()
	}
	before := backend.Device().Stats()
	once()
	after := backend.Device().Stats()
	assert.Equal(t, before.Submits+1, after.Submits)
	assert.Equal(t, before.Recordings, after.Recordings)
	assert.Equal(t, before.ResidentBuffers, after.ResidentBuffers)
}

func TestAlikeKernelsAreCompiledOnce(t *testing.T) {
	backend := open(t, "")
	compiled(t, backend, subtraction, shapes.Make(dtypes.Float32, 100), shapes.Make(dtypes.Float32, 100))
	before := backend.Device().Stats().Compilations
	compiled(t, backend, subtraction, shapes.Make(dtypes.Float32, 7, 33), shapes.Make(dtypes.Float32, 7, 33))
	assert.Equal(t, before, backend.Device().Stats().Compilations)
}

func TestTemporariesShareMemory(t *testing.T) {
	backend, x := open(t, ""), counting(dtypes.Float32, mib/4)
	chain := func(f compute.Function, p []operand) []operand {
		for range 20 {
			p[0] = stored(f, must(f.Neg(p[0])))
		}
		return p
	}
	for range 2 { // and so do executables
		assert.Equal(t, x.flat, must(execute(backend, compiled(t, backend, chain, x.shape), false, x))[0])
	}
	assert.EqualValues(t, 4*mib, backend.Device().Stats().ResidentBytes, "an input, a result and two temporaries")
}

func TestALargerWorkspaceReplacesSmallerOnes(t *testing.T) {
	backend := open(t, "")
	executable := compiled(t, backend, func(f compute.Function, p []operand) []operand {
		return []operand{must(f.Slice(stored(f, must(f.Neg(p[0]))), []int{1}, []int{2}, nil))}
	}, shapes.MakeDynamic(dtypes.Float32, []int{shapes.DynamicDim}, []string{"n"}))
	for _, bytes := range []int{mib / 4, mib / 2, mib, mib / 4} {
		assert.Equal(t, []float32{-7}, must(execute(backend, executable, false, counting(dtypes.Float32, bytes/4)))[0])
	}
	assert.EqualValues(t, mib/4+mib/2+mib+mib+16, backend.Device().Stats().ResidentBytes, "the inputs, one workspace and the result")
}

func TestADonatedInputTakesTheResult(t *testing.T) {
	x := counting(dtypes.Float32, 512, 512)
	for name, build := range map[string]body{
		"in place": func(f compute.Function, p []operand) []operand { return []operand{must(f.Add(p[0], p[0]))} },
		"as a block": func(f compute.Function, p []operand) []operand {
			one := must(f.Constant([]int32{1}))
			return []operand{must(f.DynamicUpdateSlice(p[0], must(f.Constant([]float32{-1, -2}, 1, 2)), []operand{one, one}))}
		},
		"after its last use": func(f compute.Function, p []operand) []operand {
			return []operand{must(f.BroadcastInDim(must(f.ReduceMax(p[0], 0)), x.shape, []int{0}))}
		},
	} {
		t.Run(name, func(t *testing.T) {
			backend := open(t, "")
			agrees(t, backend, true, build, x)
			assert.Less(t, backend.Device().Stats().ResidentBytes, uint64(2*mib))
		})
	}
}

func TestDonationSparesWhatIsStillNeeded(t *testing.T) {
	backend, x := open(t, ""), vector(dtypes.Float32, 1, 2, 3)
	executable := compiled(t, backend, func(f compute.Function, p []operand) []operand {
		return []operand{must(f.Sub(must(f.Reverse(p[0], 0)), p[1])), must(f.Neg(p[0]))}
	}, x.shape, x.shape)
	a, b := upload(backend, x), upload(backend, vector(dtypes.Float32, 10, 20, 30))
	twin := must(b.CopyToDevice(0))
	for _, c := range []struct {
		inputs []compute.Buffer
		donate []bool
		want   []float32
	}{
		{[]compute.Buffer{a, a}, nil, []float32{2, 0, -2}},
		{[]compute.Buffer{a, b}, nil, []float32{-7, -18, -29}},
		{[]compute.Buffer{a, twin}, []bool{false, true}, []float32{-7, -18, -29}},
		{[]compute.Buffer{upload(backend, x), b}, []bool{true, true}, []float32{-7, -18, -29}},
		{[]compute.Buffer{a, a}, []bool{true, false}, []float32{2, 0, -2}},
	} {
		outputs := must(executable.Execute(c.inputs, c.donate, 0))
		assert.Equal(t, c.want, floats(t, outputs[0]))
		assert.Equal(t, []float32{-1, -2, -3}, floats(t, outputs[1]))
	}
	require.ErrorIs(t, a.ToFlatData(x.flat), errBufferGone)
	_, err := executable.Execute([]compute.Buffer{upload(backend, x), b}, nil, 0)
	require.ErrorIs(t, err, errBufferGone)
}

func TestAConstantThatComesBackAsAnInput(t *testing.T) {
	backend, x := open(t, ""), vector(dtypes.Float32, 5, 5)
	executable := compiled(t, backend, func(f compute.Function, p []operand) []operand {
		c := must(f.Constant([]float32{1, 2}, 2))
		return []operand{c, must(f.Sub(p[0], c))}
	}, x.shape)
	input := upload(backend, x)
	constant := must(executable.Execute([]compute.Buffer{input}, nil, 0))[0]
	assert.Equal(t, []float32{0, 0}, floats(t, must(executable.Execute([]compute.Buffer{constant}, []bool{true}, 0))[1]))
	assert.Equal(t, []float32{4, 3}, floats(t, must(executable.Execute([]compute.Buffer{input}, []bool{true}, 0))[1]))
}

func TestConcurrentRunsOfManyShapes(t *testing.T) {
	backend := open(t, "")
	executable := compiled(t, backend, func(f compute.Function, p []operand) []operand {
		return []operand{must(f.Add(stored(f, must(f.Neg(stored(f, must(f.Add(p[0], p[0])))))), p[0]))}
	}, shapes.MakeDynamic(dtypes.Float32, []int{shapes.DynamicDim}, []string{"n"}))
	var group sync.WaitGroup
	for worker := range 8 {
		group.Go(func() {
			for i := range 40 {
				size := 1 + (worker*31+i)%(maxStages+20)
				got, err := execute(backend, executable, i%2 == 0, vector(dtypes.Float32, slices.Repeat([]float64{float64(worker + i)}, size)...))
				if assert.NoError(t, err) {
					assert.Equal(t, slices.Repeat([]float32{-float32(worker + i)}, size), got[0])
				}
			}
		})
	}
	group.Wait()
	assert.Len(t, stagesOf(executable), maxStages)
}

func TestSizesFromShapesNeedNoTripToTheDevice(t *testing.T) {
	backend, x := open(t, ""), counting(dtypes.Float32, 4, 3)
	executable := compiled(t, backend, func(f compute.Function, p []operand) []operand {
		size := must(f.ReduceProduct(must(f.DynamicShape(p[0]))))
		return []operand{must(f.Neg(must(f.DynamicReshape(must(f.Neg(p[0])), compute.DynamicDimensionSpec{Name: "all", Value: size}))))}
	}, shapes.MakeDynamic(dtypes.Float32, []int{shapes.DynamicDim, 3}, []string{"n", ""}))
	assert.Equal(t, x.flat, must(execute(backend, executable, false, x))[0])
	assert.Len(t, stagesOf(executable), 1)
}

func TestNestedControlFlow(t *testing.T) {
	backend, integer := open(t, ""), shapes.Make(dtypes.Int32)
	// It counts the steps of the Collatz sequence, each with a weight that the innermost closure captures.
	executable := compiled(t, backend, func(f compute.Function, main []operand) []operand {
		constant := func(n int32) operand { return must(f.Constant([]int32{n})) }
		state := []shapes.Shape{integer, integer}
		return must(f.While(
			closure(f, state, func(c compute.Function, p []operand) []operand { return []operand{must(c.NotEqual(p[0], constant(1)))} }),
			closure(f, state, func(c compute.Function, p []operand) []operand {
				return must(c.If(must(c.Equal(must(c.Rem(p[0], constant(2))), constant(0))),
					closure(c, nil, func(c compute.Function, _ []operand) []operand {
						return []operand{must(c.Div(p[0], constant(2))), must(c.Add(p[1], main[1]))}
					}),
					closure(c, nil, func(c compute.Function, _ []operand) []operand {
						return []operand{must(c.Add(must(c.Mul(p[0], constant(3))), constant(1))), p[1]}
					})))
			}), main[0], constant(0)))
	}, integer, integer)
	got := must(execute(backend, executable, true, hostTensor{integer, []int32{27}}, hostTensor{integer, []int32{10}}))
	assert.Equal(t, []any{[]int32{1}, []int32{700}}, got)
	assert.Less(t, backend.Device().Stats().ResidentBuffers, 12, "the 111 passes reuse their memory")
}

func TestFiniteChecksNameTheOperation(t *testing.T) {
	backend := open(t, "finite")
	executable := compiled(t, backend, func(f compute.Function, p []operand) []operand {
		harmless := must(f.Erf(must(f.Logistic(must(f.Mul(p[0], must(f.Constant([]float32{1000}))))))))
		return []operand{must(f.ReduceMax(must(f.Add(harmless, must(f.Log1p(p[0]))))))}
	}, shapes.Make(dtypes.Float32, 3))
	_, err := execute(backend, executable, false, vector(dtypes.Float32, -0.5, 0, 1))
	require.NoError(t, err)
	_, err = execute(backend, executable, false, vector(dtypes.Float32, -2, 0, 1))
	require.ErrorAs(t, err, new(*trapsidecar.Error))
	assert.ErrorContains(t, err, `"test": Log1p#3: `)
	_, err = execute(backend, executable, false, vector(dtypes.Float32, 1, math.NaN(), 1))
	assert.ErrorContains(t, err, `"test": Mul#0: `)
	_, err = run1(t, backend, "Exp", vector(dtypes.Float16, 1, 12))
	assert.ErrorContains(t, err, `"test": Exp#0: `, "an overflow of 16 bits")
	_, err = run1(t, backend, "Mul", vector(dtypes.Float16, 1, 300), vector(dtypes.Float16, 1, 300))
	assert.ErrorContains(t, err, `"test": Mul#0: `, "an overflow of 16 bits")
}

func TestRunningOutOfMemoryIsAnError(t *testing.T) {
	backend := openOver(t, []vksim.Layer{vksim.Hardware{HeapSize: 96 * mib}}, "")
	spread := func(mebibytes int) compute.Executable {
		return compiled(t, backend, func(f compute.Function, p []operand) []operand {
			return []operand{must(f.BroadcastInDim(p[0], shapes.Make(dtypes.Float32, mebibytes*mib/4), nil))}
		}, shapes.Make(dtypes.Float32))
	}
	inputs := []compute.Buffer{zeros(backend, shapes.Make(dtypes.Float32))}
	_, err := spread(100).Execute(inputs, nil, 0)
	require.ErrorIs(t, err, vkerr.ErrOutOfMemory)
	// Each of these fits only if the other's result is freed, though it is idle and a recording names it.
	first, second := spread(50), spread(51)
	for _, executable := range []compute.Executable{first, second, first} {
		outputs, err := executable.Execute(inputs, nil, 0)
		require.NoError(t, err)
		require.NoError(t, outputs[0].Finalize())
	}
}

func TestAWorkspaceTakesNoMoreThanItNeedsIfMemoryIsShort(t *testing.T) {
	backend, x := openOver(t, []vksim.Layer{vksim.Hardware{HeapSize: 60 * mib}}, ""), hostTensor{shapes.Make(dtypes.Float32), []float32{3}}
	got, err := applied(t, backend, func(f compute.Function, p []operand) []operand {
		return results(f.Slice(stored(f, must(f.BroadcastInDim(p[0], shapes.Make(dtypes.Float32, 33*mib/4), nil))), []int{1}, []int{2}, nil))
	}, x)
	require.NoError(t, err)
	assert.Equal(t, x.flat, got[0])
}

func TestLosingTheDeviceIsAnError(t *testing.T) {
	backend, x := open(t, ""), vector(dtypes.Float32, 1, 2)
	executable, input := compiled(t, backend, subtraction, x.shape, x.shape), upload(backend, x)
	must(executable.Execute([]compute.Buffer{input, input}, nil, 0))
	backend.Device().MarkLost("a test")

	_, err := executable.Execute([]compute.Buffer{input, input}, nil, 0)
	require.ErrorIs(t, err, vkerr.ErrDeviceLost)
	require.ErrorIs(t, input.ToFlatData(x.flat), vkerr.ErrDeviceLost)
	_, err = backend.BufferFromFlatData(0, x.flat, x.shape)
	require.ErrorIs(t, err, vkerr.ErrDeviceLost)
	_, err = compile(backend, func(f compute.Function) ([]operand, error) { return []operand{must(f.Iota(x.shape, 0))}, nil })
	require.ErrorIs(t, err, vkerr.ErrDeviceLost)
}

func TestTheCollectorReleasesWhatIsDropped(t *testing.T) {
	backend, x := open(t, ""), counting(dtypes.Float32, 1000)
	func() {
		executable := must(compile(backend, func(f compute.Function) ([]operand, error) {
			return []operand{must(f.Neg(stored(f, must(f.Neg(must(f.Constant(x.flat, 1000)))))))}, nil
		}))
		must(executable.Execute(nil, nil, 0))
	}()
	require.Eventually(t, func() bool {
		runtime.GC()
		backend.pool.Trim()
		return backend.Device().Flush(context.Background()) == nil && backend.Device().Stats().ResidentBuffers == 0
	}, 20*time.Second, 10*time.Millisecond)
}

func stagesOf(e compute.Executable) map[stageKey]*cachedStage {
	ours, _ := e.(*executable)
	return ours.stages.stages
}
