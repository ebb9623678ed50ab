// Package bigmath computes the elementary functions of a float64 to 128 bits, slowly.
//
// Package math can be wrong by many last digits: its Pow for a large exponent, Log2 and Acos near 1, and Sin near a
// multiple of pi. The special cases here are the same as there. A nil result stands for NaN.
package bigmath

import (
	"math"
	"math/big"
	"sync"
)

const (
	resultBits = 128
	// workingBits leaves resultBits after the worst cancellation, which is that of an argument just above tiny.
	workingBits = 256
	// tiny is where an odd function is its argument, to resultBits.
	tiny = 0x1p-64
	// constantBits is enough to take whole turns from the largest float64.
	constantBits = 1024 + 64 + workingBits
)

// Nearest rounds a result to a float64.
func Nearest(result *big.Float) float64 {
	if result == nil {
		return math.NaN()
	}
	f, _ := result.Float64()
	return f
}

// Pi gives pi to over 1,300 bits. The value is shared, so it must not be changed.
var Pi = sync.OnceValue(func() *big.Float {
	sum := arcSeries(longInverse(2), -1)
	return shifted(sum.Add(sum, arcSeries(longInverse(3), -1)), 2)
})

// Ln2 is as [Pi], for the logarithm of 2.
var Ln2 = sync.OnceValue(func() *big.Float { return shifted(arcSeries(longInverse(3), 1), 1) })

func longInverse(n float64) *big.Float {
	return new(big.Float).SetPrec(constantBits).Quo(exact(1), exact(n))
}

func fresh() *big.Float { return new(big.Float).SetPrec(workingBits) }

func exact(x float64) *big.Float {
	if math.IsNaN(x) {
		return nil
	}
	return fresh().SetFloat64(x)
}

func add(x, y *big.Float) *big.Float { return fresh().Add(x, y) }
func sub(x, y *big.Float) *big.Float { return fresh().Sub(x, y) }
func mul(x, y *big.Float) *big.Float { return fresh().Mul(x, y) }
func quo(x, y *big.Float) *big.Float { return fresh().Quo(x, y) }

func shifted(x *big.Float, exponent int) *big.Float { return new(big.Float).SetMantExp(x, exponent) }

// root gives sqrt(square * x^2 + constant).
func root(square float64, x *big.Float, constant float64) *big.Float {
	return fresh().Sqrt(add(mul(exact(square), mul(x, x)), exact(constant)))
}

// result drops the digits that may be wrong, so that a value with few digits comes out exact.
func result(x *big.Float) *big.Float { return new(big.Float).SetPrec(resultBits).Set(x) }

// ordinary reports whether x is neither zero, infinite nor NaN.
func ordinary(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }

// odd computes a function with f(-x) = -f(x) and a slope of 1 at zero, given its positive half.
func odd(x float64, positive func(*big.Float) *big.Float) *big.Float {
	switch {
	case math.Abs(x) < tiny:
		return exact(x)
	case x < 0:
		return result(fresh().Neg(positive(exact(-x))))
	}
	return result(positive(exact(x)))
}

// outweighs reports whether a term is too small to change a sum.
func outweighs(sum, term *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < sum.MantExp(nil)-int(sum.Prec())
}

// arcSeries gives atan(x) if sign is -1, and atanh(x) if it is 1, to the precision of x.
func arcSeries(x *big.Float, sign float64) *big.Float {
	sum, power, step := new(big.Float).Copy(x), new(big.Float).Copy(x), new(big.Float).Mul(x, x)
	step.Mul(step, exact(sign))
	var term, divisor big.Float
	for n := int64(3); !outweighs(sum, power); n += 2 {
		sum.Add(sum, term.Quo(power.Mul(power, step), divisor.SetInt64(n)))
	}
	return sum
}

// factorialSeries sums first, which is x^n / n!, and the later such terms. Each has stride more factors than the last,
// and step is the power of x and the sign that those bring.
func factorialSeries(first, step *big.Float, n, stride int64) *big.Float {
	sum, term := fresh().Set(first), fresh().Set(first)
	var divisor big.Float
	for !outweighs(sum, term) {
		factors := int64(1)
		for range stride {
			n++
			factors *= n
		}
		sum.Add(sum, term.Quo(term.Mul(term, step), divisor.SetInt64(factors)))
	}
	return sum
}
