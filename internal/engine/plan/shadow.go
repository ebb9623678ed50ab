package plan

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/shadow"
	"github.com/vkcompute/vkcompute/vkerr"
)

const (
	// mostShadowWords stays below 2 GiB, from which some drivers misreport a binding's length.
	mostShadowWords = 1<<29 - 1

	// There should be a slot for each workgroup that the device runs at once. The largest GPUs run about 10,000, with
	// about 30 MiB of workgroup memory in all, and those that share the host's memory a tenth of that.
	leastSlots, mostSlots = 4, 1 << 14
	slotsBytes            = 256 << 20
	unifiedSlotsBytes     = 32 << 20
)

// addShadow gives a dispatch the shadow memory of its race checks, if it has any, and adds the operation that clears it.
// It is a temporary like any other, which all pieces of the grid share.
func (p *Planner) addShadow(d *dispatch, program *programs.Program, bound []use) (use, error) {
	layout := shadow.Open(program.Module.Shadow)
	if layout == nil {
		return use{}, nil
	}
	groups := uint64(math.MaxUint32)
	if !d.indirect {
		groups = min(d.groups[0]*d.groups[1], math.MaxUint32) * d.groups[2]
		if layout.MostGroups != 0 && groups > layout.MostGroups {
			return use{}, &vkerr.LimitError{Limit: "workgroups that this kernel's race checks can tell apart", Need: groups, Max: layout.MostGroups,
				Fix: "check a smaller grid"}
		}
	}
	most, fix := p.shadowLimit(program)
	records, perSlot := p.bufferRecordWords(layout, bound), shadow.LockWords+layout.SlotWords
	var slots uint64
	if layout.SlotWords > 0 {
		slots = p.countSlots(groups, most-min(most, records), perSlot)
	}
	words := records + slots*perSlot
	if words > most {
		return use{}, &vkerr.LimitError{Limit: "bytes of shadow memory for race checks", Need: words * align.Word, Max: most * align.Word, Fix: fix}
	}

	whole := p.deviceValue(words * align.Word)
	whole.write = true
	p.overwrites(whole) // each workgroup clears its own slot
	p.uses = append(p.uses, use{whole.value, 0, (records + slots*shadow.LockWords) * align.Word, true})
	p.add(operationClear, len(p.uses)-1)
	return whole, nil
}

// bufferRecordWords takes a texture for an array of the bound texels.
func (p *Planner) bufferRecordWords(layout *shadow.Layout, bound []use) (words uint64) {
	for _, buffer := range layout.Buffers {
		words += buffer.FixedWords
		if buffer.ElementWords != 0 {
			u := bound[buffer.Argument]
			if p.values[u.value].spec != 0 {
				u.size = p.packedBytes(u.value, &p.textures[buffer.Argument].part)
			}
			words += (u.size - buffer.Offset) / buffer.Stride * buffer.ElementWords
		}
	}
	return words
}

// countSlots goes past the words that there is room for only if too few slots fit.
func (p *Planner) countSlots(groups, room, perSlot uint64) uint64 {
	budget := uint64(slotsBytes)
	if p.limits.UnifiedMemory {
		budget = unifiedSlotsBytes
	}
	return min(groups, mostSlots, max(leastSlots, min(room, budget/align.Word)/perSlot))
}

// shadowLimit gives the most words that a program's shadow may have, and what to do about needing more.
func (p *Planner) shadowLimit(program *programs.Program) (words uint64, fix string) {
	limits := p.limits.Device
	words, fix = min(mostShadowWords, limits.MaxBufferSize/align.Word), "check with shorter buffers, or bind only the part that the kernel writes"
	for _, b := range program.Bindings {
		if b.Role == programs.RoleShadow && b.Kind.IsTexels() {
			return min(words, uint64(limits.MaxTexelBufferElements)), fix + ", or leave the checks a storage binding by merging two buffers"
		}
	}
	return min(words, uint64(limits.MaxStorageBufferRange)/align.Word), fix
}
