package vk

// Constants that belong to no enumeration.
const (
	WholeSize          uint64 = 1<<64 - 1
	QueueFamilyIgnored uint32 = 1<<32 - 1
)

// Bool32 is VkBool32.
type Bool32 uint32

// The values of Bool32.
const (
	False Bool32 = 0
	True  Bool32 = 1
)

// Flags is VkFlags. It stands for every set of flags that has no type of its own here.
type Flags uint32

// PhysicalDeviceType is VkPhysicalDeviceType.
type PhysicalDeviceType int32

// Values of PhysicalDeviceType.
const (
	PhysicalDeviceTypeOther         PhysicalDeviceType = 0
	PhysicalDeviceTypeIntegratedGPU PhysicalDeviceType = 1
	PhysicalDeviceTypeDiscreteGPU   PhysicalDeviceType = 2
	PhysicalDeviceTypeVirtualGPU    PhysicalDeviceType = 3
	PhysicalDeviceTypeCPU           PhysicalDeviceType = 4
)

// DriverID is VkDriverId.
type DriverID int32

// Values of DriverID.
const (
	DriverIDNvidiaProprietary DriverID = 4
	DriverIDMesaRadv          DriverID = 3
	DriverIDMesaLlvmpipe      DriverID = 13
)

// InstanceCreateFlags is VkInstanceCreateFlags.
type InstanceCreateFlags uint32

// Values of InstanceCreateFlags.
const (
	InstanceCreateEnumeratePortabilityKHR InstanceCreateFlags = 0x1
)

// ValidationFeatureEnableEXT is VkValidationFeatureEnableEXT.
type ValidationFeatureEnableEXT int32

// Values of ValidationFeatureEnableEXT.
const (
	ValidationFeatureEnableSynchronizationValidationEXT ValidationFeatureEnableEXT = 4
)

// ValidationFeatureDisableEXT is VkValidationFeatureDisableEXT.
type ValidationFeatureDisableEXT int32

// Values of ValidationFeatureDisableEXT.
const (
	ValidationFeatureDisableShaderValidationCacheEXT ValidationFeatureDisableEXT = 7
)

// DebugUtilsMessageSeverityFlagsEXT is VkDebugUtilsMessageSeverityFlagsEXT.
type DebugUtilsMessageSeverityFlagsEXT uint32

// Values of DebugUtilsMessageSeverityFlagsEXT.
const (
	DebugUtilsMessageSeverityWarningEXT DebugUtilsMessageSeverityFlagsEXT = 0x100
	DebugUtilsMessageSeverityErrorEXT   DebugUtilsMessageSeverityFlagsEXT = 0x1000
)

// DebugUtilsMessageTypeFlagsEXT is VkDebugUtilsMessageTypeFlagsEXT.
type DebugUtilsMessageTypeFlagsEXT uint32

// Values of DebugUtilsMessageTypeFlagsEXT.
const (
	DebugUtilsMessageTypeValidationEXT  DebugUtilsMessageTypeFlagsEXT = 0x2
	DebugUtilsMessageTypePerformanceEXT DebugUtilsMessageTypeFlagsEXT = 0x4
)

// QueueFlags is VkQueueFlags.
type QueueFlags uint32

// Values of QueueFlags.
const (
	QueueGraphics QueueFlags = 0x1
	QueueCompute  QueueFlags = 0x2
)

// SubgroupFeatureFlags is VkSubgroupFeatureFlags.
type SubgroupFeatureFlags uint32

// Values of SubgroupFeatureFlags.
const (
	SubgroupFeatureBasic           SubgroupFeatureFlags = 0x1
	SubgroupFeatureVote            SubgroupFeatureFlags = 0x2
	SubgroupFeatureArithmetic      SubgroupFeatureFlags = 0x4
	SubgroupFeatureBallot          SubgroupFeatureFlags = 0x8
	SubgroupFeatureShuffle         SubgroupFeatureFlags = 0x10
	SubgroupFeatureShuffleRelative SubgroupFeatureFlags = 0x20
	SubgroupFeatureClustered       SubgroupFeatureFlags = 0x40
	SubgroupFeatureQuad            SubgroupFeatureFlags = 0x80
)

// MemoryPropertyFlags is VkMemoryPropertyFlags.
type MemoryPropertyFlags uint32

// Values of MemoryPropertyFlags.
const (
	MemoryPropertyDeviceLocal  MemoryPropertyFlags = 0x1
	MemoryPropertyHostVisible  MemoryPropertyFlags = 0x2
	MemoryPropertyHostCoherent MemoryPropertyFlags = 0x4
	MemoryPropertyHostCached   MemoryPropertyFlags = 0x8
)

// MemoryHeapFlags is VkMemoryHeapFlags.
type MemoryHeapFlags uint32

// Values of MemoryHeapFlags.
const (
	MemoryHeapDeviceLocal MemoryHeapFlags = 0x1
)

// BufferUsageFlags is VkBufferUsageFlags.
type BufferUsageFlags uint32

// Values of BufferUsageFlags.
const (
	BufferUsageTransferSrc         BufferUsageFlags = 0x1
	BufferUsageTransferDst         BufferUsageFlags = 0x2
	BufferUsageUniformTexelBuffer  BufferUsageFlags = 0x4
	BufferUsageStorageTexelBuffer  BufferUsageFlags = 0x8
	BufferUsageUniformBuffer       BufferUsageFlags = 0x10
	BufferUsageStorageBuffer       BufferUsageFlags = 0x20
	BufferUsageIndirectBuffer      BufferUsageFlags = 0x100
	BufferUsageShaderDeviceAddress BufferUsageFlags = 0x20000
)

// MemoryAllocateDeviceAddress is a flag of MemoryAllocateFlagsInfo.
const MemoryAllocateDeviceAddress Flags = 0x2

// SharingMode is VkSharingMode.
type SharingMode int32

// Values of SharingMode.
const (
	SharingModeExclusive SharingMode = 0
)

// CommandBufferLevel is VkCommandBufferLevel.
type CommandBufferLevel int32

// Values of CommandBufferLevel.
const (
	CommandBufferLevelPrimary CommandBufferLevel = 0
)

// ShaderStageFlags is VkShaderStageFlags.
type ShaderStageFlags uint32

// Values of ShaderStageFlags.
const (
	ShaderStageCompute ShaderStageFlags = 0x20
)

// Flags of PipelineShaderStageCreateInfo.
const (
	PipelineShaderStageCreateAllowVaryingSubgroupSize Flags = 0x1
	PipelineShaderStageCreateRequireFullSubgroups     Flags = 0x2
)

// DescriptorType is VkDescriptorType.
type DescriptorType int32

// Values of DescriptorType.
const (
	DescriptorTypeSampler              DescriptorType = 0
	DescriptorTypeCombinedImageSampler DescriptorType = 1
	DescriptorTypeSampledImage         DescriptorType = 2
	DescriptorTypeStorageImage         DescriptorType = 3
	DescriptorTypeUniformTexelBuffer   DescriptorType = 4
	DescriptorTypeStorageTexelBuffer   DescriptorType = 5
	DescriptorTypeUniformBuffer        DescriptorType = 6
	DescriptorTypeStorageBuffer        DescriptorType = 7
)

// PipelineBindPoint is VkPipelineBindPoint.
type PipelineBindPoint int32

// Values of PipelineBindPoint.
const (
	PipelineBindPointCompute PipelineBindPoint = 1
)

// PipelineStageFlags is VkPipelineStageFlags.
type PipelineStageFlags uint32

// Values of PipelineStageFlags.
const (
	PipelineStageTopOfPipe     PipelineStageFlags = 0x1
	PipelineStageDrawIndirect  PipelineStageFlags = 0x2
	PipelineStageComputeShader PipelineStageFlags = 0x800
	PipelineStageTransfer      PipelineStageFlags = 0x1000
	PipelineStageBottomOfPipe  PipelineStageFlags = 0x2000
	PipelineStageHost          PipelineStageFlags = 0x4000
	PipelineStageAllCommands   PipelineStageFlags = 0x10000
)

// AccessFlags is VkAccessFlags.
type AccessFlags uint32

// Values of AccessFlags.
const (
	AccessIndirectCommandRead AccessFlags = 0x1
	AccessUniformRead         AccessFlags = 0x8
	AccessShaderRead          AccessFlags = 0x20
	AccessShaderWrite         AccessFlags = 0x40
	AccessTransferRead        AccessFlags = 0x800
	AccessTransferWrite       AccessFlags = 0x1000
	AccessHostRead            AccessFlags = 0x2000
	AccessMemoryRead          AccessFlags = 0x8000
	AccessMemoryWrite         AccessFlags = 0x10000
)

// QueryType is VkQueryType.
type QueryType int32

// Values of QueryType.
const (
	QueryTypeTimestamp QueryType = 2
)

// QueryResultFlags is VkQueryResultFlags.
type QueryResultFlags uint32

// Values of QueryResultFlags.
const (
	QueryResult64   QueryResultFlags = 0x1
	QueryResultWait QueryResultFlags = 0x2
)

// StructureType is VkStructureType.
type StructureType int32

// Values of StructureType.
const (
	StructureTypeApplicationInfo                                   StructureType = 0
	StructureTypeInstanceCreateInfo                                StructureType = 1
	StructureTypeDeviceQueueCreateInfo                             StructureType = 2
	StructureTypeDeviceCreateInfo                                  StructureType = 3
	StructureTypeSubmitInfo                                        StructureType = 4
	StructureTypeMemoryAllocateInfo                                StructureType = 5
	StructureTypeMappedMemoryRange                                 StructureType = 6
	StructureTypeFenceCreateInfo                                   StructureType = 8
	StructureTypeQueryPoolCreateInfo                               StructureType = 11
	StructureTypeBufferCreateInfo                                  StructureType = 12
	StructureTypeBufferViewCreateInfo                              StructureType = 13
	StructureTypeImageCreateInfo                                   StructureType = 14
	StructureTypeImageViewCreateInfo                               StructureType = 15
	StructureTypeShaderModuleCreateInfo                            StructureType = 16
	StructureTypePipelineCacheCreateInfo                           StructureType = 17
	StructureTypePipelineShaderStageCreateInfo                     StructureType = 18
	StructureTypeComputePipelineCreateInfo                         StructureType = 29
	StructureTypePipelineLayoutCreateInfo                          StructureType = 30
	StructureTypeSamplerCreateInfo                                 StructureType = 31
	StructureTypeDescriptorSetLayoutCreateInfo                     StructureType = 32
	StructureTypeDescriptorPoolCreateInfo                          StructureType = 33
	StructureTypeDescriptorSetAllocateInfo                         StructureType = 34
	StructureTypeWriteDescriptorSet                                StructureType = 35
	StructureTypeCommandPoolCreateInfo                             StructureType = 39
	StructureTypeCommandBufferAllocateInfo                         StructureType = 40
	StructureTypeCommandBufferBeginInfo                            StructureType = 42
	StructureTypeBufferMemoryBarrier                               StructureType = 44
	StructureTypeImageMemoryBarrier                                StructureType = 45
	StructureTypeMemoryBarrier                                     StructureType = 46
	StructureTypePhysicalDeviceFeatures2                           StructureType = 1000059000
	StructureTypePhysicalDeviceProperties2                         StructureType = 1000059001
	StructureTypeMemoryAllocateFlagsInfo                           StructureType = 1000060000
	StructureTypePhysicalDeviceShaderFloat16Int8Features           StructureType = 1000082000
	StructureTypePhysicalDevice16BitStorageFeatures                StructureType = 1000083000
	StructureTypePhysicalDeviceSubgroupProperties                  StructureType = 1000094000
	StructureTypeDebugUtilsMessengerCreateInfoEXT                  StructureType = 1000128004
	StructureTypePhysicalDeviceMaintenance3Properties              StructureType = 1000168000
	StructureTypePhysicalDeviceShaderSubgroupExtendedTypesFeatures StructureType = 1000175000
	StructureTypePhysicalDevice8BitStorageFeatures                 StructureType = 1000177000
	StructureTypePhysicalDeviceShaderAtomicInt64Features           StructureType = 1000180000
	StructureTypePhysicalDeviceDriverProperties                    StructureType = 1000196000
	StructureTypePhysicalDeviceScalarBlockLayoutFeatures           StructureType = 1000221000
	StructureTypePipelineShaderStageRequiredSubgroupSizeCreateInfo StructureType = 1000225001
	StructureTypePhysicalDeviceSubgroupSizeControlFeatures         StructureType = 1000225002
	StructureTypeBufferDeviceAddressInfo                           StructureType = 1000244001
	StructureTypeValidationFeaturesEXT                             StructureType = 1000247000
	StructureTypePhysicalDeviceUniformBufferStandardLayoutFeatures StructureType = 1000253000
	StructureTypePhysicalDeviceRobustness2FeaturesEXT              StructureType = 1000286000
	StructureTypePhysicalDeviceRobustness2PropertiesEXT            StructureType = 1000286001
	StructureTypePhysicalDeviceMaintenance4Features                StructureType = 1000413000
	StructureTypePhysicalDeviceMaintenance4Properties              StructureType = 1000413001
)
