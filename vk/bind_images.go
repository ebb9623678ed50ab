package vk

import "unsafe"

// bindImageCalls is bindPlainCalls for images and samplers.
func (t *Table) bindImageCalls(e *entryPoints) {
	getPhysicalDeviceFormatProperties := e.instance.add("vkGetPhysicalDeviceFormatProperties")
	t.GetPhysicalDeviceFormatProperties = func(physical PhysicalDevice, format Format, out *FormatProperties) {
		_ = getPhysicalDeviceFormatProperties.call4(uintptr(physical), uintptr(format), uintptr(unsafe.Pointer(out)), 0)
	}
	getPhysicalDeviceImageFormatProperties := e.instance.add("vkGetPhysicalDeviceImageFormatProperties")
	t.GetPhysicalDeviceImageFormatProperties = func(physical PhysicalDevice, format Format, kind ImageType, tiling ImageTiling, usage ImageUsageFlags, flags ImageCreateFlags, out *ImageFormatProperties) Result {
		return getPhysicalDeviceImageFormatProperties.call10(uintptr(physical), uintptr(format), uintptr(kind), uintptr(tiling), uintptr(usage), uintptr(flags), uintptr(unsafe.Pointer(out)), 0, 0, 0)
	}
	createImage := e.device.add("vkCreateImage")
	t.CreateImage = func(device Device, info *ImageCreateInfo, out *Image) Result {
		return createImage.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyImage := e.device.add("vkDestroyImage")
	t.DestroyImage = func(device Device, handle Image) {
		_ = destroyImage.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	getImageMemoryRequirements := e.device.add("vkGetImageMemoryRequirements")
	t.GetImageMemoryRequirements = func(device Device, image Image, out *MemoryRequirements) {
		_ = getImageMemoryRequirements.call4(uintptr(device), uintptr(image), uintptr(unsafe.Pointer(out)), 0)
	}
	bindImageMemory := e.device.add("vkBindImageMemory")
	t.BindImageMemory = func(device Device, image Image, memory DeviceMemory, offset uint64) Result {
		return bindImageMemory.call4(uintptr(device), uintptr(image), uintptr(memory), uintptr(offset))
	}
	createImageView := e.device.add("vkCreateImageView")
	t.CreateImageView = func(device Device, info *ImageViewCreateInfo, out *ImageView) Result {
		return createImageView.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroyImageView := e.device.add("vkDestroyImageView")
	t.DestroyImageView = func(device Device, handle ImageView) {
		_ = destroyImageView.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	createSampler := e.device.add("vkCreateSampler")
	t.CreateSampler = func(device Device, info *SamplerCreateInfo, out *Sampler) Result {
		return createSampler.call4(uintptr(device), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)))
	}
	destroySampler := e.device.add("vkDestroySampler")
	t.DestroySampler = func(device Device, handle Sampler) {
		_ = destroySampler.call4(uintptr(device), uintptr(handle), 0, 0)
	}
	cmdCopyBufferToImage := e.device.add("vkCmdCopyBufferToImage")
	t.CmdCopyBufferToImage = func(commands CommandBuffer, src Buffer, dst Image, layout ImageLayout, regions []BufferImageCopy) {
		_ = cmdCopyBufferToImage.call6(uintptr(commands), uintptr(src), uintptr(dst), uintptr(layout), uintptr(len(regions)), uintptr(first(regions)))
	}
	cmdCopyImageToBuffer := e.device.add("vkCmdCopyImageToBuffer")
	t.CmdCopyImageToBuffer = func(commands CommandBuffer, src Image, layout ImageLayout, dst Buffer, regions []BufferImageCopy) {
		_ = cmdCopyImageToBuffer.call6(uintptr(commands), uintptr(src), uintptr(layout), uintptr(dst), uintptr(len(regions)), uintptr(first(regions)))
	}
	cmdCopyImage := e.device.add("vkCmdCopyImage")
	t.CmdCopyImage = func(commands CommandBuffer, src Image, srcLayout ImageLayout, dst Image, dstLayout ImageLayout, regions []ImageCopy) {
		_ = cmdCopyImage.call10(uintptr(commands), uintptr(src), uintptr(srcLayout), uintptr(dst), uintptr(dstLayout), uintptr(len(regions)), uintptr(first(regions)), 0, 0, 0)
	}
	cmdClearColorImage := e.device.add("vkCmdClearColorImage")
	t.CmdClearColorImage = func(commands CommandBuffer, image Image, layout ImageLayout, color *[4]uint32, ranges []ImageSubresourceRange) {
		_ = cmdClearColorImage.call6(uintptr(commands), uintptr(image), uintptr(layout), uintptr(unsafe.Pointer(color)), uintptr(len(ranges)), uintptr(first(ranges)))
	}
	cmdPipelineImageBarrier := e.device.add("vkCmdPipelineBarrier")
	t.CmdPipelineImageBarrier = func(commands CommandBuffer, src, dst PipelineStageFlags, images []ImageMemoryBarrier) {
		_ = cmdPipelineImageBarrier.call10(uintptr(commands), uintptr(src), uintptr(dst), 0, 0, 0, 0, 0, uintptr(len(images)), uintptr(first(images)))
	}
}
