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
	"github.com/vkcompute/vkcompute/vkerr"
)

// compareElements is cmp.Compare, for floats of 16 bits too.
func compareElements[T Scalar | Float](a, b T) int {
	switch elementOf[T]() {
	case f16:
		return cmp.Compare(vkcompute.Float16(a).Float32(), vkcompute.Float16(b).Float32())
	case bf16:
		return cmp.Compare(vkcompute.BFloat16(a).Float32(), vkcompute.BFloat16(b).Float32())
	default:
		return cmp.Compare(a, b)
	}
}

func isNaNElement[T Scalar | Float](x T) bool {
	return elementOf[T]().kind == float && compareElements(x, elementWithBits[T](math.MaxUint64)) == 0
}

func elementWithBits[T Scalar | Float](bits uint64) T {
	switch elementOf[T]() {
	case f32:
		return T(fromBits[float32](bits))
	case f64:
		return T(fromBits[float64](bits))
	default:
		return T(bits)
	}
}

// contenders gives data that is hard to choose from: extremes and ties, and in any order.
func contenders[T Scalar | Float](random *rand.Rand, n int) []T {
	var bits []uint64
	if elementOf[T]().bytes == 8 {
		bits = anyBits[uint64](random, n)
	} else {
		for _, word := range anyBits[uint32](random, n) {
			bits = append(bits, uint64(word))
		}
	}
	data, edges := make([]T, n), []uint64{0x7bff, 0x7c00, 0x7c01, 0xfc00, 0xfc01, 0x7f81}
	for i, b := range bits {
		if elementOf[T]().bytes == 2 {
			if b >>= 16; random.IntN(n) == 0 {
				b = edges[random.IntN(len(edges))]
			}
		}
		data[i] = elementWithBits[T](b)
	}
	switch random.IntN(6) {
	case 0:
		slices.SortFunc(data, compareElements)
	case 1:
		slices.SortFunc(data, func(a, b T) int { return compareElements(b, a) })
	}
	return data
}

func topKInGo[T Scalar | Float](op Op, src []T, cols, k int) (values []T, at []uint32) {
	for row := range slices.Chunk(src, max(cols, 1)) {
		order := indices(cols)
		slices.SortFunc(order, func(i, j uint32) int {
			if op == Max {
				return cmp.Or(compareElements(row[j], row[i]), cmp.Compare(i, j))
			}
			return cmp.Or(compareElements(row[i], row[j]), cmp.Compare(i, j))
		})
		for _, i := range order[:k] {
			values, at = append(values, row[i]), append(at, i)
		}
	}
	return values, at
}

func requireSameElements[T Scalar | Float](t require.TestingT, want, got []T) {
	bits := func(data []T) (all []uint64) {
		for _, x := range data {
			switch elementOf[T]() {
			case f32:
				all = append(all, bitsOf(float32(x)))
			case f64:
				all = append(all, bitsOf(float64(x)))
			default:
				all = append(all, uint64(x))
			}
		}
		return all
	}
	requireSameBits(t, bits(want), bits(got))
}

// drawSelectionTuning makes small data take many rounds of heats, and many bindings.
func (r rig) drawSelectionTuning(t *rapid.T, shipped tuning) {
	r.heatSize = rapid.SampledFrom([]int{shipped.heatSize, 3}).Draw(t, "heat size")
	r.manyEntrants = rapid.SampledFrom([]int{shipped.manyEntrants, 1}).Draw(t, "many entrants")
	r.bindingWords = rapid.SampledFrom([]int{shipped.bindingWords, shipped.bindingWords, 4004}).Draw(t, "binding")
}

// shrinkTiles lets lines of a few thousand elements take every path, and spares a software device's compiler.
func (r rig) shrinkTiles() {
	if r.isSoftware() && r.checked {
		r.shortlistItems, r.heatUnroll = 2, 2
	}
}

// drawSize is as likely to give a number of any order of magnitude, and favours those around powers of two.
func drawSize(random *rand.Rand, most int) int {
	n := int(math.Pow(float64(most+2), random.Float64())) - 1
	if random.IntN(3) == 0 {
		n = 1<<bitsFor(n) + random.IntN(3) - 1
	}
	return min(n, most)
}

// selectedOnBuffers runs an Add function on outputs that are longer than the job, and checks that it leaves the rest.
func selectedOnBuffers[T Scalar | Float](t *rapid.T, r rig, n int, add func(*vkcompute.Batch, *resident.Buffer[T], *resident.Buffer[uint32]) error) ([]T, []uint32) {
	values, at := repeated(T(7), n+3), repeated(uint32(7), n+3)
	batch, toValues, toIndices := r.device.NewBatch(), resident.Temp[T](n+3), resident.Temp[uint32](n+3)
	batch.Transfer(resident.Replace(toValues, slices.Clone(values)), resident.Replace(toIndices, slices.Clone(at)))
	require.NoError(t, add(batch, toValues, toIndices))
	batch.Transfer(resident.Read(toValues, 0, values), resident.Read(toIndices, 0, at))
	require.NoError(t, batch.Run(t.Context()))
	requireSameElements(t, repeated(T(7), 3), values[n:])
	requireSameBits(t, repeated(uint32(7), 3), at[n:])
	return values[:n], at[:n]
}

// sentWith gives a Temp that holds data, and then more that is not the job's.
func sentWith[T any](batch *vkcompute.Batch, data []T, more ...T) *resident.Buffer[T] {
	b := resident.Temp[T](len(data) + len(more))
	batch.Transfer(resident.Replace(b, slices.Concat(data, more)))
	return b
}

// Nearest selects among float32 scores, so it shares these kernels.
func TestSelections(t *testing.T) {
	onOneRig(t, rigTests{
		"MatchGo":                    testSelections[float32],
		"Replayed":                   testTopKReplayed,
		"LargeInputs":                testTopKOfLargeInputs,
		"NearestMatchesGo":           testNearest[float32](Euclidean),
		"NearestOfManyVectors":       testNearestOfManyVectors,
		"NearestFarFromTheOrigin":    testNearestFarFromTheOrigin,
		"NearestInTheStartOfABuffer": testNearestInTheStartOfABuffer,
	})
}

// A software device takes only the types that have code of their own.
func TestSelectionsMatchGoInEachTuning(t *testing.T) {
	if testing.Short() {
		t.Skip("TestSelections has the short form")
	}
	if soaking || !newRig(t).isSoftware() {
		forAllTypes(t, testSelections[float32], testSelections[float64], testSelections[vkcompute.Float16], testSelections[vkcompute.BFloat16],
			testSelections[int32], testSelections[uint32], testSelections[int64], testSelections[uint64],
			testNearest[float32](Euclidean), testNearest[vkcompute.BFloat16](Cosine), testNearest[vkcompute.Float16](DotProduct))
		return
	}
	onLeastDevice(t, testSelections[float64])
	inCheckedMode(t, func(t *testing.T, r rig) {
		t.Run("Float16", func(t *testing.T) { testSelections[vkcompute.Float16](t, r) })
		t.Run("Nearest", func(t *testing.T) { testNearest[vkcompute.BFloat16](Cosine)(t, r) })
	})
}

// firstIfShort keeps -short to the kernels of one case.
func firstIfShort[T any](tests []T) []T {
	if testing.Short() {
		return tests[:1]
	}
	return tests
}

func testSelections[T Scalar | Float](t *testing.T, r rig) {
	r.shrinkTiles()
	shipped := *r.tuning
	defer func() { *r.tuning = shipped }()
	t.Run("TopK", func(t *testing.T) {
		check(t, func(t *rapid.T, random *rand.Rand) {
			r.drawSelectionTuning(t, shipped)
			checkTopK[T](t, r, random)
		})
	})
	t.Run("ArgMax", func(t *testing.T) {
		check(t, func(t *rapid.T, random *rand.Rand) {
			r.drawSelectionTuning(t, shipped)
			checkArgBest[T](t, r, random)
		})
	})
}

func checkTopK[T Scalar | Float](t *rapid.T, r rig, random *rand.Rand) {
	most := 6 * r.shortlistTile()
	if !r.isSoftware() {
		most *= 4
	}
	cols := max(drawSize(random, most), drawSize(random, most))
	rows, op := drawSize(random, most/max(cols, 1)), Min+Op(random.IntN(2))
	if random.IntN(10) > 0 {
		rows++
	}
	k := []int{drawSize(random, cols), drawSize(random, cols), cols - drawSize(random, cols)}[random.IntN(3)]
	k = min(k, r.sectionSize(elementOf[T]()))
	t.Logf("%d of %d by %d, op %d", k, rows, cols, op)

	src := contenders[T](random, rows*cols)
	wantValues, wantIndices := topKInGo(op, src, cols, k)
	var values []T
	var at []uint32
	if rapid.Bool().Draw(t, "on slices") {
		var err error
		values, at, err = TopK(t.Context(), r.device, op, src, rows, cols, k)
		require.NoError(t, err)
	} else {
		values, at = selectedOnBuffers(t, r, rows*k, func(b *vkcompute.Batch, values *resident.Buffer[T], at *resident.Buffer[uint32]) error {
			return AddTopK(b, op, values, at, sentWith(b, src, contenders[T](random, 5)...), rows, cols, k)
		})
	}
	requireSameBits(t, wantIndices, at)
	requireSameElements(t, wantValues, values)
}

func argBestInGo[T Scalar | Float](op Op, src []T, along lines) []uint32 {
	found, wanted := make([]uint32, along.count()), map[Op]int{Min: -1, Max: 1}[op]
	for line := range found {
		at := func(i int) T { return src[(line/along.inSlab*along.length+i)*along.inSlab+line%along.inSlab] }
		best := 0
		for i := 1; i < along.length && !isNaNElement(at(best)); i++ {
			if isNaNElement(at(i)) || compareElements(at(i), at(best)) == wanted {
				best = i
			}
		}
		found[line] = uint32(best)
	}
	return found
}

func checkArgBest[T Scalar | Float](t *rapid.T, r rig, random *rand.Rand) {
	const most = 6000
	along := lines{length: 1 + drawSize(random, most), inSlab: 1}
	if random.IntN(2) == 0 {
		along.inSlab = drawSize(random, min(most/along.length, 1000))
	}
	along.slabs = 1 + drawSize(random, most/along.length/max(along.inSlab, 1))
	shape, op := []int{along.slabs, along.length, along.inSlab}, Min+Op(random.IntN(2))
	t.Logf("%v, op %d", shape, op)

	src := contenders[T](random, along.size())
	onSlices, onBuffers := ArgMin[T], AddArgMin[T]
	if op == Max {
		onSlices, onBuffers = ArgMax[T], AddArgMax[T]
	}
	var got []uint32
	if rapid.Bool().Draw(t, "on slices") {
		var err error
		got, err = onSlices(t.Context(), r.device, src, shape, 1)
		require.NoError(t, err)
	} else {
		_, got = selectedOnBuffers(t, r, along.count(), func(b *vkcompute.Batch, _ *resident.Buffer[T], at *resident.Buffer[uint32]) error {
			return onBuffers(b, at, sentWith(b, src, contenders[T](random, 5)...), shape, 1)
		})
	}
	requireSameBits(t, argBestInGo(op, src, along), got)
}

// The best may all be in one heat, or one in each. Many rows make heats pay even where a row fits a tile.
func testTopKOfLargeInputs(t *testing.T, r rig) {
	n := 1 << 22
	if testing.Short() {
		n = 1 << 14
	} else if r.isSoftware() {
		n = 1 << 16
	}
	r.manyEntrants = n / 2
	random := seeded(1)
	for _, c := range []struct{ cols, k, period int }{{n, 100, 4096}, {n - 3, n/64 - 1, 1}, {n/3 - 1, n / 4, 1}, {200, 3, 32}} {
		rows, src := n/c.cols, make([]float32, n/c.cols*c.cols)
		for i := range src {
			if src[i] = float32(random.IntN(1000) - 1000); i%c.cols%c.period == 0 {
				src[i] += 990
			}
		}
		wantValues, wantIndices := topKInGo(Max, src, c.cols, c.k)
		values, at, err := TopK(t.Context(), r.device, Max, src, rows, c.cols, c.k)
		require.NoError(t, err)
		requireSameBits(t, wantIndices, at)
		requireSameBits(t, wantValues, values)

		at, err = ArgMax(t.Context(), r.device, src, []int{rows, c.cols}, 1)
		require.NoError(t, err)
		requireSameBits(t, argBestInGo(Max, src, lines{rows, c.cols, 1}), at)
	}
}

func testTopKReplayed(t *testing.T, r rig) {
	const rows, cols = 3, 5001
	for _, k := range []int{1, 7, 600} {
		src, values, at := contenders[float32](seeded(1), rows*cols), bufferOf(t, r, make([]float32, rows*k)), bufferOf(t, r, make([]uint32, rows*k))
		r.replayedAfter(t, float32(math.Inf(1)), src, func(b *vkcompute.Batch, src *resident.Buffer[float32]) error {
			return AddTopK(b, Max, values, at, src, rows, cols, k)
		})
		wantValues, wantIndices := topKInGo(Max, src, cols, k)
		requireSameBits(t, wantIndices, contents(t, at))
		requireSameBits(t, wantValues, contents(t, values))
	}
}

func TestSelectionsRefuseMistakes(t *testing.T) {
	r := newRig(t)
	b, ctx, words, floats := r.device.NewBatch(), t.Context(), resident.Temp[uint32], resident.Temp[float32]
	shared := words(256)
	last := func(results ...any) error { return results[len(results)-1].(error) }
	for i, c := range []struct {
		argument string
		err      error
	}{
		{"op", AddTopK(b, Sum, words(2), words(2), words(6), 2, 3, 1)},
		{"k", AddTopK(b, Max, words(8), words(8), words(6), 2, 3, 4)},
		{"k", AddTopK(b, Max, words(8), words(8), words(6), 2, 3, -1)},
		{"k", last(TopK(ctx, r.device, Max, []int32{1}, 1, 1, math.MaxInt))},
		{"src", AddTopK(b, Max, words(2), words(2), words(5), 2, 3, 1)},
		{"src", AddTopK(b, Max, words(2), words(2), words(6), -2, -3, 1)},
		{"src", AddTopK(b, Max, words(2), words(2), words(6), 1<<32, 1<<32, 1)},
		{"src", AddTopK(b, Max, words(2), words(2), nil, 2, 3, 1)},
		{"src", last(TopK(ctx, r.device, Max, []int32{1, 2, 3}, 1, 2, 1))},
		{"values", AddTopK(b, Max, words(1), words(2), words(6), 2, 3, 1)},
		{"values", AddTopK(b, Max, shared.Slice(64, 66), words(2), shared, 2, 33, 1)},
		{"indices", AddTopK(b, Max, words(2), nil, words(6), 2, 3, 1)},
		{"indices", AddTopK(b, Max, shared, shared, words(6), 2, 3, 1)},
		{"axis", AddArgMax(b, words(2), words(6), []int{2, 3}, 2)},
		{"shape", AddArgMax(b, words(2), words(6), []int{2, 0}, 1)},
		{"shape", last(ArgMin(ctx, r.device, []int32{}, []int{0}, 0))},
		{"src", last(ArgMin(ctx, r.device, []int32{1, 2}, []int{1}, 0))},
		{"indices", AddArgMin(b, words(2), words(6), []int{2, 3}, 0)},
		{"indices", AddArgMin(b, shared, shared, []int{2, 3}, 0)},
		{"metric", AddNearest(b, Euclidean+1, floats(1), words(1), floats(2), floats(4), 2, 1)},
		{"dimensions", AddNearest(b, Cosine, floats(1), words(1), floats(2), floats(4), 0, 1)},
		{"queries", AddNearest(b, Cosine, floats(1), words(1), floats(3), floats(4), 2, 1)},
		{"vectors", AddNearest(b, Cosine, floats(1), words(1), floats(2), floats(5), 2, 1)},
		{"vectors", last(Nearest(ctx, r.device, Cosine, []float32{1}, nil, 1, 1))},
		{"k", AddNearest(b, Cosine, floats(3), words(3), floats(2), floats(4), 2, 3)},
		{"scores", AddNearest(b, Cosine, floats(1), words(2), floats(4), floats(4), 2, 1)},
		{"indices", AddNearest(b, Cosine, floats(1), shared, floats(2), resident.As[float32](shared), 2, 1)},
	} {
		var refusal *vkerr.ArgumentError
		require.ErrorAs(t, c.err, &refusal, "case %d", i)
		require.Equal(t, c.argument, refusal.Name, "case %d", i)
	}

	beyond := r.bindingWords/2 + 1
	for i, err := range []error{
		AddTopK(b, Max, words(beyond), words(beyond), words(beyond), 1, beyond, beyond),
		AddArgMax(b, words(beyond), words(beyond), []int{1, beyond}, 0),
		AddNearest(b, Cosine, floats(beyond), words(beyond), floats(1), floats(beyond), 1, beyond),
		AddNearest(b, Cosine, floats(1), words(1), floats(2*beyond), floats(2*beyond), 2*beyond, 1),
	} {
		require.ErrorAs(t, err, new(*vkerr.LimitError), "case %d", i)
	}
	require.Zero(t, b.Len())
}

func selectionWithoutRaces(t *testing.T, r rig) {
	r.shortlistItems, r.heatUnroll = 2, 2
	n := 40 * r.width
	src := contenders[vkcompute.BFloat16](seeded(2), n)
	for _, k := range []int{5, 2*r.width - 1} {
		_, want := topKInGo(Min, src, n, k)
		_, got, err := TopK(t.Context(), r.device, Min, src, 1, n, k)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	got, err := ArgMax(t.Context(), r.device, src, []int{4, n / 4}, 0)
	require.NoError(t, err)
	assert.Equal(t, argBestInGo(Max, src, lines{1, 4, n / 4}), got)
}

func selectionCallsOf[T Scalar | Float](b *vkcompute.Batch) error {
	return errors.Join(AddTopK(b, Max, temp[T](), temp[uint32](), temp[T](), 1, 1, 1), AddArgMax(b, temp[uint32](), temp[T](), []int{1}, 0))
}

func selectionCalls(_ rig, b *vkcompute.Batch) error {
	return errors.Join(selectionCallsOf[float32](b), selectionCallsOf[float64](b), selectionCallsOf[vkcompute.Float16](b))
}

func (b bench) randomFloats() []float32 {
	random := seeded(1)
	return generate(b.n, func() float32 { return float32(random.NormFloat64()) })
}

func BenchmarkTopK(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		data := b.randomFloats()
		src := benchBuffer(b, data)
		b.measure("slices", 4*b.n, func() error {
			_, _, err := TopK(b.Context(), b.device, Max, data, 1, b.n, 100)
			return err
		})
		for _, c := range []struct{ cols, k int }{{b.n, 100}, {b.n, b.n / 64}, {1024, 10}, {64, 8}} {
			b.Run(fmt.Sprintf("%d-of-%d", c.k, c.cols), func(inner *testing.B) {
				b, rows := bench{inner, b.device, b.n}, b.n/c.cols
				values, at := benchBuffer(b, make([]float32, rows*c.k)), benchBuffer(b, make([]uint32, rows*c.k))
				b.onBuffers(4*b.n, func(batch *vkcompute.Batch) error { return AddTopK(batch, Max, values, at, src, rows, c.cols, c.k) })
			})
		}
	})
}

func BenchmarkArgMax(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		data, best := b.randomFloats(), make([]uint32, 1)
		src, at := benchBuffer(b, data), benchBuffer(b, best)
		b.inGo(4*b.n, func() { best[0] = uint32(slices.Index(data, slices.Max(data))) })
		b.measure("slices", 4*b.n, func() (err error) {
			best, err = ArgMax(b.Context(), b.device, data, []int{b.n}, 0)
			return err
		})
		b.onBuffers(4*b.n, func(batch *vkcompute.Batch) error { return AddArgMax(batch, at, src, []int{b.n}, 0) })
	})
}
