package datafile

import (
	"math"
	"strconv"
)

const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNaN      = 0x7e00
)

// toHalf rounds straight from float64: going by way of float32 would round twice.
func toHalf(x float64) uint16 {
	sign := uint16(math.Float64bits(x)>>48) & halfSign
	size := math.Abs(x)
	switch {
	case math.IsNaN(x):
		return halfNaN
	case size >= 65520:
		return sign | halfInfinity
	}
	exponent := max(math.Ilogb(size), -14)
	// The leading 1 of a normal number, and any carry from rounding, add to the exponent field.
	return sign | (uint16(exponent+14)<<10 + uint16(math.RoundToEven(math.Ldexp(size, 10-exponent))))
}

func fromHalf(bits uint16) float64 {
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	var x float64
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent < 31:
		x = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		x = math.Inf(1)
	default:
		return math.NaN()
	}
	if bits&halfSign != 0 {
		return -x
	}
	return x
}

// shortestHalf is the number of fewest decimal digits that rounds to the same f16 as x.
func shortestHalf(x float64) float64 {
	for digits := 1; digits <= 5; digits++ {
		short, err := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
		if err == nil && toHalf(short) == toHalf(x) {
			return short
		}
	}
	return x
}
