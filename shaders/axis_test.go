package shaders

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

func reduceAxisInGo[T Scalar](op Op, src []T, s axisSplit) []T {
	var identity T
	if op != Sum {
		e := elementOf[T]()
		ones := uint64(math.MaxUint64) >> (64 - 8*e.bytes)
		least, greatest := T(0), fromBits[T](ones)
		switch e.kind {
		case signed:
			least, greatest = fromBits[T](ones/2+1), fromBits[T](ones/2)
		case float:
			least, greatest = T(math.Inf(-1)), T(math.Inf(1))
		}
		identity = map[Op]T{Min: greatest, Max: least}[op]
	}
	results := repeated(identity, s.outer*s.inner)
	for i, x := range src {
		switch result := &results[i/(s.length*s.inner)*s.inner+i%s.inner]; op {
		case Sum:
			*result += x
		case Min:
			*result = min(*result, x)
		case Max:
			*result = max(*result, x)
		}
	}
	return results
}

// requireSameButNaNs takes any NaN for any other.
func requireSameButNaNs[T Scalar](t require.TestingT, want, got []T) {
	for i := range min(len(want), len(got)) {
		if math.IsNaN(float64(want[i])) && math.IsNaN(float64(got[i])) {
			got[i] = want[i]
		}
	}
	requireSameBits(t, want, got)
}

// drawSplit also draws a tuning, so that small arrays take the ways of large ones.
func drawSplit(t *rapid.T, r rig) axisSplit {
	r.busyInvocations = rapid.SampledFrom([]int{1, 1000, 1 << 18}).Draw(t, "busy")
	r.axisReads = rapid.SampledFrom([]int{2, 32}).Draw(t, "reads")
	const most = 8000
	inner := rapid.OneOf(rapid.Just(1), rapid.IntRange(0, 9), rapid.IntRange(0, 300)).Draw(t, "inner")
	length := rapid.OneOf(rapid.IntRange(0, 20), rapid.IntRange(most/(inner+1)/8, most/(inner+1))).Draw(t, "length")
	return axisSplit{rapid.IntRange(0, 2+most/((inner+1)*(length+1))).Draw(t, "outer"), length, inner}
}

func reduceAxisOnDevice[T Scalar | Float](t testerWithContext, r rig, op Op, src []T, s axisSplit, onSlices bool) []T {
	shape, dst := []int{s.outer, 1, s.length, s.inner}, make([]T, s.outer*s.inner)
	if onSlices {
		require.NoError(t, ReduceAxis(t.Context(), r.device, op, dst, src, shape, 2))
		return dst
	}
	b := padded[T]{r.device.NewBatch(), 30_000}
	results := b.buffer(repeated(b.filler, len(dst)))
	require.NoError(t, AddReduceAxis(b.Batch, op, results, b.buffer(src), shape, 2))
	return b.result(t, results)
}

func TestReduceAxisMatchesGo(t *testing.T) {
	tests := []func(*testing.T, rig){
		testReduceAxis[float32](Sum, Min), testReduceAxis[int64](Max), testReduceAxisOfHalves[vkcompute.BFloat16](Sum),
		testReduceAxisOfHalves[vkcompute.Float16](Min),
	}
	if r := newRig(t); r.isBrief() {
		tests = tests[:1]
	} else if r.isThorough() {
		tests = append(tests, testReduceAxis[float32](Max), testReduceAxis[int32](Sum, Min, Max), testReduceAxis[uint32](Min, Max),
			testReduceAxis[uint64](Sum, Min), testReduceAxis[float64](Sum, Min, Max),
			testReduceAxisOfHalves[vkcompute.BFloat16](Min, Max), testReduceAxisOfHalves[vkcompute.Float16](Sum, Max))
	}
	forAllTypes(t, tests...)
}

func testReduceAxis[T Scalar](ops ...Op) func(*testing.T, rig) {
	return func(t *testing.T, r rig) {
		if slices.Contains(ops, Sum) {
			r.needArithmetic(t, elementOf[T]())
		}
		check(t, func(t *rapid.T, random *rand.Rand) {
			s, op := drawSplit(t, r), rapid.SampledFrom(ops).Draw(t, "op")
			elements := anyBits[T]
			if op == Sum {
				elements = summable[T]
			}
			src := elements(random, s.outer*s.length*s.inner)
			requireSameButNaNs(t, reduceAxisInGo(op, src, s), reduceAxisOnDevice(t, r, op, src, s, rapid.Bool().Draw(t, "slices")))
		})
	}
}

// The sums are exact in float32, and would not be in 16 bits.
func testReduceAxisOfHalves[T vkcompute.Float16 | vkcompute.BFloat16](ops ...Op) func(*testing.T, rig) {
	widened := func(halves []T) []float32 {
		floats := make([]float32, len(halves))
		for i, x := range halves {
			floats[i] = float32(fromFloat(x))
		}
		return floats
	}
	return func(t *testing.T, r rig) {
		r.needArithmetic(t, elementOf[T]())
		check(t, func(t *rapid.T, random *rand.Rand) {
			s, op := drawSplit(t, r), rapid.SampledFrom(ops).Draw(t, "op")
			mask := T(rapid.SampledFrom([]int{0xffff, 0xbfff, 0x8003, 0xfc00}).Draw(t, "mask"))
			src := generate(s.outer*s.length*s.inner, func() T {
				if op == Sum {
					return toFloat[T](float64(random.IntN(17)-6) / 4)
				}
				return T(random.Uint32()) & mask
			})
			want := reduceAxisInGo(op, widened(src), s)
			for i, x := range want {
				want[i] = float32(fromFloat(toFloat[T](float64(x))))
			}
			requireSameButNaNs(t, want, widened(reduceAxisOnDevice(t, r, op, src, s, rapid.Bool().Draw(t, "slices"))))
		})
	}
}

func TestReduceAxisOfLargeArrays(t *testing.T) {
	r, n := newRig(t), 12_000_000
	if r.isSoftware() || testing.Short() {
		n = 200_000
	}
	data := summable[uint32](seeded(1), n)
	for _, s := range []axisSplit{{1, n, 1}, {1, n / 3, 3}, {1, 2, n / 2}, {n / 3, 3, 1}, {3, n / 3003, 1001}} {
		src := data[:s.outer*s.length*s.inner]
		requireSameBits(t, reduceAxisInGo(Sum, src, s), reduceAxisOnDevice(t, r, Sum, src, s, true))
	}
}

func TestReduceAxisRefusals(t *testing.T) {
	r := newRig(t)
	b, ctx, temp, shape := r.device.NewBatch(), t.Context(), resident.Temp[int32], []int{2, 3}
	requireRefusedArguments(t, []refusedArgument{
		{"op", AddReduceAxis(b, Max+1, temp(3), temp(6), shape, 0)},
		{"axis", AddReduceAxis(b, Sum, temp(3), temp(6), shape, 2)},
		{"axis", AddReduceAxis(b, Sum, temp(3), temp(6), shape, -1)},
		{"axis", AddReduceAxis(b, Sum, temp(1), temp(1), nil, 0)},
		{"shape", AddReduceAxis(b, Sum, temp(3), temp(6), []int{-2, -3}, 0)},
		{"shape", AddReduceAxis(b, Sum, temp(0), temp(0), []int{0, 1 << 32, 1 << 32}, 0)},
		{"src", AddReduceAxis(b, Sum, temp(3), temp(5), shape, 0)},
		{"dst", AddReduceAxis(b, Sum, temp(2), temp(6), shape, 0)},
		{"dst", ReduceAxis(ctx, r.device, Sum, make([]int32, 3), make([]int32, 6), shape, 1)},
		{"src", ReduceAxis(ctx, r.device, Sum, make([]int32, 2), make([]int32, 7), shape, 1)},
	}...)
	beyond := r.bindingWords + 1
	require.ErrorAs(t, AddReduceAxis(b, Sum, temp(1), temp(beyond), []int{beyond}, 0), new(*vkerr.LimitError))
	require.Zero(t, b.Len())
}

func reduceAxisWithoutRaces(t *testing.T, r rig) {
	r.axisReads = 2
	s := axisSplit{2, 1001, 3}
	src := summable[uint32](seeded(1), s.outer*s.length*s.inner)
	requireSameBits(t, reduceAxisInGo(Sum, src, s), reduceAxisOnDevice(t, r, Sum, src, s, true))
}

func reduceAxisCalls(_ rig, b *vkcompute.Batch) error {
	return errors.Join(AddReduceAxis(b, Sum, temp[float32](), temp[float32](), []int{1}, 0),
		AddReduceAxis(b, Min, temp[float64](), temp[float64](), []int{1}, 0))
}

// BenchmarkReduceAxis sums the middle axis of float32 arrays.
func BenchmarkReduceAxis(b *testing.B) {
	overSizes(b, []int{1 << 9, 1 << 13}, func(b bench) {
		n := b.n * b.n
		dst, src := benchNormals[float32](b, n/2), benchNormals[float32](b, n)
		for _, shape := range [][]int{{1, b.n, b.n}, {b.n, b.n, 1}, {1, n / 3, 3}, {n / 3, 3, 1}, {n / 128 / 384, 128, 384}} {
			b.Run(fmt.Sprint(shape), func(inner *testing.B) {
				bench{inner, b.device, n}.onBuffers(4*(n+n/shape[1]), func(batch *vkcompute.Batch) error {
					return AddReduceAxis(batch, Sum, dst, src, shape, 1)
				})
			})
		}
	})
}
