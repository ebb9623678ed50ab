package shaders

import (
	"cmp"
	"errors"
	"fmt"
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

func scoreInGo(metric Metric, query, vector []float64) float64 {
	var dot, querySquares, vectorSquares, squares float64
	for i, q := range query {
		v := vector[i]
		dot, querySquares, vectorSquares, squares = dot+q*v, querySquares+q*q, vectorSquares+v*v, squares+(q-v)*(q-v)
	}
	switch metric {
	case Cosine:
		return dot / cmp.Or(math.Sqrt(querySquares*vectorSquares), 1)
	case Euclidean:
		return math.Sqrt(squares)
	default:
		return dot
	}
}

// neighbourCase is a search whose sums are exact in float32, so that only a root or a quotient rounds.
type neighbourCase struct {
	metric           Metric
	queries, vectors []float64
	dimensions, k    int
}

func newNeighbourCase(random *rand.Rand, metric Metric, queries, vectors, dimensions, k int) neighbourCase {
	spread := []int{1, 8}[random.IntN(2)]
	coordinate := func() float64 { return float64(random.IntN(2*spread+1)-spread) / 4 }
	return neighbourCase{metric, generate(queries*dimensions, coordinate), generate(vectors*dimensions, coordinate), dimensions, k}
}

func coordinates[T Coordinate](from []float64) []T {
	to := make([]T, len(from))
	for i, x := range from {
		to[i] = toFloat[T](x)
	}
	return to
}

// require checks that each score is its vector's, that they are in order, and that no better vector was left out.
func (c neighbourCase) require(t require.TestingT, scores []float32, at []uint32) {
	require.Equal(t, len(c.queries)/c.dimensions*c.k, len(scores))
	require.Equal(t, len(scores), len(at))
	sign, slack := 1.0, 2e-6
	if c.metric == Euclidean {
		sign = -1
	}
	if c.metric == DotProduct {
		slack = 0
	}
	for q := 0; q*c.k < len(scores); q++ {
		var want []float64
		for vector := range slices.Chunk(c.vectors, c.dimensions) {
			want = append(want, sign*scoreInGo(c.metric, c.queries[q*c.dimensions:][:c.dimensions], vector))
		}
		chosen, worst, worstAt := make([]bool, len(want)), math.Inf(1), -1
		for place := q * c.k; place < (q+1)*c.k; place++ {
			score, i := sign*float64(scores[place]), int(at[place])
			if i >= len(want) || chosen[i] || !(math.Abs(score-want[i]) <= slack*math.Abs(want[i])) || score > worst || score == worst && i < worstAt {
				require.Fail(t, fmt.Sprintf("query %d has vector %d with the score %v at place %d, after %d with %v", q, i, scores[place], place-q*c.k, worstAt, sign*worst))
			}
			chosen[i], worst, worstAt = true, score, i
		}
		for i, score := range want {
			if score -= slack * math.Abs(score); !chosen[i] && (score > worst || score == worst && i < worstAt) {
				require.Fail(t, fmt.Sprintf("query %d lacks vector %d with the score %v, and ends in %d with %v", q, i, sign*score, worstAt, sign*worst))
			}
		}
	}
}

func (c neighbourCase) requireOnSlices(t *testing.T, r rig) {
	vectors := bufferOf(t, r, coordinates[vkcompute.Float16](c.vectors))
	scores, at, err := Nearest(t.Context(), r.device, c.metric, coordinates[vkcompute.Float16](c.queries), vectors, c.dimensions, c.k)
	require.NoError(t, err)
	c.require(t, scores, at)
}

// Each metric has kernels of its own, so a software device takes only the sampled one.
func testNearest[T Coordinate](sampled Metric) func(*testing.T, rig) {
	return func(t *testing.T, r rig) {
		r.shrinkTiles()
		shipped, metrics := *r.tuning, []Metric{DotProduct, Cosine, Euclidean}
		if r.isSoftware() && !soaking {
			metrics = []Metric{sampled}
		}
		check(t, func(t *rapid.T, random *rand.Rand) {
			r.drawSelectionTuning(t, shipped)
			r.scoresAtOnce = rapid.SampledFrom([]int{shipped.scoresAtOnce, 5000}).Draw(t, "scores at once")
			r.multiplyFrom = rapid.SampledFrom([]int{shipped.multiplyFrom, 2}).Draw(t, "multiply from")
			dimensions := 1 + drawSize(random, 1500)
			if random.IntN(2) == 0 {
				dimensions = roundUp(dimensions, 8)
			}
			vectors := drawSize(random, 12000/dimensions)
			queries := 1 + drawSize(random, min(300, 300_000/dimensions/max(vectors, 20)))
			if random.IntN(20) == 0 {
				queries = 0
			}
			k := min(drawSize(random, vectors)+1, vectors, r.sectionSize(f32))
			c := newNeighbourCase(random, metrics[random.IntN(len(metrics))], queries, vectors, dimensions, k)
			t.Logf("%d of %d by %d for %d, metric %d", k, vectors, dimensions, queries, c.metric)

			scores, at := selectedOnBuffers(t, r, queries*k, func(b *vkcompute.Batch, scores *resident.Buffer[float32], at *resident.Buffer[uint32]) error {
				return AddNearest(b, c.metric, scores, at, sentWith(b, coordinates[T](c.queries)), sentWith(b, coordinates[T](c.vectors)), dimensions, k)
			})
			c.require(t, scores, at)
		})
	}
}

func testNearestOfManyVectors(t *testing.T, r rig) {
	vectors := 50_000
	if r.isSoftware() || testing.Short() {
		vectors = 2500
	}
	r.scoresAtOnce = 30 * vectors
	newNeighbourCase(seeded(1), Cosine, 70, vectors, 72, 10).requireOnSlices(t, r)
	if !testing.Short() {
		for _, queries := range []int{70, 1} {
			newNeighbourCase(seeded(1), DotProduct, queries, vectors, 72, 10).requireOnSlices(t, r)
		}
	}
}

// Worked out from dot products, these distances would be lost in rounding. No NaN may take a neighbour's place.
func testNearestFarFromTheOrigin(t *testing.T, r rig) {
	nan := float32(math.NaN())
	vectors := bufferOf(t, r, []float32{nan, 1e6, 1e6 + 3, 1e6 + 4, 1e6, 1e6 - 0.5, 1e6 + 1, 1e6})
	scores, at, err := Nearest(t.Context(), r.device, Euclidean, repeated[float32](1e6, 2*20), vectors, 2, 4)
	require.NoError(t, err)
	require.Equal(t, slices.Repeat([]uint32{2, 3, 1, 0}, 20), at)
	require.InEpsilonSlice(t, []float32{0.5, 1, 5}, scores[:3], 1e-6)
	require.True(t, isNaNElement(scores[3]))
}

// The slice ends inside a word, whose other half is a NaN.
func testNearestInTheStartOfABuffer(t *testing.T, r rig) {
	for _, queries := range firstIfShort([]int{1, r.multiplyFrom}) {
		c := newNeighbourCase(seeded(1), DotProduct, queries, 21, 5, 21)
		all := bufferOf(t, r, coordinates[vkcompute.Float16](slices.Concat(c.vectors, repeated(math.NaN(), 5))))
		scores, at, err := Nearest(t.Context(), r.device, c.metric, coordinates[vkcompute.Float16](c.queries), all.Slice(0, len(c.vectors)), c.dimensions, c.k)
		require.NoError(t, err)
		c.require(t, scores, at)
	}
}

func TestNearestScratchDoesNotGrowWithTheQueries(t *testing.T) {
	for _, queries := range []int{1, 64, 1000, 1 << 24} {
		for _, vectors := range []int{100, 1 << 20, 1 << 31} {
			job := neighbours{queries: vectorSet{count: queries}, vectors: vectorSet{count: vectors}, k: 100}
			rows, cols := job.blockSize(1<<20, 1<<19)
			assert.Positive(t, rows*cols)
			assert.LessOrEqual(t, rows*max(cols, job.k), 1<<20)
			assert.LessOrEqual(t, max(rows, cols), 1<<19)
		}
	}
}

func nearestWithoutRaces(t *testing.T, r rig) {
	r.shortlistItems, r.heatUnroll = 2, 2
	newNeighbourCase(seeded(1), Cosine, r.multiplyFrom, 2*r.width+1, 104, 1).requireOnSlices(t, r)
}

func nearestCallsOf[T Coordinate](b *vkcompute.Batch) (err error) {
	for metric := range Euclidean + 1 {
		err = errors.Join(err, AddNearest(b, metric, temp[float32](), temp[uint32](), temp[T](), temp[T](), 1, 1))
	}
	return err
}

func nearestCalls(_ rig, b *vkcompute.Batch) error {
	return errors.Join(nearestCallsOf[float32](b), nearestCallsOf[vkcompute.Float16](b), nearestCallsOf[vkcompute.BFloat16](b))
}

// BenchmarkNearest finds the 10 nearest of so many vectors of 384 Float16s.
func BenchmarkNearest(b *testing.B) {
	const dimensions, k = 384, 10
	overSizes(b, []int{1 << 10, 1 << 12, 1 << 16, 1 << 20}, func(b bench) {
		random := seeded(1)
		coordinate := func() vkcompute.Float16 { return vkcompute.ToFloat16(random.Float32() - 0.5) }
		vectors := benchBuffer(b, generate(b.n*dimensions, coordinate))
		for metric, name := range []string{"dot", "cosine", "euclidean"} {
			for _, count := range []int{1, 64} {
				b.Run(fmt.Sprintf("%s-x%d", name, count), func(inner *testing.B) {
					b, data := bench{inner, b.device, b.n}, generate(count*dimensions, coordinate)
					queries, scores, at := benchBuffer(b, data), benchBuffer(b, make([]float32, count*k)), benchBuffer(b, make([]uint32, count*k))
					b.measure("slices", 2*vectors.Len(), func() error {
						_, _, err := Nearest(b.Context(), b.device, Metric(metric), data, vectors, dimensions, k)
						return err
					})
					b.onBuffers(2*vectors.Len(), func(batch *vkcompute.Batch) error {
						return AddNearest(batch, Metric(metric), scores, at, queries, vectors, dimensions, k)
					})
				})
			}
		}
	})
}
