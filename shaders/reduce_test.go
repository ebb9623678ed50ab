package shaders

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

func sumInGo[T Scalar](data []T) (sum T) {
	for _, x := range data {
		sum += x
	}
	return sum
}

// opsFor leaves out a sum that the device cannot form. Min and Max are so alike that a software device takes only one of
// them, but both for 32-bit integers, which have atomics of their own.
func opsFor[T Scalar](r rig) []Op {
	switch e := elementOf[T](); {
	case r.lacking(e) != "":
		return []Op{Min, Max}
	case soaking || !r.isSoftware() || e.signless() == u32:
		return []Op{Sum, Min, Max}
	case r.checked:
		return []Op{Sum, Max}
	default:
		return []Op{Sum, Min}
	}
}

// requireSameFolds takes any two NaNs for the same.
func requireSameFolds[T Scalar](t require.TestingT, want, got []T) {
	for i := range min(len(want), len(got)) {
		if math.IsNaN(float64(want[i])) && math.IsNaN(float64(got[i])) {
			got[i] = want[i]
		}
	}
	requireSameBits(t, want, got)
}

func TestReduceMatchesGo(t *testing.T) {
	forTypes(t, testReduce[float32], testReduce[int32], testReduce[float64], testReduce[uint32], testReduce[uint64], testReduce[int64])
}

func testReduce[T Scalar](t *testing.T, r rig) {
	check(t, func(t *rapid.T, random *rand.Rand) {
		op, n := rapid.SampledFrom(opsFor[T](r)).Draw(t, "op"), max(drawLength(t, r.tileOf(r.reduceRows)), 1)
		data := anyBits[T](random, n)
		want := slices.Min(data)
		switch op {
		case Sum:
			data = summable[T](random, n)
			want = sumInGo(data)
		case Max:
			want = slices.Max(data)
		}
		got, err := Reduce(t.Context(), r.device, op, data)
		require.NoError(t, err)
		requireSameFolds(t, []T{want}, []T{got})
	})
}

func TestReduceOfNothing(t *testing.T) {
	r, infinity := newRig(t), float32(math.Inf(1))
	require.Equal(t, []uint32{0, math.MaxUint32, 0}, reduceAll[uint32](t, r, nil))
	require.Equal(t, []int32{0, math.MaxInt32, math.MinInt32}, reduceAll[int32](t, r, nil))
	require.Equal(t, []float32{0, infinity, -infinity}, reduceAll[float32](t, r, nil))
	require.Equal(t, []uint64{0, math.MaxUint64, 0}, reduceAll[uint64](t, r, nil))
	require.Equal(t, []int64{0, math.MaxInt64, math.MinInt64}, reduceAll[int64](t, r, nil))
	require.Equal(t, []float64{0, math.Inf(1), math.Inf(-1)}, reduceAll[float64](t, r, nil))
}

func testReduceOrdersZerosAsGoDoes(t *testing.T) {
	minusZero := fromBits[float32](1 << 31)
	requireSameBits(t, []float32{0, minusZero, 0}, reduceAll(t, newRig(t), []float32{0, minusZero, 0, minusZero}))
}

func reduceAll[T Scalar](t *testing.T, r rig, data []T) (results []T) {
	for _, op := range []Op{Sum, Min, Max} {
		result, err := Reduce(t.Context(), r.device, op, data)
		require.NoError(t, err)
		results = append(results, result)
	}
	return results
}

func TestFloatSumsAreAccurateAndRepeatable(t *testing.T) {
	r, data := newRig(t), generate(200_000, seeded(1).Float32)
	var exact float64
	for _, x := range data {
		exact += float64(x)
	}
	first, err := Reduce(t.Context(), r.device, Sum, data)
	require.NoError(t, err)
	require.InEpsilon(t, exact, first, 1e-6)
	again, err := Reduce(t.Context(), r.device, Sum, data)
	require.NoError(t, err)
	require.Equal(t, first, again)
}

func reduceWithoutRaces(t *testing.T, r rig) {
	sum, err := Reduce(t.Context(), r.device, Sum, repeated(uint32(1), raggedLength(r)))
	require.NoError(t, err)
	assert.Equal(t, uint32(raggedLength(r)), sum)
}

// ifComputable makes a call unless the device lacks arithmetic on T.
func ifComputable[T Scalar](r rig, call func(a, b *resident.Buffer[T]) error) error {
	if r.lacking(elementOf[T]()) != "" {
		return nil
	}
	return call(temp[T](), temp[T]())
}

func reduceCalls(r rig, b *vkcompute.Batch) error {
	return errors.Join(
		ifComputable(r, func(result, src *resident.Buffer[int64]) error { return AddReduce(b, Sum, result, src) }),
		ifComputable(r, func(result, src *resident.Buffer[float64]) error { return AddReduce(b, Sum, result, src) }),
		AddReduce(b, Min, temp[float64](), temp[float64]()),
		AddReduce(b, Sum, temp[uint32](), temp[uint32]()), AddReduce(b, Sum, temp[float32](), temp[float32]()),
		AddReduce(b, Min, temp[float32](), temp[float32]()))
}
