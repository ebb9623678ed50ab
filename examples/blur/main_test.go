package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

func TestBlurMatchesATwoDimensionalGaussian(t *testing.T) {
	const width, height, sigma, radius = 37, 21, 1.0, 3
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	random := rand.New(rand.NewPCG(1, 2))
	for i := range picture.Pix {
		if picture.Pix[i] = uint8(random.Uint32()); i%4 == 3 {
			picture.Pix[i] = 255
		}
	}
	t.Chdir(t.TempDir())
	var encoded bytes.Buffer
	require.NoError(t, png.Encode(&encoded, picture))
	require.NoError(t, os.WriteFile("in.png", encoded.Bytes(), 0o666))

	require.NoError(t, blurFile(t.Context(), gputest.Open(t), "in.png", "out.png", sigma))

	contents, err := os.ReadFile("out.png")
	require.NoError(t, err)
	blurred, err := png.Decode(bytes.NewReader(contents))
	require.NoError(t, err)
	for i := range picture.Pix {
		x, y, channel := i/4%width, i/4/width, i%4
		var sum, total float64
		for dy := -radius; dy <= radius; dy++ {
			for dx := -radius; dx <= radius; dx++ {
				weight := math.Exp(-float64(dx*dx+dy*dy) / (2 * sigma * sigma))
				at := picture.PixOffset(min(max(x+dx, 0), width-1), min(max(y+dy, 0), height-1))
				sum, total = sum+weight*float64(picture.Pix[at+channel]), total+weight
			}
		}
		got := color.RGBAModel.Convert(blurred.At(x, y)).(color.RGBA)
		require.InDelta(t, sum/total, []uint8{got.R, got.G, got.B, got.A}[channel], 1.1, "each pass rounds to a byte; pixel %d, %d", x, y)
	}
}
