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

type direction bool

const (
	toTexels   direction = true
	fromTexels direction = false
)

// ToTexels converts the rows from one up to another into the start of texels, which it never reads.
// [Image.CheckSource] must have passed.
func (im Image) ToTexels(texels []byte, format texture.Format, from, to int) {
	im.convert(toTexels, texels, format, from, to)
}

// FromTexels fills the rows from one up to another from the start of texels. [Image.CheckTarget] must have passed.
func (im Image) FromTexels(texels []byte, format texture.Format, from, to int) {
	im.convert(fromTexels, texels, format, from, to)
}

func (im Image) convert(way direction, texels []byte, format texture.Format, from, to int) {
	if im.holdsTexels(format) {
		im.copyRows(way, texels, from, to)
		return
	}
	c := converter{Image: im}
	c.prepare(format)
	var room [chunk * 8]byte
	size, isPlain := c.layout.Size(), im.isPlain(format)
	for y := from; y < to; y++ {
		for x := 0; x < im.Width; x += chunk {
			n := min(chunk, im.Width-x)
			part, plain := texels[:n*size], room[:n*c.plainSize()]
			switch {
			case way == toTexels && isPlain:
				c.load(part, x, y)
			case way == toTexels:
				c.load(plain, x, y)
				c.encode(part, plain)
			case isPlain:
				c.store(part, x, y)
			default:
				c.decode(plain, part)
				c.store(plain, x, y)
			}
			texels = texels[len(part):]
		}
	}
}

func (im Image) copyRows(way direction, texels []byte, from, to int) {
	for y := from; y < to; y++ {
		row := im.plane.span(0, y, im.Width)
		if way == toTexels {
			copy(texels[:len(row)], row)
		} else {
			copy(row, texels[:len(row)])
		}
		texels = texels[len(row):]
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
