// The operations that IEEE 754 defines exactly. Each estimates its digits from below, and mends them by what is left over.

fn soft_divide(x: u32, y: u32) -> u32 {
  let a = decode(x);
  let b = decode(y);
  let divisor = b.digits >> 8;
  // The quotient is in Q1.26. What is left over is small, so its low word is all of it.
  let estimate = mul_high(a.digits, reciprocal(b.digits)) >> 5;
  let left = (a.digits << 18) - estimate * divisor;
  let quotient = estimate + u32(left >= divisor);
  let inexact = (left != 0) & (left != divisor);
  var bits = encode(normalised((quotient << 5) | u32(inexact), a.exponent - b.exponent));

  let infinite = !is_finite(x) | (magnitude(y) == 0);
  let zero = !is_finite(y) | (magnitude(x) == 0);
  bits = select(select(bits, 0, zero), infinity, infinite);
  return select(bits | ((x ^ y) & sign_bit), nan, (infinite & zero) | is_nan(x) | is_nan(y));
}

// mul_mod gives a * b modulo a number of 24 bits, for a product below 2^50. inverse is the reciprocal of its digits.
fn mul_mod(a: u32, b: u32, modulus: u32, inverse: u32) -> u32 {
  let quotient = mul_high(funnel(mul_high(a, b), a * b, 14), inverse) >> 5;
  let left = a * b - quotient * modulus;
  return min(left, left - modulus);
}

fn soft_remainder(x: u32, y: u32) -> u32 {
  let a = decode(x);
  let b = decode(y);
  let modulus = b.digits >> 8;
  let inverse = reciprocal(b.digits);
  // The result is a's digits times 2^gap, modulo b's. The gap is at most 276, so four squarings reach that power.
  let gap = u32(a.exponent - b.exponent);
  var power = 1u << (gap >> 4);
  power = mul_mod(power, power << ((gap >> 3) & 1), modulus, inverse);
  power = mul_mod(power, power << ((gap >> 2) & 1), modulus, inverse);
  power = mul_mod(power, power << ((gap >> 1) & 1), modulus, inverse);
  power = mul_mod(power, power << (gap & 1), modulus, inverse);
  let left = mul_mod(power, a.digits >> 8, modulus, inverse);
  let bits = select(encode(normalised(left << 8, b.exponent)) | (x & sign_bit), x, magnitude(x) < magnitude(y));
  return select(bits, nan, !is_finite(x) | is_nan(y) | (magnitude(y) == 0));
}

// refine_inverse_root is Newton's step towards 1 / sqrt(d), with r in Q2.30 and d in Q0.32.
fn refine_inverse_root(d: u32, r: u32) -> u32 {
  return mul_high(r, (3u << 30) - (mul_high(mul_high(d, r), r) << 2)) << 1;
}

fn soft_sqrt(x: u32) -> u32 {
  let a = decode(x);
  // x is d times a power of four, with d from 1/4 to 1. The line 2.125 - 1.25d is within 13% of 1 / sqrt(d).
  let d = a.digits >> u32(~a.exponent & 1);
  let line = 0x88000000u - (d >> 2) - (d >> 4);
  let inverse = refine_inverse_root(d, refine_inverse_root(d, refine_inverse_root(d, refine_inverse_root(d, line))));
  // The root is in Q0.25. Half a unit is taken off, as the inverse may be a little too large.
  let estimate = (mul_high(d, inverse) - 16) >> 5;
  let left = (d << 18) - estimate * estimate;
  let to_next = 2 * estimate + 1;
  let root = estimate + u32(left >= to_next);
  let inexact = (left != 0) & (left != to_next);
  let bits = encode(Number((root << 7) | u32(inexact), a.exponent >> 1));
  return select(select(bits, nan, x > infinity), x, (magnitude(x) == 0) | (x == infinity));
}

fn soft_ldexp(x: u32, exponent: u32) -> u32 {
  let a = decode(x);
  let bits = encode(Number(a.digits, a.exponent + clamp(i32(exponent), -512, 512)));
  return select(x, bits | (x & sign_bit), is_finite(x));
}

fn has_digits(x: u32) -> bool { return is_finite(x) & (magnitude(x) != 0); }

fn soft_frexp_fraction(x: u32) -> u32 {
  return select(x, encode(Number(decode(x).digits, -1)) | (x & sign_bit), has_digits(x));
}

fn soft_frexp_exponent(x: u32) -> u32 { return select(0, u32(decode(x).exponent + 1), has_digits(x)); }

fn soft_narrow(x: u32) -> u32 {
  const half_nan = 0x7e00u;
  return select(encode_as(decode(x), 10, 15) | ((x & sign_bit) >> 16), half_nan, is_nan(x));
}
