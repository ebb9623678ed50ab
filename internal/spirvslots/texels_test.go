package spirvslots

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

// What the rewritten code computes is tested in tests/semantics.
func TestToTexelsGivesValidCodeOrRefuses(t *testing.T) {
	for _, c := range []struct {
		space, ofType, body string
		refused             bool
	}{
		{"storage", "array<u32>", "dst = b[i] + arrayLength(&b)", false},
		{"storage", "array<u32, 4>", "dst = b[i32(i)]", false},
		{"uniform", "array<vec4u, 3>", "let v = b[i]; dst = v.x + v.w + b[2].y", false},
		{"storage, read_write", "array<u32>", "b[i] += 1u", false},
		{"storage, read_write", "array<atomic<u32>>", "atomicStore(&b[i], atomicLoad(&b[0])); dst = atomicMax(&b[1], i)", false},
		{"storage", "array<f32>", "dst = u32(b[i])", true},
		{"storage", "array<vec2u>", "dst = b[i].x", true},
		{"storage", "u32", "dst = b", true},
		{"storage, read_write", "array<vec4u>", "b[i].x = 1u", true},
		{"storage", "array<u32>", "dst = i", true},
	} {
		t.Run(c.ofType+": "+c.body, func(t *testing.T) {
			module, err := spirv.Compile(fmt.Sprintf(`
@group(0) @binding(1) var<storage, read_write> dst: u32;
@group(2) @binding(1) var<%s> b: %s;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { %s; }`, c.space, c.ofType, c.body), spirv.Options{})
			require.NoError(t, err)
			original, b := slices.Clone(module.Code), module.Bindings[1]
			code, err := ToTexels(module.Code, b.Slot, b.Writable)
			require.Equal(t, original, module.Code)
			if c.refused {
				require.ErrorIs(t, err, ErrNotWords)
				return
			}
			require.NoError(t, err)
			spirvtest.Validate(t, code)
			_, err = spirv.Load(spirvtest.Bytes(code), "")
			require.ErrorContains(t, err, `the texel buffer "b"`)
		})
	}
}
