package plan

import (
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/internal/hazard"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// maxOperations bounds the dispatches and transfers of one submission, iterations and pieces of grids included.
const maxOperations = 1 << 20

// Purpose is what a plan is made for, which decides how its large transfers may be done.
type Purpose uint8

const (
	// ForRun is collected by the call that submits it, so it can stream straight from resident buffers.
	ForRun Purpose = iota
	// ForReplay is usually collected at once, but need not be.
	ForReplay
	// ForStart is collected later, perhaps by a visitor, so its outputs go to staging memory whenever they fit.
	ForStart
	// ForStartAll is like ForStart, and its streamed inputs may overtake the plans before it.
	ForStartAll
)

// Limits is all that a plan depends on besides its work.
type Limits struct {
	Device *vk.Limits
	// Generation is that of the device, to which kernels and buffers must belong.
	Generation uint64
	// ArenaBytes is the most staging memory that the plan should take.
	ArenaBytes uint64
	// PrintBytes is the size of the log of a plan that prints.
	PrintBytes uint64
	// These five are explained at device.Tuning.
	StreamAbove, ShareAbove, HostLengthsFrom uint64
	TexelKernelsAbove                        uint64
	UnifiedMemory                            bool
	Timestamps                               bool
	// BrokenLengthsFrom is the binding size from which the driver misreports array lengths, or 0.
	BrokenLengthsFrom uint64
}

// Library supplies the programs that a plan needs besides the caller's, and knows the device's textures.
type Library interface {
	Builtin(which programs.Builtin) (*programs.Program, error)
	// Variant gives the form of a program that takes its ids and lengths from the host.
	Variant(of *programs.Program) (*programs.Program, error)
	// Specify refuses a complete shape that the device lacks.
	Specify(shape texture.Shape) (resources.Spec, error)
}

// Planner makes plans, one at a time, and keeps its memory between them. The zero value is ready.
type Planner struct {
	limits    Limits
	alignment uint64
	library   Library
	work      *Work
	plan      *Plan
	purpose   Purpose
	// errand is that of the operations or commands that are being added.
	errand Errand

	values     []value
	histories  []hazard.History // by value; it only grows, to keep their memory
	operations []operation
	uses       []use
	results    []result
	specs      []resources.Spec // of the values that are textures
	valueOf    map[*resources.Buffer]valueID
	// recent answers most look-ups in valueOf.
	recent   [4]knownBuffer
	sidecars valueID
	printLog valueID
	// backups is how many operations at the end of the list must run first.
	backups int
	// inScratch lists the values that go to scratch memory.
	inScratch []valueID

	shaper  shaper
	memo    memo
	aliases aliases
	// These four are by binding of the dispatch in hand.
	supplied []*Arg
	origins  []origin
	bound    []use
	textures []boundTexture
	// reached holds what that dispatch finds by address.
	reached []use

	tracker hazard.Tracker
}

type knownBuffer struct {
	buffer *resources.Buffer
	value  valueID
}

type valueID int32

const noValue valueID = -1

// value is a buffer as the steps see it: a resident buffer, or storage that lives for one job.
type value struct {
	resident *resources.Buffer
	size     uint64

	// Unless it is resident, the value starts as zeros with source, or a part of the constants, at sourceAt.
	source    []byte
	origin    origin
	sourceAt  uint64
	constants Span
	// The texels of a picture, of pictureSize bytes, may take the place of source.
	pictureSize uint64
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

	// step is the first that names the value.
	step int32
	id   valueID
	at   Region
	// home is the value whose memory this one has. That is itself, unless it reuses that of a value which is dead by then.
	home valueID
	// unset says that the value's zeros wait for its first operation, because its memory is in use until then.
	unset bool

	// unborn says that the image of a texture has no layout yet. spec counts the planner's specs from 1, or is 0.
	unborn bool
	spec   int32
}

func (v *value) sourceSize() uint64 { return uint64(len(v.source)) + v.pictureSize }

// use is an operation's access to a part of a value.
type use struct {
	value        valueID
	offset, size uint64
	write        bool
}

func (u use) overlaps(other use) bool {
	return u.value == other.value && u.value != noValue && u.offset < other.offset+other.size && other.offset < u.offset+u.size
}

type operationKind uint8

const (
	// operationDispatch has a use for each of its program's bindings, and then one for each range that it reaches.
	operationDispatch operationKind = iota
	// operationDispatchIndirect has its counts between those.
	operationDispatchIndirect
	// operationCopy has the destination as its first use and the source as its second.
	operationCopy
	operationClear
	// These two are like those before, with a texture at one end or both.
	operationCopyTexels
	operationClearTexels
	// operationDropped was replaced by a streamed transfer.
	operationDropped
)

type operation struct {
	kind operationKind
	// timed is set for the caller's kernels, as opposed to ours.
	timed  bool
	errand Errand
	groups [3]uint32
	uses   Span
	// extra is the push constants of a dispatch, or the boxes of a copy of texels.
	extra   Span
	program *programs.Program
}

// result is a part of a value that the caller gets back.
type result struct {
	use
	// into is the caller's slice or image, if that is where the result goes.
	into origin
	step int32
	// copiedBy is the operation that made the value as a snapshot of a buffer, or -1.
	copiedBy int
}

// Make fills an empty plan. After an error the plan must be reset.
func (p *Planner) Make(into *Plan, work *Work, why Purpose, limits *Limits, library Library) error {
	defer p.reset()
	p.limits, p.alignment, p.library = *limits, programs.Alignment(limits.Device), library
	p.work, p.plan, p.purpose, p.sidecars = work, into, why, noValue
	p.printLog = noValue

	if step, err := p.aliases.find(work); err != nil {
		return work.stepError(step, err)
	}
	known := p.lookUp()
	if known != nil && known.plan != nil {
		known.recall(into, work)
		into.takeNames(work)
		return nil
	}
	into.Spaces = append(into.Spaces, Space{})
	if err := p.resolve(); err != nil {
		return err
	}
	p.place()
	p.emit()
	if why == ForReplay {
		into.extents, into.named, into.Serial = p.aliases.extents(), work.hostSlices(), lastSerial.Add(1)
	} else if known != nil && len(p.operations) <= mostMemoOperations {
		known.keep(into)
	}
	into.takeNames(work)
	return nil
}

// lookUp returns the memo's entry for the work, if work of its shape has come lately.
func (p *Planner) lookUp() *memoEntry {
	if steps := p.work.Len(); steps < leastMemoSteps || steps > mostMemoOperations || p.purpose == ForReplay {
		return nil
	}
	shape := p.shaper.shapeOf(p.work, p.purpose, p.aliases.chainOf, p.limits.Generation)
	if shape == nil {
		return nil
	}
	return p.memo.find(shape, &p.limits)
}

func (p *Planner) reset() {
	for i := range p.values {
		p.histories[i].Reset()
	}
	p.values, p.uses = reuse.Emptied(p.values), p.uses[:0]
	p.operations, p.results = reuse.Emptied(p.operations), reuse.Emptied(p.results)
	p.specs = p.specs[:0]
	clear(p.supplied[:cap(p.supplied)])
	clear(p.valueOf)
	clear(p.recent[:])
	p.limits.Device, p.library, p.work, p.plan, p.backups = nil, nil, nil, nil, 0
}

func (p *Planner) resolve() error {
	p.aliases.startChains()
	for i := 0; i < len(p.work.steps); i++ {
		var err error
		p.errand = p.errandOf(i)
		if s := &p.work.steps[i]; s.isTransfer {
			i, err = p.resolveTransfers(i)
		} else {
			err = p.resolveDispatch(i, s)
		}
		if err == nil {
			err = p.roomFor(0)
		}
		if err != nil {
			return p.work.stepError(i, err)
		}
	}
	if err := p.checkBudget(); err != nil {
		return err
	}
	if err := p.sizePrintLog(); err != nil {
		return err
	}
	p.errand = Errand{int32(len(p.work.steps)), TaskRollBack}
	return p.addRollBack()
}

func (p *Planner) roomFor(operations uint64) error {
	if need := uint64(len(p.operations)) + operations; need > maxOperations {
		return &vkerr.LimitError{Limit: "dispatches and transfers in one submission", Need: need, Max: maxOperations,
			Fix: "split the work over several calls"}
	}
	return nil
}

func (p *Planner) checkBudget() error {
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
func (p *Planner) newValue(size uint64) valueID {
	v := reuse.Append(&p.values)
	v.id, v.size, v.lastWrite = valueID(len(p.values)-1), align.Words(size), -1
	v.home, v.step = v.id, p.errand.Step
	if len(p.histories) < len(p.values) {
		reuse.Append(&p.histories)
	}
	return v.id
}

// constantValue makes a value of the plan's constants from first on.
func (p *Planner) constantValue(first int) use {
	constants := spanFrom(p.plan.constants, first)
	id := p.newValue(uint64(constants.Count))
	p.values[id].constants, p.values[id].placement = constants, InHostMemory
	return use{value: id, size: uint64(constants.Count)}
}

// viewValue finds the value behind a view.
func (p *Planner) viewValue(view *resources.View) (valueID, error) {
	if err := view.Check(); err != nil {
		return noValue, err
	}
	buffer := view.Buffer()
	recent := &p.recent[buffer.ID()%uint64(len(p.recent))]
	if recent.buffer == buffer {
		return recent.value, nil
	}
	if id, ok := p.valueOf[buffer]; ok {
		*recent = knownBuffer{buffer, id}
		return id, nil
	}
	if buffer.IsTemp() {
		if err := resources.CheckSize(p.limits.Device, buffer.Size()); err != nil {
			return noValue, err
		}
	} else if err := buffer.UsableOn(p.limits.Generation); err != nil {
		return noValue, err
	}
	id := p.newValue(buffer.Size())
	p.remember(buffer, id)
	v := &p.values[id]
	v.placement = OnDevice
	if buffer.IsUncleared() {
		v.overwritten = v.size
	}
	if !buffer.IsTemp() {
		v.resident, v.at = buffer, Region{int32(len(p.plan.Spaces)), 0, v.size}
		p.plan.Spaces = append(p.plan.Spaces, Space{Buffer: buffer})
	}
	return id, nil
}

func (p *Planner) remember(buffer *resources.Buffer, id valueID) {
	if p.valueOf == nil {
		p.valueOf = map[*resources.Buffer]valueID{}
	}
	p.valueOf[buffer] = id
}

// hostValue makes a value that starts with the caller's bytes.
func (p *Planner) hostValue(host []byte, from origin) valueID {
	v := &p.values[p.newValue(uint64(len(host)))]
	v.source, v.origin = host, from
	return v.id
}

// add appends an operation on the uses from first on.
func (p *Planner) add(kind operationKind, first int) *operation {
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
	op := reuse.Append(&p.operations)
	op.kind, op.uses, op.errand = kind, spanFrom(p.uses, first), p.errand
	return op
}

func (p *Planner) addResult(id valueID, offset, size uint64, into origin) {
	r := reuse.Append(&p.results)
	r.value, r.offset, r.size, r.into, r.step, r.copiedBy = id, offset, size, into, p.errand.Step, -1
}

// overwrites notes that the next operation replaces all of a use without reading it.
func (p *Planner) overwrites(u use) {
	if v := &p.values[u.value]; !v.touched && u.offset == 0 {
		v.overwritten = max(v.overwritten, align.Down(u.size, align.Word))
	}
}

func (p *Planner) addCopy(to, from use) {
	if from.size == 0 {
		return
	}
	to.size, to.write = from.size, true
	p.overwrites(to)
	p.uses = append(p.uses, to, from)
	p.add(operationCopy, len(p.uses)-2)
}

// addClear zeroes whole words.
func (p *Planner) addClear(id valueID, from, to uint64) {
	if v := &p.values[id]; from >= to || v.resident == nil && !v.touched && v.overwritten == 0 {
		return
	}
	p.uses = append(p.uses, use{id, from, to - from, true})
	p.add(operationClear, len(p.uses)-1)
}
