package passes

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/spv"
)

// HideWrappingExits finds the loops whose counter may step away from its bound, and so can end only by wrapping around,
// as in `for (var i = n - 1u; i < n; i--)`. NVIDIA's driver (580) miscounts their passes, even if told not to unroll
// them. So their tests are written with bit operations, from which no driver derives a count.
// Callers must precede their callees in m.Funcs.
func HideWrappingExits(m *ir.Module) {
	r := retreats{m: m, moved: make([]movement, len(m.Insts)), hidden: map[ir.Value]bool{}, decides: make([]bool, len(m.Funcs))}
	for id, f := range m.Funcs {
		r.exits = r.exits[:0]
		r.block(&f.Body)
		if r.decides[id] {
			m.Walk(&f.Body, r.hide)
		}
		if len(r.hidden) > 0 {
			r.rewrite(&ir.Builder{Module: m}, &f.Body)
			clear(r.hidden)
		}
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
	// hidden holds the comparisons to rewrite, and decides marks the functions whose result is a loop's test.
	hidden  map[ir.Value]bool
	decides []bool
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
		for _, exit := range r.exits[firstExit:] {
			r.examine(exit.condition, exit.exitsWhen, began, maxConditionDepth)
		}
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

// examine hides the parts of an exit's condition that the loop, which began at the given time, may step the wrong way.
func (r *retreats) examine(condition ir.Value, exitsWhen bool, began, depth int) {
	inner := func(parts ...ir.Value) {
		for _, part := range parts {
			r.examine(part, exitsWhen, began, depth-1)
		}
	}
	switch op, args := r.m.Op(condition), r.m.Args(condition); {
	case depth == 0, op == ir.Call:
		r.hide(condition)
	case op == ir.Not:
		r.examine(args[0], !exitsWhen, began, depth-1)
	case op == ir.And, op == ir.Or:
		inner(args...)
	case op == ir.If: // && or ||
		blocks := r.m.Region(condition).Blocks
		inner(args[0], blocks[0].Result, blocks[1].Result)
	case op == ir.Less:
		// To become true, a < b needs a to fall or b to rise.
		if r.steps(args[0], exitsWhen, began, maxConditionDepth) || r.steps(args[1], !exitsWhen, began, maxConditionDepth) {
			r.hide(condition)
		}
	}
}

func (r *retreats) hide(v ir.Value) {
	if r.m.Op(v) == ir.Call {
		r.decides[r.m.Insts[v].Imm] = true
	} else if r.m.Op(v) == ir.Less && r.m.TypeOf(v) == ir.Bool && r.m.TypeOf(r.m.Args(v)[0]).Integer() {
		r.hidden[v] = true
	}
}

// rewrite turns each hidden x < y into a test of the borrow of x - y.
func (r *retreats) rewrite(b *ir.Builder, block *ir.Block) {
	mark := b.Open()
	for _, v := range block.Insts {
		if b.Op(v).HasBlocks() {
			for i := range b.Region(v).Blocks {
				r.rewrite(b, &b.Region(v).Blocks[i])
			}
		} else if r.hidden[v] {
			x, y := b.Args(v)[0], b.Args(v)[1]
			signed, t := b.TypeOf(x).Signed(), b.TypeOf(x).Unsigned()
			x, y = b.Bitcast(t, x), b.Bitcast(t, y)
			// Where the top bits differ, one of them decides. Where they agree, that of the difference does.
			decider := y
			if signed {
				decider = x
			}
			difference := b.Binary(ir.Sub, x, y)
			top := b.Binary(ir.Xor, difference, b.Binary(ir.And, b.Binary(ir.Xor, x, y), b.Binary(ir.Xor, difference, decider)))
			topBit := b.Const(t, 1<<(t.Bits()-1))
			b.Rewrite(v, ir.Equal, 0, b.Binary(ir.And, top, topBit), topBit)
		}
		b.Place(v)
	}
	b.Refill(mark, block)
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
