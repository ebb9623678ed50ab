// Package texel knows how each format lays out a texel, for the compiler, the engine and the tools alike.
package texel

import (
	"maps"
	"slices"

	"github.com/vkcompute/vkcompute/texture"
)

// Number is how a channel's bits stand for a value.
type Number uint8

// The kinds of channel. A Ufloat is a float with five bits of exponent and no sign.
const (
	Unorm Number = iota + 1
	Snorm
	Uint
	Sint
	Float
	Ufloat
)

// Layout describes a format's texel.
type Layout struct {
	Number Number
	// Bits has the width of each channel from the lowest bits up, and 0 for a channel that is not there.
	Bits [4]uint8
	// Swapped says that blue is stored first, and red third.
	Swapped bool
	SRGB    bool
	Depth   bool
}

var layouts = map[texture.Format]Layout{
	texture.R8Unorm:        {Number: Unorm, Bits: [4]uint8{8}},
	texture.R8Snorm:        {Number: Snorm, Bits: [4]uint8{8}},
	texture.R8Uint:         {Number: Uint, Bits: [4]uint8{8}},
	texture.R8Sint:         {Number: Sint, Bits: [4]uint8{8}},
	texture.RG8Unorm:       {Number: Unorm, Bits: [4]uint8{8, 8}},
	texture.RG8Snorm:       {Number: Snorm, Bits: [4]uint8{8, 8}},
	texture.RG8Uint:        {Number: Uint, Bits: [4]uint8{8, 8}},
	texture.RG8Sint:        {Number: Sint, Bits: [4]uint8{8, 8}},
	texture.RGBA8Unorm:     {Number: Unorm, Bits: [4]uint8{8, 8, 8, 8}},
	texture.RGBA8Snorm:     {Number: Snorm, Bits: [4]uint8{8, 8, 8, 8}},
	texture.RGBA8Uint:      {Number: Uint, Bits: [4]uint8{8, 8, 8, 8}},
	texture.RGBA8Sint:      {Number: Sint, Bits: [4]uint8{8, 8, 8, 8}},
	texture.R16Unorm:       {Number: Unorm, Bits: [4]uint8{16}},
	texture.R16Snorm:       {Number: Snorm, Bits: [4]uint8{16}},
	texture.R16Uint:        {Number: Uint, Bits: [4]uint8{16}},
	texture.R16Sint:        {Number: Sint, Bits: [4]uint8{16}},
	texture.R16Float:       {Number: Float, Bits: [4]uint8{16}},
	texture.RG16Unorm:      {Number: Unorm, Bits: [4]uint8{16, 16}},
	texture.RG16Snorm:      {Number: Snorm, Bits: [4]uint8{16, 16}},
	texture.RG16Uint:       {Number: Uint, Bits: [4]uint8{16, 16}},
	texture.RG16Sint:       {Number: Sint, Bits: [4]uint8{16, 16}},
	texture.RG16Float:      {Number: Float, Bits: [4]uint8{16, 16}},
	texture.RGBA16Unorm:    {Number: Unorm, Bits: [4]uint8{16, 16, 16, 16}},
	texture.RGBA16Snorm:    {Number: Snorm, Bits: [4]uint8{16, 16, 16, 16}},
	texture.RGBA16Uint:     {Number: Uint, Bits: [4]uint8{16, 16, 16, 16}},
	texture.RGBA16Sint:     {Number: Sint, Bits: [4]uint8{16, 16, 16, 16}},
	texture.RGBA16Float:    {Number: Float, Bits: [4]uint8{16, 16, 16, 16}},
	texture.R32Uint:        {Number: Uint, Bits: [4]uint8{32}},
	texture.R32Sint:        {Number: Sint, Bits: [4]uint8{32}},
	texture.R32Float:       {Number: Float, Bits: [4]uint8{32}},
	texture.RG32Uint:       {Number: Uint, Bits: [4]uint8{32, 32}},
	texture.RG32Sint:       {Number: Sint, Bits: [4]uint8{32, 32}},
	texture.RG32Float:      {Number: Float, Bits: [4]uint8{32, 32}},
	texture.RGBA32Uint:     {Number: Uint, Bits: [4]uint8{32, 32, 32, 32}},
	texture.RGBA32Sint:     {Number: Sint, Bits: [4]uint8{32, 32, 32, 32}},
	texture.RGBA32Float:    {Number: Float, Bits: [4]uint8{32, 32, 32, 32}},
	texture.R64Uint:        {Number: Uint, Bits: [4]uint8{64}},
	texture.BGRA8Unorm:     {Number: Unorm, Bits: [4]uint8{8, 8, 8, 8}, Swapped: true},
	texture.RGB10A2Unorm:   {Number: Unorm, Bits: [4]uint8{10, 10, 10, 2}},
	texture.RGB10A2Uint:    {Number: Uint, Bits: [4]uint8{10, 10, 10, 2}},
	texture.RG11B10Ufloat:  {Number: Ufloat, Bits: [4]uint8{11, 11, 10}},
	texture.RGBA8UnormSRGB: {Number: Unorm, Bits: [4]uint8{8, 8, 8, 8}, SRGB: true},
	texture.BGRA8UnormSRGB: {Number: Unorm, Bits: [4]uint8{8, 8, 8, 8}, Swapped: true, SRGB: true},
	texture.Depth16Unorm:   {Number: Unorm, Bits: [4]uint8{16}, Depth: true},
	texture.Depth32Float:   {Number: Float, Bits: [4]uint8{32}, Depth: true},
}

// LayoutOf describes a format, and reports whether there is such a format.
func LayoutOf(format texture.Format) (Layout, bool) {
	layout, ok := layouts[format]
	return layout, ok
}

// Formats lists all formats in order.
func Formats() []texture.Format { return slices.Sorted(maps.Keys(layouts)) }

// Parse finds a format by the name that its String gives.
func Parse(name string) (texture.Format, bool) {
	for format := range layouts {
		if format.String() == name {
			return format, true
		}
	}
	return 0, false
}

// Size is the bytes in a texel.
func (l Layout) Size() int {
	return (int(l.Bits[0]) + int(l.Bits[1]) + int(l.Bits[2]) + int(l.Bits[3])) / 8
}

// Channels counts the channels.
func (l Layout) Channels() int {
	if n := slices.Index(l.Bits[:], 0); n >= 0 {
		return n
	}
	return len(l.Bits)
}

// Storable reports whether a storage texture may have this layout.
func (l Layout) Storable() bool { return !l.SRGB && !l.Depth }
