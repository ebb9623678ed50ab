//go:build glfw && cgo

package glfwloader

import (
	"runtime"
	"testing"

	"github.com/go-gl/glfw/v3.3/glfw"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/vk"
)

func initGLFW(t *testing.T) {
	runtime.LockOSThread()
	t.Cleanup(runtime.UnlockOSThread)
	require.NoError(t, glfw.Init())
	t.Cleanup(glfw.Terminate)
}

func TestKernelRunsThroughGLFW(t *testing.T) {
	_, err := Load()
	require.ErrorContains(t, err, "call glfw.Init first")

	initGLFW(t) // panics if the early call left an error pending
	context, err := vk.Open(vk.Config{Loader: Load})
	require.NoError(t, err, "this test needs a display: make test-glfw")
	context.Close()
}

func TestNoDisplayIsNamed(t *testing.T) {
	t.Setenv("DISPLAY", "")
	initGLFW(t)
	_, err := vk.Open(vk.Config{Loader: Load})
	require.ErrorIs(t, err, vk.ErrNoLibrary)
	require.ErrorContains(t, err, "found no display")
}
