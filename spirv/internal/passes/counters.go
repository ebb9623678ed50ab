package passes

import (
	"math"
	"math/bits"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// maxOperandSize bounds how many instructions are followed back from a counter's step or bound.
const maxOperandSize = 24

// counter is a 32-bit local that a loop changes in one place, by one operation on its own value.
type counter struct {
	write
	local ir.Value
	// op is Add, Mul or Div, which also stand for Sub and the shifts.
	op    ir.Op
	first interval
	step  operand
}

// operand is what is known, for all passes, of a value that a loop uses.
type operand struct {
	interval
	// invariant says that it is the same on every pass, and uniform that it is the same in a whole workgroup too.
	invariant, uniform bool
}

// run is what one test shows of a counter.
type run struct {
	// bounds holds the counter at the start of every pass.
	bounds interval
	// passes bounds how often the body starts if every pass steps the counter. It is 0 if there is no bound.
	passes uint64
	// plain and uniform become the loop's Count and UniformCount.
	plain, uniform bool
}

// tracked reports whether facts are kept about what the variable holds.
func (s *simplifier) tracked(variable ir.Value) bool {
	return s.m.Op(variable) == ir.Local && s.m.TypeOf(variable).Numeric() && s.position[variable] != escaped
}

// enterLoop replaces the facts about the locals that a loop writes with ones that hold at the start of every pass,
// and finds the loop's own facts. The loop itself is not yet simplified.
func (s *simplifier) enterLoop(loop ir.Value) (facts ir.LoopFacts) {
	found := s.loops[loop]
	writes := s.writes[found.firstWrite:found.endWrite]
	for _, w := range writes {
		s.count[s.m.Args(w.store)[0]]++
	}
	for _, w := range writes {
		local := s.m.Args(w.store)[0]
		if !s.tracked(local) {
			continue
		}
		f := fact{bounds: whole(s.m.TypeOf(local))}
		if c, ok := s.counter(loop, w); ok {
			f.bounds = s.follow(c, found.tests, &facts)
		}
		if f != s.facts[local] {
			s.set(local, f)
		}
	}
	for _, w := range writes {
		delete(s.count, s.m.Args(w.store)[0])
	}
	return facts
}

func (s *simplifier) counter(loop ir.Value, w write) (c counter, ok bool) {
	local, next := s.m.Args(w.store)[0], s.m.Args(w.store)[1]
	if t := s.m.TypeOf(local); t != ir.U32 && t != ir.I32 || s.count[local] != 1 || w.loop != loop {
		return c, false
	}
	c = counter{write: w, local: local, op: s.m.Op(next), first: s.contents(local)}
	switch args := s.m.Args(next); {
	case !c.op.Pure() || len(args) != 2:
		return c, false
	case s.reads(args[0], c):
		c.step = s.operand(args[1], loop)
	case s.reads(args[1], c) && (c.op == ir.Add || c.op == ir.Mul):
		c.step = s.operand(args[0], loop)
	default:
		return c, false
	}
	switch step := c.step.interval; {
	case c.op == ir.Sub:
		c.op, c.step.interval = ir.Add, interval{-step.hi, -step.lo}
	case c.op == ir.Shl && step.within(interval{0, 31}):
		c.op, c.step.interval = ir.Mul, interval{1 << step.lo, 1 << step.hi}
	case c.op == ir.Shr && step.within(interval{0, 31}):
		c.op, c.step.interval = ir.Div, interval{1 << step.lo, 1 << step.hi}
	}
	return c, c.op == ir.Add || c.op == ir.Mul || c.op == ir.Div
}

func (s *simplifier) reads(v ir.Value, c counter) bool {
	return s.m.Op(v) == ir.Load && s.m.Args(v)[0] == c.local && s.position[v] > s.position[c.loop]
}

// follow bounds a counter by each of its loop's tests, and adds what that shows to the loop's facts.
func (s *simplifier) follow(c counter, tests []test, facts *ir.LoopFacts) interval {
	bounds := whole(s.m.TypeOf(c.local))
	if c.op == ir.Div && c.step.lo >= 1 && c.first.lo >= 0 {
		bounds = interval{0, c.first.hi}
	}
	for _, t := range tests {
		r, ok := s.run(c, t)
		if !ok {
			continue
		}
		bounds = bounds.meet(r.bounds)
		if c.everyPass && r.passes != 0 && (facts.MaxPasses == 0 || r.passes < facts.MaxPasses) {
			facts.MaxPasses = r.passes
		}
		if r.plain && facts.Count == 0 {
			facts.Count, facts.UniformCount = t.comparison, r.uniform
		}
	}
	return bounds
}

// run succeeds if the test stops the counter before it wraps around.
func (s *simplifier) run(c counter, t test) (r run, ok bool) {
	stay, bound, ok := s.staysIn(c, t)
	if !ok {
		return r, false
	}
	// The counter is stepped from the values in stay. If the test comes late, also from its first, and from one more.
	all, from, late := whole(s.m.TypeOf(c.local)), stay, t.at > s.position[c.store]
	if late && c.op == ir.Add {
		from = c.first.join(interval{stay.lo + c.step.lo, stay.hi + c.step.hi})
	}
	// A counter that doubles or halves on each pass, and is never 0, runs out of bits.
	doublings := uint64(bits.Len64(uint64(all.hi))) + 2
	rises, distance := c.op == ir.Mul || c.op == ir.Add && c.step.lo >= 0, c.first.hi-stay.lo
	if rises {
		distance = stay.hi - c.first.lo
	}
	switch {
	case c.op == ir.Add && rises && from.hi+c.step.hi <= all.hi:
		r.bounds, r.passes = interval{c.first.lo, max(c.first.hi, stay.hi+c.step.hi)}, strides(distance, c.step.lo)
	case c.op == ir.Add && c.step.hi <= 0 && from.lo+c.step.lo >= all.lo:
		r.bounds, r.passes = interval{min(c.first.lo, stay.lo+c.step.lo), c.first.hi}, strides(distance, -c.step.hi)
	case c.op == ir.Mul && !late && c.step.lo >= 2 && c.first.lo >= 1 && stay.hi <= all.hi/c.step.hi:
		r.bounds, r.passes = interval{c.first.lo, max(c.first.hi, stay.hi*c.step.hi)}, doublings
	case c.op == ir.Div && c.step.lo >= 2 && c.first.lo >= 0 && stay.lo >= 1:
		r.bounds, r.passes = interval{0, c.first.hi}, doublings
	default:
		return r, false
	}

	// Drivers work out a count in 32 signed bits, and take a bound that is not constant for an upper one on a counter
	// that starts from 0 or more. Only `i < n; i++` is so common that they get it right for any n.
	short := distance+2*max(c.step.hi, -c.step.lo) < math.MaxInt32
	below := rises && c.first.lo >= 0 && s.m.Op(t.comparison) == ir.Less
	byOne := below && c.op == ir.Add && c.step.interval == exactly(1) && t.outcome && !late
	r.plain = r.passes != 0 && c.step.invariant && bound.invariant && (byOne || short && (below || bound.single()))
	r.uniform = c.everyPass && c.step.uniform && bound.uniform && s.held(c.local, c.loop).uniform
	return r, true
}

// strides counts the passes that cross a distance, and the last one, which only fails the test.
func strides(distance, step int64) uint64 {
	if step == 0 {
		return 0
	}
	return uint64(max(distance, 0)/step) + 2
}

// staysIn gives the values of a counter that pass a test, and what it is compared with.
func (s *simplifier) staysIn(c counter, t test) (stay interval, bound operand, ok bool) {
	args := s.m.Args(t.comparison)
	onLeft := s.reads(args[0], c)
	switch {
	case onLeft:
		bound = s.operand(args[1], c.loop)
	case s.reads(args[1], c):
		bound = s.operand(args[0], c.loop)
	default:
		return stay, bound, false
	}
	stay = whole(s.m.TypeOf(c.local))
	strict := int64(0)
	if t.outcome {
		strict = 1
	}
	// A test for inequality stops only a counter that cannot get past the bound untested.
	meets := !t.outcome && bound.invariant && t.at < s.position[c.store]
	switch ordered := s.m.Op(t.comparison) == ir.Less; {
	case ordered && onLeft == t.outcome:
		stay.hi = bound.hi - strict
	case ordered:
		stay.lo = bound.lo + strict
	case meets && c.op == ir.Add && c.step.interval == exactly(1) && c.first.hi <= bound.lo:
		stay.hi = bound.hi - 1
	case meets && c.op == ir.Add && c.step.interval == exactly(-1) && c.first.lo >= bound.hi,
		meets && c.op == ir.Div && bound.interval == exactly(0):
		stay.lo = bound.lo + 1
	default:
		return stay, bound, false
	}
	return stay, bound, stay.lo <= stay.hi
}

func (s *simplifier) operand(v, loop ir.Value) operand {
	fuel := maxOperandSize
	return s.trace(v, loop, &fuel)
}

// held describes what a local holds as the loop is entered.
func (s *simplifier) held(local, loop ir.Value) operand {
	o := operand{interval: s.contents(local), invariant: true}
	holds := s.facts[local].holds
	o.uniform = o.single() || holds != 0 && s.operand(holds, loop).uniform
	return o
}

func (s *simplifier) trace(v, loop ir.Value, fuel *int) operand {
	before := s.m.IsConstant(v) || s.position[v] < s.position[loop]
	if before {
		v = s.current(v)
	}
	op, args, t := s.m.Op(v), s.m.Args(v), s.m.TypeOf(v)
	o := operand{interval: whole(t)}
	switch *fuel--; {
	case s.m.IsConstant(v):
		o.uniform = true
	case *fuel < 0:
	case op == ir.ArrayLength:
		o = operand{lengthBounds(s.m, args[0]), true, true}
	case op == ir.ImageQuery:
		o = operand{imageBounds, true, true}
	case op == ir.Builtin:
		which := spv.BuiltIn(s.m.Insts[v].Imm)
		o.invariant, o.uniform = true, which == spv.NumWorkgroups || which == spv.WorkgroupID
	case op == ir.Load && !before && s.tracked(args[0]) && s.count[args[0]] == 0 && len(args) == 1:
		o = s.held(args[0], loop)
	case op == ir.Load && s.m.Op(args[0]) == ir.Global && s.m.Variable(args[0]).ReadOnly:
		o = s.traceAll(v, args[1:], loop, fuel)
	case op.Pure():
		o = s.traceAll(v, args, loop, fuel)
	}
	if before {
		o.interval, o.invariant = s.bounds(v), true
	}
	return o
}

// traceAll describes v, which depends on the given values alone.
func (s *simplifier) traceAll(v ir.Value, args []ir.Value, loop ir.Value, fuel *int) operand {
	op, t := s.m.Op(v), s.m.TypeOf(v)
	var parts [3]interval
	if len(args) > maxOperandSize {
		return operand{interval: whole(t)}
	}
	o := operand{whole(t), true, true}
	for i, arg := range args {
		part := s.trace(arg, loop, fuel)
		parts[min(i, 2)], o.invariant, o.uniform = part.interval, o.invariant && part.invariant, o.uniform && part.uniform
	}
	switch {
	case !ranged(t) || op == ir.Load || !ranged(s.m.TypeOf(args[0])):
	case op == ir.Bitcast:
		o.interval = parts[0].wrap(t)
	case op == ir.Extract:
		o.interval = parts[0]
	case op == ir.Select:
		o.interval = parts[1].join(parts[2])
	case op <= ir.Max && len(args) == 2:
		o.interval = combine(op, t, parts[0], parts[1])
	}
	return o
}
