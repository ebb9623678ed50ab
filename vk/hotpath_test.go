//go:build !race

// The race detector makes sync.Pool drop items, so calls allocate under it.

package vk_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/vk"
)

func TestHotCallsAllocateNothing(t *testing.T) {
	r := newRig(t, validated(t, vk.Load))
	require.Zero(t, testing.AllocsPerRun(20, r.roundTrip))
}
