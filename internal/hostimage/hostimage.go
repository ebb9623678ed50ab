// Package hostimage converts between Go's images and tightly packed texels of any format.
//
// Texels have straight alpha, and no gamma is converted: an sRGB format holds the image's bytes as they are. A float or
// normalised channel runs from 0 to 1. An integer channel holds the image's own numbers, up to 255 or 65535. On the way
// out, what lies outside that range is clamped.
//
// A format with few channels takes red first, and one channel comes out as grey. The exception is an image of alpha
// alone, whose alpha is that one channel both ways.
//
// Each conversion goes through plain pixels: straight RGBA of the image's own depth, laid out as rgba8unorm or
// rgba16unorm. plain8.go and plain16.go lie between those and the images, and formats.go between those and the texels.
package hostimage

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"reflect"
	"slices"

	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

// maxSide is far beyond every device's limit. It keeps sizes from overflowing.
const maxSide = 1 << 24

// Image is a Go image whose bounds and memory agree. Row 0 is the top of its bounds. Goroutines may convert different
// rows at once if it is [Image.Standard].
type Image struct {
	Width, Height int

	name   string
	source image.Image
	origin image.Point
	model  model
	plane  plane // none for YCbCr and for unknown types
}

// A plane is the memory of an image that keeps each pixel in one piece.
type plane struct {
	pix               []byte
	stride, pixelSize int
}

// A model is what matters here of a colour model.
type model struct{ deep, grey, mask bool }

// Of checks an image. Its errors, and those of the result, are ArgumentErrors with the name given.
func Of(name string, source image.Image) (Image, error) {
	im := Image{name: name, source: source}
	if v := reflect.ValueOf(source); source == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return im, im.refuse("is nil", "make it with image.NewNRGBA or the like")
	}
	bounds := source.Bounds()
	if bounds.Empty() {
		return im, im.refuse(fmt.Sprintf("has no pixels: its bounds are %v", bounds), "give it at least one pixel")
	}
	im.origin, im.Width, im.Height = bounds.Min, bounds.Dx(), bounds.Dy()
	if uint(im.Width) > maxSide || uint(im.Height) > maxSide {
		return im, im.refuse(fmt.Sprintf("is too large for a texture: its bounds are %v", bounds),
			"draw the part that you want into an image.NRGBA")
	}
	im.model, im.plane = modelOf(source), planeOf(source)
	if !im.whole() {
		return im, im.refuse(fmt.Sprintf("has too little memory or too short a stride for its bounds, %v", bounds),
			"make it with image.NewNRGBA or the like, and cut it with SubImage")
	}
	return im, nil
}

// CheckUnchanged refuses an image whose bounds, memory or colour model are no longer those that [Of] found.
func (im Image) CheckUnchanged() error {
	now, err := Of(im.name, im.source)
	if err != nil {
		return err
	}
	samePlane := im.plane.pixelSize == 0 || &now.plane.pix[0] == &im.plane.pix[0] && now.plane.stride == im.plane.stride
	if !samePlane || now.origin != im.origin || now.Width != im.Width || now.Height != im.Height || now.model != im.model {
		return im.refuse("has had its bounds, memory or colour model changed since it was recorded",
			"change only its pixels, give the replay another image with SwapImage, or record the batch again")
	}
	return nil
}

func (im Image) refuse(problem, fix string) error {
	return &vkerr.ArgumentError{Name: im.name, Problem: fmt.Sprintf("the image (%T) %s", im.source, problem), Fix: fix}
}

func modelOf(source image.Image) model {
	if _, ok := source.(*image.Paletted); ok { // its ColorModel allocates
		return model{}
	}
	switch m := source.ColorModel(); m {
	case color.NRGBAModel, color.RGBAModel, color.YCbCrModel, color.NYCbCrAModel, color.CMYKModel:
		return model{}
	case color.GrayModel, color.Gray16Model:
		return model{grey: true, deep: m == color.Gray16Model}
	case color.AlphaModel, color.Alpha16Model:
		return model{mask: true, deep: m == color.Alpha16Model}
	default:
		_, isPalette := m.(color.Palette)
		return model{deep: !isPalette}
	}
}

func planeOf(source image.Image) plane {
	switch s := source.(type) {
	case *image.Gray:
		return plane{s.Pix, s.Stride, 1}
	case *image.Alpha:
		return plane{s.Pix, s.Stride, 1}
	case *image.Paletted:
		return plane{s.Pix, s.Stride, 1}
	case *image.Gray16:
		return plane{s.Pix, s.Stride, 2}
	case *image.Alpha16:
		return plane{s.Pix, s.Stride, 2}
	case *image.NRGBA:
		return plane{s.Pix, s.Stride, 4}
	case *image.RGBA:
		return plane{s.Pix, s.Stride, 4}
	case *image.CMYK:
		return plane{s.Pix, s.Stride, 4}
	case *image.NRGBA64:
		return plane{s.Pix, s.Stride, 8}
	case *image.RGBA64:
		return plane{s.Pix, s.Stride, 8}
	}
	return plane{}
}

func (p plane) holds(width, height int) bool {
	row := width * p.pixelSize
	return len(p.pix) >= row && (height == 1 || p.stride >= row && p.stride <= (len(p.pix)-row)/(height-1))
}

// span gives n pixels from (x, y) on. It is empty if there is no plane.
func (p plane) span(x, y, n int) []byte { return p.pix[y*p.stride+x*p.pixelSize:][:n*p.pixelSize] }

func (im Image) whole() bool {
	switch s := im.source.(type) {
	case *image.YCbCr:
		return wholeYCbCr(s)
	case *image.NYCbCrA:
		return wholeYCbCr(&s.YCbCr) && plane{s.A, s.AStride, 1}.holds(im.Width, im.Height)
	}
	return im.plane.pixelSize == 0 || im.plane.holds(im.Width, im.Height)
}

func wholeYCbCr(s *image.YCbCr) bool {
	chroma, last := min(len(s.Cb), len(s.Cr)), s.COffset(s.Rect.Max.X-1, s.Rect.Max.Y-1)
	strideUnused := s.COffset(s.Rect.Min.X, s.Rect.Max.Y-1) == 0
	return plane{s.Y, s.YStride, 1}.holds(s.Rect.Dx(), s.Rect.Dy()) &&
		s.CStride >= 0 && (s.CStride <= chroma || strideUnused) && last >= 0 && last < chroma
}

// Standard reports whether the image has one of package image's types, so that converting it runs none of the user's code.
func (im Image) Standard() bool {
	switch im.source.(type) {
	case *image.YCbCr, *image.NYCbCrA:
		return true
	}
	return im.plane.pixelSize != 0
}

// Format gives the smallest format of four channels that holds the image, for a shader that reads the numbers given:
// Uint, Sint, or any other for f32.
func (im Image) Format(number texel.Number) texture.Format {
	formats := [2]texture.Format{texture.RGBA8Unorm, texture.RGBA16Unorm}
	if number == texel.Uint {
		formats = [2]texture.Format{texture.RGBA8Uint, texture.RGBA16Uint}
	} else if number == texel.Sint {
		formats = [2]texture.Format{texture.RGBA16Sint, texture.RGBA32Sint}
	}
	if im.model.deep {
		return formats[1]
	}
	return formats[0]
}

// Deep reports whether the image has more than 8 bits to a channel.
func (im Image) Deep() bool { return im.model.deep }

// Grey reports whether the image is opaque and grey, so that one channel holds all of it.
func (im Image) Grey() bool { return im.model.grey }

// most is the image's largest number.
func (im Image) most() uint32 {
	if im.model.deep {
		return 0xffff
	}
	return 0xff
}

// CheckSource says whether [Image.ToTexels] can make texels of a format.
func (im Image) CheckSource(format texture.Format) error {
	layout, _ := texel.LayoutOf(format)
	if layout.Number == texel.Uint || layout.Number == texel.Sint {
		bits := layout.Bits[layout.Channels()-1] // the last is the narrowest
		if layout.Number == texel.Sint {
			bits--
		}
		if bits < 16 && 1<<bits <= im.most() {
			return im.refuse(fmt.Sprintf("has numbers up to %d, which %v cannot hold", im.most(), format),
				fmt.Sprintf("use %v or a normalised format, or give the texels in a slice", im.Format(layout.Number)))
		}
	}
	paletted, ok := im.source.(*image.Paletted)
	if !ok {
		return nil
	}
	for y := 0; y < im.Height && len(paletted.Palette) < 256; y++ {
		if index := slices.Max(im.plane.span(0, y, im.Width)); int(index) >= len(paletted.Palette) {
			return im.refuse(fmt.Sprintf("uses colour %d of a palette of %d", index, len(paletted.Palette)), "complete the palette")
		}
	}
	return im.checkPalette()
}

// CheckTarget says whether [Image.FromTexels] can fill the image. The format makes no difference.
func (im Image) CheckTarget() error {
	if _, ok := im.source.(draw.Image); !ok {
		return im.refuse("cannot be written", "use an *image.NRGBA or another draw.Image")
	}
	return im.checkPalette()
}

func (im Image) checkPalette() error {
	if p, ok := im.source.(*image.Paletted); ok && (len(p.Palette) == 0 || slices.Contains(p.Palette, nil)) {
		return im.refuse("has an empty palette, or a nil colour in it", "complete the palette")
	}
	return nil
}

// holdsTexels reports whether the image's rows already are texels of the format.
func (im Image) holdsTexels(format texture.Format) bool {
	switch im.source.(type) {
	case *image.NRGBA:
		return im.isPlain(format)
	case *image.Gray, *image.Alpha:
		return format == texture.R8Unorm || format == texture.R8Uint
	}
	return false
}

// isPlain reports whether the format's texels are the image's plain pixels.
func (im Image) isPlain(format texture.Format) bool {
	if im.model.deep {
		return format == texture.RGBA16Unorm || format == texture.RGBA16Uint
	}
	return format == texture.RGBA8Unorm || format == texture.RGBA8UnormSRGB || format == texture.RGBA8Uint
}
