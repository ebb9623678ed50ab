//go:build drivers

package shaders

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
)

// This runs nothing, so it suits Mesa's AMD and Intel drivers without their hardware: see `make test-compile-only`.
func TestNoKernelSpills(t *testing.T) {
	for _, f := range families {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			require.NoError(t, WarmUp(t.Context(), r.device, func(b *vkcompute.Batch) error { return f.calls(r, b) }))
			kernels := libraryOf(r.device).kernels
			require.NotEmpty(t, kernels)
			for v, kernel := range kernels {
				stats, err := kernel.Stats(t.Context())
				require.NoError(t, err)
				t.Logf("%3d registers: %v", stats.Registers, v)
				assert.Empty(t, kernel.Module().Warnings, "warnings of %v", v)
				assert.Zero(t, stats.Spills, "spills of %v", v)
				assert.Zero(t, stats.ScratchBytes, "scratch memory of %v", v)
			}
		})
	}
}
