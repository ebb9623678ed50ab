package passes

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// Index is a way to number the invocations of a grid.
type Index uint8

// The indices.
const (
	NoIndex Index = iota
	IndexX        // the global id's x
	IndexXY       // the global id's y, times the grid's width in invocations, plus its x
)

// An element is followed in 64 units of two bytes, the size of the smallest scalar.
const (
	unitBytes       = 2
	maxElementBytes = 64 * unitBytes
)

// units is a set of parts of an element.
type units uint64

func unitsOf(offset, size uint32) units { return (1<<(size/unitBytes) - 1) << (offset / unitBytes) }

// coverProof follows one invocation, whose index is taken to be in bounds, through the entry point.
type coverProof struct {
	algebra
	buffer ir.Value
	index  polynomial
	all    units
	failed bool
}

// Covers looks for an index such that every invocation for which it is in bounds stores every byte of that element
// of buffer, whichever way it takes. Padding is never stored, so an element with padding has no such index.
func Covers(m *ir.Module, buffer ir.Value) Index {
	t := &m.Types[m.TypeOf(buffer)]
	if t.Kind != ir.ArrayKind || t.Len != 0 || t.Stride > maxElementBytes {
		return NoIndex
	}
	a := algebra{m, map[component]polynomial{}}
	x := a.builtin(spv.GlobalInvocationID, 0)
	width := a.builtin(spv.NumWorkgroups, 0).times(number(m.WorkgroupSize[0]))
	for i, index := range []polynomial{x, a.builtin(spv.GlobalInvocationID, 1).times(width).plus(x)} {
		p := coverProof{algebra: a, buffer: buffer, index: index, all: unitsOf(0, t.Stride)}
		if p.block(&m.Entry().Body, 0) == p.all && !p.failed {
			return IndexX + Index(i)
		}
	}
	return NoIndex
}

// block gives what is certain to have been stored after b, given what was before it.
func (p *coverProof) block(b *ir.Block, stored units) units {
	for _, v := range b.Insts {
		if stored == p.all || p.failed {
			break
		}
		switch args := p.m.Args(v); p.m.Op(v) {
		case ir.Store:
			if args[0] == p.buffer && p.isIndex(args[1]) {
				stored |= p.part(args[2:len(args)-1], p.m.TypeOf(args[len(args)-1]))
			}
		case ir.If:
			arms := p.m.Region(v).Blocks
			if outcome := p.outcome(args[0], 0); outcome.single() {
				stored = p.block(&arms[1-outcome.lo], stored)
			} else {
				stored = p.block(&arms[0], stored) & p.block(&arms[1], stored)
			}
		case ir.Loop, ir.Switch:
			for i := range p.m.Region(v).Blocks {
				p.m.Walk(&p.m.Region(v).Blocks[i], func(v ir.Value) { p.failed = p.failed || p.m.Op(v) == ir.Return })
			}
		case ir.Return:
			p.failed = true
		}
	}
	return stored
}

func (p *coverProof) isIndex(v ir.Value) bool {
	if args := p.m.Args(v); p.m.Op(v) == ir.Min && p.m.TypeOf(v) == ir.U32 {
		// A cap that no index in bounds exceeds.
		for i, arg := range args {
			if most, ok := p.m.Bits(arg); ok && int64(most) >= lengthBounds(p.m, p.buffer).hi-1 {
				v = args[1-i]
			}
		}
	}
	found := p.of(v, 0, 0)
	return found != nil && slices.Equal(found, p.index)
}

// part gives the bytes of the scalar or vector that indices select in an element.
func (p *coverProof) part(indices []ir.Value, leaf ir.TypeID) units {
	t, offset := p.m.Part(p.m.TypeOf(p.buffer), 0), uint32(0)
	for _, index := range indices {
		i, ok := p.m.Bits(index)
		switch info := &p.m.Types[t]; {
		case ok && info.Kind == ir.StructKind:
			offset += info.Members[i].Offset
		case ok && i < uint64(info.Len):
			offset += uint32(i) * info.Stride
		default:
			return 0
		}
		t = p.m.Part(t, uint32(i))
	}
	return unitsOf(offset, uint32(leaf.Lanes())*leaf.Bits()/8)
}

// outcome bounds a condition, given that the index is in bounds.
func (p *coverProof) outcome(v ir.Value, depth int) interval {
	const maxDepth = 4
	switch op, args := p.m.Op(v), p.m.Args(v); {
	case depth > maxDepth:
	case op == ir.Not:
		inner := p.outcome(args[0], depth+1)
		return interval{1 - inner.hi, 1 - inner.lo}
	case op == ir.And, op == ir.Or:
		return combine(op, ir.Bool, p.outcome(args[0], depth+1), p.outcome(args[1], depth+1))
	case op == ir.Less && p.isLength(args[1]) && p.isIndex(args[0]):
		return isTrue
	}
	return anyBool
}

func (p *coverProof) isLength(v ir.Value) bool {
	if p.m.Op(v) == ir.Bitcast && lengthBounds(p.m, p.buffer).hi <= math.MaxInt32 {
		v = p.m.Args(v)[0]
	}
	return p.m.Op(v) == ir.ArrayLength && p.m.Args(v)[0] == p.buffer
}
