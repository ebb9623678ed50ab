package plan

import (
	"github.com/vkcompute/vkcompute/internal/align"
)

const (
	// scratchSpaceBytes is how large a scratch space grows by holding several values; a larger value has one to itself.
	scratchSpaceBytes = 16 << 20
	// inPlaceDispatches is how often kernels may stream through a value before a device copy of it is cheaper.
	inPlaceDispatches = 2
	// leastImageBytes is what even a tiny image is taken to cost, as it is a Vulkan object on pages of its own.
	leastImageBytes = 64 << 10
)

// place gives every value its memory: the arena if kernels can use it there cheaply and it fits, else scratch.
func (p *Planner) place() {
	p.dropSnapshots()
	p.placeTextures()
	// The sidecars and the print log come first, so that they always find room.
	if p.sidecars != noValue {
		p.plan.Spaces[Arena].Size = p.values[p.sidecars].size
	}
	if p.printLog != noValue {
		p.plan.printLog.at = p.extend(Arena, p.values[p.printLog].size)
	}
	// Inputs lie together, and so do the rest, so that neighbouring slices are copied as one.
	p.inScratch = p.inScratch[:0]
	for _, inputs := range [...]bool{true, false} {
		for id := range p.values {
			v := &p.values[id]
			if v.constants.Count > 0 {
				v.source = Part(p.plan.constants, v.constants)
			}
			if v.resident != nil {
				p.plan.Spaces[v.at.Space].written = v.lastWrite >= 0 || len(v.source) > 0
			} else if v.size > 0 && (v.sourceSize() > 0) == inputs && !p.placeInArena(v) {
				p.inScratch = append(p.inScratch, v.id)
			}
		}
	}
	p.placeInScratch()
}

func (p *Planner) placeInArena(v *value) (placed bool) {
	switch {
	case !p.suitsHostMemory(v):
	case v.id == p.sidecars:
		v.at, placed = Region{Arena, 0, v.size}, true
	case v.id == p.printLog:
		v.at, placed = p.plan.printLog.at, true
	default:
		v.at, placed = p.inArena(v.size)
	}
	return placed
}

// placeTextures gives each texture that lives for one job a scratch image, or that of its home.
func (p *Planner) placeTextures() {
	if len(p.specs) == 0 {
		return
	}
	p.inScratch = p.inScratch[:0]
	for id := range p.values {
		if v := &p.values[id]; v.spec != 0 && v.resident == nil {
			p.inScratch = append(p.inScratch, v.id)
		}
	}
	p.shareImages()
	for _, id := range p.inScratch {
		if v := &p.values[id]; v.home == id {
			p.plan.Images, v.at.Space = append(p.plan.Images, p.specOf(id).Image), int32(len(p.plan.Spaces))
			p.plan.Spaces = append(p.plan.Spaces, Space{Image: int32(len(p.plan.Images))})
			p.plan.ImageBytes += p.imageBytes(id)
		}
	}
	for _, id := range p.inScratch {
		v := &p.values[id]
		v.at = p.values[v.home].at
	}
}

// imageBytes estimates the memory of a texture's image.
func (p *Planner) imageBytes(id valueID) uint64 { return max(p.specOf(id).Bytes(), leastImageBytes) }

// placeInScratch lays out the values that have memory of their own, and then gives the others that of their homes.
func (p *Planner) placeInScratch() {
	for _, id := range p.inScratch {
		p.values[id].at.Size = p.values[id].size
	}
	p.shareScratch()
	filling := int32(Arena)
	for _, id := range p.inScratch {
		v := &p.values[id]
		if v.home != id {
			continue
		}
		if filling == Arena || align.Up(p.plan.Spaces[filling].Size, p.alignment)+v.at.Size > scratchSpaceBytes {
			filling = int32(len(p.plan.Spaces))
			p.plan.Spaces = append(p.plan.Spaces, Space{})
		}
		v.at = p.extend(filling, v.at.Size)
	}
	for _, id := range p.inScratch {
		v := &p.values[id]
		v.at = p.values[v.home].at.Part(0, v.size)
	}
}

func (p *Planner) suitsHostMemory(v *value) bool {
	switch {
	case v.placement != Automatic:
		return v.placement == InHostMemory
	case v.size > p.limits.StreamAbove && !p.limits.UnifiedMemory:
		return false
	}
	return p.limits.UnifiedMemory || !v.revisited && v.dispatches <= inPlaceDispatches
}

// inArena takes room in the arena, unless that would pass one job's share of the staging memory.
func (p *Planner) inArena(size uint64) (Region, bool) {
	if align.Up(p.plan.Spaces[Arena].Size, p.alignment)+size > p.limits.ArenaBytes {
		return Region{}, false
	}
	return p.extend(Arena, size), true
}

func (p *Planner) extend(id int32, size uint64) Region {
	s := &p.plan.Spaces[id]
	at := Region{id, align.Up(s.Size, p.alignment), size}
	s.Size = at.Offset + size
	return at
}

// dropSnapshots lets a read come straight from its buffer, where nothing can change it in between. That pays if the read
// is large, or takes all of a temporary, which is then no different from an output.
func (p *Planner) dropSnapshots() {
	for i := range p.results {
		r := &p.results[i]
		if r.copiedBy < 0 {
			continue
		}
		op := &p.operations[r.copiedBy]
		from := Part(p.uses, op.uses)[1]
		v := &p.values[from.value]
		isOutput := v.resident == nil && from.offset == 0 && align.Words(from.size) == v.size
		if v.lastWrite > r.copiedBy || !isOutput && (r.size <= p.limits.StreamAbove || v.resident != nil && p.purpose != ForRun) {
			continue
		}
		if isOutput && v.dispatches <= 1 {
			v.placement = Automatic
		}
		p.values[r.value].size = 0
		op.kind, r.use = operationDropped, from
	}
}
