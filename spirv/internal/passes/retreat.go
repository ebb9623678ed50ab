package passes

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/spv"
)

// RollRetreatingLoops keeps drivers from unrolling a loop whose counter may step away from its bound, and so can end
// only by wrapping around, as in `for (var i = n - 1u; i < n; i--)`. NVIDIA's driver (580) counts the passes of such a
// loop as if its test were !=, which gives wrong results or billions of passes.
func RollRetreatingLoops(m *ir.Module) {
	r := retreats{m: m, moved: make([]movement, len(m.Insts))}
	for _, f := range m.Funcs {
		r.exits = r.exits[:0]
		r.block(&f.Body)
	}
}

type retreats struct {
	m *ir.Module
	// clock numbers the instructions in program order.
	clock int
	// moved holds, for each variable, when a store last may have stepped it up and down.
	moved []movement
	// called is when the last call was, which may step any variable that is not the function's own.
	called int
	exits  []exitTest
}

type movement struct{ up, down int }

// exitTest is a condition on the way to a break or a return.
type exitTest struct {
	condition ir.Value
	exitsWhen bool
	leaves    leaving
}

// leaving says how a block may be left early.
type leaving struct{ breaks, returns bool }

func (r *retreats) block(b *ir.Block) (left leaving) {
	for _, v := range b.Insts {
		r.clock++
		switch op, args := r.m.Op(v), r.m.Args(v); op {
		case ir.Store:
			r.noteStore(args[0], args[len(args)-1], false, false, maxConditionDepth)
		case ir.Call:
			r.called = r.clock
			for _, arg := range args {
				if r.m.Op(arg) == ir.Local {
					r.moved[arg] = movement{r.clock, r.clock}
				}
			}
		case ir.Break:
			left.breaks = true
		case ir.Return:
			left.returns = true
		case ir.If, ir.Loop, ir.Switch:
			inside := r.region(v)
			left = leaving{left.breaks || inside.breaks, left.returns || inside.returns}
		default:
		}
	}
	return left
}

func (r *retreats) region(v ir.Value) (left leaving) {
	began, firstExit, region := r.clock, len(r.exits), r.m.Region(v)
	for i := range region.Blocks {
		arm := r.block(&region.Blocks[i])
		if r.m.Op(v) == ir.If && arm != (leaving{}) {
			r.exits = append(r.exits, exitTest{r.m.Args(v)[0], i == 0, arm})
		}
		left = leaving{left.breaks || arm.breaks, left.returns || arm.returns}
	}
	if r.m.Op(v) == ir.If {
		return left
	}
	if r.m.Op(v) == ir.Loop {
		if last := region.Blocks[1].Result; last != 0 {
			r.exits = append(r.exits, exitTest{condition: last, exitsWhen: true})
		}
		region.Rolled = region.Rolled || slices.ContainsFunc(r.exits[firstExit:], func(exit exitTest) bool {
			return r.recedes(exit.condition, exit.exitsWhen, began, maxConditionDepth)
		})
	}
	// The breaks end here, and only the returns concern an outer loop.
	outer := slices.DeleteFunc(r.exits[firstExit:], func(exit exitTest) bool { return !exit.leaves.returns })
	r.exits = r.exits[:firstExit+len(outer)]
	return leaving{returns: left.returns}
}

// noteStore follows a stored value back to the variable that it is a step from. up and down are the steps so far.
func (r *retreats) noteStore(variable, v ir.Value, up, down bool, depth int) {
	switch op, args := r.m.Op(v), r.m.Args(v); {
	case depth == 0, op == ir.Call, op == ir.Load && args[0] != variable && r.isRegister(args[0]):
		up, down = true, true // a copy of what may be a counter
	case op == ir.Add:
		for i, arg := range args {
			negative := r.isNegative(args[1-i])
			r.noteStore(variable, arg, up || !negative, down || negative, depth-1)
		}
		return
	case op == ir.Sub:
		negative := r.isNegative(args[1])
		r.noteStore(variable, args[0], up || negative, down || !negative, depth-1)
		return
	case op == ir.Bitcast, op == ir.Extract:
		r.noteStore(variable, args[0], up, down, depth-1)
		return
	case op != ir.Load || args[0] != variable:
		return
	}
	if up {
		r.moved[variable].up = r.clock
	}
	if down {
		r.moved[variable].down = r.clock
	}
}

func (r *retreats) isNegative(v ir.Value) bool {
	bits, ok := r.m.Bits(v)
	return ok && bits>>(r.m.TypeOf(v).Bits()-1)&1 == 1
}

// isRegister reports whether a driver can keep a variable out of memory, and so take it for a counter.
func (r *retreats) isRegister(variable ir.Value) bool {
	global := r.m.Variable(variable)
	return global == nil || global.Class == spv.Private
}

// recedes reports whether the loop that began at the given time may step a condition away from the value that ends it.
func (r *retreats) recedes(condition ir.Value, exitsWhen bool, began, depth int) bool {
	inner := func(v ir.Value) bool { return r.recedes(v, exitsWhen, began, depth-1) }
	switch op, args := r.m.Op(condition), r.m.Args(condition); {
	case depth == 0, op == ir.Call:
		return true
	case op == ir.Not:
		return r.recedes(args[0], !exitsWhen, began, depth-1)
	case op == ir.And, op == ir.Or:
		return slices.ContainsFunc(args, inner)
	case op == ir.If: // && or ||
		blocks := r.m.Region(condition).Blocks
		return inner(args[0]) || inner(blocks[0].Result) || inner(blocks[1].Result)
	case op == ir.Less && r.m.TypeOf(args[0]).Integer():
		// To become true, a < b needs a to fall or b to rise.
		return r.steps(args[0], exitsWhen, began, depth) || r.steps(args[1], !exitsWhen, began, depth)
	}
	return false
}

// steps reports whether the loop that began at the given time may step v up, or else down.
func (r *retreats) steps(v ir.Value, up bool, began, depth int) bool {
	switch op, args := r.m.Op(v), r.m.Args(v); {
	case depth == 0, op == ir.Call:
		return true
	case op == ir.Add:
		return r.steps(args[0], up, began, depth-1) || r.steps(args[1], up, began, depth-1)
	case op == ir.Sub:
		return r.steps(args[0], up, began, depth-1) || r.steps(args[1], !up, began, depth-1)
	case op == ir.Bitcast, op == ir.Extract:
		return r.steps(args[0], up, began, depth-1)
	case op != ir.Load || !r.isRegister(args[0]):
		return false
	case r.m.Op(args[0]) != ir.Local && r.called > began:
		return true
	case up:
		return r.moved[args[0]].up > began
	default:
		return r.moved[args[0]].down > began
	}
}
