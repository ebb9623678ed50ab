package passes

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// A loop's MaxPasses also counts the pass that only fails its test.
const (
	// maxArrayPasses is more than any array in registers has elements.
	maxArrayPasses = 128 + 1
	// A loop over tiles is unrolled if it is this short, and comes to no more than this many operations on them.
	maxTilePasses     = 8 + 1
	maxTileOperations = 1024
)

// UnrollForTiles asks the driver to unroll two kinds of counted loop, which it finds too large once they have subgroup
// matrices. If the counter indexes a function's array, only unrolling lets that live in registers. If a short loop works
// on tiles between two barriers, unrolling lets one pass's loads overlap the products of the one before. Each is worth
// more than a third of a product's speed on an NVIDIA H100. Callers must precede their callees.
func UnrollForTiles(m *ir.Module) {
	u := unroller{m: m, indexes: make([]bool, len(m.Insts)), funcs: make([]uint64, len(m.Funcs))}
	for i, f := range slices.Backward(m.Funcs) {
		m.Walk(&f.Body, u.findIndexes)
		u.funcs[i] = u.block(&f.Body)
	}
}

type unroller struct {
	m *ir.Module
	// indexes marks the values that lead to an index into an invocation's own array, and the locals that they are loaded from.
	indexes []bool
	// funcs holds the weight of each function.
	funcs []uint64
}

func (u *unroller) findIndexes(v ir.Value) {
	path := u.m.Args(v)
	switch op := u.m.Op(v); {
	case op != ir.Load && op != ir.Store || !u.m.IsOwn(path[0]):
		return
	case op == ir.Store:
		path = path[:len(path)-1]
	}
	for pending := slices.Clone(path[1:]); len(pending) > 0; pending = pending[1:] {
		if index := pending[0]; !u.indexes[index] {
			if u.indexes[index] = true; u.m.Op(index).Pure() || u.m.Op(index) == ir.Load {
				pending = append(pending, u.m.Args(index)...)
			}
		}
	}
}

// block marks the loops in b, and gives its weight: the operations on tiles once those are unrolled. A barrier is too heavy.
func (u *unroller) block(b *ir.Block) (weight uint64) {
	const tooHeavy = maxTileOperations + 1
	for _, v := range b.Insts {
		var own uint64
		switch op := u.m.Op(v); {
		case op == ir.Tile, op == ir.LoadTile, op == ir.StoreTile:
			own = 1
		case op == ir.Barrier:
			own = tooHeavy
		case op == ir.Call:
			own = u.funcs[u.m.Insts[v].Imm]
		case op.HasBlocks():
			region := u.m.Region(v)
			for i := range region.Blocks {
				own += u.block(&region.Blocks[i])
			}
			if region.Unrolled = op == ir.Loop && u.pays(region, own); region.Unrolled {
				own *= region.MaxPasses - 1
			}
		}
		weight = min(weight+own, tooHeavy)
	}
	return weight
}

func (u *unroller) pays(loop *ir.Region, weight uint64) bool {
	if loop.Count == 0 || loop.MaxPasses == 0 || loop.MaxPasses > maxArrayPasses {
		return false
	}
	isIndex := func(side ir.Value) bool { return u.m.Op(side) == ir.Load && u.indexes[u.m.Args(side)[0]] }
	return slices.ContainsFunc(u.m.Args(loop.Count), isIndex) ||
		weight > 0 && loop.MaxPasses <= maxTilePasses && weight*(loop.MaxPasses-1) <= maxTileOperations
}
