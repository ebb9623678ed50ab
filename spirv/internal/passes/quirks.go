package passes

import (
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
