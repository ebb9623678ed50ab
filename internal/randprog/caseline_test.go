package randprog

import (
	"bytes"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/casefile"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

func TestCaseLinesRunAndCanFail(t *testing.T) {
	runner := casefile.Runner{Device: gputest.Open(t), Modes: casefile.Modes{Checked: true}}
	run := func(trial *Trial) error {
		var line bytes.Buffer
		require.NoError(t, trial.WriteCase(&line))
		cases, err := casefile.Load(fstest.MapFS{"c.jsonl": {Data: line.Bytes()}}, ".")
		require.NoError(t, err)
		return runner.Run(t.Context(), cases[0]).Err
	}
	plain, checked := trialOf(t, faulty(Mode{})), trialOf(t, faulty(Mode{Checked: true}))
	assert.NoError(t, run(plain))
	assert.NoError(t, run(checked))
	plain.Want[0].Words[3]++
	assert.Error(t, run(plain))
	checked.Traps = []Trap{{Kind: checked.Traps[0].Kind, Line: 1}}
	assert.ErrorContains(t, run(checked), "want 1")
}
