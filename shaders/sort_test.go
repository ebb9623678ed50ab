package shaders

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

func indices(n int) []uint32 {
	all := make([]uint32, n)
	for i := range all {
		all[i] = uint32(i)
	}
	return all
}

// argsortInGo gives where each sorted key comes from: in all the keys, and in its segment.
func argsortInGo[K Scalar](keys []K, offsets []uint32, descending bool) (origins, inSegment []uint32) {
	origins = indices(len(keys))
	for i, end := range offsets[1:] {
		segment := origins[offsets[i]:end]
		slices.SortFunc(segment, func(a, b uint32) int {
			if descending {
				return cmp.Or(cmp.Compare(keys[b], keys[a]), cmp.Compare(a, b))
			}
			return cmp.Or(cmp.Compare(keys[a], keys[b]), cmp.Compare(a, b))
		})
		for _, origin := range segment {
			inSegment = append(inSegment, origin-offsets[i])
		}
	}
	return origins, inSegment
}

func permuted[T any](data []T, origins []uint32) []T {
	moved := make([]T, len(origins))
	for i, origin := range origins {
		moved[i] = data[origin]
	}
	return moved
}

func offsetsOf(lengths ...int) []uint32 {
	offsets := []uint32{0}
	for i, length := range lengths {
		offsets = append(offsets, offsets[i]+uint32(length))
	}
	return offsets
}

// sortForm sorts keys in one of the three ways, and compares the result with Go's. offsets spell the segments out.
type sortForm[K Scalar] func(t require.TestingT, r rig, keys []K, offsets []uint32, options SortOptions)

func sortKeysOnly[K Scalar](t require.TestingT, r rig, keys []K, offsets []uint32, options SortOptions) {
	origins, _ := argsortInGo(keys, offsets, options.Descending)
	got := slices.Clone(keys)
	require.NoError(t, SortWith(context.Background(), r.device, got, options))
	requireSameBits(t, permuted(keys, origins), got)
}

func sortWithValues[K, V Scalar](t require.TestingT, r rig, keys []K, offsets []uint32, options SortOptions) {
	origins, _ := argsortInGo(keys, offsets, options.Descending)
	random := seeded(1)
	values := generate(len(keys), func() V { return fromBits[V](random.Uint64()) })
	gotKeys, gotValues := slices.Clone(keys), slices.Clone(values)
	require.NoError(t, SortPairsWith(context.Background(), r.device, gotKeys, gotValues, options))
	requireSameBits(t, permuted(keys, origins), gotKeys)
	requireSameBits(t, permuted(values, origins), gotValues)
}

func sortToIndices[K Scalar](t require.TestingT, r rig, keys []K, offsets []uint32, options SortOptions) {
	origins, inSegment := argsortInGo(keys, offsets, options.Descending)
	got, sorted := make([]uint32, len(keys)), make([]K, len(keys))
	if len(keys)%3 == 0 {
		sorted = nil
	}
	require.NoError(t, ArgSort(context.Background(), r.device, got, sorted, keys, options))
	requireSameBits(t, inSegment, got)
	if sorted != nil {
		requireSameBits(t, permuted(keys, origins), sorted)
	}
}

func TestSortMatchesGo(t *testing.T) {
	forTypes(t,
		testSort(sortWithValues[float32, uint32], sortKeysOnly, sortToIndices),
		testSort(sortWithValues[float64, int64], sortKeysOnly, sortToIndices),
		testSort(sortKeysOnly[int32], sortToIndices, sortWithValues[int32, float32]),
		testSort(sortWithValues[uint32, float64], sortKeysOnly, sortToIndices),
		testSort(sortToIndices[int64], sortKeysOnly, sortWithValues[int64, uint64]),
		testSort(sortKeysOnly[uint64], sortToIndices, sortWithValues[uint64, float32]),
	)
}

// testSort takes only the first form unless soaking, as each has kernels of its own to compile.
func testSort[K Scalar](forms ...sortForm[K]) func(*testing.T, rig) {
	return func(t *testing.T, r rig) {
		tested := forms
		if !soaking {
			tested = forms[:1]
		}
		if r.checked {
			r.narrowSorts()
		} else if elementOf[K]() != f32 && !soaking {
			r.shortenLoops()
		}
		if isSampling(t) && (!r.checked || !r.subgroups) {
			// One width halves the merging kernels.
			if isBrief(t) {
				r.mergeWidth = r.narrowMergeWidth
			}
			r.narrowMergeWidth = r.mergeTile(elementOf[K]()).width
		}
		ctx := t.Context()
		check(t, func(t *rapid.T, random *rand.Rand) {
			r.mostRuns = rapid.SampledFrom([]int{1, 64}).Draw(t, "most runs")
			offsets, options := drawSegments(t, random, r.mergeTile(elementOf[K]()).size(), r.radixTile().size())
			if options.Offsets != nil && rapid.Bool().Draw(t, "resident") {
				buffer, err := resident.From(ctx, r.device, offsets)
				require.NoError(t, err)
				defer func() { require.NoError(t, buffer.Free()) }()
				options.Offsets, options.ResidentOffsets = nil, buffer
			}
			options.Descending = rapid.Bool().Draw(t, "descending")
			tested[random.IntN(len(tested))](t, r, anyBits[K](random, int(offsets[len(offsets)-1])), offsets, options)
		})
	}
}

// narrowSorts has short segments take the radix sort, and that use subgroups even where they are too small to pay.
func (r rig) narrowSorts() {
	r.shortenLoops()
	r.mergeWidth, r.narrowMergeWidth = 32, 16
	const size, talliesNeed = 8, 32 << 10
	if r.features.Subgroups && r.features.SubgroupSizeControl && r.limits.MaxSubgroupSize == size && r.limits.MaxComputeSharedMemorySize >= talliesNeed {
		r.sortSubgroup = size
	}
}

// newSortRig has small tiles, and so needs little data and shares its kernels between tests.
func newSortRig(t *testing.T) rig {
	r := newRig(t)
	r.shortenLoops()
	r.mergeWidth, r.narrowMergeWidth = 32, 16
	return r
}

// drawSegments gives one segment, rows or a mix. It favours the lengths at which the work is divided differently.
func drawSegments(t *rapid.T, random *rand.Rand, mergeTile, radixTile int) ([]uint32, SortOptions) {
	length := func() int {
		return drawLength(t, rapid.SampledFrom([]int{20, mergeTile / 4, mergeTile, radixTile}).Draw(t, "tile"))
	}
	switch rapid.IntRange(0, 2).Draw(t, "layout") {
	case 0:
		return offsetsOf(length()), SortOptions{}
	case 1:
		row := max(1, length())
		rows := rapid.IntRange(0, 2+mergeTile*2/row).Draw(t, "rows")
		return offsetsOf(repeated(row, rows)...), SortOptions{RowLength: row}
	}
	var lengths []int
	for range rapid.IntRange(0, 3).Draw(t, "groups") {
		most := length()
		lengths = append(lengths, most)
		lengths = append(lengths, generate(random.IntN(1+mergeTile/(most+1)), func() int { return random.IntN(most + 1) })...)
	}
	offsets := offsetsOf(lengths...)
	return offsets, SortOptions{Offsets: offsets}
}

func testSortLeavesTheRestOfItsBuffers(t *testing.T) {
	r := newSortRig(t)
	const spare, filler = 100, 7
	long := r.mergeTile(u32).size() + 1
	offsets := offsetsOf(3, long, 0, 5)
	n := long + 8
	keys := anyBits[uint32](seeded(1), n+spare)
	origins, inSegment := argsortInGo(keys, offsets, false)
	src := bufferOf(t, r, keys)
	for _, options := range []SortOptions{{Offsets: offsets}, {ResidentOffsets: bufferOf(t, r, offsets)}} {
		order, sorted := bufferOf(t, r, repeated[uint32](filler, n+2*spare)), bufferOf(t, r, repeated[uint32](filler, n+2*spare))
		r.runAdded(t, func(b *vkcompute.Batch) error { return AddArgSort(b, order, sorted, src, options) })
		rest := repeated[uint32](filler, 2*spare)
		requireSameBits(t, slices.Concat(inSegment, rest), contents(t, order))
		requireSameBits(t, slices.Concat(permuted(keys, origins[:n]), rest), contents(t, sorted))
		requireSameBits(t, keys, contents(t, src))
	}
}

func testBadResidentOffsetsSortNothing(t *testing.T) {
	r := newSortRig(t)
	const n = 10_000
	keys := generate(n, seeded(1).Uint32)
	buffer := bufferOf(t, r, keys)
	for _, c := range []struct {
		offsets []uint32
		at      int
		tag     string
	}{
		{[]uint32{1, 5, n}, 0, "not 0"},
		{[]uint32{0, 9000, 8, n}, 2, "less than"},
		{[]uint32{0, 5, n + 1}, 2, "past the keys"},
		{[]uint32{0, 1<<32 - 1}, 1, "past the keys"},
	} {
		batch := r.device.NewBatch()
		require.NoError(t, AddArgSort(batch, resident.Temp[uint32](n), buffer, resident.Temp[uint32](n), SortOptions{ResidentOffsets: bufferOf(t, r, c.offsets)}))
		var trap *trapsidecar.Error
		require.ErrorAs(t, batch.Run(t.Context()), &trap)
		assert.Contains(t, trap.Tag, c.tag)
		assert.EqualValues(t, c.at, trap.Address)
		requireSameBits(t, keys, contents(t, buffer))
	}
	short := SortOptions{ResidentOffsets: bufferOf(t, r, []uint32{0, n - 1})}
	require.ErrorContains(t, ArgSort(t.Context(), r.device, make([]uint32, n), nil, keys, short), "not the length of the keys")
}

func TestSortRefusesMistakes(t *testing.T) {
	r := newRig(t)
	b, ctx, temp, four := r.device.NewBatch(), t.Context(), resident.Temp[uint32], make([]uint32, 4)
	with := func(options SortOptions) error { return AddSortWith(b, temp(4), options) }
	for i, c := range []struct {
		argument string
		err      error
	}{
		{"RowLength", with(SortOptions{RowLength: -1})},
		{"RowLength", with(SortOptions{RowLength: 3})},
		{"RowLength", with(SortOptions{RowLength: 8})},
		{"options", with(SortOptions{RowLength: 2, Offsets: []uint32{0, 4}})},
		{"options", with(SortOptions{ResidentOffsets: temp(2), Offsets: []uint32{0, 4}})},
		{"ResidentOffsets", with(SortOptions{ResidentOffsets: temp(0)})},
		{"Offsets", with(SortOptions{Offsets: []uint32{}})},
		{"Offsets", with(SortOptions{Offsets: []uint32{1, 4}})},
		{"Offsets", with(SortOptions{Offsets: []uint32{0, 3, 2, 4}})},
		{"Offsets", with(SortOptions{Offsets: []uint32{0, 5}})},
		{"Offsets", SortWith(ctx, r.device, four, SortOptions{Offsets: []uint32{0, 3}})},
		{"indices", AddArgSort(b, temp(3), nil, temp(4), SortOptions{})},
		{"indices", AddArgSort(b, nil, nil, temp(4), SortOptions{})},
		{"sorted", AddArgSort(b, temp(4), temp(3), temp(4), SortOptions{})},
		{"keys", AddArgSort(b, temp(4), temp(4), nil, SortOptions{})},
		{"indices", ArgSort(ctx, r.device, make([]uint32, 5), nil, four, SortOptions{})},
		{"sorted", ArgSort(ctx, r.device, four, []uint32{}, four, SortOptions{})},
	} {
		var refusal *vkerr.ArgumentError
		require.ErrorAs(t, c.err, &refusal, "case %d", i)
		require.Equal(t, c.argument, refusal.Name, "case %d", i)
	}

	half := r.bindingWords/2 + 1
	for i, err := range []error{
		AddSort(b, resident.Temp[float64](half)),
		AddSortPairsWith(b, temp(half), resident.Temp[int64](half), SortOptions{RowLength: 1}),
		with(SortOptions{ResidentOffsets: temp(r.bindingWords)}),
	} {
		require.ErrorAs(t, err, new(*vkerr.LimitError), "case %d", i)
	}
	require.Zero(t, b.Len())
}

func testSortTakesKeysThatFillABinding(t *testing.T) {
	r := newSortRig(t)
	r.bindingWords, r.mostRuns = 20_000, 1
	sortKeysOnly(t, r, generate(r.bindingWords, seeded(1).Uint32), offsetsOf(r.bindingWords), SortOptions{})
	n := r.bindingWords / 2
	sortWithValues[uint32, uint32](t, r, generate(n, seeded(1).Uint32), offsetsOf(n), SortOptions{})
}

// Races between workgroups show only when many run at once. The mix has more of both kinds than a row of an indirect grid.
func testLargeSorts(t *testing.T) {
	r, random := newSortRig(t), seeded(1)
	lengths := generate(3*listGridWidth, func() int { return r.mergeTile(u32).size() - 20 + random.IntN(41) })
	isLarge := !r.isSoftware() && !testing.Short()
	if isLarge {
		lengths = slices.Concat(lengths, []int{2_000_003}, generate(50_000, func() int { return random.IntN(1 << random.IntN(9)) }))
	}
	offsets := offsetsOf(lengths...)
	sortToIndices(t, r, generate(int(offsets[len(offsets)-1]), random.Uint32), offsets, SortOptions{Offsets: offsets})
	if isLarge {
		const row = 1_000_003
		sortWithValues[float64, int64](t, r, anyBits[float64](random, 2*row), offsetsOf(row, row), SortOptions{Descending: true, RowLength: row})
	}
}

func sortWithoutRaces(t *testing.T, r rig) {
	r.narrowSorts()
	offsets := offsetsOf(5, 20, 2*r.radixTile().size()+7, 0, r.mergeTile(u32).size(), 200, 30)
	keys := generate(int(offsets[len(offsets)-1]), seeded(1).Uint32)
	sortWithValues[uint32, uint32](t, r, keys, offsets, SortOptions{ResidentOffsets: bufferOf(t, r, offsets)})
	n := 2*r.mergeTile(u32).size() + 7
	sortToIndices(t, r, keys[:n], offsetsOf(n), SortOptions{})
}

func sortCalls(_ rig, b *vkcompute.Batch) error {
	segments := SortOptions{ResidentOffsets: temp[uint32]()}
	return errors.Join(
		AddSort(b, temp[uint32]()), AddSortPairs(b, temp[float32](), temp[uint32]()), AddSortPairs(b, temp[int32](), temp[uint64]()),
		AddArgSort(b, temp[uint32](), nil, temp[int64](), segments), AddSortPairsWith(b, temp[float64](), temp[uint64](), segments),
	)
}
