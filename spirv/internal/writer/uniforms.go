package writer

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// Old lavapipe notes which words of uniform buffers decide a branch, and from the fourth buffer on it writes that note
// past the end of its table. It gives up on a value that starts with a condition which it cannot know.
const plainUniforms = 3

// lateUniforms finds the uniform buffers whose loads need a veil. The host binds them in this order.
func lateUniforms(m *ir.Module) map[ir.Value]bool {
	late, seen := map[ir.Value]bool{}, 0
	for _, variable := range m.Globals {
		if variable.Class != spv.Uniform {
			continue
		}
		if seen++; seen > plainUniforms {
			late[variable.Value] = true
		}
	}
	return late
}

// load reads a t from a variable and indices.
func (w *writer) load(path []ir.Value, t ir.TypeID) id {
	loaded := w.emit(spv.OpLoad, t, w.withAccess(path[0], spv.AccessMakeVisible, w.address(path, t))...)
	if !w.veiledUniforms[path[0]] {
		return loaded
	}
	return w.emit(spv.OpSelect, t, w.alwaysTrue(t), loaded, w.value(w.m.Zero(t)))
}
