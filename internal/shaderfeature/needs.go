package shaderfeature

import (
	"iter"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// capabilityNeeds follows Vulkan's table of SPIR-V capabilities. Each entry includes those that its capability implies.
var capabilityNeeds = map[spv.Capability]Set{
	spv.CapFloat16:                      Float16,
	spv.CapFloat64:                      Float64,
	spv.CapInt8:                         Int8,
	spv.CapInt16:                        Int16,
	spv.CapInt64:                        Int64,
	spv.CapInt64Atomics:                 Int64,
	spv.CapStorageBuffer16Bit:           Storage16,
	spv.CapUniformAndStorageBuffer16Bit: Storage16 | Uniform16,
	spv.CapStoragePushConstant16:        PushConstant16,
	spv.CapStorageBuffer8Bit:            Storage8,
	spv.CapUniformAndStorageBuffer8Bit:  Storage8 | Uniform8,
	spv.CapStoragePushConstant8:         PushConstant8,

	spv.CapGroupNonUniform:           SubgroupBasic,
	spv.CapGroupNonUniformVote:       SubgroupBasic | SubgroupVote,
	spv.CapGroupNonUniformArithmetic: SubgroupBasic | SubgroupArithmetic,
	spv.CapGroupNonUniformBallot:     SubgroupBasic | SubgroupBallot,
	spv.CapGroupNonUniformShuffle:    SubgroupBasic | SubgroupShuffle,
	spv.CapGroupNonUniformRelative:   SubgroupBasic | SubgroupShuffleRelative,
	spv.CapGroupNonUniformQuad:       SubgroupBasic | SubgroupQuad,
	spv.CapGroupNonUniformClustered:  SubgroupBasic | SubgroupClustered,
	spv.CapGroupNonUniformRotate:     SubgroupBasic | SubgroupRotate,

	spv.CapVariablePointersStorageBuffer:  VariablePointersStorageBuffer,
	spv.CapVariablePointers:               VariablePointersStorageBuffer | VariablePointers,
	spv.CapVulkanMemoryModel:              MemoryModel,
	spv.CapVulkanMemoryModelDeviceScope:   MemoryModelDeviceScope,
	spv.CapPhysicalStorageBufferAddresses: BufferAddresses,
	spv.CapDotProductInputAll:             IntegerDotProduct,
	spv.CapDotProductInput4x8Bit:          IntegerDotProduct | Int8,
	spv.CapDotProductInput4x8BitPacked:    IntegerDotProduct,
	spv.CapDotProduct:                     IntegerDotProduct,
	spv.CapCooperativeMatrix:              Matrices,
	spv.CapBFloat16Type:                   BFloat16,
	spv.CapBFloat16CooperativeMatrix:      Matrices | BFloat16 | BFloat16Matrices,

	// Every device has the other image capabilities. Whether it has a format is a question for each texture.
	spv.CapImageCubeArray:                 CubeArrays,
	spv.CapSampledCubeArray:               CubeArrays,
	spv.CapImageGatherExtended:            GatherOffsets,
	spv.CapStorageImageReadWithoutFormat:  ReadWithoutFormat,
	spv.CapStorageImageWriteWithoutFormat: WriteWithoutFormat,
	spv.CapInt64Image:                     ImageAtomics64,
}

// Missing gives the features that a module needs beyond those offered, but for SubgroupExtendedTypes, which has no
// capability and which spirv.Features has exactly. [MissingFloatModes] covers float controls.
func Missing(code []uint32, offered Set) Set {
	needs := atomicNeeds(code) | instructionNeeds(code) | layoutNeeds(code, offered)
	for capability := range capabilities(code) {
		needs |= capabilityNeeds[capability]
		if either, ok := atomicCapabilities[capability]; ok && (needs|offered)&(either.buffer|either.workgroup|either.image) == 0 {
			needs |= either.buffer
		}
	}
	return needs &^ offered
}

// instructionNeeds finds the features that have no capability of their own.
func instructionNeeds(code []uint32) (needs Set) {
	const withInitialiser, withClusterSize = 5, 7 // lengths in words
	for in := range spirvcode.All(code) {
		switch op := in.Op(); {
		case op == spv.OpVariable && len(in) == withInitialiser && in[3] == uint32(spv.Workgroup):
			needs |= ZeroedWorkgroupMemory
		case op == spv.OpGroupNonUniformRotateKHR && len(in) == withClusterSize:
			needs |= SubgroupRotateClustered
		}
	}
	return needs
}

// layoutNeeds spares a device that takes every layout the search.
func layoutNeeds(code []uint32, offered Set) Set {
	if offered.Has(ScalarBlockLayout) {
		return 0
	}
	switch spirvcode.LayoutOf(code) {
	case spirvcode.ScalarLayout:
		return ScalarBlockLayout
	case spirvcode.StandardUniformLayout:
		return StandardUniformLayout
	default:
		return 0
	}
}

func declares(code []uint32, wanted spv.Capability) bool {
	for capability := range capabilities(code) {
		if capability == wanted {
			return true
		}
	}
	return false
}

// UsesSubgroups reports whether a module has any subgroup operation or built-in value.
func UsesSubgroups(code []uint32) bool {
	for capability := range capabilities(code) {
		if capabilityNeeds[capability].Has(SubgroupBasic) {
			return true
		}
	}
	return false
}

// ReadsSubgroupSize reports whether a module asks how wide its subgroups are.
func ReadsSubgroupSize(code []uint32) bool {
	for _, builtIn := range spirvcode.Decorations(code, spv.DecorateBuiltIn) {
		if *builtIn == uint32(spv.SubgroupSize) {
			return true
		}
	}
	return false
}

func capabilities(code []uint32) iter.Seq[spv.Capability] {
	return func(yield func(spv.Capability) bool) {
		for in := range spirvcode.Globals(code) {
			if in.Op() == spv.OpCapability && !yield(spv.Capability(in.Word(1))) {
				return
			}
		}
	}
}
