//go:build !race

package vkcompute_test

import (
	"image"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/texture"
)

// The race detector makes sync.Pool drop what it is given, so this file is left out there.
func TestSteadyCallsAllocateNothing(t *testing.T) {
	run, replay, swapped := smallCalls(t)
	require.Zero(t, testing.AllocsPerRun(500, run))
	require.Zero(t, testing.AllocsPerRun(500, replay))
	require.Zero(t, testing.AllocsPerRun(500, swapped))
}

func TestSteadyCallsWithImagesAllocateNothing(t *testing.T) {
	kernel := gputest.Compile(t, openPlain(t), resize)
	src, dst := image.NewRGBA(image.Rect(0, 0, 9, 9)).SubImage(image.Rect(1, 1, 5, 5)), image.NewGray(image.Rect(0, 0, 8, 8))
	texels, failures := make([]byte, 256), 0
	for _, out := range []func() vkcompute.Arg{
		func() vkcompute.Arg { return vkcompute.OutImage("dst", dst) },
		func() vkcompute.Arg {
			return vkcompute.Out("dst", texels).AsTexture(texture.Shape{Width: 8, Height: 8})
		},
	} {
		require.Zero(t, testing.AllocsPerRun(100, func() {
			if kernel.Run(t.Context(), vkcompute.FitOutputs(), vkcompute.InImage("src", src), vkcompute.Sampler("how", texture.Sampler{}), out()) != nil {
				failures++
			}
		}))
	}
	require.Zero(t, failures)
}
