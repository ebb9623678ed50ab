package hostimage

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"slices"
)

// A pixel of 8 bits to a channel is a uint32 here, with red in its lowest byte.
const (
	opaque8 = 0xff << 24
	grey8   = 0x010101
)

var little = binary.LittleEndian

func join8(r, g, b, a uint8) uint32 { return uint32(r) | uint32(g)<<8 | uint32(b)<<16 | uint32(a)<<24 }

func split8(p uint32) color.NRGBA {
	return color.NRGBA{R: uint8(p), G: uint8(p >> 8), B: uint8(p >> 16), A: uint8(p >> 24)}
}

// load8 fills plain with the pixels from (x, y) on.
func (c *converter) load8(plain []byte, x, y int) {
	n := len(plain) / 4
	pix := c.plane.span(x, y, n)
	x, y = x+c.origin.X, y+c.origin.Y
	switch s := c.source.(type) {
	case *image.NRGBA:
		copy(plain, pix)
	case *image.RGBA:
		if allOpaque8(pix) {
			copy(plain, pix)
			return
		}
		for i := range n {
			little.PutUint32(plain[4*i:], unpremultiply8(little.Uint32(pix[4*i:])))
		}
	case *image.Gray:
		for i, v := range pix {
			little.PutUint32(plain[4*i:], uint32(v)*grey8|opaque8)
		}
	case *image.Alpha:
		for i, a := range pix {
			little.PutUint32(plain[4*i:], unpremultiply8(join8(a, a, a, a)))
		}
	case *image.Paletted:
		for i, index := range pix {
			little.PutUint32(plain[4*i:], c.palette[index])
		}
	case *image.CMYK:
		for i := range n {
			r, g, b := color.CMYKToRGB(pix[4*i], pix[4*i+1], pix[4*i+2], pix[4*i+3])
			little.PutUint32(plain[4*i:], join8(r, g, b, 0xff))
		}
	case *image.YCbCr:
		loadYCbCr(plain, s, nil, x, y)
	case *image.NYCbCrA:
		loadYCbCr(plain, &s.YCbCr, s.A[s.AOffset(x, y):], x, y)
	default:
		for i := range n {
			little.PutUint32(plain[4*i:], straight8(s.At(x+i, y)))
		}
	}
}

func loadYCbCr(plain []byte, s *image.YCbCr, alpha []byte, x, y int) {
	for i, luma := range s.Y[s.YOffset(x, y):][:len(plain)/4] {
		at, a := s.COffset(x+i, y), uint8(0xff)
		if alpha != nil {
			a = alpha[i]
		}
		r, g, b := color.YCbCrToRGB(luma, s.Cb[at], s.Cr[at])
		little.PutUint32(plain[4*i:], join8(r, g, b, a))
	}
}

// store8 sets the pixels from (x, y) on.
func (c *converter) store8(plain []byte, x, y int) {
	n := len(plain) / 4
	pix := c.plane.span(x, y, n)
	switch s := c.source.(type) {
	case *image.NRGBA:
		copy(pix, plain)
	case *image.RGBA:
		if copy(pix, plain); allOpaque8(pix) {
			return
		}
		for i := range n {
			little.PutUint32(pix[4*i:], premultiply8(little.Uint32(pix[4*i:])))
		}
	case *image.Gray:
		for i := range pix {
			pix[i] = uint8(luma(split8(little.Uint32(plain[4*i:])).RGBA()) >> 8)
		}
	case *image.Alpha:
		for i := range pix {
			pix[i] = plain[4*i+3]
		}
	case *image.Paletted:
		for i := range pix {
			pix[i] = c.nearestColour(little.Uint32(plain[4*i:]))
		}
	case *image.CMYK:
		for i := range n {
			r, g, b, _ := split8(little.Uint32(plain[4*i:])).RGBA()
			pix[4*i], pix[4*i+1], pix[4*i+2], pix[4*i+3] = color.RGBToCMYK(uint8(r>>8), uint8(g>>8), uint8(b>>8))
		}
	case draw.Image:
		premultiplied := s.ColorModel() == color.RGBAModel // which would round down
		for i := range n {
			if p := little.Uint32(plain[4*i:]); premultiplied {
				s.Set(c.origin.X+x+i, c.origin.Y+y, color.RGBA(split8(premultiply8(p))))
			} else {
				s.Set(c.origin.X+x+i, c.origin.Y+y, split8(p))
			}
		}
	}
}

// colours is the part of a palette that a pixel can name.
func (c *converter) colours() color.Palette {
	if s, ok := c.source.(*image.Paletted); ok {
		return s.Palette[:min(len(s.Palette), len(c.palette))]
	}
	return nil
}

// nearestColour looks for the colour itself first, since Index cannot tell transparent colours apart.
func (c *converter) nearestColour(p uint32) uint8 {
	colours := c.colours()
	if i := slices.Index(c.palette[:len(colours)], p); i >= 0 {
		return uint8(i)
	}
	return uint8(colours.Index(split8(p)))
}

func allOpaque8(pix []byte) bool {
	all := ^uint64(0)
	for ; len(pix) >= 16; pix = pix[16:] {
		all &= little.Uint64(pix) & little.Uint64(pix[8:])
	}
	for ; len(pix) >= 4; pix = pix[4:] {
		all &= uint64(little.Uint32(pix)) | opaque8<<32
	}
	return all&(all>>32)&opaque8 == opaque8
}

func straight8(colour color.Color) uint32 {
	switch c := colour.(type) {
	case color.RGBA:
		return unpremultiply8(join8(c.R, c.G, c.B, c.A))
	case color.YCbCr:
		r, g, b := color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
		return join8(r, g, b, 0xff)
	}
	c := split16(straight16(colour))
	return join8(narrow(c.R), narrow(c.G), narrow(c.B), narrow(c.A))
}

func narrow(v uint16) uint8 { return uint8((uint32(v) + 128) / 257) }

// unpremultiply8 and premultiply8 both round to the nearest, so that one undoes the other. Package color rounds down,
// and darkens an image on every trip.
func unpremultiply8(p uint32) uint32 {
	a := p >> 24
	if a == 0 {
		return 0
	}
	channel := func(v uint32) uint32 { return (min(v&0xff, a)*0xff + a/2) / a }
	return channel(p) | channel(p>>8)<<8 | channel(p>>16)<<16 | a<<24
}

func premultiply8(p uint32) uint32 {
	a := p >> 24
	channel := func(v uint32) uint32 { return (v&0xff*a + 0x7f) / 0xff }
	return channel(p) | channel(p>>8)<<8 | channel(p>>16)<<16 | a<<24
}

// luma is the grey of color.Gray16Model, which cannot be asked without allocating.
func luma(r, g, b, _ uint32) uint16 { return uint16((19595*r + 38470*g + 7471*b + 1<<15) >> 16) }
