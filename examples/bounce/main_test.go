package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

// A ball that first lands at time t lands again at 2.6t and at 3.88t. These first land at 2.4, 1.4, 1, 0.6 and 0.2 s.
func TestBallsBounceAsOftenAsTheirHeightsAllow(t *testing.T) {
	counts, err := drop(t.Context(), gputest.Open(t), []Ball{{Height: 30}, {Height: 10}, {Height: 5}, {Height: 1.8}, {Height: 0.2}})
	require.NoError(t, err)
	require.Equal(t, [4]uint32{1, 2, 1, 1}, counts)
}
