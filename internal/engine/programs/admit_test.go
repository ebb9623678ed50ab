package programs

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// requireNeeds checks that a module is admitted with just these features, and refused by name without any one.
func requireNeeds(t *testing.T, module *spirv.Module, needs shaderfeature.Set) {
	t.Helper()
	offering := func(features shaderfeature.Set) error {
		adapter := &vk.Adapter{Limits: vk.Limits{
			MaxComputeWorkGroupSize: [3]uint32{1, 1, 1}, MaxComputeWorkGroupInvocations: 1, MaxComputeSharedMemorySize: 1024, MaxPushConstantsSize: 128,
		}}
		shaderfeature.SetFeatures(adapter, features)
		return checkFits(adapter, module, nil)
	}
	require.NoError(t, offering(needs))
	for feature := shaderfeature.Set(1); feature != 0; feature <<= 1 {
		if needs.Has(feature) {
			err := offering(^feature)
			require.ErrorIs(t, err, vkerr.ErrUnsupported, "without %v", feature)
			assert.ErrorContains(t, err, "("+feature.Names()[0]+")")
		}
	}
}

func TestWGSLNeedsOnlyTheFeaturesThatItUses(t *testing.T) {
	const source = `enable f16;
@group(0) @binding(0) var<storage, read_write> word: u32;
@group(0) @binding(1) var<storage, read_write> stored: f16;
@group(0) @binding(2) var<uniform> constant: f16;
@group(0) @binding(3) var<storage, read_write> total: atomic<u64>;
var<workgroup> shared_total: atomic<u64>;
@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) { %s; }`
	const f16, i64, basic = shaderfeature.Float16, shaderfeature.Int64, shaderfeature.SubgroupBasic
	for body, needs := range map[string]shaderfeature.Set{
		"word = i":                                     0,
		"word = u32(f16(word) * 1.5h)":                 f16,
		"stored *= 2h":                                 f16 | shaderfeature.Storage16,
		"word = u32(constant)":                         shaderfeature.F16,
		"word = u32(f64(word) * 1.5)":                  shaderfeature.Float64,
		"atomicAdd(&total, 1lu)":                       i64 | shaderfeature.BufferAtomics64,
		"atomicStore(&total, 1lu)":                     i64 | shaderfeature.BufferAtomics64,
		"word = u32(atomicAdd(&shared_total, 1lu))":    i64 | shaderfeature.WorkgroupAtomics64,
		"atomicMax(&total, atomicLoad(&shared_total))": i64 | shaderfeature.Atomics64,
		"word = subgroupAdd(word)":                     basic | shaderfeature.SubgroupArithmetic,
		"word = u32(subgroupAny(word > 1u))":           basic | shaderfeature.SubgroupVote,
		"word = subgroupBallot(word > 1u).x":           basic | shaderfeature.SubgroupBallot,
		"word = subgroupShuffleXor(word, 1u)":          basic | shaderfeature.SubgroupShuffle,
		"word = subgroupShuffleUp(word, 1u)":           basic | shaderfeature.SubgroupShuffleRelative,
		"word = quadSwapX(word)":                       basic | shaderfeature.SubgroupQuad,
		"word = u32(subgroupAdd(f16(word)))":           f16 | basic | shaderfeature.SubgroupArithmetic | shaderfeature.SubgroupExtendedTypes,
	} {
		t.Run(body, func(t *testing.T) {
			compiled, err := spirv.Compile(fmt.Sprintf(source, body), spirv.Options{})
			require.NoError(t, err)
			requireNeeds(t, compiled, needs)
			loaded, err := spirv.Load(spirvtest.Bytes(compiled.Code), "")
			require.NoError(t, err)
			requireNeeds(t, loaded, needs)
		})
	}
}

// declaring gives an empty kernel that declares a capability.
func declaring(t *testing.T, capability uint32) *spirv.Module {
	empty, err := spirv.Compile("@compute @workgroup_size(1) fn main() {}", spirv.Options{})
	require.NoError(t, err)
	code := slices.Insert(empty.Code, spirvcode.HeaderWords, spirvcode.New(spv.OpCapability, capability)...)
	module, err := spirv.Load(spirvtest.Bytes(code), "")
	require.NoError(t, err)
	spirvtest.Validate(t, module.Code)
	return module
}

func TestEachNarrowCapabilityNeedsItsOwnFeature(t *testing.T) {
	for capability, needs := range map[uint32]shaderfeature.Set{
		22: shaderfeature.Int16, 4433: shaderfeature.Storage16, 4434: shaderfeature.Storage16 | shaderfeature.Uniform16, 4435: shaderfeature.PushConstant16,
		39: shaderfeature.Int8, 4448: shaderfeature.Storage8, 4449: shaderfeature.Storage8 | shaderfeature.Uniform8, 4450: shaderfeature.PushConstant8,
	} {
		requireNeeds(t, declaring(t, capability), needs)
	}
}

func TestEachCapabilityOfOtherCompilersNeedsItsOwnFeature(t *testing.T) {
	const basic, dot = shaderfeature.SubgroupBasic, shaderfeature.IntegerDotProduct
	for capability, needs := range map[uint32]shaderfeature.Set{
		67: basic | shaderfeature.SubgroupClustered, 6026: basic | shaderfeature.SubgroupRotate,
		4441: shaderfeature.VariablePointersStorageBuffer, 4442: shaderfeature.VariablePointersStorageBuffer | shaderfeature.VariablePointers,
		5345: shaderfeature.MemoryModel, 5346: shaderfeature.MemoryModelDeviceScope, 5347: shaderfeature.BufferAddresses,
		6016: dot, 6017: dot | shaderfeature.Int8, 6018: dot, 6019: dot,
	} {
		code := append(make([]uint32, spirvcode.HeaderWords), spirvcode.New(spv.OpCapability, capability)...)
		requireNeeds(t, &spirv.Module{Code: code}, needs)
	}
}

func TestFloatControlsAreAdmittedByTheDevicesProperties(t *testing.T) {
	const flushToZero = 4465
	module := &spirv.Module{Code: append(make([]uint32, spirvcode.HeaderWords), spirvcode.New(spv.OpCapability, flushToZero)...)}
	err := checkFits(new(vk.Adapter), module, nil)
	require.ErrorIs(t, err, vkerr.ErrUnsupported)
	assert.ErrorContains(t, err, "DenormFlushToZero")
	flushing := new(vk.Adapter)
	shaderfeature.SetFloatModes(flushing, shaderfeature.FloatProperties{DenormFlushToZero: [3]bool{true}}.Modes())
	assert.NoError(t, checkFits(flushing, module, nil))
}

func TestARequiredSubgroupSizeMustSuitTheDevice(t *testing.T) {
	requiring := func(size uint32, workgroup ...uint32) *spirv.Module {
		return &spirv.Module{Code: spirvtest.WithString(make([]uint32, spirvcode.HeaderWords), shaderfeature.SubgroupSizeMark(size)), WorkgroupSize: [3]uint32(workgroup)}
	}
	adapter := &vk.Adapter{Limits: vk.Limits{MinSubgroupSize: 8, MaxSubgroupSize: 32, MaxComputeWorkgroupSubgroups: 16}}
	assert.NoError(t, checkSubgroupSize(adapter, requiring(8, 32, 2, 2)))
	assert.NoError(t, checkSubgroupSize(adapter, requiring(32, 512, 1, 1)))
	for _, size := range []uint32{4, 24, 64} {
		err := checkSubgroupSize(adapter, requiring(size, 192, 1, 1))
		require.ErrorIs(t, err, vkerr.ErrUnsupported)
		assert.ErrorContains(t, err, "from 8 to 32")
	}
	assert.ErrorContains(t, checkSubgroupSize(adapter, requiring(16, 8, 2, 1)), "not a multiple")

	var limit *vkerr.LimitError
	require.ErrorAs(t, checkSubgroupSize(adapter, requiring(8, 24, 2, 3)), &limit)
	assert.EqualValues(t, 18, limit.Need)

	err := checkSubgroupSize(new(vk.Adapter), requiring(8, 8, 1, 1))
	require.ErrorIs(t, err, vkerr.ErrUnsupported)
	assert.ErrorContains(t, err, "subgroupSizeControl")
}

func TestUnusedWideAtomicsNeedEitherFeature(t *testing.T) {
	const int64Atomics = 12
	code := declaring(t, int64Atomics).Code
	assert.Zero(t, shaderfeature.Missing(code, shaderfeature.Int64|shaderfeature.BufferAtomics64))
	assert.Zero(t, shaderfeature.Missing(code, shaderfeature.Int64|shaderfeature.WorkgroupAtomics64))
	assert.Equal(t, shaderfeature.BufferAtomics64, shaderfeature.Missing(code, shaderfeature.Int64))
}
