package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

// Every cell of x² - y² + xy is exactly the mean of its neighbours, so those edges must give that inside.
func TestSolverFindsAKnownSolution(t *testing.T) {
	device := gputest.Open(t)
	for _, size := range []int{33, 40} {
		want, plate := make([]float32, size*size), make([]float32, size*size)
		for i := range want {
			x, y := i%size, i/size
			if want[i] = float32(x*x-y*y+x*y) / 32; min(x, y) == 0 || max(x, y) == size-1 {
				plate[i] = want[i]
			}
		}
		sweeps, err := solve(t.Context(), device, plate, size)
		require.NoError(t, err)
		assert.InDeltaSlice(t, want, plate, 0.01)
		assert.Greater(t, sweeps, sweepsPerReplay, "the recording is replayed")
	}
}
