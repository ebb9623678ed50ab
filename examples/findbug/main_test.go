package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

func TestTheBugIsFoundAndFixed(t *testing.T) {
	var out strings.Builder
	require.NoError(t, investigate(t.Context(), gputest.Open(t), &out))
	assert.Regexp(t, `^default: .* 100\] holds 999 of 1000 scores
checked: histogram.wgsl:9:\d+: index 10 is out of bounds for bands \(length 10\), invocation \(617, 0, 0\).*
line 9: atomicAdd.*
scores\[617\] is 100, which needs band 10 of 10
fixed and checked: .* 101\] holds 1000 of 1000 scores
$`, out.String())
}
