package passes

import "github.com/vkcompute/vkcompute/spirv/internal/ir"

// maxConditionDepth bounds how far the condition of a loop's exit is taken apart.
const maxConditionDepth = 6

// GuardExits keeps two kinds of driver fault away from loops. docs/drivers.md names the drivers and the tests.
//
// Drivers try to count a loop's passes from its exits, and they miscount, crash or hang unless the count is a plain
// one. So every exit but the loop's Count is hidden: what it compares passes through an opaque value first, at the
// cost of an instruction or two a pass.
//
// Some software drivers run a loop's instructions for all lanes until the last has left, and protect only the values
// that are merged where two ways meet. A lane that left early then reads what a later pass computed. With
// mergeValues, each loop that lanes may leave apart starts with an exit that is never taken. Whatever the loop
// computes must then be merged at its end, as that exit does not have it.
func GuardExits(m *ir.Module, mergeValues bool) {
	g := exitGuard{opaque: opaque{Builder: ir.Builder{Module: m}}, mergeValues: mergeValues, hidden: map[ir.Value]bool{}}
	g.eachFunc(func(f *ir.Func) {
		g.deciders, g.divergent = g.deciders[:0], g.divergent[:0]
		clear(g.hidden)
		g.survey(&f.Body)
		for _, loop := range g.divergent {
			g.addIdleExits(loop)
		}
		if len(g.hidden) > 0 {
			g.ExpandBlock(&f.Body, g.hide)
		}
	})
}

type exitGuard struct {
	opaque
	mergeValues bool
	// deciders holds the conditions and selectors on the way to the jumps of the loops that are being surveyed.
	deciders []ir.Value
	// hidden holds those of one function that are to be hidden, and divergent its loops that lanes may leave apart.
	hidden    map[ir.Value]bool
	divergent []ir.Value
}

func (g *exitGuard) survey(b *ir.Block) (found jumps) {
	for _, v := range b.Insts {
		if op := g.Op(v); op.HasBlocks() {
			found = found.plus(g.surveyRegion(v))
		} else if op >= ir.Break {
			found = found.plus(jumpOf(op))
		}
	}
	return found
}

func (g *exitGuard) surveyRegion(v ir.Value) (found jumps) {
	region, outer := g.Region(v), len(g.deciders)
	for i := range region.Blocks {
		found = found.plus(g.survey(&region.Blocks[i]))
	}
	if g.Op(v) != ir.Loop {
		if found = found.past(g.Op(v)); found.total() > 0 {
			g.deciders = append(g.deciders, g.Args(v)[0])
		}
		return found
	}

	exits := found.breaks + found.returns
	if done := region.Blocks[1].Result; done != 0 {
		exits++
		g.deciders = append(g.deciders, done)
	}
	others := false
	for _, decider := range g.deciders[outer:] {
		// A jump to the next pass is harmless, unless it skips an exit.
		if exits > 1 || g.holds(decider, region.Count, maxConditionDepth) || region.Count == 0 {
			others = g.markAllBut(decider, region.Count, maxConditionDepth) || others
		}
	}
	g.deciders = g.deciders[:outer]
	if g.mergeValues && (exits > 1 || others || !region.UniformCount) {
		g.divergent = append(g.divergent, v)
	}
	return found.past(ir.Loop)
}

// parts gives the conditions that a !, && or || combines.
func (g *exitGuard) parts(condition ir.Value) []ir.Value {
	switch op, args := g.Op(condition), g.Args(condition); {
	case g.TypeOf(condition) != ir.Bool:
	case op == ir.Not, op == ir.And, op == ir.Or:
		return args
	case op == ir.If:
		arms := g.Region(condition).Blocks
		return []ir.Value{args[0], arms[0].Result, arms[1].Result}
	}
	return nil
}

func (g *exitGuard) holds(condition, count ir.Value, depth int) bool {
	for _, part := range g.parts(condition) {
		if depth > 0 && g.holds(part, count, depth-1) {
			return true
		}
	}
	return condition == count
}

// markAllBut marks the parts of a condition to be hidden, except for the loop's count. It reports whether there are any.
func (g *exitGuard) markAllBut(condition, count ir.Value, depth int) (more bool) {
	switch parts := g.parts(condition); {
	case condition == count, g.IsConstant(condition):
	case parts != nil && depth > 0:
		for _, part := range parts {
			more = g.markAllBut(part, count, depth-1) || more
		}
	default:
		g.hidden[condition], more = true, true
	}
	return more
}

func (g *exitGuard) addIdleExits(loop ir.Value) {
	first := g.Block(func() { g.When(g.never(), func() { g.Emit(ir.Break, ir.Void, 0) }) })
	body, continuing := &g.Region(loop).Blocks[0], &g.Region(loop).Blocks[1]
	body.Insts = append(first.Insts, body.Insts...)
	// Mesa runs the continuing block at the start of the next pass, before that exit.
	if len(continuing.Insts) > 0 && continuing.Result == 0 {
		mark := g.Open()
		g.Place(continuing.Insts...)
		*continuing = g.Close(mark, g.never())
	}
}

// hide rewrites v, if it is marked.
func (g *exitGuard) hide(v ir.Value) {
	switch op, args := g.Op(v), g.Args(v); {
	case !g.hidden[v]:
	case (op == ir.Less || op == ir.Equal) && g.TypeOf(args[0]).Integer():
		// Two operations, or they would cancel in a test for equality.
		g.Rewrite(v, op, 0, g.hideOperand(ir.Xor, args[0]), g.hideOperand(ir.Or, args[1]))
	case g.TypeOf(v) == ir.Bool:
		g.Rewrite(v, ir.Equal, 0, g.repeat(v), g.Not(g.never()))
	default: // a selector
		g.Replace(v, g.withZero(ir.Xor, g.repeat(v)))
	}
}

func (g *exitGuard) hideOperand(op ir.Op, x ir.Value) ir.Value {
	if g.IsConstant(x) {
		return x
	}
	return g.withZero(op, x)
}
