package debugging_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/vk"
)

// The planted races keep to a few invocations, which a GPU runs in step. Here every workgroup is busy and spans several
// subgroups, so on a GPU records are updated at the same time and slots change hands under load.
func TestOneRaceIsFoundInACrowd(t *testing.T) {
	const lanes = 128
	device, groups := gputest.Open(t), uint32(3<<14)
	if adapter := device.Adapter(); adapter.Type == vk.PhysicalDeviceTypeCPU || strings.Contains(adapter.Name, "llvmpipe") {
		groups = 16
	}
	kernel := gputest.Compile(t, device, `@group(0) @binding(0) var<uniform> culprit: vec2u;
		@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
		var<workgroup> tile: array<u32, 128>;
		@compute @workgroup_size(128) fn main(@builtin(local_invocation_index) l: u32, @builtin(workgroup_id) w: vec3u) {
			tile[l] = 1;
			for (var half = 64u; half > 0; half /= 2) {
				workgroupBarrier();
				if l < half || (l == 127 && half == 2 && w.x == culprit.x) { tile[l] += tile[(l + half) % 128]; }
			}
			if l == 0 { sums[select(w.x, 0, w.x == culprit.y)] = tile[0]; }
		}`, vkcompute.WithRaceChecks())
	sums := make([]uint32, groups)
	run := func(inTile, inSums uint32) error {
		return kernel.Run(t.Context(), vkcompute.Groups(int(groups)), vkcompute.Value("culprit", [2]uint32{inTile, inSums}), vkcompute.Out("sums", sums))
	}
	require.NoError(t, run(groups, groups))
	assert.True(t, slices.Equal(slices.Repeat([]uint32{lanes}, len(sums)), sums))
	meet := func(err error) []uint32 {
		accesses := raceOf(t, err).Race().Accesses
		return []uint32{accesses[0].Invocation[0], accesses[1].Invocation[0]}
	}
	for _, culprit := range []uint32{1, groups / 2, groups - 1} {
		assert.ElementsMatch(t, []uint32{culprit*lanes + 1, culprit*lanes + 127}, meet(run(culprit, groups)))
		assert.ElementsMatch(t, []uint32{0, culprit * lanes}, meet(run(groups, culprit)))
	}
}
