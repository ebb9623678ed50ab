package vkcompute

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// BFloat16 holds the upper half of a float32's bits: the same range, with 8 bits of precision. Package shaders works
// on it; WGSL has no such scalar, and sees a u16. It prints as its number, but Go's operators, conversions and
// encodings such as JSON see the bits.
type BFloat16 uint16

// ToBFloat16 rounds to the nearest BFloat16, ties to even. What is too large becomes an infinity.
func ToBFloat16(f float32) BFloat16 {
	bits := math.Float32bits(f)
	if math.IsNaN(float64(f)) {
		// Rounding could carry a NaN over into a zero, and cutting it short could leave an infinity.
		const quiet = 0x40
		return BFloat16(bits>>16 | quiet)
	}
	return BFloat16((bits + 0x7fff + bits>>16&1) >> 16)
}

// AppendBFloat16s rounds each number of src as [ToBFloat16] does, and appends it to dst, which may be nil.
// [AppendFloat32s] converts back.
func AppendBFloat16s(dst []BFloat16, src []float32) []BFloat16 {
	all, added := extended(dst, len(src))
	for i, f := range src {
		added[i] = ToBFloat16(f)
	}
	return all
}

// Float32 converts exactly.
func (f BFloat16) Float32() float32 { return math.Float32frombits(uint32(f) << 16) }

// String gives the digits of [BFloat16.Float32].
func (f BFloat16) String() string { return strconv.FormatFloat(float64(f.Float32()), 'g', -1, 32) }

// Format prints the number or the bits, for the same verbs as [Float16.Format].
func (f BFloat16) Format(state fmt.State, verb rune) {
	var value any = uint16(f)
	switch {
	case verb == 'v' && state.Flag('#'):
	case verb == 's':
		value = f.String()
	case slices.Contains([]rune("veEfFgG"), verb):
		value = f.Float32()
	}
	_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), value)
}
