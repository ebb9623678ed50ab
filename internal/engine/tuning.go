package engine

import (
	"strings"
	"time"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/vk"
)

const (
	wordBytes = align.Word

	// brokenArrayLengthFrom is the binding size from which some NVIDIA devices report an array length of 0.
	brokenArrayLengthFrom = 1 << 31
)

// The PCI ids of the makers whose GPUs get choices of their own, here and in package shaders.
const (
	VendorNVIDIA = 0x10de
	VendorIntel  = 0x8086
)

// Tuning holds the choices that depend on the device and never change a result.
type Tuning = device.Tuning

func isSoftware(adapter *vk.Adapter) bool { return adapter.Type == vk.PhysicalDeviceTypeCPU }

// IsLavapipe goes by the name, which holds even where a test presents the device as a GPU.
func IsLavapipe(adapter *vk.Adapter) bool { return strings.Contains(adapter.Name, "llvmpipe") }

func tuningFor(vulkan *vk.Context) Tuning {
	adapter := &vulkan.Adapter
	t := Tuning{
		UnifiedMemory:   isSoftware(adapter) || adapter.Type == vk.PhysicalDeviceTypeIntegratedGPU,
		StreamAbove:     8 << 20,
		ShareAbove:      8 << 20,
		HostLengthsFrom: brokenArrayLengthFrom,
		Target:          traitsFor(vulkan),
	}
	if !isSoftware(adapter) { // whose kernels need the core that would spin
		t.Spin = 200 * time.Microsecond
	}
	if !t.UnifiedMemory {
		t.TexelKernelsAbove = 64 << 10 // below which the microseconds saved do not pay for compiling the kernels
	}
	return t
}

// wantsRobustness leaves bounds checks to a software device, which makes them anyway. On a GPU, robust access would
// bring back the checks that the compiler has proved needless.
func wantsRobustness(adapter vk.Adapter) bool { return isSoftware(&adapter) }

func copierFor(adapter *vk.Adapter) *hostcopy.Pool {
	if isSoftware(adapter) {
		return hostcopy.New(2<<20, 0)
	}
	return hostcopy.New(256<<10, 150*time.Microsecond)
}
