package engine

import (
	"context"

	"github.com/vkcompute/vkcompute/memory"
)

// sweepEvery is how many programs may be destroyed between two sweeps.
const sweepEvery = 64

// sweep submits something small now and then, for a caller who compiles and never runs.
// Lavapipe frees a destroyed pipeline only at its next submit.
func (e *Engine) sweep() {
	if !isSoftware(e.adapter) || e.counters.unswept.Load() < sweepEvery || e.queue.admitted.Load() > 0 {
		return
	}
	e.counters.unswept.Store(0)
	// Making a buffer clears it. If that fails, a later sweep will do.
	if view, err := e.NewBuffer(context.Background(), wordBytes, memory.Device, nil); err == nil {
		_ = view.Free()
	}
}
