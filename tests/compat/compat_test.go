// Package compat opens what the release a29753f saved. Its vkc wrote twice.vkc, scale.spv and package generated from
// scale.wgsl, and passes scale.jsonl. Never write those again: a failure here means that users' files have broken.
package compat

import (
	_ "embed"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/tests/compat/generated"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

var (
	//go:embed testdata/twice.vkc
	artifact []byte
	//go:embed testdata/scale.spv
	binary []byte

	src      = []float32{1, 2}
	settings = generated.ScaleSettings{Factor: 2, Offset: 1}
)

func TestASavedArtifactRuns(t *testing.T) {
	instance, err := materializer.Load(gputest.Open(t), artifact)
	require.NoError(t, err)
	bindings := instance.NewBindings().Set("src", materializer.Host(src)).Set("settings", materializer.Host([]generated.ScaleSettings{settings}))
	completion, err := instance.Run(t.Context(), bindings)
	require.NoError(t, err)
	dst, err := materializer.Result[float32](completion, "dst")
	require.NoError(t, err)
	assert.Equal(t, []float32{7, 11}, dst)
}

func TestASavedBinaryRunsAndTrapsWithItsPosition(t *testing.T) {
	kernel, err := gputest.Open(t).Load(binary)
	require.NoError(t, err)
	dst := make([]float32, 2)
	run := func(src []float32) error {
		return kernel.Run(t.Context(), vkcompute.Threads(2), vkcompute.In("src", src), vkcompute.Out("dst", dst), vkcompute.Value("settings", settings))
	}
	require.NoError(t, run(src))
	assert.Equal(t, []float32{3, 5}, dst)
	err = run([]float32{1, -2})
	assert.ErrorAs(t, err, new(*trapsidecar.Error))
	assert.ErrorContains(t, err, "scale.wgsl:10:9")
}

func TestSavedGeneratedCodeRuns(t *testing.T) {
	kernel, err := generated.NewScale(gputest.Open(t))
	require.NoError(t, err)
	dst := make([]float32, 2)
	require.NoError(t, kernel.Run(t.Context(), vkcompute.Threads(2), generated.ScaleArgs{Src: src, Dst: dst, Settings: settings}))
	assert.Equal(t, []float32{3, 5}, dst)
}
