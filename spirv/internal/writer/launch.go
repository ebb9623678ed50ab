package writer

import (
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/spv"
)

// The launch block is an array of vec4<u32>. These are its first elements.
const (
	launchBase = iota
	launchCount
)

func (w *writer) launchVector(element uint32) id {
	vec4 := ir.U32.Vector(4)
	whole := w.emit(spv.OpLoad, vec4, w.address([]ir.Value{w.m.Launch, w.m.Uint(element)}, vec4))
	return w.emit(spv.OpVectorShuffle, ir.U32.Vector(3), whole, whole, 0, 1, 2)
}

// builtin reads a built-in value, corrected for a dispatch that is one piece of a larger grid.
func (w *writer) builtin(which spv.BuiltIn) id {
	t := ir.BuiltinType(which)
	own := w.emit(spv.OpLoad, t, w.input(which))
	if w.m.Launch == 0 {
		return own
	}
	switch which {
	case spv.WorkgroupID:
		return w.emit(spv.OpIAdd, t, own, w.launchVector(launchBase))
	case spv.GlobalInvocationID:
		size := w.m.WorkgroupSize
		scale := w.m.ConstComposite(t, []ir.Value{w.m.Uint(size[0]), w.m.Uint(size[1]), w.m.Uint(size[2])})
		return w.emit(spv.OpIAdd, t, own, w.emit(spv.OpIMul, t, w.launchVector(launchBase), w.value(scale)))
	case spv.NumWorkgroups:
		whole := w.launchVector(launchCount)
		first := w.emit(spv.OpVectorShuffle, t, whole, whole, 0, 0, 0)
		return w.emit(spv.OpSelect, t, w.emit(spv.OpIEqual, ir.Bool.Like(t), first, w.value(w.m.Zero(t))), own, whole)
	default:
		return own
	}
}

func (w *writer) arrayLength(buffer ir.Value) id {
	t, word := w.m.TypeOf(buffer), w.m.Variable(buffer).SizeWord
	if word == 0 {
		return w.emit(spv.OpArrayLength, ir.U32, w.value(buffer), uint32(max(len(w.m.Types[t].Members), 1)-1))
	}
	size := w.emit(spv.OpLoad, ir.U32, w.address([]ir.Value{w.m.Launch, w.m.Uint(word / 4), w.m.Uint(word % 4)}, ir.U32))
	offset, stride := w.m.RuntimeArray(t)
	if offset != 0 {
		size = w.emit(spv.OpISub, ir.U32, size, w.uint(offset))
	}
	return w.emit(spv.OpUDiv, ir.U32, size, w.uint(stride))
}
