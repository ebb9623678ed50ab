// The bits of an f64. Special cases and denormals are settled here, in integers, since a driver may assume that a float
// is none of those.

// Bits has the low word in x and the high one in y.
alias Bits = vec2u;

const zero = Bits(0, 0);
const one = Bits(0, 0x3ff00000u);
const infinity = Bits(0, 0x7ff00000u);
const nan = Bits(0, 0x7ff80000u);

// A number below 2^negligible changes no sum with 1, even times the largest logarithm.
const negligible = -80;

// Number is digits * 2^exponent.
struct Number { digits: f64, exponent: i32 }

fn bits_of(x: f64) -> Bits { return bitcast<Bits>(x); }

fn magnitude(x: Bits) -> Bits { return Bits(x.x, x.y & ~sign_bit); }

fn negate_if(x: Bits, condition: bool) -> Bits { return Bits(x.x, x.y ^ sign_if(condition)); }

fn is_negative(x: Bits) -> bool { return x.y >= sign_bit; }

fn has_size(x: Bits, size: Bits) -> bool { return all(magnitude(x) == size); }

// exceeds reports whether |x| is above one or infinity. NaN is above both.
fn exceeds(x: Bits, limit: Bits) -> bool { return (magnitude(x).y | u32(x.x != 0)) > limit.y; }

fn is_nan(x: Bits) -> bool { return exceeds(x, infinity); }

// exponent_of gives -1023 for zero and denormals, and 1024 for infinity and NaN.
fn exponent_of(x: Bits) -> i32 { return i32((x.y >> 20) & 0x7ff) - 1023; }

fn is_finite(x: Bits) -> bool { return exponent_of(x) < 1024; }

// with_exponent gives the positive number that has the digits of x.
fn with_exponent(x: Bits, exponent: i32) -> f64 {
  return bitcast<f64>(Bits(x.x, (x.y & 0xfffff) | (u32(exponent + 1023) << 20)));
}

fn two_to_the(exponent: i32) -> f64 { return with_exponent(zero, exponent); }

// size_of gives |x| as a normal number, with its exponent brought within the range in which it matters.
fn size_of(x: Bits, greatest_exponent: i32) -> f64 {
  return with_exponent(x, clamp(exponent_of(x), negligible, greatest_exponent));
}

// decode gives |x| with digits from 1 to 2. Zero is far below every other number, and infinity far above.
fn decode(x: Bits) -> Number {
  let denormal = exponent_of(x) == -1023;
  let normal = select(x, bits_of(with_exponent(x, 0) - 1), denormal);
  return Number(with_exponent(normal, 0), select(2200, exponent_of(normal) - select(0, 1022, denormal), is_finite(x)));
}

// encode gives the nearest f64, for digits that are positive and normal.
fn encode(n: Number) -> Bits {
  let digits = bits_of(n.digits);
  let exponent = exponent_of(digits) + n.exponent;
  // Adding 1 shifts and rounds the digits just as a denormal needs.
  let denormal = bits_of(with_exponent(digits, clamp(exponent + 1022, negligible, 0)) + 1) - one;
  return select(select(bits_of(with_exponent(digits, exponent)), denormal, exponent < -1022), infinity, exponent > 1023);
}

// odd finishes a function with f(-x) = -f(x), which is x itself near zero.
fn odd(x: Bits, of_size: Bits) -> Bits { return select(negate_if(of_size, is_negative(x)), x, exponent_of(x) < -30); }
