package shaders

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
)

func compactInGo[T Scalar](dst, src []T, keep []uint32) []T {
	for i, x := range src {
		if keep[i] != 0 {
			dst = append(dst, x)
		}
	}
	return dst
}

// flags gives any word but 0 with the given chance.
func flags(random *rand.Rand, n int, chance float64) []uint32 {
	return generate(n, func() uint32 {
		if random.Float64() < chance {
			return 1 << random.IntN(32)
		}
		return 0
	})
}

func TestCompactMatchesGo(t *testing.T) {
	forTypes(t, testCompact[uint32], testCompact[int64], testCompact[float32], testCompact[float64])
}

func testCompact[T Scalar](t *testing.T, r rig) {
	check(t, func(t *rapid.T, random *rand.Rand) {
		n := drawLength(t, noteStretch*r.width)
		src, keep := anyBits[T](random, n), flags(random, n, rapid.SampledFrom([]float64{0.5, 1, 0.001, 0.99, 0}).Draw(t, "chance"))
		got, err := Compact(t.Context(), r.device, src, keep)
		require.NoError(t, err)
		requireSameBits(t, compactInGo(nil, src, keep), got)
	})
}

func testCompactCountsAllAndFillsWhatFits(t *testing.T) {
	inCheckedMode(t, func(t *testing.T, r rig) {
		data := flags(seeded(1), 10_000, 0.5)
		want, src := compactInGo(nil, data, data), bufferOf(t, r, data)
		for _, room := range []int{0, 1, len(want) - 1, len(want), len(want) + 1, 2 * len(data)} {
			dst, counts := bufferOf(t, r, repeated[uint32](7, room+1)), bufferOf(t, r, []uint32{7, 7, 7})
			r.runAdded(t, func(b *vkcompute.Batch) error { return AddCompact(b, dst.Slice(0, room), counts.Slice(1, 2), src, src) })
			filled := min(room, len(want))
			requireSameBits(t, slices.Concat(want[:filled], repeated[uint32](7, room+1-filled)), contents(t, dst))
			require.Equal(t, []uint32{7, uint32(len(want)), 7}, contents(t, counts))
		}
	})
}

func compactWithoutRaces(t *testing.T, r rig) {
	random := seeded(1)
	keep := generate(raggedLength(r), func() uint32 { return random.Uint32N(2) })
	kept, err := Compact(t.Context(), r.device, keep, keep)
	require.NoError(t, err)
	assert.Equal(t, slices.DeleteFunc(keep, func(flag uint32) bool { return flag == 0 }), kept)
}

func compactCalls(_ rig, b *vkcompute.Batch) error {
	return errors.Join(AddCompact(b, temp[uint32](), temp[uint32](), temp[uint32](), temp[uint32]()),
		AddCompact(b, temp[int64](), temp[uint32](), temp[int64](), temp[uint32]()))
}

// The flags of 64-bit elements are cut into other pieces than the elements are.
func testWideDataBeyondOneBinding(t *testing.T) {
	r := newRig(t)
	r.bindingWords = 20_000
	data, keep := generate(70_001, seeded(1).Uint64), flags(seeded(2), 70_001, 0.1)
	kept, err := Compact(t.Context(), r.device, data, keep)
	require.NoError(t, err)
	requireSameBits(t, compactInGo(nil, data, keep), kept)

	least, err := Reduce(t.Context(), r.device, Min, data)
	require.NoError(t, err)
	require.Equal(t, slices.Min(data), least)

	counts := make([]uint32, 256)
	require.NoError(t, Histogram(t.Context(), r.device, counts, data, 0, 1<<56))
	requireSameBits(t, histogramInGo(256, data, 0, 1<<56), counts)
}
