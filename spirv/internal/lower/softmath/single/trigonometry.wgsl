// The sine, cosine and tangent. The test derives each constant.

const half_pi = Number(0xc90fdaa2u, 0);
// The first 224 bits of 2 / pi, after a word for those before the point.
const two_over_pi = array(0x00000000u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu);

// (1 - sin(x) / x) / x^2 and (1 - cos(x)) / x^2 in powers of -x^2, for x up to pi / 4, in Q0.32.
const sin_terms = array(0x2aaaaaabu, 0x0222221cu, 0x000d009du, 0x00002db8u);
const cos_terms = array(0x7fffffffu, 0x0aaaaa66u, 0x005b0382u, 0x00019a6fu);

// Angle is a number of right angles, and a rest of at most pi / 4 that is added or, if it is short, taken away.
struct Angle { quarters: u32, rest: Number, short: bool }

// two_over_pi_from gives the 96 bits of the table that start at a position below 160.
fn two_over_pi_from(position: u32) -> vec3u {
  const t = two_over_pi;
  // Choosing between constants needs no memory, as indexing would.
  var words = vec4(t[0], t[1], t[2], t[3]);
  words = select(words, vec4(t[1], t[2], t[3], t[4]), position >= 32);
  words = select(words, vec4(t[2], t[3], t[4], t[5]), position >= 64);
  words = select(words, vec4(t[3], t[4], t[5], t[6]), position >= 96);
  words = select(words, vec4(t[4], t[5], t[6], t[7]), position >= 128);
  let count = position & 31;
  return vec3(funnel(words.x, words.y, count), funnel(words.y, words.z, count), funnel(words.z, words.w, count));
}

// angle_of splits |x|, however large it is.
fn angle_of(x: u32) -> Angle {
  let a = decode(x);
  let m = a.digits >> 8;
  // This is x * 2 / pi modulo 4, in Q2.62. Earlier bits of the table add only whole turns, and later ones too little.
  let window = two_over_pi_from(u32(a.exponent + 7));
  let turned = long_add(Long(window.x * m, 0), long_scale(Long(window.y, window.z), m));
  // No f32 comes within 2^-31 right angles of a multiple of one, so the rest has a high word and 31 good bits.
  let fraction = Long(funnel(turned.high, turned.low, 2), turned.low << 2);
  let short = is_negative(fraction.high);
  let rest = product(shortened(wide_normalised(long_negate_if(fraction, short), -1)), half_pi);
  let small = a.exponent < -1;
  return Angle(select((turned.high >> 30) + u32(short), 0, small), either(rest, a, small), short & !small);
}

fn sine_near_zero(x: Number) -> Number {
  let z = square_of(x);
  let sum = sin_terms[0] - mul_high(z, sin_terms[1] - mul_high(z, sin_terms[2] - mul_high(z, sin_terms[3])));
  return reduced_by(x, mul_high(z, sum));
}

fn cosine_near_zero(x: Number) -> Number {
  let z = square_of(x);
  let sum = cos_terms[0] - mul_high(z, cos_terms[1] - mul_high(z, cos_terms[2] - mul_high(z, cos_terms[3])));
  return Number(~mul_high(z, sum), -1);
}

// sine_ahead gives the sine of |x| plus some right angles.
fn sine_ahead(x: u32, right_angles: u32) -> u32 {
  let angle = angle_of(x);
  let quarters = angle.quarters + right_angles;
  let odd = (quarters & 1) != 0;
  let size = either(sine_near_zero(angle.rest), cosine_near_zero(angle.rest), odd);
  return encode(size) | sign_if(((quarters & 2) != 0) != (angle.short & !odd));
}

fn soft_sin(x: u32) -> u32 { return select(nan, sine_ahead(x, 0) ^ (x & sign_bit), is_finite(x)); }

fn soft_cos(x: u32) -> u32 { return select(nan, sine_ahead(x, 1), is_finite(x)); }

fn soft_tan(x: u32) -> u32 {
  let angle = angle_of(x);
  let odd = (angle.quarters & 1) != 0;
  let sine = sine_near_zero(angle.rest);
  let cosine = cosine_near_zero(angle.rest);
  let size = ratio(either(sine, cosine, odd), either(cosine, sine, odd));
  return select(nan, encode(size) | (sign_if(odd != angle.short) ^ (x & sign_bit)), is_finite(x));
}
