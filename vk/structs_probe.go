package vk

import (
	"structs"
	"unsafe"
)

// Only the probe uses the structs of this file, so they are not exported.
const (
	structureTypePhysicalDeviceIDProperties                          StructureType = 1000071004
	structureTypePhysicalDeviceVariablePointersFeatures              StructureType = 1000120000
	structureTypePhysicalDeviceVulkanMemoryModelFeatures             StructureType = 1000211000
	structureTypePhysicalDeviceBufferDeviceAddressFeatures           StructureType = 1000257000
	structureTypePhysicalDeviceShaderAtomicFloatFeaturesEXT          StructureType = 1000260000
	structureTypePhysicalDeviceShaderAtomicFloat2FeaturesEXT         StructureType = 1000273000
	structureTypePhysicalDeviceShaderIntegerDotProductFeatures       StructureType = 1000280000
	structureTypePhysicalDeviceZeroInitializeWorkgroupMemoryFeatures StructureType = 1000325000
	structureTypePhysicalDeviceShaderSubgroupRotateFeaturesKHR       StructureType = 1000416000
	structureTypePhysicalDeviceSubgroupSizeControlProperties         StructureType = 1000225000
)

// physicalDeviceIDProperties is VkPhysicalDeviceIDProperties.
type physicalDeviceIDProperties struct {
	_               structs.HostLayout
	sType           StructureType
	pNext           unsafe.Pointer
	deviceUUID      [16]uint8
	driverUUID      [16]uint8
	deviceLUID      [8]uint8
	deviceNodeMask  uint32
	deviceLUIDValid Bool32
}

// physicalDeviceVariablePointersFeatures is VkPhysicalDeviceVariablePointersFeatures.
type physicalDeviceVariablePointersFeatures struct {
	_                             structs.HostLayout
	sType                         StructureType
	pNext                         unsafe.Pointer
	variablePointersStorageBuffer Bool32
	variablePointers              Bool32
}

// physicalDeviceVulkanMemoryModelFeatures is VkPhysicalDeviceVulkanMemoryModelFeatures.
type physicalDeviceVulkanMemoryModelFeatures struct {
	_                                             structs.HostLayout
	sType                                         StructureType
	pNext                                         unsafe.Pointer
	vulkanMemoryModel                             Bool32
	vulkanMemoryModelDeviceScope                  Bool32
	vulkanMemoryModelAvailabilityVisibilityChains Bool32
}

// physicalDeviceBufferDeviceAddressFeatures is VkPhysicalDeviceBufferDeviceAddressFeatures.
type physicalDeviceBufferDeviceAddressFeatures struct {
	_                                structs.HostLayout
	sType                            StructureType
	pNext                            unsafe.Pointer
	bufferDeviceAddress              Bool32
	bufferDeviceAddressCaptureReplay Bool32
	bufferDeviceAddressMultiDevice   Bool32
}

// physicalDeviceShaderAtomicFloatFeaturesEXT is VkPhysicalDeviceShaderAtomicFloatFeaturesEXT.
type physicalDeviceShaderAtomicFloatFeaturesEXT struct {
	_                            structs.HostLayout
	sType                        StructureType
	pNext                        unsafe.Pointer
	shaderBufferFloat32Atomics   Bool32
	shaderBufferFloat32AtomicAdd Bool32
	shaderBufferFloat64Atomics   Bool32
	shaderBufferFloat64AtomicAdd Bool32
	shaderSharedFloat32Atomics   Bool32
	shaderSharedFloat32AtomicAdd Bool32
	shaderSharedFloat64Atomics   Bool32
	shaderSharedFloat64AtomicAdd Bool32
	shaderImageFloat32Atomics    Bool32
	shaderImageFloat32AtomicAdd  Bool32
	sparseImageFloat32Atomics    Bool32
	sparseImageFloat32AtomicAdd  Bool32
}

// physicalDeviceShaderAtomicFloat2FeaturesEXT is VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT.
type physicalDeviceShaderAtomicFloat2FeaturesEXT struct {
	_                               structs.HostLayout
	sType                           StructureType
	pNext                           unsafe.Pointer
	shaderBufferFloat16Atomics      Bool32
	shaderBufferFloat16AtomicAdd    Bool32
	shaderBufferFloat16AtomicMinMax Bool32
	shaderBufferFloat32AtomicMinMax Bool32
	shaderBufferFloat64AtomicMinMax Bool32
	shaderSharedFloat16Atomics      Bool32
	shaderSharedFloat16AtomicAdd    Bool32
	shaderSharedFloat16AtomicMinMax Bool32
	shaderSharedFloat32AtomicMinMax Bool32
	shaderSharedFloat64AtomicMinMax Bool32
	shaderImageFloat32AtomicMinMax  Bool32
	sparseImageFloat32AtomicMinMax  Bool32
}

// physicalDeviceShaderIntegerDotProductFeatures is VkPhysicalDeviceShaderIntegerDotProductFeatures.
type physicalDeviceShaderIntegerDotProductFeatures struct {
	_                       structs.HostLayout
	sType                   StructureType
	pNext                   unsafe.Pointer
	shaderIntegerDotProduct Bool32
}

// physicalDeviceZeroInitializeWorkgroupMemoryFeatures is VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures.
type physicalDeviceZeroInitializeWorkgroupMemoryFeatures struct {
	_                                   structs.HostLayout
	sType                               StructureType
	pNext                               unsafe.Pointer
	shaderZeroInitializeWorkgroupMemory Bool32
}

// physicalDeviceShaderSubgroupRotateFeaturesKHR is VkPhysicalDeviceShaderSubgroupRotateFeaturesKHR.
type physicalDeviceShaderSubgroupRotateFeaturesKHR struct {
	_                             structs.HostLayout
	sType                         StructureType
	pNext                         unsafe.Pointer
	shaderSubgroupRotate          Bool32
	shaderSubgroupRotateClustered Bool32
}

// physicalDeviceSubgroupSizeControlProperties is VkPhysicalDeviceSubgroupSizeControlProperties.
type physicalDeviceSubgroupSizeControlProperties struct {
	_                            structs.HostLayout
	sType                        StructureType
	pNext                        unsafe.Pointer
	minSubgroupSize              uint32
	maxSubgroupSize              uint32
	maxComputeWorkgroupSubgroups uint32
	requiredSubgroupSizeStages   ShaderStageFlags
}
