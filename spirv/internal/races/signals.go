package races

import (
	"maps"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// Kernels pass data between workgroups by a flag: one writes the data, passes a storageBarrier and writes an atomic,
// and another reads the atomic and then the data. Following that as it happens would take a clock for each workgroup.
// So it is judged from the text: accesses to storage by two workgroups are excused if one may come before such a barrier
// and write, and the other after a read of a flag. A flag is an atomic in a buffer whose atomics the kernel both changes
// and uses the values of. Atomics are relaxed, so without the barrier a GPU may show the flag before the data.

// role is the parts that an access may play in such a hand-over.
type role uint8

const (
	beforeSignal role = 1 << iota
	afterWait
)

// rank orders accesses so that those with either part stand together.
func (r role) rank() int {
	return [...]int{0: 0, beforeSignal: 1, beforeSignal | afterWait: 2, afterWait: 3}[r]
}

// excused gives the run of numbers of the accesses that a may be ordered with by a flag.
func (a *access) excused() (first, count uint32) {
	if a.role == 0 {
		return 0, 0
	}
	for _, other := range a.variable.accesses {
		if a.role&beforeSignal != 0 && other.role&afterWait != 0 || a.role&afterWait != 0 && other.role&beforeSignal != 0 {
			if count++; count == 1 {
				first = other.number
			}
		}
	}
	return first, count
}

// findRoles gives the role of each mark.
func (d *detector) findRoles() map[ir.Value]role {
	signals, waits := d.findFlagOperations()
	roles := map[ir.Value]role{}
	if len(signals) == 0 {
		return roles
	}
	releases := (&sweep{Module: d.Module, events: signals, backwards: true}).run()
	maps.DeleteFunc(releases, func(v ir.Value, _ bool) bool {
		return d.Op(v) != ir.Barrier || orders(d.Insts[v])&spv.UniformMemory == 0
	})
	for v := range (&sweep{Module: d.Module, events: releases, backwards: true}).run() {
		roles[v] |= beforeSignal
	}
	for v := range (&sweep{Module: d.Module, events: waits}).run() {
		roles[v] |= afterWait
	}
	return roles
}

// findFlagOperations finds the atomic operations that write a flag, and those that read one.
func (d *detector) findFlagOperations() (signals, waits map[ir.Value]bool) {
	used, byBuffer := make([]bool, len(d.Insts)), map[ir.Value][]ir.Value{}
	for _, f := range d.Funcs {
		d.Walk(&f.Body, func(v ir.Value) {
			for _, arg := range d.Args(v) {
				used[arg] = true
			}
			if d.Op(v).HasBlocks() {
				for _, block := range d.Region(v).Blocks {
					used[block.Result] = true
				}
			} else if d.Op(v) == ir.Atomic {
				byBuffer[d.Args(v)[0]] = append(byBuffer[d.Args(v)[0]], v)
			}
		})
	}
	writes := func(v ir.Value) bool { return spv.Op(d.Insts[v].Imm) != spv.OpAtomicLoad }
	signals, waits = map[ir.Value]bool{}, map[ir.Value]bool{}
	for _, buffer := range d.Arguments {
		if atomics := byBuffer[buffer]; slices.ContainsFunc(atomics, writes) && slices.ContainsFunc(atomics, func(v ir.Value) bool { return used[v] }) {
			for _, v := range atomics {
				signals[v], waits[v] = writes(v), used[v]
			}
		}
	}
	return signals, waits
}

// sweep finds the marks and barriers that an event may precede, or follow if it goes backwards.
type sweep struct {
	*ir.Module
	events, found map[ir.Value]bool
	backwards     bool
	// By function: holds says that it may reach an event, and entered that one may come before a call of it.
	holds, entered []bool
}

func (s *sweep) run() (found map[ir.Value]bool) {
	s.found = map[ir.Value]bool{}
	s.holds, s.entered = make([]bool, len(s.Funcs)), make([]bool, len(s.Funcs))
	for i, f := range slices.Backward(s.Funcs) {
		s.holds[i] = s.reachesEvent(&f.Body)
	}
	for i, f := range s.Funcs {
		s.block(&f.Body, s.entered[i])
	}
	return s.found
}

func (s *sweep) isEvent(v ir.Value) bool {
	return s.events[v] || s.Op(v) == ir.Call && s.holds[s.Insts[v].Imm]
}

func (s *sweep) reachesEvent(b *ir.Block) (found bool) {
	s.Walk(b, func(v ir.Value) { found = found || s.isEvent(v) })
	return found
}

// block reports whether an event may have been passed at the far end of b, given whether one was at the near end.
func (s *sweep) block(b *ir.Block, passed bool) bool {
	order := slices.All(b.Insts)
	if s.backwards {
		order = slices.Backward(b.Insts)
	}
	for _, v := range order {
		switch op := s.Op(v); {
		case passed && (isMark(op) || op == ir.Barrier):
			s.found[v] = true
		case op == ir.Call:
			s.entered[s.Insts[v].Imm] = s.entered[s.Insts[v].Imm] || passed
		case op.HasBlocks():
			blocks := s.Region(v).Blocks
			before := passed || op == ir.Loop && (s.reachesEvent(&blocks[0]) || s.reachesEvent(&blocks[1]))
			for i := range blocks {
				passed = s.block(&blocks[i], before) || passed
			}
		}
		passed = passed || s.isEvent(v)
	}
	return passed
}
