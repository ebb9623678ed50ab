package shaderfeature

import (
	"iter"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
)

const (
	opRotate spirvcode.Op = 4431

	capabilityInt64Atomics = 12
	capabilityAddresses    = 5347
	capabilityRotate       = 6026
	classWorkgroup         = 4
	classImage             = 11
	decorationBuiltIn      = 11
	builtInSubgroupSize    = 36
)

// capabilityNeeds follows Vulkan's table of SPIR-V capabilities. Each entry includes those that its capability implies.
var capabilityNeeds = map[uint32]Set{
	9: Float16, 10: Float64, 39: Int8, 22: Int16, 11: Int64, capabilityInt64Atomics: Int64,
	4433: Storage16, 4434: Storage16 | Uniform16, 4435: PushConstant16,
	4448: Storage8, 4449: Storage8 | Uniform8, 4450: PushConstant8,
	61: SubgroupBasic, 62: SubgroupBasic | SubgroupVote, 63: SubgroupBasic | SubgroupArithmetic, 64: SubgroupBasic | SubgroupBallot,
	65: SubgroupBasic | SubgroupShuffle, 66: SubgroupBasic | SubgroupShuffleRelative, 68: SubgroupBasic | SubgroupQuad,
	67: SubgroupBasic | SubgroupClustered, capabilityRotate: SubgroupBasic | SubgroupRotate,
	4441: VariablePointersStorageBuffer, 4442: VariablePointersStorageBuffer | VariablePointers,
	5345: MemoryModel, 5346: MemoryModelDeviceScope, capabilityAddresses: BufferAddresses,
	6016: IntegerDotProduct, 6017: IntegerDotProduct | Int8, 6018: IntegerDotProduct, 6019: IntegerDotProduct,
	6022: Matrices, 5116: BFloat16, 5118: Matrices | BFloat16 | BFloat16Matrices,
	// Every device has the other image capabilities. Whether it has a format is a question for each texture.
	34: CubeArrays, 45: CubeArrays, 25: GatherOffsets, 55: ReadWithoutFormat, 56: WriteWithoutFormat, 5016: ImageAtomics64,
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
		case op == spirvcode.OpVariable && len(in) == withInitialiser && in[3] == classWorkgroup:
			needs |= ZeroedWorkgroupMemory
		case op == opRotate && len(in) == withClusterSize:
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

func declares(code []uint32, wanted uint32) bool {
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
	for _, builtIn := range spirvcode.Decorations(code, decorationBuiltIn) {
		if *builtIn == builtInSubgroupSize {
			return true
		}
	}
	return false
}

func capabilities(code []uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for in := range spirvcode.Globals(code) {
			if in.Op() == spirvcode.OpCapability && !yield(in.Word(1)) {
				return
			}
		}
	}
}
