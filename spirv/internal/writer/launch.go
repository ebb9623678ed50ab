package writer

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// The launch block is an array of vec4<u32>. These are its first elements.
const (
	launchBase = iota
	launchCount
)

func (w *writer) launchVector(element uint32) id {
	whole := w.load([]ir.Value{w.m.Launch, w.m.Uint(element)}, ir.U32.Vector(4))
	return w.emit(spv.OpVectorShuffle, ir.U32.Vector(3), whole, whole, 0, 1, 2)
}

func (w *writer) launchWord(word uint32) id {
	return w.load([]ir.Value{w.m.Launch, w.m.Uint(word / 4), w.m.Uint(word % 4)}, ir.U32)
}

func (w *writer) axes(n [3]uint32) id {
	return w.value(w.m.ConstComposite(ir.U32.Vector(3), []ir.Value{w.m.Uint(n[0]), w.m.Uint(n[1]), w.m.Uint(n[2])}))
}

// ownBuiltin reads a built-in value of this dispatch.
func (w *writer) ownBuiltin(which spv.BuiltIn) id {
	t, size := ir.BuiltinType(which), w.m.WorkgroupSize
	if w.options.OneRow {
		switch which {
		case spv.LocalInvocationID:
			lane := w.ownBuiltin(spv.LocalInvocationIndex)
			lanes := w.emit(spv.OpCompositeConstruct, t, lane, lane, lane)
			return w.emit(spv.OpUMod, t, w.emit(spv.OpUDiv, t, lanes, w.axes([3]uint32{1, size[0], size[0] * size[1]})), w.axes(size))
		case spv.GlobalInvocationID:
			first := w.emit(spv.OpIMul, t, w.ownBuiltin(spv.WorkgroupID), w.axes(size))
			return w.emit(spv.OpIAdd, t, first, w.ownBuiltin(spv.LocalInvocationID))
		case spv.NumSubgroups:
			last := w.emit(spv.OpUDiv, t, w.uint(w.m.Invocations()-1), w.ownBuiltin(spv.SubgroupSize))
			return w.emit(spv.OpIAdd, t, last, w.uint(1))
		}
	}
	return w.emit(spv.OpLoad, t, w.input(which))
}

// builtin reads a built-in value, corrected for a dispatch that is one piece of a larger grid.
func (w *writer) builtin(which spv.BuiltIn) id {
	t := ir.BuiltinType(which)
	own := w.ownBuiltin(which)
	if w.m.Launch == 0 {
		return own
	}
	switch which {
	case spv.WorkgroupID:
		return w.emit(spv.OpIAdd, t, own, w.launchVector(launchBase))
	case spv.GlobalInvocationID:
		return w.emit(spv.OpIAdd, t, own, w.emit(spv.OpIMul, t, w.launchVector(launchBase), w.axes(w.m.WorkgroupSize)))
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
	size := w.launchWord(word)
	offset, stride := w.m.RuntimeArray(t)
	if offset != 0 {
		size = w.emit(spv.OpISub, ir.U32, size, w.uint(offset))
	}
	return w.emit(spv.OpUDiv, ir.U32, size, w.uint(stride))
}
