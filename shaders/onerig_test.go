package shaders

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// rigTests holds tests by their names.
type rigTests map[string]func(*testing.T, rig)

// onOneRig runs tests on one device, so that they compile each kernel once. Each starts with the shipped tuning, and
// may change what no kernel is compiled with.
func onOneRig(t *testing.T, tests rigTests) {
	r := newRig(t)
	shipped := *r.tuning
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		*r.tuning = shipped
		r.productTiles = maps.Clone(shipped.productTiles)
		t.Run(name, func(t *testing.T) { tests[name](t, r) })
	}
}

// replayedAfter records what add adds, and runs it twice: on an input full of a decoy, and then on data. Scratch memory
// is not cleared, so a step that read it too early would find the decoy's traces.
func (r rig) replayedAfter(t *testing.T, decoy float32, data []float32, add func(*vkcompute.Batch, *resident.Buffer[float32]) error) {
	t.Helper()
	batch, input := r.device.NewBatch(), bufferOf(t, r, repeated(decoy, len(data)))
	require.NoError(t, add(batch, input))
	recording, err := batch.Record()
	require.NoError(t, err)
	defer recording.Close()
	require.NoError(t, recording.Run(t.Context()))
	require.NoError(t, input.Upload(t.Context(), data))
	require.NoError(t, recording.Run(t.Context()))
}
