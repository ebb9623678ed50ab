package engine

const (
	// scratchSpaceBytes is how large a scratch space grows by sharing; a larger value has one to itself.
	scratchSpaceBytes = 16 << 20
	// inPlaceDispatches is how often kernels may stream through a value before a device copy of it is cheaper.
	inPlaceDispatches = 2
)

// place gives every value its memory: the arena if kernels can use it there cheaply and it fits, else scratch.
func (p *planner) place() {
	p.dropSnapshots()
	// The sidecars come first, so that they always find room.
	if p.sidecars != noValue {
		p.plan.spaces[arenaSpace].size = p.values[p.sidecars].size
	}
	// Inputs lie together, and so do the rest, so that neighbouring slices are copied as one.
	p.sharedScratch = arenaSpace
	for _, inputs := range [...]bool{true, false} {
		for id := range p.values {
			v := &p.values[id]
			if v.constants.count > 0 {
				v.source = part(p.plan.constants, v.constants)
			}
			if v.resident == nil && v.size > 0 && (len(v.source) > 0) == inputs {
				v.at = p.memoryFor(v)
			}
		}
	}
}

func (p *planner) memoryFor(v *value) region {
	if p.suitsHostMemory(v) {
		if v.id == p.sidecars {
			return region{arenaSpace, 0, v.size}
		}
		if at, ok := p.inArena(v.size); ok {
			return at
		}
	}
	if p.sharedScratch == arenaSpace || alignUp(p.plan.spaces[p.sharedScratch].size, p.e.alignment)+v.size > scratchSpaceBytes {
		p.sharedScratch = int32(len(p.plan.spaces))
		p.plan.spaces = append(p.plan.spaces, space{})
	}
	return p.extend(p.sharedScratch, v.size)
}

func (p *planner) suitsHostMemory(v *value) bool {
	switch {
	case v.placement != Automatic:
		return v.placement == InHostMemory
	case v.size > p.e.Tuning.StreamAbove && !p.e.Tuning.UnifiedMemory:
		return false
	}
	return p.e.Tuning.UnifiedMemory || !v.revisited && v.dispatches <= inPlaceDispatches
}

// inArena takes room in the arena, unless that would pass one launch's share of the staging memory.
func (p *planner) inArena(size uint64) (region, bool) {
	if alignUp(p.plan.spaces[arenaSpace].size, p.e.alignment)+size > p.e.arenaLimit {
		return region{}, false
	}
	return p.extend(arenaSpace, size), true
}

func (p *planner) extend(id int32, size uint64) region {
	s := &p.plan.spaces[id]
	at := region{id, alignUp(s.size, p.e.alignment), size}
	s.size = at.offset + size
	return at
}

// dropSnapshots lets a large read come straight from its buffer, where nothing can change it in between.
func (p *planner) dropSnapshots() {
	for i := range p.results {
		r := &p.results[i]
		if r.copiedBy < 0 || r.size <= p.e.Tuning.StreamAbove {
			continue
		}
		op := &p.operations[r.copiedBy]
		from := part(p.uses, op.uses)[1]
		if v := &p.values[from.value]; v.lastWrite < r.copiedBy && (v.resident == nil || p.purpose == forRun) {
			p.values[r.value].size = 0
			op.kind, r.use = operationDropped, from
		}
	}
}
