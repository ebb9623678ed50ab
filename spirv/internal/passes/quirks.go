package passes

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// DismissPadding makes the lanes that pad a subgroup return at once, if there is a loop for them to be caught in.
// They have ids past the workgroup's and read zeros, so they may never meet a loop's exit. A ballot leaves them out.
func DismissPadding(m *ir.Module) {
	loops := false
	for _, f := range m.Funcs {
		m.Walk(&f.Body, func(v ir.Value) { loops = loops || m.Op(v) == ir.Loop })
	}
	if !loops {
		return
	}
	b := ir.Builder{Module: m}
	m.Entry().Body = b.Block(func() {
		present := b.Extract(b.Emit(ir.Subgroup, ir.U32.Vector(4), uint64(spv.OpGroupNonUniformBallot), b.Truth(true)), 0)
		own := b.Binary(ir.Shl, b.Uint(1), b.BinaryConst(ir.And, b.Builtin(spv.SubgroupLocalInvocationID), 31))
		b.When(b.Compare(ir.Equal, b.Binary(ir.And, present, own), b.Uint(0)), func() { b.Emit(ir.Return, ir.Void, 0) })
		b.Place(m.Entry().Body.Insts...)
	})
}

// WidenByHalves writes each conversion of an i32 to 64 bits as the pair of its value and its sign. Mesa 22.3 compares a
// plainly widened value with a constant as if it were never negative.
func WidenByHalves(m *ir.Module) {
	if !slices.ContainsFunc(m.Insts, func(inst ir.Inst) bool { return inst.Op == ir.Convert && inst.Type.Bits() == 64 }) {
		return
	}
	b := ir.Builder{Module: m}
	widen := func(x ir.Value, to ir.TypeID) ir.Value {
		return b.Bitcast(to, b.Emit(ir.Construct, ir.I32.Vector(2), 0, x, b.Binary(ir.Shr, x, b.Uint(31))))
	}
	b.Expand(func(v ir.Value) {
		to := m.TypeOf(v)
		if m.Op(v) != ir.Convert || !to.Integer() || to.Bits() != 64 || m.TypeOf(m.Args(v)[0]).Scalar() != ir.I32 {
			return
		}
		x := m.Args(v)[0]
		if to.Lanes() == 1 {
			b.Replace(v, widen(x, to))
			return
		}
		lanes := make([]ir.Value, to.Lanes())
		for i := range lanes {
			lanes[i] = widen(b.Emit(ir.Extract, ir.I32, uint64(i), x), to.Scalar())
		}
		b.Rewrite(v, ir.Construct, 0, lanes...)
	})
}

// StoreBackwards stores each array in a function or private variable part by part, from the last. Mesa's hardware
// drivers recognise the copy of an array by its stores coming in order, and optimise for ever if that copy puts an array
// back where it came from.
func StoreBackwards(m *ir.Module) {
	b := ir.Builder{Module: m}
	var store func(path []ir.Value, value ir.Value) ir.Value
	store = func(path []ir.Value, value ir.Value) (last ir.Value) {
		path = slices.Clip(path)
		if !m.Types[m.TypeOf(value)].HasArray && m.Types[m.TypeOf(value)].Kind != ir.MatrixKind || m.Full() {
			return b.Emit(ir.Store, ir.Void, 0, append(path, value)...)
		}
		for i := m.Parts(m.TypeOf(value)); i > 0; i-- {
			last = store(append(path, m.Uint(i-1)), b.Extract(value, i-1))
		}
		return last
	}
	b.Expand(func(v ir.Value) {
		if m.Op(v) != ir.Store {
			return
		}
		args := m.Args(v)
		path, value := args[:len(args)-1], args[len(args)-1]
		if m.IsOwn(path[0]) && !m.TypeOf(value).Numeric() && !m.IsConstant(value) {
			b.Replace(v, store(path, value))
		}
	})
}

// HideSignDrops makes opaque each integer that may be another without its top bit. Lavapipe blends integers as floats,
// and LLVM 23 turns a test of such bits for zero into one for a float's zero, which a small integer passes as a denormal.
func HideSignDrops(m *ir.Module) {
	o := opaque{Builder: ir.Builder{Module: m}}
	hide := func(v ir.Value) {
		switch op, args := m.Op(v), m.Args(v); {
		case !op.Pure() || len(args) < 2 || !m.TypeOf(args[0]).Integer():
		case op == ir.Equal: // x == 0 || x == 1 << 31
			if at := slices.IndexFunc(args, func(arg ir.Value) bool { return hasComponent(m, arg, topBit(m.TypeOf(arg))) }); at >= 0 {
				hidden := o.withZero(ir.Xor, args[at])
				m.Args(v)[at] = hidden
			}
		case mayDropSign(m, v):
			o.Replace(v, o.withZero(ir.Xor, o.repeat(v)))
		}
	}
	o.eachFunc(func(f *ir.Func) { o.ExpandBlock(&f.Body, hide) })
}

func topBit(t ir.TypeID) uint64 { return 1 << (t.Bits() - 1) }

// hasComponent reports whether v is a constant with a component of the given bits.
func hasComponent(m *ir.Module, v ir.Value, bits uint64) bool {
	if m.Op(v) == ir.Composite {
		return slices.ContainsFunc(m.Args(v), func(part ir.Value) bool { return hasComponent(m, part, bits) })
	}
	return m.Op(v) == ir.Const && m.Insts[v].Imm == bits
}

func mayDropSign(m *ir.Module, v ir.Value) bool {
	args, top := m.Args(v), topBit(m.TypeOf(v))
	x, y := args[0], args[1]
	either := func(bits uint64) bool { return hasComponent(m, x, bits) || hasComponent(m, y, bits) }
	switch m.Op(v) {
	case ir.Shl:
		return !m.IsConstant(y) || hasComponent(m, y, 1)
	case ir.And:
		return !m.IsConstant(x) && !m.IsConstant(y) || either(top-1)
	case ir.Mul:
		return either(2)
	case ir.Rem:
		return hasComponent(m, y, top)
	case ir.Add:
		return x == y || m.Op(x) == ir.Load && m.Op(y) == ir.Load && slices.Equal(m.Args(x), m.Args(y))
	default:
		return m.Op(v) == ir.Native && spv.Op(m.Insts[v].Imm) == spv.OpBitFieldUExtract
	}
}
