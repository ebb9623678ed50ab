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
	// maxUnrolledSize bounds the instructions that any loop becomes. Mesa obeys however many there are, and takes minutes.
	maxUnrolledSize = 1 << 17
)

// Unroll asks the driver to unroll two kinds of counted loop, which it finds too large once they have subgroup
// matrices or ballots. If the counter indexes a function's array, only unrolling lets that live in registers. If a short
// loop works on tiles between two barriers, unrolling lets one pass's loads overlap the products of the one before. Each is
// worth much of a product's speed on NVIDIA's GPUs. Callers must precede their callees.
func Unroll(m *ir.Module) {
	u := unroller{m: m, indexes: make([]bool, len(m.Insts)), funcs: make([]weight, len(m.Funcs))}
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
	funcs []weight
}

// weight counts what code comes to once its marked loops are unrolled, up to just past the limits.
type weight struct {
	// tiles counts operations on them. A barrier is too many.
	tiles, instructions uint64
}

func (w weight) plus(other weight) weight {
	return weight{min(w.tiles+other.tiles, maxTileOperations+1), min(w.instructions+other.instructions, maxUnrolledSize+1)}
}

func (w weight) times(n uint64) weight { return weight{w.tiles * n, w.instructions * n} }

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

// block marks the loops in b, innermost first, and gives its weight.
func (u *unroller) block(b *ir.Block) (total weight) {
	for _, v := range b.Insts {
		own := weight{instructions: 1}
		switch op := u.m.Op(v); {
		case op == ir.Tile, op == ir.LoadTile, op == ir.StoreTile:
			own.tiles = 1
		case op == ir.Barrier:
			own.tiles = maxTileOperations + 1
		case op == ir.Call:
			own = u.funcs[u.m.Insts[v].Imm]
		case op.HasBlocks():
			region := u.m.Region(v)
			for i := range region.Blocks {
				own = own.plus(u.block(&region.Blocks[i]))
			}
			if region.Unrolled = op == ir.Loop && u.pays(region, own); region.Unrolled {
				own = own.times(region.MaxPasses - 1)
			}
		}
		total = total.plus(own)
	}
	return total
}

func (u *unroller) pays(loop *ir.Region, pass weight) bool {
	if loop.Count == 0 || loop.MaxPasses == 0 || loop.MaxPasses > maxArrayPasses {
		return false
	}
	unrolled := pass.times(loop.MaxPasses - 1)
	isIndex := func(side ir.Value) bool { return u.m.Op(side) == ir.Load && u.indexes[u.m.Args(side)[0]] }
	return unrolled.instructions <= maxUnrolledSize && (slices.ContainsFunc(u.m.Args(loop.Count), isIndex) ||
		pass.tiles > 0 && loop.MaxPasses <= maxTilePasses && unrolled.tiles <= maxTileOperations)
}
