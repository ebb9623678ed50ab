package shaders

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

func reduceByKeyInGo[K, V Scalar](op Op, keys []K, values []V) (runKeys []K, results []V) {
	for i, key := range keys {
		if i > 0 && cmp.Compare(keys[i-1], key) == 0 {
			results[len(results)-1] = foldInGo(op, results[len(results)-1], values[i])
		} else {
			runKeys, results = append(runKeys, key), append(results, values[i])
		}
	}
	return runKeys, results
}

// inRuns repeats each key for the given length on average.
func inRuns[K Scalar](random *rand.Rand, n, length int) []K {
	keys := anyBits[K](random, n)
	for i := 1; i < n; i++ {
		if random.IntN(length) != 0 {
			keys[i] = keys[i-1]
		}
	}
	return keys
}

func TestRunsMatchGo(t *testing.T) {
	forTypes(t, testRuns[int64, float32], testRuns[float32, int64], testRuns[float64, int32])
}

func testRuns[K, V Scalar](t *testing.T, r rig) {
	check(t, func(t *rapid.T, random *rand.Rand) {
		op, n := rapid.SampledFrom(opsFor[V](r)).Draw(t, "op"), drawLength(t, noteStretch*r.width)
		keys, values := inRuns[K](random, n, rapid.SampledFrom([]int{1, 2, 12, 300, 1 << 30}).Draw(t, "run")), foldable[V](op, random, n)
		wantKeys, want := reduceByKeyInGo(op, keys, values)
		var gotKeys []K
		var err error
		switch rapid.SampledFrom([]string{"reduce", "reduce", "count", "unique"}).Draw(t, "job") {
		case "reduce":
			var got []V
			gotKeys, got, err = ReduceByKey(t.Context(), r.device, op, keys, values)
			require.NoError(t, err)
			requireSameFolds(t, want, got)
		case "count":
			var got []uint32
			gotKeys, got, err = CountByKey(t.Context(), r.device, keys)
			require.NoError(t, err)
			_, lengths := reduceByKeyInGo(Sum, keys, repeated[uint32](1, n))
			requireSameBits(t, lengths, got)
		default:
			gotKeys, err = Unique(t.Context(), r.device, keys)
			require.NoError(t, err)
		}
		requireSameBits(t, wantKeys, gotKeys)
	})
}

func testRunsCountAllAndFillWhatFits(t *testing.T) {
	inCheckedMode(t, func(t *testing.T, r rig) {
		const n = 10_000
		keys, values := generate(n, seeded(1).Uint32), summable[uint32](seeded(2), n+5)
		for i := range keys {
			keys[i] = keys[i/37*37]
		}
		wantKeys, want := reduceByKeyInGo(Sum, keys, values)
		runs := len(want)
		for _, room := range [][2]int{{0, runs}, {runs, 0}, {1, runs - 1}, {runs + 1, 1}, {2 * n, 2 * n}} {
			runKeys, results, counts := bufferOf(t, r, repeated[uint32](7, room[0]+1)), bufferOf(t, r, repeated[uint32](7, room[1]+1)), bufferOf(t, r, []uint32{7, 7, 7})
			r.runAdded(t, func(b *vkcompute.Batch) error {
				return AddReduceByKey(b, Sum, runKeys.Slice(0, room[0]), results.Slice(0, room[1]), counts.Slice(1, 3), sent(b, keys), sent(b, values))
			})
			filled := func(all []uint32, room int) []uint32 {
				return slices.Concat(all[:min(room, runs)], repeated[uint32](7, room+1-min(room, runs)))
			}
			requireSameBits(t, filled(wantKeys, room[0]), contents(t, runKeys))
			requireSameBits(t, filled(want, room[1]), contents(t, results))
			require.Equal(t, []uint32{7, uint32(runs), 7}, contents(t, counts))
		}
	})
}

func TestRunsOfLargeInputs(t *testing.T) {
	r, n := newRig(t), 10_000_003
	if r.isSoftware() || testing.Short() {
		n = 100_003
	}
	for _, length := range []int{3, n / 3} {
		random := seeded(1)
		keys, values := generate(n, random.Uint64), summable[int32](random, n)
		for i := range keys {
			keys[i] = keys[i/length*length]
		}
		wantKeys, want := reduceByKeyInGo(Sum, keys, values)
		gotKeys, got, err := ReduceByKey(t.Context(), r.device, Sum, keys, values)
		require.NoError(t, err)
		requireSameBits(t, wantKeys, gotKeys)
		requireSameBits(t, want, got)
	}
}

func TestRunsRefuseMistakes(t *testing.T) {
	r := newRig(t)
	b, temp := r.device.NewBatch(), resident.Temp[uint32]
	_, _, unequal := ReduceByKey(t.Context(), r.device, Sum, []int32{1}, []int32{1, 2})
	same := temp(4)
	requireRefusals(t, []refusedCall{
		{"runKeys", AddReduceByKey(b, Sum, same, temp(4), temp(1), temp(4), same)},
		{"count", AddReduceByKey(b, Sum, temp(4), temp(4), same, temp(4), same)},
		{"runKeys", AddCountByKey(b, same, same, temp(1), temp(4))},
		{"runKeys", AddUnique(b, same, temp(1), same)},
		{"values", unequal},
		{"values", AddReduceByKey(b, Sum, temp(4), temp(4), temp(1), temp(4), temp(3))},
		{"op", AddReduceByKey(b, Max+1, temp(4), temp(4), temp(1), temp(4), temp(4))},
		{"results", AddReduceByKey[uint32, uint32](b, Sum, temp(4), nil, temp(1), temp(4), temp(4))},
		{"lengths", AddCountByKey(b, temp(4), nil, temp(1), temp(4))},
		{"count", AddUnique(b, temp(4), temp(0), temp(4))},
		{"runKeys", AddUnique(b, nil, temp(1), temp(4))},
	})
	half := r.bindingWords/2 + 1
	require.ErrorAs(t, AddUnique(b, resident.Temp[int64](1), temp(1), resident.Temp[int64](half)), new(*vkerr.LimitError))
	require.ErrorAs(t, AddReduceByKey(b, Min, temp(1), resident.Temp[int64](1), temp(1), temp(half), resident.Temp[int64](half)), new(*vkerr.LimitError))
	require.Zero(t, b.Len())
}

func runsWithoutRaces(t *testing.T, r rig) {
	keys := randomIndices(seeded(1), raggedLength(r), 2)
	_, want := reduceByKeyInGo(Sum, keys, keys)
	_, got, err := ReduceByKey(t.Context(), r.device, Sum, keys, keys)
	require.NoError(t, err)
	requireSameBits(t, want, got)
}

func runsCalls(_ rig, b *vkcompute.Batch) error {
	return errors.Join(AddUnique(b, temp[float64](), temp[uint32](), temp[float64]()), AddCountByKey(b, temp[float32](), temp[uint32](), temp[uint32](), temp[float32]()),
		AddReduceByKey(b, Min, temp[float64](), temp[float64](), temp[uint32](), temp[float64](), temp[float64]()))
}

// BenchmarkReduceByKey sums floats over runs of 64-bit keys, which are 16 long.
func BenchmarkReduceByKey(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		keys, values := make([]uint64, b.n), generate(b.n, seeded(1).Float32)
		for i := range keys {
			keys[i] = uint64(i / 16)
		}
		runKeys, sums, count := benchBuffer(b, keys[:b.n/16]), benchBuffer(b, values[:b.n/16]), benchBuffer(b, []uint32{0})
		keyBuffer, valueBuffer := benchBuffer(b, keys), benchBuffer(b, values)
		b.inGo(12*b.n, func() { reduceByKeyInGo(Sum, keys, values) })
		b.onBuffers(12*b.n, func(batch *vkcompute.Batch) error {
			return AddReduceByKey(batch, Sum, runKeys, sums, count, keyBuffer, valueBuffer)
		})
	})
}
