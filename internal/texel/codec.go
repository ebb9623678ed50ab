package texel

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/half"
)

// Value is a texel as a shader sees it: red, green, blue and alpha. It is exact for every format but r64uint, whose
// large values need [Layout.Unpack].
type Value [4]float64

// Unpack gives the bits of each channel, red first. A channel that is not there gives 0.
func (l Layout) Unpack(texel []byte) (channels [4]uint64) {
	var words [2]uint64 // no channel lies across the two
	for i, b := range texel[:l.Size()] {
		words[i/8] |= uint64(b) << (i % 8 * 8)
	}
	at := 0
	for i, width := range l.Bits[:l.Channels()] {
		channels[i] = words[at/64] >> (at % 64) & ones(width)
		at += int(width)
	}
	if l.Swapped {
		channels[0], channels[2] = channels[2], channels[0]
	}
	return channels
}

// Pack is the reverse of [Layout.Unpack]. It drops the bits that a channel has no room for.
func (l Layout) Pack(texel []byte, channels [4]uint64) {
	if l.Swapped {
		channels[0], channels[2] = channels[2], channels[0]
	}
	var words [2]uint64
	at := 0
	for i, width := range l.Bits[:l.Channels()] {
		words[at/64] |= channels[i] & ones(width) << (at % 64)
		at += int(width)
	}
	for i := range l.Size() {
		texel[i] = byte(words[i/8] >> (i % 8 * 8))
	}
}

// Decode reads a texel as textureLoad does. A missing colour is 0, a missing alpha is 1, and sRGB becomes linear light.
func (l Layout) Decode(texel []byte) Value {
	value, channels := Value{3: 1}, l.Unpack(texel)
	for i, width := range l.Bits[:l.Channels()] {
		value[i] = l.Number.decode(channels[i], width)
		if l.SRGB && i < 3 {
			value[i] = linearFromSRGB(value[i])
		}
	}
	return value
}

// Encode writes the texel nearest to a value, with ties to even. An integer or normalised channel clamps, and takes NaN
// as 0. A float that is too large becomes an infinity, and an unsigned float takes what is negative as 0.
func (l Layout) Encode(texel []byte, value Value) {
	var channels [4]uint64
	for i, width := range l.Bits[:l.Channels()] {
		if l.SRGB && i < 3 {
			value[i] = srgbFromLinear(value[i])
		}
		channels[i] = l.Number.encode(value[i], width)
	}
	l.Pack(texel, channels)
}

func (n Number) decode(bits uint64, width uint8) float64 {
	signed := float64(int64(bits<<(64-width)) >> (64 - width))
	switch n {
	case Unorm:
		return float64(bits) / float64(ones(width))
	case Snorm:
		return max(signed/float64(ones(width-1)), -1)
	case Uint:
		return float64(bits)
	case Sint:
		return signed
	case Ufloat: // a half without its sign and its lowest bits
		return half.ToFloat(uint16(bits << (15 - width)))
	default:
		if width == 16 {
			return half.ToFloat(uint16(bits))
		}
		return float64(math.Float32frombits(uint32(bits)))
	}
}

func (n Number) encode(x float64, width uint8) uint64 {
	most, mostSigned := float64(ones(width)), float64(ones(width-1))
	switch n {
	case Unorm:
		return uint64(nearest(x*most, 0, most))
	case Snorm:
		return uint64(int64(nearest(x*mostSigned, -mostSigned, mostSigned)))
	case Uint:
		if x >= most { // at 64 bits, most has been rounded up to what does not convert
			return ones(width)
		}
		return uint64(nearest(x, 0, most))
	case Sint:
		return uint64(int64(nearest(x, -mostSigned-1, mostSigned)))
	case Ufloat:
		return encodeUfloat(x, int(width)-5)
	default:
		if width == 16 {
			return uint64(half.FromFloat(x))
		}
		return uint64(math.Float32bits(float32(x)))
	}
}

// encodeUfloat rounds once, where going through a half would round twice.
func encodeUfloat(x float64, fractionBits int) uint64 {
	const leastExponent = -14
	infinity := uint64(31) << fractionBits
	switch {
	case math.IsNaN(x):
		return infinity | 1<<(fractionBits-1)
	case x <= 0:
		return 0
	case x >= 1<<16:
		return infinity
	}
	exponent := max(math.Ilogb(x), leastExponent)
	return uint64(exponent-leastExponent)<<fractionBits + uint64(math.RoundToEven(math.Ldexp(x, fractionBits-exponent)))
}

func nearest(x, least, most float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return math.RoundToEven(min(max(x, least), most))
}

func ones(width uint8) uint64 { return 1<<width - 1 }

func linearFromSRGB(x float64) float64 {
	if x <= 0.04045 {
		return x / 12.92
	}
	return math.Pow((x+0.055)/1.055, 2.4)
}

func srgbFromLinear(x float64) float64 {
	if x <= 0.0031308 {
		return x * 12.92
	}
	return 1.055*math.Pow(x, 1/2.4) - 0.055
}
