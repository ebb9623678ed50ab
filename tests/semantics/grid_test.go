package semantics

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// shapeSource reports num_workgroups.
const shapeSource = `
@group(0) @binding(0) var<storage, read_write> shape: array<u32>;
@group(0) @binding(1) var<storage, read_write> other: array<u32>;
@group(0) @binding(2) var<storage, read> input: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) n: vec3u) {
    if all(id == vec3u()) { shape[0] = n.x; shape[1] = n.y; shape[2] = n.z; other[0] = input[0]; }
}`

func (r rig) shapeOf(grid vkc.Grid, other vkc.Arg) []uint32 {
	r.Helper()
	shape := stale(3)
	r.run(shapeSource, grid, vkc.Out("shape", shape), other, vkc.In("input", ramp(5000)))
	return shape
}

func TestAGivenGridIsUsedUnchanged(t *testing.T) {
	onEveryPath(t, func(r rig) {
		other := vkc.InOut("other", zeros(1000))
		assert.Equal(r, []uint32{3, 5, 2}, r.shapeOf(vkc.Groups(3, 5, 2), other))
		assert.Equal(r, []uint32{3, 5, 1}, r.shapeOf(vkc.Threads(129, 5), other))
		assert.Equal(r, []uint32{2, 1, 1}, r.shapeOf(vkc.Threads(128), other))
	})
}

func TestFitOutputsCountsTheWordsOfTheLargestOutput(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for want, other := range map[uint32]vkc.Arg{
			16: vkc.Out("other", zeros(1000)),
			4:  vkc.Out("other", make([]byte, 1000)),
			10: vkc.Out("other", zeros(1)).Window(8, 2560),
			3:  vkc.InOut("other", zeros(129)),
			5:  vkc.Resident("other", buffer(r, zeros(320))),
			1:  vkc.Out("other", zeros(0)),
		} {
			assert.Equal(r, []uint32{want, 1, 1}, r.shapeOf(vkc.FitOutputs(), other))
		}
	})
}

func TestFitOutputsNeedsAFlatWorkgroup(t *testing.T) {
	r := sharedRig(t, unified)
	for _, size := range []string{"8, 2", "8, 1, 2"} {
		err := refusedRun[*vkerr.ArgumentError](r, strings.Replace(bumpSource, "64", size, 1), vkc.FitOutputs(), vkc.Out("data", zeros(1)))
		assert.Equal(t, "grid", err.Name)
	}
}

// Only an artifact's grid refuses a zero axis, which package materializer tests. Here it is what an empty slice asks for.
func TestAnEmptyGridRunsNothing(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for _, grid := range []vkc.Grid{vkc.Threads(0), vkc.Groups(4, 0), vkc.Groups(4, 4, 0)} {
			r.dirty(50)
			dst, data := stale(50), ramp(50)
			r.run(affineSource, grid, vkc.In("src", ramp(50)), vkc.Out("dst", dst))
			r.run(mixSource, grid, vkc.InOut("data", data), keyArg(0))
			assert.Equal(r, [][]uint32{zeros(50), ramp(50)}, [][]uint32{dst, data})
		}
	})
}

func TestIterationsZeroOnceAndSeeEachOther(t *testing.T) {
	onEveryPath(t, func(r rig) {
		data, b := stale(100), buffer(r, stale(100))
		batch := r.single(r.kernel(bumpSource), vkc.Threads(100).Times(4), vkc.Out("data", data))
		batch.Dispatch(r.kernel(bumpSource), vkc.Threads(100).Times(3), vkc.Resident("data", b).Zeroed())
		for entry, run := range r.everyEntry(batch) {
			clear(data)
			require.NoError(r, run(), entry)
			assert.Equal(r, affine(zeros(100), 4), data, entry)
			assert.Equal(r, affine(zeros(100), 3), download(r, b), entry)
		}
		for entry, run := range r.everyEntry(r.single(r.kernel(bumpSource), once.Times(0), vkc.Out("data", data))) {
			assert.Equal(r, vkerr.CodeInvalidProgram, vkerr.CodeOf(refused[*vkerr.ArgumentError](r, run)), entry)
		}
	})
}

// idsSource counts each invocation that finds its ids consistent with the whole grid, at its place in that grid.
const idsSource = `
@group(0) @binding(0) var<storage, read_write> visits: array<atomic<u32>>;
@group(0) @binding(1) var<uniform> whole: vec3u;
@compute @workgroup_size(2, 1, 2)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u,
        @builtin(local_invocation_id) local: vec3u, @builtin(num_workgroups) n: vec3u) {
    let right = all(n == whole) && all(group < n) && all(id == group * vec3u(2, 1, 2) + local);
    atomicAdd(&visits[(group.z * whole.y + group.y) * whole.x + group.x], select(1000u, 1u, right));
}`

// groupLimits presents a device with few workgroups on each axis, and holds the engine to that.
func groupLimits(t *testing.T, most [3]uint32) vksim.Layer {
	return vksim.LayerFunc(func(table *vk.Table) {
		presenting(func(p *vk.PhysicalDeviceProperties) { p.Limits.MaxComputeWorkGroupCount = most }).Wrap(table)
		inner := *table
		table.CmdDispatch = func(commands vk.CommandBuffer, x, y, z uint32) {
			assert.True(t, x <= most[0] && y <= most[1] && z <= most[2], "a dispatch of %d, %d, %d", x, y, z)
			inner.CmdDispatch(commands, x, y, z)
		}
	})
}

func (r rig) checkIDs(x, y, z, times int) {
	r.Helper()
	visits := zeros(x * y * z)
	r.run(idsSource, vkc.Groups(x, y, z).Times(times), vkc.Out("visits", visits), vkc.Value("whole", [3]uint32{uint32(x), uint32(y), uint32(z)}))
	assert.Equal(r, -1, slices.IndexFunc(visits, func(n uint32) bool { return n != uint32(4*times) }), "first wrong workgroup of %d, %d, %d", x, y, z)
}

func TestAGridPastTheLimitRunsAsOne(t *testing.T) {
	for _, p := range paths {
		t.Run(p.name, func(t *testing.T) {
			r := ownRig(t, p, []vksim.Layer{groupLimits(t, [3]uint32{5, 4, 3})})
			for _, g := range [][3]int{{5, 4, 3}, {6, 1, 1}, {1, 5, 1}, {1, 1, 4}, {10, 8, 6}, {11, 2, 10}} {
				r.checkIDs(g[0], g[1], g[2], 2)
			}
			r.dirty(1000)
			dst := stale(1000)
			r.run(affineSource, vkc.Groups(12), vkc.In("src", ramp(1000)), vkc.Out("dst", dst))
			assert.Equal(t, append(affine(ramp(768), 1), zeros(232)...), dst)

			codes := append(zeros(900), 1)
			assert.Equal(t, uint32(900), r.trapOf(r.vyreTrap(), codes).Lane)
		})
	}
}

func TestAGridPastTheRealLimitRunsAsOne(t *testing.T) {
	r := sharedRig(t, discrete)
	for axis, limit := range r.device.Adapter().Limits.MaxComputeWorkGroupCount {
		grid := [3]int{1, 1, 1}
		grid[axis] = int(min(limit, 1<<17)) + 3 // where the limit is 2^31, the test above has to do
		r.checkIDs(grid[0], grid[1], grid[2], 1)
	}
}

func TestOtherLimitsAreNamedWithBothNumbers(t *testing.T) {
	r := sharedRig(t, unified)
	limits := r.device.Adapter().Limits
	check := func(err error, name string, need uint64, most uint32) {
		t.Helper()
		limit := errorAs[*vkerr.LimitError](t, err)
		assert.Equal(t, []any{name, need, uint64(most)}, []any{limit.Limit, limit.Need, limit.Max})
		assert.Regexp(t, fmt.Sprintf(`%d .*%s.* %d`, need, regexp.QuoteMeta(name), most), err.Error())
	}
	compile := func(format string, args ...any) error {
		_, err := r.device.Compile(fmt.Sprintf(format, args...))
		return err
	}
	const sized = "@compute @workgroup_size(%d, %d, %d) fn main() {}"
	x, z, memory := limits.MaxComputeWorkGroupSize[0], limits.MaxComputeWorkGroupSize[2], limits.MaxComputeSharedMemorySize
	check(compile(sized, 1, 1, z+1), "maxComputeWorkGroupSize[2]", uint64(z+1), z)
	check(compile(sized, x, 64, 1), "maxComputeWorkGroupInvocations", uint64(x*64), limits.MaxComputeWorkGroupInvocations)
	check(compile("var<workgroup> w: array<u32, %d>; @compute @workgroup_size(1) fn main() { w[0] = 1u; }", memory/4+4),
		"maxComputeSharedMemorySize", uint64(memory+16), memory)

	loaded, err := r.device.Load(spirvtest.Bytes(compiled(t, bumpSource).Code))
	require.NoError(t, err)
	defer loaded.Close()
	y := limits.MaxComputeWorkGroupCount[1]
	check(loaded.Run(r.ctx, vkc.Groups(1, int(y)+1), vkc.Out("", zeros(1))), "maxComputeWorkGroupCount[1]", uint64(y)+1, y)

	small := ownRig(t, unified, []vksim.Layer{presenting(func(p *vk.PhysicalDeviceProperties) { p.Limits.MaxPerStageDescriptorStorageBuffers = 4 })})
	var five strings.Builder
	for i := range 5 {
		fmt.Fprintf(&five, "@group(0) @binding(%d) var<storage, read_write> b%[1]d: u32;\n", i)
	}
	_, err = small.device.Compile(five.String() + "@compute @workgroup_size(1) fn main() { b0 = b1 + b2 + b3 + b4; }")
	check(err, "maxPerStageDescriptorStorageBuffers", 5, 4)
}

func compiled(t *testing.T, source string) *spirv.Module {
	t.Helper()
	module, err := spirv.Compile(source, spirv.Options{})
	require.NoError(t, err)
	return module
}
