package bigmath

import (
	"math"
	"math/big"
)

// exp gives e^x. Far beyond the range of a float64, it gives only some number that is as far.
func exp(x *big.Float) *big.Float {
	const farthest = 4096
	twos := math.Round(Nearest(x) / math.Ln2)
	if math.Abs(twos) > farthest {
		return shifted(exact(1), x.Sign()*farthest)
	}
	// The series is short for a small share of the rest, and squaring brings the whole back.
	const halvings = 12
	power := factorialSeries(exact(1), shifted(sub(x, mul(exact(twos), Ln2())), -halvings), 0, 1)
	for range halvings {
		power.Mul(power, power)
	}
	return shifted(power, int(twos))
}

func log(x *big.Float) *big.Float {
	twos := mul(x, exact(math.Sqrt2)).MantExp(nil) - 1
	m := shifted(x, -twos)
	return add(mul(exact(float64(twos)), Ln2()), shifted(arcSeries(quo(sub(m, exact(1)), add(m, exact(1))), 1), 1))
}

// Exp gives e^x.
func Exp(x float64) *big.Float {
	if !ordinary(x) {
		return exact(math.Exp(x))
	}
	return result(exp(exact(x)))
}

// Exp2 gives 2^x.
func Exp2(x float64) *big.Float { return Pow(2, x) }

// Log gives the natural logarithm.
func Log(x float64) *big.Float {
	if !ordinary(x) || x < 0 {
		return exact(math.Log(x))
	}
	return result(log(exact(x)))
}

// Log2 gives the binary logarithm.
func Log2(x float64) *big.Float {
	if !ordinary(x) || x < 0 {
		return Log(x)
	}
	return result(quo(log(exact(x)), Ln2()))
}

// Pow gives x^y.
func Pow(x, y float64) *big.Float {
	if !ordinary(x) || !ordinary(y) || x < 0 && y != math.Trunc(y) {
		return exact(math.Pow(x, y))
	}
	power := exp(mul(exact(y), log(exact(math.Abs(x)))))
	if x < 0 && math.Mod(y, 2) != 0 {
		power.Neg(power)
	}
	return result(power)
}

// hyperbolic gives (e^x + side * e^-x) / 2.
func hyperbolic(x *big.Float, side float64) *big.Float {
	growth := exp(x)
	return shifted(add(growth, quo(exact(side), growth)), -1)
}

// Sinh gives the hyperbolic sine.
func Sinh(x float64) *big.Float {
	if !ordinary(x) {
		return exact(x)
	}
	return odd(x, func(x *big.Float) *big.Float { return hyperbolic(x, -1) })
}

// Cosh gives the hyperbolic cosine.
func Cosh(x float64) *big.Float {
	if !ordinary(x) {
		return exact(math.Cosh(x))
	}
	return result(hyperbolic(exact(x), 1))
}

// Tanh gives the hyperbolic tangent.
func Tanh(x float64) *big.Float {
	if !ordinary(x) {
		return exact(math.Tanh(x))
	}
	return odd(x, func(x *big.Float) *big.Float {
		growth := exp(shifted(x, 1))
		return quo(sub(growth, exact(1)), add(growth, exact(1)))
	})
}

// Asinh gives the inverse hyperbolic sine.
func Asinh(x float64) *big.Float {
	if !ordinary(x) {
		return exact(x)
	}
	return odd(x, func(x *big.Float) *big.Float { return log(add(x, root(1, x, 1))) })
}

// Acosh gives the inverse hyperbolic cosine.
func Acosh(x float64) *big.Float {
	if !ordinary(x) || x < 1 {
		return exact(math.Acosh(x))
	}
	return result(log(add(exact(x), root(1, exact(x), -1))))
}

// Atanh gives the inverse hyperbolic tangent.
func Atanh(x float64) *big.Float {
	if !ordinary(x) || math.Abs(x) >= 1 {
		return exact(math.Atanh(x))
	}
	return odd(x, func(x *big.Float) *big.Float { return shifted(log(quo(add(exact(1), x), sub(exact(1), x))), -1) })
}
