package submission

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryStateButStrandedLeadsBackToIdle(t *testing.T) {
	reaches := transitions
	for via := range stateCount {
		for from := range stateCount {
			for to := range stateCount {
				reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
			}
		}
	}
	for s := range stateCount {
		assert.True(t, reaches[idle][s], "%v is reached", s)
		assert.Equal(t, s != stranded, reaches[s][idle], "%v leads back", s)
	}
}

func TestAnUnlistedOrMistakenMovePanics(t *testing.T) {
	var l lifecycle
	assert.PanicsWithValue(t, "vkcompute: no job goes from idle to sent", func() { l.move(idle, sent) })
	assert.PanicsWithValue(t, "vkcompute: a job that should be sent is idle", func() { l.move(sent, finished) })
	assert.False(t, l.try(sent, orphaned))
	l.move(idle, checked)
	assert.Equal(t, checked, l.get())
}
