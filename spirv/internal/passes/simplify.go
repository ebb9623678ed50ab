package passes

import (
	"math/bits"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// maxSpeculated is the most instructions on the right of && or || that are evaluated without a branch.
const maxSpeculated = 16

type simplifier struct {
	knowledge
	survey
	out      ir.Builder
	replaced []ir.Value
	called   []bool // by function
	// continued says that the innermost loop has a Continue before this point.
	continued bool
}

// Simplify is range analysis. In one walk, callers first, it bounds each 32-bit integer and bool by how it is
// computed and by the conditions on the way to it. It folds what the bounds decide, reuses equal computations,
// forwards stores of locals to their loads, and sets each loop's facts.
func Simplify(m *ir.Module) {
	n := len(m.Insts)
	s := &simplifier{
		knowledge: knowledge{m: m, alignments: findAlignments(m), facts: make([]fact, n), table: make([]ir.Value, 2<<bits.Len(uint(n)))},
		survey:    newSurvey(m),
		out:       ir.Builder{Module: m},
		replaced:  make([]ir.Value, n),
		called:    make([]bool, len(m.Funcs)),
	}
	for i, f := range m.Funcs {
		if i == 0 || s.called[i] {
			s.block(&f.Body)
			s.forget(scope{})
			s.stores = s.stores[:0]
		}
	}
}

// current is what stands for v here.
func (s *simplifier) current(v ir.Value) ir.Value {
	if s.m.Op(v) < ir.Param {
		return v
	}
	if s.replaced[v] != 0 {
		if v = s.replaced[v]; s.m.IsConstant(v) {
			return v
		}
	}
	if bounds := s.facts[v].bounds; bounds.single() && s.m.Op(v) != ir.RefParam {
		return s.m.Const(s.m.TypeOf(v), uint64(bounds.lo))
	}
	return v
}

// block simplifies b, and reports whether control can reach its end.
func (s *simplifier) block(b *ir.Block) bool {
	mark := s.out.Open()
	falls := s.splice(b)
	s.out.Refill(mark, b)
	return falls
}

// splice simplifies b's instructions into the open block.
func (s *simplifier) splice(b *ir.Block) bool {
	for _, v := range b.Insts {
		if !s.visit(v) {
			return false
		}
	}
	if b.Result != 0 {
		b.Result = s.current(b.Result)
	}
	return true
}

// visit simplifies v into the open block, and reports whether control can go past it.
func (s *simplifier) visit(v ir.Value) bool {
	args := s.m.Args(v)
	for i, arg := range args {
		args[i] = s.current(arg)
	}
	op := s.m.Op(v)
	if op.Pure() {
		s.compute(v)
		return true
	}
	s.facts[v].bounds = whole(s.m.TypeOf(v))
	switch op {
	case ir.Load:
		s.load(v)
		return true
	case ir.If:
		return s.branch(v)
	case ir.Store:
		s.store(args)
	case ir.Call:
		s.call(ir.FuncID(s.m.Insts[v].Imm), args)
	case ir.Loop:
		s.loop(v)
	case ir.Switch:
		start := s.enter()
		for i := range s.m.Region(v).Blocks {
			s.block(&s.m.Region(v).Blocks[i])
			s.forget(start)
		}
		s.leave(start)
	case ir.Continue:
		s.continued = true
	}
	s.out.Place(v)
	return op < ir.Break
}

// compute handles an instruction whose value depends on its operands alone.
func (s *simplifier) compute(v ir.Value) {
	if simpler := s.fold(v); simpler != 0 {
		s.replaced[v] = simpler
		return
	}
	t := s.m.TypeOf(v)
	f := fact{bounds: whole(t), available: true}
	if ranged(t) {
		if f.bounds = s.derive(v); f.bounds.single() {
			s.replaced[v] = s.m.Const(t, uint64(f.bounds.lo))
			return
		}
	}
	if earlier := s.reuse(v); earlier != v {
		s.replaced[v] = earlier
		s.narrow(earlier, f.bounds)
		return
	}
	// The bounds outlive the scope, as a continuing block may still use v.
	s.facts[v].bounds = f.bounds
	f.below = s.exceeder(v)
	s.set(v, f)
	s.out.Place(v)
}

func (s *simplifier) load(v ir.Value) {
	args := s.m.Args(v)
	root := args[0]
	if variable := s.m.Variable(root); variable != nil && variable.Unchanging() {
		s.compute(v)
		return
	}
	if s.tracked(root) {
		held := s.facts[root].holds
		if held != 0 && len(args) == 1 {
			s.replaced[v] = held
			return
		}
		if lane, ok := s.m.Bits(args[len(args)-1]); ok && held != 0 && lane < uint64(s.m.TypeOf(root).Lanes()) {
			s.m.Rewrite(v, ir.Extract, lane, s.current(held))
			s.compute(v)
			return
		}
		s.facts[v].bounds = s.contents(root)
		if len(args) == 1 {
			s.set(root, fact{holds: v})
		}
	}
	s.out.Place(v)
}

func (s *simplifier) store(args []ir.Value) {
	local, value := args[0], args[len(args)-1]
	if !s.tracked(local) {
		return
	}
	bounds := s.bounds(value)
	s.stores = append(s.stores, stored{local, bounds})
	if len(args) == 2 {
		s.set(local, fact{holds: value})
	} else {
		s.set(local, fact{bounds: s.contents(local).join(bounds)})
	}
}

// call widens the callee's parameters to hold these arguments too.
func (s *simplifier) call(callee ir.FuncID, args []ir.Value) {
	for i, param := range s.m.Funcs[callee].Params {
		bounds := s.bounds(args[i])
		if s.called[callee] {
			bounds = bounds.join(s.facts[param].bounds)
		}
		s.facts[param].bounds = bounds
	}
	s.called[callee] = true
}

func (s *simplifier) branch(v ir.Value) bool {
	condition, arms := s.m.Args(v)[0], s.m.Region(v).Blocks
	if outcome, ok := s.m.Bits(condition); ok {
		taken := &arms[1-outcome]
		falls := s.splice(taken)
		s.replaced[v] = taken.Result
		return falls
	}
	if s.flatten(v, condition, arms) {
		return true
	}
	start := s.enter()
	var falls [2]bool
	var results [2]interval
	for i := range arms {
		s.assume(condition, i == 0)
		falls[i] = s.block(&arms[i])
		if arms[i].Result != 0 {
			results[i] = s.bounds(arms[i].Result)
		}
		s.forget(start)
	}
	s.leave(start)
	if falls[0] != falls[1] {
		s.assume(condition, falls[0])
	}
	if ranged(s.m.TypeOf(v)) {
		s.facts[v].bounds = results[0].join(results[1])
	}
	s.out.Place(v)
	return falls[0] || falls[1]
}

// flatten turns && or || into one instruction if its right side is short and cannot be observed. The facts that it
// gives are then about values that later code can reuse.
func (s *simplifier) flatten(v, left ir.Value, arms []ir.Block) bool {
	if s.m.TypeOf(v) != ir.Bool {
		return false
	}
	op, right, other := ir.And, &arms[0], &arms[1]
	if other.Result != s.m.Truth(false) {
		op, right, other = ir.Or, other, right
	}
	if other.Result != s.m.Truth(op == ir.Or) || len(other.Insts) > 0 || len(right.Insts) > maxSpeculated {
		return false
	}
	for _, inst := range right.Insts {
		if !s.m.Op(inst).Pure() && !s.harmlessLoad(inst) {
			return false
		}
	}
	s.splice(right)
	s.m.Rewrite(v, op, 0, left, right.Result)
	s.compute(v)
	return true
}

// harmlessLoad reports whether v reads a fixed place that no other invocation writes.
func (s *simplifier) harmlessLoad(v ir.Value) bool {
	if s.m.Op(v) != ir.Load {
		return false
	}
	args := s.m.Args(v)
	for _, index := range args[1:] {
		if !s.m.IsConstant(index) {
			return false
		}
	}
	return s.m.IsOwn(args[0]) || s.m.Variable(args[0]).Unchanging()
}

func (s *simplifier) loop(v ir.Value) {
	start := s.enter()
	facts := s.enterLoop(v)
	blocks := s.m.Region(v).Blocks
	body, continuing := &blocks[0], &blocks[1]
	outer := s.continued
	s.continued = false
	// What precedes the first Continue is all that the continuing block can count on.
	var common scope
	falls := true
	mark := s.out.Open()
	for i := 0; i < len(body.Insts) && falls; i++ {
		if !s.continued {
			common = s.enter()
		}
		falls = s.visit(body.Insts[i])
	}
	s.out.Refill(mark, body)
	if s.continued {
		s.leave(common)
	}
	if falls || s.continued {
		s.block(continuing)
	} else {
		*continuing = ir.Block{}
	}
	if s.replaced[facts.Count] != 0 { // its outcome was known after all
		facts.Count, facts.UniformCount = 0, false
	}
	s.m.Region(v).LoopFacts, s.continued = facts, outer
	s.leave(start)
}
