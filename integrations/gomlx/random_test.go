package gomlx

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/shapes"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/vk"
)

var (
	firstSeed  = flag.Int("first-graph", 0, "the seed of the first random graph")
	graphCount = flag.Int("graphs", 60, "how many random graphs to run")
)

func TestRandomGraphsAgreeWithTheGoBackend(t *testing.T) {
	var options []vkcompute.Option
	if *graphCount >= 1000 { // Validation would triple the time.
		options = append(options, vkcompute.WithValidation(nil), vkcompute.WithLoader(vk.Load))
	}
	oracle, fused, unfused := goBackend(t), open(t, "", options...), open(t, "nofusion", options...)
	fused.generating.QuadsFrom = 1 // which the small tensors here would not reach
	unfused.generating.NativeHalves = false
	count := *graphCount
	if testing.Short() {
		count = min(count, 10)
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	deadline, hasDeadline := t.Deadline()
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for !hasDeadline || time.Until(deadline) > 5*time.Second {
				seed := *firstSeed + int(next.Add(1)) - 1
				if seed >= *firstSeed+count {
					return
				}
				t.Run(fmt.Sprint(seed), func(t *testing.T) { compareRandomGraph(t, seed, oracle, fused, unfused) })
			}
		})
	}
	workers.Wait()
	if done := int(next.Load()); done < count {
		t.Errorf("out of time: go on with -first-graph %d", *firstSeed+done)
	}
}

func compareRandomGraph(t *testing.T, seed int, oracle compute.Backend, fused, unfused *Backend) {
	g := newRandomGraph(seed, oracle, fused.capabilities)
	want, err := g.run(oracle, false)
	if err != nil { // The Go backend panics on about one graph in 2,000.
		t.Logf("drawing another graph, since the Go backend fails: %v\n%s", err, g)
		g = newRandomGraph(^seed, oracle, fused.capabilities)
		want, err = g.run(oracle, false)
	}
	if err != nil {
		t.Fatalf("the Go backend: %v\n%s", err, g)
	}
	for _, backend := range []*Backend{fused, unfused} {
		got, err := g.run(backend, seed%2 == 0)
		require.NoError(t, err, "%s", g)
		for i, result := range g.results {
			if problem := difference(want[i], got[i], result.shape.DType, result.isRounded); problem != "" {
				t.Fatalf("v%d with fusion %t: %s\n%s", result.id, backend == fused, problem, g)
			}
		}
	}
}

func goBackend(t testing.TB) compute.Backend {
	t.Helper()
	backend, err := compute.NewWithConfig(gobackend.BackendName + ":ops_sequential")
	require.NoError(t, err)
	t.Cleanup(backend.Finalize)
	return backend
}

// step adds an operation to a function.
type step func(f compute.Function, in []operand) (operand, error)

// sample is a value of a random graph.
type sample struct {
	id    int
	shape shapes.Shape
	// isRounded says that backends may differ in its last bits, so only what cannot magnify that may use it.
	isRounded bool
	// isSmall says that it holds only -1, 0 and 1, whose sums are exact in any order.
	isSmall bool

	text   string
	inputs []*sample
	step   step
	// flat is a parameter's data.
	flat any
	// trial is the value in the function that finds out what the Go backend accepts.
	trial operand
}

// randomGraph is a list of operations that any backend can be given.
type randomGraph struct {
	*rand.Rand
	types   []dtypes.DType
	trial   compute.Function
	samples []*sample
	results []*sample
}

// refused ends a generator whose operation the Go backend does not take.
type refused struct{}

func newRandomGraph(seed int, oracle compute.Backend, capabilities compute.Capabilities) *randomGraph {
	g := &randomGraph{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), trial: oracle.Builder("trial").Main()}
	for _, dtype := range dtypes.DTypeValues() {
		if capabilities.DTypes[dtype] && !dtype.IsPacked() {
			g.types = append(g.types, dtype)
		}
	}
	g.types = append(g.types, dtypes.Float32, dtypes.Float32, dtypes.Float32, dtypes.Int32)
	made := []*sample{g.parameter(oneOf(g, g.types...), g.dims()...)}
	for tries, wanted := 0, 3+g.IntN(6); len(made) <= wanted && tries < 100; tries++ {
		x := made[len(made)-1]
		if g.IntN(4) == 0 {
			x = oneOf(g, made...)
		}
		if y := g.try(oneOf(g, generators...), x); y != nil {
			made = append(made, y)
		}
	}
	for _, x := range made {
		if !slices.ContainsFunc(g.samples, func(y *sample) bool { return slices.Contains(y.inputs, x) }) || g.IntN(12) == 0 {
			g.results = append(g.results, x)
		}
	}
	return g
}

// try gives nil, and leaves the graph as it was, if the generator does not suit x.
func (g *randomGraph) try(generate generator, x *sample) (y *sample) {
	before := len(g.samples)
	defer func() {
		if cause := recover(); cause != nil && cause != (refused{}) {
			panic(cause)
		}
		if y == nil {
			g.samples = g.samples[:before]
		}
	}()
	return generate(g, x)
}

// need refuses unless a condition holds.
func need(condition bool) {
	if !condition {
		panic(refused{})
	}
}

func oneOf[T any](g *randomGraph, choices ...T) T { return choices[g.IntN(len(choices))] }

const maxRandomSize = 5000

func (g *randomGraph) dim() int {
	if g.IntN(8) == 0 {
		return oneOf(g, 16, 17, 33, 40, 64, 100, 257, 600)
	}
	return oneOf(g, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8)
}

func (g *randomGraph) dims() []int {
	for {
		dims := make([]int, oneOf(g, 0, 1, 1, 2, 2, 2, 3, 3, 3, 4))
		for i := range dims {
			dims[i] = g.dim()
		}
		size := 1
		for _, dim := range dims {
			size *= dim
		}
		if size <= maxRandomSize {
			return dims
		}
	}
}

// add adds an operation. Its result is rounded if an input is.
func (g *randomGraph) add(text string, do step, inputs ...*sample) *sample {
	y := &sample{id: len(g.samples), text: text, inputs: inputs, step: do}
	var trials []operand
	for _, x := range inputs {
		trials, y.isRounded = append(trials, x.trial), y.isRounded || x.isRounded
	}
	var err error
	y.trial, err = do(g.trial, trials)
	need(err == nil)
	y.shape, err = g.trial.Shape(y.trial)
	need(err == nil && y.shape.Size() <= 2*maxRandomSize)
	g.samples = append(g.samples, y)
	return y
}

// call adds an operation by the name of its method. Arguments that are samples become its operands.
func (g *randomGraph) call(method string, args ...any) *sample {
	var inputs []*sample
	var words []string
	for _, arg := range args {
		if x, isSample := arg.(*sample); isSample {
			inputs, arg = append(inputs, x), fmt.Sprint("v", x.id)
		}
		words = append(words, fmt.Sprint(arg))
	}
	return g.add(method+" "+strings.Join(words, " "), func(f compute.Function, in []operand) (operand, error) {
		var values []reflect.Value
		for _, arg := range args {
			if _, isSample := arg.(*sample); isSample {
				arg, in = in[0], in[1:]
			}
			values = append(values, reflect.ValueOf(arg))
		}
		target := reflect.ValueOf(f).MethodByName(method)
		invoke := target.Call
		if target.Type().IsVariadic() && values[len(values)-1].Kind() == reflect.Slice {
			invoke = target.CallSlice
		}
		results := invoke(values)
		err, _ := results[1].Interface().(error)
		return results[0].Interface(), err
	}, inputs...)
}

func (g *randomGraph) parameter(dtype dtypes.DType, dims ...int) *sample {
	isSmall := g.IntN(3) == 0
	x := g.input(shapes.Make(dtype, dims...), func() float64 {
		switch {
		case isSmall:
			return float64(g.IntN(3) - 1)
		case g.IntN(6) > 0:
			return math.Round(g.NormFloat64()*oneOf(g, 1.0, 4, 40)*1024) / 1024
		case dtype.IsFloat():
			return oneOf(g, 0, math.Copysign(0, -1), 1, -1, 0.5, -2.5, 1000, 60000, math.Inf(1), math.Inf(-1), math.NaN())
		}
		return oneOf(g, 0.0, -1, 1, 7, 8, 31, 32, 64, 127, -128, 255, math.MaxInt16, math.MinInt16, math.MaxInt32, math.MinInt32, math.MinInt64, 1<<40+1)
	})
	x.isSmall = isSmall
	return x
}

// input adds a parameter or a constant.
func (g *randomGraph) input(shape shapes.Shape, element func() float64) *sample {
	numbers := make([]float64, shape.Size())
	for i := range numbers {
		numbers[i] = element()
	}
	flat, text := flatOf(shape.DType, numbers...), fmt.Sprint(numbers[:min(len(numbers), 12)])
	if len(g.samples) > 0 && !shape.DType.IsPacked() && g.IntN(4) == 0 {
		return g.add("Constant "+text, func(f compute.Function, _ []operand) (operand, error) { return f.Constant(flat, shape.Dimensions...) })
	}
	name := fmt.Sprint("v", len(g.samples))
	x := g.add("Parameter "+text, func(f compute.Function, _ []operand) (operand, error) { return f.Parameter(name, shape, nil) })
	x.flat = flat
	return x
}

func (g *randomGraph) String() string {
	var lines []string
	for _, x := range g.samples {
		lines = append(lines, fmt.Sprintf("v%d %s = %s", x.id, x.shape, x.text))
	}
	return strings.Join(lines, "\n")
}

// run gives the flat results.
func (g *randomGraph) run(backend compute.Backend, donate bool) (_ []any, err error) {
	defer recoverTo(&err)
	var inputs []hostTensor
	for _, x := range g.samples {
		if x.flat != nil {
			inputs = append(inputs, hostTensor{x.shape, x.flat})
		}
	}
	executable, err := compile(backend, func(f compute.Function) ([]operand, error) {
		values := make([]operand, len(g.samples))
		pick := func(samples []*sample) (picked []operand) {
			for _, x := range samples {
				picked = append(picked, values[x.id])
			}
			return picked
		}
		for i, x := range g.samples {
			var err error
			if values[i], err = x.step(f, pick(x.inputs)); err != nil {
				return nil, err
			}
		}
		return pick(g.results), nil
	})
	if err != nil {
		return nil, err
	}
	defer executable.Finalize()
	return execute(backend, executable, donate, inputs...)
}
