package passes

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// This file measures a module as a driver sees it, with every call expanded. Callers must precede their callees.

// Nesting estimates how deep control flow nests, for a driver that puts all that follows a jump in the other arm of the
// branch that makes it.
func Nesting(m *ir.Module) int {
	g := depthGauge{m, make([]int, len(m.Funcs))}
	for i, f := range slices.Backward(m.Funcs) {
		g.funcs[i], _ = g.block(&f.Body)
	}
	return g.funcs[0]
}

// printDepth is how deep the branches nest that the runtime puts in the place of a Print.
const printDepth = 2

type depthGauge struct {
	m     *ir.Module
	funcs []int
}

// block gives b's depth, and the jumps that leave it. Each of those may nest what follows by one more level.
func (g *depthGauge) block(b *ir.Block) (depth int, found jumps) {
	for _, v := range b.Insts {
		before, own, leaving := found.total(), 0, jumpOf(g.m.Op(v))
		if g.m.Op(v) == ir.Call {
			own = g.funcs[g.m.Insts[v].Imm]
		} else if g.m.Op(v) == ir.Print {
			own = printDepth
		} else if g.m.Op(v).HasBlocks() {
			own, leaving = g.region(v)
		}
		depth, found = max(depth, before+own), found.plus(leaving)
	}
	return depth, found
}

func (g *depthGauge) region(v ir.Value) (depth int, found jumps) {
	for i := range g.m.Region(v).Blocks {
		inner, leaving := g.block(&g.m.Region(v).Blocks[i])
		if g.m.Op(v) == ir.Switch { // its clauses follow each other
			inner += found.total()
		}
		depth, found = max(depth, 1+inner), found.plus(leaving.past(g.m.Op(v)))
	}
	return depth, found
}

// LocalBytes counts the bytes of one invocation's arrays, in private and function variables.
func LocalBytes(m *ir.Module) uint64 {
	funcs, counted := make([]uint64, len(m.Funcs)), make([]bool, len(m.Insts))
	size := func(variable ir.Value) uint64 {
		if t := m.TypeOf(variable); !t.Numeric() {
			return 4 * uint64(m.Types[t].Scalars)
		}
		return 0
	}
	for i, f := range slices.Backward(m.Funcs) {
		m.Walk(&f.Body, func(v ir.Value) {
			for _, arg := range m.Args(v) {
				if m.Op(arg) == ir.Local && !counted[arg] {
					funcs[i], counted[arg] = funcs[i]+size(arg), true
				}
			}
			if m.Op(v) == ir.Call {
				funcs[i] = min(funcs[i]+funcs[m.Insts[v].Imm], math.MaxUint32)
			}
		})
	}
	total := funcs[0]
	for _, variable := range m.Globals {
		if variable.Class == spv.Private {
			total += size(variable.Value)
		}
	}
	return total
}
