package texturefile

import (
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"slices"

	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/hostimage"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv"
)

const jpegQuality = 95

// Encode writes the contents of the file at path, by its extension. It adds to Notes what the file cannot hold.
func (t *Texture) Encode(w io.Writer, path string) error {
	layout, _ := texel.LayoutOf(t.Shape.Format)
	size := t.Size()
	switch format := datafile.FormatOf(path); {
	case isPNG(path) || isJPEG(path):
		return t.encodeImage(w, isJPEG(path))
	case format == datafile.NPY:
		inner := slices.Clone(size[:Axes(t.Shape.Dimension)-1])
		if slices.Reverse(inner); layout.Channels() > 1 {
			inner = append(inner, layout.Channels())
		}
		return datafile.ArrayOf(storedAs(layout), inner...).Encode(w, format, t.numbers(storedAs(layout)))
	case isText(format):
		return datafile.ArrayOf(seenAs(layout), size[0]*layout.Channels()).Encode(w, format, t.numbers(seenAs(layout)))
	}
	if !isRaw(path) && extensionOf(path) != "" {
		t.notef("gets raw %v texels; for another format, name a .png, .jpg, .npy or .csv file", t.Shape.Format)
	}
	_, err := w.Write(t.Texels)
	return err
}

// Print writes the values that a shader would load on one line, as "name: 0 0.5 1".
func (t *Texture) Print(w io.Writer, name string) error {
	layout, _ := texel.LayoutOf(t.Shape.Format)
	return datafile.ArrayOf(seenAs(layout)).Print(w, name, t.numbers(seenAs(layout)))
}

// seenAs is the narrowest type that holds a channel as a shader sees it.
func seenAs(layout texel.Layout) datafile.Scalar {
	if layout.Number == texel.Unorm || layout.Number == texel.Snorm {
		return datafile.Scalar{Kind: spirv.Float, Size: 4}
	}
	return storedAs(layout)
}

func (t *Texture) encodeImage(w io.Writer, asJPEG bool) error {
	layout, _ := texel.LayoutOf(t.Shape.Format)
	size, grey := t.Size(), layout.Channels() == 1
	bounds := image.Rect(0, 0, size[0], size[1]*size[2])
	var picture image.Image
	switch deep := layout.Bits[0] > 8 && !asJPEG; {
	case grey && deep:
		picture = image.NewGray16(bounds)
	case grey:
		picture = image.NewGray(bounds)
	case deep:
		picture = image.NewNRGBA64(bounds)
	case asJPEG:
		picture = image.NewRGBA(bounds)
	default:
		picture = image.NewNRGBA(bounds)
	}
	target, err := hostimage.Of("image", picture)
	if err != nil {
		return err
	}
	target.FromTexels(t.Texels, t.Shape.Format, 0, target.Height)
	if size[2] > 1 {
		t.notef("has the %d layers one under another", size[2])
	}
	t.noteClamping(layout, target.Deep())
	if !asJPEG {
		return png.Encode(w, picture)
	}
	if colour, ok := picture.(*image.RGBA); ok && !colour.Opaque() {
		t.notef("cannot hold alpha, so it shows the texture over black")
	}
	return jpeg.Encode(w, picture, &jpeg.Options{Quality: jpegQuality})
}

// noteClamping names the first value that an image cannot hold.
func (t *Texture) noteClamping(layout texel.Layout, deep bool) {
	most := 1.0
	switch {
	case layout.Number == texel.Unorm:
		return
	case kindOf(layout.Number) != spirv.Float && deep:
		most = 0xffff
	case kindOf(layout.Number) != spirv.Float:
		most = 0xff
	}
	s := seenAs(layout)
	for number := range slices.Chunk(t.numbers(s), s.Size) {
		if x := s.Float(s.Bits(number)); !(x >= -slack && x <= most+slack) {
			t.notef("holds values from 0 to %v, so others, such as %s, are clamped; a .npy file would keep them", most, s.Append(nil, s.Bits(number)))
			return
		}
	}
}
