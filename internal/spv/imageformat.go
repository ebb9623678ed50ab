package spv

import (
	"slices"

	"github.com/vkcompute/vkcompute/texture"
)

// ImageFormat is the format of an OpTypeImage.
type ImageFormat uint32

// FormatUnknown leaves the format to the image that is bound.
const FormatUnknown ImageFormat = 0

var imageFormats = [...]texture.Format{
	1: texture.RGBA32Float, texture.RGBA16Float, texture.R32Float, texture.RGBA8Unorm, texture.RGBA8Snorm,
	6: texture.RG32Float, texture.RG16Float, texture.RG11B10Ufloat, texture.R16Float, texture.RGBA16Unorm,
	11: texture.RGB10A2Unorm, texture.RG16Unorm, texture.RG8Unorm, texture.R16Unorm, texture.R8Unorm,
	16: texture.RGBA16Snorm, texture.RG16Snorm, texture.RG8Snorm, texture.R16Snorm, texture.R8Snorm,
	21: texture.RGBA32Sint, texture.RGBA16Sint, texture.RGBA8Sint, texture.R32Sint,
	25: texture.RG32Sint, texture.RG16Sint, texture.RG8Sint, texture.R16Sint, texture.R8Sint,
	30: texture.RGBA32Uint, texture.RGBA16Uint, texture.RGBA8Uint, texture.R32Uint,
	34: texture.RGB10A2Uint, texture.RG32Uint, texture.RG16Uint, texture.RG8Uint, texture.R16Uint, texture.R8Uint,
	40: texture.R64Uint,
}

// ImageFormatOf gives SPIR-V's number for a format, or 0 if it has none.
func ImageFormatOf(format texture.Format) ImageFormat {
	return ImageFormat(max(slices.Index(imageFormats[:], format), 0))
}

// Format is the inverse of [ImageFormatOf].
func (f ImageFormat) Format() texture.Format {
	if f >= ImageFormat(len(imageFormats)) {
		return 0
	}
	return imageFormats[f]
}

// Capability is what a module must declare to name the format.
func (f ImageFormat) Capability() Capability {
	switch {
	case f <= 5, f >= 21 && f <= 24, f >= 30 && f <= 33:
		return CapShader
	case f >= 40:
		return CapInt64Image
	}
	return CapStorageImageExtendedFormats
}
