// The inverse trigonometric functions, all as the direction of a point. The test derives the constant.

// (t - atan(t)) / t^3 in powers of t^2, for t up to tan(pi / 8).
const atan_terms = array(
  0x1.5555555555555p-02, -0x1.9999999999955p-03, 0x1.249249248d9d2p-03, -0x1.c71c71c31a1d6p-04,
  0x1.745d1661d5f1bp-04, -0x1.3b13934326ac6p-04, 0x1.110e8efdaca1cp-04, -0x1.e19aaaad606f3p-05,
  0x1.ac7eb0dcb2cfap-05, -0x1.74efa8dade121p-05, 0x1.1b5f66b589ad8p-05, -0x1.0b2fd4fafd1fp-06,
);

// direction gives the angle from 0 to pi of the point (x, y), or of (-x, y) if it is behind. Neither may be negative.
fn direction(y: Pair, x: Pair, behind: bool) -> f64 {
  // The angle is measured from the nearest axis or diagonal, and t is its tangent.
  let steep = y.high > x.high;
  let across = either(y, x, steep);
  let along = either(x, y, steep);
  let diagonal = across.high > (sqrt(2.0) - 1) * along.high;
  let t = quotient(either(across, minus(across, along), diagonal), either(along, plus(across, along), diagonal));

  const c = atan_terms;
  let z = t.high * t.high;
  let later = c[6] + z * (c[7] + z * (c[8] + z * (c[9] + z * (c[10] + z * c[11]))));
  let series = c[0] + z * (c[1] + z * (c[2] + z * (c[3] + z * (c[4] + z * (c[5] + z * later)))));
  let rest = corrected(t, -z * (t.low + t.high * series));

  // The last three digits of half_pi.high are zeros, so its small multiples are exact.
  let ahead = select(i32(diagonal), 2 - i32(diagonal), steep);
  let eighths = select(ahead, 4 - ahead, behind);
  return plus(scaled(half_pi, 0.5 * f64(eighths)), scaled(rest, select(1lf, -1lf, steep != behind))).high;
}

// other_leg gives sqrt(1 - a^2).
fn other_leg(a: f64) -> Pair { return square_root(times(ordered_sum(1, a), ordered_sum(1, -a))); }

fn f64_asin(x: Bits) -> Bits {
  let a = size_of(x, 0);
  return select(odd(x, bits_of(direction(pair(a), other_leg(a), false))), nan, exceeds(x, one));
}

fn f64_acos(x: Bits) -> Bits {
  let a = size_of(x, 0);
  return select(magnitude(bits_of(direction(other_leg(a), pair(a), is_negative(x)))), nan, exceeds(x, one));
}

fn f64_atan(x: Bits) -> Bits {
  return select(odd(x, bits_of(direction(pair(size_of(x, -negligible)), pair(1), false))), nan, is_nan(x));
}

fn f64_atan2(y: Bits, x: Bits) -> Bits {
  let a = decode(y);
  let b = decode(x);
  // A zero y is smaller even than a zero x.
  let gap = select(a.exponent - b.exponent, -2200, has_size(y, zero));
  let kept = clamp(gap, negligible, -negligible);
  let angle = direction(pair(a.digits * two_to_the(kept)), pair(b.digits), is_negative(x));
  // A tiny angle is y / x, so it takes the rest of the gap.
  let size = encode(Number(angle, select(min(gap - kept, 0), 0, is_negative(x))));
  return select(negate_if(size, is_negative(y)), nan, is_nan(x) | is_nan(y));
}
