package shaders

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

// Race checks make a software device slow to compile, so it runs only its own form of each kernel, with short loops.
func TestReadyMadeKernelsDoNotRace(t *testing.T) {
	kernels := []func(*testing.T, rig){reduceWithoutRaces, scanWithoutRaces, compactWithoutRaces, sortWithoutRaces,
		histogramWithoutRaces, multiplyWithoutRaces, searchWithoutRaces}
	if testing.Short() {
		kernels = kernels[:1]
	}
	for _, subgroups := range []bool{true, false} {
		device := gputest.Open(t, vkcompute.WithKernelOptions(vkcompute.WithRaceChecks()))
		r := rig{&libraryOf(device).tuning, device}
		r.subgroups = r.subgroups && subgroups
		r.shortenLoops()
		for _, run := range kernels {
			run(t, r)
		}
		if r.isSoftware() {
			return
		}
	}
}

// raggedLength fills two tiles of every kernel, and ends inside a quad of a third.
func raggedLength(r rig) int { return 2*r.tileOf(4) + 7 }

func scanWithoutRaces(t *testing.T, r rig) {
	for _, n := range []int{raggedLength(r), raggedLength(r) + 1} {
		data := bufferOf(t, r, repeated(uint32(1), n))
		r.runAdded(t, func(batch *vkcompute.Batch) error { return AddInclusiveScan(batch, data, data) })
		assert.Equal(t, uint32(n), contents(t, data)[n-1])
	}
}

func reduceWithoutRaces(t *testing.T, r rig) {
	sum, err := Reduce(t.Context(), r.device, Sum, repeated(uint32(1), raggedLength(r)))
	require.NoError(t, err)
	assert.Equal(t, uint32(raggedLength(r)), sum)
}

func compactWithoutRaces(t *testing.T, r rig) {
	random := seeded(1)
	keep := generate(raggedLength(r), func() uint32 { return random.Uint32N(2) })
	kept, err := Compact(t.Context(), r.device, keep, keep)
	require.NoError(t, err)
	assert.Equal(t, slices.DeleteFunc(keep, func(flag uint32) bool { return flag == 0 }), kept)
}

func sortWithoutRaces(t *testing.T, r rig) {
	keys := generate(raggedLength(r), seeded(1).Uint32)
	values := slices.Clone(keys)
	require.NoError(t, SortPairs(t.Context(), r.device, keys, values))
	assert.True(t, slices.IsSorted(keys))
	assert.Equal(t, keys, values)
}

func histogramWithoutRaces(t *testing.T, r rig) {
	counts := make([]uint32, 8)
	require.NoError(t, Histogram(t.Context(), r.device, counts, repeated(uint32(3), raggedLength(r)), 0, 1))
	assert.Equal(t, uint32(raggedLength(r)), counts[3])
}

func multiplyWithoutRaces(t *testing.T, r rig) {
	for _, shape := range [][3]int{{17, tiledDepth + 3, 61}, {3, 300, 1}} {
		rows, inner, cols := shape[0], shape[1], shape[2]
		product := make([]float32, rows*cols)
		require.NoError(t, MatMul(t.Context(), r.device, product, repeated(float32(1), rows*inner), repeated(float32(1), inner*cols), rows, inner, cols))
		assert.Equal(t, repeated(float32(inner), rows*cols), product)
	}
}

func searchWithoutRaces(t *testing.T, r rig) {
	patterns, err := NewPatterns("ab", "bca")
	require.NoError(t, err)
	matches, err := Search(t.Context(), r.device, []byte(strings.Repeat("abc", raggedLength(r))), patterns)
	require.NoError(t, err)
	assert.Len(t, matches, 2*raggedLength(r)-1)
}
