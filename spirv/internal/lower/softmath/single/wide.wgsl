// Integers of 64 bits, and numbers with that many digits, for the steps that lose more than eight.

struct Long { high: u32, low: u32 }

// Wide is a Number with its digits in Q1.63.
struct Wide { digits: Long, exponent: i32 }

fn long_add(a: Long, b: Long) -> Long {
  let low = a.low + b.low;
  return Long(a.high + b.high + u32(low < a.low), low);
}

fn long_negate_if(a: Long, condition: bool) -> Long {
  return Long(select(a.high, ~a.high + u32(a.low == 0), condition), select(a.low, 0 - a.low, condition));
}

// long_from gives word * 2^count, for a count from 1 to 31.
fn long_from(word: u32, count: u32) -> Long { return Long(word >> (32 - count), word << count); }

// long_shift_right takes a count below 64.
fn long_shift_right(a: Long, count: u32) -> Long {
  let within = count & 31;
  let high = a.high >> within;
  let low = (a.low >> within) | ((a.high << 1) << (31 - within));
  return Long(select(high, 0, count >= 32), select(low, high, count >= 32));
}

// long_scale multiplies a by b in Q0.32, and rounds down.
fn long_scale(a: Long, b: u32) -> Long {
  return long_add(Long(mul_high(a.high, b), a.high * b), Long(0, mul_high(a.low, b)));
}

// wide_normalised takes digits that are zero or have a high word.
fn wide_normalised(digits: Long, exponent: i32) -> Wide {
  let zeros = countLeadingZeros(digits.high) & 31;
  return Wide(Long(funnel(digits.high, digits.low, zeros), digits.low << zeros), exponent - i32(zeros));
}

fn shortened(n: Wide) -> Number { return Number(n.digits.high, n.exponent); }
