// Exponentials and the hyperbolic functions. The test derives each constant.

const ln_2 = Pair(0x1.62e42fefa39efp-01, 0x1.abc9e3b39803fp-56);
// A whole number below 2^21 times the head is exact.
const ln_2_head = round(ln_2.high * 0x1p32) / 0x1p32;
const ln_2_rest = ln_2.high - ln_2_head + ln_2.low;
const log2_e = Pair(0x1.71547652b82fep+00, 0x1.777d0ffda0d24p-56);

// (exp(r) - 1 - r - r^2 / 2) / r^3 for r from -0.35 to 0.35.
const exp_terms = array(
  0x1.5555555555556p-03, 0x1.5555555555556p-05, 0x1.111111111091ap-07, 0x1.6c16c16c16214p-10,
  0x1.a01a01a83a594p-13, 0x1.a01a01a7408c9p-16, 0x1.71de0be7a90a7p-19, 0x1.27e4da1dd9eadp-22,
  0x1.af3cd882630e2p-26, 0x1.1f75a43232826p-29,
);

// From 2^11 on, every power overflows or underflows alike.
const greatest_power = 11;

// Power is digits * 2^exponent.
struct Power { digits: Pair, exponent: i32 }

// e_to_the gives exp(x), with digits from 0.7 to 1.42.
fn e_to_the(x: Pair) -> Power {
  let twos = nearest_whole(x.high * log2_e.high);
  let rest = sum(x.high - f64(twos) * ln_2_head, x.low - f64(twos) * ln_2_rest);
  let r = rest.high;
  const c = exp_terms;
  let series = c[0] + r * (c[1] + r * (c[2] + r * (c[3] + r * (c[4] + r * (c[5] + r * (c[6] + r * (c[7] + r * (c[8] + r * c[9]))))))));
  // 1 + r + r^2 / 2 is summed exactly, but for the small part of the square that is not its head's.
  let h = head(r);
  let first = ordered_sum(r, 0.5 * h * h);
  let small = r * r * r * series + (0.5 * (r - h) * (r + h) + rest.low * (1 + r));
  return Power(corrected(ordered_sum(1, first.high), first.low + small), twos);
}

fn rounded(p: Power) -> Bits { return encode(Number(p.digits.high, p.exponent)); }

fn signed_size_of(x: Bits, greatest_exponent: i32) -> f64 {
  return bitcast<f64>(negate_if(bits_of(size_of(x, greatest_exponent)), is_negative(x)));
}

fn f64_exp(x: Bits) -> Bits { return select(rounded(e_to_the(pair(signed_size_of(x, greatest_power)))), nan, is_nan(x)); }

fn f64_exp2(x: Bits) -> Bits {
  return select(rounded(e_to_the(times(ln_2, pair(signed_size_of(x, greatest_power))))), nan, is_nan(x));
}

// hyperbolic gives (exp(|x|) + side * exp(-|x|)) / 2. It takes the exponent out first, as exp overflows before they do.
fn hyperbolic(x: Bits, side: f64) -> Bits {
  let growth = e_to_the(pair(size_of(x, greatest_power)));
  let decay = quotient(pair(side * two_to_the(max(-2 * growth.exponent, negligible))), growth.digits);
  return select(rounded(Power(plus(growth.digits, decay), growth.exponent - 1)), nan, is_nan(x));
}

fn f64_sinh(x: Bits) -> Bits { return odd(x, hyperbolic(x, -1)); }

fn f64_cosh(x: Bits) -> Bits { return hyperbolic(x, 1); }

fn f64_tanh(x: Bits) -> Bits {
  // From 32 on, the result is 1.
  let growth = e_to_the(pair(2 * size_of(x, 5)));
  let e = scaled(growth.digits, two_to_the(growth.exponent));
  return select(odd(x, bits_of(quotient(offset(e, -1), offset(e, 1)).high)), nan, is_nan(x));
}
