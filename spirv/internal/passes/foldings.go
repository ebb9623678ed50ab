package passes

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// HideFoldings keeps three things from the optimiser of NVIDIA's driver (580). Callers must precede their callees.
//
// It attaches a 32-bit negation to the instruction that uses it, also where the hardware ignores it or applies it to
// something else: max(y, abs(x)) becomes max(y, x). So whatever may be a bare negation is combined with an opaque zero.
//
// It takes a local array of vectors, or a matrix, for a constant table if only constants are stored to it, and then
// applies a later store to one component from the start. So such a store gets an opaque value.
//
// It crashes on a maximum of a number and a 16-bit float that it finds to be constant, once that is unpacked or
// converted to f32. So such a float is made opaque too.
func HideFoldings(m *ir.Module) {
	h := foldingHider{opaque: opaque{Builder: ir.Builder{Module: m}}, varies: make([]bool, len(m.Insts))}
	for _, variable := range m.Globals {
		h.varies[variable.Value] = !m.IsOwn(variable.Value)
	}
	// A first look finds the variables that a callee, or a later part of a loop, makes vary.
	for _, f := range m.Funcs {
		m.Walk(&f.Body, h.mark)
	}
	h.eachFunc(func(f *ir.Func) { h.ExpandBlock(&f.Body, h.visit) })
}

type foldingHider struct {
	opaque
	// varies marks the values and variables that are seen to come from the dispatch's data. A driver may find any
	// other to be a constant, by inlining and unrolling, and that is worth keeping: it puts arrays in registers.
	varies []bool
}

func (h *foldingHider) isVarying(v ir.Value) bool { return int(v) < len(h.varies) && h.varies[v] }

func (h *foldingHider) mark(v ir.Value) {
	op, args := h.Op(v), h.Args(v)
	h.varies[v] = op == ir.Builtin || op == ir.Call || op == ir.Subgroup || slices.ContainsFunc(args, h.isVarying)
	switch op {
	case ir.If:
		arms := h.Region(v).Blocks
		h.varies[v] = h.varies[v] || h.isVarying(arms[0].Result) || h.isVarying(arms[1].Result)
	case ir.Store:
		h.varies[args[0]] = h.varies[v]
	case ir.Call:
		for i, param := range h.Funcs[h.Insts[v].Imm].Params {
			h.varies[param] = h.varies[param] || h.isVarying(args[i])
			if h.Op(param) == ir.RefParam {
				h.varies[args[i]] = h.varies[param]
			}
		}
	}
}

func (h *foldingHider) visit(v ir.Value) {
	h.mark(v)
	switch op, args, t := h.Op(v), h.Args(v), h.TypeOf(v); {
	case op == ir.Store:
		h.store(v, args[:len(args)-1], args[len(args)-1])
	case op == ir.Math && h.Insts[v].Imm == uint64(spv.UnpackHalf2x16) && !h.isVarying(args[0]):
		h.Rewrite(v, op, h.Insts[v].Imm, h.withZero(ir.Or, args[0]))
	case op == ir.Convert && t.Scalar() == ir.F32 && h.TypeOf(args[0]).Scalar() == ir.F16 && !h.isVarying(args[0]):
		h.Replace(v, h.Bitcast(t, h.withZero(ir.Or, h.Bitcast(ir.U32.Like(t), h.repeat(v)))))
	case !op.Pure() || !t.Integer() || t.Bits() == 64: // 16-bit operations are made of 32-bit ones
	case h.negates(op, args):
		h.Replace(v, h.withZero(ir.Or, h.repeat(v)))
	case op == ir.Sub && h.isVarying(args[1]):
		// This is a negation if the driver finds the rest to be 0, as in x % x - y. That is rare, so it gets the guard
		// that costs no instruction, though two of them can cancel.
		h.Replace(v, h.withZero(ir.Add, h.repeat(v)))
	}
}

func (h *foldingHider) negates(op ir.Op, args []ir.Value) bool {
	switch op {
	case ir.Sub:
		return args[0] == h.Zero(h.TypeOf(args[0]))
	case ir.Mul:
		return h.mayBeMinusOne(args[0], args[1]) || h.mayBeMinusOne(args[1], args[0])
	case ir.Div:
		return h.TypeOf(args[0]).Signed() && h.mayBeMinusOne(args[1], args[0])
	case ir.Not:
		// ~x + 1 is a negation. The driver also takes a variable that starts as the largest i32 to survive ~ and -.
		return h.isVarying(args[0]) || h.Op(args[0]) == ir.Load
	default:
		return false
	}
}

// mayBeMinusOne reports whether a driver may find factor to be -1, or that times a power of two, and not know x.
func (h *foldingHider) mayBeMinusOne(factor, x ir.Value) bool {
	switch bits, _ := h.Bits(factor); h.Op(factor) {
	case ir.Const:
		top := topBit(h.TypeOf(factor))
		size := 2*top - bits
		return bits >= top && size&(size-1) == 0
	case ir.Composite:
		return slices.ContainsFunc(h.Args(factor), func(part ir.Value) bool { return h.mayBeMinusOne(part, x) })
	default:
		// A signed divisor is a select that keeps 0 away.
		return h.TypeOf(factor).Signed() && h.isVarying(x) && (!h.isVarying(factor) || h.Op(factor) == ir.Select)
	}
}

func (h *foldingHider) store(v ir.Value, path []ir.Value, value ir.Value) {
	if len(path) < 3 || !h.IsOwn(path[0]) {
		return
	}
	holder := h.TypeOf(path[0])
	for _, index := range path[1 : len(path)-1] {
		i, _ := h.Bits(index)
		holder = h.Part(holder, uint32(i))
	}
	if !holder.Numeric() || h.isVarying(value) {
		return
	}
	// Any value will do that the real one is unlikely to be.
	t := h.TypeOf(value)
	decoy := h.Const(t, 0x41<<(t.Bits()-8))
	if t == ir.Bool {
		decoy = h.Not(value)
	}
	h.Rewrite(v, ir.Store, 0, append(path[:len(path):len(path)], h.Select(h.never(), decoy, value))...)
}
