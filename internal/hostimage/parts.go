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

// Source is the Go image.
func (im Image) Source() image.Image { return im.source }
