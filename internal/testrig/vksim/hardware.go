package vksim

import (
	"sync"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/vkcompute/vkcompute/vk"
)

// Hardware is a Layer that presents another device. Whatever its fields, it fills each new buffer and image with
// non-zero bytes, and reports calls that break the limits it presents and accesses that no barrier orders.
type Hardware struct {
	// SeparateMemory is a discrete GPU: device memory that cannot be mapped, write-combined host memory listed before
	// the cached kind, and a 256 MiB window that is both local and visible.
	SeparateMemory bool
	// NonCoherent gives cached memory a second copy for the host, and moves bytes only on flush and invalidate.
	NonCoherent bool
	// CoarseAlignment sets the atom, and the alignment of buffers and of bindings, to 256 bytes.
	CoarseAlignment bool
	// MinimumLimits sets each limit to the worst that Vulkan allows. It implies CoarseAlignment.
	MinimumLimits bool
	// Vulkan11 lowers the version, so that later features come only through extensions.
	Vulkan11 bool
	// NoExtensions hides every device extension and optional feature.
	NoExtensions bool
	// NoTimestamps leaves the queues without valid timestamp bits.
	NoTimestamps bool
	// FenceDelay is the least time from a submit to its fence's signal.
	FenceDelay time.Duration
	// HeapSize, if not 0, replaces the size of the heaps.
	HeapSize uint64
	// Reaches, if set, tells from a dispatch's push constants what it touches through addresses, which Vulkan's calls
	// do not show. Those accesses are then checked as the others are.
	Reaches func(pushConstants []byte) []Reach
	// Report receives each breach. By default it goes to vk.Config.Validate, and without that it is a panic.
	Report func(message string)
}

// Wrap implements Layer.
func (h Hardware) Wrap(t *vk.Table) {
	h.CoarseAlignment = h.CoarseAlignment || h.MinimumLimits
	report := h.Report
	if report == nil {
		report = reportToMessenger(t)
	}
	h.presentProperties(t)
	h.presentFeatures(t)
	limits := enforceLimits(t, h, report)
	simulateMemory(t, h, limits, report)
	if h.FenceDelay > 0 {
		delayFences(t, h.FenceDelay)
	}
	watchQueue(t, h.Reaches, report)
}

// reportToMessenger returns a function that sends a message the way the validation layer would.
func reportToMessenger(t *vk.Table) func(message string) {
	var (
		mu        sync.Mutex
		messenger vk.DebugUtilsMessengerCreateInfoEXT
		create    = t.CreateDebugUtilsMessengerEXT
	)
	t.CreateDebugUtilsMessengerEXT = func(instance vk.Instance, info *vk.DebugUtilsMessengerCreateInfoEXT, out *vk.DebugUtilsMessengerEXT) vk.Result {
		mu.Lock()
		defer mu.Unlock()
		messenger = *info
		return create(instance, info, out)
	}
	return func(message string) {
		message = "simulated device: " + message
		mu.Lock()
		defer mu.Unlock()
		if messenger.PfnUserCallback == 0 {
			panic(message)
		}
		data := &vk.DebugUtilsMessengerCallbackDataEXT{PMessage: &append([]byte(message), 0)[0]}
		_, _, _ = purego.SyscallN(messenger.PfnUserCallback, uintptr(vk.DebugUtilsMessageSeverityErrorEXT),
			uintptr(vk.DebugUtilsMessageTypeValidationEXT), uintptr(unsafe.Pointer(data)), messenger.PUserData)
	}
}

// inChain returns the struct of the given type in a pNext chain, or a scratch one if there is none.
func inChain[T any](next unsafe.Pointer, sType vk.StructureType) *T {
	type link struct {
		sType vk.StructureType
		next  unsafe.Pointer
	}
	for ; next != nil; next = (*link)(next).next {
		if (*link)(next).sType == sType {
			return (*T)(next)
		}
	}
	return new(T)
}

func (h Hardware) presentProperties(t *vk.Table) {
	inner := *t
	t.GetPhysicalDeviceProperties = func(physical vk.PhysicalDevice, out *vk.PhysicalDeviceProperties) {
		inner.GetPhysicalDeviceProperties(physical, out)
		h.alter(out)
	}
	t.GetPhysicalDeviceProperties2 = func(physical vk.PhysicalDevice, out *vk.PhysicalDeviceProperties2) {
		inner.GetPhysicalDeviceProperties2(physical, out)
		h.alter(&out.Properties)
		if h.MinimumLimits {
			inChain[vk.PhysicalDeviceMaintenance3Properties](out.PNext, vk.StructureTypePhysicalDeviceMaintenance3Properties).MaxMemoryAllocationSize = minimumAllocationSize
		}
		if h.NoExtensions {
			inChain[vk.PhysicalDeviceSubgroupProperties](out.PNext, vk.StructureTypePhysicalDeviceSubgroupProperties).SupportedOperations = vk.SubgroupFeatureBasic
		}
	}
	t.GetPhysicalDeviceQueueFamilyProperties = func(physical vk.PhysicalDevice) []vk.QueueFamilyProperties {
		families := inner.GetPhysicalDeviceQueueFamilyProperties(physical)
		if h.NoTimestamps {
			for i := range families {
				families[i].TimestampValidBits = 0
			}
		}
		return families
	}
}

const minimumAllocationSize = 1 << 30

func (h Hardware) alter(p *vk.PhysicalDeviceProperties) {
	l := &p.Limits
	if h.SeparateMemory {
		p.DeviceType = vk.PhysicalDeviceTypeDiscreteGPU
	}
	if h.Vulkan11 {
		p.APIVersion = uint32(vk.APIVersion11)
	}
	if h.CoarseAlignment {
		l.NonCoherentAtomSize, l.MinStorageBufferOffsetAlignment, l.MinUniformBufferOffsetAlignment = 256, 256, 256
		l.MinTexelBufferOffsetAlignment = 256
	}
	if h.MinimumLimits {
		l.MaxComputeWorkGroupCount = [3]uint32{65535, 65535, 65535}
		l.MaxComputeWorkGroupSize, l.MaxComputeWorkGroupInvocations = [3]uint32{128, 128, 64}, 128
		l.MaxComputeSharedMemorySize = 16 << 10
		l.MaxStorageBufferRange, l.MaxUniformBufferRange, l.MaxPushConstantsSize = 128<<20, 16<<10, 128
		l.MaxBoundDescriptorSets, l.MaxPerStageResources = 4, 128
		l.MaxPerStageDescriptorStorageBuffers, l.MaxPerStageDescriptorUniformBuffers = 4, 12
		l.MaxDescriptorSetStorageBuffers, l.MaxDescriptorSetUniformBuffers = 24, 72
		l.MaxMemoryAllocationCount, l.MaxTexelBufferElements = 4096, 65536
		l.MaxImageDimension1D, l.MaxImageDimension2D, l.MaxImageDimensionCube = 4096, 4096, 4096
		l.MaxImageDimension3D, l.MaxImageArrayLayers, l.BufferImageGranularity = 256, 256, 128<<10
		l.MaxPerStageDescriptorSampledImages, l.MaxPerStageDescriptorStorageImages, l.MaxPerStageDescriptorSamplers = 16, 4, 16
	}
}

// presentFeatures leaves the enforcing to the validation layer, which knows what was enabled.
func (h Hardware) presentFeatures(t *vk.Table) {
	inner := *t
	if h.Vulkan11 {
		t.CreateInstance = func(info *vk.InstanceCreateInfo, out *vk.Instance) vk.Result {
			lowered, application := *info, *info.PApplicationInfo
			application.APIVersion, lowered.PApplicationInfo = uint32(vk.APIVersion11), &application
			return inner.CreateInstance(&lowered, out)
		}
	}
	if h.NoExtensions {
		t.EnumerateDeviceExtensionProperties = func(vk.PhysicalDevice) ([]vk.ExtensionProperties, vk.Result) { return nil, vk.Success }
		t.GetPhysicalDeviceFeatures2 = func(_ vk.PhysicalDevice, out *vk.PhysicalDeviceFeatures2) {
			out.Features = vk.PhysicalDeviceFeatures{RobustBufferAccess: vk.True} // the one that Vulkan requires
		}
	}
}
