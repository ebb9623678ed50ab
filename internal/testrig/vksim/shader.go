package vksim

import (
	"unsafe"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/vk"
)

// shader is what the simulation reads from SPIR-V. It uses none of the compiler's reflection, which it checks.
type shader struct {
	workgroupSize  [3]uint32
	workgroupBytes uint64 // without padding, so never more than a driver would count
	// writes holds every buffer and image that it declares, and says whether it stores to it other than through a function's parameter.
	writes map[slot]bool
}

type slot struct{ set, binding uint32 }

// inspectShader needs a valid module.
func inspectShader(words []uint32) shader {
	s := shader{writes: map[slot]bool{}}
	slots := map[uint32]slot{}  // of variables, of pointers into them, and of loaded images
	images := map[uint32]bool{} // types
	store := func(pointer uint32) {
		if at, ok := slots[pointer]; ok {
			s.writes[at] = true
		}
	}
	sizes, constants := map[uint32]uint64{}, map[uint32]uint64{}
	for in := range spirvcode.All(words) {
		operands := in[1:]
		switch op := in.Op(); op {
		case spv.OpDecorate:
			if at, kind := slots[operands[0]], spv.Decoration(operands[1]); kind == spv.DecorateDescriptorSet {
				slots[operands[0]] = slot{operands[2], at.binding}
			} else if kind == spv.DecorateBinding {
				slots[operands[0]] = slot{at.set, operands[2]}
			}
		case spv.OpAccessChain, spv.OpInBoundsAccessChain, spv.OpImageTexelPointer:
			if at, ok := slots[operands[2]]; ok {
				slots[operands[1]] = at
			}
		case spv.OpLoad:
			if at, ok := slots[operands[2]]; ok && images[operands[0]] {
				slots[operands[1]] = at
			}
		case spv.OpTypeImage:
			images[operands[0]] = true
		case spv.OpStore, spv.OpAtomicStore, spv.OpCooperativeMatrixStoreKHR, spv.OpImageWrite:
			store(operands[0])
		case spv.OpExecutionMode:
			if operands[1] == spv.ModeLocalSize {
				s.workgroupSize = [3]uint32(operands[2:])
			}
		case spv.OpConstant:
			constants[operands[1]] = uint64(operands[2])
		case spv.OpTypeBool:
			sizes[operands[0]] = 4
		case spv.OpTypeInt, spv.OpTypeFloat:
			sizes[operands[0]] = uint64(operands[1] / 8)
		case spv.OpTypeVector, spv.OpTypeMatrix:
			sizes[operands[0]] = sizes[operands[1]] * uint64(operands[2])
		case spv.OpTypeArray:
			sizes[operands[0]] = sizes[operands[1]] * constants[operands[2]]
		case spv.OpTypeStruct:
			for _, member := range operands[1:] {
				sizes[operands[0]] += sizes[member]
			}
		case spv.OpTypePointer:
			sizes[operands[0]] = sizes[operands[2]] // of what it points at
		case spv.OpVariable:
			if at, ok := slots[operands[1]]; ok && !s.writes[at] {
				s.writes[at] = false
			}
			if spv.StorageClass(operands[2]) == spv.Workgroup {
				s.workgroupBytes += sizes[operands[0]]
			}
		default:
			if op.IsAtomic() && op != spv.OpAtomicLoad {
				store(operands[2])
			}
		}
	}
	return s
}

// HasOpcode reports whether a valid module holds an instruction of the given kind.
func HasOpcode(module *vk.ShaderModuleCreateInfo, opcode spv.Op) bool {
	for in := range spirvcode.All(unsafe.Slice(module.PCode, module.CodeSize/4)) {
		if in.Op() == opcode {
			return true
		}
	}
	return false
}
