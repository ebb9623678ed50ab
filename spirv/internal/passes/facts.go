package passes

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// maxInferences bounds how far one condition is taken apart.
const maxInferences = 32

// fact is what is known of a value at one point of the program.
type fact struct {
	// bounds holds the value, or what a local holds.
	bounds interval
	// below is a value that this one is less than.
	below ir.Value
	// holds is the value that a local holds.
	holds ir.Value
	// available says that the value is computed on every way here.
	available bool
}

// knowledge holds the facts at the point that a walk in program order has reached.
// A scope is left by undoing what was learnt in it.
type knowledge struct {
	m     *ir.Module
	facts []fact // by value; constants need none
	undo  []change
	// stores lists what locals were given, so that leaving a scope can allow for it.
	stores     []stored
	alignments *aligner
	table      []ir.Value // open hash table of reusable instructions
}

type change struct {
	value ir.Value
	old   fact
}

type stored struct {
	local  ir.Value
	bounds interval
}

// scope is a point to go back to.
type scope struct{ undo, stores int }

func (k *knowledge) enter() scope { return scope{len(k.undo), len(k.stores)} }

func (k *knowledge) set(v ir.Value, f fact) {
	k.undo = append(k.undo, change{v, k.facts[v]})
	k.facts[v] = f
}

// forget undoes all that was learnt since s, as for another arm of a branch.
func (k *knowledge) forget(s scope) {
	for _, c := range slices.Backward(k.undo[s.undo:]) {
		k.facts[c.value] = c.old
	}
	k.undo = k.undo[:s.undo]
}

// leave goes on after code that began at s and of which any part may have run.
func (k *knowledge) leave(s scope) {
	k.forget(s)
	for _, store := range k.stores[s.stores:] {
		if f := (fact{bounds: k.contents(store.local).join(store.bounds)}); f != k.facts[store.local] {
			k.set(store.local, f)
		}
	}
}

// contents bounds what a local holds.
func (k *knowledge) contents(local ir.Value) interval {
	if held := k.facts[local].holds; held != 0 {
		return k.bounds(held)
	}
	return k.facts[local].bounds
}

func (k *knowledge) bounds(v ir.Value) interval {
	switch inst := &k.m.Insts[v]; {
	case inst.Op > ir.Composite:
		return k.facts[v].bounds
	case !ranged(inst.Type):
		return whole(inst.Type)
	case inst.Op == ir.Const:
		return exactly(int64(inst.Imm)).wrap(inst.Type)
	}
	parts := k.m.Args(v)
	hull := k.bounds(parts[0])
	for _, part := range parts[1:] {
		hull = hull.join(k.bounds(part))
	}
	return hull
}

// narrow learns that v lies in bounds, and reports whether that is news. A contradiction, which only code that
// never runs can show, is ignored.
func (k *knowledge) narrow(v ir.Value, bounds interval) bool {
	if k.m.IsConstant(v) {
		return false
	}
	f, low := k.facts[v], k.alignments.factor(v)-1
	bounds = interval{(bounds.lo + low) &^ low, bounds.hi &^ low}
	if bounds = bounds.meet(f.bounds); bounds == f.bounds || bounds.lo > bounds.hi {
		return false
	}
	f.bounds = bounds
	k.set(v, f)
	return true
}

// assume learns what follows from a scalar condition having the given outcome.
func (k *knowledge) assume(condition ir.Value, outcome bool) {
	fuel := maxInferences
	k.infer(condition, outcome, &fuel)
}

func (k *knowledge) infer(condition ir.Value, outcome bool, fuel *int) {
	if *fuel--; *fuel < 0 || !k.narrow(condition, decide(outcome, !outcome)) {
		return
	}
	switch op, args := k.m.Op(condition), k.m.Args(condition); {
	case op == ir.Not:
		k.infer(args[0], !outcome, fuel)
	case op == ir.And && outcome, op == ir.Or && !outcome:
		k.infer(args[0], outcome, fuel)
		k.infer(args[1], outcome, fuel)
	case op == ir.If:
		// Of && and ||, one arm is a constant. If that is not the outcome, the other arm ran.
		arms := k.m.Region(condition).Blocks
		for i := range arms {
			if arms[i].Result == k.m.Truth(!outcome) {
				k.infer(args[0], i == 1, fuel)
				k.infer(arms[1-i].Result, outcome, fuel)
			}
		}
	case (op == ir.Less || op == ir.Equal) && ranged(k.m.TypeOf(args[0])):
		k.relate(op, args[0], args[1], outcome)
	}
}

func (k *knowledge) relate(op ir.Op, x, y ir.Value, outcome bool) {
	a, b := k.bounds(x), k.bounds(y)
	switch {
	case op == ir.Less && outcome:
		k.narrow(x, interval{a.lo, b.hi - 1})
		k.narrow(y, interval{a.lo + 1, b.hi})
		if !k.m.IsConstant(x) && !k.m.IsConstant(y) {
			f := k.facts[x]
			f.below = y
			k.set(x, f)
		}
	case op == ir.Less:
		k.narrow(x, interval{b.lo, a.hi})
		k.narrow(y, interval{b.lo, a.hi})
	case outcome:
		k.narrow(x, b)
		k.narrow(y, a)
	default:
		k.narrow(x, a.without(b))
		k.narrow(y, b.without(a))
	}
}

// without bounds the members of a that differ from some member of b.
func (a interval) without(b interval) interval {
	switch b {
	case exactly(a.lo):
		a.lo++
	case exactly(a.hi):
		a.hi--
	}
	return a
}

// less reports whether x < y follows from what x is known to be below. Both are u32 scalars.
func (k *knowledge) less(x, y ir.Value) bool {
	if k.m.Op(x) == ir.Bitcast && k.facts[x].below == 0 {
		if source := k.m.Args(x)[0]; k.m.TypeOf(source) == ir.I32 && k.bounds(source).lo >= 0 {
			x = source
		}
	}
	return !k.m.IsConstant(x) && k.facts[x].below != 0 && k.atMost(k.facts[x].below, y, 3)
}

// atMost reports whether x, of either sign, is by its form no greater than the u32 y.
func (k *knowledge) atMost(x, y ir.Value, depth int) bool {
	switch op, args := k.m.Op(x), k.m.Args(x); {
	case x == y:
		return true
	case depth == 0:
		return false
	case op == ir.Bitcast:
		return k.m.TypeOf(args[0]) == ir.U32 && k.atMost(args[0], y, depth-1)
	case op == ir.Min:
		return k.atMost(args[0], y, depth-1) || k.atMost(args[1], y, depth-1)
	default:
		return false
	}
}

// reuse returns an available instruction that equals v. If there is none, it offers v for reuse and returns it.
func (k *knowledge) reuse(v ir.Value) ir.Value {
	inst, args := &k.m.Insts[v], k.m.Args(v)
	const mix = 0x9e3779b97f4a7c15
	hash := (uint64(inst.Op)<<32 | uint64(inst.Type) ^ inst.Imm<<8) * mix
	for _, arg := range args {
		hash = (hash ^ uint64(arg)) * mix
	}
	mask := uint64(len(k.table) - 1)
	for slot := hash >> 32 & mask; ; slot = (slot + 1) & mask {
		// Scopes nest, so nothing that is still available was entered behind one that no longer is.
		other := k.table[slot]
		if !k.facts[other].available {
			k.table[slot] = v
			return v
		}
		if o := &k.m.Insts[other]; o.Op == inst.Op && o.Type == inst.Type && o.Imm == inst.Imm && slices.Equal(k.m.Args(other), args) {
			return other
		}
	}
}
