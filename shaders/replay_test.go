package shaders

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// received gives a slice that each run of the batch fills.
func received[T any](batch *vkcompute.Batch, b *resident.Buffer[T]) []T {
	data := make([]T, b.Len())
	batch.Transfer(resident.Read(b, 0, data))
	return data
}

// The scratch memory of a replay holds what the last run left, which fits other segments, runs and indices.
func testAReplayOwesNothingToTheLastRun(t *testing.T) {
	r := newSortRig(t)
	const n, rows = 9001, 50
	keys, values, offsets := make([]uint32, n), make([]float32, n), make([]uint32, 5)
	order, sorted, runKeys, count := resident.Temp[uint32](n), resident.Temp[uint32](n), resident.Temp[uint32](n), resident.Temp[uint32](1)
	moved, runSums, rowSums := resident.Temp[float32](n), resident.Temp[float32](n), resident.Temp[float32](rows)
	batch := r.device.NewBatch()
	keyBuffer, valueBuffer := sent(batch, keys), sent(batch, values)
	require.NoError(t, errors.Join(
		AddArgSort(batch, order, sorted, keyBuffer, SortOptions{ResidentOffsets: sent(batch, offsets)}),
		AddScatter(batch, moved, valueBuffer, keyBuffer, 1),
		AddReduceByKey(batch, Sum, runKeys, runSums, count, sorted, valueBuffer),
		AddScatterReduce(batch, Sum, rowSums, valueBuffer, keyBuffer, 1)))
	gotOrder, gotMoved, gotKeys, gotSums := received(batch, order), received(batch, moved), received(batch, runKeys), received(batch, runSums)
	gotCount, gotRows := received(batch, count), received(batch, rowSums)
	recording, err := batch.Record()
	require.NoError(t, err)
	defer recording.Close()

	for i, lengths := range [][]int{{4000, 1, 5000, 0}, {0, 0, 0, n}, {70, 3, n - 153, 80}} {
		random := seeded(uint64(i))
		copy(keys, randomIndices(random, n, []int{rows, 1, 7}[i]))
		copy(values, summable[float32](random, n))
		copy(offsets, offsetsOf(lengths...))
		require.NoError(t, recording.Run(t.Context()))

		origins, inSegment := argsortInGo(keys, offsets, false)
		requireSameBits(t, inSegment, gotOrder)
		wantKeys, wantSums := reduceByKeyInGo(Sum, permuted(keys, origins), values)
		require.EqualValues(t, len(wantKeys), gotCount[0])
		requireSameBits(t, slices.Concat(wantKeys, make([]uint32, n-len(wantKeys))), gotKeys)
		requireSameBits(t, slices.Concat(wantSums, make([]float32, n-len(wantKeys))), gotSums)
		wantMoved, wantRows := make([]float32, n), make([]float32, rows)
		scatterInGo(wantMoved, values, keys, 1)
		requireSameBits(t, wantMoved, gotMoved)
		scatterReduceInGo(Sum, wantRows, values, keys, 1)
		requireSameBits(t, wantRows, gotRows)
	}
}
