package passes

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// maxUnrolledPasses is more than any array in registers has elements.
const maxUnrolledPasses = 130

// UnrollArrayLoops asks the driver to unroll each short loop whose counter indexes a function's array. Only then can the
// array live in registers, and drivers find a loop with subgroup matrices too large to unroll unasked.
func UnrollArrayLoops(m *ir.Module) {
	for _, f := range m.Funcs {
		// indexes marks the values that lead to an index, and the locals that they are loaded from.
		indexes := map[ir.Value]bool{}
		var follow func(v ir.Value)
		follow = func(v ir.Value) {
			if indexes[v] {
				return
			}
			if indexes[v] = true; m.Op(v).Pure() || m.Op(v) == ir.Load {
				for _, arg := range m.Args(v) {
					follow(arg)
				}
			}
		}
		m.Walk(&f.Body, func(v ir.Value) {
			path := m.Args(v)
			switch op := m.Op(v); {
			case op != ir.Load && op != ir.Store || !m.IsOwn(path[0]):
				return
			case op == ir.Store:
				path = path[:len(path)-1]
			}
			for _, index := range path[1:] {
				follow(index)
			}
		})
		m.Walk(&f.Body, func(v ir.Value) {
			if m.Op(v) != ir.Loop {
				return
			}
			loop := m.Region(v)
			loop.Unrolled = loop.Count != 0 && loop.MaxPasses != 0 && loop.MaxPasses <= maxUnrolledPasses &&
				slices.ContainsFunc(m.Args(loop.Count), func(side ir.Value) bool { return m.Op(side) == ir.Load && indexes[m.Args(side)[0]] })
		})
	}
}
