// Package spirvslots rewrites how a SPIR-V module is bound. It renumbers descriptor slots, so that any shader runs with
// one dense set, and turns a buffer into a texel buffer, for a device that has no binding left for it.
package spirvslots

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv"
)

// Flatten returns a copy of code in which the variables at order[i] are at set 0, binding i.
// Variables at other slots, which the entry point must not use, get bindings from len(order) up.
// The code must come from [spirv.Compile] or [spirv.Load].
func Flatten(code []uint32, order []spirv.Slot) []uint32 {
	flat := slices.Clone(code)
	groups := map[uint32]uint32{} // by variable
	for variable, group := range spirvcode.Decorations(flat, spv.DecorateDescriptorSet) {
		groups[variable], *group = *group, 0
	}
	positions := make(map[spirv.Slot]uint32, len(order))
	for i, slot := range slices.Backward(order) {
		positions[slot] = uint32(i)
	}
	spare := uint32(len(order))
	for variable, binding := range spirvcode.Decorations(flat, spv.DecorateBinding) {
		position, listed := positions[spirv.Slot{Group: groups[variable], Binding: *binding}]
		if !listed {
			position = spare
			spare++
		}
		*binding = position
	}
	return flat
}
