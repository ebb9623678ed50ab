package passes

import (
	"math"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/spv"
)

// maxConditionDepth bounds how far the condition of a loop's exit is taken apart.
const maxConditionDepth = 6

// GuardExits keeps two kinds of driver fault away from loops. docs/drivers.md names the drivers and the tests.
//
// Drivers try to count a loop's passes from its exits, and they miscount, crash or hang unless the count is a plain
// one. So every exit but the loop's Count is hidden: its condition c becomes c == t, where t is true and no driver can
// know that. Such an exit costs at most one instruction a pass.
//
// Some software drivers run a loop's instructions for all lanes until the last has left, and protect only the values
// that are merged where two ways meet. A lane that left early then reads what a later pass computed. With
// mergeValues, each loop that lanes may leave apart starts with an exit that is never taken. Whatever the loop
// computes must then be merged at its end, as that exit does not have it.
func GuardExits(m *ir.Module, mergeValues bool) {
	g := exitGuard{Builder: ir.Builder{Module: m}, mergeValues: mergeValues, hidden: map[ir.Value]bool{}}
	for _, f := range m.Funcs {
		g.survey(&f.Body)
		g.deciders = g.deciders[:0]
		if len(g.hidden) == 0 && len(g.divergent) == 0 {
			continue
		}
		start := g.Block(g.measureGrid)
		for _, loop := range g.divergent {
			g.addIdleExits(loop)
		}
		g.ExpandBlock(&f.Body, g.hide)
		f.Body.Insts = append(start.Insts, f.Body.Insts...)
		clear(g.hidden)
		g.divergent = g.divergent[:0]
	}
}

type exitGuard struct {
	ir.Builder
	mergeValues bool
	// deciders holds the conditions and selectors on the way to the jumps of the loops that are being surveyed.
	deciders []ir.Value
	// hidden holds those of one function that are to be hidden, and divergent its loops that lanes may leave apart.
	hidden    map[ir.Value]bool
	divergent []ir.Value
	// grid is a value that is never near the top of its range, and unknowns counts the conditions made from it.
	grid     ir.Value
	unknowns uint32
}

// jumps counts the instructions that leave a block early.
type jumps struct{ breaks, continues, returns int }

func (j jumps) plus(k jumps) jumps {
	return jumps{j.breaks + k.breaks, j.continues + k.continues, j.returns + k.returns}
}

func (g *exitGuard) survey(b *ir.Block) (found jumps) {
	for _, v := range b.Insts {
		switch g.Op(v) {
		case ir.Break:
			found.breaks++
		case ir.Continue:
			found.continues++
		case ir.Return:
			found.returns++
		case ir.If, ir.Loop, ir.Switch:
			found = found.plus(g.surveyRegion(v))
		}
	}
	return found
}

func (g *exitGuard) surveyRegion(v ir.Value) (found jumps) {
	region, outer := g.Region(v), len(g.deciders)
	for i := range region.Blocks {
		found = found.plus(g.survey(&region.Blocks[i]))
	}
	if g.Op(v) == ir.Switch {
		found.breaks = 0
	}
	if g.Op(v) != ir.Loop {
		if found != (jumps{}) {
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
	return jumps{returns: found.returns}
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

// markAllBut marks a condition to be hidden, except for the loop's count, and reports whether there is more to it.
func (g *exitGuard) markAllBut(condition, count ir.Value, depth int) (more bool) {
	switch {
	case condition == count, g.IsConstant(condition):
	case g.holds(condition, count, depth):
		for _, part := range g.parts(condition) {
			more = g.markAllBut(part, count, depth-1) || more
		}
	default:
		g.hidden[condition], more = true, true
	}
	return more
}

// measureGrid starts a function. No grid is billions of workgroups both high and deep.
func (g *exitGuard) measureGrid() {
	groups := g.Builtin(spv.NumWorkgroups)
	g.grid = g.Binary(ir.And, g.Extract(groups, 1), g.Extract(groups, 2))
}

// never is a condition that is false. Each is a different one, or a driver that has passed one would know the next.
func (g *exitGuard) never() ir.Value {
	g.unknowns++
	return g.Compare(ir.Equal, g.grid, g.Uint(math.MaxUint32-g.unknowns))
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

// hide replaces v, if it is marked, by a copy of it and a step that changes nothing.
func (g *exitGuard) hide(v ir.Value) {
	if !g.hidden[v] {
		return
	}
	t := g.TypeOf(v)
	plain, never := g.Emit(g.Op(v), t, g.Insts[v].Imm, g.Args(v)...), g.never()
	if t == ir.Bool {
		g.Rewrite(v, ir.Equal, 0, plain, g.Not(never))
	} else {
		g.Rewrite(v, ir.Xor, 0, plain, g.Select(never, g.Const(t, math.MaxUint32), g.Zero(t)))
	}
}
