// Package samplerword knows the words for a sampler's settings, for the command line and for case files alike.
package samplerword

import (
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/texture"
)

// Words spells the constants of a type, in their order.
type Words[T ~uint8] []string

// The words of each setting. The zero Compare has none.
var (
	Filters   = Words[texture.Filter]{"nearest", "linear"}
	Addresses = Words[texture.Address]{"clamp", "repeat", "mirror"}
	Compares  = Words[texture.Compare]{"", "never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always"}
)

var fromWebGPU = strings.NewReplacer("clamp_to_edge", "clamp", "mirror_repeat", "mirror")

// Find takes a word in either case, and WebGPU's spelling of it too.
func (w Words[T]) Find(word string) (constant T, found bool) {
	i := slices.Index(w, fromWebGPU.Replace(strings.ReplaceAll(strings.ToLower(word), "-", "_")))
	return T(max(i, 0)), i >= 0
}

// String lists the words.
func (w Words[T]) String() string { return strings.TrimPrefix(strings.Join(w, ", "), ", ") }

// SetAddresses gives the axes their modes in turn, and the last mode to the rest.
func SetAddresses(sampler *texture.Sampler, modes []texture.Address) {
	if last := len(modes) - 1; last >= 0 {
		sampler.U, sampler.V, sampler.W = modes[0], modes[min(1, last)], modes[min(2, last)]
	}
}
