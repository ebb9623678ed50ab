package vkcompute

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestREAD3And13TheDefaultTimeoutIs30Seconds(t *testing.T) {
	config, err := configure(nil)
	require.NoError(t, err)
	require.Equal(t, 30*time.Second, config.Timeout)
}
