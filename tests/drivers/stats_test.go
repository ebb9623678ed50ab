//go:build drivers

package drivers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

func TestKernelStats(t *testing.T) {
	stats, err := gputest.Compile(t, open(t, 2), `
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
	var own: array<u32, 2048>;
	for (var k = 0u; k < 2048u; k++) { own[k] = data[i + k]; }
	data[i] = own[data[i] % 2048u];
}`).Stats(t.Context())
	require.NoError(t, err)
	assert.Positive(t, stats.Registers, stats.Driver)
	assert.GreaterOrEqual(t, stats.Spills, 0, stats.Driver)
	assert.Positive(t, stats.ScratchBytes, stats.Driver)
}
