package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBenchPrintsARowForEachWorkload(t *testing.T) {
	got := vkc(t, "bench", "roundtrip-1k", "--time", "0s", "compound-256")
	assert.Equal(t, exitSuccess, got.status, got.stderr)
	assert.Regexp(t, `^roundtrip-1k\t\d+\.\d\ncompound-256\t\d+\.\d\ncompound-256/replayed\t\d+\.\d\n$`, got.stdout)

	got = vkc(t, "bench", "roundtrip-2k")
	assert.Equal(t, exitUsage, got.status)
	assert.Contains(t, got.stderr, "roundtrip-1k")
}
