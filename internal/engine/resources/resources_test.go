package resources

import (
	"math"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

func mappedBuffer(t *testing.T, timeout time.Duration) (*Buffer, *Census) {
	vulkan, err := vk.Open(vk.Config{})
	require.NoError(t, err)
	d, census := device.New(vulkan, timeout, nil), new(Census)
	t.Cleanup(vulkan.Close)
	t.Cleanup(d.Allocator.Close)
	b, err := New(d, 1024, memory.Host)
	require.NoError(t, err)
	require.NoError(t, b.Allocate(census))
	return b, census
}

func TestAPinKeepsAFreedBuffersMemory(t *testing.T) {
	b, census := mappedBuffer(t, time.Minute)
	require.NoError(t, b.Pin())
	require.NoError(t, b.Whole().Free())
	assert.ErrorIs(t, b.UsableOn(b.device.Generation), vkerr.ErrClosed)
	assert.EqualValues(t, 1024, census.Bytes.Load())
	b.Unpin()
	assert.Zero(t, census.Bytes.Load())
	assert.ErrorIs(t, b.Pin(), vkerr.ErrClosed)
}

func TestOverlappingAccessesExcludeEachOther(t *testing.T) {
	b, _ := mappedBuffer(t, time.Minute)
	b.memory.Bytes()[0] = 0
	var group sync.WaitGroup
	for i := range int64(8) {
		group.Go(func() {
			for range 25 {
				assert.NoError(t, b.Whole().Part(0, 1+100*i, nil).Access(t.Context(), func(data []byte) error {
					seen := data[0]
					runtime.Gosched()
					data[0] = seen + 1
					return nil
				}))
			}
		})
	}
	group.Wait()
	assert.EqualValues(t, 200, b.memory.Bytes()[0])
}

func TestAnAccessThatTimesOutSaysWhatItWaitedForAndLetsJobsInAgain(t *testing.T) {
	b, _ := mappedBuffer(t, time.Millisecond)
	access := func() error { return b.Whole().Access(t.Context(), func([]byte) error { return nil }) }
	require.NoError(t, b.BeginJob())
	assert.ErrorContains(t, access(), "waiting for the device")
	require.NoError(t, b.BeginJob())
	b.EndJob()
	b.EndJob()
	require.NoError(t, b.Whole().Access(t.Context(), func([]byte) error {
		other := make(chan error)
		go func() { other <- access() }()
		assert.ErrorContains(t, <-other, "waiting for another Access")
		return nil
	}))
}

func TestAPartOutsideItsViewFailsAtEveryUse(t *testing.T) {
	part := NewTemp(100, nil).Part(10, 50, nil)
	assert.Equal(t, []uint64{15, 5}, []uint64{part.Part(5, 10, nil).Offset(), part.Part(5, 10, nil).Size()})
	for _, bounds := range [][2]int64{{-1, 5}, {6, 5}, {0, 41}, {0, math.MaxInt64}} {
		assert.ErrorAs(t, part.Part(bounds[0], bounds[1], nil).Part(0, 0, nil).Check(), new(*vkerr.RangeError))
	}
}
