package plan

import (
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/internal/hazard"
)

// MaxTimestamps is the most that timed work takes.
const MaxTimestamps = 64

// emit writes the commands. All initial contents come first and all readback last, so that independent steps share
// their barriers.
func (p *Planner) emit() {
	p.tracker = hazard.Tracker{}
	p.emitBirths()
	for id := range p.values {
		if v := &p.values[id]; v.size > 0 && !v.unset {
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
	if p.plan.Timestamps%2 == 1 {
		p.emitTimestamp()
	}
	p.emitReadback()
}

// initialise arranges a value's source and zeros.
func (p *Planner) initialise(v *value) {
	if v.at.Space == Arena {
		from := v.overwritten
		p.plan.Fills = appendPadded(p.plan.Fills, v.at.Part(from, v.size-from), v, v.sourceAt)
		return
	}
	p.errand = p.errandFor(v, TaskUpload)
	// [from, to) are the words that the source reaches, or else those that need no zeros.
	from, to := uint64(0), v.overwritten
	if v.sourceSize() > 0 {
		from, to = align.Down(v.sourceAt, align.Word), align.Up(v.sourceAt+v.sourceSize(), align.Word)
		staged, ok := Region{}, false
		if to-from <= p.limits.StreamAbove {
			staged, ok = p.inArena(to - from)
		}
		if ok {
			p.plan.Fills = appendPadded(p.plan.Fills, staged, v, v.sourceAt-from)
			p.access(v, hazard.Transfer, from, to-from, true)
			p.emitCopy(v.at.Part(from, to-from), staged)
		} else {
			p.plan.StreamsIn = appendPadded(p.plan.StreamsIn, v.at.Part(from, to-from), v, v.sourceAt-from)
		}
	}
	if v.resident == nil {
		p.errand = p.errandFor(v, TaskClear)
		p.emitFill(v, 0, from)
		p.emitFill(v, to, v.size-to)
	}
}

// appendPadded fills a region with zeros, but for a value's source at an offset in it.
func appendPadded(moves []Move, to Region, v *value, offset uint64) []Move {
	size := v.sourceSize()
	if size == 0 {
		offset = 0
	}
	end := offset + size
	if offset > 0 {
		moves = append(moves, Move{Region: to.Part(0, offset), step: v.step})
	}
	if size > 0 {
		moves = append(moves, Move{to.Part(offset, size), v.source, v.origin, v.step})
	}
	if end < to.Size {
		moves = append(moves, Move{Region: to.Part(end, to.Size-end), step: v.step})
	}
	return moves
}

func (p *Planner) emitFill(v *value, offset, size uint64) {
	if size > 0 {
		p.access(v, hazard.Transfer, offset, size, true)
		p.emitCommand(CommandFill).To = v.at.Part(offset, size)
	}
}

func (p *Planner) emitOperation(op *operation) {
	if op.kind == operationDropped {
		return
	}
	if !op.timed {
		p.pauseTiming()
	}
	uses := Part(p.uses, op.uses)
	for _, u := range uses {
		if v := &p.values[u.value]; v.unset {
			if v.unset = false; v.overwritten < v.size {
				p.pauseTiming()
				p.initialise(v)
			}
		}
	}
	if p.errand = op.errand; op.timed {
		p.errand.Task = TaskDispatch
	}
	if op.kind == operationClear {
		p.emitFill(&p.values[uses[0].value], uses[0].offset, uses[0].size)
		return
	}
	p.order(op, uses)
	switch op.kind {
	case operationCopy:
		p.emitCopy(p.regionOf(uses[0]), p.regionOf(uses[1]))
		return
	case operationCopyTexels:
		c := p.emitCommand(CommandCopyTexels)
		c.To, c.From, c.Bindings = p.regionOf(uses[0]), p.regionOf(uses[1]), op.extra
		return
	case operationClearTexels:
		p.emitCommand(CommandClearTexels).To = p.regionOf(uses[0])
		return
	}
	if p.plan.Timestamps%2 == 0 && op.timed && p.work.Timed && p.limits.Timestamps {
		p.emitTimestamp()
	}
	p.plan.Dispatches++
	p.plan.WidestGrid = max(p.plan.WidestGrid, uint64(op.groups[0])*uint64(op.groups[1])*uint64(op.groups[2]))
	c := p.emitCommand(CommandDispatch)
	c.Groups, c.Push, c.Program = op.groups, op.extra, op.program
	bindings := len(op.program.Bindings)
	if op.kind == operationDispatchIndirect {
		c.Kind, c.From = CommandDispatchIndirect, p.regionOf(uses[bindings])
	}
	first := len(p.plan.Bindings)
	for _, u := range uses[:bindings] {
		p.plan.Bindings = append(p.plan.Bindings, p.regionOf(u))
	}
	c.Bindings = spanFrom(p.plan.Bindings, first)
}

// pauseTiming ends a run of the caller's kernels, over which device time is summed. The last pair of timestamps takes
// in all that follows.
func (p *Planner) pauseTiming() {
	if p.plan.Timestamps%2 == 1 && p.plan.Timestamps < MaxTimestamps-1 {
		p.emitTimestamp()
	}
}

func (p *Planner) emitCommand(kind CommandKind) *Command {
	c := reuse.Append(&p.plan.Commands)
	c.Kind, c.Errand = kind, p.errand
	return c
}

func (p *Planner) emitCopy(to, from Region) {
	c := p.emitCommand(CommandCopy)
	c.To, c.From = to, from
}

func (p *Planner) emitTimestamp() {
	p.emitCommand(CommandTimestamp)
	p.plan.Timestamps++
}

func (p *Planner) regionOf(u use) Region { return p.values[u.value].at.Part(u.offset, u.size) }

// emitReadback brings results, sidecars and the print log into the arena, or leaves large results to be streamed.
func (p *Planner) emitReadback() {
	if p.sidecars != noValue {
		if v := &p.values[p.sidecars]; v.at.Space != Arena {
			p.errand = p.errandFor(v, TaskDownload)
			p.copyToArena(Region{Arena, 0, v.size}, use{value: p.sidecars, size: v.size})
		}
	}
	if p.printLog != noValue && p.values[p.printLog].at.Space != Arena {
		p.errand = p.errandFor(&p.values[p.printLog], TaskDownload)
		p.copyToArena(p.plan.printLog.at, use{value: p.printLog, size: p.plan.printLog.at.Size})
	}
	visitable := p.purpose == ForStart || p.purpose == ForStartAll
	for i := range p.results {
		r := &p.results[i]
		p.errand = Errand{r.step, TaskDownload}
		at := p.regionOf(r.use)
		if r.size == 0 {
			at = Region{}
		} else if at.Space != Arena {
			staged, ok := Region{}, false
			if visitable || r.size <= p.limits.StreamAbove {
				staged, ok = p.inArena(r.size)
			}
			if ok {
				p.copyToArena(staged, r.use)
				at = staged
			} else {
				p.plan.StreamedOut += r.size
			}
		}
		out := reuse.Append(&p.plan.Outputs)
		if out.Region, out.origin, out.step = at, r.into, r.step; r.into.isSlice() {
			out.Host = p.work.host(r.into)
		}
	}
}

func (p *Planner) copyToArena(to Region, from use) {
	p.access(&p.values[from.value], hazard.Transfer, from.offset, from.size, false)
	p.emitCopy(to, p.regionOf(from))
	p.plan.HostAwaits |= hazard.Transfer.Set()
}

// order emits the barriers that an operation needs, and then notes its accesses.
func (p *Planner) order(op *operation, uses []use) {
	var wait [hazard.StageCount]hazard.Stages
	for i, u := range uses {
		stage := op.stageOf(i)
		wait[stage] |= p.tracker.Conflicts(&p.histories[p.values[u.value].home], stage, accessOf(u.offset, u.size, u.write))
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
	case op.program == nil:
		return hazard.Transfer
	case use < len(op.program.Bindings):
		return op.program.Bindings[use].Kind.Stage()
	case use == len(op.program.Bindings) && op.kind == operationDispatchIndirect:
		return hazard.Indirect
	}
	return hazard.Compute
}

// access is order for one range.
func (p *Planner) access(v *value, stage hazard.Stage, offset, size uint64, write bool) {
	access := accessOf(offset, size, write)
	p.emitBarrier(p.tracker.Conflicts(&p.histories[v.home], stage, access), stage)
	p.note(v, stage, access)
}

func accessOf(offset, size uint64, write bool) hazard.Access {
	return hazard.Access{Start: offset, End: offset + size, Write: write}
}

func (p *Planner) emitBarrier(wait hazard.Stages, before hazard.Stage) {
	if wait != 0 {
		p.tracker.Barrier(wait, before)
		c := p.emitCommand(CommandBarrier)
		c.WaitFor, c.Before = wait, before
	}
}

func (p *Planner) note(v *value, stage hazard.Stage, access hazard.Access) {
	p.tracker.Note(&p.histories[v.home], stage, access)
	if access.Write && (v.at.Space == Arena || v.resident != nil && v.resident.IsMapped()) {
		p.plan.HostAwaits |= stage.Set()
	}
}
