package engine

import (
	"time"

	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/vk"
)

const (
	cacheLine     = 64
	pageBytes     = 4096
	maxChunkBytes = 4 << 20

	vendorNVIDIA = 0x10de
	// brokenArrayLengthFrom is the binding size from which some NVIDIA devices report an array length of 0.
	brokenArrayLengthFrom = 1 << 31
)

// Tuning holds the choices that depend on the device and never change a result.
type Tuning struct {
	// UnifiedMemory says that kernels reach host memory as fast as any other.
	UnifiedMemory bool
	// Spin is how long a waiter polls before it blocks. Waking from a block costs more than a small dispatch takes.
	Spin time.Duration
	// StreamAbove is the size beyond which a transfer goes in chunks, so that host copies and the bus overlap.
	StreamAbove uint64
	// HostLengthsFrom is the binding size from which a kernel gets its array lengths from the host.
	HostLengthsFrom uint64
	// Target is what the compiler may assume, and the driver's quirks. It is part of every cache key.
	Target target.Traits
}

func isSoftware(adapter *vk.Adapter) bool { return adapter.Type == vk.PhysicalDeviceTypeCPU }

func tuningFor(vulkan *vk.Context) Tuning {
	adapter := &vulkan.Adapter
	t := Tuning{
		UnifiedMemory:   isSoftware(adapter) || adapter.Type == vk.PhysicalDeviceTypeIntegratedGPU,
		StreamAbove:     8 << 20,
		HostLengthsFrom: brokenArrayLengthFrom,
		Target:          traitsFor(vulkan),
	}
	if !isSoftware(adapter) { // whose kernels need the core that would spin
		t.Spin = 200 * time.Microsecond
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
