package writer

// NoContraction alone lets a driver assume that there is no NaN, infinity or negative zero: Mesa then makes x * 0 and
// x - x zero, and x + 0 x. Where SignedZeroInfNanPreserve cannot stop that, precise code veils the operands. A veil is
// a select whose condition always holds, which the driver cannot know.

import (
	"math/bits"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// veilCondition is the veils' condition, and the block in which it was last computed.
type veilCondition struct{ value, block id }

// needsVeils reports whether an operation on operands of type t needs them veiled.
func (w *writer) needsVeils(op ir.Op, t ir.TypeID) bool {
	if !w.options.Precise || w.exact || !t.Float() {
		return false
	}
	switch floats := &w.options.Floats; op {
	case ir.Add, ir.Sub, ir.Mul, ir.Div:
		return floats.FoldsZeros || !floats.KeepSpecials[bits.TrailingZeros32(t.Bits()/16)]
	case ir.Equal, ir.Less, ir.LessEqual:
		// No mode stops NVIDIA's driver (580) from making abs(x) >= 0 true.
		return true
	default:
		return false
	}
}

// veiled gives the ids of the operands of a float operation. Except in a product, the last always has a veil, so that
// it cannot be seen to cancel the rest, nor a comparison to make a select a minimum.
func (w *writer) veiled(args []ir.Value, product bool) []id {
	operands := make([]id, len(args))
	for i, arg := range args {
		if operands[i] = w.value(arg); !w.unknowable(arg) || !product && i == len(args)-1 {
			// Each operand has a decoy of its own, or equal operands would still be equal.
			t := w.m.TypeOf(arg)
			decoy := w.m.Const(t, uint64(0x41+i)<<(t.Bits()-8)) // an ordinary number in every width
			operands[i] = w.emit(spv.OpSelect, t, w.alwaysTrue(t), operands[i], w.value(decoy))
		}
	}
	return operands
}

// unknowable reports whether no optimisation can find v to be a constant.
func (w *writer) unknowable(v ir.Value) bool {
	for w.m.Op(v) == ir.Extract || w.m.Op(v) == ir.Shuffle {
		v = w.m.Args(v)[0]
	}
	switch w.m.Op(v) {
	case ir.Add, ir.Sub, ir.Mul:
		return true // its own operands are veiled or unknowable
	case ir.Load:
		variable := w.m.Variable(w.m.Args(v)[0])
		return variable != nil && variable.ReadOnly && isBuffer(variable.Class)
	default:
		return false
	}
}

// alwaysTrue says, in the given shape, that the dispatch has a workgroup.
func (w *writer) alwaysTrue(shape ir.TypeID) id {
	if w.veil.block != w.current {
		groups := w.emit(spv.OpCompositeExtract, ir.U32, w.ownBuiltin(spv.NumWorkgroups), 0)
		w.veil = veilCondition{w.emit(spv.OpULessThan, ir.Bool, w.uint(0), groups), w.current}
	}
	c := w.veil.value
	if shape.Lanes() == 1 {
		return c
	}
	return w.emit(spv.OpCompositeConstruct, ir.Bool.Like(shape), []id{c, c, c, c}[:shape.Lanes()]...)
}
