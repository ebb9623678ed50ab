// Package texturemodel works out what WGSL's texture functions give, by the WGSL and Vulkan specifications.
// It imports nothing of the library, so that the two cannot share a mistake: even a format's layout comes from its name.
package texturemodel

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Format is a texel format, by WebGPU's name for it.
type Format string

// Value is a texel as a shader sees it: red, green, blue and alpha.
type Value [4]float64

// codes is a texel as it is stored: the bits of red, green, blue and alpha.
type codes [4]uint64

// channel is one field of a texel.
type channel struct {
	component, bits int
}

var channelRun = regexp.MustCompile(`([rgba]+)(\d+)`)

// channels lists the fields from the lowest bits up.
func (f Format) channels() (channels []channel) {
	for _, run := range channelRun.FindAllStringSubmatch(strings.Replace(string(f), "depth", "r", 1), -1) {
		bits, _ := strconv.Atoi(run[2])
		for _, letter := range run[1] {
			channels = append(channels, channel{strings.IndexRune("rgba", letter), bits})
		}
	}
	return channels
}

func (f Format) is(kind string) bool { return strings.Contains(string(f), kind) }

// Depth says whether f is a format for the texture_depth types.
func (f Format) Depth() bool { return f.is("depth") }

// Scalar is the type that a shader sees a channel as.
func (f Format) Scalar() string {
	switch {
	case f.is("64uint"):
		return "u64"
	case f.is("uint"):
		return "u32"
	case f.is("sint"):
		return "i32"
	}
	return "f32"
}

// Step is the distance between two values of a normalised format's widest channel, and 0 for other formats.
func (f Format) Step() float64 {
	if !f.is("norm") {
		return 0
	}
	_, most := f.wholeRange(f.channels()[0].bits)
	return 1 / most
}

// wholeRange gives the least and the greatest integer that a channel holds.
func (f Format) wholeRange(bits int) (least, most float64) {
	if f.is("snorm") || f.is("sint") {
		return -math.Ldexp(1, bits-1), math.Ldexp(1, bits-1) - 1
	}
	return 0, math.Ldexp(1, bits) - 1
}

// floatFields gives the width of a float's fraction, and the bias of its exponent.
func floatFields(bits int) (fraction, bias int) {
	switch bits {
	case 32:
		return 23, 127
	case 16:
		return 10, 15
	}
	return bits - 5, 15
}

// decode is the channel transfer function.
func (f Format) decode(texel codes) Value {
	value := Value{3: 1}
	for _, c := range f.channels() {
		code := texel[c.component]
		least, most := f.wholeRange(c.bits)
		v := float64(code)
		if v > most {
			v += 2 * least
		}
		switch {
		case f.is("float"):
			v = decodeFloat(code, c.bits, !f.is("ufloat"))
		case f.is("srgb") && c.component < 3:
			v = linearLight(v / most)
		case f.is("norm"):
			v = max(v/most, -1)
		}
		value[c.component] = v
	}
	return value
}

// encode is the inverse channel transfer function, which clamps. It rounds to the nearest.
func (f Format) encode(value Value) (texel codes) {
	for _, c := range f.channels() {
		v := value[c.component]
		least, most := f.wholeRange(c.bits)
		switch {
		case f.is("ufloat"):
			texel[c.component] = encodeFloat(max(v, 0), c.bits)
			continue
		case f.is("float"):
			texel[c.component] = encodeFloat(v, c.bits)
			continue
		case f.is("norm"):
			v = math.Round(max(v, -1) * most)
		}
		texel[c.component] = uint64(int64(min(max(v, least), most))) & (1<<c.bits - 1)
	}
	return texel
}

func linearLight(encoded float64) float64 {
	if encoded <= 0.04045 {
		return encoded / 12.92
	}
	return math.Pow((encoded+0.055)/1.055, 2.4)
}

// decodeFloat reads zero or a normal number. Devices may treat the others as they like.
func decodeFloat(code uint64, bits int, signed bool) float64 {
	if sign := uint64(1) << (bits - 1); signed && code >= sign {
		return -decodeFloat(code-sign, bits, signed)
	}
	if code == 0 {
		return 0
	}
	fraction, bias := floatFields(bits)
	one := uint64(1) << fraction
	return math.Ldexp(float64(one+code%one), int(code/one)-bias-fraction)
}

// encodeFloat writes zero or a normal number.
func encodeFloat(v float64, bits int) uint64 {
	switch {
	case v < 0:
		return 1<<(bits-1) | encodeFloat(-v, bits)
	case v == 0:
		return 0
	}
	fraction, bias := floatFields(bits)
	half, exponent := math.Frexp(v)
	return uint64(exponent-1+bias)<<fraction + uint64(math.Round(math.Ldexp(2*half-1, fraction)))
}

// pack appends a texel's bytes.
func (f Format) pack(bytes []byte, texel codes) []byte {
	written := 0
	for _, c := range f.channels() {
		for bit := range c.bits {
			if written%8 == 0 {
				bytes = append(bytes, 0)
			}
			bytes[len(bytes)-1] |= byte(texel[c.component]>>bit&1) << (written % 8)
			written++
		}
	}
	return bytes
}

// extremes gives the texels that have the least and the greatest value in each channel.
func (f Format) extremes() (least, most codes) {
	for _, c := range f.channels() {
		top := uint64(1) << (c.bits - 1)
		fraction, bias := floatFields(c.bits)
		switch low, _ := f.wholeRange(c.bits); {
		case f.is("float"):
			most[c.component] = uint64(2*bias+1)<<fraction - 1
			if !f.is("ufloat") {
				least[c.component] = top | most[c.component]
			}
		case low < 0:
			least[c.component], most[c.component] = top, top-1
		default:
			most[c.component] = 2*top - 1
		}
	}
	return least, most
}

// random makes a texel from random bits. Its floats lie between 1/8 and 1, and its 64-bit integers are exact in a [Value].
func (f Format) random(next func() uint64) (texel codes) {
	for _, c := range f.channels() {
		texel[c.component] = next() >> (64 - min(c.bits, 48))
		if f.is("float") {
			fraction, bias := floatFields(c.bits)
			texel[c.component] = uint64(bias-3)<<fraction + next()%(3<<fraction)
		}
	}
	return texel
}
