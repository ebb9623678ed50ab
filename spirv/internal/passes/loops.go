package passes

import "github.com/vkcompute/vkcompute/spirv/internal/ir"

// This file and counters.go are the loop analysis. Simplify runs it as it enters each loop, and leaves what it finds
// in the loop's ir.LoopFacts for all later passes. This half finds what a loop writes and tests.

// maxTests bounds how many of a loop's comparisons are tried against each of its counters.
const maxTests = 8

// survey is what Simplify must know ahead of its walk.
type survey struct {
	// position numbers the instructions in program order. It is 0 for values in no block, and escaped for a local
	// that a callee can change.
	position []int32
	writes   []write
	loops    map[ir.Value]*loopSurvey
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

type loopSurvey struct {
	// The loop's writes, those of inner loops included, are survey.writes[firstWrite:endWrite].
	firstWrite, endWrite int
	tests                []test
}

// test is a Less or an Equal that has the given outcome on every pass that is followed by another.
type test struct {
	comparison ir.Value
	outcome    bool
	// at is the position where the loop is left otherwise.
	at int32
}

type surveyor struct {
	survey
	m    *ir.Module
	next int32
	// continued says that the innermost loop has a Continue before this point.
	continued bool
}

func newSurvey(m *ir.Module) survey {
	s := surveyor{m: m, survey: survey{position: make([]int32, len(m.Insts)), loops: map[ir.Value]*loopSurvey{}, count: map[ir.Value]int{}}}
	for _, f := range m.Funcs {
		s.walk(&f.Body, 0, false)
	}
	return s.survey
}

// walk surveys b, which is inside the given loop. top says that it is that loop's body or continuing block.
func (s *surveyor) walk(b *ir.Block, loop ir.Value, top bool) {
	for _, v := range b.Insts {
		s.next++
		s.position[v] = s.next
		switch s.m.Op(v) {
		case ir.Store:
			if loop != 0 && s.m.Op(s.m.Args(v)[0]) == ir.Local {
				s.writes = append(s.writes, write{v, loop, top && !s.continued})
			}
		case ir.Call:
			for _, arg := range s.m.Args(v) {
				if s.m.Op(arg) == ir.Local {
					s.position[arg] = escaped
				}
			}
		case ir.Continue:
			s.continued = true
		case ir.Loop:
			s.loop(v)
		case ir.If, ir.Switch:
			for i := range s.m.Region(v).Blocks {
				arm := &s.m.Region(v).Blocks[i]
				if s.walk(arm, loop, false); top && !s.continued && s.m.Op(v) == ir.If && s.leavesLoop(arm) {
					s.addTests(s.loops[loop], test{s.m.Args(v)[0], i == 1, s.position[v]}, maxTests)
				}
			}
		}
	}
}

func (s *surveyor) loop(v ir.Value) {
	found, blocks, outer := &loopSurvey{firstWrite: len(s.writes)}, s.m.Region(v).Blocks, s.continued
	s.loops[v] = found
	for i := range blocks {
		s.continued = false
		s.walk(&blocks[i], v, true)
	}
	if done := blocks[1].Result; done != 0 {
		s.addTests(found, test{done, false, s.next + 1}, maxTests)
	}
	found.endWrite, s.continued = len(s.writes), outer
}

func (s *surveyor) leavesLoop(arm *ir.Block) bool {
	if len(arm.Insts) == 0 {
		return false
	}
	last := s.m.Op(arm.Insts[len(arm.Insts)-1])
	return last == ir.Break || last == ir.Return
}

// addTests takes a condition apart into the comparisons that its outcome decides.
func (s *surveyor) addTests(to *loopSurvey, t test, depth int) {
	part := func(condition ir.Value, outcome bool) { s.addTests(to, test{condition, outcome, t.at}, depth-1) }
	switch op, args := s.m.Op(t.comparison), s.m.Args(t.comparison); {
	case depth == 0, len(to.tests) == maxTests:
	case op == ir.Less, op == ir.Equal:
		to.tests = append(to.tests, t)
	case op == ir.Not:
		part(args[0], !t.outcome)
	case op == ir.And && t.outcome, op == ir.Or && !t.outcome:
		part(args[0], t.outcome)
		part(args[1], t.outcome)
	case op == ir.If:
		// Of && and ||, one arm is a constant. If that is not the outcome, the other arm ran.
		arms := s.m.Region(t.comparison).Blocks
		for i := range arms {
			if arms[i].Result == s.m.Truth(!t.outcome) {
				part(args[0], i == 1)
				part(arms[1-i].Result, t.outcome)
			}
		}
	}
}
