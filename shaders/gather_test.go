package shaders

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

func gatherInGo[T any](dst, src []T, indices []uint32, rowLength int) {
	for i, index := range indices {
		copy(dst[i*rowLength:][:rowLength], src[int(index)*rowLength:])
	}
}

func scatterInGo[T any](dst, src []T, indices []uint32, rowLength int) {
	for i, index := range indices {
		copy(dst[int(index)*rowLength:][:rowLength], src[i*rowLength:])
	}
}

func foldInGo[T Scalar](op Op, a, b T) T {
	return [...]T{Sum: a + b, Min: min(a, b), Max: max(a, b)}[op]
}

func scatterReduceInGo[T Scalar](op Op, dst, src []T, indices []uint32, rowLength int) {
	for i, x := range src {
		at := int(indices[i/rowLength])*rowLength + i%rowLength
		dst[at] = foldInGo(op, dst[at], x)
	}
}

func randomBytes[T any](random *rand.Rand, n int) []T {
	data := make([]T, n)
	raw := rawbytes.Of(data)
	for i := range raw {
		raw[i] = byte(random.Uint32())
	}
	return data
}

func randomIndices(random *rand.Rand, n, rows int) []uint32 {
	return generate(n, func() uint32 { return random.Uint32N(uint32(rows)) })
}

func drawIndices(t *rapid.T, random *rand.Rand) (indices []uint32, rows, rowLength int) {
	rows, rowLength = rapid.SampledFrom([]int{1, 3, 50, 1001}).Draw(t, "rows"), rapid.SampledFrom([]int{1, 2, 3, 4, 8, 13, 0}).Draw(t, "rowLength")
	return randomIndices(random, drawLength(t, 256), rows), rows, rowLength
}

func TestGatherAndScatterMatchGo(t *testing.T) {
	forTypes(t, testMoves[vkcompute.Float16], testMoves[[3]byte], testMoves[uint64])
}

func testMoves[T comparable](t *testing.T, r rig) {
	check(t, func(t *rapid.T, random *rand.Rand) {
		indices, rows, rowLength := drawIndices(t, random)
		dstLen, srcLen, inGo, onSlices, onBuffers := len(indices)*rowLength, rows*rowLength, gatherInGo[T], Gather[T], AddGather[T]
		if rapid.Bool().Draw(t, "scatter") {
			dstLen, srcLen, inGo, onSlices, onBuffers = srcLen, dstLen, scatterInGo[T], Scatter[T], AddScatter[T]
		}
		excess := rapid.IntRange(0, 5).Draw(t, "excess")
		got, src := randomBytes[T](random, dstLen+excess), randomBytes[T](random, srcLen+excess)
		want := slices.Clone(got)
		inGo(want, src, indices, rowLength)
		if excess == 0 {
			require.NoError(t, onSlices(t.Context(), r.device, got, src, indices, rowLength))
		} else {
			batch := r.device.NewBatch()
			dst := sent(batch, got)
			require.NoError(t, onBuffers(batch, dst, sent(batch, src), sent(batch, indices), rowLength))
			batch.Transfer(resident.Read(dst, 0, got))
			require.NoError(t, batch.Run(t.Context()))
		}
		require.True(t, slices.Equal(want, got))
	})
}

// sent gives a temporary copy of data.
func sent[T any](batch *vkcompute.Batch, data []T) *resident.Buffer[T] {
	b := resident.Temp[T](len(data))
	batch.Transfer(resident.Replace(b, data))
	return b
}

func TestScatterReduceMatchesGo(t *testing.T) {
	forTypes(t, testScatterReduce[float32], testScatterReduce[int32], testScatterReduce[int64], testScatterReduce[uint32], testScatterReduce[float64])
}

// foldable gives data for which an Op has one right result.
func foldable[T Scalar](op Op, random *rand.Rand, n int) []T {
	if op == Sum {
		return summable[T](random, n)
	}
	return anyBits[T](random, n)
}

func testScatterReduce[T Scalar](t *testing.T, r rig) {
	check(t, func(t *rapid.T, random *rand.Rand) {
		op := rapid.SampledFrom(opsFor[T](r)).Draw(t, "op")
		indices, rows, rowLength := drawIndices(t, random)
		got, src := foldable[T](op, random, rows*rowLength), foldable[T](op, random, len(indices)*rowLength)
		want := slices.Clone(got)
		scatterReduceInGo(op, want, src, indices, rowLength)
		require.NoError(t, ScatterReduce(t.Context(), r.device, op, got, src, indices, rowLength))
		requireSameFolds(t, want, got)
	})
}

// Rows that go to one place compete only when many workgroups run at once.
func TestLargeScattersAreRepeatable(t *testing.T) {
	r, n, random := newRig(t), 10_000_003, seeded(1)
	if r.isSoftware() || testing.Short() {
		n = 50_003
	}
	const rows = 1001
	ctx, indices, src := t.Context(), randomIndices(random, n, rows), generate(n, random.Float32)
	want, got := make([]float32, rows), make([]float32, rows)
	scatterInGo(want, src, indices, 1)
	require.NoError(t, Scatter(ctx, r.device, got, src, indices, 1))
	requireSameBits(t, want, got)

	exact, first, again := make([]float64, rows), make([]float32, rows), make([]float32, rows)
	for i, index := range indices {
		exact[index] += float64(src[i])
	}
	require.NoError(t, ScatterReduce(ctx, r.device, Sum, first, src, indices, 1))
	require.NoError(t, ScatterReduce(ctx, r.device, Sum, again, src, indices, 1))
	requireSameBits(t, first, again)
	for i := range exact {
		require.InEpsilon(t, exact[i], first[i], 1e-6)
	}

	gathered := make([]float32, n)
	gatherInGo(src, first, indices, 1)
	require.NoError(t, Gather(ctx, r.device, gathered, first, indices, 1))
	requireSameBits(t, src, gathered)
}

func TestAnIndexPastTheLastRowIsAnError(t *testing.T) {
	r, bad := newRig(t), []uint32{0, 3, 4, 1}
	err := Gather(t.Context(), r.device, make([]int32, 4), make([]int32, 4), bad, 1)
	require.ErrorContains(t, err, "element 2 is 4, and src has 4 rows")
	err = ScatterReduce(t.Context(), r.device, Sum, make([]int32, 4), make([]int32, 4), bad, 1)
	require.ErrorContains(t, err, "element 2 is 4, and dst has 4 rows")

	bytes, floats, indices := resident.Temp[byte], resident.Temp[float32], bufferOf(t, r, bad)
	for name, call := range map[string]func(*vkcompute.Batch) error{
		"gather":         func(b *vkcompute.Batch) error { return AddGather(b, floats(8), floats(9), indices, 2) },
		"gather bytes":   func(b *vkcompute.Batch) error { return AddGather(b, bytes(4), bytes(4), indices, 1) },
		"scatter":        func(b *vkcompute.Batch) error { return AddScatter(b, floats(4), floats(4), indices, 1) },
		"scatter floats": func(b *vkcompute.Batch) error { return AddScatterReduce(b, Sum, floats(4), floats(4), indices, 1) },
		"scatter integers": func(b *vkcompute.Batch) error {
			return AddScatterReduce(b, Sum, wordsOf(floats(4)), indices, indices, 1)
		},
	} {
		batch := r.device.NewBatch()
		require.NoError(t, call(batch), name)
		var trap *trapsidecar.Error
		require.ErrorAs(t, batch.Run(t.Context()), &trap, name)
		require.Contains(t, trap.Tag, "past the last row", name)
		require.EqualValues(t, 2, trap.Address, name)
	}
}

func TestGatherAndScatterRefuseMistakes(t *testing.T) {
	r := newRig(t)
	b, ctx, temp, four := r.device.NewBatch(), t.Context(), resident.Temp[uint32], make([]uint32, 4)
	requireRefusals(t, []refusedCall{
		{"rowLength", AddGather(b, temp(4), temp(4), temp(4), -1)},
		{"rowLength", Scatter(ctx, r.device, four, four, four, -1)},
		{"indices", AddGather(b, temp(4), temp(4), nil, 1)},
		{"dst", AddGather(b, temp(7), temp(4), temp(4), 2)},
		{"dst", Gather(ctx, r.device, four, four, four[:3], 1)},
		{"src", AddGather(b, temp(8), temp(1), temp(4), 2)},
		{"src", Gather(ctx, r.device, four[:3], four, four[:1], 3)},
		{"src", AddScatter(b, temp(4), temp(3), temp(4), 1)},
		{"dst", AddScatter(b, temp(0), temp(4), temp(4), 1)},
		{"op", AddScatterReduce(b, Max+1, temp(4), temp(4), temp(4), 1)},
	})
	beyond, floats := r.bindingWords+1, resident.Temp[float32]
	for i, err := range []error{
		AddGather(b, temp(4), temp(beyond), temp(4), 1),
		AddGather(b, temp(beyond), temp(beyond), temp(1), beyond),
		AddGather(b, temp(4), temp(4), temp(4), 1<<62),
		AddScatter(b, resident.Temp[byte](beyond), resident.Temp[byte](4), temp(4), 1),
		AddScatterReduce(b, Sum, floats(4), floats(beyond), temp(beyond/2+1), 1),
	} {
		require.ErrorAs(t, err, new(*vkerr.LimitError), "case %d", i)
	}
	require.Zero(t, b.Len())

	require.ErrorContains(t, Gather(ctx, r.device, make([]*int, 1), make([]*int, 1), four[:1], 1), "pointer")
	same := bufferOf(t, r, four)
	require.NoError(t, AddScatter(b, same, same, temp(4), 1))
	require.ErrorContains(t, b.Run(ctx), "shares memory")
}

// refusedCall is the outcome of a call with a mistake in the named argument.
type refusedCall struct {
	argument string
	err      error
}

func requireRefusals(t *testing.T, calls []refusedCall) {
	t.Helper()
	for i, c := range calls {
		var refusal *vkerr.ArgumentError
		require.ErrorAs(t, c.err, &refusal, "case %d", i)
		require.Equal(t, c.argument, refusal.Name, "case %d", i)
	}
}

func gatherWithoutRaces(t *testing.T, r rig) {
	const rows = 301
	ctx, random := t.Context(), seeded(1)
	indices := randomIndices(random, 1000, rows)
	for _, rowLength := range []int{3, 4} {
		table, listed := make([]byte, rows*rowLength), randomBytes[byte](random, len(indices)*rowLength)
		want := slices.Clone(table)
		scatterInGo(want, listed, indices, rowLength)
		require.NoError(t, Scatter(ctx, r.device, table, listed, indices, rowLength))
		require.Equal(t, want, table)
		want = slices.Clone(listed)
		gatherInGo(want, table, indices, rowLength)
		require.NoError(t, Gather(ctx, r.device, listed, table, indices, rowLength))
		require.Equal(t, want, listed)
	}
	want, got, src := make([]float32, rows), make([]float32, rows), summable[float32](random, len(indices))
	scatterReduceInGo(Sum, want, src, indices, 1)
	require.NoError(t, ScatterReduce(ctx, r.device, Sum, got, src, indices, 1))
	requireSameBits(t, want, got)
}

func gatherCalls(_ rig, b *vkcompute.Batch) error {
	return errors.Join(AddGather(b, temp[byte](), temp[byte](), temp[uint32](), 1), AddScatter(b, temp[byte](), temp[byte](), temp[uint32](), 1),
		AddScatterReduce(b, Min, temp[int32](), temp[int32](), temp[uint32](), 1), AddScatterReduce(b, Min, temp[float64](), temp[float64](), temp[uint32](), 1))
}

// BenchmarkGather looks up n elements in rows of 256, at random.
func BenchmarkGather(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		const rowLength = 256
		table, rows, indices := b.randomWords(), make([]uint32, b.n), randomIndices(seeded(2), b.n/rowLength, b.n/rowLength)
		dst, src, indexBuffer := benchBuffer(b, rows), benchBuffer(b, table), benchBuffer(b, indices)
		b.inGo(8*b.n, func() { gatherInGo(rows, table, indices, rowLength) })
		b.onBuffers(8*b.n, func(batch *vkcompute.Batch) error { return AddGather(batch, dst, src, indexBuffer, rowLength) })
	})
}

func BenchmarkScatter(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		data, table, indices := b.randomWords(), make([]uint32, b.n), randomIndices(seeded(2), b.n, b.n)
		dst, src, indexBuffer := benchBuffer(b, table), benchBuffer(b, data), benchBuffer(b, indices)
		b.inGo(12*b.n, func() { scatterInGo(table, data, indices, 1) })
		b.onBuffers(12*b.n, func(batch *vkcompute.Batch) error { return AddScatter(batch, dst, src, indexBuffer, 1) })
	})
}

// BenchmarkScatterReduce adds floats, 16 to each place on average.
func BenchmarkScatterReduce(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		data, sums, indices := generate(b.n, seeded(1).Float32), make([]float32, b.n/16), randomIndices(seeded(2), b.n, b.n/16)
		dst, src, indexBuffer := benchBuffer(b, sums), benchBuffer(b, data), benchBuffer(b, indices)
		b.inGo(8*b.n, func() {
			for i, index := range indices {
				sums[index] += data[i]
			}
		})
		b.onBuffers(8*b.n, func(batch *vkcompute.Batch) error { return AddScatterReduce(batch, Sum, dst, src, indexBuffer, 1) })
	})
}
