package vk

import "unsafe"

// A Loader makes a new Table each time it is called. Load is the system's.
type Loader func() (*Table, error)

// Table holds the Vulkan calls for one instance and one device. Each field is the C function of that name, without
// allocation callbacks, and with a slice in place of a count and a pointer. A call that lists things returns them.
//
// Every field is set from the start and never changes: CreateInstance and CreateDevice look up the entry points
// behind the fields of the next level. So a Loader may wrap any field before it returns the table.
//
// DestroyInstance keeps the first instance that it is given of each library, so that the drivers stay loaded for the
// life of the process: some can be loaded only a few times.
//
// The calls are as safe for concurrent use as they are in C. Those that list nothing allocate nothing, but Go moves
// whatever their arguments point at to the heap: on a hot path, pass structs and slices that live long.
type Table struct {
	// Global calls.

	EnumerateInstanceVersion             func(version *Version) Result
	EnumerateInstanceLayerProperties     func() ([]LayerProperties, Result)
	EnumerateInstanceExtensionProperties func(layer string) ([]ExtensionProperties, Result)
	CreateInstance                       func(info *InstanceCreateInfo, out *Instance) Result

	// Calls that need CreateInstance to have succeeded.

	DestroyInstance                        func(instance Instance)
	EnumeratePhysicalDevices               func(instance Instance) ([]PhysicalDevice, Result)
	EnumerateDeviceExtensionProperties     func(physical PhysicalDevice) ([]ExtensionProperties, Result)
	GetPhysicalDeviceProperties            func(physical PhysicalDevice, out *PhysicalDeviceProperties)
	GetPhysicalDeviceProperties2           func(physical PhysicalDevice, out *PhysicalDeviceProperties2)
	GetPhysicalDeviceFeatures2             func(physical PhysicalDevice, out *PhysicalDeviceFeatures2)
	GetPhysicalDeviceMemoryProperties      func(physical PhysicalDevice, out *PhysicalDeviceMemoryProperties)
	GetPhysicalDeviceQueueFamilyProperties func(physical PhysicalDevice) []QueueFamilyProperties
	CreateDevice                           func(physical PhysicalDevice, info *DeviceCreateInfo, out *Device) Result

	// GetPhysicalDeviceCooperativeMatrixPropertiesKHR needs a device that offers VK_KHR_cooperative_matrix.
	GetPhysicalDeviceCooperativeMatrixPropertiesKHR func(physical PhysicalDevice) ([]CooperativeMatrixPropertiesKHR, Result)

	// Calls that need an instance with VK_EXT_debug_utils.

	CreateDebugUtilsMessengerEXT  func(instance Instance, info *DebugUtilsMessengerCreateInfoEXT, out *DebugUtilsMessengerEXT) Result
	DestroyDebugUtilsMessengerEXT func(instance Instance, handle DebugUtilsMessengerEXT)

	// The device and its queue. These, and all below, need CreateDevice to have succeeded.

	DestroyDevice  func(device Device)
	DeviceWaitIdle func(device Device) Result
	GetDeviceQueue func(device Device, family, index uint32, out *Queue)
	QueueSubmit    func(queue Queue, submits []SubmitInfo, fence Fence) Result
	// GetDeviceProcAddr finds a function that has no field here. It gives 0 if the device lacks it.
	GetDeviceProcAddr func(device Device, name string) uintptr

	// Buffers and memory.

	CreateBuffer                 func(device Device, info *BufferCreateInfo, out *Buffer) Result
	DestroyBuffer                func(device Device, handle Buffer)
	CreateBufferView             func(device Device, info *BufferViewCreateInfo, out *BufferView) Result
	DestroyBufferView            func(device Device, handle BufferView)
	GetBufferMemoryRequirements  func(device Device, buffer Buffer, out *MemoryRequirements)
	AllocateMemory               func(device Device, info *MemoryAllocateInfo, out *DeviceMemory) Result
	FreeMemory                   func(device Device, memory DeviceMemory)
	BindBufferMemory             func(device Device, buffer Buffer, memory DeviceMemory, offset uint64) Result
	MapMemory                    func(device Device, memory DeviceMemory, offset, size uint64, flags Flags, out *unsafe.Pointer) Result
	FlushMappedMemoryRanges      func(device Device, ranges []MappedMemoryRange) Result
	InvalidateMappedMemoryRanges func(device Device, ranges []MappedMemoryRange) Result
	// GetBufferDeviceAddress needs the feature bufferDeviceAddress. It gives 0 if the driver lacks the function.
	GetBufferDeviceAddress func(device Device, info *BufferDeviceAddressInfo) uint64

	// Fences.

	CreateFence    func(device Device, info *FenceCreateInfo, out *Fence) Result
	DestroyFence   func(device Device, handle Fence)
	ResetFences    func(device Device, fences []Fence) Result
	GetFenceStatus func(device Device, fence Fence) Result
	WaitForFences  func(device Device, fences []Fence, waitAll Bool32, nanoseconds uint64) Result

	// Pipelines.

	CreateShaderModule     func(device Device, info *ShaderModuleCreateInfo, out *ShaderModule) Result
	DestroyShaderModule    func(device Device, handle ShaderModule)
	CreatePipelineLayout   func(device Device, info *PipelineLayoutCreateInfo, out *PipelineLayout) Result
	DestroyPipelineLayout  func(device Device, handle PipelineLayout)
	CreatePipelineCache    func(device Device, info *PipelineCacheCreateInfo, out *PipelineCache) Result
	DestroyPipelineCache   func(device Device, handle PipelineCache)
	GetPipelineCacheData   func(device Device, cache PipelineCache) ([]byte, Result)
	CreateComputePipelines func(device Device, cache PipelineCache, infos []ComputePipelineCreateInfo, out []Pipeline) Result
	DestroyPipeline        func(device Device, handle Pipeline)

	// GetPipelineExecutableStatisticsKHR needs Features.PipelineStatistics, and a pipeline that was made to capture them.
	// It gives each by its name, as the largest among the pipeline's executables.
	GetPipelineExecutableStatisticsKHR func(device Device, pipeline Pipeline) (map[string]float64, Result)

	// Descriptors. UpdateDescriptorSets makes no copies.

	CreateDescriptorSetLayout  func(device Device, info *DescriptorSetLayoutCreateInfo, out *DescriptorSetLayout) Result
	DestroyDescriptorSetLayout func(device Device, handle DescriptorSetLayout)
	CreateDescriptorPool       func(device Device, info *DescriptorPoolCreateInfo, out *DescriptorPool) Result
	DestroyDescriptorPool      func(device Device, handle DescriptorPool)
	ResetDescriptorPool        func(device Device, pool DescriptorPool, flags Flags) Result
	AllocateDescriptorSets     func(device Device, info *DescriptorSetAllocateInfo, out []DescriptorSet) Result
	UpdateDescriptorSets       func(device Device, writes []WriteDescriptorSet)

	// Queries. GetQueryPoolResults reads one 64-bit result for each element of out, and adds QueryResult64 to flags.

	CreateQueryPool     func(device Device, info *QueryPoolCreateInfo, out *QueryPool) Result
	DestroyQueryPool    func(device Device, handle QueryPool)
	GetQueryPoolResults func(device Device, pool QueryPool, first uint32, out []uint64, flags QueryResultFlags) Result

	// GetCalibratedTimestampsEXT reads the clock of the timestamps. It gives ErrorExtensionNotPresent if the driver cannot.
	GetCalibratedTimestampsEXT func(device Device) (tick uint64, result Result)

	// Command pools and buffers.

	CreateCommandPool      func(device Device, info *CommandPoolCreateInfo, out *CommandPool) Result
	DestroyCommandPool     func(device Device, handle CommandPool)
	ResetCommandPool       func(device Device, pool CommandPool, flags Flags) Result
	AllocateCommandBuffers func(device Device, info *CommandBufferAllocateInfo, out []CommandBuffer) Result
	BeginCommandBuffer     func(commands CommandBuffer, info *CommandBufferBeginInfo) Result
	EndCommandBuffer       func(commands CommandBuffer) Result

	// Commands. Dynamic offsets are left out.

	CmdBindPipeline       func(commands CommandBuffer, point PipelineBindPoint, pipeline Pipeline)
	CmdBindDescriptorSets func(commands CommandBuffer, point PipelineBindPoint, layout PipelineLayout, firstSet uint32, sets []DescriptorSet)
	CmdPushConstants      func(commands CommandBuffer, layout PipelineLayout, stages ShaderStageFlags, offset uint32, values []byte)
	CmdDispatch           func(commands CommandBuffer, x, y, z uint32)
	CmdDispatchIndirect   func(commands CommandBuffer, buffer Buffer, offset uint64)
	CmdCopyBuffer         func(commands CommandBuffer, src, dst Buffer, regions []BufferCopy)
	CmdFillBuffer         func(commands CommandBuffer, dst Buffer, offset, size uint64, word uint32)
	CmdPipelineBarrier    func(commands CommandBuffer, src, dst PipelineStageFlags, flags Flags, memory []MemoryBarrier, buffers []BufferMemoryBarrier)
	CmdResetQueryPool     func(commands CommandBuffer, pool QueryPool, first, count uint32)
	CmdWriteTimestamp     func(commands CommandBuffer, stage PipelineStageFlags, pool QueryPool, query uint32)

	// Images and samplers. The first two need only CreateInstance.

	GetPhysicalDeviceFormatProperties      func(physical PhysicalDevice, format Format, out *FormatProperties)
	GetPhysicalDeviceImageFormatProperties func(physical PhysicalDevice, format Format, kind ImageType, tiling ImageTiling, usage ImageUsageFlags, flags ImageCreateFlags, out *ImageFormatProperties) Result
	CreateImage                            func(device Device, info *ImageCreateInfo, out *Image) Result
	DestroyImage                           func(device Device, handle Image)
	GetImageMemoryRequirements             func(device Device, image Image, out *MemoryRequirements)
	BindImageMemory                        func(device Device, image Image, memory DeviceMemory, offset uint64) Result
	CreateImageView                        func(device Device, info *ImageViewCreateInfo, out *ImageView) Result
	DestroyImageView                       func(device Device, handle ImageView)
	CreateSampler                          func(device Device, info *SamplerCreateInfo, out *Sampler) Result
	DestroySampler                         func(device Device, handle Sampler)
	CmdCopyBufferToImage                   func(commands CommandBuffer, src Buffer, dst Image, layout ImageLayout, regions []BufferImageCopy)
	CmdCopyImageToBuffer                   func(commands CommandBuffer, src Image, layout ImageLayout, dst Buffer, regions []BufferImageCopy)
	CmdCopyImage                           func(commands CommandBuffer, src Image, srcLayout ImageLayout, dst Image, dstLayout ImageLayout, regions []ImageCopy)
	CmdClearColorImage                     func(commands CommandBuffer, image Image, layout ImageLayout, color *[4]uint32, ranges []ImageSubresourceRange)
	// CmdPipelineImageBarrier is vkCmdPipelineBarrier with image barriers alone.
	CmdPipelineImageBarrier func(commands CommandBuffer, src, dst PipelineStageFlags, images []ImageMemoryBarrier)

	entries *entryPoints
}
