package vk

import "unsafe"

// bindPlainCalls sets the fields that only pass their arguments on.
func (t *Table) bindPlainCalls(e *entryPoints) {
	getPhysicalDeviceProperties := e.instance.add("vkGetPhysicalDeviceProperties")
	t.GetPhysicalDeviceProperties = func(physical PhysicalDevice, out *PhysicalDeviceProperties) {
		_ = getPhysicalDeviceProperties.call4(uintptr(physical), uintptr(unsafe.Pointer(out)), 0, 0)
	}
	getPhysicalDeviceProperties2 := e.instance.add("vkGetPhysicalDeviceProperties2")
	t.GetPhysicalDeviceProperties2 = func(physical PhysicalDevice, out *PhysicalDeviceProperties2) {
		_ = getPhysicalDeviceProperties2.call4(uintptr(physical), uintptr(unsafe.Pointer(out)), 0, 0)
	}
	getPhysicalDeviceFeatures2 := e.instance.add("vkGetPhysicalDeviceFeatures2")
	t.GetPhysicalDeviceFeatures2 = func(physical PhysicalDevice, out *PhysicalDeviceFeatures2) {
		_ = getPhysicalDeviceFeatures2.call4(uintptr(physical), uintptr(unsafe.Pointer(out)), 0, 0)
	}
	getPhysicalDeviceMemoryProperties := e.instance.add("vkGetPhysicalDeviceMemoryProperties")
	t.GetPhysicalDeviceMemoryProperties = func(physical PhysicalDevice, out *PhysicalDeviceMemoryProperties) {
		_ = getPhysicalDeviceMemoryProperties.call4(uintptr(physical), uintptr(unsafe.Pointer(out)), 0, 0)
	}
	createDebugUtilsMessengerEXT := e.debugUtils.add("vkCreateDebugUtilsMessengerEXT")
	t.CreateDebugUtilsMessengerEXT = func(instance Instance, info *DebugUtilsMessengerCreateInfoEXT, out *DebugUtilsMessengerEXT) Result {
		return createDebugUtilsMessengerEXT.call4(uintptr(instance), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyDebugUtilsMessengerEXT := e.debugUtils.add("vkDestroyDebugUtilsMessengerEXT")
	t.DestroyDebugUtilsMessengerEXT = func(instance Instance, handle DebugUtilsMessengerEXT) {
		_ = destroyDebugUtilsMessengerEXT.call4(uintptr(instance), uintptr(handle), 0, 0)
	}
	destroyDevice := e.device.add("vkDestroyDevice")
	t.DestroyDevice = func(device Device) {
		_ = destroyDevice.call4(uintptr(device), 0, 0, 0)
	}
	deviceWaitIdle := e.device.add("vkDeviceWaitIdle")
	t.DeviceWaitIdle = func(device Device) Result {
		return deviceWaitIdle.call4(uintptr(device), 0, 0, 0)
	}
	getDeviceQueue := e.device.add("vkGetDeviceQueue")
	t.GetDeviceQueue = func(device Device, family, index uint32, out *Queue) {
		_ = getDeviceQueue.call4(uintptr(device), uintptr(family), uintptr(index), uintptr(unsafe.Pointer(out)))
	}
	queueSubmit := e.device.add("vkQueueSubmit")
	t.QueueSubmit = func(queue Queue, submits []SubmitInfo, fence Fence) Result {
		return queueSubmit.call4(uintptr(queue), uintptr(len(submits)), uintptr(first(submits)), uintptr(fence))
	}
	createBuffer := e.device.add("vkCreateBuffer")
	t.CreateBuffer = func(device Device, info *BufferCreateInfo, out *Buffer) Result {
		return createBuffer.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyBuffer := e.device.add("vkDestroyBuffer")
	t.DestroyBuffer = func(device Device, handle Buffer) {
		_ = destroyBuffer.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	createBufferView := e.device.add("vkCreateBufferView")
	t.CreateBufferView = func(device Device, info *BufferViewCreateInfo, out *BufferView) Result {
		return createBufferView.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyBufferView := e.device.add("vkDestroyBufferView")
	t.DestroyBufferView = func(device Device, handle BufferView) {
		_ = destroyBufferView.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	getBufferMemoryRequirements := e.device.add("vkGetBufferMemoryRequirements")
	t.GetBufferMemoryRequirements = func(device Device, buffer Buffer, out *MemoryRequirements) {
		_ = getBufferMemoryRequirements.call4(uintptr(device), uintptr(buffer), uintptr(unsafe.Pointer(out)), 0)
	}
	allocateMemory := e.device.add("vkAllocateMemory")
	t.AllocateMemory = func(device Device, info *MemoryAllocateInfo, out *DeviceMemory) Result {
		return allocateMemory.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	freeMemory := e.device.add("vkFreeMemory")
	t.FreeMemory = func(device Device, memory DeviceMemory) {
		_ = freeMemory.call4(uintptr(device), uintptr(memory), 0, 0)
	}
	bindBufferMemory := e.device.add("vkBindBufferMemory")
	t.BindBufferMemory = func(device Device, buffer Buffer, memory DeviceMemory, offset uint64) Result {
		return bindBufferMemory.call4(uintptr(device), uintptr(buffer), uintptr(memory), uintptr(offset))
	}
	mapMemory := e.device.add("vkMapMemory")
	t.MapMemory = func(device Device, memory DeviceMemory, offset, size uint64, flags Flags, out *unsafe.Pointer) Result {
		return mapMemory.call6(uintptr(device), uintptr(memory), uintptr(offset), uintptr(size), uintptr(flags), uintptr(unsafe.Pointer(out)))
	}
	flushMappedMemoryRanges := e.device.add("vkFlushMappedMemoryRanges")
	t.FlushMappedMemoryRanges = func(device Device, ranges []MappedMemoryRange) Result {
		return flushMappedMemoryRanges.call4(uintptr(device), uintptr(len(ranges)), uintptr(first(ranges)), 0)
	}
	invalidateMappedMemoryRanges := e.device.add("vkInvalidateMappedMemoryRanges")
	t.InvalidateMappedMemoryRanges = func(device Device, ranges []MappedMemoryRange) Result {
		return invalidateMappedMemoryRanges.call4(uintptr(device), uintptr(len(ranges)), uintptr(first(ranges)), 0)
	}
	createFence := e.device.add("vkCreateFence")
	t.CreateFence = func(device Device, info *FenceCreateInfo, out *Fence) Result {
		return createFence.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyFence := e.device.add("vkDestroyFence")
	t.DestroyFence = func(device Device, handle Fence) {
		_ = destroyFence.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	resetFences := e.device.add("vkResetFences")
	t.ResetFences = func(device Device, fences []Fence) Result {
		return resetFences.call4(uintptr(device), uintptr(len(fences)), uintptr(first(fences)), 0)
	}
	getFenceStatus := e.device.add("vkGetFenceStatus")
	t.GetFenceStatus = func(device Device, fence Fence) Result {
		return getFenceStatus.call4(uintptr(device), uintptr(fence), 0, 0)
	}
	waitForFences := e.device.add("vkWaitForFences")
	t.WaitForFences = func(device Device, fences []Fence, waitAll Bool32, nanoseconds uint64) Result {
		return waitForFences.call6(uintptr(device), uintptr(len(fences)), uintptr(first(fences)), uintptr(waitAll), uintptr(nanoseconds), 0)
	}
	createShaderModule := e.device.add("vkCreateShaderModule")
	t.CreateShaderModule = func(device Device, info *ShaderModuleCreateInfo, out *ShaderModule) Result {
		return createShaderModule.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyShaderModule := e.device.add("vkDestroyShaderModule")
	t.DestroyShaderModule = func(device Device, handle ShaderModule) {
		_ = destroyShaderModule.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	createPipelineLayout := e.device.add("vkCreatePipelineLayout")
	t.CreatePipelineLayout = func(device Device, info *PipelineLayoutCreateInfo, out *PipelineLayout) Result {
		return createPipelineLayout.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyPipelineLayout := e.device.add("vkDestroyPipelineLayout")
	t.DestroyPipelineLayout = func(device Device, handle PipelineLayout) {
		_ = destroyPipelineLayout.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	createPipelineCache := e.device.add("vkCreatePipelineCache")
	t.CreatePipelineCache = func(device Device, info *PipelineCacheCreateInfo, out *PipelineCache) Result {
		return createPipelineCache.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyPipelineCache := e.device.add("vkDestroyPipelineCache")
	t.DestroyPipelineCache = func(device Device, handle PipelineCache) {
		_ = destroyPipelineCache.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	createComputePipelines := e.device.add("vkCreateComputePipelines")
	t.CreateComputePipelines = func(device Device, cache PipelineCache, infos []ComputePipelineCreateInfo, out []Pipeline) Result {
		_ = out[len(infos)-1] // the driver writes this many
		return createComputePipelines.call6(uintptr(device), uintptr(cache), uintptr(len(infos)), uintptr(first(infos)), 0, uintptr(first(out)))
	}
	destroyPipeline := e.device.add("vkDestroyPipeline")
	t.DestroyPipeline = func(device Device, handle Pipeline) {
		_ = destroyPipeline.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	createDescriptorSetLayout := e.device.add("vkCreateDescriptorSetLayout")
	t.CreateDescriptorSetLayout = func(device Device, info *DescriptorSetLayoutCreateInfo, out *DescriptorSetLayout) Result {
		return createDescriptorSetLayout.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyDescriptorSetLayout := e.device.add("vkDestroyDescriptorSetLayout")
	t.DestroyDescriptorSetLayout = func(device Device, handle DescriptorSetLayout) {
		_ = destroyDescriptorSetLayout.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	createDescriptorPool := e.device.add("vkCreateDescriptorPool")
	t.CreateDescriptorPool = func(device Device, info *DescriptorPoolCreateInfo, out *DescriptorPool) Result {
		return createDescriptorPool.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyDescriptorPool := e.device.add("vkDestroyDescriptorPool")
	t.DestroyDescriptorPool = func(device Device, handle DescriptorPool) {
		_ = destroyDescriptorPool.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	resetDescriptorPool := e.device.add("vkResetDescriptorPool")
	t.ResetDescriptorPool = func(device Device, pool DescriptorPool, flags Flags) Result {
		return resetDescriptorPool.call4(uintptr(device), uintptr(pool), uintptr(flags), 0)
	}
	allocateDescriptorSets := e.device.add("vkAllocateDescriptorSets")
	t.AllocateDescriptorSets = func(device Device, info *DescriptorSetAllocateInfo, out []DescriptorSet) Result {
		_ = out[info.DescriptorSetCount-1] // the driver writes this many
		return allocateDescriptorSets.call4(uintptr(device), uintptr(unsafe.Pointer(info)), uintptr(first(out)), 0)
	}
	updateDescriptorSets := e.device.add("vkUpdateDescriptorSets")
	t.UpdateDescriptorSets = func(device Device, writes []WriteDescriptorSet) {
		_ = updateDescriptorSets.call6(uintptr(device), uintptr(len(writes)), uintptr(first(writes)), 0, 0, 0)
	}
	createQueryPool := e.device.add("vkCreateQueryPool")
	t.CreateQueryPool = func(device Device, info *QueryPoolCreateInfo, out *QueryPool) Result {
		return createQueryPool.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyQueryPool := e.device.add("vkDestroyQueryPool")
	t.DestroyQueryPool = func(device Device, handle QueryPool) {
		_ = destroyQueryPool.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	createCommandPool := e.device.add("vkCreateCommandPool")
	t.CreateCommandPool = func(device Device, info *CommandPoolCreateInfo, out *CommandPool) Result {
		return createCommandPool.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyCommandPool := e.device.add("vkDestroyCommandPool")
	t.DestroyCommandPool = func(device Device, handle CommandPool) {
		_ = destroyCommandPool.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	resetCommandPool := e.device.add("vkResetCommandPool")
	t.ResetCommandPool = func(device Device, pool CommandPool, flags Flags) Result {
		return resetCommandPool.call4(uintptr(device), uintptr(pool), uintptr(flags), 0)
	}
	allocateCommandBuffers := e.device.add("vkAllocateCommandBuffers")
	t.AllocateCommandBuffers = func(device Device, info *CommandBufferAllocateInfo, out []CommandBuffer) Result {
		_ = out[info.CommandBufferCount-1] // the driver writes this many
		return allocateCommandBuffers.call4(uintptr(device), uintptr(unsafe.Pointer(info)), uintptr(first(out)), 0)
	}
	beginCommandBuffer := e.device.add("vkBeginCommandBuffer")
	t.BeginCommandBuffer = func(commands CommandBuffer, info *CommandBufferBeginInfo) Result {
		return beginCommandBuffer.call4(uintptr(commands), uintptr(unsafe.Pointer(info)), 0, 0)
	}
	endCommandBuffer := e.device.add("vkEndCommandBuffer")
	t.EndCommandBuffer = func(commands CommandBuffer) Result {
		return endCommandBuffer.call4(uintptr(commands), 0, 0, 0)
	}
	cmdBindPipeline := e.device.add("vkCmdBindPipeline")
	t.CmdBindPipeline = func(commands CommandBuffer, point PipelineBindPoint, pipeline Pipeline) {
		_ = cmdBindPipeline.call4(uintptr(commands), uintptr(point), uintptr(pipeline), 0)
	}
	cmdBindDescriptorSets := e.device.add("vkCmdBindDescriptorSets")
	t.CmdBindDescriptorSets = func(commands CommandBuffer, point PipelineBindPoint, layout PipelineLayout, firstSet uint32, sets []DescriptorSet) {
		_ = cmdBindDescriptorSets.call10(uintptr(commands), uintptr(point), uintptr(layout), uintptr(firstSet), uintptr(len(sets)), uintptr(first(sets)), 0, 0, 0, 0)
	}
	cmdPushConstants := e.device.add("vkCmdPushConstants")
	t.CmdPushConstants = func(commands CommandBuffer, layout PipelineLayout, stages ShaderStageFlags, offset uint32, values []byte) {
		_ = cmdPushConstants.call6(uintptr(commands), uintptr(layout), uintptr(stages), uintptr(offset), uintptr(len(values)), uintptr(first(values)))
	}
	cmdDispatch := e.device.add("vkCmdDispatch")
	t.CmdDispatch = func(commands CommandBuffer, x, y, z uint32) {
		_ = cmdDispatch.call4(uintptr(commands), uintptr(x), uintptr(y), uintptr(z))
	}
	cmdDispatchIndirect := e.device.add("vkCmdDispatchIndirect")
	t.CmdDispatchIndirect = func(commands CommandBuffer, buffer Buffer, offset uint64) {
		_ = cmdDispatchIndirect.call4(uintptr(commands), uintptr(buffer), uintptr(offset), 0)
	}
	cmdCopyBuffer := e.device.add("vkCmdCopyBuffer")
	t.CmdCopyBuffer = func(commands CommandBuffer, src, dst Buffer, regions []BufferCopy) {
		_ = cmdCopyBuffer.call6(uintptr(commands), uintptr(src), uintptr(dst), uintptr(len(regions)), uintptr(first(regions)), 0)
	}
	cmdFillBuffer := e.device.add("vkCmdFillBuffer")
	t.CmdFillBuffer = func(commands CommandBuffer, dst Buffer, offset, size uint64, word uint32) {
		_ = cmdFillBuffer.call6(uintptr(commands), uintptr(dst), uintptr(offset), uintptr(size), uintptr(word), 0)
	}
	cmdPipelineBarrier := e.device.add("vkCmdPipelineBarrier")
	t.CmdPipelineBarrier = func(commands CommandBuffer, src, dst PipelineStageFlags, flags Flags, memory []MemoryBarrier, buffers []BufferMemoryBarrier) {
		_ = cmdPipelineBarrier.call10(uintptr(commands), uintptr(src), uintptr(dst), uintptr(flags), uintptr(len(memory)), uintptr(first(memory)), uintptr(len(buffers)), uintptr(first(buffers)), 0, 0)
	}
	cmdResetQueryPool := e.device.add("vkCmdResetQueryPool")
	t.CmdResetQueryPool = func(commands CommandBuffer, pool QueryPool, first, count uint32) {
		_ = cmdResetQueryPool.call4(uintptr(commands), uintptr(pool), uintptr(first), uintptr(count))
	}
	cmdWriteTimestamp := e.device.add("vkCmdWriteTimestamp")
	t.CmdWriteTimestamp = func(commands CommandBuffer, stage PipelineStageFlags, pool QueryPool, query uint32) {
		_ = cmdWriteTimestamp.call4(uintptr(commands), uintptr(stage), uintptr(pool), uintptr(query))
	}
}
