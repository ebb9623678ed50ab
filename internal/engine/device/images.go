package device

import (
	"sync"

	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
)

// images holds what the device has been asked about images, and the samplers made so far. It starts empty, so that a
// program without textures pays nothing.
type images struct {
	mu      sync.Mutex
	support map[ImageKind]ImageSupport
	// There are fewer than 1,000 different samplers, and every device allows 4,000.
	samplers map[texture.Sampler]vk.Sampler
}

// ImageKind is what decides whether, and up to what size, a device has an image.
type ImageKind struct {
	Format vk.Format
	Type   vk.ImageType
	Flags  vk.ImageCreateFlags
}

// ImageSupport is what a device can do with a kind of image. Its Usage is 0 if that is nothing.
type ImageSupport struct {
	Features vk.FormatFeatureFlags
	Usage    vk.ImageUsageFlags
	Limits   vk.ImageFormatProperties
}

// SupportFor asks the driver once for each kind.
func (d *Device) SupportFor(kind ImageKind) (ImageSupport, error) {
	d.images.mu.Lock()
	defer d.images.mu.Unlock()
	support, known := d.images.support[kind]
	if known {
		return support, nil
	}
	support, err := d.askSupport(kind)
	if err == nil {
		if d.images.support == nil {
			d.images.support = map[ImageKind]ImageSupport{}
		}
		d.images.support[kind] = support
	}
	return support, err
}

// askSupport finds the most uses that an image of the kind can have at once. Copies are always among them.
func (d *Device) askSupport(kind ImageKind) (ImageSupport, error) {
	const copies = vk.FormatFeatureTransferSrc | vk.FormatFeatureTransferDst
	var format vk.FormatProperties
	d.Table.GetPhysicalDeviceFormatProperties(d.Vulkan.Physical, kind.Format, &format)
	for _, try := range [...]struct {
		features vk.FormatFeatureFlags
		usage    vk.ImageUsageFlags
	}{
		{vk.FormatFeatureSampledImage | vk.FormatFeatureStorageImage, vk.ImageUsageSampled | vk.ImageUsageStorage},
		{vk.FormatFeatureSampledImage, vk.ImageUsageSampled},
		{vk.FormatFeatureStorageImage, vk.ImageUsageStorage},
	} {
		if (try.features|copies)&^format.OptimalTilingFeatures != 0 {
			continue
		}
		s := ImageSupport{Features: format.OptimalTilingFeatures, Usage: try.usage | vk.ImageUsageTransferSrc | vk.ImageUsageTransferDst}
		result := d.Table.GetPhysicalDeviceImageFormatProperties(d.Vulkan.Physical, kind.Format, kind.Type, vk.ImageTilingOptimal, s.Usage, kind.Flags, &s.Limits)
		if result != vk.ErrorFormatNotSupported {
			return s, d.Check("vkGetPhysicalDeviceImageFormatProperties", result)
		}
	}
	return ImageSupport{}, nil
}

// noLevelLimit is VK_LOD_CLAMP_NONE.
const noLevelLimit = 1000

var (
	filters      = [...]vk.Filter{texture.Nearest: vk.FilterNearest, texture.Linear: vk.FilterLinear}
	mipmapModes  = [...]vk.SamplerMipmapMode{texture.Nearest: vk.SamplerMipmapModeNearest, texture.Linear: vk.SamplerMipmapModeLinear}
	addressModes = [...]vk.SamplerAddressMode{texture.Clamp: vk.SamplerAddressModeClampToEdge,
		texture.Repeat: vk.SamplerAddressModeRepeat, texture.Mirror: vk.SamplerAddressModeMirroredRepeat}
	compareOps = [...]vk.CompareOp{texture.Never: vk.CompareOpNever, texture.Less: vk.CompareOpLess, texture.Equal: vk.CompareOpEqual,
		texture.LessEqual: vk.CompareOpLessOrEqual, texture.Greater: vk.CompareOpGreater, texture.NotEqual: vk.CompareOpNotEqual,
		texture.GreaterEqual: vk.CompareOpGreaterOrEqual, texture.Always: vk.CompareOpAlways}
)

// Sampler makes a sampler, whose fields are in range, on first need. It lives until DestroySamplers.
func (d *Device) Sampler(s texture.Sampler) (vk.Sampler, error) {
	d.images.mu.Lock()
	defer d.images.mu.Unlock()
	if known, ok := d.images.samplers[s]; ok {
		return known, nil
	}
	info := vk.SamplerCreateInfo{SType: vk.StructureTypeSamplerCreateInfo,
		MagFilter: filters[s.Filter], MinFilter: filters[s.Filter], MipmapMode: mipmapModes[s.MipFilter],
		AddressModeU: addressModes[s.U], AddressModeV: addressModes[s.V], AddressModeW: addressModes[s.W],
		CompareOp: compareOps[s.Compare], MaxLod: noLevelLimit}
	if s.Compare != 0 {
		info.CompareEnable = vk.True
	}
	var handle vk.Sampler
	if err := d.Check("vkCreateSampler", d.Table.CreateSampler(d.Vulkan.Device, &info, &handle)); err != nil {
		return 0, err
	}
	if d.images.samplers == nil {
		d.images.samplers = map[texture.Sampler]vk.Sampler{}
	}
	d.images.samplers[s] = handle
	return handle, nil
}

// DestroySamplers comes when no call is running any more, and the device is idle.
func (d *Device) DestroySamplers() {
	for _, sampler := range d.images.samplers {
		d.Table.DestroySampler(d.Vulkan.Device, sampler)
	}
	d.images.samplers = nil
}
