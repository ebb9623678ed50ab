package semantics

import (
	"fmt"
	"math"
	"strings"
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

const floatSumSource = `
@group(0) @binding(0) var<storage, read_write> totals: array<atomic<f32>>;
var<workgroup> partial: atomic<f32>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
  atomicSub(&totals[0], f32(i));
  atomicAdd(&partial, 0.25);
  workgroupBarrier();
  if i == 0 { atomicAdd(&totals[1], atomicLoad(&partial)); }
}`

func TestFloatAtomicsLoseNoTermWithOrWithoutTheFeature(t *testing.T) {
	const native = shaderfeature.BufferFloat32Atomics | shaderfeature.BufferFloat32AtomicAdd |
		shaderfeature.WorkgroupFloat32Atomics | shaderfeature.WorkgroupFloat32AtomicAdd
	// VkPhysicalDeviceShaderAtomicFloatFeaturesEXT, which package vk does not export, and two of its fields.
	type features struct {
		_     vk.StructureType
		_     uintptr
		flags [12]vk.Bool32
	}
	const structureType, bufferAdd, sharedAdd = 1000260000, 1, 5
	for name, hidden := range map[string][]int{"as offered": nil, "not in buffers": {bufferAdd}, "not in workgroups": {sharedAdd}} {
		t.Run(name, func(t *testing.T) {
			r := ownRig(t, unified, []vksim.Layer{vksim.ChangeFeatures(structureType, func(f *features) {
				for _, field := range hidden {
					f.flags[field] = vk.False
				}
			})})
			portable := compiled(t, floatSumSource).Code
			require.Zero(t, shaderfeature.Missing(portable, 0))
			for _, kernel := range []*vkc.Kernel{r.kernel(floatSumSource), r.load(spirvtest.Bytes(portable))} {
				totals := []float32{0.5, 1}
				require.NoError(t, kernel.Run(r.ctx, vkc.Groups(100), vkc.InOut("totals", totals)))
				assert.Equal(t, []float32{0.5 - 100*2016, 1601}, totals)
			}
			offered := shaderfeature.Of(r.device.Adapter()).Has(native)
			require.False(t, offered && hidden != nil)
			assert.Equal(t, offered, shaderfeature.Missing(r.kernel(floatSumSource).Module().Code, 0) != 0, "whether the device's own are used")
		})
	}
}

// Contention takes these few passes over the loop limit of older lavapipes, for which saved code has no trap.
func TestASavedFloatSumIsWholeOrNaN(t *testing.T) {
	const source = `@group(0) @binding(0) var<storage, read_write> total: atomic<f32>;
@compute @workgroup_size(8) fn main() { for (var i = 0; i < 9000; i++) { atomicAdd(&total, 1); } }`
	r := sharedRig(t, unified)
	total := make([]float32, 1)
	require.NoError(t, r.load(spirvtest.Bytes(compiled(t, source).Code)).Run(r.ctx, once, vkc.Out("total", total)))
	if !math.IsNaN(float64(total[0])) || !strings.Contains(r.device.Adapter().Name, "llvmpipe") { // whatever type a profile gives it
		assert.Equal(t, float32(8*9000), total[0])
	}
}

const shortsSource = `enable wgpu_int16;
struct Sample { level: i16, count: u16 }
@group(0) @binding(0) var<storage> samples: array<Sample>;
@group(0) @binding(1) var<storage, read_write> products: array<i16>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
  products[id.x] = samples[id.x].level * i16(samples[id.x].count);
}`

func TestSixteenBitIntegersComeFromGoSlices(t *testing.T) {
	type sample struct {
		Level int16
		Count uint16
	}
	onEveryPath(t, func(r rig) {
		r.needs(shaderfeature.Int16 | shaderfeature.Storage16)
		kernel, samples := r.kernel(shortsSource), vkc.In("samples", []sample{{-3, 5}, {300, 300}, {2, 65535}})
		products := []int16{9, 9, 9, 9}
		require.NoError(r, kernel.Run(r.ctx, vkc.Threads(3), samples, vkc.Out("products", products[:3])))
		assert.Equal(r, []int16{-15, 90000 - 65536, -2, 9}, products)
		var mismatch *vkerr.LayoutError
		assert.ErrorAs(r, kernel.Run(r.ctx, once, samples, vkc.Out("products", make([]int32, 2))), &mismatch)
	})
}

func TestSixteenBitIntegersAreRefusedWhereTheDeviceLacksThem(t *testing.T) {
	r := ownRig(t, unified, []vksim.Layer{vksim.ChangeFeatures(vk.StructureTypePhysicalDevice16BitStorageFeatures,
		func(f *vk.PhysicalDevice16BitStorageFeatures) {
			f.StorageBuffer16BitAccess, f.UniformAndStorageBuffer16BitAccess = vk.False, vk.False
		})})
	_, err := r.device.Compile(shortsSource)
	require.ErrorIs(t, err, vkerr.ErrUnsupported)
	assert.ErrorContains(t, err, "storageBuffer16BitAccess")
}

func TestSubgroupSizeAttributeSetsTheWidth(t *testing.T) {
	const source = `enable subgroup_size_control;
override lanes: u32;
@group(0) @binding(0) var<storage, read_write> dst: array<vec2u>;
@compute @workgroup_size(2 * lanes) @subgroup_size(lanes) fn main(@builtin(subgroup_size) size: u32) { dst[0] = vec2(size, subgroupAdd(1u)); }`
	r := sharedRig(t, unified)
	r.needs(shaderfeature.SubgroupBasic | shaderfeature.SubgroupArithmetic)
	limits := r.device.Adapter().Limits
	if limits.MaxSubgroupSize == 0 {
		t.Skip("the device lacks subgroup size control")
	}
	for size := limits.MinSubgroupSize; size <= limits.MaxSubgroupSize; size *= 2 {
		got := make([][2]uint32, 1)
		require.NoError(t, r.kernel(source, vkc.WithConstant("lanes", float64(size))).Run(r.ctx, once, vkc.Out("dst", got)))
		assert.Equal(t, [2]uint32{size, size}, got[0])
	}
	_, err := r.device.Compile(source, vkc.WithConstant("lanes", float64(limits.MinSubgroupSize/2)))
	require.ErrorIs(t, err, vkerr.ErrUnsupported)
	assert.ErrorContains(t, err, fmt.Sprintf("from %d to %d", limits.MinSubgroupSize, limits.MaxSubgroupSize))
}
