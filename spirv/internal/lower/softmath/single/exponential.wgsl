// Powers and logarithms, all by way of base 2. The test derives each constant.

const log2_e = Wide(Long(0xb8aa3b29u, 0x5c17f0bbu), 0);
const ln_2 = Number(0xb17217f7u, -1);

// (2^f - 1) / f for f from 0 to 1, in Q1.31.
const exp2_terms = array(0x58b90bfcu, 0x1ebfbdd2u, 0x071ac504u, 0x013b1a12u, 0x002bdfccu, 0x0004c953u, 0x0000adfcu);
// (atanh(s) / s - 1) / s^2 in powers of 32 s^2, for s up to 0.172, in Q0.32.
const atanh_terms = array(0x55555555u, 0x01999999u, 0x00092499u, 0x000038cfu, 0x0000018du);
// (1 - tanh(x) / x) / x^2 in powers of -x^2, for x up to 1/2, in Q0.32.
const tanh_terms = array(0x55555555u, 0x22222184u, 0x0dd0bfeeu, 0x05974291u, 0x02351a8eu, 0x00afb8ccu);

// two_to_the gives 2^(a * b), or its reciprocal.
fn two_to_the(a: Number, b: Wide, negative: bool) -> Number {
  // The power is in Q32.32. From 2^8 on, every power overflows or underflows alike.
  let scale = clamp(a.exponent + b.exponent, -33, 8);
  let power = long_negate_if(long_shift_right(long_scale(b.digits, a.digits), u32(30 - scale)), negative);
  let f = power.low;
  var sum = exp2_terms[5] + mul_high(f, exp2_terms[6]);
  sum = exp2_terms[4] + mul_high(f, sum);
  sum = exp2_terms[3] + mul_high(f, sum);
  sum = exp2_terms[2] + mul_high(f, sum);
  sum = exp2_terms[1] + mul_high(f, sum);
  sum = exp2_terms[0] + mul_high(f, sum);
  return Number(sign_bit + mul_high(f, sum), i32(power.high));
}

fn exponential(x: u32, log2_base: Wide) -> u32 {
  return select(encode(two_to_the(decode(x), log2_base, is_negative(x))), nan, is_nan(x));
}

fn soft_exp(x: u32) -> u32 { return exponential(x, log2_e); }

fn soft_exp2(x: u32) -> u32 { return exponential(x, Wide(Long(sign_bit, 0), 0)); }

// wide_ratio divides two integers of at most 26 bits.
fn wide_ratio(dividend: u32, divisor: u32) -> Wide {
  let a = normalised(dividend, 0);
  let b = normalised(divisor, 0);
  let inverse = reciprocal(b.digits);
  let quotient = mul_high(a.digits, inverse);
  let left = (a.digits << 25) - quotient * (b.digits >> 6);
  return wide_normalised(long_add(Long(quotient, 0), long_from(mul_high(left << 3, inverse), 4)), a.exponent - b.exponent);
}

// log2_size gives |log2 |x||, good to about 36 bits: pow multiplies the error by up to 150.
fn log2_size(x: u32) -> Wide {
  // x is 2^whole * m, with m from sqrt(1/2) to sqrt(2) in Q8.24.
  const unit = 1u << 24;
  const root_of_two = u32(sqrt(2.0) * 0x1p31);
  let a = decode(x);
  let halved = a.digits > root_of_two;
  let whole = a.exponent + i32(halved);
  let m = a.digits >> (7 + u32(halved));

  // log2(m) is 2 log2(e) atanh(s), for s = (m - 1) / (m + 1). Only the first term of atanh needs all the digits.
  let s = wide_ratio(max(m, unit) - min(m, unit), m + unit);
  let z = square_of(Number(s.digits.high, s.exponent + 2)) << 1;
  var sum = atanh_terms[3] + mul_high(z, atanh_terms[4]);
  sum = atanh_terms[2] + mul_high(z, sum);
  sum = atanh_terms[1] + mul_high(z, sum);
  sum = atanh_terms[0] + mul_high(z, sum);
  let first = long_add(long_scale(s.digits, log2_e.digits.high), Long(0, mul_high(s.digits.high, log2_e.digits.low)));
  let part = Wide(long_add(first, long_from(mul_high(first.high, mul_high(z, sum)), 27)), s.exponent + 2);

  // Beside a whole number the part goes to Q8.56. Alone, it keeps all of its digits.
  let exponent = select(7, part.exponent, whole == 0);
  let aligned = long_shift_right(part.digits, u32(exponent - part.exponent));
  let opposed = (whole != 0) & ((whole < 0) != halved);
  return wide_normalised(long_add(Long(u32(abs(whole)) << 24, 0), long_negate_if(aligned, opposed)), exponent);
}

// logarithm gives a logarithm of x its sign, and has the special cases.
fn logarithm(x: u32, size: Number) -> u32 {
  let bits = select(encode(size), infinity, (magnitude(x) == 0) | (x == infinity)) | sign_if(magnitude(x) < one);
  return select(bits, nan, (x > infinity) & (x != sign_bit));
}

fn soft_log(x: u32) -> u32 { return logarithm(x, product(shortened(log2_size(x)), ln_2)); }

fn soft_log2(x: u32) -> u32 { return logarithm(x, shortened(log2_size(x))); }

fn soft_pow(x: u32, y: u32) -> u32 {
  let b = decode(y);
  let shrinks = (magnitude(x) < one) != is_negative(y);
  let extreme = (magnitude(x) == 0) | !is_finite(x);
  let size = select(encode(two_to_the(b, log2_size(x), shrinks)), select(infinity, 0, shrinks), extreme);

  // The top bit is y's units digit, and the rest its fraction. Infinity counts as even.
  let from_units = b.digits << u32(clamp(b.exponent, 0, 31));
  let integral = (b.exponent >= 0) & (magnitude(from_units) == 0);
  let odd = integral & (from_units != 0);
  let undefined = is_nan(x) | is_nan(y) | (is_negative(x) & !extreme & !integral);
  return select(select(size | sign_if(is_negative(x) & odd), nan, undefined), one, (x == one) | (magnitude(y) == 0));
}

fn soft_tanh(x: u32) -> u32 {
  let a = decode(x);
  let z = square_of(a);
  var sum = tanh_terms[4] - mul_high(z, tanh_terms[5]);
  sum = tanh_terms[3] - mul_high(z, sum);
  sum = tanh_terms[2] - mul_high(z, sum);
  sum = tanh_terms[1] - mul_high(z, sum);
  sum = tanh_terms[0] - mul_high(z, sum);
  let near_zero = reduced_by(a, mul_high(z, sum));

  // From 1/2 on, (1 - e) / (1 + e) with e = exp(-2x) no longer cancels.
  let decay = two_to_the(Number(a.digits, a.exponent + 1), log2_e, true);
  let e = decay.digits >> u32(min(-decay.exponent, 31));
  let further_out = ratio(normalised(sign_bit - e, 0), Number(sign_bit + e, 0));
  return select(encode(either(further_out, near_zero, a.exponent < -1)) | (x & sign_bit), nan, is_nan(x));
}
