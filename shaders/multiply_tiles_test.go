package shaders

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
)

// No software device has these shapes, so the tiles are only compiled. A fragment that is not aligned would be a
// warning here, and a trap on the device.
func TestTilesSuitTheMatrixUnitsOfEveryMaker(t *testing.T) {
	const vendorAMD = 0x1002
	devices := []struct {
		vendor, subgroup, workgroupBytes uint32
		// The shape is that for floats, and bytes have their own K.
		m, n, k, kOfBytes uint32
	}{
		{engine.VendorIntel, 16, 64 << 10, 8, 16, 16, 32},
		{engine.VendorIntel, 8, 64 << 10, 8, 8, 16, 32},
		{vendorAMD, 32, 64 << 10, 16, 16, 16, 16},
		{engine.VendorNVIDIA, 32, 48 << 10, 16, 16, 16, 32},
	}
	source, err := sources.ReadFile("wgsl/product_units.wesl")
	require.NoError(t, err)
	for _, d := range firstIfShort(devices) {
		adapter := vk.Adapter{VendorID: d.vendor, Type: vk.PhysicalDeviceTypeDiscreteGPU, Features: vk.Features{Subgroups: true}, Limits: vk.Limits{
			MinSubgroupSize: d.subgroup, MaxComputeWorkgroupSubgroups: 32, MaxComputeSharedMemorySize: d.workgroupBytes,
			MaxComputeWorkGroupInvocations: 1024, MaxComputeWorkGroupSize: [3]uint32{1024, 1024, 64},
		}}
		shapes := []vk.MatrixShape{
			{M: d.m, N: d.n, K: d.k, Input: vk.MatrixF16, Result: vk.MatrixF32},
			{M: d.m, N: d.n, K: d.kOfBytes, Input: vk.MatrixI8, Result: vk.MatrixI32},
		}
		for _, in := range []element{i8, f16} {
			tiles := unitTilesFor(&adapter, shapes, in)
			require.NotEmpty(t, tiles, "%s on %+v", in.flag, d)
			for _, tile := range tiles {
				// Between them, the two factors lie in both ways.
				v := tile.variantFor(&productJob{a: matrices{along: true}}, f32)
				t.Run(fmt.Sprintf("%#x/%s/%dx%d", d.vendor, in.flag, tile.rows, tile.cols), func(t *testing.T) {
					module, err := spirv.Compile(string(source), spirv.Options{
						Root: sources, File: "wgsl/product_units.wesl", Entry: v.entry, Defines: v.allDefines(&tuning{subgroups: true, width: 128}),
					})
					require.NoError(t, err)
					require.Empty(t, module.Warnings)
					require.LessOrEqual(t, module.WorkgroupBytes, uint64(d.workgroupBytes))
				})
			}
		}
	}
}
