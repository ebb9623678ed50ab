package engine

import "github.com/vkcompute/vkcompute/internal/hazard"

// maxTimestamps is the size of a frame's query pool.
const maxTimestamps = 64

// emit writes the commands. All initial contents come first and all readback last, so that independent steps share
// their barriers.
func (p *planner) emit() {
	p.tracker = hazard.Tracker{}
	for id := range p.values {
		if v := &p.values[id]; v.size > 0 {
			p.initialise(v)
		}
	}
	steps := len(p.operations) - p.backups
	for i := range p.operations[steps:] {
		p.emitOperation(&p.operations[steps+i])
	}
	for i := range p.operations[:steps] {
		p.emitOperation(&p.operations[i])
	}
	if p.plan.timestamps%2 == 1 {
		p.emitTimestamp()
	}
	p.emitReadback()
}

// initialise arranges a value's source and zeros.
func (p *planner) initialise(v *value) {
	if v.at.space == arenaSpace {
		from := v.overwritten
		p.plan.fills = appendPadded(p.plan.fills, v.at.part(from, v.size-from), v.source, v.sourceAt)
		return
	}
	// [from, to) are the words that the source reaches, or else those that need no zeros.
	from, to := uint64(0), v.overwritten
	if len(v.source) > 0 {
		from, to = alignDown(v.sourceAt, wordBytes), alignUp(v.sourceAt+uint64(len(v.source)), wordBytes)
		staged, ok := region{}, false
		if to-from <= p.e.Tuning.StreamAbove {
			staged, ok = p.inArena(to - from)
		}
		if ok {
			p.plan.fills = appendPadded(p.plan.fills, staged, v.source, v.sourceAt-from)
			p.access(v, hazard.Transfer, from, to-from, true)
			p.emitCopy(v.at.part(from, to-from), staged)
		} else {
			p.plan.streamsIn = appendPadded(p.plan.streamsIn, v.at.part(from, to-from), v.source, v.sourceAt-from)
		}
	}
	if v.resident == nil {
		p.emitFill(v, 0, from)
		p.emitFill(v, to, v.size-to)
	}
}

// appendPadded fills a region with zeros, but for source at an offset in it.
func appendPadded(moves []move, to region, source []byte, offset uint64) []move {
	if len(source) == 0 {
		offset = 0
	}
	end := offset + uint64(len(source))
	if offset > 0 {
		moves = append(moves, move{region: to.part(0, offset)})
	}
	if len(source) > 0 {
		moves = append(moves, move{to.part(offset, end-offset), source})
	}
	if end < to.size {
		moves = append(moves, move{region: to.part(end, to.size-end)})
	}
	return moves
}

func (p *planner) emitFill(v *value, offset, size uint64) {
	if size > 0 {
		p.access(v, hazard.Transfer, offset, size, true)
		p.emitCommand(commandFill).to = v.at.part(offset, size)
	}
}

func (p *planner) emitOperation(op *operation) {
	if op.kind == operationDropped {
		return
	}
	// Device time is the sum over runs of the caller's kernels. The last pair of timestamps takes in all that follows.
	timing := p.plan.timestamps%2 == 1
	if timing && !op.timed && p.plan.timestamps < maxTimestamps-1 {
		p.emitTimestamp()
	}

	uses := part(p.uses, op.uses)
	if op.kind == operationClear {
		p.emitFill(&p.values[uses[0].value], uses[0].offset, uses[0].size)
		return
	}
	p.order(op, uses)
	if op.kind == operationCopy {
		p.emitCopy(p.regionOf(uses[0]), p.regionOf(uses[1]))
		return
	}
	if !timing && op.timed && p.work.Timed && p.e.adapter.Features.Timestamps {
		p.emitTimestamp()
	}
	p.plan.dispatches++
	p.plan.widestGrid = max(p.plan.widestGrid, uint64(op.groups[0])*uint64(op.groups[1])*uint64(op.groups[2]))
	c := p.emitCommand(commandDispatch)
	c.groups, c.push, c.pipeline = op.groups, op.push, op.pipeline
	if last := len(uses) - 1; op.kind == operationDispatchIndirect {
		c.kind, c.from, uses = commandDispatchIndirect, p.regionOf(uses[last]), uses[:last]
	}
	first := len(p.plan.bindings)
	for _, u := range uses {
		p.plan.bindings = append(p.plan.bindings, p.regionOf(u))
	}
	c.bindings = spanFrom(p.plan.bindings, first)
}

func (p *planner) emitCommand(kind commandKind) *command {
	c := appendBlank(&p.plan.commands)
	c.kind = kind
	return c
}

func (p *planner) emitCopy(to, from region) {
	c := p.emitCommand(commandCopy)
	c.to, c.from = to, from
}

func (p *planner) emitTimestamp() {
	p.emitCommand(commandTimestamp)
	p.plan.timestamps++
}

func (p *planner) regionOf(u use) region { return p.values[u.value].at.part(u.offset, u.size) }

// emitReadback brings results and sidecars into the arena, or leaves large results to be streamed.
func (p *planner) emitReadback() {
	if p.sidecars != noValue {
		if v := &p.values[p.sidecars]; v.at.space != arenaSpace {
			p.copyToArena(region{arenaSpace, 0, v.size}, use{value: p.sidecars, size: v.size})
		}
	}
	visitable := p.purpose == forStart || p.purpose == forStartAll
	for i := range p.results {
		r := &p.results[i]
		at := p.regionOf(r.use)
		if r.size == 0 {
			at = region{}
		} else if at.space != arenaSpace {
			staged, ok := region{}, false
			if visitable || r.size <= p.e.Tuning.StreamAbove {
				staged, ok = p.inArena(r.size)
			}
			if ok {
				p.copyToArena(staged, r.use)
				at = staged
			} else {
				p.plan.streamedOut += r.size
			}
		}
		out := appendBlank(&p.plan.outputs)
		out.region, out.into = at, r.into
	}
}

func (p *planner) copyToArena(to region, from use) {
	p.access(&p.values[from.value], hazard.Transfer, from.offset, from.size, false)
	p.emitCopy(to, p.regionOf(from))
	p.plan.hostAwaits |= hazard.Transfer.Set()
}

// order emits the barriers that an operation needs, and then notes its accesses.
func (p *planner) order(op *operation, uses []use) {
	var wait [hazard.StageCount]hazard.Stages
	for i, u := range uses {
		stage := op.stageOf(i)
		wait[stage] |= p.tracker.Conflicts(&p.histories[u.value], stage, accessOf(u.offset, u.size, u.write))
	}
	for stage := range hazard.StageCount {
		if wait[stage] != 0 {
			p.emitBarrier(wait[stage], stage)
		}
	}
	for i, u := range uses {
		p.note(&p.values[u.value], op.stageOf(i), accessOf(u.offset, u.size, u.write))
	}
}

// stageOf gives the stage at which an operation makes one of its uses.
func (op *operation) stageOf(use int) hazard.Stage {
	switch {
	case op.pipeline == nil:
		return hazard.Transfer
	case use == len(op.pipeline.bindings):
		return hazard.Indirect
	}
	return resourceKinds[op.pipeline.bindings[use].kind].stage
}

// access is order for one range.
func (p *planner) access(v *value, stage hazard.Stage, offset, size uint64, write bool) {
	access := accessOf(offset, size, write)
	p.emitBarrier(p.tracker.Conflicts(&p.histories[v.id], stage, access), stage)
	p.note(v, stage, access)
}

func accessOf(offset, size uint64, write bool) hazard.Access {
	return hazard.Access{Start: offset, End: offset + size, Write: write}
}

func (p *planner) emitBarrier(wait hazard.Stages, before hazard.Stage) {
	if wait != 0 {
		p.tracker.Barrier(wait, before)
		c := p.emitCommand(commandBarrier)
		c.waitFor, c.before = wait, before
	}
}

func (p *planner) note(v *value, stage hazard.Stage, access hazard.Access) {
	p.tracker.Note(&p.histories[v.id], stage, access)
	if access.Write && (v.at.space == arenaSpace || v.resident != nil && v.resident.isMapped()) {
		p.plan.hostAwaits |= stage.Set()
	}
}
