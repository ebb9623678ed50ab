//go:build !race

package vkcompute_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// The race detector makes sync.Pool drop what it is given, so this file is left out there.
func TestSteadyCallsAllocateNothing(t *testing.T) {
	run, replay, swapped := smallCalls(t)
	require.Zero(t, testing.AllocsPerRun(500, run))
	require.Zero(t, testing.AllocsPerRun(500, replay))
	require.Zero(t, testing.AllocsPerRun(500, swapped))
}
