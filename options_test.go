package vkcompute

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheDefaultTimeoutIs30Seconds(t *testing.T) {
	config, err := configure(nil)
	require.NoError(t, err)
	require.Equal(t, 30*time.Second, config.Timeout)
}
