package passes

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// maxSubgroupSize is WGSL's and Vulkan's bound.
const maxSubgroupSize = 128

// imageBounds holds every size and count of a texture.
var imageBounds = interval{1, math.MaxInt32}

// derive bounds the result of a pure instruction from its operands.
func (s *simplifier) derive(v ir.Value) interval {
	inst, args := s.m.Insts[v], s.m.Args(v)
	t := inst.Type
	switch inst.Op {
	case ir.Builtin:
		return s.builtinBounds(spv.BuiltIn(inst.Imm), max(s.m.WorkgroupSize[0], s.m.WorkgroupSize[1], s.m.WorkgroupSize[2]))
	case ir.ArrayLength:
		return lengthBounds(s.m, args[0])
	case ir.ImageQuery:
		return imageBounds
	case ir.Select:
		return s.bounds(args[1]).join(s.bounds(args[2]))
	case ir.Load, ir.Math, ir.Tile:
		return whole(t)
	}
	from := s.m.TypeOf(args[0])
	if inst.Op == ir.Convert && from.Scalar() == ir.U16 {
		return interval{0, math.MaxUint16}
	} else if inst.Op == ir.Convert && from.Scalar() == ir.I16 {
		return interval{math.MinInt16, math.MaxInt16}.wrap(t)
	}
	if !ranged(from) {
		return whole(t)
	}
	a := s.bounds(args[0])
	switch inst.Op {
	case ir.Not:
		if t.Scalar() == ir.Bool {
			return interval{1 - a.hi, 1 - a.lo}
		}
		return interval{^a.hi, ^a.lo}.wrap(t)
	case ir.Bitcast:
		return a.wrap(t)
	case ir.Construct:
		for _, part := range args[1:] {
			a = a.join(s.bounds(part))
		}
		return a
	case ir.Extract:
		if s.m.Op(args[0]) == ir.Builtin {
			return s.builtinBounds(spv.BuiltIn(s.m.Insts[args[0]].Imm), s.m.WorkgroupSize[inst.Imm])
		}
		return a
	case ir.Shuffle:
		return a
	case ir.Native:
		return nativeBounds(spv.Op(inst.Imm), t, a)
	case ir.And:
		for i, arg := range args {
			if mask, ok := s.m.Bits(arg); ok && mask != 0 && int64(mask) < s.alignments.factor(args[1-i]) {
				return exactly(0)
			}
		}
	case ir.Less:
		if from == ir.U32 && s.less(args[0], args[1]) {
			return isTrue
		}
	}
	return combine(inst.Op, from, a, s.bounds(args[1]))
}

func nativeBounds(op spv.Op, t ir.TypeID, first interval) interval {
	switch op {
	case spv.OpAny, spv.OpAll, spv.OpVectorExtractDynamic:
		return first
	case spv.OpBitCount:
		return interval{0, 32}
	default:
		return whole(t)
	}
}

// builtinBounds bounds a built-in value, on an axis along which a workgroup has the given size.
func (s *simplifier) builtinBounds(which spv.BuiltIn, size uint32) interval {
	if lanes := int64(s.m.TileLanes); lanes != 0 && s.m.WorkgroupSize[0]%s.m.TileLanes == 0 {
		switch subgroups := int64(s.m.Invocations()) / lanes; which {
		case spv.SubgroupLocalInvocationID:
			return interval{0, lanes - 1}
		case spv.SubgroupID:
			return interval{0, subgroups - 1}
		}
	}
	switch which {
	case spv.LocalInvocationID:
		return interval{0, int64(size) - 1}
	case spv.LocalInvocationIndex:
		return interval{0, int64(s.m.Invocations()) - 1}
	case spv.SubgroupLocalInvocationID:
		return interval{0, maxSubgroupSize - 1}
	case spv.SubgroupSize:
		return interval{1, maxSubgroupSize}
	default:
		return whole(ir.U32)
	}
}

// lengthBounds bounds the length of a buffer's runtime-sized array. A binding has at least one element, and under 4 GiB.
func lengthBounds(m *ir.Module, buffer ir.Value) interval {
	offset, stride := m.RuntimeArray(m.TypeOf(buffer))
	bounds := interval{1, max(int64((math.MaxUint32-offset)/stride), 1)}
	if m.Variable(buffer).SizeWord != 0 {
		// The host may call a binding shorter than it is.
		bounds.lo = 0
	}
	return bounds
}

// exceeder finds a value that the u32 v is less than by its form: n for x % n, and for min(x, n - 1).
func (s *simplifier) exceeder(v ir.Value) ir.Value {
	if s.m.TypeOf(v) != ir.U32 {
		return 0
	}
	switch args := s.m.Args(v); s.m.Op(v) {
	case ir.Rem:
		return args[1]
	case ir.Sub:
		if taken := s.bounds(args[1]); taken.lo > 0 && s.bounds(args[0]).lo >= taken.hi {
			return args[0]
		}
	case ir.Min:
		for _, arg := range args {
			if !s.m.IsConstant(arg) && s.facts[arg].below != 0 {
				return s.facts[arg].below
			}
		}
	}
	return 0
}

// fold gives an existing value that equals the pure instruction v, or 0. It may also restate v.
func (s *simplifier) fold(v ir.Value) ir.Value {
	inst, args := s.m.Insts[v], s.m.Args(v)
	switch inst.Op {
	case ir.Select:
		if outcome, ok := s.m.Bits(args[0]); ok {
			return args[2-outcome]
		}
	case ir.Extract:
		return s.foldExtract(v, args[0], uint32(inst.Imm))
	case ir.Not, ir.Bitcast:
		if s.m.Op(args[0]) == inst.Op && ranged(inst.Type) {
			if inner := s.m.Args(args[0])[0]; s.m.TypeOf(inner) == inst.Type {
				return inner
			}
		}
	case ir.Add, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Min, ir.Max:
		if !ranged(inst.Type) {
			return 0
		}
		if args[0] > args[1] {
			args[0], args[1] = args[1], args[0]
		}
		if a, b := s.bounds(args[0]), s.bounds(args[1]); leavesAlone(inst.Op, a, b) {
			return args[0]
		} else if leavesAlone(inst.Op, b, a) {
			return args[1]
		}
	case ir.Sub, ir.Div, ir.Rem, ir.Shl, ir.Shr:
		if ranged(inst.Type) && leavesAlone(inst.Op, s.bounds(args[0]), s.bounds(args[1])) {
			return args[0]
		}
	}
	return 0
}

// leavesAlone reports whether the operation gives its first operand for all operands in a and b.
func leavesAlone(op ir.Op, a, b interval) bool {
	switch op {
	case ir.Mul, ir.Div:
		return b == exactly(1)
	case ir.Rem:
		return a.lo >= 0 && a.hi < b.lo
	case ir.And:
		return b.single() && a.lo >= 0 && fill(a.hi)&^b.lo == 0
	case ir.Min:
		return a.hi <= b.lo
	case ir.Max:
		return a.lo >= b.hi
	default:
		return b == exactly(0)
	}
}

func (s *simplifier) foldExtract(v, from ir.Value, i uint32) ir.Value {
	switch parts := s.m.Args(from); s.m.Op(from) {
	case ir.Const, ir.Composite:
		return s.m.ConstPart(from, i)
	case ir.Construct:
		if t := s.m.TypeOf(from); !t.Numeric() || len(parts) == t.Lanes() {
			return parts[i]
		}
	case ir.Shuffle:
		s.m.Rewrite(v, ir.Extract, s.m.Insts[from].Imm>>(2*i)&3, parts[0])
	}
	return 0
}
