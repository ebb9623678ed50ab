package engine

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/vk"
)

const (
	// llvmpipeLoopLimit is the number of loop passes after which llvmpipe silently ends all loops, in Mesa 22 but not 26.
	llvmpipeLoopLimit = 65535
	// llvmpipeNesting is the depth of its stack of conditions, in both.
	llvmpipeNesting = 80
	// llvmpipe takes some milliseconds to compile each scalar that is copied without a loop.
	llvmpipeLargeScalars, llvmpipeLargeScalarsInLoops = 128, 512
	// SwiftShader aborts if a lane has 128 KiB on the stack, counting the driver's own needs.
	swiftShaderLocalBytes = 124 << 10
)

// The most scalars in a constant table that stays in the code. A software driver builds a table anew in each invocation,
// and takes milliseconds to compile each element. NVIDIA's has 64 KiB for all of them, and fails beyond that.
const (
	softwareTableScalars = 32
	gpuTableScalars      = 1024
)

// traitsFor says what the compiler may assume of a device, and which of its driver's faults to avoid.
// docs/drivers.md says where each was seen. A workaround stays on up to the first release that is known not to need it.
func traitsFor(vulkan *vk.Context) target.Traits {
	adapter, floats := &vulkan.Adapter, &vulkan.Adapter.FloatControls
	t := target.Traits{
		Floats:          target.Floats{KeepSpecials: floats.SignedZeroInfNanPreserve, KeepDenormals: floats.DenormPreserve, RoundToEven: floats.RoundingModeRTE},
		RobustBuffers:   vulkan.Robust && adapter.Limits.RobustStorageBufferAccessSizeAlignment <= wordBytes,
		HostTablesAbove: gpuTableScalars,

		MatrixSubgroupSize:    adapter.Limits.SubgroupSize,
		MaxWorkgroupBytes:     adapter.Limits.MaxComputeSharedMemorySize,
		BufferFloatAtomics:    shaderfeature.Of(adapter).Has(shaderfeature.BufferFloat32Atomics | shaderfeature.BufferFloat32AtomicAdd),
		WorkgroupFloatAtomics: shaderfeature.Of(adapter).Has(shaderfeature.WorkgroupFloat32Atomics | shaderfeature.WorkgroupFloat32AtomicAdd),
	}
	if isSoftware(adapter) {
		t.HostTablesAbove = softwareTableScalars
	}
	switch {
	case IsLavapipe(adapter):
		// Half of the depth is left to the driver, which nests the passes of a loop that it unrolls.
		t.MaxNesting, t.UnnestAbove = llvmpipeNesting, llvmpipeNesting/2
		t.LargeScalars, t.HideSignDrops = llvmpipeLargeScalars, !mesaBefore(adapter, 23, 0)
		t.LockstepSubgroups, t.FoldFarCoordinates = true, true
		if mesaBefore(adapter, 26, 0) {
			t.LoopLimit, t.LargeScalarsInLoops = llvmpipeLoopLimit, llvmpipeLargeScalarsInLoops
			t.FixSubgroupIDs, t.MergeLoopValues, t.WidenByHalves, t.Floats.FoldsZeros = true, true, true, true
			t.VeilLateUniforms = true
		}
		if mesaBefore(adapter, 25, 0) && adapter.Features.Subgroups {
			t.PaddedLanes = adapter.Limits.SubgroupSize
		}
	case isSoftware(adapter): // SwiftShader
		t.MergeLoopValues, t.MaxLocalBytes = true, swiftShaderLocalBytes
		t.StaleCubeEdges, t.RepeatsOffsets, t.DeriveCubeLevels = true, true, true
	case adapter.VendorID == VendorNVIDIA && !strings.HasPrefix(adapter.DriverInfo, "Mesa"):
		t.HideFoldings, t.DeriveCubeLevels = true, true
	case strings.HasPrefix(adapter.DriverInfo, "Mesa"):
		t.StoreBackwards, t.WidenByHalves = true, mesaBefore(adapter, 26, 0)
		t.NoTilesInStructs = adapter.VendorID == VendorIntel
	}
	t.AvoidFloatSignOps = adapter.DriverID == vk.DriverIDMesaRadv && mesaBefore(adapter, 25, 3)
	return t
}

// mesaBefore takes a driver that does not name its version for an old one.
func mesaBefore(adapter *vk.Adapter, major, minor int) bool {
	var hasMajor, hasMinor int
	if _, err := fmt.Sscanf(adapter.DriverInfo, "Mesa %d.%d", &hasMajor, &hasMinor); err != nil {
		return true
	}
	return hasMajor < major || hasMajor == major && hasMinor < minor
}
