package shaders_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/casefile"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/testrig/texturecases"
	"github.com/vkcompute/vkcompute/vk"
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

// maySkip knows all that the software drivers lack for the texture cases. A case that requires a format is skipped when
// the library refuses the format, so a wrong refusal would otherwise go unseen.
func maySkip(c *casefile.Case, lacks string, adapter vk.Adapter) bool {
	switch {
	case !strings.HasSuffix(c.File, "/textures.jsonl") || *casePath != "" || os.Getenv("VKC_TEST_PROFILE") != "":
		return true
	case engine.IsLavapipe(&adapter):
		return lacks == "shaderImageInt64Atomics"
	case strings.HasPrefix(adapter.Name, "SwiftShader"):
		return lacks == "i64"
	}
	return true
}
