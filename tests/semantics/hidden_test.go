package semantics

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// These tests are about the bindings that the caller never sees: the sidecar, the launch block and constant tables.

const tableLength = 100

// crowd is a kernel that uses a given number of buffers, has a constant table, and can trap.
type crowd struct {
	storage, uniforms int
}

// fullCrowd leaves a device no buffer binding.
func fullCrowd(r rig) crowd {
	limits := r.device.Adapter().Limits
	return crowd{int(limits.MaxPerStageDescriptorStorageBuffers), int(limits.MaxPerStageDescriptorUniformBuffers)}
}

// source has the last workgroups of the grid write one word of dst each, unless one has the id in trap_at.
func (c crowd) source() string {
	var declarations, sum strings.Builder
	for i := range c.storage - 1 {
		fmt.Fprintf(&declarations, "@group(1) @binding(%d) var<storage> s%[1]d: array<u32>;\n", i)
		fmt.Fprintf(&sum, " + s%d[0] * arrayLength(&s%[1]d)", i)
	}
	for i := range c.uniforms - 1 {
		fmt.Fprintf(&declarations, "@group(2) @binding(%d) var<uniform> u%[1]d: u32;\n", i)
		fmt.Fprintf(&sum, " + u%d", i)
	}
	table := strings.ReplaceAll(strings.Trim(fmt.Sprint(ramp(tableLength)), "[]"), " ", ",")
	return fmt.Sprintf(`%s
const TABLE = array<u32, %d>(%s);
@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
@group(0) @binding(1) var<uniform> trap_at: u32;
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) all: vec3u) {
    if id.y == trap_at { trap("here", id.y); }
    dst[all.y - 1u - id.y] = TABLE[id.y %% %[2]du]%[4]s;
}`, &declarations, tableLength, table, &sum)
}

// args gives the arguments, and what dst holds after a grid of that height.
func (c crowd) args(height int, dst, trapAt []uint32) (args []vkc.Arg, want []uint32) {
	args = []vkc.Arg{vkc.Out("dst", dst), vkc.In("trap_at", trapAt)}
	var sum uint32
	for i := range c.storage - 1 {
		args, sum = append(args, vkc.In(fmt.Sprint("s", i), ramp(i+1))), sum+ramp(1)[0]*uint32(i+1)
	}
	for i := range c.uniforms - 1 {
		args, sum = append(args, vkc.Value(fmt.Sprint("u", i), uint32(i))), sum+uint32(i)
	}
	for i := range dst {
		want = append(want, ramp(tableLength)[(height-1-i)%tableLength]+sum)
	}
	return args, want
}

// crowdedRig has no more bindings than a kernel can be written for, and keeps large constants in tables.
func crowdedRig(t *testing.T, p *path, layers ...vksim.Layer) rig {
	const most = 32
	r := ownRig(t, p, append(layers, presenting(func(properties *vk.PhysicalDeviceProperties) {
		l := &properties.Limits
		l.MaxPerStageDescriptorStorageBuffers = min(l.MaxPerStageDescriptorStorageBuffers, most)
		l.MaxPerStageDescriptorUniformBuffers = min(l.MaxPerStageDescriptorUniformBuffers, most/2)
		l.MaxComputeWorkGroupCount[1] = 64
	})))
	gputest.Tune(r.device, func(tuning *engine.Tuning) { tuning.Target.HostTablesAbove = 32 })
	return r
}

// checkCrowd runs a kernel in every way, with and without a trap.
func checkCrowd(r rig, c crowd, kernel *vkc.Kernel, grid vkc.Grid, height int) {
	dst, trapAt := stale(4), zeros(1)
	args, want := c.args(height, dst, trapAt)
	// The first step makes the second's sidecar and launch block lie at an offset.
	batch := r.single(kernel, grid, args...)
	batch.Dispatch(kernel, grid, args...)
	for entry, run := range r.everyEntry(batch) {
		copy(dst, stale(4))
		trapAt[0] = uint32(height - 2)
		trap := errorAs[*trapsidecar.Error](r, run())
		assert.Equal(r, []any{"here", trapAt[0], [3]uint32{0, trapAt[0], 0}}, []any{trap.Tag, trap.Address, trap.Invocation}, entry)
		assert.Equal(r, stale(4), dst, entry)
		trapAt[0] = uint32(height)
		require.NoError(r, run(), entry)
		assert.Equal(r, want, dst, entry)
	}
}

func TestHiddenBindingsCostTheCallerNoBuffer(t *testing.T) {
	for _, p := range paths {
		t.Run(p.name, func(t *testing.T) {
			r := crowdedRig(t, p)
			c := fullCrowd(r)
			kernel := r.kernel(c.source())
			require.NotNil(t, target.OpenTables(kernel.Module().Tables))
			_, err := r.device.Load(spirvtest.Bytes(kernel.Module().Code))
			require.ErrorContains(t, err, "constant tables", "which are not in the code")
			checkCrowd(r, c, kernel, vkc.Groups(1, 10), 10)
			checkCrowd(r, c, kernel, vkc.Groups(1, 130), 130) // in three pieces
			checkCrowd(r, c, kernel, vkc.Indirect(buffer(r, []uint32{1, 20, 1}), 0), 20)
		})
	}
}

func TestHiddenBindingsOfAPrecompiledKernelCostNoBuffer(t *testing.T) {
	r := crowdedRig(t, discrete)
	c := fullCrowd(r)
	small := strings.Replace(c.source(), "TABLE[id.y % 100u]", "id.y * 2654435761u + 0x01020307u", 1) // which is ramp
	kernel, err := r.device.Load(spirvtest.Bytes(compiled(t, small).Code))
	require.NoError(t, err)
	checkCrowd(r, c, kernel, vkc.Groups(1, 10), 10)
}

func TestAShadersOwnSidecarCostsNoBuffer(t *testing.T) {
	r := crowdedRig(t, unified, presenting(func(p *vk.PhysicalDeviceProperties) { p.Limits.MaxPerStageDescriptorStorageBuffers = 2 }))
	loaded, err := r.device.Load(spirvtest.Bytes(compiled(t, vyreTrapSource).Code), vkc.WithTrapTags("first"))
	require.NoError(t, err)
	for _, kernel := range []*vkc.Kernel{r.vyreTrap(), loaded} {
		assert.Equal(t, uint32(1133), r.trapOf(kernel, codesWith(133, 1)).Address)
		length := zeros(1)
		require.NoError(t, kernel.Run(r.ctx, once, vkc.In("codes", zeros(1)), vkc.Out("dst", length)))
		assert.Equal(t, []uint32{4}, length)
	}
}

func TestACrowdedKernelsTrapRollsBack(t *testing.T) {
	r := crowdedRig(t, discrete)
	c := fullCrowd(r)
	kernel, dst := r.kernel(c.source()), buffer(r, stale(4))
	batch := r.device.NewBatch(vkc.WithRollBack())
	for _, trapAt := range []uint32{99, 3} {
		args, _ := c.args(10, nil, []uint32{trapAt})
		args[0] = vkc.Resident("dst", dst)
		batch.Dispatch(kernel, vkc.Groups(1, 10), args...)
	}
	assert.Equal(t, 1, errorAs[*trapsidecar.Error](t, batch.Run(r.ctx)).Step)
	assert.Equal(t, stale(4), download(r, dst))
}

func TestOnlyHiddenBindingsThatDoNotFitBecomeTexelBuffers(t *testing.T) {
	var calls vksim.Recorder
	r := crowdedRig(t, unified, &calls)
	full := fullCrowd(r)
	for c, views := range map[crowd]int{
		{2, 2}: 0, {full.storage - 2, full.uniforms - 1}: 0, {full.storage - 1, 2}: 1, {2, full.uniforms}: 1, full: 3,
	} {
		dst := stale(4)
		args, want := c.args(65, dst, []uint32{65})
		require.NoError(t, r.kernel(c.source()).Run(r.ctx, vkc.Groups(1, 65), args...))
		assert.Equal(t, want, dst)
		assert.Len(t, calls.Take("CreateBufferView"), 2*views, "%+v, in two pieces", c)
	}
}

func TestTablesThatHaveNoRoomStayInTheCode(t *testing.T) {
	for name, limit := range map[string]func(*vk.PhysicalDeviceLimits){
		"texels": func(l *vk.PhysicalDeviceLimits) {
			l.MaxPerStageDescriptorStorageBuffers, l.MaxTexelBufferElements = 2, 16
		},
		"resources": func(l *vk.PhysicalDeviceLimits) { l.MaxPerStageResources = 2 },
	} {
		r := crowdedRig(t, unified, presenting(func(p *vk.PhysicalDeviceProperties) { limit(&p.Limits) }))
		words := ramp(40)
		list := strings.ReplaceAll(strings.Trim(fmt.Sprint(words), "[]"), " ", ",")
		source := strings.Replace(affineSource, "src[id.x]", "array<u32, 40>("+list+")[src[id.x]]", 1)
		require.NotNil(t, target.OpenTables(crowdedRig(t, unified).kernel(source).Module().Tables))
		kernel, dst := r.kernel(source), zeros(2)
		assert.Nil(t, target.OpenTables(kernel.Module().Tables), name)
		require.NoError(t, kernel.Run(r.ctx, once, vkc.In("src", []uint32{39, 7}), vkc.Out("dst", dst)))
		assert.Equal(t, affine([]uint32{words[39], words[7]}, 1), dst)
	}
}

func TestTooManyBuffersAreRefusedWithTheCallersOwnCount(t *testing.T) {
	r := crowdedRig(t, unified)
	c := fullCrowd(r)
	_, err := r.device.Compile(crowd{c.storage + 1, 1}.source())
	limit := errorAs[*vkerr.LimitError](t, err)
	assert.Equal(t, []uint64{uint64(c.storage + 1), uint64(c.storage)}, []uint64{limit.Need, limit.Max})
}
