package shaders

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
)

// The tunings fill workgroup memory almost to the brim, on kinds of device that no test runs on.
func TestSortKernelsFitEveryDevice(t *testing.T) {
	type subgroups struct{ usual, least, most uint32 }
	for _, room := range []struct{ invocations, kiB uint32 }{{128, 16}, {1024, 16}, {256, 32}, {1024, 44}, {1024, 64}} {
		for _, sizes := range []subgroups{{4, 0, 0}, {64, 0, 0}, {32, 8, 32}, {32, 32, 32}, {64, 64, 128}} {
			var adapter vk.Adapter
			adapter.Features.Subgroups, adapter.Features.SubgroupSizeControl = true, sizes.least != 0
			adapter.Limits = vk.Limits{
				MaxComputeWorkGroupInvocations: room.invocations, MaxComputeWorkGroupSize: [3]uint32{room.invocations, 128, 64},
				MaxComputeSharedMemorySize: room.kiB << 10, MaxComputeWorkgroupSubgroups: 32,
				SubgroupSize: sizes.usual, MinSubgroupSize: sizes.least, MaxSubgroupSize: sizes.most,
			}
			tuned := tuningFor(adapter)
			assert.GreaterOrEqual(t, tuned.radixTile().size(), 3*digits, "the table is to be much smaller than the keys")
			job := sortJob{key: f64, valueBytes: 8}
			_, scatter := tuned.radixVariants(&job)
			for _, v := range []variant{scatter, job.mergeVariant(tuned.mergeTile(f64))} {
				path := "wgsl/" + v.file + ".wesl"
				source, err := fs.ReadFile(sources, path)
				require.NoError(t, err)
				module, err := spirv.Compile(string(source), spirv.Options{Root: sources, File: path, Entry: v.entry, Defines: v.allDefines(&tuned)})
				require.NoError(t, err)
				assert.LessOrEqual(t, module.WorkgroupBytes, uint64(room.kiB)<<10, "%v with %v: %s", room, sizes, v.defines)
				assert.LessOrEqual(t, module.WorkgroupSize[0], room.invocations, "%v with %v: %s", room, sizes, v.defines)
			}
		}
	}
}
