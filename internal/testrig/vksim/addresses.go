package vksim

import (
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/vk"
)

// Reach is a range that a dispatch touches through its address.
type Reach struct {
	Address, Size uint64
	Write         bool
}

// watchAddresses learns where the buffers lie, and the push constants from which Hardware.Reaches tells what is touched.
func (w *queueWatcher) watchAddresses(t *vk.Table) {
	inner := *t
	t.GetBufferDeviceAddress = func(d vk.Device, info *vk.BufferDeviceAddressInfo) uint64 {
		address := inner.GetBufferDeviceAddress(d, info)
		var needs vk.MemoryRequirements
		inner.GetBufferMemoryRequirements(d, info.Buffer, &needs)
		w.locked(func() { w.buffers[info.Buffer].address, w.buffers[info.Buffer].size = address, needs.Size })
		return address
	}
	if w.reaches == nil {
		return
	}
	t.CmdPushConstants = func(commands vk.CommandBuffer, layout vk.PipelineLayout, stages vk.ShaderStageFlags, offset uint32, values []byte) {
		w.record(commands, func(r *recording) { r.reached = w.reaches(slices.Clone(values)) })
		inner.CmdPushConstants(commands, layout, stages, offset, values)
	}
}

// touchReached adds the accesses of the dispatch in hand. They are matched with buffers only when they are submitted.
func (r *recording) touchReached() {
	for _, reach := range r.reached {
		kind := shaderRead
		if reach.Write {
			kind = shaderWrite
		}
		r.events = append(r.events, event{byAddress: true, access: access{kind: kind, start: reach.Address, end: reach.Address + reach.Size}})
	}
	r.reached = nil
}

// locate turns an access by address into one of a buffer, or reports that no buffer holds it.
func (w *queueWatcher) locate(e *event) bool {
	for handle, b := range w.buffers {
		if b.address <= e.access.start && e.access.end <= b.address+b.size {
			e.buffer, e.access.start, e.access.end = handle, e.access.start-b.address, e.access.end-b.address
			return true
		}
	}
	w.report(fmt.Sprintf("submitted work reaches the addresses %#x to %#x, which lie in no buffer", e.access.start, e.access.end))
	return false
}
