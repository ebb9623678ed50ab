// Package rig is for the examples' tests.
package rig

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/integrations/gomlx"
	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/bert"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

// TinyBERT is a model that takes no time on a software device.
var TinyBERT = bert.Config{Width: 16, Heads: 2, Layers: 1, Hidden: 32, Words: 40, Places: 256, Segments: 2, Epsilon: 1e-12,
	Kind: "bert", Activation: "gelu"}

// Open makes a backend whose validation messages and leaks fail the test.
func Open(t *testing.T) *gomlx.Backend {
	t.Helper()
	backend, err := gomlx.New("", gputest.Options(t)...)
	require.NoError(t, err)
	t.Cleanup(backend.Finalize)
	return backend
}
