package passes

import (
	"math/bits"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// maxAlignmentRounds bounds the walks over the module. Each carries what it has learnt one step against program order.
const maxAlignmentRounds = 64

// mostZeros is the most low bits that are followed: more than the step of any loop over a tile's width has.
const mostZeros = 12

// findAlignments finds a power of two that each 32-bit integer is a multiple of. That proves subgroup matrices aligned,
// and shows that a counter below 32 in steps of 16 is at most 16. It starts by taking every integer for a multiple of the
// largest power, and lowers that until nothing changes. A local has one answer for all that is ever stored in it.
// It gives nil if the module has no subgroup matrices, or takes too many rounds.
func findAlignments(m *ir.Module) *aligner {
	if !m.HasTiles {
		return nil
	}
	a := &aligner{m: m, lacks: make([]uint8, len(m.Insts)), results: make([]uint8, len(m.Funcs))}
	for range maxAlignmentRounds {
		a.changed = false
		for i, f := range m.Funcs {
			m.Walk(&f.Body, func(v ir.Value) { a.visit(v, &a.results[i]) })
		}
		if !a.changed {
			return a
		}
	}
	return nil
}

// factor is a power of two that divides a value. A nil aligner knows only 1.
func (a *aligner) factor(v ir.Value) int64 {
	if a == nil {
		return 1
	}
	return 1 << a.zeros(v)
}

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
			zeros += uint8(a.m.Insts[args[1]].Imm & 31)
		}
	case ir.Div, ir.Shr: // exact where the low bits are known to be 0
		by, constant := a.m.Bits(args[1])
		if inst.Op == ir.Div {
			by, constant = uint64(bits.TrailingZeros64(by)), constant && bits.OnesCount64(by) == 1
		}
		if zeros = a.zeros(args[0]); constant && by <= uint64(zeros) {
			zeros -= uint8(by)
		} else {
			zeros = 0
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
