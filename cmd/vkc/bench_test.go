package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

func TestBenchPrintsARowForEachWorkload(t *testing.T) {
	if gputest.Open(t).Adapter().Limits.MaxComputeWorkGroupInvocations < 256 {
		t.Skip("the device lacks workgroups of 256 invocations")
	}
	got := vkc(t, "bench", "roundtrip-1k", "--time", "0s", "compound-256")
	assert.Equal(t, exitSuccess, got.status, got.stderr)
	assert.Regexp(t, `^roundtrip-1k\t\d+\.\d\ncompound-256\t\d+\.\d\ncompound-256/replayed\t\d+\.\d\ncompound-256/swapped\t\d+\.\d\n$`, got.stdout)
}

func TestBenchNamesItsWorkloads(t *testing.T) {
	got := vkc(t, "bench", "roundtrip-2k")
	assert.Equal(t, exitUsage, got.status)
	assert.Contains(t, got.stderr, "roundtrip-1k")
}
