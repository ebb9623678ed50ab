package passes

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/spv"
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
	b := ir.Builder{Module: m}
	widen := func(x ir.Value, to ir.TypeID) ir.Value {
		return b.Bitcast(to, b.Emit(ir.Construct, ir.I32.Vector(2), 0, x, b.Binary(ir.Shr, x, b.Uint(31))))
	}
	b.Expand(func(v ir.Value) {
		to := m.TypeOf(v)
		if m.Op(v) != ir.Convert || !to.Integer() || m.TypeOf(m.Args(v)[0]).Scalar() != ir.I32 {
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

// maxBackwardScalars bounds the values that StoreBackwards takes apart. Only a struct can be larger.
const maxBackwardScalars = 1024

// StoreBackwards stores each composite in a function or private variable part by part, from the last. Mesa's hardware
// drivers recognise the copy of an array by its stores coming in order, and optimise for ever if that copy puts an array
// back where it came from.
func StoreBackwards(m *ir.Module) {
	b := ir.Builder{Module: m}
	var store func(path []ir.Value, value ir.Value) ir.Value
	store = func(path []ir.Value, value ir.Value) (last ir.Value) {
		path = slices.Clip(path)
		if m.TypeOf(value).Numeric() {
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
		if t := m.TypeOf(value); m.IsOwn(path[0]) && !t.Numeric() && !m.IsConstant(value) && m.Types[t].Scalars <= maxBackwardScalars {
			b.Replace(v, store(path, value))
		}
	})
}

// HideZeroTests makes the 0 or the sign bit that an integer is compared with opaque. Lavapipe blends integers as
// floats, and LLVM 23 then turns x << 1 == 0 into a test for a float's zero, which every small x passes as a denormal.
func HideZeroTests(m *ir.Module) {
	o := opaque{Builder: ir.Builder{Module: m}}
	hide := func(v ir.Value) {
		if op := m.Op(v); op != ir.Equal && op != ir.Less || !m.TypeOf(m.Args(v)[0]).Integer() {
			return
		}
		for i, arg := range m.Args(v) {
			bits, constant := m.Bits(arg)
			// Comparing a variable with 0 or 1 tests all its bits, and is how loops count.
			if constant && (bits <= 1 && m.Op(m.Args(v)[1-i]) != ir.Load || bits == 1<<(m.TypeOf(arg).Bits()-1)) {
				hidden := o.withZero(ir.Or, arg)
				m.Args(v)[i] = hidden
			}
		}
	}
	o.eachFunc(func(f *ir.Func) { o.ExpandBlock(&f.Body, hide) })
}
