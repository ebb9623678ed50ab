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
)

// point is the number of bits after the point in the long constants.
const point = 320

// arcSeries gives atan(1/n) if sign is -1, and atanh(1/n) if it is 1.
func arcSeries(n, sign int64) *big.Int {
	sum, power := new(big.Int), new(big.Int).Lsh(big.NewInt(1), point)
	power.Quo(power, big.NewInt(n))
	for k := int64(1); power.Sign() != 0; k += 2 {
		sum.Add(sum, new(big.Int).Quo(power, big.NewInt(k)))
		power.Quo(power, big.NewInt(sign*n*n))
	}
	return sum
}

func inverse(x *big.Int) *big.Int {
	return new(big.Int).Quo(new(big.Int).Lsh(big.NewInt(1), 2*point), x)
}

// wordsOf gives the last count words of x, cut off the given number of bits after the point.
func wordsOf(x *big.Int, fractionBits uint, count int) []uint32 {
	words := make([]uint32, count)
	for i := range words {
		shifted := new(big.Int).Rsh(x, point-fractionBits+32*uint(count-1-i))
		words[i] = uint32(shifted.And(shifted, big.NewInt(math.MaxUint32)).Uint64())
	}
	return words
}

const seriesLength = 16

// economise shortens a power series for use from 0 to end. It cancels each last term with a Chebyshev polynomial,
// which spreads the error evenly. The terms that are left are given in fixed point.
func economise(term func(k int) float64, end float64, count, fractionBits int) []uint32 {
	var series [seriesLength]float64
	chebyshev := [seriesLength][seriesLength]float64{{1}, {-1, 2 / end}}
	for n := range series {
		series[n] = term(n)
		for k := 0; n >= 2 && k <= n; k++ {
			chebyshev[n][k] = -2*chebyshev[n-1][k] - chebyshev[n-2][k]
			if k > 0 {
				chebyshev[n][k] += 4 / end * chebyshev[n-1][k-1]
			}
		}
	}
	for n := seriesLength - 1; n >= count; n-- {
		share := series[n] / chebyshev[n][n]
		for k := range n {
			series[k] -= share * chebyshev[n][k]
		}
	}
	words := make([]uint32, count)
	for k := range words {
		words[k] = uint32(math.Round(math.Ldexp(series[k], fractionBits)))
	}
	return words
}

func factorial(n int) float64 { return math.Gamma(float64(n + 1)) }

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

// A failure prints the words to paste into the WGSL.
func TestConstantsFollowFromTheirDefinitions(t *testing.T) {
	halfPi := new(big.Int).Lsh(new(big.Int).Add(arcSeries(2, -1), arcSeries(3, -1)), 1)
	ln2 := new(big.Int).Lsh(arcSeries(3, 1), 1)
	const eighthTurnSquared, largestS = math.Pi * math.Pi / 16, (math.Sqrt2 - 1) / (math.Sqrt2 + 1)
	for name, words := range map[string][]uint32{
		"half_pi":     wordsOf(halfPi, 31, 1),
		"two_over_pi": wordsOf(inverse(halfPi), 224, 8),
		"ln_2":        wordsOf(ln2, 32, 1),
		"log2_e":      wordsOf(inverse(ln2), 63, 2),
		"exp2_terms":  economise(func(k int) float64 { return math.Pow(math.Ln2, float64(k+1)) / factorial(k+1) }, 1, 7, 31),
		"atanh_terms": economise(func(k int) float64 { return math.Ldexp(1/float64(2*k+3), -5*k) }, 32*largestS*largestS, 5, 32),
		"tanh_terms":  economise(func(k int) float64 { return tangentTerm(k + 1) }, -0.25, 6, 32),
		"sin_terms":   economise(func(k int) float64 { return 1 / factorial(2*k+3) }, -eighthTurnSquared, 4, 32),
		"cos_terms":   economise(func(k int) float64 { return 1 / factorial(2*k+2) }, -eighthTurnSquared, 4, 32),
	} {
		var want []string
		for _, word := range words {
			want = append(want, fmt.Sprintf("0x%08xu", word))
		}
		written := regexp.MustCompile(`const ` + name + ` = [A-Za-z(]+((?:0x\w+(?:, )?)+\b)`).FindStringSubmatch(source())
		require.NotNil(t, written, name)
		assert.Equal(t, strings.Join(want, ", "), strings.TrimSuffix(written[1], ", "), name)
	}
}
