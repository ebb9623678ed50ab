package semantics

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

func (r rig) needs(features shaderfeature.Set) {
	if lacks := features &^ shaderfeature.Of(r.device.Adapter()); lacks != 0 {
		r.Skipf("the device lacks %v", lacks)
	}
}

func TestWideBufferAtomicsRunWithoutThoseInWorkgroupMemory(t *testing.T) {
	r := ownRig(t, unified, []vksim.Layer{vksim.ChangeFeatures(vk.StructureTypePhysicalDeviceShaderAtomicInt64Features,
		func(f *vk.PhysicalDeviceShaderAtomicInt64Features) { f.ShaderSharedInt64Atomics = vk.False })})
	r.needs(shaderfeature.Int64 | shaderfeature.BufferAtomics64)
	assert.False(t, r.device.Adapter().Features.Int64Atomics)
	total := []uint64{5}
	r.run(`@group(0) @binding(0) var<storage, read_write> total: atomic<u64>;
@compute @workgroup_size(8) fn main() { atomicAdd(&total, 0x100000000lu); }`, once, vkc.InOut("total", total))
	assert.Equal(t, []uint64{8<<32 + 5}, total)

	_, err := r.device.Compile("var<workgroup> total: atomic<u64>; @compute @workgroup_size(8) fn main() { atomicAdd(&total, 1lu); }")
	require.ErrorIs(t, err, vkerr.ErrUnsupported)
	assert.ErrorContains(t, err, "shaderSharedInt64Atomics")
}

func TestHalvesRunWithoutAccessToThemInUniformBuffers(t *testing.T) {
	r := ownRig(t, unified, []vksim.Layer{vksim.ChangeFeatures(vk.StructureTypePhysicalDevice16BitStorageFeatures,
		func(f *vk.PhysicalDevice16BitStorageFeatures) { f.UniformAndStorageBuffer16BitAccess = vk.False })})
	r.needs(shaderfeature.Float16 | shaderfeature.Storage16)
	assert.False(t, r.device.Adapter().Features.Float16)
	const one, two, four = 0x3c00, 0x4000, 0x4400
	pair := []vkc.Float16{one, two}
	r.run(`enable f16; @group(0) @binding(0) var<storage, read_write> pair: array<f16>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { pair[i] *= 2h; }`, once, vkc.InOut("pair", pair))
	assert.Equal(t, []vkc.Float16{two, four}, pair)

	_, err := r.device.Compile(`enable f16; @group(0) @binding(0) var<uniform> x: f16;
@compute @workgroup_size(1) fn main() { assert(x > 0h, "positive"); }`)
	require.ErrorIs(t, err, vkerr.ErrUnsupported)
	assert.ErrorContains(t, err, "uniformAndStorageBuffer16BitAccess")
}

const (
	countLanesSource = `
@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(128) fn main() { dst[0] = subgroupAdd(1u); }`
	subgroupSizeSource = `
@group(0) @binding(0) var<storage, read_write> dst: array<vec2u>;
@compute @workgroup_size(128) fn main(@builtin(subgroup_size) size: u32) { dst[0] = vec2(size, subgroupAdd(1u)); }`
)

func TestTheSubgroupSizeMayVaryWhereTheCodeCanCope(t *testing.T) {
	for _, hidden := range []bool{false, true} {
		var calls vksim.Recorder
		r := ownRig(t, unified, []vksim.Layer{&calls, vksim.ChangeFeatures(vk.StructureTypePhysicalDeviceSubgroupSizeControlFeatures,
			func(f *vk.PhysicalDeviceSubgroupSizeControlFeatures) {
				if hidden {
					f.SubgroupSizeControl = vk.False
				}
			})})
		r.needs(shaderfeature.SubgroupBasic | shaderfeature.SubgroupArithmetic)
		offered := r.device.Adapter().Features.SubgroupSizeControl
		if !hidden && !offered {
			t.Skip("the device lacks subgroup size control")
		}
		varies := func(_ *vkc.Kernel, err error) bool {
			require.NoError(t, err)
			stage := calls.Take("CreateComputePipelines")[0].Args[2].([]vk.ComputePipelineCreateInfo)[0].Stage
			return stage.Flags == vk.PipelineShaderStageCreateAllowVaryingSubgroupSize
		}
		assert.False(t, varies(r.device.Compile(affineSource)))
		assert.Equal(t, !hidden, varies(r.device.Compile(countLanesSource)))
		assert.Equal(t, !hidden, varies(r.device.Compile(subgroupSizeSource)))
		assert.False(t, varies(r.device.Load(spirvtest.Bytes(compiled(t, countLanesSource).Code))))
		assert.Equal(t, !hidden, varies(r.device.Load(spirvtest.Bytes(compiled(t, subgroupSizeSource).Code))))
	}
}

func TestSubgroupSizeIsTheWidthThatTheCodeRunsAt(t *testing.T) {
	r := sharedRig(t, unified)
	r.needs(shaderfeature.SubgroupBasic | shaderfeature.SubgroupArithmetic)
	got := make([][2]uint32, 1)
	r.run(subgroupSizeSource, once, vkc.Out("dst", got))
	assert.NotZero(t, got[0][0])
	assert.Equal(t, got[0][1], got[0][0])
}

func TestAKernelRunsAtTheSubgroupSizeThatItRequires(t *testing.T) {
	var calls vksim.Recorder
	r := ownRig(t, unified, []vksim.Layer{&calls})
	r.needs(shaderfeature.SubgroupBasic | shaderfeature.SubgroupArithmetic)
	limits := r.device.Adapter().Limits
	if limits.MaxSubgroupSize == 0 {
		t.Skip("the device lacks subgroup size control")
	}
	requiring := func(size uint32) []byte {
		return spirvtest.Bytes(spirvtest.WithString(compiled(t, subgroupSizeSource).Code, shaderfeature.SubgroupSizeMark(size)))
	}
	for size := limits.MinSubgroupSize; size <= limits.MaxSubgroupSize; size *= 2 {
		got := make([][2]uint32, 1)
		require.NoError(t, r.load(requiring(size)).Run(r.ctx, once, vkc.Out("dst", got)))
		assert.Equal(t, [2]uint32{size, size}, got[0])
		stage := calls.Take("CreateComputePipelines")[0].Args[2].([]vk.ComputePipelineCreateInfo)[0].Stage
		assert.Equal(t, vk.PipelineShaderStageCreateRequireFullSubgroups, stage.Flags)
		assert.Equal(t, size, (*vk.PipelineShaderStageRequiredSubgroupSizeCreateInfo)(stage.PNext).RequiredSubgroupSize)
	}
	_, err := r.device.Load(requiring(2 * limits.MaxSubgroupSize))
	require.ErrorIs(t, err, vkerr.ErrUnsupported)
	assert.ErrorContains(t, err, fmt.Sprintf("from %d to %d", limits.MinSubgroupSize, limits.MaxSubgroupSize))
}
