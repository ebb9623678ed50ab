package hostimage

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

// foreign hides an image's type.
type foreign struct{ draw.Image }

var (
	outer   = image.Rect(-5, -3, chunk+9, 3)
	inner   = image.Rect(-3, -1, chunk+4, 1)
	palette = color.Palette{color.NRGBA{R: 9}, color.NRGBA{G: 9}, color.NRGBA{R: 200, B: 7, A: 3}, color.White, color.RGBA{R: 50, A: 100}}
)

// samples gives an image of each type that can be written, filled with noise.
func samples(seed uint64) []draw.Image {
	all := []draw.Image{
		image.NewNRGBA(outer), image.NewRGBA(outer), image.NewNRGBA64(outer), image.NewRGBA64(outer), image.NewGray(outer), image.NewGray16(outer),
		image.NewAlpha(outer), image.NewAlpha16(outer), image.NewCMYK(outer), image.NewPaletted(outer, palette),
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for _, each := range all {
		for i := range outer.Dx() * outer.Dy() {
			p, at := random.Uint64(), outer.Min.Add(image.Pt(i%outer.Dx(), i/outer.Dx()))
			if at.Y == 0 && at.X < chunk { // an opaque chunk
				p |= opaque16
			}
			if each.Set(at.X, at.Y, split16(p)); each == all[9] {
				each.(*image.Paletted).Pix[i] = uint8(p % 5)
			}
		}
	}
	return all
}

func part(whole image.Image) image.Image {
	return whole.(interface {
		SubImage(image.Rectangle) image.Image
	}).SubImage(inner)
}

func checked(t *testing.T, source image.Image) Image {
	im, err := Of("src", source)
	require.NoError(t, err)
	return im
}

// texelsOf converts in two ranges of rows.
func texelsOf(t *testing.T, im Image, format texture.Format) []byte {
	require.NoError(t, im.CheckSource(format))
	layout, _ := texel.LayoutOf(format)
	texels := make([]byte, im.Width*im.Height*layout.Size())
	im.ToTexels(texels, format, 0, 1)
	im.ToTexels(texels[im.Width*layout.Size():], format, 1, im.Height)
	return texels
}

func TestEveryImageGoesInWithStraightAlpha(t *testing.T) {
	var sources []image.Image
	for _, each := range samples(1) {
		sources = append(sources, part(each), foreign{part(each).(draw.Image)})
	}
	for ratio := image.YCbCrSubsampleRatio444; ratio <= image.YCbCrSubsampleRatio410; ratio++ {
		photo, random := image.NewNYCbCrA(outer, ratio), rand.NewChaCha8([32]byte{})
		for _, plane := range [][]byte{photo.Y, photo.Cb, photo.Cr, photo.A} {
			_, _ = random.Read(plane)
		}
		sources = append(sources, part(photo), part(&photo.YCbCr))
	}
	for _, source := range sources {
		im := checked(t, source)
		layout, _ := texel.LayoutOf(im.Format(texel.Unorm))
		texels := texelsOf(t, im, im.Format(texel.Unorm))
		for i := range im.Width * im.Height {
			got := layout.Decode(texels[i*layout.Size():])
			r, g, b, a := source.At(inner.Min.X+i%im.Width, inner.Min.Y+i/im.Width).RGBA()
			for c, v := range []float64{got[0] * got[3], got[1] * got[3], got[2] * got[3], got[3]} {
				if want := float64([]uint32{r, g, b, a}[c]) / 0xffff; math.Abs(v-want) > 1.01/float64(im.most()) {
					t.Fatalf("%T: channel %d of pixel %d is %v, not %v", source, c, i, v, want)
				}
			}
		}
	}
}

func TestARoundTripChangesNothingAndStaysInBounds(t *testing.T) {
	sources, untouched := samples(1), samples(2)
	for _, format := range []texture.Format{0, texture.RGBA16Unorm, texture.RGBA32Float, texture.RGBA32Sint} {
		for _, hide := range []bool{false, true} {
			for i, whole := range samples(2) {
				if _, paletted := whole.(*image.Paletted); paletted && hide { // its Set cannot tell transparent colours apart
					continue
				}
				from, to, via := checked(t, part(sources[i])), checked(t, part(whole)), format
				if hide {
					to = checked(t, foreign{part(whole).(draw.Image)})
				}
				if via == 0 {
					via = from.Format(texel.Unorm)
				}
				require.NoError(t, to.CheckTarget())
				to.FromTexels(texelsOf(t, from, via), via, 0, to.Height)
				for n := range outer.Dx() * outer.Dy() {
					at, want := outer.Min.Add(image.Pt(n%outer.Dx(), n/outer.Dx())), untouched[i]
					if at.In(inner) {
						want = sources[i]
					}
					if got := whole.At(at.X, at.Y); got != want.At(at.X, at.Y) && !sameInk(got, want.At(at.X, at.Y)) {
						t.Fatalf("%T through %v: %v is %v, not %v", whole, via, at, got, want.At(at.X, at.Y))
					}
				}
			}
		}
	}
}

// sameInk allows for CMYK, which package color rounds down on its way to RGB and back.
func sameInk(a, b color.Color) bool {
	x, isInk := a.(color.CMYK)
	y, _ := b.(color.CMYK)
	r, g, blue := color.CMYKToRGB(y.C, y.M, y.Y, y.K)
	return isInk && x == color.CMYKModel.Convert(color.RGBA{R: r, G: g, B: blue, A: 255})
}

func TestEveryPremultipliedByteSurvives(t *testing.T) {
	for a := range uint32(256) {
		for v := range a + 1 {
			if p := v*grey8 | a<<24; premultiply8(unpremultiply8(p)) != p {
				t.Fatalf("%#x changes", p)
			}
		}
	}
}

// The loops for common formats must agree with package texel.
func TestEveryFormatHoldsTheNearestValues(t *testing.T) {
	all := samples(1)
	for _, source := range []image.Image{part(all[0]), part(all[2])} {
		im := checked(t, source)
		plain, _ := texel.LayoutOf(im.Format(texel.Uint))
		pixels := texelsOf(t, im, im.Format(texel.Uint))
		for _, format := range slices.DeleteFunc(texel.Formats(), func(f texture.Format) bool { return im.CheckSource(f) != nil }) {
			c := converter{Image: im}
			c.prepare(format)
			texels, size := texelsOf(t, im, format), c.layout.Size()
			want := make([]byte, len(texels))
			for i := range im.Width * im.Height {
				v := plain.Decode(pixels[i*plain.Size():])
				c.layout.Encode(want[i*size:], texel.Value{v[0] / c.one(), v[1] / c.one(), v[2] / c.one(), v[3] / c.one()})
			}
			require.Equal(t, want, texels, format)

			im.FromTexels(texels, format, 0, im.Height)
			for i, pixel := range slices.Collect(slices.Chunk(texelsOf(t, im, im.Format(texel.Uint)), plain.Size())) {
				v := c.layout.Decode(texels[i*size:])
				if c.layout.Channels() == 1 {
					v[1], v[2] = v[0], v[0]
				}
				if c.layout.Channels() < 4 {
					v[3] = float64(im.most()) / c.one()
				}
				for channel, got := range plain.Decode(pixel) {
					if math.Abs(got-v[channel]*c.one()) > 0.5001 {
						t.Fatalf("%v: texel %v comes out as %v", format, v, plain.Decode(pixel))
					}
				}
			}
			im.FromTexels(pixels, im.Format(texel.Uint), 0, im.Height)
		}
	}
}

func TestGreyAndMasks(t *testing.T) {
	floats := make([]byte, 16)
	for i, x := range []float64{-1, math.NaN(), 0.5, 9} {
		little.PutUint32(floats[4*i:], math.Float32bits(float32(x)))
	}
	grey, mask := image.NewGray(image.Rect(0, 0, 4, 1)), image.NewAlpha(image.Rect(0, 0, 4, 1))
	checked(t, grey).FromTexels(floats, texture.R32Float, 0, 1)
	checked(t, mask).FromTexels(floats, texture.R32Float, 0, 1)
	assert.Equal(t, []byte{0, 0, 128, 255}, grey.Pix)
	assert.Equal(t, grey.Pix, mask.Pix)
	assert.Equal(t, []byte{0, 0, 0, 0, 128, 128, 255, 255}, texelsOf(t, checked(t, mask), texture.R16Unorm))

	colours := []byte{200, 10, 30, 255, 1, 250, 99, 128, 9, 9, 9, 255, 255, 255, 255, 0}
	checked(t, grey).FromTexels(colours, texture.RGBA8Unorm, 0, 1)
	for i := range 4 {
		assert.Equal(t, color.GrayModel.Convert(split8(little.Uint32(colours[4*i:]))), grey.At(i, 0))
	}
}

func TestStandardImagesCostNoAllocation(t *testing.T) {
	texels := make([]byte, inner.Dx()*inner.Dy()*16)
	for _, whole := range samples(1) {
		source := part(whole)
		assert.Zero(t, testing.AllocsPerRun(2, func() {
			im, _ := Of("src", source)
			im.ToTexels(texels, texture.RGBA32Float, 0, im.Height)
			im.FromTexels(texels, texture.RGBA32Float, 0, im.Height)
		}), "%T", source)
	}
}

func TestMalformedImagesAreRefused(t *testing.T) {
	box := image.Rect(0, 0, 2, 2)
	for i, source := range []image.Image{
		nil, (*image.NRGBA)(nil), image.NewGray(image.Rect(0, 0, 0, 3)), image.NewUniform(color.White),
		&image.Gray{Rect: image.Rect(math.MinInt, 0, math.MaxInt, 1)},
		&image.NRGBA{Pix: make([]byte, 15), Stride: 8, Rect: box}, &image.NRGBA{Pix: make([]byte, 16), Stride: 4, Rect: box},
		&image.Gray{Pix: make([]byte, 16), Stride: math.MaxInt, Rect: box},
		&image.YCbCr{Y: make([]byte, 4), Cb: make([]byte, 4), Cr: make([]byte, 3), YStride: 2, CStride: 2, Rect: box},
		&image.NYCbCrA{YCbCr: *image.NewYCbCr(box, image.YCbCrSubsampleRatio420)},
	} {
		_, err := Of("src", source)
		assert.ErrorAs(t, err, new(*vkerr.ArgumentError), i)
	}
	short := &image.Paletted{Pix: []byte{0, 0, 0, 5}, Stride: 2, Rect: box, Palette: palette}
	assert.ErrorContains(t, checked(t, short).CheckSource(texture.RGBA8Unorm), "colour 5")
	assert.ErrorContains(t, checked(t, image.NewPaletted(box, nil)).CheckTarget(), "empty palette")
	assert.ErrorContains(t, checked(t, image.NewYCbCr(box, image.YCbCrSubsampleRatio420)).CheckTarget(), "cannot be written")
	assert.ErrorContains(t, checked(t, image.NewGray16(box)).CheckSource(texture.R16Sint), "up to 65535")
}

func BenchmarkConvert(b *testing.B) {
	box := image.Rect(0, 0, 3840, 64)
	opaque := image.NewRGBA(box)
	draw.Draw(opaque, box, image.White, image.Point{}, draw.Src)
	texels := make([]byte, box.Dx()*box.Dy()*16)
	for _, source := range []image.Image{image.NewNRGBA(box), opaque, image.NewGray(box), image.NewYCbCr(box, image.YCbCrSubsampleRatio420)} {
		im, _ := Of("src", source)
		for _, format := range []texture.Format{texture.RGBA8Unorm, texture.RGBA16Float} {
			run := func(name string, convert func([]byte, texture.Format, int, int)) {
				b.Run(fmt.Sprintf("%T/%s/%v", source, name, format), func(b *testing.B) {
					for b.Loop() {
						convert(texels, format, 0, im.Height)
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*im.Width*im.Height), "ns/pixel")
				})
			}
			if run("in", im.ToTexels); im.CheckTarget() == nil {
				run("out", im.FromTexels)
			}
		}
	}
}
