package passes

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// Prune drops the instructions whose results are unused and that have no effect, the stores to locals that are
// never read, and the functions that are never called.
func Prune(m *ir.Module) {
	m.SortFuncs()
	p := pruner{m: m, used: make([]bool, len(m.Insts)), read: make([]bool, len(m.Insts))}
	for _, f := range m.Funcs {
		m.Walk(&f.Body, func(v ir.Value) {
			if op := m.Op(v); op == ir.Load || op == ir.Call {
				for _, arg := range m.Args(v) {
					p.read[arg] = true
				}
			}
		})
		p.block(&f.Body, true)
	}
}

type pruner struct {
	m          *ir.Module
	used, read []bool
}

// block works backwards, so that all uses of a value are seen before it is.
func (p *pruner) block(b *ir.Block, keepResult bool) {
	if !keepResult {
		b.Result = 0
	}
	p.used[b.Result] = true
	kept := len(b.Insts)
	for _, v := range slices.Backward(b.Insts) {
		if p.needed(v) {
			kept--
			b.Insts[kept] = v
			for _, arg := range p.m.Args(v) {
				p.used[arg] = true
			}
		}
	}
	b.Insts = b.Insts[kept:]
}

func (p *pruner) needed(v ir.Value) bool {
	switch op := p.m.Op(v); {
	case op.Pure(), op == ir.ImageRead:
		return p.used[v]
	case op == ir.Load, op == ir.LoadTile:
		variable := p.m.Variable(p.m.Args(v)[0])
		return p.used[v] || variable != nil && variable.Volatile
	case op == ir.Store:
		variable := p.m.Args(v)[0]
		return p.m.Op(variable) != ir.Local || p.read[variable]
	case op.HasBlocks():
		needed := p.used[v] || op == ir.Loop
		if !p.used[v] {
			p.m.Insts[v].Type = ir.Void
		}
		blocks := p.m.Region(v).Blocks
		for i := range slices.Backward(blocks) {
			p.block(&blocks[i], p.used[v] || op == ir.Loop)
			needed = needed || len(blocks[i].Insts) > 0
		}
		return needed
	default:
		return true
	}
}
