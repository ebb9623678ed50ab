package casefile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv"
)

// channelType holds any value of a channel exactly.
func channelType(layout texel.Layout) datafile.Scalar {
	switch layout.Number {
	case texel.Uint:
		return datafile.Scalar{Kind: spirv.Uint, Size: 8}
	case texel.Sint:
		return datafile.Scalar{Kind: spirv.Int, Size: 8}
	default:
		return datafile.Scalar{Kind: spirv.Float, Size: 4}
	}
}

// channels gives a texel's values, red first, as the bits of its channelType.
func channels(layout texel.Layout, data []byte) []uint64 {
	bits := layout.Unpack(data)
	for i, x := range layout.Decode(data) {
		if layout.Number == texel.Sint {
			bits[i] = uint64(int64(x))
		} else if layout.Number != texel.Uint {
			bits[i] = uint64(math.Float32bits(float32(x)))
		}
	}
	return bits[:layout.Channels()]
}

// texels gives the bytes of count texels, or zeros if c has none. Fewer would pass for texels with fewer channels.
func (c *contents) texels(t *image, count int) ([]byte, error) {
	size, each := t.layout.Size(), t.layout.Channels()
	switch {
	case c.Type != "":
		return nil, errors.New(`a texture has no "type". Fix: give "values" as the shader sees them, or the bytes as "base64"`)
	case c.Base64 == nil && c.Values == nil:
		return make([]byte, count*size), nil
	case c.Base64 != nil:
		data, _, err := c.decode(nil)
		if err == nil && len(data) != count*size {
			err = fmt.Errorf(`"base64" has %d bytes, and %d texels of %v take %d`, len(data), count, t.shape.Format, count*size)
		}
		return data, err
	}
	numbers := flatten(nil, c.Values)
	if len(numbers) != count*each {
		return nil, fmt.Errorf(`"values" has %d numbers, and %d texels of %v take %d`, len(numbers), count, t.shape.Format, count*each)
	}
	data := make([]byte, count*size)
	for i := range count {
		if err := encodeTexel(data[i*size:], t.layout, numbers[i*each:][:each]); err != nil {
			return nil, fmt.Errorf(`"values": in texel %d of %v, %w`, i, t.shape.Format, err)
		}
	}
	return data, nil
}

// encodeTexel rounds to the format, and refuses what it would have to clamp.
func encodeTexel(data []byte, layout texel.Layout, numbers []string) error {
	s := channelType(layout)
	var bits [4]uint64
	var value texel.Value
	for i, number := range numbers {
		var word [8]byte
		if err := s.Parse(word[:], number); err != nil {
			return err
		}
		bits[i] = s.Bits(word[:])
		value[i] = s.Float(bits[i])
	}
	if s.Kind == spirv.Float {
		layout.Encode(data, value)
	} else {
		layout.Pack(data, bits)
	}
	for i, kept := range channels(layout, data) {
		fits, x := kept == bits[i], value[i]
		switch layout.Number {
		case texel.Unorm, texel.Snorm:
			if math.Abs(x) > 1 || math.IsNaN(x) || x < 0 && layout.Number == texel.Unorm {
				return fmt.Errorf("%s is out of range. Fix: give values as the shader sees them, so that the greatest is 1", numbers[i])
			}
			fits = true
		case texel.Float, texel.Ufloat:
			fits = math.IsInf(s.Float(kept), 0) == math.IsInf(x, 0) && (layout.Number == texel.Float || x >= 0 || math.IsNaN(x))
		default:
		}
		if !fits {
			return fmt.Errorf("%s is out of range", numbers[i])
		}
	}
	return nil
}

// texelExpectation is what a texture's texels must be after the run, from the first with this index on.
type texelExpectation struct {
	texture *image
	first   int
	want    []byte
	tolerance
}

func (s *expectSpec) ofTexture(t *image) (checker, error) {
	level, err := s.Level.get("level")
	if err == nil {
		err = t.checkLevel(level)
	}
	if err != nil {
		return nil, err
	}
	first, end := 0, t.start(t.shape.Levels)
	if level != nil {
		first, end = t.start(int(*level)), t.start(int(*level)+1)
	}
	want, err := s.texels(t, end-first)
	if err != nil && level == nil && t.shape.Levels > 1 {
		err = fmt.Errorf(`%w; without a "level" it is about all %d levels`, err, t.shape.Levels)
	}
	return &texelExpectation{t, first, want, tolerance{s.Abs, s.Rel}}, err
}

func (e *texelExpectation) check() error {
	t := e.texture
	s, size := channelType(t.layout), t.layout.Size()
	spell := func(channels []uint64) string {
		var numbers []string
		for _, bits := range channels {
			numbers = append(numbers, string(s.Append(nil, bits)))
		}
		return tuple(numbers)
	}
	var shown strings.Builder
	wrong, count := 0, len(e.want)/size
	for i := range count {
		gotBytes, wantBytes := t.data[(e.first+i)*size:][:size], e.want[i*size:][:size]
		if bytes.Equal(gotBytes, wantBytes) {
			continue
		}
		got, want := channels(t.layout, gotBytes), channels(t.layout, wantBytes)
		if slices.EqualFunc(got, want, func(got, want uint64) bool { return e.accepts(s, got, want) }) {
			continue
		}
		if wrong++; wrong <= mismatchesShown {
			fmt.Fprintf(&shown, "\n%s is %s, want %s", t.place(e.first+i), spell(got), spell(want))
		}
	}
	return e.verdict(t.binding.Name, wrong, fmt.Sprint(count, " texels"), shown.String())
}
