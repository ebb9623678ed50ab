package shaders

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

func searchSortedInGo[K Scalar](bound Bound, sorted, queries []K) []uint32 {
	places := make([]uint32, len(queries))
	for i, query := range queries {
		places[i] = uint32(sort.Search(len(sorted), func(j int) bool { return cmp.Compare(sorted[j], query) >= int(bound) }))
	}
	return places
}

func TestSearchSortedMatchesGo(t *testing.T) {
	forAllTypes(t, testSearchSorted[uint32], testSearchSorted[int32], testSearchSorted[float32], testSearchSorted[uint64], testSearchSorted[int64], testSearchSorted[float64])
}

func testSearchSorted[K Scalar](t *testing.T, r rig) {
	check(t, func(t *rapid.T, random *rand.Rand) {
		bound, n := rapid.SampledFrom([]Bound{LowerBound, UpperBound}).Draw(t, "bound"), drawLength(t, 256)
		all := anyBits[K](random, n+drawLength(t, r.width))
		sorted, queries := slices.Sorted(slices.Values(all[:n])), all[rapid.SampledFrom([]int{0, n}).Draw(t, "first query"):]
		got := repeated[uint32](7, len(queries))
		require.NoError(t, SearchSorted(t.Context(), r.device, bound, got, sorted, queries))
		requireSameBits(t, searchSortedInGo(bound, sorted, queries), got)
	})
}

func TestSearchSortedLeavesTheRestOfItsPlaces(t *testing.T) {
	r := newRig(t)
	for sorted, want := range map[int][]uint32{0: {0, 0, 7}, 3: {0, 3, 7}} {
		places := bufferOf(t, r, []uint32{7, 7, 7})
		r.runAdded(t, func(b *vkcompute.Batch) error {
			return AddSearchSorted(b, LowerBound, places, resident.Temp[uint32](sorted), sent(b, []uint32{0, 1}))
		})
		require.Equal(t, want, contents(t, places))
	}
}

func TestSearchSortedRefusesMistakes(t *testing.T) {
	r := newRig(t)
	b, temp := r.device.NewBatch(), resident.Temp[uint32]
	requireRefusals(t, []refusedCall{
		{"bound", AddSearchSorted(b, UpperBound+1, temp(4), temp(4), temp(4))},
		{"places", AddSearchSorted(b, LowerBound, temp(3), temp(4), temp(4))},
		{"places", SearchSorted(t.Context(), r.device, LowerBound, make([]uint32, 2), []int32{1}, []int32{1})},
		{"sorted", AddSearchSorted(b, LowerBound, temp(4), nil, temp(4))},
	})
	require.ErrorAs(t, AddSearchSorted(b, LowerBound, temp(4), temp(r.bindingWords+1), temp(4)), new(*vkerr.LimitError))
	require.Zero(t, b.Len())
}

func searchSortedWithoutRaces(t *testing.T, r rig) {
	sorted, got := slices.Sorted(slices.Values(generate(1000, seeded(1).Uint32))), make([]uint32, 1000)
	require.NoError(t, SearchSorted(t.Context(), r.device, UpperBound, got, sorted, sorted))
	requireSameBits(t, searchSortedInGo(UpperBound, sorted, sorted), got)
}

func searchSortedCalls(_ rig, b *vkcompute.Batch) error {
	return errors.Join(AddSearchSorted(b, LowerBound, temp[uint32](), temp[float32](), temp[float32]()),
		AddSearchSorted(b, LowerBound, temp[uint32](), temp[float64](), temp[float64]()))
}

// BenchmarkSearchSorted looks for n random words among 1,024 times fewer.
func BenchmarkSearchSorted(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		queries := b.randomWords()
		sorted := slices.Sorted(slices.Values(queries[:b.n/1024]))
		places, sortedBuffer, queryBuffer := benchBuffer(b, queries), benchBuffer(b, sorted), benchBuffer(b, queries)
		b.inGo(8*b.n, func() { searchSortedInGo(LowerBound, sorted, queries) })
		b.onBuffers(8*b.n, func(batch *vkcompute.Batch) error {
			return AddSearchSorted(batch, LowerBound, places, sortedBuffer, queryBuffer)
		})
	})
}
