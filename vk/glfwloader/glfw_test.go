//go:build glfw && cgo

package glfwloader

import (
	"runtime"
	"testing"

	"github.com/go-gl/glfw/v3.3/glfw"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/vkerr"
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
	device, err := vkcompute.Open(append(gputest.Options(t), vkcompute.WithLoader(Load))...)
	require.NoError(t, err, "this test needs a display: make test-glfw")
	t.Cleanup(func() { require.NoError(t, device.Close()) })

	count := gputest.Compile(t, device, `
@group(0) @binding(0) var<storage, read_write> ids: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { ids[id.x] = id.x + 1; }`)
	ids := make([]uint32, 4)
	require.NoError(t, count.Run(t.Context(), vkcompute.Threads(len(ids)), vkcompute.Out("ids", ids)))
	require.Equal(t, []uint32{1, 2, 3, 4}, ids)
}

func TestNoDisplayIsNamed(t *testing.T) {
	t.Setenv("DISPLAY", "")
	initGLFW(t)
	_, err := vkcompute.Open(vkcompute.WithLoader(Load))
	require.ErrorIs(t, err, vkerr.ErrNoDevice)
	require.ErrorContains(t, err, "found no display")
}
