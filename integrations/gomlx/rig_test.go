package gomlx

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

// open makes a backend whose validation messages and leaks fail the test.
func open(t testing.TB, config string, options ...vkcompute.Option) *Backend {
	t.Helper()
	backend, err := New(config, append(gputest.Options(t), options...)...)
	require.NoError(t, err)
	t.Cleanup(backend.Finalize)
	return backend
}
