package softmath

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/bigmath"
)

func number(x float64) *big.Float { return big.NewFloat(x).SetPrec(256) }

func mul(x, y *big.Float) *big.Float { return new(big.Float).Mul(x, y) }
func sub(x, y *big.Float) *big.Float { return new(big.Float).Sub(x, y) }

func inverse(x *big.Float) *big.Float { return new(big.Float).Quo(number(1), x) }

func inverseFactorial(n int) *big.Float {
	return inverse(new(big.Float).SetInt(new(big.Int).MulRange(1, int64(n))))
}

func alternating(k int, x *big.Float) *big.Float { return mul(number(float64(1-k%2*2)), x) }

// wordsOf gives the last count words of x, cut off the given number of bits after the point.
func wordsOf(x *big.Float, fractionBits, count int) (words []string) {
	for i := range count {
		whole, _ := new(big.Float).SetMantExp(x, fractionBits-32*(count-1-i)).Int(nil)
		words = append(words, fmt.Sprintf("0x%08xu", whole.And(whole, big.NewInt(math.MaxUint32))))
	}
	return words
}

// partsOf writes x as a sum of floats that have the given numbers of digits.
func partsOf(x *big.Float, digits ...uint) (parts []string) {
	for _, count := range digits {
		part := new(big.Float).SetPrec(count).Set(x)
		parts, x = append(parts, fmt.Sprintf("%x", bigmath.Nearest(part))), sub(x, part)
	}
	return parts
}

func fixed(fractionBits int, terms []*big.Float) (words []string) {
	for _, term := range terms {
		words = append(words, fmt.Sprintf("0x%08xu", uint32(math.Round(math.Ldexp(bigmath.Nearest(term), fractionBits)))))
	}
	return words
}

func floating(terms []*big.Float) (floats []string) {
	for _, term := range terms {
		floats = append(floats, partsOf(term, 53)...)
	}
	return floats
}

// economise shortens a power series to count terms, for use from one end to the other. It cancels each last term with a
// Chebyshev polynomial, which spreads the error evenly.
func economise(term func(k int) *big.Float, from, to float64, count int) []*big.Float {
	const seriesLength = 32
	slope, middle := number(2/(to-from)), number((to+from)/(to-from))
	series, chebyshev := make([]*big.Float, seriesLength), make([][]*big.Float, seriesLength)
	chebyshev[0], chebyshev[1] = []*big.Float{number(1)}, []*big.Float{sub(number(0), middle), slope}
	at := func(n, k int) *big.Float {
		if k < 0 || k > n {
			return number(0)
		}
		return chebyshev[n][k]
	}
	for n := range series {
		series[n] = term(n)
		for k := 0; n >= 2 && k <= n; k++ {
			chebyshev[n] = append(chebyshev[n], sub(mul(number(2), sub(mul(slope, at(n-1, k-1)), mul(middle, at(n-1, k)))), at(n-2, k)))
		}
	}
	for n := seriesLength - 1; n >= count; n-- {
		share := mul(series[n], inverse(chebyshev[n][n]))
		for k := range n {
			series[k] = sub(series[k], mul(share, chebyshev[n][k]))
		}
	}
	return series[:count]
}

// tangentTerm is the coefficient of x^(2k+1) in tan x, from tan' = 1 + tan². Those of tanh differ only in sign.
func tangentTerm(k int) float64 {
	terms := []float64{1}
	for n := 1; n <= k; n++ {
		var sum float64
		for i := range n {
			sum += terms[i] * terms[n-1-i]
		}
		terms = append(terms, sum/float64(2*n+1))
	}
	return terms[k]
}

const (
	eighthTurnSquared = math.Pi * math.Pi / 16
	largestS          = (math.Sqrt2 - 1) / (math.Sqrt2 + 1)
	largestTangent    = math.Sqrt2 - 1
)

var halfPi = mul(bigmath.Pi(), number(0.5))

// assertConstants compares the numbers that each constant is written with. A failure prints those to paste into the WGSL.
func assertConstants(t *testing.T, folder string, constants map[string][]string) {
	for name, want := range constants {
		written := regexp.MustCompile(`\nconst ` + name + ` = ([^;]*);`).FindStringSubmatch(source(folder))
		require.NotNil(t, written, name)
		got := regexp.MustCompile(`-?0x[-+.\w]+`).FindAllString(written[1], -1)
		assert.Equal(t, strings.Join(want, ", "), strings.Join(got, ", "), name)
	}
}

func TestSingleConstantsFollowFromTheirDefinitions(t *testing.T) {
	exp2Term := func(k int) *big.Float { return mul(number(math.Pow(math.Ln2, float64(k+1))), inverseFactorial(k+1)) }
	atanhTerm := func(k int) *big.Float { return inverse(number(math.Ldexp(float64(2*k+3), 5*k))) }
	assertConstants(t, "single", map[string][]string{
		"half_pi":     wordsOf(halfPi, 31, 1),
		"two_over_pi": wordsOf(inverse(halfPi), 224, 8),
		"ln_2":        wordsOf(bigmath.Ln2(), 32, 1),
		"log2_e":      wordsOf(inverse(bigmath.Ln2()), 63, 2),
		"exp2_terms":  fixed(31, economise(exp2Term, 0, 1, 7)),
		"atanh_terms": fixed(32, economise(atanhTerm, 0, 32*largestS*largestS, 5)),
		"tanh_terms":  fixed(32, economise(func(k int) *big.Float { return number(tangentTerm(k + 1)) }, -0.25, 0, 6)),
		"sin_terms":   fixed(32, economise(func(k int) *big.Float { return inverseFactorial(2*k + 3) }, -eighthTurnSquared, 0, 4)),
		"cos_terms":   fixed(32, economise(func(k int) *big.Float { return inverseFactorial(2*k + 2) }, -eighthTurnSquared, 0, 4)),
	})
}

func TestDoubleConstantsFollowFromTheirDefinitions(t *testing.T) {
	sinTerm := func(k int) *big.Float { return alternating(k, inverseFactorial(2*k+5)) }
	cosTerm := func(k int) *big.Float { return alternating(k, inverseFactorial(2*k+4)) }
	atanTerm := func(k int) *big.Float { return alternating(k, inverse(number(float64(2*k+3)))) }
	assertConstants(t, "double", map[string][]string{
		"half_pi":       partsOf(halfPi, 53, 53),
		"half_pi_parts": partsOf(halfPi, 33, 33, 53),
		"two_over_pi":   wordsOf(inverse(halfPi), 40*32-54, 40),
		"ln_2":          partsOf(bigmath.Ln2(), 53, 53),
		"log2_e":        partsOf(inverse(bigmath.Ln2()), 53, 53),
		"third":         partsOf(inverse(number(3)), 53, 53),
		"fifth":         partsOf(inverse(number(5)), 53, 53),
		"sixth":         partsOf(inverse(number(6)), 53, 53),
		"exp_terms":     floating(economise(func(k int) *big.Float { return inverseFactorial(k + 3) }, -0.35, 0.35, 10)),
		"atanh_terms":   floating(economise(func(k int) *big.Float { return inverse(number(float64(2*k + 7))) }, 0, largestS*largestS, 7)),
		"sin_terms":     floating(economise(sinTerm, 0, eighthTurnSquared, 6)),
		"cos_terms":     floating(economise(cosTerm, 0, eighthTurnSquared, 6)),
		"atan_terms":    floating(economise(atanTerm, 0, largestTangent*largestTangent, 12)),
	})
}
