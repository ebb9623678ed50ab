package engine

import (
	"sync"

	"github.com/vkcompute/vkcompute/internal/hazard"
	"github.com/vkcompute/vkcompute/vkerr"
)

// maxOperations bounds the dispatches and transfers of one submission, iterations and pieces of grids included.
const maxOperations = 1 << 20

// purpose is what a plan is made for, which decides how its large transfers may be done.
type purpose uint8

const (
	// forRun is collected by the call that launches it, so it can stream straight from resident buffers.
	forRun purpose = iota
	// forReplay is usually collected at once, but need not be.
	forReplay
	// forStart is collected later, perhaps by a visitor, so its outputs go to staging memory whenever they fit.
	forStart
	// forStartAll is like forStart, and its streamed inputs may overtake the plans before it.
	forStartAll
)

// planner turns work into a plan in three passes. Resolving checks each step and reduces it to operations on values.
// Placing gives every value its memory. Emitting writes the commands, with the barriers between them.
type planner struct {
	e *Engine
	// call bounds the wait for kernels that the plan needs. It is a copy, which keeps the original off the heap.
	call    call
	work    *Work
	plan    *plan
	purpose purpose

	values     []value
	histories  []hazard.History // by value; it only grows, to keep their memory
	operations []operation
	uses       []use
	results    []result
	valueOf    map[*Buffer]valueID
	// recent answers most look-ups in valueOf.
	recent   [4]knownBuffer
	sidecars valueID
	// backups is how many operations at the end of the list must run first.
	backups int
	// sharedScratch is the scratch space that is being filled.
	sharedScratch int32

	aliases  aliases
	supplied []*Arg
	bound    []use
	tracker  hazard.Tracker
}

type knownBuffer struct {
	buffer *Buffer
	value  valueID
}

type valueID int32

const noValue valueID = -1

// value is a buffer as the steps see it: a resident buffer, or storage that lives for one launch.
type value struct {
	resident *Buffer
	size     uint64

	// Unless it is resident, the value starts as zeros with source, or a part of the constants, at sourceAt.
	source    []byte
	sourceAt  uint64
	constants span
	// overwritten is how many leading bytes the first operation replaces without reading, which need no zeros.
	overwritten uint64

	placement Placement
	// revisited says that some kernel may touch the same word often, which is ruinous across the bus.
	revisited  bool
	dispatches int
	touched    bool
	lastWrite  int
	// [writtenFrom, writtenTo) covers every write.
	writtenFrom, writtenTo uint64

	id valueID
	at region
}

// use is an operation's access to a part of a value.
type use struct {
	value        valueID
	offset, size uint64
	write        bool
}

type operationKind uint8

const (
	operationDispatch operationKind = iota
	// operationDispatchIndirect has its counts as its last use.
	operationDispatchIndirect
	// operationCopy has the destination as its first use and the source as its second.
	operationCopy
	operationClear
	// operationDropped was replaced by a streamed transfer.
	operationDropped
)

type operation struct {
	kind operationKind
	// timed is set for the caller's kernels, as opposed to ours.
	timed    bool
	groups   [3]uint32
	uses     span
	push     span
	pipeline *pipeline
}

// result is a part of a value that the caller gets back.
type result struct {
	use
	into []byte
	// copiedBy is the operation that made the value as a snapshot of a buffer, or -1.
	copiedBy int
}

var planners = sync.Pool{New: func() any { return &planner{valueOf: map[*Buffer]valueID{}} }}

// makePlan fills an empty plan, and pins it once. It submits nothing.
func (c *call) makePlan(work *Work, why purpose, into *plan) error {
	p := planners.Get().(*planner)
	defer p.recycle()
	p.e, p.call, p.work, p.plan, p.purpose, p.sidecars = c.e, *c, work, into, why, noValue

	into.pins.start()
	into.spaces = append(into.spaces, space{})
	if err := p.resolve(); err != nil {
		into.unpin()
		return err
	}
	p.place()
	p.emit()
	return nil
}

func (p *planner) recycle() {
	for i := range p.values {
		p.histories[i].Reset()
	}
	p.values, p.uses = emptied(p.values), p.uses[:0]
	p.operations, p.results = emptied(p.operations), emptied(p.results)
	clear(p.supplied[:cap(p.supplied)])
	clear(p.valueOf)
	clear(p.recent[:])
	p.e, p.call, p.work, p.plan, p.backups = nil, call{}, nil, nil, 0
	planners.Put(p)
}

func (p *planner) resolve() error {
	if step, err := p.aliases.find(p.work); err != nil {
		return p.inStep(step, err)
	}
	for i := 0; i < len(p.work.steps); i++ {
		var err error
		if s := &p.work.steps[i]; s.isTransfer {
			i, err = p.resolveTransfers(i)
		} else {
			err = p.resolveDispatch(i, s)
		}
		if err == nil {
			err = p.roomFor(0)
		}
		if err != nil {
			return p.inStep(i, err)
		}
	}
	if err := p.checkBudget(); err != nil {
		return err
	}
	return p.addRollBack()
}

func (p *planner) inStep(step int, err error) error {
	if len(p.work.steps) == 1 {
		return err
	}
	return &vkerr.StepError{Step: step, Err: err}
}

func (p *planner) roomFor(operations uint64) error {
	if need := uint64(len(p.operations)) + operations; need > maxOperations {
		return &vkerr.LimitError{Limit: "dispatches and transfers in one submission", Need: need, Max: maxOperations,
			Fix: "split the work over several calls"}
	}
	return nil
}

func (p *planner) checkBudget() error {
	if !p.work.HasBudget {
		return nil
	}
	if p.work.Budget < 0 {
		return &vkerr.ArgumentError{Name: "output budget", Problem: "it is negative", Fix: "give a number of bytes"}
	}
	var total uint64
	for i := range p.results {
		total = min(total+p.results[i].size, 1<<63)
	}
	if total > uint64(p.work.Budget) {
		return &vkerr.BudgetError{Need: total, Budget: uint64(p.work.Budget)}
	}
	return nil
}

// newValue adds zeroed storage. Pointers into p.values do not survive it.
func (p *planner) newValue(size uint64) valueID {
	v := appendBlank(&p.values)
	v.id, v.size, v.lastWrite = valueID(len(p.values)-1), wordSized(size), -1
	if len(p.histories) < len(p.values) {
		appendBlank(&p.histories)
	}
	return v.id
}

// constantValue makes a value of the plan's constants from first on.
func (p *planner) constantValue(first int) use {
	constants := spanFrom(p.plan.constants, first)
	id := p.newValue(uint64(constants.count))
	p.values[id].constants, p.values[id].placement = constants, InHostMemory
	return use{value: id, size: uint64(constants.count)}
}

// viewValue finds the value behind a view, and keeps a resident buffer alive for the plan.
func (p *planner) viewValue(view *View) (valueID, error) {
	if err := view.check(); err != nil {
		return noValue, err
	}
	buffer := view.buffer
	recent := &p.recent[buffer.id%uint64(len(p.recent))]
	if recent.buffer == buffer {
		return recent.value, nil
	}
	if id, ok := p.valueOf[buffer]; ok {
		*recent = knownBuffer{buffer, id}
		return id, nil
	}
	if buffer.isTemp() {
		if err := p.e.checkBufferSize(buffer.size); err != nil {
			return noValue, err
		}
	} else if err := buffer.retainFor(p.e); err != nil {
		return noValue, err
	}
	id := p.newValue(buffer.size)
	p.valueOf[buffer] = id
	v := &p.values[id]
	v.placement = OnDevice
	if !buffer.isTemp() {
		v.resident, v.at = buffer, region{int32(len(p.plan.spaces)), 0, v.size}
		p.plan.spaces = append(p.plan.spaces, space{buffer: buffer})
	}
	return id, nil
}

// add appends an operation on the uses from first on.
func (p *planner) add(kind operationKind, first int) *operation {
	for i := first; i < len(p.uses); i++ {
		u := &p.uses[i]
		v := &p.values[u.value]
		v.touched = true
		if u.write {
			if v.lastWrite < 0 {
				v.writtenFrom = u.offset
			}
			v.lastWrite = len(p.operations)
			v.writtenFrom, v.writtenTo = min(v.writtenFrom, u.offset), max(v.writtenTo, u.offset+u.size)
		}
	}
	op := appendBlank(&p.operations)
	op.kind, op.uses = kind, spanFrom(p.uses, first)
	return op
}

func (p *planner) addResult(id valueID, offset, size uint64, into []byte) {
	r := appendBlank(&p.results)
	r.value, r.offset, r.size, r.into, r.copiedBy = id, offset, size, into, -1
}

// overwrites notes that the next operation replaces all of a use without reading it.
func (p *planner) overwrites(u use) {
	if v := &p.values[u.value]; !v.touched && u.offset == 0 {
		v.overwritten = alignDown(u.size, wordBytes)
	}
}

func (p *planner) addCopy(to, from use) {
	if from.size == 0 {
		return
	}
	to.size, to.write = from.size, true
	p.overwrites(to)
	p.uses = append(p.uses, to, from)
	p.add(operationCopy, len(p.uses)-2)
}

// addClear zeroes whole words.
func (p *planner) addClear(id valueID, from, to uint64) {
	if v := &p.values[id]; from >= to || v.resident == nil && !v.touched {
		return
	}
	p.uses = append(p.uses, use{id, from, to - from, true})
	p.add(operationClear, len(p.uses)-1)
}
