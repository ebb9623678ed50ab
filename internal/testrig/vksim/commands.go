package vksim

import (
	"sync"
	"unsafe"

	"github.com/vkcompute/vkcompute/vk"
)

// queueWatcher notes what each recorded command touches, and plays that on a timeline when it is submitted.
// The host's accesses show only as flushes and invalidations, so only non-coherent memory has them checked.
type queueWatcher struct {
	report  func(message string)
	reaches func(pushConstants []byte) []Reach

	mu         sync.Mutex
	timeline   timeline
	fences     map[vk.Fence]uint64 // the time at which each was submitted
	buffers    map[vk.Buffer]*watchedBuffer
	views      map[vk.BufferView]vk.DescriptorBufferInfo
	images     map[vk.Image]*watchedImage
	imageViews map[vk.ImageView]imagePart
	modules    map[vk.ShaderModule]map[slot]bool
	pipelines  map[vk.Pipeline]map[slot]bool // the slots that each writes
	sets       map[vk.DescriptorSet][]descriptor
	setPools   map[vk.DescriptorPool][]vk.DescriptorSet
	recorded   map[vk.CommandBuffer]*recording
}

type watchedBuffer struct {
	memory  vk.DeviceMemory
	offset  uint64
	history []access
	// These two are 0 until the buffer's address is asked for.
	address, size uint64
}

type descriptor struct {
	slot    slot
	uniform bool
	vk.DescriptorBufferInfo
	// texture takes the place of the buffer. A sampler has neither.
	texture imagePart
}

type recording struct {
	writes  map[slot]bool
	bound   []descriptor
	reached []Reach // by the next dispatch
	events  []event
}

// An event is a barrier, or else one access of a command.
type event struct {
	barrier barrier
	buffer  vk.Buffer
	image   vk.Image
	access  access
	first   bool // of its command
	// byAddress says that the access has addresses in place of a buffer and offsets.
	byAddress bool
}

func watchQueue(t *vk.Table, reaches func([]byte) []Reach, report func(string)) {
	w := &queueWatcher{
		report: report, reaches: reaches, fences: map[vk.Fence]uint64{}, buffers: map[vk.Buffer]*watchedBuffer{},
		modules: map[vk.ShaderModule]map[slot]bool{}, pipelines: map[vk.Pipeline]map[slot]bool{},
		sets: map[vk.DescriptorSet][]descriptor{}, setPools: map[vk.DescriptorPool][]vk.DescriptorSet{},
		views: map[vk.BufferView]vk.DescriptorBufferInfo{}, recorded: map[vk.CommandBuffer]*recording{},
		images: map[vk.Image]*watchedImage{}, imageViews: map[vk.ImageView]imagePart{},
	}
	w.watchObjects(t)
	w.watchDescriptors(t)
	w.watchCommands(t)
	w.watchImages(t)
	w.watchAddresses(t)
	w.watchSubmits(t)
}

func (w *queueWatcher) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *queueWatcher) watchObjects(t *vk.Table) {
	inner := *t
	t.BindBufferMemory = func(d vk.Device, buffer vk.Buffer, memory vk.DeviceMemory, offset uint64) vk.Result {
		w.locked(func() { w.buffers[buffer] = &watchedBuffer{memory: memory, offset: offset} })
		return inner.BindBufferMemory(d, buffer, memory, offset)
	}
	t.DestroyBuffer = func(d vk.Device, buffer vk.Buffer) {
		w.locked(func() { delete(w.buffers, buffer) })
		inner.DestroyBuffer(d, buffer)
	}
	t.CreateBufferView = func(d vk.Device, info *vk.BufferViewCreateInfo, out *vk.BufferView) vk.Result {
		r := inner.CreateBufferView(d, info, out)
		w.locked(func() {
			w.views[*out] = vk.DescriptorBufferInfo{Buffer: info.Buffer, Offset: info.Offset, Range: info.Range}
		})
		return r
	}
	t.DestroyBufferView = func(d vk.Device, view vk.BufferView) {
		w.locked(func() { delete(w.views, view) })
		inner.DestroyBufferView(d, view)
	}
	t.CreateShaderModule = func(d vk.Device, info *vk.ShaderModuleCreateInfo, out *vk.ShaderModule) vk.Result {
		r := inner.CreateShaderModule(d, info, out)
		w.locked(func() { w.modules[*out] = inspectShader(unsafe.Slice(info.PCode, info.CodeSize/4)).writes })
		return r
	}
	t.DestroyShaderModule = func(d vk.Device, module vk.ShaderModule) {
		w.locked(func() { delete(w.modules, module) })
		inner.DestroyShaderModule(d, module)
	}
	t.CreateComputePipelines = func(d vk.Device, cache vk.PipelineCache, infos []vk.ComputePipelineCreateInfo, out []vk.Pipeline) vk.Result {
		r := inner.CreateComputePipelines(d, cache, infos, out)
		for i := range infos {
			w.locked(func() { w.pipelines[out[i]] = w.modules[infos[i].Stage.Module] })
		}
		return r
	}
	t.DestroyPipeline = func(d vk.Device, pipeline vk.Pipeline) {
		w.locked(func() { delete(w.pipelines, pipeline) })
		inner.DestroyPipeline(d, pipeline)
	}
}

// assign puts a descriptor in a list, in place of any at its slot.
func assign(list []descriptor, d descriptor) []descriptor {
	for i := range list {
		if list[i].slot == d.slot {
			list[i] = d
			return list
		}
	}
	return append(list, d)
}

// described leaves the set's number to be filled in when it is bound.
func (w *queueWatcher) described(write vk.WriteDescriptorSet) descriptor {
	d := descriptor{slot: slot{binding: write.DstBinding}, uniform: write.DescriptorType == vk.DescriptorTypeUniformBuffer}
	switch {
	case write.PImageInfo != nil:
		d.texture = w.imageViews[(*vk.DescriptorImageInfo)(write.PImageInfo).ImageView]
	case write.PTexelBufferView != nil:
		d.DescriptorBufferInfo = w.views[*(*vk.BufferView)(write.PTexelBufferView)]
	default:
		d.DescriptorBufferInfo = *write.PBufferInfo
	}
	return d
}

func (w *queueWatcher) watchDescriptors(t *vk.Table) {
	inner := *t
	t.AllocateDescriptorSets = func(d vk.Device, info *vk.DescriptorSetAllocateInfo, out []vk.DescriptorSet) vk.Result {
		r := inner.AllocateDescriptorSets(d, info, out)
		if r == vk.Success {
			w.locked(func() { w.setPools[info.DescriptorPool] = append(w.setPools[info.DescriptorPool], out...) })
		}
		return r
	}
	t.ResetDescriptorPool = func(d vk.Device, pool vk.DescriptorPool, flags vk.Flags) vk.Result {
		w.locked(func() {
			for _, set := range w.setPools[pool] {
				delete(w.sets, set)
			}
			w.setPools[pool] = w.setPools[pool][:0]
		})
		return inner.ResetDescriptorPool(d, pool, flags)
	}
	t.UpdateDescriptorSets = func(d vk.Device, writes []vk.WriteDescriptorSet) {
		for _, write := range writes {
			w.locked(func() { w.sets[write.DstSet] = assign(w.sets[write.DstSet], w.described(write)) })
		}
		inner.UpdateDescriptorSets(d, writes)
	}
	t.CmdBindDescriptorSets = func(commands vk.CommandBuffer, point vk.PipelineBindPoint, layout vk.PipelineLayout, firstSet uint32, sets []vk.DescriptorSet) {
		w.record(commands, func(r *recording) {
			r.unbindFrom(firstSet)
			for i, set := range sets {
				for _, d := range w.sets[set] {
					d.slot.set = firstSet + uint32(i)
					r.bound = append(r.bound, d)
				}
			}
		})
		inner.CmdBindDescriptorSets(commands, point, layout, firstSet, sets)
	}
}

func (r *recording) unbindFrom(set uint32) {
	for len(r.bound) > 0 && r.bound[len(r.bound)-1].slot.set >= set {
		r.bound = r.bound[:len(r.bound)-1]
	}
}

func (r *recording) touch(buffer vk.Buffer, kind accessKind, offset, size uint64) {
	r.events = append(r.events, event{buffer: buffer, access: access{kind: kind, start: offset, end: offset + min(size, vk.WholeSize-offset)}})
}

func (r *recording) dispatch() {
	r.touchReached()
	for _, d := range r.bound {
		switch writes, declared := r.writes[d.slot]; {
		case !declared: // left over from an earlier pipeline
		case d.Buffer == 0 && writes:
			r.touchImage(d.texture, shaderWrite)
		case d.Buffer == 0:
			r.touchImage(d.texture, shaderRead)
		case d.uniform:
			r.touch(d.Buffer, uniformRead, d.Offset, d.Range)
		case writes:
			r.touch(d.Buffer, shaderWrite, d.Offset, d.Range)
		default:
			r.touch(d.Buffer, shaderRead, d.Offset, d.Range)
		}
	}
}

// record lets f add the events of one command.
func (w *queueWatcher) record(commands vk.CommandBuffer, f func(*recording)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	r := w.recorded[commands]
	if r == nil {
		r = new(recording)
		w.recorded[commands] = r
	}
	before := len(r.events)
	if f(r); len(r.events) > before {
		r.events[before].first = true
	}
}

func (w *queueWatcher) watchCommands(t *vk.Table) {
	inner := *t
	t.BeginCommandBuffer = func(commands vk.CommandBuffer, info *vk.CommandBufferBeginInfo) vk.Result {
		w.record(commands, func(r *recording) { r.bound, r.events = r.bound[:0], r.events[:0] })
		return inner.BeginCommandBuffer(commands, info)
	}
	t.CmdBindPipeline = func(commands vk.CommandBuffer, point vk.PipelineBindPoint, pipeline vk.Pipeline) {
		w.record(commands, func(r *recording) { r.writes = w.pipelines[pipeline] })
		inner.CmdBindPipeline(commands, point, pipeline)
	}
	t.CmdDispatch = func(commands vk.CommandBuffer, x, y, z uint32) {
		w.record(commands, (*recording).dispatch)
		inner.CmdDispatch(commands, x, y, z)
	}
	t.CmdDispatchIndirect = func(commands vk.CommandBuffer, buffer vk.Buffer, offset uint64) {
		w.record(commands, func(r *recording) {
			r.touch(buffer, indirectRead, offset, 12)
			r.dispatch()
		})
		inner.CmdDispatchIndirect(commands, buffer, offset)
	}
	t.CmdCopyBuffer = func(commands vk.CommandBuffer, src, dst vk.Buffer, regions []vk.BufferCopy) {
		for _, region := range regions { // which are not ordered among themselves either
			w.record(commands, func(r *recording) {
				r.touch(src, transferRead, region.SrcOffset, region.Size)
				r.touch(dst, transferWrite, region.DstOffset, region.Size)
			})
		}
		inner.CmdCopyBuffer(commands, src, dst, regions)
	}
	t.CmdFillBuffer = func(commands vk.CommandBuffer, dst vk.Buffer, offset, size uint64, word uint32) {
		w.record(commands, func(r *recording) { r.touch(dst, transferWrite, offset, size) })
		inner.CmdFillBuffer(commands, dst, offset, size, word)
	}
	t.CmdPipelineBarrier = func(commands vk.CommandBuffer, src, dst vk.PipelineStageFlags, flags vk.Flags, memory []vk.MemoryBarrier, buffers []vk.BufferMemoryBarrier) {
		b := barrier{srcStages: src, dstStages: dst} // a buffer barrier counts for its execution dependency alone
		for _, m := range memory {
			b.srcAccess, b.dstAccess = b.srcAccess|m.SrcAccessMask, b.dstAccess|m.DstAccessMask
		}
		w.record(commands, func(r *recording) { r.events = append(r.events, event{barrier: b}) })
		inner.CmdPipelineBarrier(commands, src, dst, flags, memory, buffers)
	}
}

func (w *queueWatcher) watchSubmits(t *vk.Table) {
	inner := *t
	t.QueueSubmit = func(q vk.Queue, submits []vk.SubmitInfo, fence vk.Fence) vk.Result {
		w.locked(func() {
			for _, submit := range submits {
				for _, commands := range unsafe.Slice(submit.PCommandBuffers, submit.CommandBufferCount) {
					w.play(w.recorded[commands].events)
				}
			}
			w.fences[fence] = w.timeline.now
		})
		return inner.QueueSubmit(q, submits, fence)
	}
	saw := func(r vk.Result, fence vk.Fence) vk.Result {
		if r == vk.Success {
			w.locked(func() { w.timeline.retired = max(w.timeline.retired, w.fences[fence]) })
		}
		return r
	}
	t.GetFenceStatus = func(d vk.Device, fence vk.Fence) vk.Result { return saw(inner.GetFenceStatus(d, fence), fence) }
	t.WaitForFences = func(d vk.Device, fences []vk.Fence, all vk.Bool32, nanoseconds uint64) vk.Result {
		return saw(inner.WaitForFences(d, fences, all, nanoseconds), fences[0])
	}
	t.InvalidateMappedMemoryRanges = func(d vk.Device, ranges []vk.MappedMemoryRange) vk.Result {
		w.onHost(ranges, w.timeline.hazard)
		return inner.InvalidateMappedMemoryRanges(d, ranges)
	}
	t.FlushMappedMemoryRanges = func(d vk.Device, ranges []vk.MappedMemoryRange) vk.Result {
		w.onHost(ranges, func(history []access, written access) string {
			for _, a := range history {
				if a.overlaps(written) && a.time > w.timeline.retired {
					return "host write to memory that unfinished work uses"
				}
			}
			return ""
		})
		return inner.FlushMappedMemoryRanges(d, ranges)
	}
}

func (w *queueWatcher) play(events []event) {
	for _, e := range events {
		if e.first {
			w.timeline.now++
		}
		if e.byAddress && !w.locate(&e) {
			continue
		}
		if e.buffer == 0 && e.image == 0 {
			w.timeline.barrier(e.barrier)
			continue
		}
		var history *[]access
		if buffer := w.buffers[e.buffer]; buffer != nil {
			history = &buffer.history
		} else if image := w.images[e.image]; image != nil && e.image != 0 {
			history = &image.history
		} else {
			w.report("submitted work uses a destroyed buffer or image")
			continue
		}
		e.access.time = w.timeline.now
		if hazard := w.timeline.hazard(*history, e.access); hazard != "" {
			w.report(hazard)
		}
		*history = remember(*history, e.access)
	}
}

// onHost checks the host's access to every buffer that starts before a range's end.
func (w *queueWatcher) onHost(ranges []vk.MappedMemoryRange, hazard func([]access, access) string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range ranges {
		end := r.Offset + min(r.Size, vk.WholeSize-r.Offset)
		for _, b := range w.buffers {
			if b.memory != r.Memory || b.offset >= end {
				continue
			}
			if message := hazard(b.history, access{kind: hostRead, start: max(r.Offset, b.offset) - b.offset, end: end - b.offset}); message != "" {
				w.report(message)
			}
		}
	}
}
