package randprog

import (
	"testing"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

// TestGeneratedPrograms is the short form of `make fuzz`.
func TestGeneratedPrograms(t *testing.T) {
	device := gputest.Open(t)
	count := seeds(8, 80)
	for seed := range count {
		if seed == count*3/4 {
			gputest.Tune(device, gputest.EveryWorkaround)
		}
		_, trial := Generate(seed, Features{Int64: device.Adapter().Features.Int64})
		failure := trial.Judge(trial.Run(t.Context(), device))
		if failure == nil {
			continue
		}
		t.Errorf("%s: %s\nTo reduce it: go run ./tests/fuzz --seed %d --count 1", trial.Name, failure, seed)
		if failure.Kind == TimedOut || failure.Kind == DeviceLost {
			return
		}
	}
}
