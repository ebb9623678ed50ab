package precision_test

import (
	"math"
	"testing"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

// mul rounds a product, which Go would otherwise be free to fuse with a sum.
func mul(a, b float32) float32 { return float32(float64(a) * float64(b)) }

func dot(a, b, c, d, e, f float32) float32 { return mul(a, d) + mul(b, e) + mul(c, f) }

func via(f func(float64) float64, x float32) float32 { return float32(f(float64(x))) }

func pick(ifFalse, ifTrue float32, condition bool) float32 {
	if condition {
		return ifTrue
	}
	return ifFalse
}

func isNaN(x float32) bool { return math.IsNaN(float64(x)) }

func least(x, y float32) float32 { return pick(x, y, y < x || isNaN(x)) }

func greatest(x, y float32) float32 { return pick(x, y, x < y || isNaN(x)) }

const helpers = `
fn product(a: f32, b: f32) -> f32 { return a * b; }
fn sum_of_multiples(x: f32) -> f32 { var sum = 0f; for (var i = 0; i < 2; i++) { sum += f32(i) * x; } return sum; }
fn times_unset(x: f32) -> f32 { var unset: array<f32, 2>; return unset[1] * x; }`

type formula struct {
	wgsl string
	want func(x, y, z float32) float32
}

// tempting lists what a driver would like to fold, fuse or reorder.
var tempting = []formula{
	{"x * 0", func(x, _, _ float32) float32 { return mul(x, 0) }},
	{"(vec2(0f, 1f) * x).x", func(x, _, _ float32) float32 { return mul(x, 0) }},
	{"product(0, x)", func(x, _, _ float32) float32 { return mul(x, 0) }},
	{"sum_of_multiples(x)", func(x, _, _ float32) float32 { return 0 + mul(x, 0) + x }},
	{"times_unset(x)", func(x, _, _ float32) float32 { return mul(x, 0) }},
	{"fma(x, 0, 0)", func(x, _, _ float32) float32 { return mul(x, 0) + 0 }},
	{"x - x", func(x, _, _ float32) float32 { return x + mul(x, -1) }},
	{"x + -x", func(x, _, _ float32) float32 { return x + mul(x, -1) }},
	{"-x + x", func(x, _, _ float32) float32 { return x + mul(x, -1) }},
	{"(x + y) - (x + y)", func(x, y, _ float32) float32 { return x + y + mul(x+y, -1) }},
	{"x + 0", func(x, _, _ float32) float32 { return pick(x, 0, x == 0) }},
	{"0 - x", func(x, _, _ float32) float32 { return pick(-x, 0, x == 0) }},
	{"-x", func(x, _, _ float32) float32 { return -x }},
	{"-(x - y)", func(x, y, _ float32) float32 { return mul(x-y, -1) }},
	{"(x + y) - y", func(x, y, _ float32) float32 { return (x + y) - y }},
	{"(x + 12582912) - 12582912", func(x, _, _ float32) float32 { return (x + 12582912) - 12582912 }},
	{"x * 3 * 5", func(x, _, _ float32) float32 { return mul(mul(x, 3), 5) }},
	{"x * y + z", func(x, y, z float32) float32 { return mul(x, y) + z }},
	{"x * y + x * z", func(x, y, z float32) float32 { return mul(x, y) + mul(x, z) }},
	{"x / 3", func(x, _, _ float32) float32 { return x / 3 }},
	{"0 / x", func(x, _, _ float32) float32 { return 0 / x }},
	{"x / x", func(x, _, _ float32) float32 { return x / mul(x, 1) }},
	{"f32(x != x)", func(x, _, _ float32) float32 { return pick(0, 1, isNaN(x)) }},
	{"f32(x * y == x * y)", func(x, y, _ float32) float32 { return pick(1, 0, isNaN(x*y)) }},
	{"f32(x <= x)", func(x, _, _ float32) float32 { return pick(1, 0, isNaN(x)) }},
	{"f32(!(x < y))", func(x, y, _ float32) float32 { return pick(1, 0, x < y) }},
	{"f32(!(x >= y))", func(x, y, _ float32) float32 { return pick(1, 0, x >= y) }},
	{"f32(x != y)", func(x, y, _ float32) float32 { return pick(1, 0, x == y) }},
	{"f32(x - y >= 0)", func(x, y, _ float32) float32 { return pick(0, 1, x-y >= 0) }},
	{"f32(abs(x) >= 0)", func(x, _, _ float32) float32 { return pick(1, 0, isNaN(x)) }},
	{"f32(abs(x) <= bitcast<f32>(0x7f800000))", func(x, _, _ float32) float32 { return pick(1, 0, isNaN(x)) }},
	{"f32(x < y || x >= y)", func(x, y, _ float32) float32 { return pick(1, 0, isNaN(x) || isNaN(y)) }},
	{"f32(bitcast<u32>(x))", func(x, _, _ float32) float32 { return float32(math.Float32bits(x)) }},
	{"f32(bitcast<i32>(x))", func(x, _, _ float32) float32 { return float32(int32(math.Float32bits(x))) }},
	{"f32(i32(x))", func(x, _, _ float32) float32 { return float32(int32(least(greatest(x, -0x1p31), 0x1p31-128))) }},
	{"f32(x * x >= 0)", func(x, _, _ float32) float32 { return pick(1, 0, isNaN(x)) }},
	{"f32(bool(x))", func(x, _, _ float32) float32 { return pick(1, 0, x == 0) }},
	{"x * f32(y < 0)", func(x, y, _ float32) float32 { return mul(x, pick(0, 1, y < 0)) }},
	{"select(x, y, y < x)", func(x, y, _ float32) float32 { return pick(x, y, y < x) }},
	{"select(x, 0, x < 0)", func(x, _, _ float32) float32 { return pick(x, 0, x < 0) }},
	{"select(0, x, x > 0)", func(x, _, _ float32) float32 { return pick(0, x, x > 0) }},
	{"select(x, -x, x < 0)", func(x, _, _ float32) float32 { return pick(x, -x, x < 0) }},
	{"min(x, y)", func(x, y, _ float32) float32 { return least(x, y) }},
	{"max(x, y)", func(x, y, _ float32) float32 { return greatest(x, y) }},
	{"max(0, x)", func(x, _, _ float32) float32 { return greatest(0, x) }},
	{"clamp(x, y, z)", func(x, y, z float32) float32 { return least(greatest(x, y), z) }},
	{"saturate(x)", func(x, _, _ float32) float32 { return least(greatest(x, 0), 1) }},
	{"sign(x)", func(x, _, _ float32) float32 { return pick(pick(x, 1, x > 0), -1, x < 0) }},
	{"step(x, y)", func(x, y, _ float32) float32 { return pick(0, 1, x <= y) }},
	{"abs(x)", func(x, _, _ float32) float32 { return via(math.Abs, x) }},
	{"1 / abs(select(-0f, 2, x < y))", func(x, y, _ float32) float32 { return pick(float32(math.Inf(1)), 0.5, x < y) }},
	{"saturate(sqrt(-1f)) + smoothstep(0f, 1f, sqrt(-1f))", func(_, _, _ float32) float32 { return 0 }},
	{"floor(x)", func(x, _, _ float32) float32 { return via(math.Floor, x) }},
	{"ceil(x)", func(x, _, _ float32) float32 { return via(math.Ceil, x) }},
	{"trunc(x)", func(x, _, _ float32) float32 { return via(math.Trunc, x) }},
	{"round(x)", func(x, _, _ float32) float32 { return via(math.RoundToEven, x) }},
	{"fract(x)", func(x, _, _ float32) float32 { return x - via(math.Floor, x) }},
	{"modf(x).fract", func(x, _, _ float32) float32 { return x - via(math.Trunc, x) }},
}

// composite lists the operations that have several steps.
var composite = []formula{
	{"dot(vec3(x, y, z), vec3(y, z, x))", func(x, y, z float32) float32 { return dot(x, y, z, y, z, x) }},
	{"(mat3x2(0, x, 1, y, 2, z) * vec3(y, z, x)).y", func(x, y, z float32) float32 { return dot(x, y, z, y, z, x) }},
	{"(vec3(y, z, x) * mat2x3(0, 1, 2, x, y, z)).y", func(x, y, z float32) float32 { return dot(x, y, z, y, z, x) }},
	{"(mat3x2(0, x, 1, y, 2, z) * mat2x3(y, z, x, 3, 4, 5))[0].y", func(x, y, z float32) float32 { return dot(x, y, z, y, z, x) }},
	{"(x * mat2x2(0, 1, y, 2) + mat2x2(0, 1, z, 2))[1].x", func(x, y, z float32) float32 { return mul(x, y) + z }},
	{"mix(x, y, z)", func(x, y, z float32) float32 { return mul(x, 1-z) + mul(y, z) }},
	{"mix(vec2(x), vec2(y), z).y", func(x, y, z float32) float32 { return mul(x, 1-z) + mul(y, z) }},
	{"length(vec3(x, y, z))", func(x, y, z float32) float32 { return via(math.Sqrt, dot(x, y, z, x, y, z)) }},
	{"distance(x, y)", func(x, y, _ float32) float32 { return via(math.Abs, x-y) }},
	{"normalize(vec3(x, y, z)).y", func(x, y, z float32) float32 { return y / via(math.Sqrt, dot(x, y, z, x, y, z)) }},
	{"inverseSqrt(x)", func(x, _, _ float32) float32 { return 1 / via(math.Sqrt, x) }},
	{"cross(vec3(x, y, z), vec3(z, x, y)).x", func(x, y, z float32) float32 { return mul(y, y) - mul(z, x) }},
	{"faceForward(vec2(z), vec2(x, y), vec2(y, z)).x", func(x, y, z float32) float32 { return pick(-z, z, mul(x, y)+mul(y, z) < 0) }},
	{"reflect(vec2(x, y), vec2(y, z)).y", func(x, y, z float32) float32 { return y - mul(z, mul(2, mul(x, y)+mul(y, z))) }},
	{"refract(vec2(x, y), vec2(y, z), 0.75).y", func(x, y, z float32) float32 {
		cosine := mul(x, y) + mul(y, z)
		return mul(y, 0.75) - mul(z, mul(0.75, cosine)+via(math.Sqrt, 1-mul(0.5625, 1-mul(cosine, cosine))))
	}},
	{"determinant(mat3x3(x, y, z, 2, z, x, y, 3, 5))", func(x, y, z float32) float32 {
		return mul(x, mul(z, 5)-mul(x, 3)) - mul(y, mul(2, 5)-mul(x, y)) + mul(z, mul(2, 3)-mul(z, y))
	}},
	{"smoothstep(x, y, z)", func(x, y, z float32) float32 {
		s := least(greatest((z-x)/(y-x), 0), 1)
		return mul(mul(s, s), 3-mul(2, s))
	}},
	{"(vec3(x, y, z) / y).z", func(_, y, z float32) float32 { return z / y }},
}

func TestArithmeticIsAsWritten(t *testing.T) {
	// None of these leads to a denormal, which a device may flush.
	var inputs []operands
	special := bothSigns(0, 0.25, 1, 2.5, 0x1p24, inf, nan)
	for _, pair := range pairsOf(special) {
		for _, z := range special {
			inputs = append(inputs, operands{pair[0], pair[1], z})
		}
	}
	s := newSource(0)
	for range 1000 {
		inputs = append(inputs, operands{s.within(-4, 4), s.within(-4, 4), s.within(-4, 4)})
	}
	device := gputest.Open(t)
	for name, build := range map[string]builder{"for the device": forTheDevice, "for any device": forAnyDevice} {
		t.Run(name, func(t *testing.T) {
			for _, formulas := range [][]formula{tempting, composite} {
				var expressions []string
				for _, f := range formulas {
					expressions = append(expressions, f.wgsl)
				}
				results := evaluate(t, build(t, device, shaderFor(helpers, expressions...)), len(formulas), inputs)
				for column, f := range formulas {
					for i, in := range inputs {
						if got, want := results[i*len(formulas)+column], f.want(in[0], in[1], in[2]); !same(got, want) {
							t.Errorf("%s for %v: got %v, want %v", f.wgsl, in[:3], got, want)
							break
						}
					}
				}
			}
		})
	}
}
