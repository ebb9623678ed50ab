package profiling

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/clock"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/vk"
)

var narrowClock = vk.Limits{TimestampValidBits: 36, TimestampPeriod: 2}

func TestBetweenWrapsAtTheValidBits(t *testing.T) {
	assert.Equal(t, 30*time.Nanosecond, Between(&narrowClock, 1<<36-5, 1<<40|10))
	assert.Equal(t, -30*time.Nanosecond, Between(&narrowClock, 10, 1<<36-5))
	assert.Negative(t, Between(&vk.Limits{TimestampValidBits: 64, TimestampPeriod: 0.25}, 1, 0))
}

func TestWithoutCalibrationJobsStayBetweenSubmitAndFence(t *testing.T) {
	a := Aligner{Limits: &narrowClock, ReadClock: func() (uint64, bool) { return 0, false }}
	for _, job := range []struct {
		why              string
		tick             uint64
		sent, seen, want clock.Instant
	}{
		{"the first starts as it is sent", 500, 1000, 2000, 1000},
		{"the next follows by the device's clock", 700, 1000, 2000, 1400},
		{"none starts before it is sent", 1000, 2500, 4000, 2500},
		{"which has moved the estimate", 1100, 2500, 4000, 2700},
		{"none ends after it is seen to", 9000, 5000, 6000, 5900},
	} {
		start, estimated := a.Place(job.tick, 100, job.sent, job.seen)
		assert.Equal(t, job.want, start, job.why)
		assert.True(t, estimated)
	}
}

func TestCalibrationPlacesAJobByTheDevicesClock(t *testing.T) {
	const hour = clock.Instant(time.Hour)
	limits := vk.Limits{TimestampValidBits: 64, TimestampPeriod: 1}
	a := Aligner{Limits: &limits, ReadClock: func() (uint64, bool) { return uint64(10 * hour), true }}
	before := clock.Now()
	a.lastEnd = before - 5*hour
	start, estimated := a.Place(uint64(9*hour), time.Second, before-3*hour, before)
	assert.False(t, estimated)
	assert.GreaterOrEqual(t, start, before-hour)
	assert.LessOrEqual(t, start, clock.Now()-hour)
}

func TestMemoryIsBoundedAndTotalsStayTrue(t *testing.T) {
	const steps, runs = mostRows + 10, mostSpans/mostRows + 1
	segments, took := make([]plan.Segment, steps), make([]time.Duration, steps)
	for i := range segments {
		segments[i].Step, took[i] = int32(i), 3
	}
	r := NewRecorder("test", true)
	for range runs {
		r.NewJob().Ran(segments, Times{Took: took})
	}
	require.NoError(t, r.Stop())
	r.NewJob().Ran(segments[:1], Times{Took: took})
	require.Len(t, r.Rows(), mostRows+1)
	assert.EqualValues(t, runs*3, r.Rows()[0].Time)
	assert.Equal(t, overflowLabel, r.Rows()[mostRows].Origin.Label)
	assert.EqualValues(t, 10*runs*3, r.Rows()[mostRows].Time)
	require.Len(t, r.spans, mostSpans)

	r.spans = r.spans[:1] // which is quicker to write
	var trace strings.Builder
	require.NoError(t, r.WriteTrace(&trace))
	assert.Contains(t, trace.String(), "65586 later events were dropped")
}
