package vk

import (
	"slices"
	"unsafe"
)

// A candidate is an adapter together with what it takes to open it.
type candidate struct {
	Adapter
	handle      PhysicalDevice
	unusable    string // why it cannot be opened, if it cannot
	failure     error  // of its probe, which then learnt only what the core properties say
	queueFamily uint32
	offered     map[string]bool // extensions
	extensions  []string        // those to enable
	features    featureChain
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

// use reports whether the device has an extension or the version that absorbed it, and notes what to enable.
func (c *candidate) use(extension string, core Version) bool {
	if c.APIVersion >= core {
		return true
	}
	if c.offered[extension] && !slices.Contains(c.extensions, extension) {
		c.extensions = append(c.extensions, extension)
	}
	return c.offered[extension]
}

func probe(t *Table, index int, handle PhysicalDevice) (*candidate, Result) {
	var p PhysicalDeviceProperties
	t.GetPhysicalDeviceProperties(handle, &p)
	c := &candidate{handle: handle, Adapter: Adapter{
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
			c.queueFamily = uint32(i)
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
	} {
		if c.use(part.extension, part.core) {
			chain(&f.head.PNext, part.sType, part.value)
		}
	}
	t.GetPhysicalDeviceFeatures2(c.handle, &f.head)

	all := func(flags ...Bool32) bool { return !slices.Contains(flags, False) }
	core := &f.head.Features
	c.Features.SubgroupSizeControl = all(f.sizeControl.SubgroupSizeControl)
	c.Features.Robustness2 = all(core.RobustBufferAccess, f.robustness2.RobustBufferAccess2)
	c.Features.UniformBufferStandardLayout = all(f.uniformLayout.UniformBufferStandardLayout)
	c.Features.ScalarBlockLayout = all(f.scalarLayout.ScalarBlockLayout)
}

// keepWanted clears the offered features that compute work has no use for: some of them cost speed.
func (f *featureChain) keepWanted(robust bool) {
	offered := f.head.Features
	f.head.Features = PhysicalDeviceFeatures{
		ShaderFloat64: offered.ShaderFloat64, ShaderInt64: offered.ShaderInt64, ShaderInt16: offered.ShaderInt16,
	}
	f.robustness2.RobustBufferAccess2, f.robustness2.RobustImageAccess2, f.robustness2.NullDescriptor = False, False, False
	if robust {
		f.head.Features.RobustBufferAccess, f.robustness2.RobustBufferAccess2 = True, True
	}
}

func (c *candidate) readProperties(t *Table) {
	var (
		head         = PhysicalDeviceProperties2{SType: StructureTypePhysicalDeviceProperties2}
		subgroup     PhysicalDeviceSubgroupProperties
		maintenance3 PhysicalDeviceMaintenance3Properties
		maintenance4 PhysicalDeviceMaintenance4Properties
		driver       PhysicalDeviceDriverProperties
		robustness2  PhysicalDeviceRobustness2PropertiesEXT
		floats       floatControlsProperties
	)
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
	t.GetPhysicalDeviceProperties2(c.handle, &head)
	c.FloatControls = floats.offered()

	c.setShaderFeatures(c.features.shaderFeatures() | subgroupFeatures(&subgroup))
	c.DriverID, c.DriverName, c.DriverInfo = driver.DriverID, fixedString(driver.DriverName[:]), fixedString(driver.DriverInfo[:])
	l := &c.Limits
	l.SubgroupSize = subgroup.SubgroupSize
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
		MaxMemoryAllocationCount:            l.MaxMemoryAllocationCount,
		NonCoherentAtomSize:                 l.NonCoherentAtomSize,
		TimestampPeriod:                     l.TimestampPeriod,
	}
}
