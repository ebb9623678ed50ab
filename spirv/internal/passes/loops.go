package passes

import (
	"math/bits"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// survey is what Simplify must know ahead of its walk.
type survey struct {
	// position numbers the instructions in program order. It is 0 for values in no block, and escaped for a local
	// that a callee can change.
	position []int32
	writes   []write
	// spans gives, for each loop, the writes inside it.
	spans map[ir.Value][2]int
	// count is scratch: how often a local is written in one loop.
	count map[ir.Value]int
}

const escaped = -1

// write is a store to a local.
type write struct {
	store ir.Value
	// loop is the innermost loop around it, and everyPass says that no pass of that loop repeats without it.
	loop      ir.Value
	everyPass bool
}

func newSurvey(m *ir.Module) survey {
	s := survey{position: make([]int32, len(m.Insts)), spans: map[ir.Value][2]int{}, count: map[ir.Value]int{}}
	var next int32
	continued := false
	var walk func(b *ir.Block, loop ir.Value, top bool)
	walk = func(b *ir.Block, loop ir.Value, top bool) {
		for _, v := range b.Insts {
			next++
			s.position[v] = next
			switch m.Op(v) {
			case ir.Store:
				if loop != 0 && m.Op(m.Args(v)[0]) == ir.Local {
					s.writes = append(s.writes, write{v, loop, top && !continued})
				}
			case ir.Call:
				for _, arg := range m.Args(v) {
					if m.Op(arg) == ir.Local {
						s.position[arg] = escaped
					}
				}
			case ir.Continue:
				continued = true
			case ir.Loop:
				first, outer := len(s.writes), continued
				for i := range 2 {
					continued = false
					walk(&m.Region(v).Blocks[i], v, true)
				}
				s.spans[v], continued = [2]int{first, len(s.writes)}, outer
			case ir.If, ir.Switch:
				for i := range m.Region(v).Blocks {
					walk(&m.Region(v).Blocks[i], loop, false)
				}
			}
		}
	}
	for _, f := range m.Funcs {
		walk(&f.Body, 0, false)
	}
	return s
}

// tracked reports whether facts are kept about what the variable holds.
func (s *simplifier) tracked(variable ir.Value) bool {
	return s.m.Op(variable) == ir.Local && s.m.TypeOf(variable).Numeric() && s.position[variable] != escaped
}

// enterLoop replaces the facts about the locals that a loop writes with ones that hold at the start of every pass.
func (s *simplifier) enterLoop(loop ir.Value) {
	span := s.spans[loop]
	writes := s.writes[span[0]:span[1]]
	for _, w := range writes {
		s.count[s.m.Args(w.store)[0]]++
	}
	for _, w := range writes {
		local := s.m.Args(w.store)[0]
		if !s.tracked(local) {
			continue
		}
		t := s.m.TypeOf(local)
		f := fact{bounds: whole(t)}
		if (t == ir.U32 || t == ir.I32) && s.count[local] == 1 && w.loop == loop {
			var passes uint64
			if f.bounds, passes = s.induction(loop, local, s.m.Args(w.store)[1]); w.everyPass && passes != 0 {
				s.m.Region(loop).MaxPasses = passes
			}
		}
		if f != s.facts[local] {
			s.set(local, f)
		}
	}
	for _, w := range writes {
		delete(s.count, s.m.Args(w.store)[0])
	}
}

// induction bounds a local that the loop changes at most once a pass, to next. If it does so on every pass, the
// loop makes at most the given passes; 0 is no bound. The loop itself is not yet simplified.
func (s *simplifier) induction(loop, local, next ir.Value) (bounds interval, passes uint64) {
	all, first := whole(s.m.TypeOf(local)), s.contents(local)
	op, args := s.m.Op(next), s.m.Args(next)
	if !op.Pure() || len(args) != 2 || !s.readsInLoop(args[0], local, loop) {
		return all, 0
	}
	step, stay := s.invariant(args[1], loop), s.staysWhile(loop, local)
	if stay.lo > stay.hi {
		return all, 0
	}
	switch {
	case op == ir.Sub:
		op, step = ir.Add, interval{-step.hi, -step.lo}
	case (op == ir.Shl || op == ir.Shr) && step.within(interval{0, 31}):
		step = interval{1 << step.lo, 1 << step.hi}
		if op == ir.Shl {
			op = ir.Mul
		} else {
			op = ir.Div
		}
	}
	// A local that doubles or halves on each pass, and is never 0, runs out of bits.
	doublings := uint64(bits.Len64(uint64(all.hi))) + 2
	switch {
	case op == ir.Add && step.lo >= 0 && stay.hi+step.hi <= all.hi:
		return interval{first.lo, max(first.hi, stay.hi+step.hi)}, strides(stay.hi-first.lo, step.lo)
	case op == ir.Add && step.hi <= 0 && stay.lo+step.lo >= all.lo:
		return interval{min(first.lo, stay.lo+step.lo), first.hi}, strides(first.hi-stay.lo, -step.hi)
	case op == ir.Mul && step.lo >= 2 && first.lo >= 1 && stay.hi <= all.hi/step.hi:
		return interval{first.lo, max(first.hi, stay.hi*step.hi)}, doublings
	case op == ir.Div && step.lo >= 2 && first.lo >= 0 && stay.lo >= 1:
		return interval{0, first.hi}, doublings
	case op == ir.Div && step.lo >= 1 && first.lo >= 0:
		return interval{0, first.hi}, 0
	default:
		return all, 0
	}
}

// strides counts the passes that cross a distance, and the last one, which only fails the test.
func strides(distance, step int64) uint64 {
	if step == 0 {
		return 0
	}
	return uint64(max(distance, 0)/step) + 2
}

func (s *simplifier) readsInLoop(v, local, loop ir.Value) bool {
	return s.m.Op(v) == ir.Load && s.m.Args(v)[0] == local && s.position[v] > s.position[loop]
}

// invariant bounds, for all passes, a value that a loop uses.
func (s *simplifier) invariant(v, loop ir.Value) interval {
	switch args := s.m.Args(v); {
	case s.m.IsConstant(v) || s.position[v] < s.position[loop]:
		return s.bounds(s.current(v))
	case s.m.Op(v) == ir.ArrayLength:
		return lengthBounds(s.m, args[0])
	case s.m.Op(v) == ir.Load && s.tracked(args[0]) && s.count[args[0]] == 0:
		return s.contents(args[0])
	default:
		return whole(s.m.TypeOf(v))
	}
}

// staysWhile bounds a local on the passes that get past the test with which the loop begins.
func (s *simplifier) staysWhile(loop, local ir.Value) interval {
	stay := whole(s.m.TypeOf(local))
	for _, v := range s.m.Region(loop).Blocks[0].Insts {
		if op := s.m.Op(v); op.Pure() || op == ir.Load {
			continue
		}
		exitsWhen, ok := s.m.IsExitTest(v)
		if !ok {
			break
		}
		condition, outcome := s.m.Args(v)[0], !exitsWhen
		for s.m.Op(condition) == ir.Not {
			condition, outcome = s.m.Args(condition)[0], !outcome
		}
		if s.m.Op(condition) != ir.Less {
			break
		}
		switch args := s.m.Args(condition); {
		case s.readsInLoop(args[0], local, loop) && outcome:
			stay.hi = s.invariant(args[1], loop).hi - 1
		case s.readsInLoop(args[0], local, loop):
			stay.lo = s.invariant(args[1], loop).lo
		case s.readsInLoop(args[1], local, loop) && outcome:
			stay.lo = s.invariant(args[0], loop).lo + 1
		case s.readsInLoop(args[1], local, loop):
			stay.hi = s.invariant(args[0], loop).hi
		}
		break
	}
	return stay
}
