package passes

import (
	"cmp"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// An index that needs more than this is not one of the forms that are looked for.
const (
	maxTerms           = 16
	maxPolynomialDepth = 64
)

// monomial is a product of unknowns, as a power in each group of four bits. No power reaches 8.
type monomial uint64

const monomialOverflow monomial = 0x888888888

// The unknowns of the x axis. Those of y and z follow each.
const (
	laneUnknown = 3 * iota
	groupUnknown
	countUnknown
)

type term struct {
	monomial
	factor uint32
}

// polynomial is a 32-bit integer in terms of the local id, the workgroup id and the workgroup count, modulo 2^32.
// Its terms are sorted and not zero, so equal polynomials are equal slices. Nil stands for any other value.
type polynomial []term

func number(n uint32) polynomial { return normal([]term{{0, n}}) }

func unknown(which int) polynomial { return polynomial{{1 << (4 * which), 1}} }

func normal(terms []term) polynomial {
	slices.SortFunc(terms, func(a, b term) int { return cmp.Compare(a.monomial, b.monomial) })
	sum := polynomial{}
	for _, t := range terms {
		if t.monomial&monomialOverflow != 0 {
			return nil
		}
		if last := len(sum) - 1; last >= 0 && sum[last].monomial == t.monomial {
			sum[last].factor += t.factor
		} else {
			sum = append(sum, t)
		}
	}
	if sum = slices.DeleteFunc(sum, func(t term) bool { return t.factor == 0 }); len(sum) > maxTerms {
		return nil
	}
	return sum
}

func (p polynomial) plus(q polynomial) polynomial {
	if p == nil || q == nil {
		return nil
	}
	return normal(slices.Concat(p, q))
}

func (p polynomial) times(q polynomial) polynomial {
	if p == nil || q == nil {
		return nil
	}
	var terms []term
	for _, a := range p {
		for _, b := range q {
			terms = append(terms, term{a.monomial + b.monomial, a.factor * b.factor})
		}
	}
	return normal(terms)
}

// algebra restates values as polynomials.
type algebra struct {
	m     *ir.Module
	known map[component]polynomial
}

type component struct {
	value ir.Value
	lane  int
}

func (a *algebra) builtin(which spv.BuiltIn, axis int) polynomial {
	size := a.m.WorkgroupSize
	switch which {
	case spv.LocalInvocationID:
		if size[axis] == 1 {
			return number(0)
		}
		return unknown(laneUnknown + axis)
	case spv.WorkgroupID:
		return unknown(groupUnknown + axis)
	case spv.NumWorkgroups:
		return unknown(countUnknown + axis)
	case spv.GlobalInvocationID:
		return unknown(groupUnknown + axis).times(number(size[axis])).plus(a.builtin(spv.LocalInvocationID, axis))
	case spv.LocalInvocationIndex:
		index := number(0)
		for axis := range slices.Backward(size[:]) {
			index = index.times(number(size[axis])).plus(a.builtin(spv.LocalInvocationID, axis))
		}
		return index
	default:
		return nil
	}
}

// of restates one component of v.
func (a *algebra) of(v ir.Value, lane, depth int) polynomial {
	if t := a.m.TypeOf(v); !t.Integer() || t.Bits() != 32 || depth > maxPolynomialDepth {
		return nil
	}
	p, ok := a.known[component{v, lane}]
	if !ok {
		p = a.restate(v, lane, depth+1)
		a.known[component{v, lane}] = p
	}
	return p
}

func (a *algebra) restate(v ir.Value, lane, depth int) polynomial {
	inst, args := a.m.Insts[v], a.m.Args(v)
	operand := func(i int) polynomial { return a.of(args[i], lane, depth) }
	switch inst.Op {
	case ir.Const:
		return number(uint32(inst.Imm))
	case ir.Builtin:
		return a.builtin(spv.BuiltIn(inst.Imm), lane)
	case ir.Composite, ir.Construct:
		if len(args) == inst.Type.Lanes() {
			return a.of(args[lane], 0, depth)
		}
	case ir.Extract:
		return a.of(args[0], int(inst.Imm), depth)
	case ir.Shuffle:
		return a.of(args[0], int(inst.Imm>>(2*lane)&3), depth)
	case ir.Bitcast:
		return operand(0)
	case ir.Add:
		return operand(0).plus(operand(1))
	case ir.Sub:
		return operand(0).plus(operand(1).times(number(^uint32(0))))
	case ir.Mul:
		return operand(0).times(operand(1))
	case ir.Shl:
		if count, ok := a.m.Bits(args[1]); ok {
			return operand(0).times(number(1 << count))
		}
	}
	return nil
}
