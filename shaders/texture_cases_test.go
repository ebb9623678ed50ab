package shaders_test

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/texturecases"
)

var rewrite = flag.Bool("rewrite", false, "write the texture cases again from their model")

func TestTextureCasesAreThoseOfTheModel(t *testing.T) {
	const path = "testdata/execute/textures.jsonl"
	want, err := texturecases.File()
	require.NoError(t, err)
	if *rewrite {
		require.NoError(t, os.WriteFile(path, want, 0o644))
		return
	}
	got, err := executionFiles.ReadFile(path)
	require.NoError(t, err)
	require.True(t, string(want) == string(got), "%s is out of date. Fix: go test ./shaders -run TextureCases -rewrite", path)
}
