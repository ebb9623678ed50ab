package vk

// The zero value of a handle is VK_NULL_HANDLE.
type (
	// Instance is VkInstance.
	Instance uintptr
	// PhysicalDevice is VkPhysicalDevice.
	PhysicalDevice uintptr
	// Device is VkDevice.
	Device uintptr
	// Queue is VkQueue.
	Queue uintptr
	// CommandBuffer is VkCommandBuffer.
	CommandBuffer uintptr
	// Buffer is VkBuffer.
	Buffer uint64
	// BufferView is VkBufferView.
	BufferView uint64
	// Image is VkImage.
	Image uint64
	// ImageView is VkImageView.
	ImageView uint64
	// Sampler is VkSampler.
	Sampler uint64
	// DeviceMemory is VkDeviceMemory.
	DeviceMemory uint64
	// Fence is VkFence.
	Fence uint64
	// CommandPool is VkCommandPool.
	CommandPool uint64
	// ShaderModule is VkShaderModule.
	ShaderModule uint64
	// DescriptorSetLayout is VkDescriptorSetLayout.
	DescriptorSetLayout uint64
	// DescriptorPool is VkDescriptorPool.
	DescriptorPool uint64
	// DescriptorSet is VkDescriptorSet.
	DescriptorSet uint64
	// PipelineLayout is VkPipelineLayout.
	PipelineLayout uint64
	// Pipeline is VkPipeline.
	Pipeline uint64
	// PipelineCache is VkPipelineCache.
	PipelineCache uint64
	// QueryPool is VkQueryPool.
	QueryPool uint64
	// DebugUtilsMessengerEXT is VkDebugUtilsMessengerEXT.
	DebugUtilsMessengerEXT uint64
)
