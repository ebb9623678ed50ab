package shaders

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

func mapTile(r rig) int { return r.mapRows * r.width }

func TestMapAgreesWithGo(t *testing.T) {
	forTypes(t, mapAgrees[float32], mapAgrees[int64], mapAgrees[float64], mapAgrees[uint64], mapAgrees[uint32], mapAgrees[int32])
}

func mapAgrees[T Scalar](t *testing.T, r rig) {
	r.needArithmetic(t, elementOf[T]())
	r.bindingWords = 4 * mapTile(r) // two tiles to a piece
	expression := fmt.Sprintf("a * x + y - %s(index)", computedAs(elementOf[T]()))
	check(t, func(rt *rapid.T, random *rand.Rand) {
		n := drawLength(rt, mapTile(r))
		a, x, y := summable[T](random, 1)[0], summable[T](random, n), summable[T](random, n)
		want, got := make([]T, n), make([]T, n)
		for i := range want {
			want[i] = a*x[i] + y[i] - T(i)
		}
		require.NoError(rt, Map(t.Context(), r.device, got, expression, vkcompute.Value("a", a), vkcompute.In("x", x), vkcompute.In("y", y)))
		require.Equal(rt, want, got)
	})
}

func TestMapOfSixteenBitFloats(t *testing.T) {
	forTypes(t, mapOfHalves[vkcompute.Float16], mapOfHalves[vkcompute.BFloat16])
}

// An odd length ends inside a word, whose other half must stay.
func mapOfHalves[T Float](t *testing.T, r rig) {
	r.needArithmetic(t, elementOf[T]())
	random := seeded(1)
	for _, n := range []int{0, 1, 2, 3, mapTile(r) + 1} {
		x := generate(n+3, func() T { return toFloat[T](float64(random.IntN(17)-8) / 4) })
		want := repeated(toFloat[T](99), n+3)
		dst := bufferOf(t, r, want)
		for i := range n {
			want[i] = toFloat[T](fromFloat(x[i])*1.5 + 5)
		}
		r.runAdded(t, func(b *vkcompute.Batch) error {
			return AddMap(b, dst, "x * a + 5", Length(n), vkcompute.Resident("x", bufferOf(t, r, x)), vkcompute.Value("a", toFloat[T](1.5)))
		})
		require.Equal(t, want, contents(t, dst))
		require.NoError(t, Map(t.Context(), r.device, x[:n], "x * a + 5", vkcompute.In("x", x[:n]), vkcompute.Value("a", toFloat[T](1.5))))
		require.Equal(t, want[:n], x[:n])
	}
}

func TestMapMixesTypes(t *testing.T) {
	type cents int32
	r := newRig(t)
	r.needArithmetic(t, i64, f64)
	got := make([]float64, 2)
	require.NoError(t, Map(t.Context(), r.device, got, "select(0, f64(price) * rate + f64(count + big) + f64(small), on)",
		vkcompute.In("price", []cents{-3, 5}), vkcompute.Resident("count", bufferOf(t, r, []int64{1, 2})),
		vkcompute.Value("rate", 0.5), vkcompute.Value("small", uint32(7)), vkcompute.Value("big", int64(1<<40)), vkcompute.Value("on", true)))
	require.Equal(t, []float64{1<<40 + 6.5, 1<<40 + 11.5}, got)
}

func testMapWithoutInputs(t *testing.T) {
	r := newRig(t)
	got := repeated(float32(9), 3)
	require.NoError(t, Map(t.Context(), r.device, got, "0"))
	require.Equal(t, []float32{0, 0, 0}, got)
	count, err := MapReduce[uint32](t.Context(), r.device, Sum, "index % 3 == 0", Length(100_000))
	require.NoError(t, err)
	require.EqualValues(t, 33_334, count)
}

func TestMapInPlace(t *testing.T) {
	r := newRig(t)
	x := bufferOf(t, r, []float32{1, 2, 3})
	r.runAdded(t, func(b *vkcompute.Batch) error {
		return errors.Join(
			AddMap(b, x, "a * b + c", vkcompute.Resident("a", x), vkcompute.Resident("b", x), vkcompute.In("c", []float32{1, 1})),
			AddMap(b, resident.As[uint32](x), "u32(a + b)", vkcompute.Resident("a", x), vkcompute.Resident("b", x)))
	})
	require.Equal(t, []uint32{4, 10, 6}, contents(t, resident.As[uint32](x)))
}

func TestMapReduceAgreesWithReduce(t *testing.T) {
	forTypes(t, mapReduceAgrees[float32], mapReduceAgrees[int64], mapReduceAgrees[int32], mapReduceAgrees[float64])
}

func mapReduceAgrees[T Scalar](t *testing.T, r rig) {
	r.needArithmetic(t, elementOf[T]())
	r.foldedRows = 2 * r.mapRows
	tile := r.foldedRows * r.width
	r.bindingWords = max(4*tile, 2*r.tileOf(r.reduceRows))
	check(t, func(rt *rapid.T, random *rand.Rand) {
		op, n := rapid.SampledFrom(opsFor[T](r)).Draw(rt, "op"), drawLength(rt, tile)
		x := anyBits[T](random, n)
		if op == Sum {
			x = summable[T](random, n)
		}
		got, err := MapReduce[T](t.Context(), r.device, op, "x", vkcompute.In("x", x))
		require.NoError(rt, err)
		var want T
		switch {
		case n == 0:
			want, err = Reduce(t.Context(), r.device, op, x)
			require.NoError(rt, err)
		case op == Min:
			want = slices.Min(x)
		case op == Max:
			want = slices.Max(x)
		default:
			for _, element := range x {
				want += element
			}
		}
		if math.IsNaN(float64(want)) {
			require.True(rt, math.IsNaN(float64(got)), "got %v", got)
		} else {
			requireSameBits(rt, []T{want}, []T{got})
		}
	})
}

func testMapReduceRepeatsItsFloatSum(t *testing.T) {
	r, random := newRig(t), seeded(2)
	data := generate(200_001, random.Float32)
	var exact float64
	for _, x := range data {
		exact += float64(x) * float64(x)
	}
	x, results := bufferOf(t, r, data), bufferOf(t, r, []float32{0, 7})
	var sums []float32
	for range 3 {
		r.runAdded(t, func(b *vkcompute.Batch) error {
			return AddMapReduce(b, Sum, results, "x * y", vkcompute.Resident("x", x), vkcompute.Resident("y", x))
		})
		sums = append(sums, contents(t, results)...)
	}
	require.InEpsilon(t, exact, sums[0], 1e-5)
	require.Equal(t, slices.Repeat([]float32{sums[0], 7}, 3), sums)
}

func testMapOfLargeInputs(t *testing.T) {
	r := newRig(t)
	n := 600<<20 + 3 // past 2 GiB
	if r.isSoftware() || testing.Short() {
		n = 1<<18 + 3
	}
	squares, right := resident.Temp[uint32](n), bufferOf(t, r, []uint32{0})
	r.runAdded(t, func(b *vkcompute.Batch) error {
		return errors.Join(AddMap(b, squares, "index * index"), AddMapReduce(b, Sum, right, "x == index * index", vkcompute.Resident("x", squares)))
	})
	require.EqualValues(t, n, contents(t, right)[0])
}

func testMapTakesAnyName(t *testing.T) {
	r := newRig(t)
	// Inputs and values are declared in different places, and a device may bind no more than three inputs.
	names := slices.Concat(takenNames, []string{"max", "piece", "evaluate", "T", "WIDTH", "squad_totals", "formula", "constants", "größe", "_x"})
	for _, asInputs := range []bool{false, true} {
		step := min(r.storageBindings()-1, 28)
		for some := range slices.Chunk(names, step) {
			var args []vkcompute.Arg
			for i, name := range some {
				if args = append(args, vkcompute.Value(name, int32(i))); asInputs {
					args[i] = vkcompute.In(name, []int32{int32(i)})
				}
			}
			sum, err := MapReduce[int32](t.Context(), r.device, Sum, strings.Join(some, " + "), append(args, Length(1))...)
			require.NoError(t, err, some)
			require.EqualValues(t, len(some)*(len(some)-1)/2, sum)
		}
	}
}

func TestMapRefusesBadArguments(t *testing.T) {
	r := newRig(t)
	three, buffer := []float32{1, 2, 3}, bufferOf(t, r, make([]float32, 200))
	x := vkcompute.In("x", three)
	for want, args := range map[string][]vkcompute.Arg{
		`"x": two arguments have this name`:          {x, x},
		`"": an expression cannot use this name`:     {x, vkcompute.In("", three)},
		`"a b": an expression cannot use this name`:  {x, vkcompute.In("a b", three)},
		`"2x": an expression cannot use this name`:   {x, vkcompute.In("2x", three)},
		`"target": WGSL keeps this name`:             {x, vkcompute.In("target", three)},
		`"if": WGSL keeps this name`:                 {x, vkcompute.Value("if", true)},
		`"__a": WGSL keeps this name`:                {x, vkcompute.Value("__a", true)},
		`"vkc_at": names that start with vkc_`:       {x, vkcompute.In("vkc_at", three)},
		`"y": its length is 1, not 3`:                {x, vkcompute.In("y", three[:1])},
		`"y": its length is 4, not 3`:                {x, vkcompute.In("y", make([]float32, 4))},
		`"y": its length is 2, not 3`:                {x, vkcompute.Resident("y", buffer.Slice(0, 2))},
		`"x": its length is 3, not 2`:                {x, Length(2)},
		`"dst": its length is 200, not 201`:          {vkcompute.In("x", make([]float32, 201))},
		`"Length": it is -1`:                         {x, Length(-1)},
		`"Length": it is given twice`:                {x, Length(3), Length(3)},
		`"x": it is nil`:                             {vkcompute.Resident[float32]("x", nil)},
		`"k": an expression cannot take the Go type`: {x, vkcompute.Value("k", 1)},
		`cannot take the Go type bool`:               {vkcompute.In("x", []bool{true})},
		`"x": an expression takes only plain inputs`: {vkcompute.InOut("x", three)},
		`"y": an expression takes only plain inputs`: {x, vkcompute.Resident("y", buffer).Zeroed()},
		`"": an expression takes only plain inputs`:  {x, {}},
		`"x": it overlaps dst`:                       {vkcompute.Resident("x", buffer.Slice(64, 200))},
	} {
		batch := r.device.NewBatch()
		err := AddMap(batch, buffer, "x", args...)
		assert.ErrorAs(t, err, new(*vkerr.ArgumentError), want)
		assert.ErrorContains(t, err, want)
		assert.Zero(t, batch.Len())
	}
	require.ErrorContains(t, AddMap[float32](r.device.NewBatch(), nil, "0"), `"dst": it is nil`)
	require.ErrorContains(t, AddMapReduce[float32](r.device.NewBatch(), Sum, nil, "x", x), `"result": it is nil`)
	require.ErrorContains(t, AddMapReduce(r.device.NewBatch(), Max+1, buffer, "x", x), "no Op")
	require.ErrorContains(t, AddMapReduce(r.device.NewBatch(), Sum, buffer, "1"), "shaders.Length(n)")
	require.ErrorContains(t, Map(t.Context(), r.device, make([]float32, 4), "x", x), `"dst": its length is 4, not 3`)
}

func testMapRefusesWhatPassesALimit(t *testing.T) {
	r := newRig(t)
	r.limits.MaxPerStageDescriptorStorageBuffers, r.limits.MaxPushConstantsSize = 4, 128
	sumOf := func(n int, arg func(name string) vkcompute.Arg) (float32, error) {
		names, args := make([]string, n), []vkcompute.Arg{Length(1)}
		for i := range names {
			names[i] = fmt.Sprint("x", i)
			args = append(args, arg(names[i]))
		}
		return MapReduce[float32](t.Context(), r.device, Sum, strings.Join(names, "+"), args...)
	}
	for _, c := range []struct {
		limit string
		most  int
		arg   func(string) vkcompute.Arg
	}{
		{"maxPerStageDescriptorStorageBuffers", 3, func(name string) vkcompute.Arg { return vkcompute.In(name, []float32{1}) }},
		{"maxPushConstantsSize", 29, func(name string) vkcompute.Arg { return vkcompute.Value(name, float32(1)) }},
	} {
		sum, err := sumOf(c.most, c.arg)
		require.NoError(t, err)
		require.EqualValues(t, c.most, sum)
		var limit *vkerr.LimitError
		_, err = sumOf(c.most+1, c.arg)
		require.ErrorAs(t, err, &limit)
		require.Equal(t, c.limit, limit.Limit)
		_, err = sumOf(1000, c.arg)
		require.ErrorAs(t, err, &limit)
	}
	_, err := MapReduce[uint32](t.Context(), r.device, Sum, "1", Length(1<<32))
	require.ErrorAs(t, err, new(*vkerr.LimitError))
}

func compiles(r rig) uint64 {
	stats := r.device.Stats()
	return stats.KernelHits + stats.KernelMisses
}

func testNoLengthOrValueCompilesAfterAWarmUp(t *testing.T) {
	r := newRig(t)
	require.NoError(t, WarmUp(t.Context(), r.device, func(b *vkcompute.Batch) error {
		x := resident.Temp[uint32](0)
		args := []vkcompute.Arg{vkcompute.Resident("x", x), vkcompute.Value("a", uint32(0))}
		return errors.Join(AddMap(b, x, "x * a", args...), AddMapReduce(b, Sum, temp[uint32](), "x * a", args...))
	}))
	before := len(libraryOf(r.device).kernels)
	for _, n := range []int{1, 4, 100_001} {
		data, a := repeated(uint32(1), n), vkcompute.Value("a", uint32(n))
		require.NoError(t, Map(t.Context(), r.device, data, "x * a", vkcompute.In("x", data), a))
		x := bufferOf(t, r, data)
		r.runAdded(t, func(b *vkcompute.Batch) error { return AddMap(b, x, "x * a", vkcompute.Resident("x", x), a) })
		sum, err := MapReduce[uint32](t.Context(), r.device, Sum, "x * a", vkcompute.Resident("x", x), a)
		require.NoError(t, err)
		require.Equal(t, uint32(n)*uint32(n)*uint32(n)*uint32(n), sum)
	}
	require.Len(t, libraryOf(r.device).kernels, before)
}

func TestTheLibraryLetsGoOfOldExpressions(t *testing.T) {
	r := newRig(t)
	r.keptFormulas, r.mapRows = 2, 1
	dst := bufferOf(t, r, []uint32{0})
	fill := func(n int) { require.NoError(t, AddMap(r.device.NewBatch(), dst, fmt.Sprint(n))) }

	for n := range 3 {
		fill(n)
		fill(200)
	}
	require.Len(t, libraryOf(r.device).kernels, 2)
	before := compiles(r)
	fill(200)
	require.Equal(t, before, compiles(r), "the expression that was used last is kept")

	var callers sync.WaitGroup
	for n := range 4 {
		callers.Go(func() {
			got := []uint32{9}
			assert.NoError(t, Map(t.Context(), r.device, got, fmt.Sprint(n)))
			assert.EqualValues(t, n, got[0])
		})
	}
	callers.Wait()
}

// The device's own cache has 256 kernels, so it takes more to see one freed.
func TestOldExpressionsAreFreedUnlessABatchNamesThem(t *testing.T) {
	r, expressions := newOwnRig(t), 3
	if soaking || r.isSoftware() && !testing.Short() { // a GPU's driver takes ten times as long over each
		expressions = 300
	}
	r.keptFormulas, r.mapRows = 2, 1
	dst, old := bufferOf(t, r, []uint32{0}), r.device.NewBatch()
	require.NoError(t, AddMap(old, dst, "1000"))
	for n := range expressions {
		require.NoError(t, AddMap(r.device.NewBatch(), dst, fmt.Sprint(n)))
	}
	require.Eventually(t, func() bool {
		runtime.GC()
		return r.device.Stats().Kernels <= 260
	}, 30*time.Second, 10*time.Millisecond)
	require.NoError(t, old.Run(t.Context()))
	require.Equal(t, []uint32{1000}, contents(t, dst))
}

const gaussian = "exp(-(x - y) * (x - y) * 0.5) * x + y"

func mapCalls(r rig, b *vkcompute.Batch) error {
	x, y := vkcompute.Resident("x", temp[float32]()), vkcompute.Resident("y", temp[float32]())
	err := errors.Join(AddMap(b, temp[float32](), gaussian, x, y), AddMap(b, temp[uint32](), "index"),
		AddMapReduce(b, Sum, temp[float32](), gaussian, x, y), AddMapReduce(b, Max, temp[float32](), gaussian, x, y))
	if r.lacking(f64) == "" {
		err = errors.Join(err, AddMap(b, temp[float64](), "x * y", vkcompute.Resident("x", temp[float64]()), vkcompute.Resident("y", temp[float64]())))
	}
	return err
}

func mapWithoutRaces(t *testing.T, r rig) {
	r.mapRows, r.foldedRows = 2, 4
	n := raggedLength(r)
	x, sum := bufferOf(t, r, repeated(uint32(1), n)), bufferOf(t, r, []uint32{0})
	r.runAdded(t, func(b *vkcompute.Batch) error {
		return errors.Join(AddMap(b, x, "x + 1", vkcompute.Resident("x", x)), AddMapReduce(b, Sum, sum, "x + 1", vkcompute.Resident("x", x)))
	})
	require.EqualValues(t, 3*n, contents(t, sum)[0])
}
