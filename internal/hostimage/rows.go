package hostimage

import (
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/texture"
)

// chunk is how many pixels are converted at a time, on the stack.
const chunk = 256

// A converter holds what is worked out once for a range of rows.
type converter struct {
	Image
	layout  texel.Layout
	palette [256]uint32 // plain pixels
}

// ToTexels converts the rows from one up to another into the start of texels, which it never reads.
// [Image.CheckSource] must have passed.
func (im Image) ToTexels(texels []byte, format texture.Format, from, to int) {
	if pix, stride, ok := im.Direct(format); ok {
		for y := from; y < to; y++ {
			row := pix[y*stride:][:im.Width*im.plane.pixelSize]
			texels = texels[copy(texels[:len(row)], row):]
		}
		return
	}
	c := converter{Image: im}
	c.prepare(format)
	var room [chunk * 8]byte
	size, isPlain := c.layout.Size(), im.isPlain(format)
	for y := from; y < to; y++ {
		for x := 0; x < im.Width; x += chunk {
			n := min(chunk, im.Width-x)
			if isPlain {
				c.load(texels[:n*size], x, y)
			} else {
				plain := room[:n*c.plainSize()]
				c.load(plain, x, y)
				c.encode(texels[:n*size], plain)
			}
			texels = texels[n*size:]
		}
	}
}

// FromTexels fills the rows from one up to another from the start of texels. [Image.CheckTarget] must have passed.
func (im Image) FromTexels(texels []byte, format texture.Format, from, to int) {
	if pix, stride, ok := im.Direct(format); ok {
		for y := from; y < to; y++ {
			row := pix[y*stride:][:im.Width*im.plane.pixelSize]
			texels = texels[copy(row, texels[:len(row)]):]
		}
		return
	}
	c := converter{Image: im}
	c.prepare(format)
	var room [chunk * 8]byte
	size, isPlain := c.layout.Size(), im.isPlain(format)
	for y := from; y < to; y++ {
		for x := 0; x < im.Width; x += chunk {
			n := min(chunk, im.Width-x)
			if isPlain {
				c.store(texels[:n*size], x, y)
			} else {
				plain := room[:n*c.plainSize()]
				c.decode(plain, texels[:n*size])
				c.store(plain, x, y)
			}
			texels = texels[n*size:]
		}
	}
}

func (c *converter) prepare(format texture.Format) {
	c.layout, _ = texel.LayoutOf(format)
	c.layout.SRGB = false
	for i, colour := range c.colours() {
		c.palette[i] = straight8(colour)
	}
}

func (c *converter) plainSize() int {
	if c.model.deep {
		return 8
	}
	return 4
}

func (c *converter) load(plain []byte, x, y int) {
	if c.model.deep {
		c.load16(plain, x, y)
	} else {
		c.load8(plain, x, y)
	}
}

func (c *converter) store(plain []byte, x, y int) {
	if c.model.deep {
		c.store16(plain, x, y)
	} else {
		c.store8(plain, x, y)
	}
}
