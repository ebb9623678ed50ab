package shaders

import (
	"errors"
	"math"
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
)

// edge follows the documentation of Histogram. float64 holds every integer edge exactly.
func edge[T Number](low, width T, i int) float64 {
	exact := float64(low) + float64(float64(i)*float64(width))
	if elementOf[T]().kind == float {
		return float64(float32(exact))
	}
	return exact
}

func histogramInGo[T Number](bins int, data []T, low, width T) []uint32 {
	counts := make([]uint32, bins)
	for _, x := range data {
		if bin := sort.Search(bins+1, func(i int) bool { return float64(x) < edge(low, width, i) }) - 1; bin >= 0 && bin < bins {
			counts[bin]++
		}
	}
	return counts
}

func TestHistogramMatchesGo(t *testing.T) {
	forAllTypes(t,
		testHistogram([]uint32{0, 1000, 1 << 31, math.MaxUint32 - 5}, []uint32{1, 3, 49, 1 << 24, math.MaxUint32}),
		testHistogram([]int32{0, -1000, math.MinInt32, math.MaxInt32 - 5}, []int32{1, 3, 49, 1 << 24, math.MaxInt32}),
		testHistogram([]float32{0, -1, 0.3, 1e8, -math.MaxFloat32, -1e-43}, []float32{1, 0.1, 49, 1e-44, 1e37, math.MaxFloat32}))
}

func testHistogram[T Number](lows, widths []T) func(*testing.T, rig) {
	return func(t *testing.T, r rig) {
		check(t, func(t *rapid.T, random *rand.Rand) {
			low, width := rapid.SampledFrom(lows).Draw(t, "low"), rapid.SampledFrom(widths).Draw(t, "width")
			bins := rapid.SampledFrom([]int{10, 256, 257, 4*4096 + 1, 4097, 1, 0}).Draw(t, "bins")
			_, rows := histogramShape(bins)
			data := anyBits[T](random, drawLength(t, r.tileOf(min(int(rows), 8))))
			for i := range len(data) / 2 { // on an edge, or next to one
				near := edge(low, width, random.IntN(bins+1))
				bits := uint32(int64(near))
				if elementOf[T]().kind == float {
					bits = math.Float32bits(float32(near))
				}
				data[2*i] = fromBits[T](uint64(bits + random.Uint32N(3) - 1))
			}
			counts := repeated[uint32](7, bins)
			require.NoError(t, Histogram(t.Context(), r.device, counts, data, low, width))
			requireSameBits(t, histogramInGo(bins, data, low, width), counts)
		})
	}
}

func TestHistogramReplacesOldCounts(t *testing.T) {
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
	return errors.Join(AddHistogram(b, temp[uint32](), temp[int32](), 0, 1), AddHistogram(b, temp[uint32](), temp[float32](), 0, 1))
}
