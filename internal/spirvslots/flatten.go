// Package spirvslots renumbers the descriptor slots of a SPIR-V module, so that any shader runs with one dense set.
package spirvslots

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv"
)

const (
	headerWords             = 5
	opFunction              = 54
	opDecorate              = 71
	decorationBinding       = 33
	decorationDescriptorSet = 34
)

// Flatten returns a copy of code in which the variables at order[i] are at set 0, binding i.
// Variables at other slots, which the entry point must not use, get bindings from len(order) up.
// The code must come from [spirv.Compile] or [spirv.Load].
func Flatten(code []uint32, order []spirv.Slot) []uint32 {
	flat := slices.Clone(code)
	groups := map[uint32]uint32{} // by variable
	decorations(flat, decorationDescriptorSet, func(variable uint32, group *uint32) {
		groups[variable], *group = *group, 0
	})
	positions := make(map[spirv.Slot]uint32, len(order))
	for i, slot := range slices.Backward(order) {
		positions[slot] = uint32(i)
	}
	spare := uint32(len(order))
	decorations(flat, decorationBinding, func(variable uint32, binding *uint32) {
		position, listed := positions[spirv.Slot{Group: groups[variable], Binding: *binding}]
		if !listed {
			position = spare
			spare++
		}
		*binding = position
	})
	return flat
}

// decorations visits the operand of each OpDecorate of one kind.
func decorations(code []uint32, kind uint32, visit func(target uint32, operand *uint32)) {
	for at := headerWords; at < len(code); {
		opcode, length := code[at]&0xffff, int(code[at]>>16)
		if opcode == opFunction || length == 0 || at+length > len(code) {
			return
		}
		if opcode == opDecorate && length == 4 && code[at+2] == kind {
			visit(code[at+1], &code[at+3])
		}
		at += length
	}
}
