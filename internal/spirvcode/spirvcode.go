// Package spirvcode walks the instructions of a SPIR-V binary, for the runtime's own checks and rewrites.
// The code must come from spirv.Compile or spirv.Load, which have checked its structure.
package spirvcode

import (
	"iter"
	"strings"
)

// HeaderWords is the length of a module's header, whose word BoundWord is above every id.
const (
	HeaderWords = 5
	BoundWord   = 3
)

// HasMagic reports whether a file starts as SPIR-V does, in either byte order.
func HasMagic(file []byte) bool {
	start := string(file[:min(len(file), 4)])
	return start == "\x03\x02\x23\x07" || start == "\x07\x23\x02\x03"
}

// Op is an opcode.
type Op uint16

// The opcodes that the runtime knows.
const (
	OpName                    Op = 5
	OpString                  Op = 7
	OpLine                    Op = 8
	OpExtension               Op = 10
	OpExtInstImport           Op = 11
	OpExtInst                 Op = 12
	OpMemoryModel             Op = 14
	OpEntryPoint              Op = 15
	OpCapability              Op = 17
	OpTypeVoid                Op = 19
	OpTypeBool                Op = 20
	OpTypeInt                 Op = 21
	OpTypeFloat               Op = 22
	OpTypeVector              Op = 23
	OpTypeMatrix              Op = 24
	OpTypeImage               Op = 25
	OpTypeArray               Op = 28
	OpTypeRuntimeArray        Op = 29
	OpTypeStruct              Op = 30
	OpTypePointer             Op = 32
	OpTypeFunction            Op = 33
	OpTypeForwardPointer      Op = 39
	OpConstant                Op = 43
	OpFunction                Op = 54
	OpFunctionParameter       Op = 55
	OpFunctionEnd             Op = 56
	OpFunctionCall            Op = 57
	OpVariable                Op = 59
	OpImageTexelPointer       Op = 60
	OpLoad                    Op = 61
	OpStore                   Op = 62
	OpCopyMemory              Op = 63
	OpAccessChain             Op = 65
	OpInBoundsAccessChain     Op = 66
	OpArrayLength             Op = 68
	OpDecorate                Op = 71
	OpMemberDecorate          Op = 72
	OpCompositeConstruct      Op = 80
	OpCompositeExtract        Op = 81
	OpCopyObject              Op = 83
	OpImageFetch              Op = 95
	OpImageQuerySize          Op = 104
	OpUConvert                Op = 113
	OpFConvert                Op = 115
	OpBitcast                 Op = 124
	OpIAdd                    Op = 128
	OpISub                    Op = 130
	OpIMul                    Op = 132
	OpSelect                  Op = 169
	OpIEqual                  Op = 170
	OpULessThan               Op = 176
	OpULessThanEqual          Op = 178
	OpAtomicLoad              Op = 227
	OpAtomicStore             Op = 228
	OpAtomicIAdd              Op = 234
	OpAtomicXor               Op = 242
	OpPhi                     Op = 245
	OpSelectionMerge          Op = 247
	OpLabel                   Op = 248
	OpBranch                  Op = 249
	OpBranchConditional       Op = 250
	OpReturn                  Op = 253
	OpNoLine                  Op = 317
	OpTypeCooperativeMatrix   Op = 4456
	OpCooperativeMatrixStore  Op = 4458
	OpCooperativeMatrixMulAdd Op = 4459
	OpAtomicFMin              Op = 5614
	OpAtomicFMax              Op = 5615
	OpAtomicFAdd              Op = 6035
)

// Instruction is a view of one instruction. Word 0 holds its length and opcode.
type Instruction []uint32

// New makes an instruction.
func New(op Op, operands ...uint32) Instruction {
	return append(Instruction{uint32(1+len(operands))<<16 | uint32(op)}, operands...)
}

// Op gives the opcode, or 0 for a nil instruction.
func (in Instruction) Op() Op { return Op(in.Word(0)) }

// Word gives 0, which is no id, past the end.
func (in Instruction) Word(i int) uint32 {
	if i < len(in) {
		return in[i]
	}
	return 0
}

// Text gives the string that starts at word i.
func (in Instruction) Text(i int) string {
	var text strings.Builder
	for _, word := range in[min(i, len(in)):] {
		for range 4 {
			if byte(word) == 0 {
				return text.String()
			}
			text.WriteByte(byte(word))
			word >>= 8
		}
	}
	return text.String()
}

// AtomicPointer gives the position of an atomic operation's pointer, or 0 for any other instruction.
func (in Instruction) AtomicPointer() int {
	switch op := in.Op(); {
	case op == OpAtomicStore:
		return 1
	case OpAtomicLoad <= op && op <= OpAtomicXor, op == OpAtomicFMin, op == OpAtomicFMax, op == OpAtomicFAdd:
		return 3
	}
	return 0
}

// All yields a module's instructions, which share its memory.
func All(code []uint32) iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		for rest := code[min(HeaderWords, len(code)):]; len(rest) > 0; {
			length := int(rest[0] >> 16)
			if length == 0 || length > len(rest) || !yield(rest[:length:length]) {
				return
			}
			rest = rest[length:]
		}
	}
}

// Globals yields the instructions before the first function.
func Globals(code []uint32) iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		for in := range All(code) {
			if in.Op() == OpFunction || !yield(in) {
				return
			}
		}
	}
}

// Decorations yields the target and the operand of each decoration of one kind that has one operand.
func Decorations(code []uint32, kind uint32) iter.Seq2[uint32, *uint32] {
	return func(yield func(uint32, *uint32) bool) {
		for in := range Globals(code) {
			if in.Op() == OpDecorate && len(in) == 4 && in[2] == kind && !yield(in[1], &in[3]) {
				return
			}
		}
	}
}
