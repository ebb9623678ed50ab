package bigmath

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The digits are from mpmath, and the arguments from where package math is weak or a formula cancels.
func TestResultsHave128Bits(t *testing.T) {
	for _, c := range []struct {
		got  *big.Float
		want string
	}{
		{Exp(-744.1), "6.9418626374447080897865481207401098390902798e-324"},
		{Exp2(1023.9), "1.6773070034857415560960332415520039050993167e+308"},
		{Log(5e-324), "-744.44007192138126231410729844608163411308714"},
		{Log2(1.0000000000000002), "3.2034265038149173303341210378292903643301691e-16"},
		{Pow(1.0000001, 7e9), "1.0141969717459648205789573716270887894792444e+304"},
		{Pow(-1.41, -2001), "-2.5855656927576513198341808621854225457666543e-299"},
		{Sin(3.141592653589793), "1.2246467991473531772260659322749979970830539e-16"},
		{Sin(-1.7976931348623157e308), "-0.0049619547891840617905026711970747057507647"},
		{Cos(0x16ac5b262ca1ffp797), "-4.6871659242546276111225828019638843987779147e-19"},
		{Tan(1e22), "-1.6287782256068988785493759369395485135451512"},
		{Asin(0.9999999999999999), "1.5707963118937354253836653037763160165939688"},
		{Acos(0.9999999999999999), "0.000000014901161193847656387863435425504615922399221"},
		{Acos(-0.3), "1.8754889808102941155650250319263156371850124"},
		{Atan(0.9), "0.73281510178650660390844980339899327039215573"},
		{Atan2(-3, -2), "-2.1587989303424641704769327722648368697002919"},
		{Sinh(1e-19), "9.9999999999999997524592683526013185573082572e-20"},
		{Cosh(710.4), "1.6663642832806495842213803945475317390090587e+308"},
		{Tanh(-1e-19), "-9.9999999999999997524592683526013185572582572e-20"},
		{Asinh(1e-19), "9.9999999999999997524592683526013185572749239e-20"},
		{Acosh(1.0000000000000002), "0.000000021073424255447015503547803751828000883925425"},
		{Atanh(1e-19), "9.9999999999999997524592683526013185573249239e-20"},
	} {
		want, ok := fresh().SetString(c.want)
		require.True(t, ok)
		assert.Less(t, math.Abs(Nearest(quo(sub(c.got, want), want))), 0x1p-127, "got %v, want %s", c.got, c.want)
	}
}

func TestAResultWithFewDigitsIsExact(t *testing.T) {
	// The square lies halfway between two float64 values.
	assert.Zero(t, Pow(94906267, 2).Cmp(mul(exact(94906267), exact(94906267))))
	assert.Zero(t, Log2(0x1p-1074).Cmp(exact(-1074)))
	assert.Zero(t, Nearest(Exp2(-1075)))
}

func TestSpecialCasesAndOrdinaryOnesAgreeWithPackageMath(t *testing.T) {
	var arguments []float64
	for _, x := range []float64{0, 0x1p-1000, 1e-9, 0.3, 1, 2, 3, 7.5, 5000, math.MaxFloat64, math.Inf(1), math.NaN()} {
		arguments = append(arguments, x, -x)
	}
	agree := func(name string, got *big.Float, want float64, arguments ...float64) {
		switch rounded := Nearest(got); {
		case math.IsNaN(want):
			assert.Nil(t, got, "%s%v", name, arguments)
		case ordinary(want):
			assert.InEpsilon(t, want, rounded, 1e-11, "%s%v", name, arguments)
		default:
			assert.Equal(t, math.Float64bits(want), math.Float64bits(rounded), "%s%v", name, arguments)
		}
	}
	for _, x := range arguments {
		for name, f := range map[string]struct {
			got  func(float64) *big.Float
			want func(float64) float64
		}{
			"Exp": {Exp, math.Exp}, "Exp2": {Exp2, math.Exp2}, "Log": {Log, math.Log}, "Log2": {Log2, math.Log2},
			"Sin": {Sin, math.Sin}, "Cos": {Cos, math.Cos}, "Tan": {Tan, math.Tan},
			"Asin": {Asin, math.Asin}, "Acos": {Acos, math.Acos}, "Atan": {Atan, math.Atan},
			"Sinh": {Sinh, math.Sinh}, "Cosh": {Cosh, math.Cosh}, "Tanh": {Tanh, math.Tanh},
			"Asinh": {Asinh, math.Asinh}, "Acosh": {Acosh, math.Acosh}, "Atanh": {Atanh, math.Atanh},
		} {
			agree(name, f.got(x), f.want(x), x)
		}
		for _, y := range arguments {
			agree("Pow", Pow(x, y), math.Pow(x, y), x, y)
			// math.Atan2 loses the sign of y where y / x underflows.
			agree("Atan2", Atan2(y, x), math.Copysign(math.Atan2(y, x), y), y, x)
		}
	}
}
