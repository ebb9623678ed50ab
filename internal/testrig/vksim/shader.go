package vksim

import (
	"unsafe"

	"github.com/vkcompute/vkcompute/vk"
)

// shader is what the simulation reads from SPIR-V. It shares no code with the compiler that it checks.
type shader struct {
	workgroupSize  [3]uint32
	workgroupBytes uint64 // without padding, so never more than a driver would count
	// writes holds every buffer and image that it declares, and says whether it stores to it other than through a function's parameter.
	writes map[slot]bool
}

type slot struct{ set, binding uint32 }

const (
	spirvHeaderWords = 5

	opExecutionMode       = 16
	opTypeBool            = 20
	opTypeInt             = 21
	opTypeFloat           = 22
	opTypeVector          = 23
	opTypeMatrix          = 24
	opTypeImage           = 25
	opTypeArray           = 28
	opTypeStruct          = 30
	opTypePointer         = 32
	opConstant            = 43
	opVariable            = 59
	opImageTexelPointer   = 60
	opLoad                = 61
	opStore               = 62
	opAccessChain         = 65
	opInBoundsAccessChain = 66
	opDecorate            = 71
	opImageWrite          = 99
	opAtomicStore         = 228
	opAtomicExchange      = 229 // the first of the atomics that read and write
	opAtomicXor           = 242 // and the last
	opMatrixStore         = 4458

	modeLocalSize     = 17
	classWorkgroup    = 4
	decorationBinding = 33
	decorationSet     = 34
)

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
	for words = words[spirvHeaderWords:]; len(words) > 0; words = words[words[0]>>16:] {
		operands := words[1 : words[0]>>16]
		switch op := words[0] & 0xffff; op {
		case opDecorate:
			if at := slots[operands[0]]; operands[1] == decorationSet {
				slots[operands[0]] = slot{operands[2], at.binding}
			} else if operands[1] == decorationBinding {
				slots[operands[0]] = slot{at.set, operands[2]}
			}
		case opAccessChain, opInBoundsAccessChain, opImageTexelPointer:
			if at, ok := slots[operands[2]]; ok {
				slots[operands[1]] = at
			}
		case opLoad:
			if at, ok := slots[operands[2]]; ok && images[operands[0]] {
				slots[operands[1]] = at
			}
		case opTypeImage:
			images[operands[0]] = true
		case opStore, opAtomicStore, opMatrixStore, opImageWrite:
			store(operands[0])
		case opExecutionMode:
			if operands[1] == modeLocalSize {
				s.workgroupSize = [3]uint32(operands[2:])
			}
		case opConstant:
			constants[operands[1]] = uint64(operands[2])
		case opTypeBool:
			sizes[operands[0]] = 4
		case opTypeInt, opTypeFloat:
			sizes[operands[0]] = uint64(operands[1] / 8)
		case opTypeVector, opTypeMatrix:
			sizes[operands[0]] = sizes[operands[1]] * uint64(operands[2])
		case opTypeArray:
			sizes[operands[0]] = sizes[operands[1]] * constants[operands[2]]
		case opTypeStruct:
			for _, member := range operands[1:] {
				sizes[operands[0]] += sizes[member]
			}
		case opTypePointer:
			sizes[operands[0]] = sizes[operands[2]] // of what it points at
		case opVariable:
			if at, ok := slots[operands[1]]; ok && !s.writes[at] {
				s.writes[at] = false
			}
			if operands[2] == classWorkgroup {
				s.workgroupBytes += sizes[operands[0]]
			}
		default:
			if opAtomicExchange <= op && op <= opAtomicXor {
				store(operands[2])
			}
		}
	}
	return s
}

// HasOpcode reports whether a valid module holds an instruction of the given kind.
func HasOpcode(module *vk.ShaderModuleCreateInfo, opcode uint32) bool {
	for words := unsafe.Slice(module.PCode, module.CodeSize/4)[spirvHeaderWords:]; len(words) > 0; words = words[words[0]>>16:] {
		if words[0]&0xffff == opcode {
			return true
		}
	}
	return false
}
