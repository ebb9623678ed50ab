// Package half converts IEEE 754 half-precision numbers.
package half

import "math"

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
