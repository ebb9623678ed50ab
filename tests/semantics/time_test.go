package semantics

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// clock is a layer that replaces the device's timestamps, and logs the commands between them.
type clock struct {
	// ticks gives the nth timestamp of a submission.
	ticks func(n int) uint64
	log   commandLog
}

func (c *clock) Wrap(table *vk.Table) {
	c.log.Wrap(table)
	inner := *table
	table.GetQueryPoolResults = func(device vk.Device, pool vk.QueryPool, first uint32, out []uint64, flags vk.QueryResultFlags) vk.Result {
		result := inner.GetQueryPoolResults(device, pool, first, out, flags)
		for i := range out {
			out[i] = c.ticks(i)
		}
		return result
	}
}

func (r rig) timed(options ...vkc.BatchOption) (readback.Timing, error) {
	data := ramp(10)
	batch := r.device.NewBatch(options...)
	batch.Dispatch(r.kernel(affineSource), once.Times(2), vkc.In("src", data).Place(vkc.OnDevice), vkc.Out("dst", zeros(100)).Place(vkc.OnDevice))
	pending := r.started(batch.Start(r.ctx))
	assert.Zero(r, pending.Timing())
	err := pending.Wait(r.ctx)
	return pending.Timing(), err
}

func (r rig) needsClock() {
	if !r.device.Adapter().Features.Timestamps {
		r.Skip("the device has no timestamps")
	}
}

func TestOnlyATimedBatchHasDeviceTime(t *testing.T) {
	onEveryPath(t, func(r rig) {
		timing, err := r.timed()
		require.NoError(r, err)
		assert.False(r, timing.HasDevice)
		assert.Zero(r, timing.Device)

		timing, err = r.timed(vkc.WithTiming())
		require.NoError(r, err)
		assert.Equal(r, r.device.Adapter().Features.Timestamps, timing.HasDevice)
	})
}

func TestWallTimeHoldsTheEnqueueAndTheWait(t *testing.T) {
	const pause = 20 * time.Millisecond // above the tick of any host's clock
	r := sharedRig(t, unified)
	slowSubmit := func() {
		time.Sleep(pause)
		time.AfterFunc(pause, r.gate.Open)
	}
	r.gate.Shut()
	r.afterSubmit.Store(&slowSubmit)
	defer r.afterSubmit.Store(nil)
	timing, err := r.timed()
	require.NoError(t, err)
	assert.GreaterOrEqual(t, timing.Enqueue, pause)
	assert.GreaterOrEqual(t, timing.Wall, 2*pause)
	assert.GreaterOrEqual(t, timing.Wall, timing.Enqueue+timing.Wait)
}

func TestDeviceTimeIsTheKernelsByTheDevicesClock(t *testing.T) {
	c := &clock{ticks: func(n int) uint64 { return 500 + 7000*uint64(n) }}
	r := ownRig(t, discrete, []vksim.Layer{c})
	r.needsClock()
	timing, err := r.timed(vkc.WithTiming())
	require.NoError(t, err)
	assert.Equal(t, time.Duration(math.Round(7000*float64(r.device.Adapter().Limits.TimestampPeriod))), timing.Device)
	assert.Equal(t, "copy fill timestamp dispatch dispatch timestamp copy", strings.Join(strings.Fields(strings.ReplaceAll(c.log.take(), "barrier", "")), " "))

	c.ticks = func(n int) uint64 { return 500 - uint64(n) }
	timing, err = r.timed(vkc.WithTiming())
	assert.Equal(t, vkerr.CodeDispatchFailed, errorAs[*vkerr.Error](t, err).Code)
	assert.Zero(t, timing)
}

func TestManyRunsOfKernelsFitTheQueries(t *testing.T) {
	r := sharedRig(t, discrete)
	r.needsClock()
	a, b, batch := buffer(r, ramp(10)), buffer(r, zeros(10)), r.device.NewBatch(vkc.WithTiming())
	for range 70 {
		batch.Dispatch(r.kernel(bumpSource), once, vkc.Resident("data", a))
		batch.Transfer(resident.Copy(b, a))
	}
	recording := r.record(batch)
	for range 2 {
		pending := r.started(recording.Start(r.ctx))
		require.NoError(t, pending.Wait(r.ctx))
		assert.True(t, pending.Timing().HasDevice)
	}
	assert.Equal(t, affine(ramp(10), 140), download(r, b))
}

func TestADeviceWithoutAClockRunsAndReportsNoTime(t *testing.T) {
	noClock := vksim.LayerFunc(func(table *vk.Table) {
		inner := table.GetPhysicalDeviceQueueFamilyProperties
		table.GetPhysicalDeviceQueueFamilyProperties = func(physical vk.PhysicalDevice) []vk.QueueFamilyProperties {
			families := inner(physical)
			for i := range families {
				families[i].TimestampValidBits = 0
			}
			return families
		}
	})
	r := ownRig(t, unified, []vksim.Layer{noClock})
	timing, err := r.timed(vkc.WithTiming())
	require.NoError(t, err)
	assert.False(t, timing.HasDevice)
	assert.Zero(t, timing.Device)
}
