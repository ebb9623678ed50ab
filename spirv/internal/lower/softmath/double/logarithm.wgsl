// Logarithms, pow and the inverse hyperbolic functions. The test derives each constant.

const third = Pair(0x1.5555555555555p-02, 0x1.5555555555555p-56);
const fifth = Pair(0x1.999999999999ap-03, -0x1.999999999999ap-57);
// (atanh(s) - s - s^3 / 3 - s^5 / 5) / s^7 in powers of s^2, for s up to 0.172.
const atanh_terms = array(
  0x1.2492492492497p-03, 0x1.c71c71c7153d2p-04, 0x1.745d17551337dp-04, 0x1.3b13a52156c35p-04,
  0x1.1115a0c41261fp-04, 0x1.e01fb52cd110fp-05, 0x1.d9c682adc4877p-05,
);

// Split stands for the logarithm twos * ln(2) + 2 atanh(s).
struct Split { twos: i32, s: Pair }

// split takes a * 2^exponent as a power of two times m, from sqrt(1/2) to sqrt(2). Then s is (m - 1) / (m + 1).
fn split(a: Pair, exponent: i32) -> Split {
  let twos = exponent_of(bits_of(a.high * sqrt(2.0)));
  let m = scaled(a, two_to_the(-twos));
  return Split(exponent + twos, quotient(offset(m, -1), offset(m, 1)));
}

fn joined(twos: i32, atanh_of_s: Pair) -> Pair {
  return plus(Pair(f64(twos) * ln_2_head, f64(twos) * ln_2_rest), scaled(atanh_of_s, 2));
}

fn atanh_series(z: f64) -> f64 {
  const c = atanh_terms;
  return c[0] + z * (c[1] + z * (c[2] + z * (c[3] + z * (c[4] + z * (c[5] + z * c[6])))));
}

// logarithm gives log(a * 2^exponent), good to about 58 bits.
fn logarithm(a: Pair, exponent: i32) -> Pair {
  let parts = split(a, exponent);
  let s = parts.s;
  let z = s.high * s.high;
  return joined(parts.twos, corrected(s, z * (s.low + s.high * (third.high + z * (fifth.high + z * atanh_series(z))))));
}

// long_logarithm is good to about 68 bits: pow multiplies the error by up to 745.
fn long_logarithm(n: Number) -> Pair {
  let parts = split(pair(n.digits), n.exponent);
  let s = parts.s;
  let z = times(s, s);
  let series = plus(third, times(z, corrected(fifth, z.high * atanh_series(z.high))));
  return joined(parts.twos, plus(s, times(times(s, z), series)));
}

// finish_logarithm has the special cases.
fn finish_logarithm(x: Bits, result: Pair) -> Bits {
  let size = select(magnitude(bits_of(result.high)), infinity, has_size(x, zero) | !is_finite(x));
  return select(negate_if(size, exponent_of(x) < 0), nan, is_nan(x) | (is_negative(x) & !has_size(x, zero)));
}

fn f64_log(x: Bits) -> Bits {
  let n = decode(x);
  return finish_logarithm(x, logarithm(pair(n.digits), n.exponent));
}

fn f64_log2(x: Bits) -> Bits {
  let n = decode(x);
  return finish_logarithm(x, times(logarithm(pair(n.digits), n.exponent), log2_e));
}

// last_digit gives the power of two of the last digit of x that is 1. That makes infinity even.
fn last_digit(x: Bits) -> i32 {
  return exponent_of(x) - 52 + i32(select(countTrailingZeros(x.x), 32 + countTrailingZeros(x.y | 0x100000), x.x == 0));
}

fn f64_pow(x: Bits, y: Bits) -> Bits {
  // No logarithm but 0 is below 2^-53, so nothing more changes once y is 2^64.
  let power = times(long_logarithm(decode(x)), pair(signed_size_of(y, 64)));
  let bits = bits_of(power.high);
  let bounded = either(power, pair(signed_size_of(bits, greatest_power)), exponent_of(bits) > greatest_power);
  let extreme = has_size(x, zero) | !is_finite(x);
  let size = select(rounded(e_to_the(bounded)), select(infinity, zero, is_finite(x) != is_negative(y)), extreme);

  let undefined = is_nan(x) | is_nan(y) | (is_negative(x) & !extreme & (last_digit(y) < 0));
  let result = select(negate_if(size, is_negative(x) & (last_digit(y) == 0)), nan, undefined);
  return select(result, one, all(x == one) | has_size(y, zero));
}

// From 2^far on, asinh(x) and acosh(x) are log(2x), so the rest of the exponent can be set aside.
const far = 40;

// area gives log(|x| + sqrt(square)).
fn area(x: Bits, square: Pair) -> Bits {
  let size = logarithm(offset(square_root(square), size_of(x, far)), max(exponent_of(x) - far, 0));
  return select(magnitude(x), magnitude(bits_of(size.high)), is_finite(x));
}

fn f64_asinh(x: Bits) -> Bits {
  let a = size_of(x, far);
  return odd(x, area(x, offset(product(a, a), 1)));
}

fn f64_acosh(x: Bits) -> Bits {
  let a = size_of(x, far);
  return select(area(x, times(ordered_sum(a, -1), ordered_sum(a, 1))), nan, is_negative(x) | (exponent_of(x) < 0));
}

fn f64_atanh(x: Bits) -> Bits {
  let a = size_of(x, -1);
  let size = 0.5 * logarithm(quotient(ordered_sum(1, a), ordered_sum(1, -a)), 0).high;
  return select(odd(x, select(bits_of(size), infinity, has_size(x, one))), nan, exceeds(x, one));
}
