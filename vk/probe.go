package vk

import (
	"slices"
	"unsafe"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
)

// A candidate is an adapter together with what it takes to open it.
type candidate struct {
	Adapter
	handle      PhysicalDevice
	unusable    string // why it cannot be opened, if it cannot
	failure     error  // of its probe, which then learnt only what the core properties say
	queueFamily uint32
	queueFlags  QueueFlags
	offered     map[string]bool // extensions
	extensions  []string        // those to enable
	features    featureChain
	// layerVersion is the release of Vulkan that the validation layer knows, or 0 if that is off.
	layerVersion Version
}

// featureChain is filled by the driver, then handed back to enable what it offered. The separate structs serve every
// version, which VkPhysicalDeviceVulkan12Features does not.
type featureChain struct {
	head          PhysicalDeviceFeatures2
	storage16     PhysicalDevice16BitStorageFeatures
	storage8      PhysicalDevice8BitStorageFeatures
	float16Int8   PhysicalDeviceShaderFloat16Int8Features
	atomicInt64   PhysicalDeviceShaderAtomicInt64Features
	extendedTypes PhysicalDeviceShaderSubgroupExtendedTypesFeatures
	uniformLayout PhysicalDeviceUniformBufferStandardLayoutFeatures
	scalarLayout  PhysicalDeviceScalarBlockLayoutFeatures
	maintenance4  PhysicalDeviceMaintenance4Features
	sizeControl   PhysicalDeviceSubgroupSizeControlFeatures
	robustness2   PhysicalDeviceRobustness2FeaturesEXT
	pointers      physicalDeviceVariablePointersFeatures
	memoryModel   physicalDeviceVulkanMemoryModelFeatures
	addresses     physicalDeviceBufferDeviceAddressFeatures
	atomicFloat   physicalDeviceShaderAtomicFloatFeaturesEXT
	atomicFloat2  physicalDeviceShaderAtomicFloat2FeaturesEXT
	imageInt64    physicalDeviceShaderImageAtomicInt64FeaturesEXT
	dotProduct    physicalDeviceShaderIntegerDotProductFeatures
	zeroed        physicalDeviceZeroInitializeWorkgroupMemoryFeatures
	rotate        physicalDeviceShaderSubgroupRotateFeaturesKHR
	executables   physicalDevicePipelineExecutablePropertiesFeaturesKHR
	matrices      physicalDeviceCooperativeMatrixFeaturesKHR
	bfloat16      physicalDeviceShaderBfloat16FeaturesKHR
}

// chainLink is how every extensible struct starts.
type chainLink struct {
	sType StructureType
	next  unsafe.Pointer
}

// chain puts the struct that starts with the field sType at the front of a pNext chain.
func chain(head *unsafe.Pointer, sType *StructureType, value StructureType) {
	link := (*chainLink)(unsafe.Pointer(sType))
	link.sType, link.next = value, *head
	*head = unsafe.Pointer(link)
}

const neverCore = ^Version(0)

const extBufferDeviceAddress = "VK_KHR_buffer_device_address"

// recentExtensions gives the release of Vulkan from which the validation layer knows an extension. An older layer
// reports its structs as errors, so under that it is left off.
var recentExtensions = map[string]Version{
	extCooperativeMatrix: APIVersion13 + 255, "VK_KHR_shader_subgroup_rotate": APIVersion13 + 277, extShaderBfloat16: 1<<22 | 4<<12 | 311,
}

// use reports whether the device has an extension or the version that absorbed it, and notes what to enable.
func (c *candidate) use(extension string, core Version) bool {
	if c.APIVersion >= core {
		return true
	}
	if c.layerVersion != 0 && c.layerVersion < recentExtensions[extension] {
		return false
	}
	if c.offered[extension] && !slices.Contains(c.extensions, extension) {
		c.extensions = append(c.extensions, extension)
	}
	return c.offered[extension]
}

func probe(t *Table, index int, handle PhysicalDevice, layerVersion Version) (*candidate, Result) {
	var p PhysicalDeviceProperties
	t.GetPhysicalDeviceProperties(handle, &p)
	c := &candidate{handle: handle, layerVersion: layerVersion, Adapter: Adapter{
		Index: index, Name: fixedString(p.DeviceName[:]), Type: p.DeviceType, VendorID: p.VendorID, DeviceID: p.DeviceID,
		DriverVersion: p.DriverVersion, APIVersion: Version(p.APIVersion), PipelineCacheUUID: p.PipelineCacheUUID,
		Limits: coreLimits(&p.Limits),
	}}
	if c.APIVersion < APIVersion11 {
		c.unusable = "needs Vulkan 1.1"
		return c, Success
	}
	extensions, r := t.EnumerateDeviceExtensionProperties(handle)
	if r != Success {
		return c, r
	}
	c.offered = extensionSet(extensions)
	c.use("VK_KHR_portability_subset", neverCore) // must be enabled where it is offered
	c.use(extCalibratedTimestamps, neverCore)
	c.chooseQueue(t.GetPhysicalDeviceQueueFamilyProperties(handle))
	c.readFeatures(t)
	c.readProperties(t)
	return c, Success
}

func extensionSet(extensions []ExtensionProperties) map[string]bool {
	set := make(map[string]bool, len(extensions))
	for i := range extensions {
		set[fixedString(extensions[i].ExtensionName[:])] = true
	}
	return set
}

// chooseQueue takes the first family that computes. Such a family can copy too, whatever its flags say.
func (c *candidate) chooseQueue(families []QueueFamilyProperties) {
	for i, family := range families {
		if family.QueueFlags&QueueCompute != 0 && family.QueueCount > 0 {
			c.queueFamily, c.queueFlags = uint32(i), family.QueueFlags
			c.Limits.TimestampValidBits = family.TimestampValidBits
			c.Features.Timestamps = family.TimestampValidBits > 0 && c.Limits.TimestampPeriod > 0
			return
		}
	}
	c.unusable = "has no compute queue"
}

func (c *candidate) readFeatures(t *Table) {
	f := &c.features
	f.head.SType = StructureTypePhysicalDeviceFeatures2
	for _, part := range []struct {
		extension string
		core      Version
		sType     *StructureType
		value     StructureType
	}{
		{"VK_KHR_16bit_storage", APIVersion11, &f.storage16.SType, StructureTypePhysicalDevice16BitStorageFeatures},
		{"VK_KHR_8bit_storage", APIVersion12, &f.storage8.SType, StructureTypePhysicalDevice8BitStorageFeatures},
		{"VK_KHR_shader_float16_int8", APIVersion12, &f.float16Int8.SType, StructureTypePhysicalDeviceShaderFloat16Int8Features},
		{"VK_KHR_shader_atomic_int64", APIVersion12, &f.atomicInt64.SType, StructureTypePhysicalDeviceShaderAtomicInt64Features},
		{"VK_KHR_shader_subgroup_extended_types", APIVersion12, &f.extendedTypes.SType, StructureTypePhysicalDeviceShaderSubgroupExtendedTypesFeatures},
		{"VK_KHR_uniform_buffer_standard_layout", APIVersion12, &f.uniformLayout.SType, StructureTypePhysicalDeviceUniformBufferStandardLayoutFeatures},
		{"VK_EXT_scalar_block_layout", APIVersion12, &f.scalarLayout.SType, StructureTypePhysicalDeviceScalarBlockLayoutFeatures},
		{"VK_KHR_maintenance4", APIVersion13, &f.maintenance4.SType, StructureTypePhysicalDeviceMaintenance4Features},
		{"VK_EXT_subgroup_size_control", APIVersion13, &f.sizeControl.SType, StructureTypePhysicalDeviceSubgroupSizeControlFeatures},
		{"VK_EXT_robustness2", neverCore, &f.robustness2.SType, StructureTypePhysicalDeviceRobustness2FeaturesEXT},
		{"VK_KHR_variable_pointers", APIVersion11, &f.pointers.sType, structureTypePhysicalDeviceVariablePointersFeatures},
		{"VK_KHR_vulkan_memory_model", APIVersion12, &f.memoryModel.sType, structureTypePhysicalDeviceVulkanMemoryModelFeatures},
		{extBufferDeviceAddress, APIVersion12, &f.addresses.sType, structureTypePhysicalDeviceBufferDeviceAddressFeatures},
		{"VK_EXT_shader_atomic_float", neverCore, &f.atomicFloat.sType, structureTypePhysicalDeviceShaderAtomicFloatFeaturesEXT},
		{"VK_EXT_shader_atomic_float2", neverCore, &f.atomicFloat2.sType, structureTypePhysicalDeviceShaderAtomicFloat2FeaturesEXT},
		{"VK_EXT_shader_image_atomic_int64", neverCore, &f.imageInt64.sType, structureTypePhysicalDeviceShaderImageAtomicInt64FeaturesEXT},
		{"VK_KHR_shader_integer_dot_product", APIVersion13, &f.dotProduct.sType, structureTypePhysicalDeviceShaderIntegerDotProductFeatures},
		{"VK_KHR_zero_initialize_workgroup_memory", APIVersion13, &f.zeroed.sType, structureTypePhysicalDeviceZeroInitializeWorkgroupMemoryFeatures},
		{"VK_KHR_shader_subgroup_rotate", neverCore, &f.rotate.sType, structureTypePhysicalDeviceShaderSubgroupRotateFeaturesKHR},
		{extExecutableProperties, neverCore, &f.executables.sType, structureTypePhysicalDevicePipelineExecutablePropertiesFeaturesKHR},
		{extCooperativeMatrix, neverCore, &f.matrices.sType, structureTypePhysicalDeviceCooperativeMatrixFeaturesKHR},
		{extShaderBfloat16, neverCore, &f.bfloat16.sType, structureTypePhysicalDeviceShaderBfloat16FeaturesKHR},
	} {
		if c.use(part.extension, part.core) {
			chain(&f.head.PNext, part.sType, part.value)
		}
	}
	t.GetPhysicalDeviceFeatures2(c.handle, &f.head)
	if f.memoryModel.vulkanMemoryModelDeviceScope == False {
		// The model alone would forbid device scope in every kernel, and those outside the model use it for atomics.
		f.memoryModel.vulkanMemoryModel, f.memoryModel.vulkanMemoryModelAvailabilityVisibilityChains = False, False
	}

	all := func(flags ...Bool32) bool { return !slices.Contains(flags, False) }
	core := &f.head.Features
	c.Features.SubgroupSizeControl = all(f.sizeControl.SubgroupSizeControl)
	c.Features.PipelineStatistics = all(f.executables.pipelineExecutableInfo)
	c.Features.Robustness2 = all(core.RobustBufferAccess, f.robustness2.RobustBufferAccess2)
	c.Features.UniformBufferStandardLayout = all(f.uniformLayout.UniformBufferStandardLayout)
	c.Features.ScalarBlockLayout = all(f.scalarLayout.ScalarBlockLayout)
}

// keepWanted clears the offered features that compute work has no use for: some of them cost speed.
func (f *featureChain) keepWanted(robust bool) {
	offered := f.head.Features
	f.head.Features = PhysicalDeviceFeatures{
		ShaderFloat64: offered.ShaderFloat64, ShaderInt64: offered.ShaderInt64, ShaderInt16: offered.ShaderInt16,
		ImageCubeArray: offered.ImageCubeArray, ShaderImageGatherExtended: offered.ShaderImageGatherExtended,
		ShaderStorageImageExtendedFormats:    offered.ShaderStorageImageExtendedFormats,
		ShaderStorageImageReadWithoutFormat:  offered.ShaderStorageImageReadWithoutFormat,
		ShaderStorageImageWriteWithoutFormat: offered.ShaderStorageImageWriteWithoutFormat,
	}
	f.robustness2.RobustBufferAccess2, f.robustness2.RobustImageAccess2, f.robustness2.NullDescriptor = False, False, False
	f.addresses.bufferDeviceAddressCaptureReplay, f.addresses.bufferDeviceAddressMultiDevice = False, False
	f.atomicFloat.sparseImageFloat32Atomics, f.atomicFloat.sparseImageFloat32AtomicAdd = False, False
	f.imageInt64.sparseImageInt64Atomics, f.atomicFloat2.sparseImageFloat32AtomicMinMax = False, False
	f.matrices.cooperativeMatrixRobustBufferAccess, f.bfloat16.shaderBFloat16DotProduct = False, False
	if robust {
		f.head.Features.RobustBufferAccess, f.robustness2.RobustBufferAccess2 = True, True
	}
}

func (c *candidate) readProperties(t *Table) {
	var (
		head         = PhysicalDeviceProperties2{SType: StructureTypePhysicalDeviceProperties2}
		ids          physicalDeviceIDProperties
		subgroup     PhysicalDeviceSubgroupProperties
		maintenance3 PhysicalDeviceMaintenance3Properties
		maintenance4 PhysicalDeviceMaintenance4Properties
		driver       PhysicalDeviceDriverProperties
		robustness2  PhysicalDeviceRobustness2PropertiesEXT
		floats       floatControlsProperties
		sizes        physicalDeviceSubgroupSizeControlProperties
		matrices     physicalDeviceCooperativeMatrixPropertiesKHR
	)
	chain(&head.PNext, &ids.sType, structureTypePhysicalDeviceIDProperties)
	chain(&head.PNext, &subgroup.SType, StructureTypePhysicalDeviceSubgroupProperties)
	chain(&head.PNext, &maintenance3.SType, StructureTypePhysicalDeviceMaintenance3Properties)
	if c.use("VK_KHR_maintenance4", APIVersion13) {
		chain(&head.PNext, &maintenance4.SType, StructureTypePhysicalDeviceMaintenance4Properties)
	}
	if c.use("VK_KHR_driver_properties", APIVersion12) {
		chain(&head.PNext, &driver.SType, StructureTypePhysicalDeviceDriverProperties)
	}
	if c.Features.Robustness2 {
		chain(&head.PNext, &robustness2.SType, StructureTypePhysicalDeviceRobustness2PropertiesEXT)
	}
	if c.use("VK_KHR_shader_float_controls", APIVersion12) {
		chain(&head.PNext, &floats.sType, structureTypeFloatControlsProperties)
	}
	if c.Features.SubgroupSizeControl && c.features.sizeControl.ComputeFullSubgroups != False {
		chain(&head.PNext, &sizes.sType, structureTypePhysicalDeviceSubgroupSizeControlProperties)
	}
	if c.features.matrices.cooperativeMatrix != False {
		chain(&head.PNext, &matrices.sType, structureTypePhysicalDeviceCooperativeMatrixPropertiesKHR)
	}
	t.GetPhysicalDeviceProperties2(c.handle, &head)
	c.DeviceUUID = ids.deviceUUID
	c.FloatControls = floats.offered()
	shaderfeature.SetFloatModes(c, floats.modes())

	c.setShaderFeatures(c.features.shaderFeatures() | subgroupFeatures(&subgroup))
	c.readMatrixShapes(t, matrices.cooperativeMatrixSupportedStages)
	c.use("VK_KHR_shader_non_semantic_info", APIVersion13) // for callers that make pipelines of their own from code that prints
	c.DriverID, c.DriverName, c.DriverInfo = driver.DriverID, fixedString(driver.DriverName[:]), fixedString(driver.DriverInfo[:])
	l := &c.Limits
	l.SubgroupSize = subgroup.SubgroupSize
	if sizes.requiredSubgroupSizeStages&ShaderStageCompute != 0 {
		l.MinSubgroupSize, l.MaxSubgroupSize, l.MaxComputeWorkgroupSubgroups = sizes.minSubgroupSize, sizes.maxSubgroupSize, sizes.maxComputeWorkgroupSubgroups
	}
	l.RobustStorageBufferAccessSizeAlignment = robustness2.RobustStorageBufferAccessSizeAlignment
	l.RobustUniformBufferAccessSizeAlignment = robustness2.RobustUniformBufferAccessSizeAlignment
	l.MaxMemoryAllocationSize, l.MaxBufferSize = maintenance3.MaxMemoryAllocationSize, maintenance3.MaxMemoryAllocationSize
	if maintenance4.MaxBufferSize != 0 {
		l.MaxBufferSize = min(l.MaxBufferSize, maintenance4.MaxBufferSize)
	}
}

func coreLimits(l *PhysicalDeviceLimits) Limits {
	return Limits{
		MaxComputeWorkGroupCount:            l.MaxComputeWorkGroupCount,
		MaxComputeWorkGroupSize:             l.MaxComputeWorkGroupSize,
		MaxComputeWorkGroupInvocations:      l.MaxComputeWorkGroupInvocations,
		MaxComputeSharedMemorySize:          l.MaxComputeSharedMemorySize,
		MaxStorageBufferRange:               l.MaxStorageBufferRange,
		MaxUniformBufferRange:               l.MaxUniformBufferRange,
		MinStorageBufferOffsetAlignment:     l.MinStorageBufferOffsetAlignment,
		MinUniformBufferOffsetAlignment:     l.MinUniformBufferOffsetAlignment,
		MaxTexelBufferElements:              l.MaxTexelBufferElements,
		MinTexelBufferOffsetAlignment:       l.MinTexelBufferOffsetAlignment,
		MaxPushConstantsSize:                l.MaxPushConstantsSize,
		MaxBoundDescriptorSets:              l.MaxBoundDescriptorSets,
		MaxPerStageDescriptorStorageBuffers: l.MaxPerStageDescriptorStorageBuffers,
		MaxPerStageDescriptorUniformBuffers: l.MaxPerStageDescriptorUniformBuffers,
		MaxPerStageResources:                l.MaxPerStageResources,
		MaxDescriptorSetStorageBuffers:      l.MaxDescriptorSetStorageBuffers,
		MaxDescriptorSetUniformBuffers:      l.MaxDescriptorSetUniformBuffers,
		MaxImageDimension1D:                 l.MaxImageDimension1D,
		MaxImageDimension2D:                 l.MaxImageDimension2D,
		MaxImageDimension3D:                 l.MaxImageDimension3D,
		MaxImageDimensionCube:               l.MaxImageDimensionCube,
		MaxImageArrayLayers:                 l.MaxImageArrayLayers,
		MaxPerStageDescriptorSampledImages:  l.MaxPerStageDescriptorSampledImages,
		MaxPerStageDescriptorStorageImages:  l.MaxPerStageDescriptorStorageImages,
		MaxPerStageDescriptorSamplers:       l.MaxPerStageDescriptorSamplers,
		MaxMemoryAllocationCount:            l.MaxMemoryAllocationCount,
		NonCoherentAtomSize:                 l.NonCoherentAtomSize,
		TimestampPeriod:                     l.TimestampPeriod,
	}
}
