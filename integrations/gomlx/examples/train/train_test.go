package main

import (
	"testing"

	"github.com/gomlx/compute"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/rig"
)

func TestTheLossFallsAsOnTheGoBackend(t *testing.T) {
	const steps = 200
	scoresOn := func(backend compute.Backend) (scores []score) {
		require.NoError(t, train(backend, steps, func(_ int, s score) { scores = append(scores, s) }))
		require.Len(t, scores, steps)
		return scores
	}
	reference, err := compute.NewWithConfig("go")
	require.NoError(t, err)
	defer reference.Finalize()
	want, got := scoresOn(reference), scoresOn(rig.Open(t))
	for step := range steps {
		require.InEpsilon(t, want[step].loss, got[step].loss, 1e-3, "step %d", step)
	}
	first, last := got[0], got[steps-1]
	t.Logf("from %+v to %+v, and on the Go backend to %+v", first, last, want[steps-1])
	require.Less(t, last.loss, first.loss/20)
	require.Greater(t, last.accuracy, float32(0.98))
}
