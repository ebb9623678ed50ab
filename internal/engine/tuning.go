package engine

import (
	"fmt"
	"strings"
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
	// llvmpipeLoopLimit is the number of loop passes after which llvmpipe silently ends all loops, in Mesa 22 but not 26.
	llvmpipeLoopLimit = 65535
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
	}
	if !isSoftware(adapter) { // whose kernels need the core that would spin
		t.Spin = 200 * time.Microsecond
	}
	t.Target.RobustBuffers = vulkan.Robust && adapter.Limits.RobustStorageBufferAccessSizeAlignment <= wordBytes
	if strings.Contains(adapter.Name, "llvmpipe") && mesaBefore(adapter, 26, 0) {
		t.Target.LoopLimit, t.Target.FixSubgroupIDs = llvmpipeLoopLimit, true
		if mesaBefore(adapter, 25, 0) && adapter.Features.Subgroups {
			t.Target.PaddedLanes = adapter.Limits.SubgroupSize
		}
	}
	// Mesa's drivers share their loop analysis, which miscounts in 22.3 and, in another way, in 26.2.
	t.Target.RestrictUnrolling = strings.Contains(adapter.Name, "llvmpipe") || strings.HasPrefix(adapter.DriverInfo, "Mesa")
	t.Target.AvoidFloatSignOps = adapter.DriverID == vk.DriverIDMesaRadv && mesaBefore(adapter, 25, 3)
	return t
}

// wantsRobustness leaves bounds checks to a software device, which makes them anyway. On a GPU, robust access would
// bring back the checks that the compiler has proved needless.
func wantsRobustness(adapter vk.Adapter) bool { return isSoftware(&adapter) }

// mesaBefore takes a driver that does not name its version for an old one.
func mesaBefore(adapter *vk.Adapter, major, minor int) bool {
	var hasMajor, hasMinor int
	if _, err := fmt.Sscanf(adapter.DriverInfo, "Mesa %d.%d", &hasMajor, &hasMinor); err != nil {
		return true
	}
	return hasMajor < major || hasMajor == major && hasMinor < minor
}

func copierFor(adapter *vk.Adapter) *hostcopy.Pool {
	if isSoftware(adapter) {
		return hostcopy.New(2<<20, 0)
	}
	return hostcopy.New(256<<10, 150*time.Microsecond)
}
