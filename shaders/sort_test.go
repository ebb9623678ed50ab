package shaders

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
)

func indices(n int) []uint32 {
	all := make([]uint32, n)
	for i := range all {
		all[i] = uint32(i)
	}
	return all
}

func TestSortMatchesGo(t *testing.T) {
	forAllTypes(t, testSort[uint32], testSort[int32], testSort[float32])
}

func testSort[K Number](t *testing.T, r rig) {
	check(t, func(t *rapid.T, random *rand.Rand) {
		keys := anyBits[K](random, drawLength(t, r.sortItems*r.width))
		order := indices(len(keys))
		slices.SortFunc(order, func(a, b uint32) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), cmp.Compare(a, b)) })
		want := make([]K, len(keys))
		for i, from := range order {
			want[i] = keys[from]
		}
		if rapid.Bool().Draw(t, "pairs") {
			values := indices(len(keys))
			require.NoError(t, SortPairs(t.Context(), r.device, keys, values))
			requireSameBits(t, order, values)
		} else {
			require.NoError(t, Sort(t.Context(), r.device, keys))
		}
		requireSameBits(t, want, keys)
	})
}

func sortWithoutRaces(t *testing.T, r rig) {
	keys := generate(raggedLength(r), seeded(1).Uint32)
	values := slices.Clone(keys)
	require.NoError(t, SortPairs(t.Context(), r.device, keys, values))
	assert.True(t, slices.IsSorted(keys))
	assert.Equal(t, keys, values)
}

func sortCalls(_ rig, b *vkcompute.Batch) error {
	return errors.Join(AddSort(b, temp[uint32]()), AddSortPairs(b, temp[float32](), temp[uint32]()))
}
