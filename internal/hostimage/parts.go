package hostimage

import "image"

// Run gives n pixels of one row, from x on, as an image of their own.
func (im Image) Run(x, y, n int) Image {
	im.plane.pix = im.plane.span(x, y, n)
	im.origin, im.Width, im.Height = im.origin.Add(image.Pt(x, y)), n, 1
	return im
}

// Memory gives the bytes from the first pixel to the last, in which each row of rowBytes starts a stride after the one
// before. There are none if the pixels are not known to lie in one piece.
func (im Image) Memory() (pix []byte, rowBytes, stride int) {
	rowBytes, stride = im.Width*im.plane.pixelSize, im.plane.stride
	if im.Height == 1 {
		stride = rowBytes
	}
	return im.plane.pix[:(im.Height-1)*stride+rowBytes], rowBytes, stride
}

// Planes yields the memory of a YCbCr image, which has none in one piece, as images that serve only for [Image.Memory].
// Each plane of chroma is one long row.
func (im Image) Planes(yield func(Image) bool) {
	part := func(pix []byte, stride, width, height int) bool {
		return yield(Image{Width: width, Height: height, source: im.source, plane: plane{pix, stride, 1}})
	}
	s, ok := im.source.(*image.YCbCr)
	if withAlpha, hasAlpha := im.source.(*image.NYCbCrA); hasAlpha {
		s, ok = &withAlpha.YCbCr, part(withAlpha.A, withAlpha.AStride, im.Width, im.Height)
	}
	if ok {
		chroma := s.COffset(s.Rect.Max.X-1, s.Rect.Max.Y-1) + 1
		_ = part(s.Y, s.YStride, im.Width, im.Height) && part(s.Cb, 0, chroma, 1) && part(s.Cr, 0, chroma, 1)
	}
}

// Source is the Go image.
func (im Image) Source() image.Image { return im.source }
