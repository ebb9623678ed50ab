package shaderfeature

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
)

// fragment holds just the instructions that decide a need, and so is no valid module.
func fragment(instructions ...spirvcode.Instruction) []uint32 {
	return append(make([]uint32, spirvcode.HeaderWords), slices.Concat(instructions...)...)
}

func capability(number spv.Capability) spirvcode.Instruction {
	return spirvcode.New(spv.OpCapability, uint32(number))
}

// accessing applies an operation to a float of some width, in some storage class.
func accessing(op spv.Op, bits, class uint32) spirvcode.Instruction {
	const float, pointerType, pointer, result, other = 1, 2, 3, 4, 5
	access := spirvcode.New(op, float, result, pointer, other, other, other)
	if op == spv.OpAtomicStore || op == spv.OpStore || op == spv.OpCopyMemory {
		access = spirvcode.New(op, pointer, other, other, other)
	} else if op == spv.OpExtInst {
		access = spirvcode.New(op, float, result, other, uint32(spv.Modf), other, pointer)
	}
	return slices.Concat(spirvcode.New(spv.OpTypeFloat, float, bits), spirvcode.New(spv.OpTypePointer, pointerType, class, float),
		spirvcode.New(spv.OpAccessChain, pointerType, pointer, other), access)
}

func TestEveryFeatureHasOneName(t *testing.T) {
	names := (^Set(0)).Names()
	for i, d := range descriptions {
		assert.Equal(t, Set(1)<<i, d.feature, d.name)
	}
	assert.Equal(t, ImageFloat32AtomicMinMax, descriptions[len(descriptions)-1].feature)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(names))), len(names))
}

func TestFloatAtomicsNeedTheFeatureOfTheirKindWidthAndMemory(t *testing.T) {
	for op, kind := range map[spv.Op]string{
		spv.OpAtomicLoad: "Atomics", spv.OpAtomicStore: "Atomics", spv.OpAtomicExchange: "Atomics",
		spv.OpAtomicFAddEXT: "AtomicAdd", spv.OpAtomicFMinEXT: "AtomicMinMax", spv.OpAtomicFMaxEXT: "AtomicMinMax",
	} {
		for class, memory := range map[uint32]string{uint32(spv.StorageBuffer): "Buffer", uint32(spv.PhysicalStorageBuffer): "Buffer", uint32(spv.Workgroup): "Shared"} {
			for _, bits := range floatWidths {
				assert.Equal(t, []string{fmt.Sprintf("shader%sFloat%d%s", memory, bits, kind)}, Missing(fragment(accessing(op, bits, class)), 0).Names())
			}
		}
	}
	assert.Zero(t, Missing(fragment(accessing(spv.OpStore, 32, uint32(spv.StorageBuffer))), 0))

	const float32Add = spv.CapAtomicFloat32Add
	inWorkgroup := fragment(capability(float32Add), accessing(spv.OpAtomicFAddEXT, 32, uint32(spv.Workgroup)))
	assert.Equal(t, WorkgroupFloat32AtomicAdd, Missing(inWorkgroup, 0))
	assert.Equal(t, WorkgroupFloat32AtomicAdd, Missing(inWorkgroup, BufferFloat32AtomicAdd))
	assert.Zero(t, Missing(fragment(capability(float32Add)), WorkgroupFloat32AtomicAdd))
	assert.Equal(t, BufferFloat32AtomicAdd, Missing(fragment(capability(float32Add)), 0))
}

func TestImagesNeedOnlyWhatSomeDevicesLack(t *testing.T) {
	assert.Zero(t, Missing(fragment(capability(spv.CapSampled1D), capability(spv.CapImage1D), capability(spv.CapStorageImageExtendedFormats), capability(spv.CapImageQuery)), 0))
	for number, name := range map[spv.Capability]string{
		25: "shaderImageGatherExtended", 34: "imageCubeArray", 45: "imageCubeArray", 5016: "shaderImageInt64Atomics",
		55: "shaderStorageImageReadWithoutFormat", 56: "shaderStorageImageWriteWithoutFormat",
	} {
		assert.Equal(t, []string{name}, Missing(fragment(capability(number)), 0).Names())
	}
	const float32Add = spv.CapAtomicFloat32Add
	assert.Equal(t, ImageFloat32AtomicAdd, Missing(fragment(capability(float32Add), accessing(spv.OpAtomicFAddEXT, 32, uint32(spv.ImageTexel))), 0))
}

func TestSomeNeedsHaveNoCapability(t *testing.T) {
	for needs, in := range map[Set]spirvcode.Instruction{
		ZeroedWorkgroupMemory:   spirvcode.New(spv.OpVariable, 1, 2, uint32(spv.Workgroup), 3),
		SubgroupRotateClustered: spirvcode.New(spv.OpGroupNonUniformRotateKHR, 1, 2, 3, 4, 5, 6),
	} {
		assert.Equal(t, needs, Missing(fragment(in), 0))
		assert.Zero(t, Missing(fragment(spirvcode.New(in.Op(), in[1:len(in)-1]...)), 0), "%v, less its last word", needs)
	}
}

func TestFloatModesAreComparedOneByOne(t *testing.T) {
	mode := func(which, bits uint32) spirvcode.Instruction {
		return spirvcode.New(spv.OpExecutionMode, 1, firstFloatMode+which, bits)
	}
	all, only32 := [3]bool{true, true, true}, [3]bool{false, true, false}
	some := FloatProperties{DenormPreserve: only32, RoundingModeRTE: all}.Modes()
	assert.Equal(t, []string{"shaderDenormPreserveFloat32", "shaderRoundingModeRTEFloat16", "shaderRoundingModeRTEFloat32", "shaderRoundingModeRTEFloat64"}, some.Names())
	assert.Empty(t, MissingFloatModes(fragment(capability(4464), mode(denormPreserve, 32), capability(4467)), some))
	assert.Equal(t, "denormals kept in f16 (shaderDenormPreserveFloat16) and rounding towards zero in f64 (shaderRoundingModeRTZFloat64)",
		MissingFloatModes(fragment(mode(denormPreserve, 16), mode(roundingModeRTZ, 64)), some))
	assert.Equal(t, "rounding towards zero (the capability RoundingModeRTZ)", MissingFloatModes(fragment(capability(4468)), some))

	tied := FloatProperties{all, all, all, all, all, [3]bool{true, false, true}, all}.Modes()
	assert.Empty(t, MissingFloatModes(fragment(mode(denormPreserve, 16), mode(denormFlushToZero, 32), mode(roundingModeRTE, 16)), tied))
	assert.Contains(t, MissingFloatModes(fragment(mode(denormPreserve, 16), mode(denormFlushToZero, 64)), tied), "denormBehaviorIndependence")
	assert.Contains(t, MissingFloatModes(fragment(mode(roundingModeRTE, 16), mode(roundingModeRTZ, 32)), tied), "roundingModeIndependence")
}

func TestAddressUseIsWhatTheCodeDoes(t *testing.T) {
	for op, stores := range map[spv.Op]bool{
		spv.OpLoad: false, spv.OpAtomicLoad: false,
		spv.OpStore: true, spv.OpCopyMemory: true, spv.OpAtomicStore: true, spv.OpAtomicFAddEXT: true,
		spv.OpExtInst: true,
	} {
		assert.Equal(t, AddressUse{true, stores}, AddressUseOf(fragment(capability(spv.CapPhysicalStorageBufferAddresses), accessing(op, 32, uint32(spv.PhysicalStorageBuffer)))), op)
		assert.Zero(t, AddressUseOf(fragment(capability(spv.CapPhysicalStorageBufferAddresses), accessing(op, 32, uint32(spv.StorageBuffer)))), op)
	}
}

func TestOnlyAWellFormedMarkRequiresASubgroupSize(t *testing.T) {
	for text, size := range map[string]uint32{
		SubgroupSizeMark(32): 32, "vkcompute.subgroup_size 128": 128,
		"vkcompute.subgroup_size -8": 0, "vkcompute.subgroup_size 4294967304": 0, "vkcompute.subgroup_size": 0, "32": 0, "": 0,
	} {
		assert.Equal(t, size, RequiredSubgroupSize(spirvtest.WithString(fragment(), text)), text)
	}
}
