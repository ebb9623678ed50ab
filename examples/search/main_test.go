package main

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

func TestSearchBeyondTheStagingLimit(t *testing.T) {
	pattern := []byte("abcabcab")
	text := make([]byte, stagingLimit*3/2+5)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range text {
		text[i] = "abc"[random.IntN(3)]
	}
	// At the very start and end, and on each side of the seams between chunks.
	copy(text, pattern)
	copy(text[len(text)-len(pattern):], pattern)
	for seam := 1; seam < 20; seam++ {
		copy(text[seam*(chunkSize-len(pattern)+1)+seam-10:], pattern)
	}
	var want, got []int64
	for i := range text {
		if bytes.HasPrefix(text[i:], pattern) {
			want = append(want, int64(i))
		}
	}

	device := gputest.Open(t, memoryLimits...)
	require.NoError(t, search(t.Context(), device, pattern, bytes.NewReader(text), func(offset int64) { got = append(got, offset) }))
	assert.Equal(t, want, got)
	stats := device.Stats()
	assert.LessOrEqual(t, stats.StagingPeakBytes, uint64(stagingLimit))
	assert.Greater(t, stats.RingLoans, uint64(len(text)/chunkSize), "every chunk goes through the ring")
}

func TestShortFiles(t *testing.T) {
	device := gputest.Open(t, memoryLimits...)
	for text, want := range map[string][]int64{"": nil, "a": nil, "a\x00": {0}, "a\x00a": {0}} {
		var got []int64
		require.NoError(t, search(t.Context(), device, []byte("a\x00"), strings.NewReader(text), func(offset int64) { got = append(got, offset) }))
		assert.Equal(t, want, got, "%q", text)
	}
}
