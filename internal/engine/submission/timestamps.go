package submission

import (
	"time"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/profiling"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// makeRoomForTimestamps may replace the frame's query pool, so it comes before encoding.
func (f *frame) makeRoomForTimestamps(dev *device.Device, count uint32) error {
	if int(count) <= len(f.ticks) {
		return nil
	}
	var pool vk.QueryPool
	info := vk.QueryPoolCreateInfo{SType: vk.StructureTypeQueryPoolCreateInfo, QueryType: vk.QueryTypeTimestamp, QueryCount: max(count, plan.MaxTimestamps)}
	if err := dev.Check("vkCreateQueryPool", dev.Table.CreateQueryPool(dev.Vulkan.Device, &info, &pool)); err != nil {
		return err
	}
	if f.queries != 0 {
		dev.Table.DestroyQueryPool(dev.Vulkan.Device, f.queries)
	}
	f.queries, f.ticks = pool, make([]uint64, info.QueryCount)
	return nil
}

// readTicks comes after the fence.
func (f *frame) readTicks(dev *device.Device, timestamps uint32) ([]uint64, error) {
	ticks := f.ticks[:timestamps]
	return ticks, dev.Check("vkGetQueryPoolResults", dev.Table.GetQueryPoolResults(dev.Vulkan.Device, f.queries, 0, ticks, vk.QueryResult64))
}

// deviceTime adds up the intervals between pairs of timestamps.
func (f *frame) deviceTime(dev *device.Device, timestamps uint32) (total time.Duration, err error) {
	ticks, err := f.readTicks(dev, timestamps)
	if err != nil {
		return 0, err
	}
	for i := 0; i < len(ticks); i += 2 {
		interval := profiling.Between(&dev.Adapter.Limits, ticks[i], ticks[i+1])
		if interval < 0 {
			return 0, backwardClockError()
		}
		total += interval
	}
	return total, nil
}

func backwardClockError() error {
	return &vkerr.Error{Code: vkerr.CodeDispatchFailed, Message: "the device's clock says that the work ended before it began",
		Fix: "run it without timing, or update the driver"}
}

func alignerFor(dev *device.Device) profiling.Aligner {
	return profiling.Aligner{Limits: &dev.Adapter.Limits, ReadClock: func() (uint64, bool) {
		tick, result := dev.Table.GetCalibratedTimestampsEXT(dev.Vulkan.Device)
		return tick, result == vk.Success
	}}
}
