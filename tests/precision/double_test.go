package precision_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/bigmath"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

// doubles are the x, y and z of an expression on f64. The fourth is padding.
type doubles [4]float64

func openForDoubles(t *testing.T) *vkcompute.Device {
	device := gputest.Open(t)
	if !device.Adapter().Features.Float64 {
		t.Skip("the device lacks f64")
	}
	return device
}

func doubleShaderFor(expressions ...string) string {
	return strings.NewReplacer("array<vec4f>", "array<vec4<f64>>", "array<f32>", "array<f64>").Replace(shaderFor("", expressions...))
}

func sameDouble(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// doubleULPs is as ulps, for an f64.
func doubleULPs(got float64, want *big.Float) float64 {
	rounded := bigmath.Nearest(want)
	switch special := want == nil || math.IsInf(rounded, 0) || want.Sign() == 0; {
	case special && sameDouble(got, rounded):
		return 0
	case special || math.IsNaN(got) || math.Signbit(got) != want.Signbit():
		return math.Inf(1)
	}
	distance := new(big.Float).Sub(big.NewFloat(got), want)
	return math.Abs(bigmath.Nearest(distance.SetMantExp(distance, 53-max(want.MantExp(nil), -1021))))
}

// double is as within, for an f64.
func (s source) double(low, high int) float64 {
	return math.Float64frombits(s.Uint64()&^(0x7ff<<52) | uint64(low+1023+int(s.Uint64()>>33)%(high-low))<<52)
}

func (s source) anyDouble() float64 { return s.double(-1023, 1025) }

func besideDouble(x float64, steps int) float64 {
	return math.Float64frombits(math.Float64bits(x) + uint64(steps))
}

type doubleFunction struct {
	name string
	want func(x, y float64) *big.Float
	// bound is in units of the last place.
	bound float64
	hard  func(source) doubles
	// digest is the checksum of the results in the first sweep. Every device must give it, in every mode.
	digest uint32
}

func ofX(f func(float64) *big.Float) func(x, _ float64) *big.Float {
	return func(x, _ float64) *big.Float { return f(x) }
}

// A denormal result is rounded twice.
const denormalBound = 0.9

var doubleFunctions = []doubleFunction{
	{"sin", ofX(bigmath.Sin), 0.6, hardAngles, 0x76138803},
	{"cos", ofX(bigmath.Cos), 0.6, hardAngles, 0x0606578d},
	{"tan", ofX(bigmath.Tan), 0.7, hardAngles, 0x586a1417},
	{"asin", ofX(bigmath.Asin), 0.7, besideOne, 0x55404854},
	{"acos", ofX(bigmath.Acos), 0.7, besideOne, 0x0314eece},
	{"atan", ofX(bigmath.Atan), 0.7, between(-40, 60), 0x6b0344e5},
	{"atan2", bigmath.Atan2, 0.7, hardDirections, 0x69618f1c},
	{"exp", ofX(bigmath.Exp), 0.6, between(7, 10), 0x51fddaad},
	{"exp2", ofX(bigmath.Exp2), 0.6, between(8, 11), 0xacc7413f},
	{"log", ofX(bigmath.Log), 0.6, besideOne, 0x25c62d1e},
	{"log2", ofX(bigmath.Log2), 0.6, besideOne, 0xb05c1ae1},
	{"pow", bigmath.Pow, 0.6, hardPowers, 0xda95b03f},
	{"sinh", ofX(bigmath.Sinh), 0.6, between(-34, 10), 0xbc267aec},
	{"cosh", ofX(bigmath.Cosh), 0.6, between(-34, 10), 0x77fe83fd},
	{"tanh", ofX(bigmath.Tanh), 0.6, between(-34, 7), 0x1a73d7c6},
	{"asinh", ofX(bigmath.Asinh), 0.6, between(-34, 44), 0x9616de8a},
	{"acosh", ofX(bigmath.Acosh), 0.6, besideOne, 0x7430d9e5},
	{"atanh", ofX(bigmath.Atanh), 0.6, besideOne, 0x537d67d6},
}

func (f *doubleFunction) binary() bool { return f.name == "pow" || f.name == "atan2" }

func (f *doubleFunction) call(x, y string) string {
	if f.binary() {
		return f.name + "(" + x + ", " + y + ")"
	}
	return f.name + "(" + x + ")"
}

func between(low, high int) func(source) doubles {
	return func(s source) doubles { return doubles{s.double(low, high)} }
}

func besideOne(s source) doubles { return doubles{math.Copysign(1+s.double(-54, 0), s.double(0, 1))} }

func hardAngles(s source) doubles {
	return doubles{float64(math.Round(s.double(0, 24))*(math.Pi/4)) + s.double(-56, -8)}
}

func hardDirections(s source) doubles {
	x := s.double(-1023, 1000)
	if s.Uint64()%4 == 0 { // the angle is denormal
		return doubles{s.double(-1023, -1000), s.double(0, 50)}
	}
	return doubles{x * s.double(-3, 3), x}
}

// hardPowers covers the range of f64, with bases near 1, with those whose logarithm's series is longest, and with negative ones.
func hardPowers(s source) doubles {
	switch offset := s.double(-53, -1); s.Uint64() % 3 {
	case 0:
		return doubles{1 + offset, s.double(6, 10) / offset}
	case 1:
		return doubles{math.Sqrt2 + s.double(-8, -4), s.double(9, 12)}
	default:
		return doubles{s.double(-8, 8), math.Trunc(s.double(0, 10)) / 2}
	}
}

func doublesOfBothSigns(values ...float64) (all []float64) {
	for _, v := range values {
		all = append(all, v, -v)
	}
	return all
}

// specialDoubles are paired with each other.
var specialDoubles = doublesOfBothSigns(0, 0x1p-1074, 0x1p-1022, 0x1p-90, 0.5, besideDouble(1, -1), 1, besideDouble(1, 1), 2, 2.5, 3, 1024,
	1075, 0x1p20+1, 0x1p21+1, 0x1p52-0.5, 0x1p52+1, 0x1p53-1, 0x1p53, 0x1p64, math.MaxFloat64, math.Inf(1), math.NaN())

// doubleEdges are where a function changes its method, overflows or underflows.
var doubleEdges = doublesOfBothSigns(0x2p-1074, 0x1p-1022, 0x1p-80, 0x1p-30, math.Ln2/2, math.Sqrt2-1, math.Sqrt2/2, math.Pi/4, math.Sqrt2,
	math.Sqrt2+1, math.Pi/2, math.Pi, 19.061547465398494, 32, 64, 1022*math.Ln2, 1024*math.Ln2, 1025*math.Ln2, 1074*math.Ln2, 1075*math.Ln2,
	1022, 1024, 1074, 1075, 2048, 4096, 0x1p20, 0x1p21, 0x1p40, 0x1p41, 0x1p80, 0x1p512, 0x1p1023)

// doublesClosestToRightAngles is as closestToRightAngles, but keeps only the closest of each binade.
func doublesClosestToRightAngles() (inputs []doubles) {
	halfPi, _ := bigmath.Pi().Rat(nil)
	halfPi.Quo(halfPi, big.NewRat(2, 1))
	for exponent := -52; exponent <= 971; exponent++ {
		ratio := new(big.Rat).Quo(new(big.Rat).SetFloat64(math.Ldexp(1, exponent)), halfPi)
		a, b := new(big.Int).Set(ratio.Denom()), new(big.Int).Mod(ratio.Num(), ratio.Denom())
		before, digits := 0.0, 1.0
		for digits < 1<<53 {
			term, rest := new(big.Int).QuoRem(a, b, new(big.Int))
			factor, _ := term.Float64()
			a, b, before, digits = b, rest, digits, factor*digits+before
		}
		inputs = append(inputs, doubles{math.Ldexp(before, exponent)})
	}
	return inputs
}

func (f *doubleFunction) specialArguments() (inputs []doubles) {
	for _, x := range specialDoubles {
		inputs = append(inputs, doubles{x, 1})
		for i := 0; f.binary() && i < len(specialDoubles); i++ {
			inputs = append(inputs, doubles{x, specialDoubles[i]})
		}
	}
	for _, x := range doubleEdges {
		inputs = append(inputs, doubles{besideDouble(x, -1), 1}, doubles{x, 1}, doubles{besideDouble(x, 1), 1})
	}
	return inputs
}

func (f *doubleFunction) arguments(round int) (inputs []doubles) {
	if round == 0 {
		inputs = f.specialArguments()
		if slices.Contains([]string{"sin", "cos", "tan"}, f.name) {
			inputs = append(inputs, doublesClosestToRightAngles()...)
		}
	}
	s := newSource(uint64(round))
	for range 1 << 9 {
		inputs = append(inputs, doubles{s.anyDouble(), s.anyDouble()}, doubles{s.double(-3, 3), s.double(-3, 3)}, f.hard(s), f.hard(s))
	}
	return inputs
}

func digestOfDoubles(results []float64) string {
	var bytes []byte
	for _, result := range results {
		if math.IsNaN(result) {
			result = math.NaN()
		}
		bytes = binary.LittleEndian.AppendUint64(bytes, math.Float64bits(result))
	}
	return fmt.Sprintf("%#08x", crc32.ChecksumIEEE(bytes))
}

func TestDoubleFunctionsAreWithinTheirBounds(t *testing.T) {
	device := openForDoubles(t)
	for _, f := range doubleFunctions {
		t.Run(f.name, func(t *testing.T) {
			kernel := gputest.Compile(t, device, doubleShaderFor(f.call("x", "y")))
			var worst, worstDenormal float64
			for round := range 1 + *extraRounds {
				inputs := f.arguments(round)
				results := evaluate(t, kernel, 1, inputs)
				if round == 0 && assert.Equal(t, fmt.Sprintf("%#08x", f.digest), digestOfDoubles(results), f.name) && testing.Short() {
					return // the reference is slow, and these are the results that it has passed
				}
				for i, in := range inputs {
					want, bound, record := f.want(in[0], in[1]), f.bound, &worst
					if math.Abs(results[i]) <= 0x1p-1022 {
						bound, record = denormalBound, &worstDenormal
					}
					distance := doubleULPs(results[i], want)
					if distance > bound {
						t.Fatalf("x = %x, y = %x: got %x, want %x, %.3g ULP away", in[0], in[1], results[i], bigmath.Nearest(want), distance)
					}
					*record = max(*record, distance)
				}
			}
			t.Logf("at most %.3f ULP, and %.3f for a denormal", worst, worstDenormal)
		})
	}
}

func TestDoubleFunctionsGiveTheSameBitsHoweverTheyAreCompiled(t *testing.T) {
	device := openForDoubles(t)
	for i, f := range doubleFunctions {
		if testing.Short() && i%11 != 0 {
			continue
		}
		inputs, scalar := f.arguments(0), doubleShaderFor(f.call("x", "y"))
		kernels := map[string]*vkcompute.Kernel{
			"for any device": forAnyDevice(t, device, scalar),
			"precise and checked, on a vector": gputest.Compile(t, device, doubleShaderFor(f.call("vec3(y, z, x)", "vec3(z, x, y)")+".z"),
				vkcompute.WithPrecise(), vkcompute.WithChecks()),
		}
		for name, kernel := range kernels {
			assert.Equal(t, fmt.Sprintf("%#08x", f.digest), digestOfDoubles(evaluate(t, kernel, 1, inputs)), "%s %s", f.name, name)
		}
	}
}

func TestDoublePowersAndLogarithmsAreExactWhereTheyCanBe(t *testing.T) {
	var inputs []doubles
	var want []float64
	for base := 2.0; base <= 1000; base++ {
		for n, power := 1.0, base; power < 1<<53; n, power = n+1, power*base {
			inputs = append(inputs, doubles{-base, n}, doubles{base * base, n / 2})
			want = append(want, float64(1-2*(int(n)%2))*power, 1, 0, power, 1, 0)
		}
	}
	for i := range inputs {
		inputs[i][3] = 1
	}
	for n := -1074; n < 1024; n++ {
		power := math.Ldexp(1, n)
		inputs, want = append(inputs, doubles{0.25, float64(-n) / 2, float64(n), power}), append(want, power, power, float64(n))
	}
	kernel := gputest.Compile(t, openForDoubles(t), doubleShaderFor("pow(x, y)", "exp2(z)", "log2(inputs[id.x].w)"))
	require.Equal(t, want, evaluate(t, kernel, 3, inputs))
}

// A driver folds the calls whose arguments it knows, and the compiler those whose arguments are constant.
func TestDoubleConstantsAgreeWithRunTime(t *testing.T) {
	device := openForDoubles(t)
	for i, f := range doubleFunctions {
		if testing.Short() && i%11 != 0 {
			continue
		}
		var expressions []string
		var want []*big.Float
		for s := newSource(1); len(want) < 16; {
			in := f.hard(s)
			if result := f.want(in[0], in[1]); result != nil && !math.IsInf(bigmath.Nearest(result), 0) && (f.name != "pow" || in[0] > 0) {
				x, y := fmt.Sprintf("f64(%x)", in[0]), fmt.Sprintf("f64(%x)", in[1])
				if len(want) == 0 {
					x = "not_constant(" + x + ")"
				}
				expressions, want = append(expressions, f.call(x, y)), append(want, result)
			}
		}
		shader := doubleShaderFor(expressions...) + "fn not_constant(x: f64) -> f64 { return x; }"
		results := evaluate(t, gputest.Compile(t, device, shader), len(want), []doubles{{}})
		assert.LessOrEqual(t, doubleULPs(results[0], want[0]), denormalBound, expressions[0])
		for i := 1; i < len(want); i++ {
			assert.Equal(t, bigmath.Nearest(want[i]), results[i], expressions[i])
		}
	}
}

func TestDoubleFunctionsAreLinkedWhenUsedAndNeedOnlyF64(t *testing.T) {
	var expressions []string
	for _, f := range doubleFunctions {
		if f.name != "atanh" {
			expressions = append(expressions, f.call("x", "y"), f.call("vec2(y)", "vec2(z)")+".y", "f64(sin(f32(x)))")
		}
	}
	for _, options := range []spirv.Options{{}, {Precise: true}} {
		module, err := spirv.Compile(doubleShaderFor(expressions...), options)
		require.NoError(t, err)
		spirvtest.Validate(t, module.Code)
		assert.Equal(t, spirv.F64, module.Features)
		for name, count := range map[string]int{"f64_pow": 1, "exact_angle_of": 1, "f64_atanh": 0} {
			assert.Equal(t, count, strings.Count(string(spirvtest.Bytes(module.Code)), name), name)
		}
	}
}

// Vulkan asks only an f32's accuracy of the functions that it has for f64. The drivers that we know give an f64's.
func TestTheDevicesOwnDoubleFunctionsAgreeWithConstants(t *testing.T) {
	calls := []string{
		"sqrt(Y)", "inverseSqrt(Y)", "X / Y", "X % Y", "degrees(X)", "radians(X)", "round(X)", "round(floor(X) + 0.5)", "round(X * 1e13)",
		"ceil(X)", "trunc(X)", "fract(X)", "modf(X).fract", "frexp(X).fract", "f64(frexp(vec2(X * 1e200)).exp.y)", "ldexp(X, i32(Z * -300))",
		"sign(X)", "saturate(Z)", "step(Z, Y)", "fma(Y, Z, Y)", "mix(Y, Z, 0.3)", "smoothstep(Z, Y + 4, Z + Y)", "length(vec3(X, Y, Z))",
		"distance(vec2(X, Y), vec2(Z))", "normalize(vec2(X, Y)).x", "determinant(mat3x3(X, Y, Z, 2, Z, X, Y, 3, 5))",
		"cross(vec3(X, Y, Z), vec3(Z, X, Y)).x", "reflect(vec2(X, Y), vec2(Y, Z)).y", "refract(vec2(X, Y), vec2(Y, Z), 0.7).x",
	}
	inputs := []doubles{{-7.3, 2.1, 0.37}, {12.9, 0.7, 3.3}}
	on := func(x, y, z string) []string {
		return strings.Split(strings.NewReplacer("X", x, "Y", y, "Z", z).Replace(strings.Join(calls, "\n")), "\n")
	}
	var constants []string
	for _, in := range inputs {
		constants = append(constants, on(fmt.Sprint(in[0], "lf"), fmt.Sprint(in[1], "lf"), fmt.Sprint(in[2], "lf"))...)
	}
	device := openForDoubles(t)
	want := evaluate(t, gputest.Compile(t, device, doubleShaderFor(constants...)), len(constants), []doubles{{}})
	for i, got := range evaluate(t, gputest.Compile(t, device, doubleShaderFor(on("x", "y", "z")...)), len(calls), inputs) {
		assert.InDelta(t, want[i], got, 1e-13*math.Abs(want[i]), constants[i])
	}
}
