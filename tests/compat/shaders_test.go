package compat

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/shaders"
)

// total is generic code written when Reduce took a Number. It takes the wider Scalar now.
func total[T shaders.Number](t *testing.T, data ...T) T {
	sum, err := shaders.Reduce(t.Context(), gputest.Open(t), shaders.Sum, data)
	require.NoError(t, err)
	return only32Bits(sum)
}

// only32Bits stops compiling above if Number itself is ever widened, which apidiff does not notice.
func only32Bits[T ~uint32 | ~int32 | ~float32](x T) T { return x }

func TestCodeOverNumberStillCompiles(t *testing.T) {
	type score int32
	require.Equal(t, score(-1), total[score](t, 2, -3))
}
