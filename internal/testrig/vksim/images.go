package vksim

import (
	"fmt"
	"math/bits"

	"github.com/vkcompute/vkcompute/vk"
)

// ChangeFormats is a Layer that edits what a device says it can do with each format.
func ChangeFormats(change func(vk.Format, *vk.FormatFeatureFlags)) Layer {
	return LayerFunc(func(t *vk.Table) {
		get := t.GetPhysicalDeviceFormatProperties
		t.GetPhysicalDeviceFormatProperties = func(physical vk.PhysicalDevice, format vk.Format, out *vk.FormatProperties) {
			get(physical, format, out)
			change(format, &out.OptimalTilingFeatures)
		}
	})
}

// watchImages refuses images beyond the limits.
func (e *enforcer) watchImages(t *vk.Table) {
	create := t.CreateImage
	t.CreateImage = func(d vk.Device, info *vk.ImageCreateInfo, out *vk.Image) vk.Result {
		most := [...]uint32{e.limits.MaxImageDimension1D, e.limits.MaxImageDimension2D, e.limits.MaxImageDimension3D}[info.ImageType]
		if info.Flags&vk.ImageCreateCubeCompatible != 0 {
			most = e.limits.MaxImageDimensionCube
		}
		e.atMost("texels on an axis", uint64(max(info.Extent.Width, info.Extent.Height, info.Extent.Depth)), most)
		e.atMost("layers", uint64(info.ArrayLayers), e.limits.MaxImageArrayLayers)
		return create(d, info, out)
	}
}

// A tenant is a buffer or an image that is bound to memory.
type tenant struct {
	handle  uint64
	isImage bool
}

type tenancy struct {
	memory     vk.DeviceMemory
	start, end uint64
	// own is real memory for an image that the real type of all the rest cannot hold.
	own vk.DeviceMemory
}

// simulateImageMemory also reports an image and a buffer that share a page of bufferImageGranularity bytes.
func (m *memorySim) simulateImageMemory(t *vk.Table) {
	t.GetImageMemoryRequirements = func(d vk.Device, image vk.Image, out *vk.MemoryRequirements) {
		m.inner.GetImageMemoryRequirements(d, image, out)
		out.MemoryTypeBits = 1<<m.presented.MemoryTypeCount - 1
	}
	t.BindImageMemory = m.bindImage
	t.DestroyImage = func(d vk.Device, image vk.Image) {
		own := m.moveOut(tenant{uint64(image), true}).own
		if m.inner.DestroyImage(d, image); own != 0 {
			m.inner.FreeMemory(d, own)
		}
	}
	t.DestroyBuffer = func(d vk.Device, buffer vk.Buffer) {
		m.moveOut(tenant{uint64(buffer), false})
		m.inner.DestroyBuffer(d, buffer)
	}
}

func (m *memorySim) bindImage(d vk.Device, image vk.Image, memory vk.DeviceMemory, offset uint64) vk.Result {
	var needs vk.MemoryRequirements
	m.inner.GetImageMemoryRequirements(d, image, &needs)
	at := tenancy{memory: memory, start: offset, end: offset + needs.Size}
	fill(m.find(memory).device[at.start:at.end], DevicePoison)
	if needs.MemoryTypeBits&(1<<m.realType) == 0 {
		info := vk.MemoryAllocateInfo{SType: vk.StructureTypeMemoryAllocateInfo, AllocationSize: needs.Size,
			MemoryTypeIndex: uint32(bits.TrailingZeros32(needs.MemoryTypeBits))}
		if r := m.inner.AllocateMemory(d, &info, &at.own); r != vk.Success {
			return r
		}
		memory, offset = at.own, 0
	}
	m.moveIn(tenant{uint64(image), true}, at)
	return m.inner.BindImageMemory(d, image, memory, offset)
}

func (m *memorySim) moveIn(who tenant, at tenancy) {
	m.mu.Lock()
	defer m.mu.Unlock()
	a, page := m.allocations[at.memory], max(m.limits.BufferImageGranularity, 1)
	if a.hadImages = a.hadImages || who.isImage; a.hadImages {
		for other, near := range m.tenants {
			if other.isImage != who.isImage && near.memory == at.memory && at.start/page <= (near.end-1)/page && near.start/page <= (at.end-1)/page {
				m.report(fmt.Sprintf("an image and a buffer share a page of %d bytes", page))
			}
		}
	}
	m.tenants[who] = at
}

func (m *memorySim) moveOut(who tenant) tenancy {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer delete(m.tenants, who)
	return m.tenants[who]
}

// imagePart is some layers of some levels. The queue watcher orders accesses by whole layers.
type imagePart struct {
	image vk.Image
	vk.ImageSubresourceRange
}

func layersOf(image vk.Image, s vk.ImageSubresourceLayers) imagePart {
	return imagePart{image, vk.ImageSubresourceRange{BaseMipLevel: s.MipLevel, LevelCount: 1, BaseArrayLayer: s.BaseArrayLayer, LayerCount: s.LayerCount}}
}

func (r *recording) touchImage(part imagePart, kind accessKind) {
	for level := range part.LevelCount {
		start := uint64(part.BaseMipLevel+level)<<32 + uint64(part.BaseArrayLayer)
		r.events = append(r.events, event{image: part.image, access: access{kind: kind, start: start, end: start + uint64(part.LayerCount)}})
	}
}

type watchedImage struct {
	texelBytes uint64
	history    []access
}

// texelBytes goes by where a format stands in Vulkan's list.
func texelBytes(format vk.Format) uint64 {
	for _, class := range []struct {
		last  vk.Format
		bytes uint64
	}{
		{vk.FormatR8Sint, 1}, {vk.FormatR8G8Sint, 2}, {vk.FormatA2B10G10R10UintPack32, 4}, {vk.FormatR16Sfloat, 2}, {vk.FormatR16G16Sfloat, 4},
		{vk.FormatR16G16B16A16Sfloat, 8}, {vk.FormatR32Sfloat, 4}, {vk.FormatR32G32Sfloat, 8}, {vk.FormatR32G32B32A32Sfloat, 16},
		{vk.FormatR64Uint, 8}, {vk.FormatB10G11R11UfloatPack32, 4}, {vk.FormatD16Unorm, 2},
	} {
		if format <= class.last {
			return class.bytes
		}
	}
	return 4
}

func (w *queueWatcher) watchImages(t *vk.Table) {
	inner := *t
	t.CreateImage = func(d vk.Device, info *vk.ImageCreateInfo, out *vk.Image) vk.Result {
		r := inner.CreateImage(d, info, out)
		w.locked(func() { w.images[*out] = &watchedImage{texelBytes: texelBytes(info.Format)} })
		return r
	}
	t.DestroyImage = func(d vk.Device, image vk.Image) {
		w.locked(func() { delete(w.images, image) })
		inner.DestroyImage(d, image)
	}
	t.CreateImageView = func(d vk.Device, info *vk.ImageViewCreateInfo, out *vk.ImageView) vk.Result {
		r := inner.CreateImageView(d, info, out)
		w.locked(func() { w.imageViews[*out] = imagePart{info.Image, info.SubresourceRange} })
		return r
	}
	t.DestroyImageView = func(d vk.Device, view vk.ImageView) {
		w.locked(func() { delete(w.imageViews, view) })
		inner.DestroyImageView(d, view)
	}
	copyPacked := func(commands vk.CommandBuffer, image vk.Image, buffer vk.Buffer, regions []vk.BufferImageCopy, ofImage, ofBuffer accessKind) {
		for _, region := range regions {
			w.record(commands, func(r *recording) {
				texels := uint64(region.ImageExtent.Width) * uint64(region.ImageExtent.Height) * uint64(region.ImageExtent.Depth*region.ImageSubresource.LayerCount)
				r.touch(buffer, ofBuffer, region.BufferOffset, texels*w.images[image].texelBytes)
				r.touchImage(layersOf(image, region.ImageSubresource), ofImage)
			})
		}
	}
	t.CmdCopyBufferToImage = func(commands vk.CommandBuffer, src vk.Buffer, dst vk.Image, layout vk.ImageLayout, regions []vk.BufferImageCopy) {
		copyPacked(commands, dst, src, regions, transferWrite, transferRead)
		inner.CmdCopyBufferToImage(commands, src, dst, layout, regions)
	}
	t.CmdCopyImageToBuffer = func(commands vk.CommandBuffer, src vk.Image, layout vk.ImageLayout, dst vk.Buffer, regions []vk.BufferImageCopy) {
		copyPacked(commands, src, dst, regions, transferRead, transferWrite)
		inner.CmdCopyImageToBuffer(commands, src, layout, dst, regions)
	}
	t.CmdCopyImage = func(commands vk.CommandBuffer, src vk.Image, srcLayout vk.ImageLayout, dst vk.Image, dstLayout vk.ImageLayout, regions []vk.ImageCopy) {
		for _, region := range regions {
			w.record(commands, func(r *recording) {
				r.touchImage(layersOf(src, region.SrcSubresource), transferRead)
				r.touchImage(layersOf(dst, region.DstSubresource), transferWrite)
			})
		}
		inner.CmdCopyImage(commands, src, srcLayout, dst, dstLayout, regions)
	}
	t.CmdClearColorImage = func(commands vk.CommandBuffer, image vk.Image, layout vk.ImageLayout, color *[4]uint32, ranges []vk.ImageSubresourceRange) {
		for _, cleared := range ranges {
			w.record(commands, func(r *recording) { r.touchImage(imagePart{image, cleared}, transferWrite) })
		}
		inner.CmdClearColorImage(commands, image, layout, color, ranges)
	}
}
