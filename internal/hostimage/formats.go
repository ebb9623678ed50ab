package hostimage

import (
	"math"
	"sync"

	"github.com/vkcompute/vkcompute/internal/half"
	"github.com/vkcompute/vkcompute/internal/texel"
)

// order says which channel of a plain pixel each channel of a texel holds.
func (c *converter) order() [4]int {
	switch {
	case c.model.mask && c.layout.Channels() == 1:
		return [4]int{3}
	case c.layout.Swapped:
		return [4]int{2, 1, 0, 3}
	}
	return [4]int{0, 1, 2, 3}
}

// Shaders most often write rgba16float, so tables lie between that and an image of 8 bits.
var (
	halfOfByte = sync.OnceValue(func() *[256]uint16 {
		var table [256]uint16
		for v := range table {
			table[v] = half.FromFloat(float64(v) / 0xff)
		}
		return &table
	})
	byteOfHalf = sync.OnceValue(func() *[1 << 16]uint8 {
		var table [1 << 16]uint8
		for h := range table {
			table[h] = uint8(nearest(float64(half.ToFloat32(uint16(h)))*0xff, 0xff))
		}
		return &table
	})
)

func (c *converter) usesHalfTables() bool {
	return !c.model.deep && c.layout.Number == texel.Float && c.layout.Bits[3] == 16
}

// encode turns at most a chunk of plain pixels into texels.
func (c *converter) encode(texels, plain []byte) {
	if c.usesHalfTables() {
		table := halfOfByte()
		for i, v := range plain {
			little.PutUint16(texels[2*i:], table[v])
		}
		return
	}
	var room [chunk * 4]uint16
	order, channels, n := c.order(), c.layout.Channels(), len(plain)/c.plainSize()
	for channel, from := range order[:channels] {
		if c.model.deep {
			for i := range n {
				room[i*channels+channel] = little.Uint16(plain[8*i+2*from:])
			}
		} else {
			for i := range n {
				room[i*channels+channel] = uint16(plain[4*i+from])
			}
		}
	}
	c.encodeNumbers(texels, room[:n*channels])
}

// encodeNumbers writes the image's numbers, which are in the texels' order.
func (c *converter) encodeNumbers(texels []byte, numbers []uint16) {
	layout, most := c.layout, c.most()
	switch widen := uint16(0xffff / most); {
	case layout.Number == texel.Unorm && layout.Bits[0] == 8:
		for i, v := range numbers {
			texels[i] = narrow(v * widen)
		}
	case layout.Number == texel.Unorm && layout.Bits[0] == 16:
		for i, v := range numbers {
			little.PutUint16(texels[2*i:], v*widen)
		}
	case layout.Number == texel.Float && layout.Bits[0] == 32:
		for i, v := range numbers {
			little.PutUint32(texels[4*i:], math.Float32bits(float32(v)/float32(most)))
		}
	default:
		size, channels, one := layout.Size(), layout.Channels(), c.one()
		for i := range len(texels) / size {
			var value texel.Value
			for channel := range channels {
				value[channel] = float64(numbers[i*channels+channel]) / one
			}
			layout.Encode(texels[i*size:], value)
		}
	}
}

// one is the image's number that a shader sees as 1.
func (c *converter) one() float64 {
	if c.layout.Number == texel.Uint || c.layout.Number == texel.Sint {
		return 1
	}
	return float64(c.most())
}

// decode turns at most a chunk of texels into plain pixels.
func (c *converter) decode(plain, texels []byte) {
	if c.usesHalfTables() {
		table := byteOfHalf()
		for i := range plain {
			plain[i] = table[little.Uint16(texels[2*i:])]
		}
		return
	}
	var room [chunk * 4]uint16
	channels, n, most := c.layout.Channels(), len(plain)/c.plainSize(), uint16(c.most())
	c.decodeNumbers(room[:n*channels], texels)
	for i := range n {
		v := room[i*channels:]
		r, g, b, a := v[0], v[0], v[0], most
		switch {
		case channels == 4 && c.layout.Swapped:
			r, g, a = v[2], v[1], v[3]
		case channels == 4:
			g, b, a = v[1], v[2], v[3]
		case channels == 3:
			g, b = v[1], v[2]
		case channels == 2:
			g, b = v[1], 0
		case c.model.mask:
			a = r
		}
		if c.model.deep {
			little.PutUint64(plain[8*i:], join16(uint32(r), uint32(g), uint32(b), uint32(a)))
		} else {
			little.PutUint32(plain[4*i:], join8(uint8(r), uint8(g), uint8(b), uint8(a)))
		}
	}
}

// decodeNumbers gives the image's number for each channel, in the texels' order.
func (c *converter) decodeNumbers(numbers []uint16, texels []byte) {
	layout, most := c.layout, float64(c.most())
	switch {
	case layout.Number == texel.Unorm && layout.Bits[0] == 8:
		widen := uint16(c.most() / 0xff)
		for i := range numbers {
			numbers[i] = uint16(texels[i]) * widen
		}
	case layout.Number == texel.Unorm && layout.Bits[0] == 16:
		for i := range numbers {
			if numbers[i] = little.Uint16(texels[2*i:]); !c.model.deep {
				numbers[i] = uint16(narrow(numbers[i]))
			}
		}
	case layout.Number == texel.Float && layout.Bits[0] == 32:
		for i := range numbers {
			numbers[i] = nearest(float64(math.Float32frombits(little.Uint32(texels[4*i:])))*most, most)
		}
	case layout.Number == texel.Float:
		for i := range numbers {
			numbers[i] = nearest(float64(half.ToFloat32(little.Uint16(texels[2*i:])))*most, most)
		}
	default:
		size, channels, one := layout.Size(), layout.Channels(), c.one()
		for i := range len(texels) / size {
			value := layout.Decode(texels[i*size:])
			for channel := range channels {
				numbers[i*channels+channel] = nearest(value[channel]*one, most)
			}
		}
	}
}

// nearest rounds and clamps. NaN gives 0.
func nearest(x, most float64) uint16 {
	switch {
	case x >= most:
		return uint16(most)
	case x > 0:
		return uint16(x + 0.5)
	}
	return 0
}
