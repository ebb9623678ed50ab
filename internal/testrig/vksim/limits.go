package vksim

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/vkcompute/vkcompute/vk"
)

// enforcer holds a table's user to the limits that the table presents.
type enforcer struct {
	limits vk.PhysicalDeviceLimits // set by CreateDevice
	report func(message string)

	mu          sync.Mutex
	bufferSizes map[vk.Buffer]uint64
	setLayouts  map[vk.DescriptorSetLayout]descriptorCounts
}

type descriptorCounts [vk.DescriptorTypeStorageBuffer + 1]uint64

func (c *descriptorCounts) of(types ...vk.DescriptorType) (total uint64) {
	for _, t := range types {
		total += c[t]
	}
	return total
}

// enforceLimits returns the limits, which are filled in when the device is created.
func enforceLimits(t *vk.Table, h Hardware, report func(string)) *vk.PhysicalDeviceLimits {
	e := &enforcer{report: report, bufferSizes: map[vk.Buffer]uint64{}, setLayouts: map[vk.DescriptorSetLayout]descriptorCounts{}}
	inner := *t
	t.CreateDevice = func(physical vk.PhysicalDevice, info *vk.DeviceCreateInfo, out *vk.Device) vk.Result {
		var properties vk.PhysicalDeviceProperties
		inner.GetPhysicalDeviceProperties(physical, &properties)
		e.limits = properties.Limits
		return inner.CreateDevice(physical, info, out)
	}
	t.CreateShaderModule = func(d vk.Device, info *vk.ShaderModuleCreateInfo, out *vk.ShaderModule) vk.Result {
		e.checkShader(inspectShader(unsafe.Slice(info.PCode, info.CodeSize/4)))
		return inner.CreateShaderModule(d, info, out)
	}
	t.CmdDispatch = func(commands vk.CommandBuffer, x, y, z uint32) {
		for axis, count := range [...]uint32{x, y, z} {
			e.atMost("workgroups on an axis", uint64(count), e.limits.MaxComputeWorkGroupCount[axis])
		}
		inner.CmdDispatch(commands, x, y, z)
	}
	if h.NoTimestamps {
		t.CmdWriteTimestamp = func(vk.CommandBuffer, vk.PipelineStageFlags, vk.QueryPool, uint32) {
			report("a timestamp was written on a queue without timestamps")
		}
	}
	e.watchLayouts(t)
	e.watchBindings(t)
	e.watchImages(t)
	return &e.limits
}

func (e *enforcer) atMost(what string, value uint64, limit uint32) {
	if value > uint64(limit) {
		e.report(fmt.Sprintf("%d %s, over the limit of %d", value, what, limit))
	}
}

func (e *enforcer) aligned(offset, alignment uint64) {
	if offset%alignment != 0 {
		e.report(fmt.Sprintf("a binding's offset %d is not a multiple of %d", offset, alignment))
	}
}

func (e *enforcer) checkShader(s shader) {
	invocations := uint64(1)
	for axis, size := range s.workgroupSize {
		e.atMost("invocations on an axis", uint64(size), e.limits.MaxComputeWorkGroupSize[axis])
		invocations *= uint64(size)
	}
	e.atMost("invocations in a workgroup", invocations, e.limits.MaxComputeWorkGroupInvocations)
	e.atMost("bytes of workgroup memory", s.workgroupBytes, e.limits.MaxComputeSharedMemorySize)
}

func (e *enforcer) watchLayouts(t *vk.Table) {
	inner := *t
	t.CreateDescriptorSetLayout = func(d vk.Device, info *vk.DescriptorSetLayoutCreateInfo, out *vk.DescriptorSetLayout) vk.Result {
		var counts descriptorCounts
		for _, binding := range unsafe.Slice(info.PBindings, info.BindingCount) {
			counts[binding.DescriptorType] += uint64(binding.DescriptorCount)
		}
		r := inner.CreateDescriptorSetLayout(d, info, out)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.setLayouts[*out] = counts
		return r
	}
	t.DestroyDescriptorSetLayout = func(d vk.Device, layout vk.DescriptorSetLayout) {
		e.mu.Lock()
		delete(e.setLayouts, layout)
		e.mu.Unlock()
		inner.DestroyDescriptorSetLayout(d, layout)
	}
	t.CreatePipelineLayout = func(d vk.Device, info *vk.PipelineLayoutCreateInfo, out *vk.PipelineLayout) vk.Result {
		var total descriptorCounts
		var all uint64
		e.mu.Lock()
		for _, layout := range unsafe.Slice(info.PSetLayouts, info.SetLayoutCount) {
			for kind, n := range e.setLayouts[layout] {
				total[kind], all = total[kind]+n, all+n
			}
		}
		e.mu.Unlock()
		e.atMost("descriptor sets", uint64(info.SetLayoutCount), e.limits.MaxBoundDescriptorSets)
		e.atMost("storage buffers", total[vk.DescriptorTypeStorageBuffer], e.limits.MaxPerStageDescriptorStorageBuffers)
		e.atMost("uniform buffers", total[vk.DescriptorTypeUniformBuffer], e.limits.MaxPerStageDescriptorUniformBuffers)
		e.atMost("sampled images", total.of(vk.DescriptorTypeSampledImage, vk.DescriptorTypeCombinedImageSampler, vk.DescriptorTypeUniformTexelBuffer),
			e.limits.MaxPerStageDescriptorSampledImages)
		e.atMost("storage images", total.of(vk.DescriptorTypeStorageImage, vk.DescriptorTypeStorageTexelBuffer), e.limits.MaxPerStageDescriptorStorageImages)
		e.atMost("samplers", total.of(vk.DescriptorTypeSampler, vk.DescriptorTypeCombinedImageSampler), e.limits.MaxPerStageDescriptorSamplers)
		e.atMost("resources", all-total[vk.DescriptorTypeSampler], e.limits.MaxPerStageResources)
		for _, constants := range unsafe.Slice(info.PPushConstantRanges, info.PushConstantRangeCount) {
			e.atMost("bytes of push constants", uint64(constants.Offset)+uint64(constants.Size), e.limits.MaxPushConstantsSize)
		}
		return inner.CreatePipelineLayout(d, info, out)
	}
}

func (e *enforcer) watchBindings(t *vk.Table) {
	inner := *t
	t.CreateBuffer = func(d vk.Device, info *vk.BufferCreateInfo, out *vk.Buffer) vk.Result {
		r := inner.CreateBuffer(d, info, out)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.bufferSizes[*out] = info.Size
		return r
	}
	t.DestroyBuffer = func(d vk.Device, buffer vk.Buffer) {
		e.mu.Lock()
		delete(e.bufferSizes, buffer)
		e.mu.Unlock()
		inner.DestroyBuffer(d, buffer)
	}
	t.CreateBufferView = func(d vk.Device, info *vk.BufferViewCreateInfo, out *vk.BufferView) vk.Result {
		const texelBytes = 4
		e.atMost("texels in a buffer view", info.Range/texelBytes, e.limits.MaxTexelBufferElements)
		e.aligned(info.Offset, e.limits.MinTexelBufferOffsetAlignment)
		return inner.CreateBufferView(d, info, out)
	}
	t.UpdateDescriptorSets = func(d vk.Device, writes []vk.WriteDescriptorSet) {
		e.checkWrites(writes)
		inner.UpdateDescriptorSets(d, writes)
	}
}

func (e *enforcer) checkWrites(writes []vk.WriteDescriptorSet) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, write := range writes {
		if write.PBufferInfo == nil { // an image, a sampler, or a texel buffer whose view has been checked
			continue
		}
		most, alignment := e.limits.MaxStorageBufferRange, e.limits.MinStorageBufferOffsetAlignment
		if write.DescriptorType == vk.DescriptorTypeUniformBuffer {
			most, alignment = e.limits.MaxUniformBufferRange, e.limits.MinUniformBufferOffsetAlignment
		}
		for _, binding := range unsafe.Slice(write.PBufferInfo, write.DescriptorCount) {
			if binding.Range == vk.WholeSize {
				binding.Range = e.bufferSizes[binding.Buffer] - binding.Offset
			}
			e.atMost("bytes in a binding", binding.Range, most)
			e.aligned(binding.Offset, alignment)
		}
	}
}
