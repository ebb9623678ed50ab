package bench

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

func TestReadyMadeWorkloadsCheckTheirResults(t *testing.T) {
	const shrink = 128
	device, tested := gputest.Open(t), readyMade(shrink)
	if testing.Short() {
		tested = tested[:2]
	}
	for _, w := range tested {
		t.Run(w.Name, func(t *testing.T) {
			f := &fixture{ctx: t.Context(), device: device}
			defer f.close()
			trial := w.setUp(f)
			require.NoError(t, f.err)
			err := trial.run()
			if TooDemanding(err) {
				t.Skip(err)
			}
			require.NoError(t, err)
			require.NoError(t, trial.check())
			require.ErrorContains(t, trial.check(), "wrong result", "with no run since the last check")
		})
	}
}
