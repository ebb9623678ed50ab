package results_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

// startRead starts reading n words of 7 from a device with the least staging memory.
func startRead(t *testing.T, gpu *vkcompute.Device, n int) (*readback.Pending, []uint32) {
	temp, into, batch := resident.Temp[uint32](n+1), make([]uint32, n), gpu.NewBatch()
	batch.Transfer(resident.Write(temp, n-1, []uint32{7}), resident.Read(temp, 0, into))
	pending, err := batch.Start(t.Context())
	require.NoError(t, err)
	return pending, into
}

const (
	staged   = 50_000
	streamed = 200_000
)

func open(t *testing.T, gate *vksim.Gate) *vkcompute.Device {
	defer t.Cleanup(gate.Open)
	return gputest.OpenOver(t, []vksim.Layer{gate}, vkcompute.WithStagingLimit(1<<20))
}

func TestOnlyTheOldestResultsMoveAndNoneIsLost(t *testing.T) {
	gpu := open(t, new(vksim.Gate))
	var pendings []*readback.Pending
	var outputs [][]uint32
	for range 5 { // of which three fit
		pending, into := startRead(t, gpu, staged)
		pendings, outputs = append(pendings, pending), append(outputs, into)
	}
	assert.EqualValues(t, 2, gpu.Stats().ResultsMovedToHeap)
	require.NoError(t, errors.Join(readback.WaitAll(t.Context(), pendings[2:]...)...))
	assert.Zero(t, gpu.Stats().PoolBytesInUse)
	require.NoError(t, errors.Join(readback.WaitAll(t.Context(), pendings[:2]...)...))
	for _, into := range outputs {
		assert.EqualValues(t, 7, into[staged-1])
	}
}

func TestALargeResultMovesToTheHeapBeforeItIsReady(t *testing.T) {
	gpu := open(t, new(vksim.Gate))
	pending, into := startRead(t, gpu, streamed)
	<-pending.Done()
	assert.EqualValues(t, 1, gpu.Stats().ResultsMovedToHeap)
	assert.Zero(t, gpu.Stats().PoolBytesInUse)
	assert.Zero(t, into[streamed-1], "only an await writes")
	require.NoError(t, pending.Wait(t.Context()))
	assert.EqualValues(t, 7, into[streamed-1])
}

func TestADiscardedResultIsNotFetched(t *testing.T) {
	var gate vksim.Gate
	gpu := open(t, &gate)
	gate.Shut()
	pending, _ := startRead(t, gpu, streamed)
	pending.Discard()
	gate.Open()
	require.NoError(t, gpu.Flush(t.Context()))
	s := gpu.Stats()
	assert.Equal(t, []uint64{1, 0, 0}, []uint64{s.Submits, s.ResultsMovedToHeap, s.PoolBytesInUse})
}

func TestLossMakesALargeResultReady(t *testing.T) {
	var gate vksim.Gate
	gpu := open(t, &gate)
	gate.Shut()
	pending, _ := startRead(t, gpu, streamed)
	gpu.MarkLost("test")
	assert.True(t, pending.Ready())
	<-pending.Done()
	assert.ErrorIs(t, pending.Wait(t.Context()), vkerr.ErrDeviceLost)
}
