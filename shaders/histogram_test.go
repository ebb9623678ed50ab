package shaders

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
)

// edgesInGo follows the documentation of Histogram. It stops at an integer edge that T cannot hold.
func edgesInGo[T Scalar](bins int, low, width T) (edges []T) {
	widen := func(x T) *big.Int {
		if x < 0 {
			return big.NewInt(int64(x))
		}
		return new(big.Int).SetUint64(uint64(x))
	}
	exact := widen(low)
	for i := range bins + 1 {
		edge := low + T(i)*width
		if elementOf[T]().kind == float {
			edge = T(float64(low) + float64(float64(i)*float64(width)))
		} else if exact.Cmp(widen(edge)) == 0 {
			exact.Add(exact, widen(width))
		} else {
			break
		}
		edges = append(edges, edge)
	}
	return edges
}

func histogramInGo[T Scalar](bins int, data []T, low, width T) []uint32 {
	counts, edges := make([]uint32, bins), edgesInGo(bins, low, width)
	for _, x := range data {
		if bin := sort.Search(len(edges), func(i int) bool { return x < edges[i] }) - 1; bin >= 0 && bin < bins {
			counts[bin]++
		}
	}
	return counts
}

func TestHistogramMatchesGo(t *testing.T) {
	forTypes(t,
		testHistogram([]float32{0, -1, 0.3, 1e8, -math.MaxFloat32, -1e-43}, []float32{1, 0.1, 49, 1e-44, 1e37, math.MaxFloat32}),
		testHistogram([]int64{0, -1000, math.MinInt64, math.MaxInt64 - 5}, []int64{1, 49, 1<<32 + 1, 1 << 56, math.MaxInt64}),
		testHistogram([]float64{0, -1, 0.3, 1.7e9, 1e17, -math.MaxFloat64, -1e-322}, []float64{1, 0.1, 49, 1e-323, 1e305, math.MaxFloat64}),
		testHistogram([]int32{0, -1000, math.MinInt32, math.MaxInt32 - 5}, []int32{1, 3, 49, 1 << 24, math.MaxInt32}),
		testHistogram([]uint32{0, 1000, 1 << 31, math.MaxUint32 - 5}, []uint32{1, 3, 49, 1 << 24, math.MaxUint32}),
		testHistogram([]uint64{0, 1<<32 - 7, 1 << 63, math.MaxUint64 - 5}, []uint64{1, 49, 1<<32 + 1, 1 << 56, math.MaxUint64}))
}

func testHistogram[T Scalar](lows, widths []T) func(*testing.T, rig) {
	return func(t *testing.T, r rig) {
		check(t, func(t *rapid.T, random *rand.Rand) {
			low, width := rapid.SampledFrom(lows).Draw(t, "low"), rapid.SampledFrom(widths).Draw(t, "width")
			bins := rapid.SampledFrom([]int{10, 256, 257, 4*4096 + 1, 4097, 1, 0}).Draw(t, "bins")
			_, rows := histogramShape(bins)
			data := anyBits[T](random, drawLength(t, r.tileOf(min(rows, 8))))
			edges := edgesInGo(bins, low, width)
			for i := range len(data) / 2 { // on an edge, or next to one
				data[2*i] = fromBits[T](bitsOf(edges[random.IntN(len(edges))]) + random.Uint64N(3) - 1)
			}
			for i := range len(data) / 4 { // at any distance from one
				distance := T(math.Ldexp(float64(width), -1-random.IntN(24)))
				data[4*i+1] = edges[random.IntN(len(edges))] + []T{distance, -distance}[random.IntN(2)]
			}
			counts := repeated[uint32](7, bins)
			require.NoError(t, Histogram(t.Context(), r.device, counts, data, low, width))
			requireSameBits(t, histogramInGo(bins, data, low, width), counts)
		})
	}
}

func testHistogramOfSignedWords(t *testing.T) {
	data, counts := summable[int32](seeded(1), 1000), make([]uint32, 100)
	require.NoError(t, Histogram(t.Context(), newRig(t).device, counts, data, -1<<30, 1<<25))
	requireSameBits(t, histogramInGo(len(counts), data, -1<<30, 1<<25), counts)
}

func testHistogramReplacesOldCounts(t *testing.T) {
	r := newRig(t)
	for _, bins := range []int{3, 5000, 20_000} {
		for _, n := range []int{0, 100_000} {
			counts, src := bufferOf(t, r, repeated[uint32](7, bins)), bufferOf(t, r, repeated[uint32](2, n))
			r.runAdded(t, func(b *vkcompute.Batch) error { return AddHistogram(b, counts, src, 0, 1) })
			want := make([]uint32, bins)
			want[2] = uint32(n)
			requireSameBits(t, want, contents(t, counts))
		}
	}
}

func histogramWithoutRaces(t *testing.T, r rig) {
	counts := make([]uint32, 8)
	require.NoError(t, Histogram(t.Context(), r.device, counts, repeated(uint32(3), raggedLength(r)), 0, 1))
	assert.Equal(t, uint32(raggedLength(r)), counts[3])
}

func histogramCalls(_ rig, b *vkcompute.Batch) error {
	return errors.Join(AddHistogram(b, temp[uint32](), temp[int32](), 0, 1), AddHistogram(b, temp[uint32](), temp[float32](), 0, 1),
		AddHistogram(b, temp[uint32](), temp[int64](), 0, 1), AddHistogram(b, temp[uint32](), temp[float64](), 0, 1))
}
