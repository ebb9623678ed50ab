package vk

import (
	"structs"
	"unsafe"
)

// PhysicalDeviceFeatures is VkPhysicalDeviceFeatures.
type PhysicalDeviceFeatures struct {
	_                                       structs.HostLayout
	RobustBufferAccess                      Bool32
	FullDrawIndexUint32                     Bool32
	ImageCubeArray                          Bool32
	IndependentBlend                        Bool32
	GeometryShader                          Bool32
	TessellationShader                      Bool32
	SampleRateShading                       Bool32
	DualSrcBlend                            Bool32
	LogicOp                                 Bool32
	MultiDrawIndirect                       Bool32
	DrawIndirectFirstInstance               Bool32
	DepthClamp                              Bool32
	DepthBiasClamp                          Bool32
	FillModeNonSolid                        Bool32
	DepthBounds                             Bool32
	WideLines                               Bool32
	LargePoints                             Bool32
	AlphaToOne                              Bool32
	MultiViewport                           Bool32
	SamplerAnisotropy                       Bool32
	TextureCompressionETC2                  Bool32
	TextureCompressionASTCLDR               Bool32
	TextureCompressionBC                    Bool32
	OcclusionQueryPrecise                   Bool32
	PipelineStatisticsQuery                 Bool32
	VertexPipelineStoresAndAtomics          Bool32
	FragmentStoresAndAtomics                Bool32
	ShaderTessellationAndGeometryPointSize  Bool32
	ShaderImageGatherExtended               Bool32
	ShaderStorageImageExtendedFormats       Bool32
	ShaderStorageImageMultisample           Bool32
	ShaderStorageImageReadWithoutFormat     Bool32
	ShaderStorageImageWriteWithoutFormat    Bool32
	ShaderUniformBufferArrayDynamicIndexing Bool32
	ShaderSampledImageArrayDynamicIndexing  Bool32
	ShaderStorageBufferArrayDynamicIndexing Bool32
	ShaderStorageImageArrayDynamicIndexing  Bool32
	ShaderClipDistance                      Bool32
	ShaderCullDistance                      Bool32
	ShaderFloat64                           Bool32
	ShaderInt64                             Bool32
	ShaderInt16                             Bool32
	ShaderResourceResidency                 Bool32
	ShaderResourceMinLod                    Bool32
	SparseBinding                           Bool32
	SparseResidencyBuffer                   Bool32
	SparseResidencyImage2D                  Bool32
	SparseResidencyImage3D                  Bool32
	SparseResidency2Samples                 Bool32
	SparseResidency4Samples                 Bool32
	SparseResidency8Samples                 Bool32
	SparseResidency16Samples                Bool32
	SparseResidencyAliased                  Bool32
	VariableMultisampleRate                 Bool32
	InheritedQueries                        Bool32
}

// PhysicalDeviceFeatures2 is VkPhysicalDeviceFeatures2.
type PhysicalDeviceFeatures2 struct {
	_        structs.HostLayout
	SType    StructureType
	PNext    unsafe.Pointer
	Features PhysicalDeviceFeatures
}

// PhysicalDevice16BitStorageFeatures is VkPhysicalDevice16BitStorageFeatures.
type PhysicalDevice16BitStorageFeatures struct {
	_                                  structs.HostLayout
	SType                              StructureType
	PNext                              unsafe.Pointer
	StorageBuffer16BitAccess           Bool32
	UniformAndStorageBuffer16BitAccess Bool32
	StoragePushConstant16              Bool32
	StorageInputOutput16               Bool32
}

// PhysicalDevice8BitStorageFeatures is VkPhysicalDevice8BitStorageFeatures.
type PhysicalDevice8BitStorageFeatures struct {
	_                                 structs.HostLayout
	SType                             StructureType
	PNext                             unsafe.Pointer
	StorageBuffer8BitAccess           Bool32
	UniformAndStorageBuffer8BitAccess Bool32
	StoragePushConstant8              Bool32
}

// PhysicalDeviceShaderFloat16Int8Features is VkPhysicalDeviceShaderFloat16Int8Features.
type PhysicalDeviceShaderFloat16Int8Features struct {
	_             structs.HostLayout
	SType         StructureType
	PNext         unsafe.Pointer
	ShaderFloat16 Bool32
	ShaderInt8    Bool32
}

// PhysicalDeviceShaderAtomicInt64Features is VkPhysicalDeviceShaderAtomicInt64Features.
type PhysicalDeviceShaderAtomicInt64Features struct {
	_                        structs.HostLayout
	SType                    StructureType
	PNext                    unsafe.Pointer
	ShaderBufferInt64Atomics Bool32
	ShaderSharedInt64Atomics Bool32
}

// PhysicalDeviceShaderSubgroupExtendedTypesFeatures is VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures.
type PhysicalDeviceShaderSubgroupExtendedTypesFeatures struct {
	_                           structs.HostLayout
	SType                       StructureType
	PNext                       unsafe.Pointer
	ShaderSubgroupExtendedTypes Bool32
}

// PhysicalDeviceUniformBufferStandardLayoutFeatures is VkPhysicalDeviceUniformBufferStandardLayoutFeatures.
type PhysicalDeviceUniformBufferStandardLayoutFeatures struct {
	_                           structs.HostLayout
	SType                       StructureType
	PNext                       unsafe.Pointer
	UniformBufferStandardLayout Bool32
}

// PhysicalDeviceScalarBlockLayoutFeatures is VkPhysicalDeviceScalarBlockLayoutFeatures.
type PhysicalDeviceScalarBlockLayoutFeatures struct {
	_                 structs.HostLayout
	SType             StructureType
	PNext             unsafe.Pointer
	ScalarBlockLayout Bool32
}

// PhysicalDeviceMaintenance4Features is VkPhysicalDeviceMaintenance4Features.
type PhysicalDeviceMaintenance4Features struct {
	_            structs.HostLayout
	SType        StructureType
	PNext        unsafe.Pointer
	Maintenance4 Bool32
}

// PhysicalDeviceSubgroupSizeControlFeatures is VkPhysicalDeviceSubgroupSizeControlFeatures.
type PhysicalDeviceSubgroupSizeControlFeatures struct {
	_                    structs.HostLayout
	SType                StructureType
	PNext                unsafe.Pointer
	SubgroupSizeControl  Bool32
	ComputeFullSubgroups Bool32
}

// PhysicalDeviceRobustness2FeaturesEXT is VkPhysicalDeviceRobustness2FeaturesEXT.
type PhysicalDeviceRobustness2FeaturesEXT struct {
	_                   structs.HostLayout
	SType               StructureType
	PNext               unsafe.Pointer
	RobustBufferAccess2 Bool32
	RobustImageAccess2  Bool32
	NullDescriptor      Bool32
}
