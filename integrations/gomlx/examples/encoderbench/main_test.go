package main

import (
	"strings"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/bert"
	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/rig"
)

func TestAWorkloadThatFailsLeavesTheOthers(t *testing.T) {
	t.Setenv("VKC_CACHE_DIR", t.TempDir())
	var results, profiles strings.Builder
	b := benchmark{config: rig.TinyBERT, weights: bert.RandomWeights(), shapes: []shape{{1, 32}, {1, 1000}, {2, 32}}, results: &results, profiles: &profiles}
	require.ErrorContains(t, b.run("encoder-f16", dtypes.Float16), "encoder-f16-1x1000: sentence 0 has 1000 tokens")
	require.Regexp(t, `^encoder-f16-first-vector\t[\d.]+\nencoder-f16-1x32\t[\d.]+\nencoder-f16-2x32\t[\d.]+\n$`, results.String())
	require.Contains(t, profiles.String(), "FusedDense#")
}
