package passes

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// opaque makes values that are the same in every dispatch, though no driver can know it. Code that passes through one
// is out of reach of the optimisations that a driver gets wrong.
//
// They rest on one fact: no grid is billions of workgroups both high and deep.
type opaque struct {
	ir.Builder
	// start computes grid and zero for the current function, once either is needed.
	start      ir.Block
	grid, zero ir.Value
	conditions uint32
}

// eachFunc runs rewrite on every function, and starts the function with whatever opaque values that took.
func (o *opaque) eachFunc(rewrite func(*ir.Func)) {
	for _, f := range o.Funcs {
		o.start = ir.Block{}
		if rewrite(f); o.start.Insts != nil {
			f.Body.Insts = append(o.start.Insts, f.Body.Insts...)
		}
	}
}

func (o *opaque) prepare() {
	if o.start.Insts != nil {
		return
	}
	o.start = o.Block(func() {
		groups := o.Builtin(spv.NumWorkgroups)
		o.grid = o.Binary(ir.And, o.Extract(groups, 1), o.Extract(groups, 2))
		// The odd factor leaves a driver no bit and no range to go by.
		const scramble = 0x9e3779b1
		o.zero = o.BinaryConst(ir.Mul, o.Bitcast(ir.U32, o.BinaryConst(ir.Min, o.Bitcast(ir.I32, o.grid), 0)), scramble)
	})
}

// never is a condition that is false. Each is a different one, or a driver that has passed one would know the next.
func (o *opaque) never() ir.Value {
	o.prepare()
	o.conditions++
	return o.Compare(ir.Equal, o.grid, o.Uint(math.MaxUint32-o.conditions))
}

// withZero applies Add, Or or Xor to an integer and zero.
func (o *opaque) withZero(op ir.Op, x ir.Value) ir.Value {
	o.prepare()
	t, zero := o.TypeOf(x), o.zero
	switch t.Bits() {
	case 16:
		zero = o.Emit(ir.Convert, ir.U16, 0, zero)
	case 64:
		zero = o.Emit(ir.Construct, ir.U32.Vector(2), 0, zero, zero)
	}
	return o.Binary(op, x, o.Splat(o.Bitcast(t.Scalar(), zero), t))
}

// repeat emits a copy of v, so that v itself can become a step after it.
func (o *opaque) repeat(v ir.Value) ir.Value {
	return o.Emit(o.Op(v), o.TypeOf(v), o.Insts[v].Imm, o.Args(v)...)
}
