package vk

import (
	"structs"
	"unsafe"
)

// BufferCreateInfo is VkBufferCreateInfo.
type BufferCreateInfo struct {
	_                     structs.HostLayout
	SType                 StructureType
	PNext                 unsafe.Pointer
	Flags                 Flags
	Size                  uint64
	Usage                 BufferUsageFlags
	SharingMode           SharingMode
	QueueFamilyIndexCount uint32
	PQueueFamilyIndices   *uint32
}

// BufferViewCreateInfo is VkBufferViewCreateInfo.
type BufferViewCreateInfo struct {
	_      structs.HostLayout
	SType  StructureType
	PNext  unsafe.Pointer
	Flags  Flags
	Buffer Buffer
	Format Format
	Offset uint64
	Range  uint64
}

// MemoryRequirements is VkMemoryRequirements.
type MemoryRequirements struct {
	_              structs.HostLayout
	Size           uint64
	Alignment      uint64
	MemoryTypeBits uint32
}

// MemoryAllocateInfo is VkMemoryAllocateInfo.
type MemoryAllocateInfo struct {
	_               structs.HostLayout
	SType           StructureType
	PNext           unsafe.Pointer
	AllocationSize  uint64
	MemoryTypeIndex uint32
}

// MemoryAllocateFlagsInfo is VkMemoryAllocateFlagsInfo.
type MemoryAllocateFlagsInfo struct {
	_          structs.HostLayout
	SType      StructureType
	PNext      unsafe.Pointer
	Flags      Flags
	DeviceMask uint32
}

// BufferDeviceAddressInfo is VkBufferDeviceAddressInfo.
type BufferDeviceAddressInfo struct {
	_      structs.HostLayout
	SType  StructureType
	PNext  unsafe.Pointer
	Buffer Buffer
}

// MappedMemoryRange is VkMappedMemoryRange.
type MappedMemoryRange struct {
	_      structs.HostLayout
	SType  StructureType
	PNext  unsafe.Pointer
	Memory DeviceMemory
	Offset uint64
	Size   uint64
}

// FenceCreateInfo is VkFenceCreateInfo.
type FenceCreateInfo struct {
	_     structs.HostLayout
	SType StructureType
	PNext unsafe.Pointer
	Flags Flags
}

// SubmitInfo is VkSubmitInfo.
type SubmitInfo struct {
	_                    structs.HostLayout
	SType                StructureType
	PNext                unsafe.Pointer
	WaitSemaphoreCount   uint32
	PWaitSemaphores      unsafe.Pointer
	PWaitDstStageMask    *PipelineStageFlags
	CommandBufferCount   uint32
	PCommandBuffers      *CommandBuffer
	SignalSemaphoreCount uint32
	PSignalSemaphores    unsafe.Pointer
}

// CommandPoolCreateInfo is VkCommandPoolCreateInfo.
type CommandPoolCreateInfo struct {
	_                structs.HostLayout
	SType            StructureType
	PNext            unsafe.Pointer
	Flags            Flags
	QueueFamilyIndex uint32
}

// CommandBufferAllocateInfo is VkCommandBufferAllocateInfo.
type CommandBufferAllocateInfo struct {
	_                  structs.HostLayout
	SType              StructureType
	PNext              unsafe.Pointer
	CommandPool        CommandPool
	Level              CommandBufferLevel
	CommandBufferCount uint32
}

// CommandBufferBeginInfo is VkCommandBufferBeginInfo.
type CommandBufferBeginInfo struct {
	_                structs.HostLayout
	SType            StructureType
	PNext            unsafe.Pointer
	Flags            Flags
	PInheritanceInfo unsafe.Pointer
}

// ShaderModuleCreateInfo is VkShaderModuleCreateInfo.
type ShaderModuleCreateInfo struct {
	_        structs.HostLayout
	SType    StructureType
	PNext    unsafe.Pointer
	Flags    Flags
	CodeSize uintptr
	PCode    *uint32
}

// DescriptorSetLayoutBinding is VkDescriptorSetLayoutBinding.
type DescriptorSetLayoutBinding struct {
	_                  structs.HostLayout
	Binding            uint32
	DescriptorType     DescriptorType
	DescriptorCount    uint32
	StageFlags         ShaderStageFlags
	PImmutableSamplers unsafe.Pointer
}

// DescriptorSetLayoutCreateInfo is VkDescriptorSetLayoutCreateInfo.
type DescriptorSetLayoutCreateInfo struct {
	_            structs.HostLayout
	SType        StructureType
	PNext        unsafe.Pointer
	Flags        Flags
	BindingCount uint32
	PBindings    *DescriptorSetLayoutBinding
}

// DescriptorPoolSize is VkDescriptorPoolSize.
type DescriptorPoolSize struct {
	_               structs.HostLayout
	Type            DescriptorType
	DescriptorCount uint32
}

// DescriptorPoolCreateInfo is VkDescriptorPoolCreateInfo.
type DescriptorPoolCreateInfo struct {
	_             structs.HostLayout
	SType         StructureType
	PNext         unsafe.Pointer
	Flags         Flags
	MaxSets       uint32
	PoolSizeCount uint32
	PPoolSizes    *DescriptorPoolSize
}

// DescriptorSetAllocateInfo is VkDescriptorSetAllocateInfo.
type DescriptorSetAllocateInfo struct {
	_                  structs.HostLayout
	SType              StructureType
	PNext              unsafe.Pointer
	DescriptorPool     DescriptorPool
	DescriptorSetCount uint32
	PSetLayouts        *DescriptorSetLayout
}

// DescriptorBufferInfo is VkDescriptorBufferInfo.
type DescriptorBufferInfo struct {
	_      structs.HostLayout
	Buffer Buffer
	Offset uint64
	Range  uint64
}

// WriteDescriptorSet is VkWriteDescriptorSet.
type WriteDescriptorSet struct {
	_                structs.HostLayout
	SType            StructureType
	PNext            unsafe.Pointer
	DstSet           DescriptorSet
	DstBinding       uint32
	DstArrayElement  uint32
	DescriptorCount  uint32
	DescriptorType   DescriptorType
	PImageInfo       unsafe.Pointer
	PBufferInfo      *DescriptorBufferInfo
	PTexelBufferView unsafe.Pointer
}

// PushConstantRange is VkPushConstantRange.
type PushConstantRange struct {
	_          structs.HostLayout
	StageFlags ShaderStageFlags
	Offset     uint32
	Size       uint32
}

// PipelineLayoutCreateInfo is VkPipelineLayoutCreateInfo.
type PipelineLayoutCreateInfo struct {
	_                      structs.HostLayout
	SType                  StructureType
	PNext                  unsafe.Pointer
	Flags                  Flags
	SetLayoutCount         uint32
	PSetLayouts            *DescriptorSetLayout
	PushConstantRangeCount uint32
	PPushConstantRanges    *PushConstantRange
}

// SpecializationMapEntry is VkSpecializationMapEntry.
type SpecializationMapEntry struct {
	_          structs.HostLayout
	ConstantID uint32
	Offset     uint32
	Size       uintptr
}

// SpecializationInfo is VkSpecializationInfo.
type SpecializationInfo struct {
	_             structs.HostLayout
	MapEntryCount uint32
	PMapEntries   *SpecializationMapEntry
	DataSize      uintptr
	PData         unsafe.Pointer
}

// PipelineShaderStageCreateInfo is VkPipelineShaderStageCreateInfo.
type PipelineShaderStageCreateInfo struct {
	_                   structs.HostLayout
	SType               StructureType
	PNext               unsafe.Pointer
	Flags               Flags
	Stage               ShaderStageFlags
	Module              ShaderModule
	PName               *byte
	PSpecializationInfo *SpecializationInfo
}

// PipelineShaderStageRequiredSubgroupSizeCreateInfo is VkPipelineShaderStageRequiredSubgroupSizeCreateInfo.
type PipelineShaderStageRequiredSubgroupSizeCreateInfo struct {
	_                    structs.HostLayout
	SType                StructureType
	PNext                unsafe.Pointer
	RequiredSubgroupSize uint32
}

// ComputePipelineCreateInfo is VkComputePipelineCreateInfo.
type ComputePipelineCreateInfo struct {
	_                  structs.HostLayout
	SType              StructureType
	PNext              unsafe.Pointer
	Flags              Flags
	Stage              PipelineShaderStageCreateInfo
	Layout             PipelineLayout
	BasePipelineHandle Pipeline
	BasePipelineIndex  int32
}

// PipelineCacheCreateInfo is VkPipelineCacheCreateInfo.
type PipelineCacheCreateInfo struct {
	_               structs.HostLayout
	SType           StructureType
	PNext           unsafe.Pointer
	Flags           Flags
	InitialDataSize uintptr
	PInitialData    unsafe.Pointer
}

// QueryPoolCreateInfo is VkQueryPoolCreateInfo.
type QueryPoolCreateInfo struct {
	_                  structs.HostLayout
	SType              StructureType
	PNext              unsafe.Pointer
	Flags              Flags
	QueryType          QueryType
	QueryCount         uint32
	PipelineStatistics Flags
}

// BufferCopy is VkBufferCopy.
type BufferCopy struct {
	_         structs.HostLayout
	SrcOffset uint64
	DstOffset uint64
	Size      uint64
}

// MemoryBarrier is VkMemoryBarrier.
type MemoryBarrier struct {
	_             structs.HostLayout
	SType         StructureType
	PNext         unsafe.Pointer
	SrcAccessMask AccessFlags
	DstAccessMask AccessFlags
}

// BufferMemoryBarrier is VkBufferMemoryBarrier.
type BufferMemoryBarrier struct {
	_                   structs.HostLayout
	SType               StructureType
	PNext               unsafe.Pointer
	SrcAccessMask       AccessFlags
	DstAccessMask       AccessFlags
	SrcQueueFamilyIndex uint32
	DstQueueFamilyIndex uint32
	Buffer              Buffer
	Offset              uint64
	Size                uint64
}
