// Package half converts IEEE 754 half-precision numbers.
package half

import (
	"math"
	"strconv"
)

const (
	signBit      = 0x8000
	infinity     = 0x7c00
	quietNaN     = 0x7e00
	fractionBits = 10
	// leastExponent is that of the smallest normal number; subnormals share its spacing.
	leastExponent = -14
)

// FromFloat rounds to the nearest half, ties to even. What is too large becomes an infinity.
func FromFloat(f float64) uint16 {
	var sign uint16
	if math.Signbit(f) {
		sign = signBit
	}
	f = math.Abs(f)
	switch {
	case math.IsNaN(f):
		return sign | quietNaN
	case f >= 1<<16:
		return sign | infinity
	}
	exponent := max(math.Ilogb(f), leastExponent)
	steps := int(math.RoundToEven(math.Ldexp(f, fractionBits-exponent)))
	// The implicit one in steps adds 1 to the exponent field, and so does a carry from rounding.
	return sign | uint16((exponent-leastExponent)<<fractionBits+steps)
}

// ToFloat converts exactly.
func ToFloat(bits uint16) float64 {
	field, steps := int(bits&infinity>>fractionBits), float64(bits&(1<<fractionBits-1))
	var f float64
	switch {
	case bits&^signBit > infinity:
		f = math.NaN()
	case bits&^signBit == infinity:
		f = math.Inf(1)
	case field == 0:
		f = math.Ldexp(steps, leastExponent-fractionBits)
	default:
		f = math.Ldexp(steps+1<<fractionBits, field-1+leastExponent-fractionBits)
	}
	if bits&signBit != 0 {
		return math.Copysign(f, -1)
	}
	return f
}

// Shortest is the number of fewest decimal digits that rounds to the same half. A whole number is kept in full.
func Shortest(bits uint16) float64 {
	x := ToFloat(bits)
	for digits := 1; digits <= 5 && x != math.Trunc(x) && !math.IsNaN(x); digits++ {
		short, err := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
		if err == nil && FromFloat(short) == bits {
			return short
		}
	}
	return x
}

// A float32 has 13 more bits of fraction than a half, and a bias that is greater by 112.
const (
	extraBits   = 13
	rebias      = 112 << 23
	leastNormal = 1<<fractionBits<<extraBits + rebias
	tooLarge    = infinity<<extraBits + rebias
	infinity32  = 0x7f800000
	quietNaN32  = 0x7fc00000
)

// FromFloat32 is [FromFloat], done on the bits. It is small enough to be inlined.
func FromFloat32(f float32) uint16 {
	bits := math.Float32bits(f)
	size, rounded := bits&^(1<<31), uint32(infinity)
	if size < leastNormal {
		// Floats just above 0.5 are spaced as subnormal halves are, so the sum rounds alike, in its low bits.
		rounded = math.Float32bits(math.Float32frombits(size) + 0.5)
	} else if size < tooLarge {
		// Adding just under half a step, and the last bit that is kept, rounds ties to even.
		rounded = (size - (rebias - 1<<(extraBits-1) + 1) + size>>extraBits&1) >> extraBits
	} else if size > infinity32 {
		rounded = quietNaN
	}
	return uint16(bits>>16&signBit | rounded)
}

// ToFloat32 is [ToFloat], done on the bits. It is small enough to be inlined.
func ToFloat32(h uint16) float32 {
	size := uint32(h &^ signBit)
	bits := size<<extraBits + rebias
	if size < 1<<fractionBits {
		bits = math.Float32bits(float32(size) * 0x1p-24)
	} else if size == infinity {
		bits = infinity32
	} else if size > infinity {
		bits = quietNaN32
	}
	return math.Float32frombits(uint32(h&signBit)<<16 | bits)
}
