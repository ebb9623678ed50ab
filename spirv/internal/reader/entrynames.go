package reader

import "github.com/vkcompute/vkcompute/internal/spv"

// EntryNames names the compute entry points.
func (b *Binary) EntryNames() (names []string) {
	for _, in := range b.globals {
		if in.Op() == spv.OpEntryPoint && in[1] == spv.ModelGLCompute {
			names = append(names, in.Text(3))
		}
	}
	return names
}
