package passes

import (
	"math/bits"

	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// maxAlignmentRounds bounds the walks over the module. Each carries what it has learnt one step against program order.
const maxAlignmentRounds = 32

// ProveAlignment folds x & mask to 0 where x is sure to be a multiple of a power of two above mask, and with it the
// tests that subgroup matrices are aligned. It starts by taking every integer for a multiple of the largest alignment,
// and lowers that until nothing changes. A local has one answer for all that is ever stored in it.
func ProveAlignment(m *ir.Module) {
	a := aligner{m: m, lacks: make([]uint8, len(m.Insts)), results: make([]uint8, len(m.Funcs))}
	for round := 0; round == 0 || a.changed; round++ {
		if round == maxAlignmentRounds {
			return
		}
		a.changed = false
		for i, f := range m.Funcs {
			m.Walk(&f.Body, func(v ir.Value) { a.visit(v, &a.results[i]) })
		}
	}
	for _, f := range m.Funcs {
		m.Walk(&f.Body, func(v ir.Value) {
			if args := m.Args(v); m.Op(v) == ir.And && m.TypeOf(v) == ir.U32 {
				if mask, ok := m.Bits(args[1]); ok && mask < 1<<a.zeros(args[0]) {
					args[0] = m.Uint(0)
				}
			}
		})
	}
}

var mostZeros = uint8(bits.TrailingZeros32(tile.MaxAlignment))

type aligner struct {
	m *ir.Module
	// lacks counts, by value, how many of the mostZeros low bits may be set. results does so for what each function returns.
	lacks, results []uint8
	changed        bool
}

// zeros counts the low bits that are sure to be 0 in a 32-bit integer, or in all that a variable holds.
func (a *aligner) zeros(v ir.Value) uint8 {
	inst := a.m.Insts[v]
	switch {
	case inst.Type != ir.U32 && inst.Type != ir.I32, inst.Op == ir.Global, inst.Op == ir.RefParam:
		return 0
	case inst.Op == ir.Const:
		return min(uint8(bits.TrailingZeros64(inst.Imm)), mostZeros)
	default:
		return mostZeros - a.lacks[v]
	}
}

func (a *aligner) lower(lacks *uint8, zeros uint8) {
	if zeros < mostZeros-*lacks {
		*lacks, a.changed = mostZeros-zeros, true
	}
}

func (a *aligner) visit(v ir.Value, result *uint8) {
	var zeros uint8
	switch inst, args := a.m.Insts[v], a.m.Args(v); inst.Op {
	case ir.Add, ir.Sub, ir.Or, ir.Xor, ir.Min, ir.Max, ir.Rem:
		zeros = min(a.zeros(args[0]), a.zeros(args[1]))
	case ir.Select:
		zeros = min(a.zeros(args[1]), a.zeros(args[2]))
	case ir.And:
		zeros = max(a.zeros(args[0]), a.zeros(args[1]))
	case ir.Mul:
		zeros = a.zeros(args[0]) + a.zeros(args[1])
	case ir.Shl:
		if zeros = a.zeros(args[0]); a.m.Op(args[1]) == ir.Const {
			zeros += uint8(a.m.Insts[args[1]].Imm)
		}
	case ir.Bitcast, ir.Load:
		zeros = a.zeros(args[0])
	case ir.Store:
		a.lower(&a.lacks[args[0]], a.zeros(args[len(args)-1]))
	case ir.Return:
		if len(args) > 0 {
			a.lower(result, a.zeros(args[0]))
		}
	case ir.Call:
		for i, param := range a.m.Funcs[inst.Imm].Params {
			if a.lower(&a.lacks[param], a.zeros(args[i])); a.m.Op(param) == ir.RefParam {
				a.lower(&a.lacks[args[i]], 0)
			}
		}
		zeros = mostZeros - a.results[inst.Imm]
	}
	a.lower(&a.lacks[v], zeros)
}
