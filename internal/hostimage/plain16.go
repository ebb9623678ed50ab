package hostimage

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
)

// A pixel of 16 bits to a channel is a uint64 here, with red in its lowest bits.
const (
	opaque16 = 0xffff << 48
	grey16   = 0x0001_0001_0001
)

func join16(r, g, b, a uint32) uint64 {
	return uint64(uint16(r)) | uint64(uint16(g))<<16 | uint64(uint16(b))<<32 | uint64(a)<<48
}

func split16(p uint64) color.NRGBA64 {
	return color.NRGBA64{R: uint16(p), G: uint16(p >> 16), B: uint16(p >> 32), A: uint16(p >> 48)}
}

// swapped turns each channel round: Go's images keep the high byte first.
func swapped(p uint64) uint64 {
	const low = 0x00ff_00ff_00ff_00ff
	return p&low<<8 | p>>8&low
}

// load16 fills plain with the pixels from (x, y) on.
func (c *converter) load16(plain []byte, x, y int) {
	n := len(plain) / 8
	pix := c.plane.span(x, y, n)
	switch s := c.source.(type) {
	case *image.NRGBA64:
		for i := range n {
			little.PutUint64(plain[8*i:], swapped(little.Uint64(pix[8*i:])))
		}
	case *image.RGBA64:
		for i := range n {
			little.PutUint64(plain[8*i:], unpremultiply16(swapped(little.Uint64(pix[8*i:]))))
		}
	case *image.Gray16:
		for i := range n {
			little.PutUint64(plain[8*i:], uint64(binary.BigEndian.Uint16(pix[2*i:]))*grey16|opaque16)
		}
	case *image.Alpha16:
		for i := range n {
			a := uint32(binary.BigEndian.Uint16(pix[2*i:]))
			little.PutUint64(plain[8*i:], unpremultiply16(join16(a, a, a, a)))
		}
	default:
		for i := range n {
			little.PutUint64(plain[8*i:], straight16(s.At(c.origin.X+x+i, c.origin.Y+y)))
		}
	}
}

// store16 sets the pixels from (x, y) on.
func (c *converter) store16(plain []byte, x, y int) {
	n := len(plain) / 8
	pix := c.plane.span(x, y, n)
	switch s := c.source.(type) {
	case *image.NRGBA64:
		for i := range n {
			little.PutUint64(pix[8*i:], swapped(little.Uint64(plain[8*i:])))
		}
	case *image.RGBA64:
		for i := range n {
			little.PutUint64(pix[8*i:], swapped(premultiply16(little.Uint64(plain[8*i:]))))
		}
	case *image.Gray16:
		for i := range n {
			binary.BigEndian.PutUint16(pix[2*i:], luma(split16(little.Uint64(plain[8*i:])).RGBA()))
		}
	case *image.Alpha16:
		for i := range n {
			binary.BigEndian.PutUint16(pix[2*i:], little.Uint16(plain[8*i+6:]))
		}
	case draw.Image:
		premultiplied := s.ColorModel() == color.RGBA64Model // which would round down
		for i := range n {
			if p := little.Uint64(plain[8*i:]); premultiplied {
				s.Set(c.origin.X+x+i, c.origin.Y+y, color.RGBA64(split16(premultiply16(p))))
			} else {
				s.Set(c.origin.X+x+i, c.origin.Y+y, split16(p))
			}
		}
	}
}

// straight16 keeps the colour of a transparent pixel where there is one. The RGBA method would lose it.
func straight16(colour color.Color) uint64 {
	switch c := colour.(type) {
	case nil: // from a paletted image without a palette
		return 0
	case color.NRGBA:
		return join16(uint32(c.R), uint32(c.G), uint32(c.B), uint32(c.A)) * 0x101
	case color.NRGBA64:
		return join16(uint32(c.R), uint32(c.G), uint32(c.B), uint32(c.A))
	case color.NYCbCrA:
		r, g, b := color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
		return join16(uint32(r), uint32(g), uint32(b), uint32(c.A)) * 0x101
	}
	return unpremultiply16(join16(colour.RGBA()))
}

func unpremultiply16(p uint64) uint64 {
	a := uint32(p >> 48)
	switch a {
	case 0:
		return 0
	case 0xffff:
		return p
	}
	channel := func(v uint64) uint32 { return (min(uint32(v&0xffff), a)*0xffff + a/2) / a }
	return join16(channel(p), channel(p>>16), channel(p>>32), a)
}

func premultiply16(p uint64) uint64 {
	a := uint32(p >> 48)
	channel := func(v uint64) uint32 { return (uint32(v&0xffff)*a + 0x7fff) / 0xffff }
	return join16(channel(p), channel(p>>16), channel(p>>32), a)
}
