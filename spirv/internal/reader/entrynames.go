package reader

import "github.com/vkcompute/vkcompute/spirv/internal/spv"

// EntryNames names the compute entry points.
func (b *Binary) EntryNames() (names []string) {
	for _, in := range b.globals {
		if in.Op() == spv.OpEntryPoint && in[1] == spv.ModelGLCompute {
			names = append(names, in.text(3))
		}
	}
	return names
}
