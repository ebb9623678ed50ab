package programs_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestAPanicInTheCompilerFailsOnlyItsCall(t *testing.T) {
	first := firstKernel(t, gputest.Open(t))
	_, err := first.Sibling("kernel", func() (*spirv.Module, error) { panic("a bug") })
	require.ErrorContains(t, err, "a bug")
	require.Equal(t, vkerr.CodeCompileFailed, vkerr.CodeOf(err))

	kernel, err := first.Sibling("kernel", withTables(squares(10)))
	require.NoError(t, err)
	requireTables(t, kernel, squares(10))
}
