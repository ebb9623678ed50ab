package texturefile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

// slack is how far past its range a normalised value may lie and still count as rounding.
const slack = 1.0 / 512

// listScalar holds every number that the binding could take.
func (t Target) listScalar() datafile.Scalar { return datafile.Scalar{Kind: t.Type.Elem.Kind, Size: 8} }

// fromList takes the numbers for each texel to be as many as the size leaves.
func (t Target) fromList(numbers datafile.Data) (Texture, error) {
	count, size := len(numbers.Bytes)/8, t.Size
	if size == (Size{}) {
		return Texture{}, fmt.Errorf("its numbers do not say how large the texture is. Fix: add --size %s=%s", t.Name, t.SizeForm())
	}
	channels := count / size.texels()
	if channels < 1 || channels > 4 || count%size.texels() != 0 {
		return Texture{}, fmt.Errorf("%d numbers are not 1 to 4 for each of %v texels. Fix: correct them, or --size", count, size)
	}
	result, err := t.fromNumbers(datafile.Array{Scalar: t.listScalar(), Data: numbers.Bytes}, size, channels)
	result.Notes = append(numbers.Notes, result.Notes...)
	return result, err
}

// fromArray tells by the binding's dimension whether the last axis counts channels.
func (t Target) fromArray(array datafile.Array) (Texture, error) {
	axes, channels := Axes(t.Type.Image.Dimension), 1
	if len(array.Shape) == axes+1 {
		channels = array.Shape[axes]
	}
	if len(array.Shape) != axes && len(array.Shape) != axes+1 || channels < 1 || channels > 4 {
		form := []string{"width", "height, width", "layers, height, width"}[axes-1]
		if t.Type.Image.Dimension == texture.Dim3D {
			form = "depth, height, width"
		}
		return Texture{}, fmt.Errorf("its shape is %s, but a %s takes (%s), or (%[3]s, channels) with 1 to 4 channels. Fix: reshape or transpose it",
			array.DescribeShape(), t.Type.Name, form)
	}
	size := Size{1, 1, 1}
	for axis := range axes {
		size[axis] = array.Shape[axes-1-axis]
	}
	result, err := t.fromNumbers(array, size, channels)
	if layout, _ := texel.LayoutOf(result.Shape.Format); err == nil && storedAs(layout) != array.Scalar {
		scaled := ""
		if one := t.one(array); one != 1 {
			scaled = fmt.Sprintf(", with %v as 1", one)
		}
		result.notef("has the dtype %s, whose values are converted for %v%s", array.Dtype, result.Shape.Format, scaled)
	}
	return result, err
}

// one is the number that the shader sees as 1. As in an image, it is the largest integer of 8 or 16 bits where the shader
// reads floats.
func (t Target) one(array datafile.Array) float64 {
	s := array.Scalar
	switch {
	case t.Type.Elem.Kind != spirv.Float || s.Kind == spirv.Float || s.Size > 2 || array.Dtype == "bool":
		return 1
	case s.Kind == spirv.Int:
		return float64(int(1)<<(8*s.Size-1) - 1)
	}
	return float64(int(1)<<(8*s.Size) - 1)
}

// formatFor picks the format that stores an array's own type, or else one of 32 bits.
func (t Target) formatFor(array datafile.Array, channels int) texture.Format {
	if channels == 3 {
		channels = 4
	}
	var widest texture.Format
	for _, format := range slices.DeleteFunc(texel.Formats(), func(f texture.Format) bool { return !t.Fits(f) }) {
		switch layout, _ := texel.LayoutOf(format); {
		case isPacked(layout) || layout.Channels() != channels && !t.Type.Image.Depth && format != texture.R64Uint:
		case storedAs(layout) == array.Scalar:
			return format
		case layout.Bits[0] >= 32:
			widest = cmp.Or(widest, format)
		}
	}
	return widest
}

func isPacked(layout texel.Layout) bool { return layout.Bits[0]%8 != 0 }

// storedAs is the type of a channel in memory or, in a packed format, one that holds it.
func storedAs(layout texel.Layout) datafile.Scalar {
	size := int(layout.Bits[0]) / 8
	switch {
	case isPacked(layout) && layout.Number == texel.Uint:
		return datafile.Scalar{Kind: spirv.Uint, Size: 2}
	case isPacked(layout):
		return datafile.Scalar{Kind: spirv.Float, Size: 4}
	case layout.Number == texel.Unorm:
		return datafile.Scalar{Kind: spirv.Uint, Size: size}
	case layout.Number == texel.Snorm:
		return datafile.Scalar{Kind: spirv.Int, Size: size}
	}
	return datafile.Scalar{Kind: kindOf(layout.Number), Size: size}
}

func (t Target) fromNumbers(array datafile.Array, size Size, channels int) (Texture, error) {
	format := cmp.Or(t.Format, t.formatFor(array, channels))
	layout, _ := texel.LayoutOf(format)
	layout.SRGB = false // a file holds what is stored
	if channels > layout.Channels() {
		return Texture{}, fmt.Errorf("it has %d channels, but %v has %d. Fix: leave the others out", channels, format, layout.Channels())
	}
	if storedAs(layout) == array.Scalar && array.Dtype != "bool" && channels == layout.Channels() && !layout.Swapped && !isPacked(layout) && !layout.Depth {
		shape, err := t.shape(format, size)
		return Texture{Shape: shape, Texels: array.Data}, err
	}
	result, err := t.blank(format, size)
	if err != nil {
		return result, err
	}
	if channels < min(layout.Channels(), 3) {
		result.notef("gives %d of the %d channels of %v; the other colours are 0, and alpha is 1", channels, layout.Channels(), format)
	}
	encode, one, each := encodeIntegers, t.one(array), channels*array.Scalar.Size
	if kindOf(layout.Number) == spirv.Float {
		encode = func(to []byte, l texel.Layout, s datafile.Scalar, from []byte) error {
			return encodeFloats(to, l, s, from, one)
		}
	}
	for i := range size.texels() {
		if err := encode(result.Texels[i*layout.Size():], layout, array.Scalar, array.Data[i*each:][:each]); err != nil {
			at := []int{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}[:Axes(result.Shape.Dimension)]
			return result, fmt.Errorf("texel %v does not fit %v: %w. Fix: scale or clip the numbers", at, format, err)
		}
	}
	return result, nil
}

func encodeIntegers(to []byte, layout texel.Layout, s datafile.Scalar, from []byte) (err error) {
	channels := [4]uint64{3: 1}
	for i := range len(from) / s.Size {
		if channels[i], err = storedAs(layout).Convert(s, s.Bits(from[i*s.Size:])); err != nil {
			return err
		}
		if isPacked(layout) && channels[i]>>layout.Bits[i] != 0 {
			return fmt.Errorf("%d is out of range for %d bits", channels[i], layout.Bits[i])
		}
	}
	layout.Pack(to, channels)
	return nil
}

func encodeFloats(to []byte, layout texel.Layout, s datafile.Scalar, from []byte, one float64) error {
	value := texel.Value{3: 1}
	least, most := rangeOf(layout)
	for i := range len(from) / s.Size {
		x := s.Float(s.Bits(from[i*s.Size:])) / one
		if one != 1 {
			x = max(x, -1) // -128 and -127 are both -1
		}
		keepsSpecials := layout.Number == texel.Float && !layout.Depth || layout.Number == texel.Ufloat && !math.IsInf(x, -1)
		if special := math.IsNaN(x) || math.IsInf(x, 0); special && !keepsSpecials || !special && (x < least-slack || x > most+slack) {
			return fmt.Errorf("%v is not between %.6g and %.6g", x, least, most)
		}
		value[i] = x
	}
	layout.Encode(to, value)
	return nil
}

// rangeOf bounds the finite values of a format that a shader sees as floats.
func rangeOf(layout texel.Layout) (least, most float64) {
	switch {
	case layout.Number == texel.Unorm || layout.Depth:
		return 0, 1
	case layout.Number == texel.Snorm:
		return -1, 1
	case layout.Number == texel.Ufloat:
		return 0, 65024
	case layout.Bits[0] == 16:
		return -65504, 65504
	}
	return -math.MaxFloat32, math.MaxFloat32
}

// numbers gives each channel in turn, red first, as the type that it is stored as or else as a float32.
func (t Texture) numbers(s datafile.Scalar) []byte {
	layout, _ := texel.LayoutOf(t.Shape.Format)
	isStored := s == storedAs(layout) && (s.Kind != spirv.Float || !isPacked(layout))
	if isStored && !layout.Swapped && !isPacked(layout) {
		return t.Texels
	}
	channels := layout.Channels()
	data := make([]byte, t.Size().texels()*channels*s.Size)
	for i := range t.Size().texels() {
		from := t.Texels[i*layout.Size():]
		bits := layout.Unpack(from)
		if !isStored {
			for c, x := range layout.Decode(from) {
				bits[c] = uint64(math.Float32bits(float32(x)))
			}
		}
		for c := range channels {
			s.PutBits(data[(i*channels+c)*s.Size:], bits[c])
		}
	}
	return data
}
