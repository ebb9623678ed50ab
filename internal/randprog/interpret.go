package randprog

import (
	"iter"
	"slices"

	"github.com/vkcompute/vkcompute/trapsidecar"
)

// mostPasses bounds the loop passes of one invocation. lavapipe 22 allows 65,535 to all lanes of a subgroup together.
const mostPasses = 600

// unportable says why devices may disagree on a program. The interpreter panics with it, and interpret returns it.
type unportable string

func (u unportable) Error() string { return "the program's results are not defined: " + string(u) }

// dispatch is one run of a program in the interpreter.
type dispatch struct {
	*Program
	lineOf map[origin]int
	// shared holds, by variable id, what invocations have in common.
	shared []*memory
	// barriers counts the barriers passed, in all workgroups.
	barriers int
	// overran says that a loop of this workgroup has passed its budget.
	overran bool
	// faults has the first fault of each invocation that has one.
	faults []Trap
}

// interpret runs every workgroup.
func (p *Program) interpret(used usage, lineOf map[origin]int) (d *dispatch, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case unportable:
			err = cause
		default:
			panic(cause)
		}
	}()
	d = &dispatch{Program: p, lineOf: lineOf, shared: make([]*memory, p.variables)}
	globals := slices.DeleteFunc(slices.Clone(p.globals), func(v *variable) bool { return !used.variables[v] })
	for group := range p.workgroups {
		for _, v := range globals {
			if v.space == spaceWorkgroup || v.space != spacePrivate && group == 0 {
				d.shared[v.id] = newMemory(v)
			}
		}
		invocations := make([]*invocation, p.lanes())
		for lane := range invocations {
			invocations[lane] = d.newInvocation(globals, group, lane)
		}
		d.runWorkgroup(invocations)
	}
	return d, nil
}

// runWorkgroup takes the invocations in turn from one barrier to the next.
func (d *dispatch) runWorkgroup(invocations []*invocation) {
	resume := make([]func() (*statement, bool), len(invocations))
	for lane, in := range invocations {
		next, stop := iter.Pull(in.run)
		defer stop()
		resume[lane] = next
	}
	d.overran = false
	for {
		barrier, waiting := resume[0]()
		for _, next := range resume[1:] {
			if reached, _ := next(); reached != barrier {
				panic(unportable("some invocations miss a barrier"))
			}
		}
		if !waiting {
			return
		}
		if d.overran && slices.ContainsFunc(invocations, func(in *invocation) bool { return !in.faulted }) {
			panic(unportable("a loop that was cut short may change what others read"))
		}
		d.barriers++
	}
}

type invocation struct {
	*dispatch
	// serial numbers the invocations of a dispatch, from 1.
	serial   int
	globalID [3]uint32
	// own holds the cells of its variables by id; no function is recursive. A pointer out of bounds is nil.
	own      [][]uint64
	wait     func(barrier *statement) bool
	at       origin
	faulted  bool
	passes   int
	returned []uint64
	// skippable is the exit that a continue would now skip, or nil.
	skippable *countedExit
}

func (d *dispatch) newInvocation(globals []*variable, group, lane int) *invocation {
	width, height := d.workgroupSize[0], d.workgroupSize[1]
	x, y, z := uint64(lane%width), uint64(lane/width%height), uint64(lane/width/height)
	globalX := uint64(group*width) + x
	in := &invocation{dispatch: d, serial: group*d.lanes() + lane + 1, own: make([][]uint64, d.variables),
		globalID: [3]uint32{uint32(globalX), uint32(y), uint32(z)}}
	for _, v := range d.entry().parameters {
		switch v.builtin {
		case localIndex:
			in.own[v.id] = []uint64{uint64(lane)}
		case localID:
			in.own[v.id] = []uint64{x, y, z}
		case globalID:
			in.own[v.id] = []uint64{globalX, y, z}
		case workgroupID:
			in.own[v.id] = []uint64{uint64(group), 0, 0}
		}
	}
	for _, v := range globals {
		if v.space == spacePrivate {
			in.own[v.id] = v.initialCells()
		}
	}
	return in
}

// run yields each barrier that the invocation reaches.
func (in *invocation) run(wait func(barrier *statement) bool) {
	in.wait = wait
	in.block(in.entry().body)
}

func (in *invocation) fault(kind trapsidecar.Kind, address uint64) {
	if !in.faulted {
		in.faulted = true
		in.faults = append(in.faults, Trap{Kind: kind, Line: in.lineOf[in.at], Invocation: in.globalID, Address: uint32(address)})
	}
}

// flow is how a statement ends.
type flow uint8

const (
	flowNext flow = iota
	flowBreak
	flowContinue
	flowReturn
)

func (in *invocation) block(b block) flow {
	for _, s := range b {
		if end := in.statement(s); end != flowNext {
			return end
		}
	}
	return flowNext
}

func (in *invocation) statement(s *statement) flow {
	in.at = s
	switch s.kind {
	case stmtDeclare:
		if s.value == nil {
			in.own[s.variable.id] = s.variable.initialCells()
		} else {
			in.own[s.variable.id] = slices.Clone(in.value(s.value))
		}
	case stmtAssign:
		in.assign(s)
	case stmtAtomic:
		in.updateAtomic(in.locate(s.target), s.target, in.value(s.value)[0])
	case stmtEvaluate:
		in.value(s.value)
	case stmtIf:
		return in.block(s.arms[1-in.value(s.value)[0]].body)
	case stmtSwitch:
		return in.switchOn(s)
	case stmtLoop:
		return in.loop(s.loop)
	case stmtBreak:
		return flowBreak
	case stmtContinue:
		if in.skippable == nil || !in.countOut(in.skippable) {
			return flowContinue
		}
	case stmtReturn:
		if s.value != nil {
			in.returned = in.value(s.value)
		}
		return flowReturn
	case stmtBarrier:
		if !in.wait(s) {
			return flowReturn // the run has been given up
		}
	}
	return flowNext
}

func (in *invocation) assign(s *statement) {
	target := in.locate(s.target)
	if s.op == nil {
		in.store(target, in.value(s.value))
		return
	}
	old := in.load(target, s.target.typ)
	in.store(target, in.apply(operate(s.op, s.target, s.value), [][]uint64{old, in.value(s.value)}))
}

func (in *invocation) switchOn(s *statement) flow {
	selector := in.value(s.value)[0]
	taken := slices.IndexFunc(s.arms, func(a arm) bool { return slices.Contains(a.selectors, selector) })
	if taken < 0 {
		taken = len(s.arms) - 1
	}
	if end := in.block(s.arms[taken].body); end != flowBreak {
		return end
	}
	return flowNext
}

// countOut counts, and says whether the limit is passed.
func (in *invocation) countOut(exit *countedExit) bool {
	limit := uint64(exit.limit)
	if exit.mask != nil {
		limit &= in.value(exit.mask)[0]
	}
	counter := in.own[exit.counter.id]
	counter[0]++
	return counter[0] > limit
}

func (in *invocation) holds(test *expr) bool {
	in.at = test
	return in.value(test)[0] != 0
}

func (in *invocation) loop(l *loop) flow {
	defer func(outer *countedExit) { in.skippable = outer }(in.skippable)
	if counter := l.exit.counter; counter.space == spaceFunction {
		in.own[counter.id] = counter.initialCells()
	}
	in.block(l.start)
	for pass := uint32(1); l.form == formLoop || l.test == nil || in.holds(l.test); pass++ {
		if in.passes++; in.passes > mostPasses {
			panic(unportable("its loops make too many passes"))
		}
		// A device ends the loop here. Going on does no harm, as only an invocation's first fault is reported.
		if budget := in.mode.LoopBudget; budget != 0 && pass > budget {
			in.at, in.overran = l, true
			in.fault(trapsidecar.LoopBudget, 0)
		}
		switch in.loopBody(l) {
		case flowBreak:
			return flowNext
		case flowReturn:
			return flowReturn
		}
		in.block(l.continuing)
		if l.exit.inContinuing && in.countOut(&l.exit) || l.form == formLoop && l.test != nil && in.holds(l.test) {
			break
		}
	}
	return flowNext
}

func (in *invocation) loopBody(l *loop) flow {
	in.skippable = nil
	if !l.exit.inContinuing {
		in.skippable = &l.exit
	}
	if end := in.block(l.before); end != flowNext {
		return end
	}
	in.skippable = nil
	if !l.exit.inContinuing && in.countOut(&l.exit) {
		return in.statement(l.exit.leave)
	}
	return in.block(l.after)
}
