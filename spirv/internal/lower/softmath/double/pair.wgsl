// Numbers of about 100 bits, as the sum of two f64. They need only +, - and *, each rounded by itself: Vulkan promises
// no more of an f64 division or square root than of an f32's, and lets fma round twice.

// Pair is high + low. Each function here leaves in high the f64 that is nearest to that.
struct Pair { high: f64, low: f64 }

fn pair(x: f64) -> Pair { return Pair(x, 0); }

fn either(if_false: Pair, if_true: Pair, condition: bool) -> Pair {
  return Pair(select(if_false.high, if_true.high, condition), select(if_false.low, if_true.low, condition));
}

// scaled multiplies by a factor that leaves nothing to round, such as a power of two.
fn scaled(a: Pair, factor: f64) -> Pair { return Pair(a.high * factor, a.low * factor); }

// ordered_sum is exact if b is not the larger.
fn ordered_sum(a: f64, b: f64) -> Pair {
  let high = a + b;
  return Pair(high, b - (high - a));
}

// sum is exact.
fn sum(a: f64, b: f64) -> Pair {
  let high = a + b;
  let from_b = high - a;
  return Pair(high, (a - (high - from_b)) + (b - from_b));
}

// corrected adds an amount so much smaller that its own last bits do not matter.
fn corrected(a: Pair, amount: f64) -> Pair { return ordered_sum(a.high, a.low + amount); }

fn plus(a: Pair, b: Pair) -> Pair { return corrected(sum(a.high, b.high), a.low + b.low); }

fn minus(a: Pair, b: Pair) -> Pair { return plus(a, Pair(-b.high, -b.low)); }

fn offset(a: Pair, b: f64) -> Pair { return corrected(sum(a.high, b), a.low); }

// head keeps the first 26 digits, so that the product of two heads is exact.
fn head(x: f64) -> f64 { return bitcast<f64>(bits_of(x) & Bits(0xf8000000u, 0xffffffffu)); }

fn product(a: f64, b: f64) -> Pair {
  let high = a * b;
  let a_rest = a - head(a);
  let b_rest = b - head(b);
  return Pair(high, head(a) * head(b) - high + head(a) * b_rest + a_rest * head(b) + a_rest * b_rest);
}

fn times(a: Pair, b: Pair) -> Pair { return corrected(product(a.high, b.high), a.high * b.low + a.low * b.high); }

fn refine_reciprocal(d: f64, r: f64) -> f64 { return r * (2 - d * r); }

fn quotient(a: Pair, b: Pair) -> Pair {
  // Negating the bits negates the exponent, and is within 5.1% of 1 / b. Each of Newton's steps squares that share.
  const mirror = 0x7fe00000u - u32((5 - sqrt(24.0)) * 0x1p20);
  let d = b.high;
  let guess = bitcast<f64>(Bits(0, mirror - bits_of(d).y));
  let inverse = refine_reciprocal(d, refine_reciprocal(d, refine_reciprocal(d, refine_reciprocal(d, guess))));
  let estimate = a.high * inverse;
  let back = product(estimate, d);
  return ordered_sum(estimate, (a.high - back.high - back.low + (a.low - estimate * b.low)) * inverse);
}

fn refine_inverse_root(half: f64, r: f64) -> f64 { return r * (1.5 - half * r * r); }

fn square_root(a: Pair) -> Pair {
  // Halving the bits halves the exponent, and is within 9% of 1 / sqrt(a).
  let guess = bitcast<f64>(Bits(0, 0x5fe80000u - (magnitude(bits_of(a.high)).y >> 1)));
  let half = 0.5 * a.high;
  let inverse = refine_inverse_root(half, refine_inverse_root(half, refine_inverse_root(half, refine_inverse_root(half, guess))));
  let estimate = a.high * inverse;
  let back = product(estimate, estimate);
  return ordered_sum(estimate, (a.high - back.high - back.low + a.low) * (0.5 * inverse));
}

// nearest_whole rounds a number that an i32 holds. Adding 1.5 * 2^52 leaves the result in the low word.
fn nearest_whole(x: f64) -> i32 { return i32(bits_of(x + 0x1.8p52).x); }
