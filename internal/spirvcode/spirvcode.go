// Package spirvcode walks the instructions of a SPIR-V binary, for the runtime's own checks and rewrites.
// The code must come from spirv.Compile or spirv.Load, which have checked its structure.
package spirvcode

import (
	"iter"
	"strings"

	"github.com/vkcompute/vkcompute/internal/spv"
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

// Instruction is a view of one instruction. Word 0 holds its length and opcode.
type Instruction []uint32

// New makes an instruction.
func New(op spv.Op, operands ...uint32) Instruction {
	return append(Instruction{uint32(1+len(operands))<<16 | uint32(op)}, operands...)
}

// Op gives the opcode, or 0 for a nil instruction.
func (in Instruction) Op() spv.Op { return spv.Op(in.Word(0)) }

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
			if in.Op() == spv.OpFunction || !yield(in) {
				return
			}
		}
	}
}

// Decorations yields the target and the operand of each decoration of one kind that has one operand.
func Decorations(code []uint32, kind spv.Decoration) iter.Seq2[uint32, *uint32] {
	return func(yield func(uint32, *uint32) bool) {
		for in := range Globals(code) {
			if in.Op() == spv.OpDecorate && len(in) == 4 && spv.Decoration(in[2]) == kind && !yield(in[1], &in[3]) {
				return
			}
		}
	}
}
