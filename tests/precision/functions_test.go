package precision_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/half"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

var extraRounds = flag.Int("rounds", 0, "sweep each function over `N` more sets of random arguments")

// The bounds on the distance from Go's float64 result, in units of the last place of an f32.
const (
	correctlyRounded = 0.5
	nearlyRounded    = 0.6
)

type function struct {
	expression string
	want       func(x, y float64) float64
	bound      float64
	// hard draws arguments from where the function is most likely to be wrong.
	hard func(source) operands
	// digest is the checksum of the results in the first sweep. Every device must give it.
	digest uint32
}

func unary(f func(float64) float64) func(x, _ float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

// log2 is here because math.Log2 cancels just above 1.
func log2(x float64) float64 { return math.Log(x) / math.Ln2 }

var functions = []function{
	{"sin(x)", unary(math.Sin), nearlyRounded, nearRightAngles, 0x88548f4a},
	{"cos(x)", unary(math.Cos), nearlyRounded, nearRightAngles, 0xbb784448},
	{"tan(x)", unary(math.Tan), nearlyRounded, nearRightAngles, 0x5949f709},
	{"tanh(x)", unary(math.Tanh), nearlyRounded, moderate, 0x8707cf60},
	{"exp(x)", unary(math.Exp), nearlyRounded, moderate, 0x97be4d96},
	{"exp2(x)", unary(math.Exp2), nearlyRounded, moderate, 0x2d152a0b},
	{"log(x)", unary(math.Log), nearlyRounded, nearOne, 0x35672480},
	{"log2(x)", unary(log2), nearlyRounded, nearOne, 0x21bf2c35},
	{"pow(x, y)", math.Pow, nearlyRounded, finitePowers, 0xdb5dd705},
	{"sqrt(x)", unary(math.Sqrt), correctlyRounded, nearSquares, 0xe328a700},
	{"x / y", func(x, y float64) float64 { return x / y }, correctlyRounded, nearMultiples, 0xf7873254},
	{"x % y", math.Mod, correctlyRounded, nearMultiples, 0xc56b1628},
	{"ldexp(x, i32(y))", ldexp, correctlyRounded, moderate, 0x382cc3e8},
	{"frexp(x).fract", unary(func(x float64) float64 { fraction, _ := math.Frexp(x); return fraction }), correctlyRounded, moderate, 0x73bbce88},
	{"ldexp(frexp(x).fract, frexp(x).exp)", func(x, _ float64) float64 { return x }, correctlyRounded, moderate, 0x0ca80313},
}

// ldexp converts as precise mode does, where NaN becomes the least integer.
func ldexp(x, y float64) float64 {
	if math.IsNaN(y) {
		y = math.MinInt32
	}
	return math.Ldexp(x, int(min(max(y, -500), 500)))
}

func (s source) steps() int { return int(s.Uint64()%5) - 2 }

func moderate(s source) operands { return operands{s.within(-4, 8), s.within(-4, 8)} }

func nearRightAngles(s source) operands {
	return operands{beside(float32(math.Round(float64(s.within(0, 22)))*(math.Pi/4)), s.steps())}
}

func nearOne(s source) operands { return operands{1 + s.within(-24, 0)} }

func nearSquares(s source) operands {
	root := s.within(-70, 63)
	return operands{beside(root*root, s.steps())}
}

func nearMultiples(s source) operands {
	y := s.within(-127, 100)
	return operands{beside(y*float32(int(s.within(0, 24))), s.steps()), y}
}

// finitePowers gives powers that cover the range of f32, half of them with a base near 1 and a large exponent.
func finitePowers(s source) operands {
	if s.Uint64()%2 == 0 {
		offset := s.within(-24, 0)
		return operands{1 + offset, s.within(2, 7) / offset}
	}
	return operands{s.within(-8, 8), float32(int(s.within(0, 9))) / 4}
}

// edges are where a function has a special case or changes its method.
var edges = bothSigns(0, 0x1p-149, 0x3p-149, 0x1p-127, beside(0x1p-126, -1), 0x1p-126, 0x1p-24, 0.25, beside(0.5, -1), 0.5,
	beside(1, -1), 1, beside(1, 1), math.Sqrt2, beside(math.Sqrt2, 1), 1.5, 2, 3, 7, 9.02, 49, 87.33655, 88.72283, 88.72284, 103.97207,
	103.97209, beside(128, -1), 128, 149, 149.5, 150, 0x1p23-0.5, 0x1p23+1, 0x1p24-1, 0x1p24, 0x1p31, 0x1p32, 0x1p127, math.MaxFloat32, inf, nan)

// closestToRightAngles gives, for each binade, the floats that continued fractions put nearest to a multiple of pi/2.
func closestToRightAngles() (inputs []operands) {
	const pi = "3.14159265358979323846264338327950288419716939937510582097494459230781640628620899"
	halfPi, _ := new(big.Rat).SetString(pi)
	halfPi.Quo(halfPi, big.NewRat(2, 1))
	for exponent := -23; exponent <= 104; exponent++ {
		ratio := new(big.Rat).Quo(new(big.Rat).SetFloat64(math.Ldexp(1, exponent)), halfPi)
		a, b := new(big.Int).Set(ratio.Denom()), new(big.Int).Mod(ratio.Num(), ratio.Denom())
		for before, digits := 0.0, 1.0; digits < 1<<24; {
			inputs = append(inputs, operands{float32(math.Ldexp(digits, exponent))})
			term, rest := new(big.Int).QuoRem(a, b, new(big.Int))
			factor, _ := term.Float64()
			a, b, before, digits = b, rest, digits, factor*digits+before
		}
	}
	return inputs
}

func (f *function) arguments(round int) (inputs []operands) {
	if round == 0 {
		inputs = append(pairsOf(edges), closestToRightAngles()...)
	}
	s := newSource(uint64(round))
	for range 1 << 15 {
		inputs = append(inputs, operands{s.anyFloat(), s.anyFloat()}, operands{s.within(-3, 3), s.within(-3, 3)}, f.hard(s))
	}
	return inputs
}

// ulps is the distance in units of the last place. A wrong sign or a wrong special value is infinitely far.
func ulps(got float32, want float64) float64 {
	rounded := float32(want)
	switch special := math.IsNaN(want) || math.IsInf(float64(rounded), 0) || want == 0; {
	case special && same(got, rounded):
		return 0
	case special || math.IsNaN(float64(got)) || math.Signbit(float64(got)) != math.Signbit(want):
		return math.Inf(1)
	}
	return math.Abs(float64(got)-want) / math.Ldexp(1, max(math.Ilogb(want), -126)-23)
}

func TestFunctionsFollowGoAndGiveTheSameBitsEverywhere(t *testing.T) {
	device := gputest.Open(t)
	for _, f := range functions {
		t.Run(f.expression, func(t *testing.T) {
			kernel := forTheDevice(t, device, shaderFor("", f.expression))
			var worst float64
			for round := range 1 + *extraRounds {
				inputs := f.arguments(round)
				results := evaluate(t, kernel, 1, inputs)
				for i, in := range inputs {
					want := f.want(float64(in[0]), float64(in[1]))
					distance := ulps(results[i], want)
					if distance > f.bound || f.bound == correctlyRounded && !same(results[i], float32(want)) {
						t.Fatalf("x = %x, y = %x: got %x, want %x, %.3g ULP away", in[0], in[1], results[i], want, distance)
					}
					worst = max(worst, distance)
				}
				if round == 0 {
					assert.Equal(t, fmt.Sprintf("%#08x", f.digest), fmt.Sprintf("%#08x", digestOf(results)), f.expression)
				}
			}
			t.Logf("at most %.3f ULP", worst)
		})
	}
}

func digestOf(results []float32) uint32 {
	var bytes []byte
	for _, result := range results {
		if math.IsNaN(float64(result)) {
			result = nan // an argument that is NaN may come back with its own bits
		}
		bytes = binary.LittleEndian.AppendUint32(bytes, math.Float32bits(result))
	}
	return crc32.ChecksumIEEE(bytes)
}

func TestPowIsExactWhereItCanBe(t *testing.T) {
	var inputs []operands
	var want []float32
	for base := float32(2); base <= 4096; base++ {
		for n, power := float32(1), base; power < 1<<24; n, power = n+1, power*base {
			sign := 1 - 2*float32(int(n)%2)
			inputs = append(inputs, operands{base, n}, operands{-base, n}, operands{base * base, n / 2})
			want = append(want, power, sign*power, power)
		}
	}
	for n := -149; n < 128; n++ {
		inputs = append(inputs, operands{2, float32(n)}, operands{0.25, float32(-n) / 2})
		want = append(want, float32(math.Ldexp(1, n)), float32(math.Ldexp(1, n)))
	}
	require.Equal(t, want, evaluate(t, forTheDevice(t, gputest.Open(t), shaderFor("", "pow(x, y)")), 1, inputs))
}

func TestEveryHalfGoesThroughSingle(t *testing.T) {
	device := gputest.Open(t)
	if !device.Adapter().Features.Float16 {
		t.Skip("the device lacks f16")
	}
	s, inputs := newSource(0), make([]operands, 1<<16)
	for i := range inputs {
		inputs[i] = operands{float32(half.ToFloat(uint16(i))), float32(half.ToFloat(uint16(s.Uint64())))}
	}
	for i, f := range functions {
		if testing.Short() && i%4 != 0 {
			continue
		}
		onHalves := strings.NewReplacer("(x", "(f16(x)", "x ", "f16(x) ", " y", " f16(y)").Replace(f.expression)
		results := evaluate(t, forTheDevice(t, device, shaderFor("enable f16;", f.expression, "f32("+onHalves+")")), 2, inputs)
		for i, in := range inputs {
			if got, want := results[2*i+1], toHalf(results[2*i]); !same(got, want) {
				t.Fatalf("%s for x = %x, y = %x: got %x, want %x", onHalves, in[0], in[1], got, want)
			}
		}
	}
}

func toHalf(x float32) float32 { return float32(half.ToFloat(half.FromFloat(float64(x)))) }

func TestNarrowingRoundsToEven(t *testing.T) {
	inputs := pairsOf(edges)
	for bits := range uint16(0x7c00) {
		tie := float32(half.ToFloat(bits)+min(half.ToFloat(bits+1), 65536)) / 2
		inputs = append(inputs, operands{tie, -tie}, operands{beside(tie, 1), beside(tie, -1)})
	}
	shader := shaderFor("", "quantizeToF16(x)", "f32(pack2x16float(vec2(x, y)) >> 16)")
	results := evaluate(t, forTheDevice(t, gputest.Open(t), shader), 2, inputs)
	for i, in := range inputs {
		if got := results[2*i:]; !same(got[0], toHalf(in[0])) || !same(float32(half.ToFloat(uint16(got[1]))), toHalf(in[1])) {
			t.Fatalf("%x and %x became %x and the bits %#x", in[0], in[1], got[0], uint16(got[1]))
		}
	}
}
