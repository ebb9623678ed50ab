package spv

import (
	"slices"

	"github.com/vkcompute/vkcompute/texture"
)

// Dim is the dimension of an image type.
type Dim uint32

// The dimensions.
const (
	Dim1D          Dim = 0
	Dim2D          Dim = 1
	Dim3D          Dim = 2
	DimCube        Dim = 3
	DimRect        Dim = 4
	DimBuffer      Dim = 5
	DimSubpassData Dim = 6
)

// What an image type's Sampled operand says that it is for.
const (
	ForSampling = 1
	ForStorage  = 2
)

// ImageFormat is the format that an image type declares.
type ImageFormat uint32

// FormatUnknown leaves the format to the image that is bound.
const FormatUnknown ImageFormat = 0

var textureFormats = [...]texture.Format{
	1: texture.RGBA32Float, 2: texture.RGBA16Float, 3: texture.R32Float, 4: texture.RGBA8Unorm, 5: texture.RGBA8Snorm,
	6: texture.RG32Float, 7: texture.RG16Float, 8: texture.RG11B10Ufloat, 9: texture.R16Float, 10: texture.RGBA16Unorm,
	11: texture.RGB10A2Unorm, 12: texture.RG16Unorm, 13: texture.RG8Unorm, 14: texture.R16Unorm, 15: texture.R8Unorm,
	16: texture.RGBA16Snorm, 17: texture.RG16Snorm, 18: texture.RG8Snorm, 19: texture.R16Snorm, 20: texture.R8Snorm,
	21: texture.RGBA32Sint, 22: texture.RGBA16Sint, 23: texture.RGBA8Sint, 24: texture.R32Sint, 25: texture.RG32Sint,
	26: texture.RG16Sint, 27: texture.RG8Sint, 28: texture.R16Sint, 29: texture.R8Sint, 30: texture.RGBA32Uint,
	31: texture.RGBA16Uint, 32: texture.RGBA8Uint, 33: texture.R32Uint, 34: texture.RGB10A2Uint, 35: texture.RG32Uint,
	36: texture.RG16Uint, 37: texture.RG8Uint, 38: texture.R16Uint, 39: texture.R8Uint, 40: texture.R64Uint,
}

// Texture gives the same format as a texture's. It is 0 for FormatUnknown, and for a format that textures lack.
func (f ImageFormat) Texture() texture.Format {
	if f >= ImageFormat(len(textureFormats)) {
		return 0
	}
	return textureFormats[f]
}

// FormatOf gives FormatUnknown for a format that SPIR-V has no name for, such as bgra8unorm.
func FormatOf(format texture.Format) ImageFormat {
	return ImageFormat(max(slices.Index(textureFormats[:], format), 0))
}

// ImageOperands is the mask that says which optional operands of an image instruction follow it. They are all ids.
type ImageOperands uint32

// The image operands.
const (
	ImageLod         ImageOperands = 0x2
	ImageGrad        ImageOperands = 0x4
	ImageConstOffset ImageOperands = 0x8
	ImageSample      ImageOperands = 0x40
	// These need the Vulkan memory model. The first two take a scope.
	ImageMakeAvailable ImageOperands = 0x100
	ImageMakeVisible   ImageOperands = 0x200
	ImageNonPrivate    ImageOperands = 0x400
	// These came after SPIR-V 1.3, and take no id.
	ImageSignExtend  ImageOperands = 0x1000
	ImageZeroExtend  ImageOperands = 0x2000
	ImageNontemporal ImageOperands = 0x4000
)
