package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

// scene has gradients, then stripes one pixel wide, then transparent green that must not show.
func scene() *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, 90, 30))
	for y := range 30 {
		for x := range 90 {
			c := color.NRGBA{G: 255}
			if x < 25 {
				c = color.NRGBA{R: uint8(60 + 7*x), G: uint8(50 + 6*y), B: 140, A: uint8(255 - 4*y)}
			} else if v := uint8(255 * (x % 2)); x < 75 {
				c = color.NRGBA{R: v, G: v, B: v, A: 255}
			}
			picture.SetNRGBA(x, y, c)
		}
	}
	return picture
}

// light is a pixel in linear light, multiplied by alpha.
func light(c color.NRGBA) [4]float64 {
	result := [4]float64{3: float64(c.A) / 255}
	for i, v := range []uint8{c.R, c.G, c.B} {
		x := float64(v) / 255
		if result[i] = x / 12.92 * result[3]; x > 0.04045 {
			result[i] = math.Pow((x+0.055)/1.055, 2.4) * result[3]
		}
	}
	return result
}

// weight is Lanczos's, of texel i among from, for texel j among to.
func weight(i, from, j, to int) float64 {
	scale := float64(from) / float64(to)
	x := math.Pi * (float64(i) + 0.5 - (float64(j)+0.5)*scale) / max(scale, 1)
	switch {
	case x == 0:
		return 1
	case math.Abs(x) >= 3*math.Pi:
		return 0
	}
	return 3 * math.Sin(x) * math.Sin(x/3) / (x * x)
}

// reference resizes in two dimensions at once.
func reference(photo *image.NRGBA, size image.Point) [][4]float64 {
	resized := make([][4]float64, size.X*size.Y)
	for at := range resized {
		total := 0.0
		for y := range photo.Rect.Dy() {
			down := weight(y, photo.Rect.Dy(), at/size.X, size.Y)
			for x := 0; x < photo.Rect.Dx() && down != 0; x++ {
				if w := down * weight(x, photo.Rect.Dx(), at%size.X, size.X); w != 0 {
					for c, v := range light(photo.NRGBAAt(x, y)) {
						resized[at][c] += w * v
					}
					total += w
				}
			}
		}
		for c := range 4 {
			resized[at][c] /= total
		}
	}
	return resized
}

func TestResizeMatchesAReferenceInGo(t *testing.T) {
	const sharpen = 0.5
	device, photo := gputest.Open(t), scene()
	t.Chdir(t.TempDir())
	var encoded bytes.Buffer
	require.NoError(t, png.Encode(&encoded, photo))
	require.NoError(t, os.WriteFile("in.png", encoded.Bytes(), 0o666))

	for _, size := range []image.Point{{27, 9}, {102, 34}} {
		require.NoError(t, resizeFile(t.Context(), device, "in.png", "out.png", size.X, sharpen))
		decoded, err := readPhoto("out.png")
		require.NoError(t, err)
		require.Equal(t, size, decoded.Bounds().Size())
		got, resized := decoded.(*image.NRGBA), reference(photo, size)
		for at, want := range resized {
			x, y := at%size.X, at/size.X
			for i, w := range []float64{1, 2, 1, 2, 4, 2, 1, 2, 1} {
				for c, v := range resized[min(max(y+i/3-1, 0), size.Y-1)*size.X+min(max(x+i%3-1, 0), size.X-1)] {
					want[c] += sharpen * w / 16 * (resized[at][c] - v)
				}
			}
			alpha := min(max(want[3], 0), 1)
			for c, v := range light(got.NRGBAAt(x, y)) {
				// A byte's step is at most 0.009 in linear light.
				require.InDelta(t, min(max(want[c]/max(want[3], 1e-9), 0), 1)*alpha, v, 0.01, "channel %d of pixel %d, %d", c, x, y)
			}
		}
		if size.X < photo.Rect.Dx() {
			assert.InDelta(t, 188, got.NRGBAAt(15, 4).R, 2, "black and white stripes give half the light, which is not 128")
		}
	}
}
