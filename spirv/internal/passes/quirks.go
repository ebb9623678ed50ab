package passes

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/spv"
)

// maxConditionDepth bounds how far the condition of a loop's exit is followed.
const maxConditionDepth = 6

// DismissPadding makes the lanes that pad a subgroup return at once, if there is a loop for them to be caught in.
// They have ids past the workgroup's and read zeros, so they may never meet a loop's exit. A ballot leaves them out.
func DismissPadding(m *ir.Module) {
	loops := false
	for _, f := range m.Funcs {
		m.Walk(&f.Body, func(v ir.Value) { loops = loops || m.Op(v) == ir.Loop })
	}
	if !loops {
		return
	}
	b := ir.Builder{Module: m}
	m.Entry().Body = b.Block(func() {
		present := b.Extract(b.Emit(ir.Subgroup, ir.U32.Vector(4), uint64(spv.OpGroupNonUniformBallot), b.Truth(true)), 0)
		own := b.Binary(ir.Shl, b.Uint(1), b.BinaryConst(ir.And, b.Builtin(spv.SubgroupLocalInvocationID), 31))
		b.When(b.Compare(ir.Equal, b.Binary(ir.And, present, own), b.Uint(0)), func() { b.Emit(ir.Return, ir.Void, 0) })
		b.Place(m.Entry().Body.Insts...)
	})
}

// RestrictUnrolling keeps a driver from unrolling the loops whose passes it may miscount.
//
// Where a counter is compared with a value that is not constant, Mesa counts passes as if the value were as large as
// it can be. That is an upper bound only if the loop stays while the counter is below the value. Between two constants
// it counts by their difference, and so misses an exit that wrapping around brings earlier.
func RestrictUnrolling(m *ir.Module) {
	r := restrictor{m: m, position: make([]int, len(m.Insts)), extreme: make([]bool, len(m.Insts))}
	for _, f := range m.Funcs {
		r.block(&f.Body)
	}
}

type restrictor struct {
	m *ir.Module
	// position numbers the instructions in program order, and gives a local that of the latest store to it.
	position []int
	next     int
	// extreme marks the integers that are, or come from, a constant near the point where their type wraps.
	extreme []bool
}

// exits counts the instructions that leave a block early.
type exits struct{ breaks, returns int }

func (r *restrictor) block(b *ir.Block) (found exits) {
	for _, v := range b.Insts {
		r.next++
		r.position[v] = r.next
		switch op := r.m.Op(v); {
		case op == ir.Store:
			variable := r.m.Args(v)[0]
			r.position[variable] = r.next
			r.extreme[variable] = slices.ContainsFunc(r.m.Args(v), r.isExtreme)
		case op == ir.Load, op == ir.Add, op == ir.Sub, op == ir.Bitcast:
			r.extreme[v] = slices.ContainsFunc(r.m.Args(v), r.isExtreme)
		case op == ir.Break:
			found.breaks++
		case op == ir.Return:
			found.returns++
		case op.HasBlocks():
			var inside exits
			for i := range r.m.Region(v).Blocks {
				arm := r.block(&r.m.Region(v).Blocks[i])
				inside = exits{inside.breaks + arm.breaks, inside.returns + arm.returns}
			}
			found.returns += inside.returns
			if op == ir.If {
				found.breaks += inside.breaks
			} else if op == ir.Loop {
				r.m.Region(v).Rolled = !r.countable(v, inside.breaks+inside.returns)
			}
		}
	}
	return found
}

// countable reports whether each of the loop's exits ends an arm of a sound test at the top level of its body.
func (r *restrictor) countable(loop ir.Value, exitCount int) bool {
	blocks := r.m.Region(loop).Blocks
	for _, v := range blocks[0].Insts {
		if r.m.Op(v) != ir.If {
			continue
		}
		for i, arm := range r.m.Region(v).Blocks {
			if n := len(arm.Insts); n == 0 || r.m.Op(arm.Insts[n-1]) != ir.Break && r.m.Op(arm.Insts[n-1]) != ir.Return {
				continue
			}
			if r.sound(loop, r.m.Args(v)[0], i == 1, maxConditionDepth) {
				exitCount--
			}
		}
	}
	return exitCount == 0 && (blocks[1].Result == 0 || r.sound(loop, blocks[1].Result, false, maxConditionDepth))
}

// sound reports whether no count that is too low follows from the loop staying while condition has the given value.
func (r *restrictor) sound(loop, condition ir.Value, stays bool, depth int) bool {
	switch op, args := r.m.Op(condition), r.m.Args(condition); {
	case depth == 0:
		return false
	case op == ir.Not:
		return r.sound(loop, args[0], !stays, depth-1)
	case op == ir.And, op == ir.Or:
		return r.sound(loop, args[0], stays, depth-1) && r.sound(loop, args[1], stays, depth-1)
	case op != ir.Less && op != ir.LessEqual && op != ir.Equal, slices.ContainsFunc(args, r.isExtreme):
		return false
	case slices.ContainsFunc(args, r.leavesNoGuess):
		return true
	case stays:
		return op != ir.Equal && r.counts(loop, args[0], depth)
	default:
		return op != ir.Equal && r.counts(loop, args[1], depth)
	}
}

func (r *restrictor) isExtreme(v ir.Value) bool {
	t := r.m.TypeOf(v)
	if bits, ok := r.m.Bits(v); ok && t.Integer() {
		top := bits >> (t.Bits() - 2)
		return t.Signed() && (top == 1 || top == 2) || !t.Signed() && top >= 2
	}
	return r.extreme[v]
}

// leavesNoGuess reports whether a driver knows all about v, or nothing.
func (r *restrictor) leavesNoGuess(v ir.Value) bool {
	if r.m.Op(v) == ir.Load {
		variable := r.m.Variable(r.m.Args(v)[0])
		return variable != nil && variable.ReadOnly && variable.Class != spv.Private
	}
	return r.m.IsConstant(v) || r.m.Op(v) == ir.ArrayLength
}

// counts reports whether v is a local that the loop changes, or a sum with one.
func (r *restrictor) counts(loop, v ir.Value, depth int) bool {
	switch op, args := r.m.Op(v), r.m.Args(v); {
	case depth == 0:
		return false
	case op == ir.Add:
		return r.counts(loop, args[0], depth-1) || r.counts(loop, args[1], depth-1)
	default:
		return op == ir.Load && r.m.Op(args[0]) == ir.Local && min(r.position[v], r.position[args[0]]) > r.position[loop]
	}
}
