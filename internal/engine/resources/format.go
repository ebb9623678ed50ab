package resources

import (
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
)

// vulkanFormats keeps BGRA texels in an RGBA image, as few devices can store to a BGRA one. The compiler swaps red and
// blue for a storage texture, and the view does for a sampled one.
var vulkanFormats = map[texture.Format]vk.Format{
	texture.R8Unorm:        vk.FormatR8Unorm,
	texture.R8Snorm:        vk.FormatR8Snorm,
	texture.R8Uint:         vk.FormatR8Uint,
	texture.R8Sint:         vk.FormatR8Sint,
	texture.RG8Unorm:       vk.FormatR8G8Unorm,
	texture.RG8Snorm:       vk.FormatR8G8Snorm,
	texture.RG8Uint:        vk.FormatR8G8Uint,
	texture.RG8Sint:        vk.FormatR8G8Sint,
	texture.RGBA8Unorm:     vk.FormatR8G8B8A8Unorm,
	texture.RGBA8Snorm:     vk.FormatR8G8B8A8Snorm,
	texture.RGBA8Uint:      vk.FormatR8G8B8A8Uint,
	texture.RGBA8Sint:      vk.FormatR8G8B8A8Sint,
	texture.R16Unorm:       vk.FormatR16Unorm,
	texture.R16Snorm:       vk.FormatR16Snorm,
	texture.R16Uint:        vk.FormatR16Uint,
	texture.R16Sint:        vk.FormatR16Sint,
	texture.R16Float:       vk.FormatR16Sfloat,
	texture.RG16Unorm:      vk.FormatR16G16Unorm,
	texture.RG16Snorm:      vk.FormatR16G16Snorm,
	texture.RG16Uint:       vk.FormatR16G16Uint,
	texture.RG16Sint:       vk.FormatR16G16Sint,
	texture.RG16Float:      vk.FormatR16G16Sfloat,
	texture.RGBA16Unorm:    vk.FormatR16G16B16A16Unorm,
	texture.RGBA16Snorm:    vk.FormatR16G16B16A16Snorm,
	texture.RGBA16Uint:     vk.FormatR16G16B16A16Uint,
	texture.RGBA16Sint:     vk.FormatR16G16B16A16Sint,
	texture.RGBA16Float:    vk.FormatR16G16B16A16Sfloat,
	texture.R32Uint:        vk.FormatR32Uint,
	texture.R32Sint:        vk.FormatR32Sint,
	texture.R32Float:       vk.FormatR32Sfloat,
	texture.RG32Uint:       vk.FormatR32G32Uint,
	texture.RG32Sint:       vk.FormatR32G32Sint,
	texture.RG32Float:      vk.FormatR32G32Sfloat,
	texture.RGBA32Uint:     vk.FormatR32G32B32A32Uint,
	texture.RGBA32Sint:     vk.FormatR32G32B32A32Sint,
	texture.RGBA32Float:    vk.FormatR32G32B32A32Sfloat,
	texture.R64Uint:        vk.FormatR64Uint,
	texture.BGRA8Unorm:     vk.FormatR8G8B8A8Unorm,
	texture.RGB10A2Unorm:   vk.FormatA2B10G10R10UnormPack32,
	texture.RGB10A2Uint:    vk.FormatA2B10G10R10UintPack32,
	texture.RG11B10Ufloat:  vk.FormatB10G11R11UfloatPack32,
	texture.RGBA8UnormSRGB: vk.FormatR8G8B8A8Srgb,
	texture.BGRA8UnormSRGB: vk.FormatR8G8B8A8Srgb,
	texture.Depth16Unorm:   vk.FormatD16Unorm,
	texture.Depth32Float:   vk.FormatD32Sfloat,
}

// VulkanFormat gives the format of the image that holds texels of a format, and 0 for none.
func VulkanFormat(format texture.Format) vk.Format { return vulkanFormats[format] }
