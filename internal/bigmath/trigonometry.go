package bigmath

import (
	"math"
	"math/big"
)

func rightAngle() *big.Float { return shifted(Pi(), -1) }

// sineAhead gives the sine of a positive x plus some right angles.
func sineAhead(x *big.Float, rightAngles uint64) *big.Float {
	turned := new(big.Float).Quo(x, rightAngle())
	whole, _ := new(big.Float).Add(turned, exact(0.5)).Int(nil)
	rest := mul(sub(turned, new(big.Float).SetInt(whole)), rightAngle())
	quarters := uint64(2*whole.Bit(1)+whole.Bit(0)) + rightAngles
	first, n := rest, int64(1)
	if quarters&1 != 0 {
		first, n = exact(1), 0
	}
	sine := factorialSeries(first, fresh().Neg(mul(rest, rest)), n, 2)
	if quarters&2 != 0 {
		sine.Neg(sine)
	}
	return sine
}

// Sin gives the sine.
func Sin(x float64) *big.Float {
	if !ordinary(x) {
		return exact(math.Sin(x))
	}
	return odd(x, func(x *big.Float) *big.Float { return sineAhead(x, 0) })
}

// Cos gives the cosine.
func Cos(x float64) *big.Float {
	if !ordinary(x) {
		return exact(math.Cos(x))
	}
	return result(sineAhead(exact(math.Abs(x)), 1))
}

// Tan gives the tangent.
func Tan(x float64) *big.Float {
	if !ordinary(x) {
		return exact(math.Tan(x))
	}
	return odd(x, func(x *big.Float) *big.Float { return quo(sineAhead(x, 0), sineAhead(x, 1)) })
}

// atan takes an x from 0 to infinity.
func atan(x *big.Float) *big.Float {
	if x.Cmp(exact(1)) > 0 {
		return sub(rightAngle(), atan(quo(exact(1), x)))
	}
	// Halving the angle shortens the series.
	const halvings = 2
	for range halvings {
		x = quo(x, add(exact(1), root(1, x, 1)))
	}
	return shifted(arcSeries(x, -1), halvings)
}

// Atan gives the inverse tangent.
func Atan(x float64) *big.Float { return Atan2(x, 1) }

// Atan2 gives the angle of the point (x, y).
func Atan2(y, x float64) *big.Float {
	var angle *big.Float
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return nil
	case y == 0:
		angle = exact(0)
	case math.Abs(x) == math.Abs(y): // both may be infinite
		angle = atan(exact(1))
	default:
		angle = atan(quo(exact(math.Abs(y)), exact(math.Abs(x))))
	}
	if math.Signbit(x) {
		angle = sub(Pi(), angle)
	}
	if math.Signbit(y) {
		angle.Neg(angle)
	}
	return result(angle)
}

// Asin gives the inverse sine.
func Asin(x float64) *big.Float {
	if math.IsNaN(x) || math.Abs(x) > 1 {
		return nil
	}
	return odd(x, func(x *big.Float) *big.Float { return atan(quo(x, root(-1, x, 1))) })
}

// Acos gives the inverse cosine.
func Acos(x float64) *big.Float {
	if math.IsNaN(x) || math.Abs(x) > 1 {
		return nil
	}
	return result(shifted(atan(fresh().Sqrt(quo(sub(exact(1), exact(x)), add(exact(1), exact(x))))), 1))
}
