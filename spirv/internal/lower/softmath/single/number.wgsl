// Floats taken apart, and put together again. A Number has eight more bits than an f32, so the few units that a
// computation loses in its last place hardly show once it is rounded.

const one = 0x3f800000u;
const infinity = 0x7f800000u;
const nan = 0x7fc00000u;

// Number is digits * 2^exponent, with digits in Q1.31. Their top bit is set unless the number is zero.
struct Number { digits: u32, exponent: i32 }

fn magnitude(x: u32) -> u32 { return x & ~sign_bit; }

fn is_negative(x: u32) -> bool { return x >= sign_bit; }

fn is_nan(x: u32) -> bool { return magnitude(x) > infinity; }

fn is_finite(x: u32) -> bool { return magnitude(x) < infinity; }

fn normalised(digits: u32, exponent: i32) -> Number {
  let zeros = countLeadingZeros(digits);
  return Number(digits << zeros, exponent - i32(zeros));
}

// decode gives the magnitude of x. Infinity comes out as 2^128.
fn decode(x: u32) -> Number {
  let biased = magnitude(x) >> 23;
  return normalised(magnitude(x << 8) | sign_if(biased != 0), i32(max(biased, 1)) - 127);
}

// encode_as gives the bits of the nearest float of a format, and of the even one in a tie.
fn encode_as(n: Number, fraction_bits: u32, bias: i32) -> u32 {
  let biased = n.exponent + bias;
  // Halving makes room for the carry. The lost bit is kept, as it tells a tie from what is just above one.
  let digits = (n.digits >> 1) | (n.digits & 1);
  let dropped = 30 - fraction_bits + u32(max(1 - biased, 0));
  let kept = (digits + (1u << (dropped - 1)) - 1 + ((digits >> dropped) & 1)) >> dropped;
  // The leading digit adds one to the exponent, and so does a carry out of the fraction.
  let finite = (u32(max(biased - 1, 0)) << fraction_bits) + kept;
  let bits = select(finite, u32(2 * bias + 1) << fraction_bits, biased > 2 * bias);
  return select(bits, 0, (dropped > 31) | (digits == 0));
}

fn encode(n: Number) -> u32 { return encode_as(n, 23, 127); }

fn either(if_false: Number, if_true: Number, condition: bool) -> Number {
  return Number(select(if_false.digits, if_true.digits, condition), select(if_false.exponent, if_true.exponent, condition));
}

fn product(a: Number, b: Number) -> Number {
  return normalised(mul_high(a.digits, b.digits), a.exponent + b.exponent + 1);
}

// square_of gives n * n in Q0.32, for n below 1.
fn square_of(n: Number) -> u32 {
  return mul_high(n.digits, n.digits) >> u32(min(-2 * n.exponent - 2, 31));
}

// reduced_by gives n * (1 - share), with share in Q0.32.
fn reduced_by(n: Number, share: u32) -> Number { return normalised(n.digits - mul_high(n.digits, share), n.exponent); }

// reciprocal gives 2^63 / d, less up to three, for d with its top bit set. That is 1 / d in Q1.31 for d in Q0.32.
fn reciprocal(d: u32) -> u32 {
  // The line 2.8125 - 2d lies under 1 / d, by at most 19%. Each of Newton's steps squares that share.
  let estimate = 0x68000000u - d;
  return refine_reciprocal(d, refine_reciprocal(d, refine_reciprocal(d, refine_reciprocal(d, estimate))));
}

fn refine_reciprocal(d: u32, r: u32) -> u32 { return r + mul_high(r, ~mul_high(d, r) << 1); }

fn ratio(a: Number, b: Number) -> Number {
  return normalised(mul_high(a.digits, reciprocal(b.digits)), a.exponent - b.exponent);
}
