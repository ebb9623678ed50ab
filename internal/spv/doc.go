// Package spv is the one home of the numbers in the SPIR-V and GLSL.std.450 specifications, and of the shapes of
// instructions. The compiler, the reader of other compilers' modules, the runtime's rewrites and the tests all use it.
package spv

// The header's fixed words.
const (
	Magic     = 0x07230203
	Version13 = 0x00010300
)
