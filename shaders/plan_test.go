package shaders

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestMistakesAddNothing(t *testing.T) {
	r := newRig(t)
	b, ctx, temp, nan := r.device.NewBatch(), t.Context(), resident.Temp[uint32], float32(math.NaN())
	floats, matches, text := resident.Temp[float32](4), resident.Temp[Match](4), resident.Temp[byte](5)
	for _, c := range []struct {
		argument string
		err      error
	}{
		{"batch", AddSort(nil, temp(4))},
		{"batch", AddSort(new(vkcompute.Batch), temp(4))},
		{"device", Sort(ctx, nil, []int32{1})},
		{"keys", AddSort[int32](b, nil)},
		{"values", AddSortPairs(b, temp(4), temp(3))},
		{"values", SortPairs(ctx, r.device, []int32{}, []int32{1})},
		{"op", AddReduce(b, Max+1, temp(1), temp(4))},
		{"result", AddReduce(b, Sum, temp(0), temp(4))},
		{"src", AddReduce(b, Sum, temp(1), nil)},
		{"dst", AddInclusiveScan(b, temp(3), temp(4))},
		{"dst", ExclusiveScan(ctx, r.device, []int32{1}, []int32{1, 2})},
		{"keep", AddCompact(b, temp(4), temp(1), temp(4), temp(3))},
		{"count", AddCompact(b, temp(4), temp(0), temp(4), temp(4))},
		{"width", AddHistogram(b, temp(4), temp(4), 0, 0)},
		{"width", AddHistogram(b, temp(4), floats, 0, -1)},
		{"width", AddHistogram(b, temp(4), floats, 0, nan)},
		{"low", AddHistogram(b, temp(4), floats, float32(math.Inf(-1)), 1)},
		{"a", AddMatMul(b, temp(4), temp(4), temp(4), -2, -2, -2)},
		{"a", AddMatMul(b, temp(0), temp(0), temp(0), 1<<32, 1<<32, 0)},
		{"b", AddMatMul(b, temp(4), temp(4), temp(3), 2, 2, 2)},
		{"c", AddMatMul(b, temp(3), temp(4), temp(4), 2, 2, 2)},
		{"patterns", AddSearch(b, matches, temp(1), text, nil)},
		{"patterns", AddSearch(b, matches, temp(1), text, new(Patterns))},
		{"text", AddSearch(b, matches, temp(1), nil, prepared(t, "a"))},
	} {
		var refusal *vkerr.ArgumentError
		require.ErrorAs(t, c.err, &refusal, c.argument)
		require.Equal(t, c.argument, refusal.Name)
	}

	beyond := r.bindingWords + 1
	for i, err := range []error{
		AddSort(b, temp(beyond)),
		AddSortPairs(b, temp(beyond-1), temp(beyond-1)),
		AddCompact(b, temp(beyond), temp(1), temp(beyond), temp(beyond)),
		AddHistogram(b, temp(beyond), temp(4), 0, 1),
		AddMatMul(b, temp(1), temp(beyond), temp(beyond), 1, beyond, 1),
		AddSearch(b, matches, temp(1), resident.Temp[byte](beyond*wordBytes), prepared(t, "a")),
		AddReduce(b, Sum, temp(1), temp(1<<40)),
	} {
		require.ErrorAs(t, err, new(*vkerr.LimitError), "case %d", i)
	}
	require.Zero(t, b.Len())
}

func TestBadBuffersFailTheRun(t *testing.T) {
	r := newRig(t)
	failure := func(add func(*vkcompute.Batch) error) error {
		batch := r.device.NewBatch()
		require.NoError(t, add(batch))
		return batch.Run(t.Context())
	}
	buffer, freed := bufferOf(t, r, make([]uint32, 8)), bufferOf(t, r, []uint32{})
	require.NoError(t, freed.Free())
	require.ErrorAs(t, failure(func(b *vkcompute.Batch) error { return AddSort(b, freed) }), new(*vkerr.HandleError))
	require.ErrorAs(t, failure(func(b *vkcompute.Batch) error { return AddSort(b, buffer.Slice(5, 2)) }), new(*vkerr.RangeError))
}

func TestDataBeyondOneBinding(t *testing.T) {
	r := newRig(t)
	r.bindingWords = 20_000
	data, keep := summable[uint32](seeded(1), 70_001), flags(seeded(2), 70_001, 0.1)
	src, dst, small := bufferOf(t, r, data), bufferOf(t, r, data), bufferOf(t, r, make([]uint32, 256))
	one := small.Slice(0, 1)

	r.runAdded(t, func(b *vkcompute.Batch) error { return AddReduce(b, Sum, one, src) })
	require.Equal(t, []uint32{sumInGo(data)}, contents(t, one))
	r.runAdded(t, func(b *vkcompute.Batch) error { return AddInclusiveScan(b, dst, src) })
	requireSameBits(t, sumsInGo(data)[1:], contents(t, dst))
	r.runAdded(t, func(b *vkcompute.Batch) error { return AddHistogram(b, small, src, 0, 1<<24) })
	requireSameBits(t, histogramInGo(256, data, 0, 1<<24), contents(t, small))
	kept, err := Compact(t.Context(), r.device, data, keep)
	require.NoError(t, err)
	requireSameBits(t, compactInGo(nil, data, keep), kept)
}

func testRecordedKernelsFeedEachOther(t *testing.T) {
	const n = 5000
	r := newRig(t)
	input, output := make([]uint32, n), make([]uint32, n)
	data, kept, count := resident.Temp[uint32](n), resident.Temp[uint32](n), resident.Temp[uint32](1)
	batch := r.device.NewBatch()
	batch.Transfer(resident.Write(data, 0, input))
	require.NoError(t, AddSort(batch, data))
	require.NoError(t, AddCompact(batch, kept, count, data, data))
	require.NoError(t, AddInclusiveScan(batch, kept, kept))
	batch.Transfer(resident.Read(kept, 0, output))
	recording, err := batch.Record()
	require.NoError(t, err)
	defer recording.Close()

	for i, chance := range []float64{0.9, 0.1} {
		copy(input, flags(seeded(uint64(i)), n, chance))
		require.NoError(t, recording.Run(t.Context()))
		sorted, want := slices.Sorted(slices.Values(input)), make([]uint32, n)
		compactInGo(want[:0], sorted, sorted)
		requireSameBits(t, sumsInGo(want)[1:], output)
	}
}

// Races between workgroups show only when many run at once.
func testLargeInputs(t *testing.T) {
	r, n := newRig(t), 20_000_003
	if r.isSoftware() || testing.Short() {
		n = 200_003
	}
	ctx, data := t.Context(), summable[uint32](seeded(1), n)
	require.Equal(t, []uint32{sumInGo(data), slices.Min(data), slices.Max(data)}, reduceAll(t, r, data))

	got := make([]uint32, n)
	require.NoError(t, InclusiveScan(ctx, r.device, got, data))
	requireSameBits(t, sumsInGo(data)[1:], got)

	keep := flags(seeded(2), n, 0.5)
	kept, err := Compact(ctx, r.device, data, keep)
	require.NoError(t, err)
	requireSameBits(t, compactInGo(nil, data, keep), kept)

	counts, want := make([]uint32, 256), make([]uint32, 256)
	for _, x := range data {
		want[x>>24]++
	}
	require.NoError(t, Histogram(ctx, r.device, counts, data, 0, 1<<24))
	requireSameBits(t, want, counts)

	text, patterns := make([]byte, n), []string{"\x01\x02", "\x01\x02\x03", "\x0f\x0f\x0f\x0f"}
	for i, x := range data {
		text[i] = byte(x % 16)
	}
	matches, err := Search(ctx, r.device, text, prepared(t, patterns...))
	require.NoError(t, err)
	requireSameMatches(t, searchInGo(text, patterns), matches)

	n /= 2 // so that the pairs fit the least binding
	keys, order := slices.Clone(data[:n]), indices(n)
	require.NoError(t, SortPairs(ctx, r.device, keys, order))
	for i, from := range order {
		if keys[i] != data[from] || i > 0 && (keys[i-1] > keys[i] || keys[i-1] == keys[i] && order[i-1] >= from) {
			t.Fatalf("pair %d is key %d from index %d, which is out of place", i, keys[i], from)
		}
	}
}
