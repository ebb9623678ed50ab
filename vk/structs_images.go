package vk

import (
	"structs"
	"unsafe"
)

// FormatProperties is VkFormatProperties.
type FormatProperties struct {
	_                     structs.HostLayout
	LinearTilingFeatures  FormatFeatureFlags
	OptimalTilingFeatures FormatFeatureFlags
	BufferFeatures        FormatFeatureFlags
}

// ImageFormatProperties is VkImageFormatProperties.
type ImageFormatProperties struct {
	_               structs.HostLayout
	MaxExtent       Extent3D
	MaxMipLevels    uint32
	MaxArrayLayers  uint32
	SampleCounts    Flags
	MaxResourceSize uint64
}

// Offset3D is VkOffset3D.
type Offset3D struct {
	_       structs.HostLayout
	X, Y, Z int32
}

// ImageCreateInfo is VkImageCreateInfo.
type ImageCreateInfo struct {
	_                     structs.HostLayout
	SType                 StructureType
	PNext                 unsafe.Pointer
	Flags                 ImageCreateFlags
	ImageType             ImageType
	Format                Format
	Extent                Extent3D
	MipLevels             uint32
	ArrayLayers           uint32
	Samples               Flags
	Tiling                ImageTiling
	Usage                 ImageUsageFlags
	SharingMode           SharingMode
	QueueFamilyIndexCount uint32
	PQueueFamilyIndices   *uint32
	InitialLayout         ImageLayout
}

// ComponentMapping is VkComponentMapping.
type ComponentMapping struct {
	_          structs.HostLayout
	R, G, B, A ComponentSwizzle
}

// ImageSubresourceRange is VkImageSubresourceRange.
type ImageSubresourceRange struct {
	_              structs.HostLayout
	AspectMask     ImageAspectFlags
	BaseMipLevel   uint32
	LevelCount     uint32
	BaseArrayLayer uint32
	LayerCount     uint32
}

// ImageSubresourceLayers is VkImageSubresourceLayers.
type ImageSubresourceLayers struct {
	_              structs.HostLayout
	AspectMask     ImageAspectFlags
	MipLevel       uint32
	BaseArrayLayer uint32
	LayerCount     uint32
}

// ImageViewCreateInfo is VkImageViewCreateInfo.
type ImageViewCreateInfo struct {
	_                structs.HostLayout
	SType            StructureType
	PNext            unsafe.Pointer
	Flags            Flags
	Image            Image
	ViewType         ImageViewType
	Format           Format
	Components       ComponentMapping
	SubresourceRange ImageSubresourceRange
}

// SamplerCreateInfo is VkSamplerCreateInfo.
type SamplerCreateInfo struct {
	_                       structs.HostLayout
	SType                   StructureType
	PNext                   unsafe.Pointer
	Flags                   Flags
	MagFilter               Filter
	MinFilter               Filter
	MipmapMode              SamplerMipmapMode
	AddressModeU            SamplerAddressMode
	AddressModeV            SamplerAddressMode
	AddressModeW            SamplerAddressMode
	MipLodBias              float32
	AnisotropyEnable        Bool32
	MaxAnisotropy           float32
	CompareEnable           Bool32
	CompareOp               CompareOp
	MinLod                  float32
	MaxLod                  float32
	BorderColor             int32
	UnnormalizedCoordinates Bool32
}

// DescriptorImageInfo is VkDescriptorImageInfo.
type DescriptorImageInfo struct {
	_           structs.HostLayout
	Sampler     Sampler
	ImageView   ImageView
	ImageLayout ImageLayout
}

// ImageMemoryBarrier is VkImageMemoryBarrier.
type ImageMemoryBarrier struct {
	_                   structs.HostLayout
	SType               StructureType
	PNext               unsafe.Pointer
	SrcAccessMask       AccessFlags
	DstAccessMask       AccessFlags
	OldLayout           ImageLayout
	NewLayout           ImageLayout
	SrcQueueFamilyIndex uint32
	DstQueueFamilyIndex uint32
	Image               Image
	SubresourceRange    ImageSubresourceRange
}

// BufferImageCopy is VkBufferImageCopy.
type BufferImageCopy struct {
	_                 structs.HostLayout
	BufferOffset      uint64
	BufferRowLength   uint32
	BufferImageHeight uint32
	ImageSubresource  ImageSubresourceLayers
	ImageOffset       Offset3D
	ImageExtent       Extent3D
}

// ImageCopy is VkImageCopy.
type ImageCopy struct {
	_              structs.HostLayout
	SrcSubresource ImageSubresourceLayers
	SrcOffset      Offset3D
	DstSubresource ImageSubresourceLayers
	DstOffset      Offset3D
	Extent         Extent3D
}

const structureTypePhysicalDeviceShaderImageAtomicInt64FeaturesEXT StructureType = 1000234000

type physicalDeviceShaderImageAtomicInt64FeaturesEXT struct {
	_                       structs.HostLayout
	sType                   StructureType
	pNext                   unsafe.Pointer
	shaderImageInt64Atomics Bool32
	sparseImageInt64Atomics Bool32
}
