//go:build !glfw || !cgo

package glfwloader

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/vk"
)

func TestLoadNamesTheBuildTag(t *testing.T) {
	_, err := Load()
	require.ErrorIs(t, err, vk.ErrNoLibrary)
	require.ErrorContains(t, err, "-tags glfw")
}
