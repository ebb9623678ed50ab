package writer

// Subgroup matrices need the Vulkan memory model, in which an access is private to its invocation unless it says otherwise.
// So each access says what the older model's decorations did, and no more: a buffer that is not coherent stays private,
// and as fast as it was.

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// withAccess lists the operands of a load from a variable or a store to it, and then its memory operands. publish is
// spv.AccessMakeVisible for a load, and spv.AccessMakeAvailable for a store. The list is good until the next one is made.
func (w *writer) withAccess(root ir.Value, publish uint32, operands ...uint32) []uint32 {
	w.operands = append(w.operands[:0], operands...)
	switch variable := w.m.Variable(root); {
	case !w.m.HasTiles || variable == nil:
	case variable.Class == spv.Workgroup:
		w.operands = append(w.operands, spv.AccessNonPrivate)
	case variable.Volatile:
		publish |= spv.AccessVolatile
		fallthrough
	case variable.Coherent:
		w.operands = append(w.operands, spv.AccessNonPrivate|publish, w.uint(uint32(spv.ScopeDevice)))
	}
	return w.operands
}

func (w *writer) barrierSemantics(memory spv.Semantics) spv.Semantics {
	if w.m.HasTiles {
		memory |= spv.MakeAvailable | spv.MakeVisible
	}
	return memory | spv.AcquireRelease
}

func (w *writer) atomicSemantics(root ir.Value) spv.Semantics {
	if w.m.HasTiles && w.m.Variable(root).Volatile {
		return spv.Volatile
	}
	return spv.Relaxed
}

// withTexelAccess does for a texture what withAccess does for a buffer. A storage texture's access has no other image operands.
func (w *writer) withTexelAccess(image ir.Value, publish spv.ImageOperands, operands []uint32) []uint32 {
	if !w.m.HasTiles || !w.m.Variable(image).Coherent {
		return operands
	}
	return append(operands, uint32(spv.ImageNonPrivate|publish), w.uint(uint32(spv.ScopeDevice)))
}
