package vkcompute

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/vkcompute/vkcompute/internal/half"
)

// Float16 holds the bits of a WGSL f16: an IEEE 754 half-precision number. It prints as that number, but Go's
// operators, conversions and encodings such as JSON see the bits.
type Float16 uint16

// ToFloat16 rounds to the nearest f16, ties to even. What is too large becomes an infinity.
func ToFloat16(f float32) Float16 { return Float16(half.FromFloat32(f)) }

// Float32 converts exactly.
func (f Float16) Float32() float32 { return half.ToFloat32(uint16(f)) }

// AppendFloat16s rounds each number of src as [ToFloat16] does, and appends it to dst, which may be nil.
func AppendFloat16s(dst []Float16, src []float32) []Float16 {
	all, added := extended(dst, len(src))
	for i, f := range src {
		added[i] = Float16(half.FromFloat32(f))
	}
	return all
}

// AppendFloat32s converts each number of src exactly, and appends it to dst, which may be nil.
func AppendFloat32s[T Float16 | BFloat16](dst []float32, src []T) []float32 {
	all, added := extended(dst, len(src))
	switch src := any(src).(type) { // a method of T would not be inlined
	case []Float16:
		for i, f := range src {
			added[i] = f.Float32()
		}
	case []BFloat16:
		for i, f := range src {
			added[i] = f.Float32()
		}
	}
	return all
}

// extended returns dst with n more elements, and those elements.
func extended[T any](dst []T, n int) (all, added []T) {
	all = slices.Grow(dst, n)[:len(dst)+n]
	return all, all[len(dst):][:n]
}

// String gives the fewest digits that read back as f. A whole number is given in full.
func (f Float16) String() string { return strconv.FormatFloat(half.Shortest(uint16(f)), 'g', -1, 64) }

// Format prints the number for %v, %s and the verbs of floats, and the bits for %#v and the verbs of integers, such
// as %d, %b and %x.
func (f Float16) Format(state fmt.State, verb rune) {
	var value any = uint16(f)
	format := fmt.FormatString(state, verb)
	switch _, hasPrecision := state.Precision(); {
	case verb == 'v' && state.Flag('#'):
	case verb == 's':
		value = f.String()
	case (verb == 'v' || verb == 'g' || verb == 'G') && !hasPrecision:
		value = half.Shortest(uint16(f))
	case slices.Contains([]rune("veEfFgG"), verb):
		value = half.ToFloat(uint16(f))
	}
	_, _ = fmt.Fprintf(state, format, value)
}
