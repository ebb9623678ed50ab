package shaderfeature

import (
	"iter"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
)

const (
	capabilityInt64Atomics = 12
	classWorkgroup         = 4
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
}

// Missing gives the features that a module needs beyond those offered, but for SubgroupExtendedTypes, which has no
// capability and which spirv.Features has exactly.
func Missing(code []uint32, offered Set) Set {
	var needs Set
	for capability := range capabilities(code) {
		needs |= capabilityNeeds[capability]
		if capability != capabilityInt64Atomics {
			continue
		}
		used := wideAtomics(code)
		if used == 0 && offered&Atomics64 == 0 { // either feature allows the bare capability
			used = BufferAtomics64
		}
		needs |= used
	}
	return needs &^ offered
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

// wideAtomics finds in which memory a module has 64-bit atomics.
func wideAtomics(code []uint32) (used Set) {
	integers := map[uint32]bool{}
	// What an atomic operation would need, by the id of a pointer to a 64-bit integer and of such a pointer's type.
	pointers, pointerTypes := map[uint32]Set{}, map[uint32]Set{}
	for in := range spirvcode.All(code) {
		switch op := in.Op(); {
		case op == spirvcode.OpTypeInt:
			integers[in.Word(1)] = in.Word(2) == 64
		case op == spirvcode.OpTypePointer && integers[in.Word(3)] && in.Word(2) == classWorkgroup:
			pointerTypes[in.Word(1)] = WorkgroupAtomics64
		case op == spirvcode.OpTypePointer && integers[in.Word(3)]:
			pointerTypes[in.Word(1)] = BufferAtomics64
		case in.AtomicPointer() != 0:
			used |= pointers[in.Word(in.AtomicPointer())]
		case pointerTypes[in.Word(1)] != 0: // a result's type comes just before its id
			pointers[in.Word(2)] = pointerTypes[in.Word(1)]
		}
	}
	return used
}
