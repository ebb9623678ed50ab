package vk

// Format is VkFormat.
type Format int32

// Values of Format.
const (
	FormatR8Unorm                Format = 9
	FormatR8Snorm                Format = 10
	FormatR8Uint                 Format = 13
	FormatR8Sint                 Format = 14
	FormatR8G8Unorm              Format = 16
	FormatR8G8Snorm              Format = 17
	FormatR8G8Uint               Format = 20
	FormatR8G8Sint               Format = 21
	FormatR8G8B8A8Unorm          Format = 37
	FormatR8G8B8A8Snorm          Format = 38
	FormatR8G8B8A8Uint           Format = 41
	FormatR8G8B8A8Sint           Format = 42
	FormatR8G8B8A8Srgb           Format = 43
	FormatA2B10G10R10UnormPack32 Format = 64
	FormatA2B10G10R10UintPack32  Format = 68
	FormatR16Unorm               Format = 70
	FormatR16Snorm               Format = 71
	FormatR16Uint                Format = 74
	FormatR16Sint                Format = 75
	FormatR16Sfloat              Format = 76
	FormatR16G16Unorm            Format = 77
	FormatR16G16Snorm            Format = 78
	FormatR16G16Uint             Format = 81
	FormatR16G16Sint             Format = 82
	FormatR16G16Sfloat           Format = 83
	FormatR16G16B16A16Unorm      Format = 91
	FormatR16G16B16A16Snorm      Format = 92
	FormatR16G16B16A16Uint       Format = 95
	FormatR16G16B16A16Sint       Format = 96
	FormatR16G16B16A16Sfloat     Format = 97
	FormatR32Uint                Format = 98
	FormatR32Sint                Format = 99
	FormatR32Sfloat              Format = 100
	FormatR32G32Uint             Format = 101
	FormatR32G32Sint             Format = 102
	FormatR32G32Sfloat           Format = 103
	FormatR32G32B32A32Uint       Format = 107
	FormatR32G32B32A32Sint       Format = 108
	FormatR32G32B32A32Sfloat     Format = 109
	FormatR64Uint                Format = 110
	FormatB10G11R11UfloatPack32  Format = 122
	FormatD16Unorm               Format = 124
	FormatD32Sfloat              Format = 126
)

// FormatFeatureFlags is VkFormatFeatureFlags.
type FormatFeatureFlags uint32

// Values of FormatFeatureFlags.
const (
	FormatFeatureSampledImage             FormatFeatureFlags = 0x1
	FormatFeatureStorageImage             FormatFeatureFlags = 0x2
	FormatFeatureStorageImageAtomic       FormatFeatureFlags = 0x4
	FormatFeatureSampledImageFilterLinear FormatFeatureFlags = 0x1000
	FormatFeatureTransferSrc              FormatFeatureFlags = 0x4000
	FormatFeatureTransferDst              FormatFeatureFlags = 0x8000
)

// ImageType is VkImageType.
type ImageType int32

// Values of ImageType.
const (
	ImageType1D ImageType = 0
	ImageType2D ImageType = 1
	ImageType3D ImageType = 2
)

// ImageTiling is VkImageTiling.
type ImageTiling int32

// Values of ImageTiling.
const (
	ImageTilingOptimal ImageTiling = 0
)

// ImageCreateFlags is VkImageCreateFlags.
type ImageCreateFlags uint32

// Values of ImageCreateFlags.
const (
	ImageCreateMutableFormat  ImageCreateFlags = 0x8
	ImageCreateCubeCompatible ImageCreateFlags = 0x10
)

// ImageUsageFlags is VkImageUsageFlags.
type ImageUsageFlags uint32

// Values of ImageUsageFlags.
const (
	ImageUsageTransferSrc ImageUsageFlags = 0x1
	ImageUsageTransferDst ImageUsageFlags = 0x2
	ImageUsageSampled     ImageUsageFlags = 0x4
	ImageUsageStorage     ImageUsageFlags = 0x8
)

// ImageLayout is VkImageLayout.
type ImageLayout int32

// Values of ImageLayout.
const (
	ImageLayoutUndefined ImageLayout = 0
	ImageLayoutGeneral   ImageLayout = 1
)

// ImageAspectFlags is VkImageAspectFlags.
type ImageAspectFlags uint32

// Values of ImageAspectFlags.
const (
	ImageAspectColor ImageAspectFlags = 0x1
	ImageAspectDepth ImageAspectFlags = 0x2
)

// ImageViewType is VkImageViewType.
type ImageViewType int32

// Values of ImageViewType.
const (
	ImageViewType1D        ImageViewType = 0
	ImageViewType2D        ImageViewType = 1
	ImageViewType3D        ImageViewType = 2
	ImageViewTypeCube      ImageViewType = 3
	ImageViewType2DArray   ImageViewType = 5
	ImageViewTypeCubeArray ImageViewType = 6
)

// ComponentSwizzle is VkComponentSwizzle.
type ComponentSwizzle int32

// Values of ComponentSwizzle.
const (
	ComponentSwizzleIdentity ComponentSwizzle = 0
	ComponentSwizzleOne      ComponentSwizzle = 2
	ComponentSwizzleR        ComponentSwizzle = 3
	ComponentSwizzleB        ComponentSwizzle = 5
)

// Filter is VkFilter.
type Filter int32

// Values of Filter.
const (
	FilterNearest Filter = 0
	FilterLinear  Filter = 1
)

// SamplerMipmapMode is VkSamplerMipmapMode.
type SamplerMipmapMode int32

// Values of SamplerMipmapMode.
const (
	SamplerMipmapModeNearest SamplerMipmapMode = 0
	SamplerMipmapModeLinear  SamplerMipmapMode = 1
)

// SamplerAddressMode is VkSamplerAddressMode.
type SamplerAddressMode int32

// Values of SamplerAddressMode.
const (
	SamplerAddressModeRepeat         SamplerAddressMode = 0
	SamplerAddressModeMirroredRepeat SamplerAddressMode = 1
	SamplerAddressModeClampToEdge    SamplerAddressMode = 2
)

// CompareOp is VkCompareOp.
type CompareOp int32

// Values of CompareOp.
const (
	CompareOpNever          CompareOp = 0
	CompareOpLess           CompareOp = 1
	CompareOpEqual          CompareOp = 2
	CompareOpLessOrEqual    CompareOp = 3
	CompareOpGreater        CompareOp = 4
	CompareOpNotEqual       CompareOp = 5
	CompareOpGreaterOrEqual CompareOp = 6
	CompareOpAlways         CompareOp = 7
)

// SampleCount1 is the Samples of an ImageCreateInfo that is not multisampled.
const SampleCount1 Flags = 0x1
