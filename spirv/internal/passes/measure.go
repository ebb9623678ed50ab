package passes

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/spv"
)

// This file measures a module as a driver sees it, with every call expanded. Callers must precede their callees.

// Nesting estimates how deep control flow nests. A driver that has no jumps but those of loops also nests all that
// follows an early return, or a break from a switch.
func Nesting(m *ir.Module) int {
	g := depthGauge{m, make([]int, len(m.Funcs))}
	for i, f := range slices.Backward(m.Funcs) {
		g.funcs[i], _ = g.block(&f.Body, false, false)
	}
	return g.funcs[0]
}

type depthGauge struct {
	m     *ir.Module
	funcs []int
}

// block gives b's depth, and whether it may be left by a jump that nests what follows.
func (g *depthGauge) block(b *ir.Block, inLoop, inSwitch bool) (depth int, jumps bool) {
	skips := 0
	for _, v := range b.Insts {
		own, leaves := 0, false
		switch op := g.m.Op(v); op {
		case ir.Call:
			own = g.funcs[g.m.Insts[v].Imm]
		case ir.Return:
			jumps = true
		case ir.Break:
			jumps = jumps || inSwitch
		case ir.If, ir.Loop, ir.Switch:
			for i := range g.m.Region(v).Blocks {
				inner, left := g.block(&g.m.Region(v).Blocks[i], inLoop || op == ir.Loop, op == ir.Switch || inSwitch && op == ir.If)
				own, leaves = max(own, 1+inner), leaves || left
			}
		}
		depth, jumps = max(depth, skips+own), jumps || leaves
		if leaves && (!inLoop || inSwitch) {
			skips++
		}
	}
	return depth, jumps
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
