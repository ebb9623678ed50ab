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
	shared := int32(0)
	for id := range p.values {
		v := &p.values[id]
		if v.constants.count > 0 {
			v.source = part(p.plan.constants, v.constants)
		}
		inPlace := p.suitsHostMemory(v)
		switch {
		case v.resident != nil || v.size == 0:
			continue
		case valueID(id) == p.sidecars && inPlace:
			v.at = region{arenaSpace, 0, v.size}
			continue
		case inPlace:
			if at, ok := p.inArena(v.size); ok {
				v.at = at
				continue
			}
		}
		if shared == 0 || alignUp(p.plan.spaces[shared].size, p.e.alignment)+v.size > scratchSpaceBytes {
			shared = int32(len(p.plan.spaces))
			p.plan.spaces = append(p.plan.spaces, space{})
		}
		v.at = p.extend(shared, v.size)
	}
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
