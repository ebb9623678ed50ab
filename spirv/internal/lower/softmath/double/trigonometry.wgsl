// The sine, cosine and tangent. The test derives each constant.

const half_pi = Pair(0x1.921fb54442d18p+00, 0x1.1a62633145c07p-54);
// pi / 2 again, in parts of 33, 33 and 53 bits.
const half_pi_parts = array(0x1.921fb544p+00, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69);
// 2 / pi, after 54 zeros.
const two_over_pi = array(
  vec4(0x00000000u, 0x0000028bu, 0xe60db939u, 0x1054a7f0u), vec4(0x9d5f47d4u, 0xd377036du, 0x8a5664f1u, 0x0e4107f9u),
  vec4(0x458eaf7au, 0xef1586dcu, 0x91b8e909u, 0x374b8019u), vec4(0x24bba827u, 0x464873f8u, 0x77ac72c4u, 0xa69cfba2u),
  vec4(0x08d7d4bau, 0xed1213a6u, 0x71c09ad1u, 0x7df904e6u), vec4(0x4758e60du, 0x4ce7d272u, 0x117e2ef7u, 0xe4a0ec7fu),
  vec4(0xe25fff78u, 0x16603fbcu, 0xbc462d68u, 0x29b47db4u), vec4(0xd9fb3c9fu, 0x2c26dd3du, 0x18fd9a79u, 0x7fa8b5d4u),
  vec4(0x9eeb1fafu, 0x97c5ecf4u, 0x1ce7de29u, 0x4a4ba9afu), vec4(0xed7ec47eu, 0x35742158u, 0x0cc11bf1u, 0xedaeafc3u),
);

const sixth = Pair(0x1.5555555555555p-03, 0x1.5555555555555p-57);
// (sin(r) - r + r^3 / 6) / r^5 and (cos(r) - 1 + r^2 / 2) / r^4 in powers of r^2, for r up to pi / 4.
const sin_terms = array(
  0x1.1111111111111p-07, -0x1.a01a01a019ed6p-13, 0x1.71de3a550cbb7p-19,
  -0x1.ae6455342e92dp-26, 0x1.61225b45233f3p-33, -0x1.ab9401ed206ap-41,
);
const cos_terms = array(
  0x1.5555555555555p-05, -0x1.6c16c16c16967p-10, 0x1.a01a019f4ebc8p-16,
  -0x1.27e4fa17e834bp-22, 0x1.1eeb68f65afa5p-29, -0x1.907dabea175ddp-37,
);

// Angle is a number of right angles, and a rest from about -pi / 4 to pi / 4.
struct Angle { quarters: u32, rest: Pair }

struct Window { first: vec4u, last: vec2u }

// two_over_pi_from gives the 192 bits of the table that start at a position below 1024.
fn two_over_pi_from(position: u32) -> Window {
  // Each bit of the position in turn shifts the table or leaves it. That needs no memory, as indexing would.
  const t = two_over_pi;
  var shift = (position & 512) != 0;
  var a = select(t[0], t[4], shift);
  var b = select(t[1], t[5], shift);
  var c = select(t[2], t[6], shift);
  var d = select(t[3], t[7], shift);
  let e = select(t[4], t[8], shift);
  let f = select(t[5], t[9], shift);
  shift = (position & 256) != 0;
  a = select(a, c, shift);
  b = select(b, d, shift);
  c = select(c, e, shift);
  d = select(d, f, shift);
  shift = (position & 128) != 0;
  a = select(a, b, shift);
  b = select(b, c, shift);
  c = select(c, d, shift);
  shift = (position & 64) != 0;
  a = select(a, vec4(a.zw, b.xy), shift);
  b = select(b, vec4(b.zw, c.xy), shift);
  shift = (position & 32) != 0;
  a = select(a, vec4(a.yzw, b.x), shift);
  b = select(b, b.yzww, shift);
  let n = position & 31;
  let first = vec4(funnel(a.x, a.y, n), funnel(a.y, a.z, n), funnel(a.z, a.w, n), funnel(a.w, b.x, n));
  return Window(first, vec2(funnel(b.x, b.y, n), funnel(b.y, b.z, n)));
}

fn high_words(a: vec4u, b: u32) -> vec4u { return vec4(mul_high(a.x, b), mul_high(a.y, b), mul_high(a.z, b), mul_high(a.w, b)); }

// exact_angle_of splits any |x| from 1 up.
fn exact_angle_of(x: Bits) -> Angle {
  // The four products add up to x * 2 / pi modulo 4, in Q2.126. Earlier bits of the table add only whole turns, and later
  // ones too little. No f64 comes within 2^-62 right angles of a multiple of one, so 62 bits of the rest are good.
  let window = two_over_pi_from(u32(exponent_of(x)));
  let middle = vec4(window.first.yzw, window.last.x);
  let leading = (x.y & 0xfffff) | 0x100000;
  let a = window.first * x.x;
  let b = high_words(middle, x.x);
  let c = middle * leading;
  let d = high_words(vec4(window.first.zw, window.last), leading);

  let top = a.x + b.x + c.x + d.x;
  let quarters = (top + (1u << 29)) >> 30;
  // An f64 holds the sum of four words with its carry.
  let lower = (vec3<f64>(a.yzw) + vec3<f64>(b.yzw) + vec3<f64>(c.yzw) + vec3<f64>(d.yzw)) * vec3(0x1p-62, 0x1p-94, 0x1p-126);
  let fraction = offset(offset(sum(f64(i32(top - (quarters << 30))) * 0x1p-30, lower.x), lower.y), lower.z);
  return Angle(quarters, times(fraction, half_pi));
}

// angle_of splits |x|, however large it is.
fn angle_of(x: Bits) -> Angle {
  // Below 2^20 the first two products are exact, and the rest is within 2^-98 of the truth.
  const p = half_pi_parts;
  let a = size_of(x, 20);
  let quarters = nearest_whole(a * (1 / half_pi.high));
  let n = f64(quarters);
  var angle = Angle(u32(quarters), corrected(sum(a - n * p[0], n * -p[1]), n * -p[2]));
  if (exponent_of(x) >= 20) | ((quarters != 0) & (exponent_of(bits_of(angle.rest.high)) < -30)) {
    angle = exact_angle_of(x);
  }
  return angle;
}

struct Point { cosine: Pair, sine: Pair }

fn point_near_zero(r: Pair) -> Point {
  const s = sin_terms;
  const c = cos_terms;
  let square = times(r, r);
  let z = square.high;
  let sin_series = s[0] + z * (s[1] + z * (s[2] + z * (s[3] + z * (s[4] + z * s[5]))));
  let cos_series = c[0] + z * (c[1] + z * (c[2] + z * (c[3] + z * (c[4] + z * c[5]))));
  return Point(
    corrected(ordered_sum(1, -0.5 * z), z * z * cos_series - 0.5 * square.low),
    minus(r, times(times(r, square), corrected(sixth, -z * sin_series))),
  );
}

// sine_ahead gives the sine of |x| plus some right angles.
fn sine_ahead(x: Bits, right_angles: u32) -> Bits {
  let angle = angle_of(x);
  let quarters = angle.quarters + right_angles;
  let point = point_near_zero(angle.rest);
  let result = bits_of(select(point.sine.high, point.cosine.high, (quarters & 1) != 0));
  return select(nan, negate_if(result, (quarters & 2) != 0), is_finite(x));
}

fn f64_sin(x: Bits) -> Bits { return odd(x, sine_ahead(x, 0)); }

fn f64_cos(x: Bits) -> Bits { return sine_ahead(x, 1); }

fn f64_tan(x: Bits) -> Bits {
  let angle = angle_of(x);
  let point = point_near_zero(angle.rest);
  let turned = (angle.quarters & 1) != 0;
  let ratio = quotient(either(point.sine, point.cosine, turned), either(point.cosine, point.sine, turned));
  return select(nan, odd(x, negate_if(bits_of(ratio.high), turned)), is_finite(x));
}
