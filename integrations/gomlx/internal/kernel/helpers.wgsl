// Functions that generated kernels call, in precise mode. One whose name ends in _T serves each type T that has no
// function of its own; U is the unsigned integer of that width. None makes an infinity or a NaN on the way to a finite
// result, which finite checks would report.

fn is_negative_T(x: T) -> bool {
    return bitcast<U>(x) > (~U(0) >> 1);
}

fn signed_as_T(magnitude: T, sign: T) -> T {
    const rest = ~U(0) >> 1;
    return bitcast<T>((bitcast<U>(magnitude) & rest) | (bitcast<U>(sign) & ~rest));
}

fn sign_T(x: T) -> T {
    return select(signed_as_T(1, x), x, x == 0 || isNan(x));
}

// As Go's min and max: a NaN wins, and -0 is less than +0.
fn least_T(a: T, b: T) -> T {
    return select(b, a, (a < b) | isNan(a) | ((a == b) & is_negative_T(a)));
}

fn greatest_T(a: T, b: T) -> T {
    return select(b, a, (a > b) | isNan(a) | ((a == b) & is_negative_T(b)));
}

// A negative exponent gives 1.
fn power_T(base: T, exponent: T) -> T {
    var result = T(1);
    var square = base;
    for (var rest = exponent; rest > 0; rest >>= 1) {
        result *= select(T(1), square, (rest & 1) != 0);
        square *= square;
    }
    return result;
}

fn remainder_f32(a: f32, b: f32) -> f32 {
    return a % b;
}

// Long division of the significands, 11 bits at a time, which is exact.
fn remainder_f64(a: f64, b: f64) -> f64 {
    const one = 1lu << 52;
    const infinity = 0x7fflu << 52;
    let x = bitcast<u64>(a) & (~0lu >> 1);
    let y = bitcast<u64>(b) & (~0lu >> 1);
    if y == 0 || x >= infinity || y > infinity {
        return (a * b) / (a * b);
    }
    if x < y {
        return a;
    }
    let exponent = max(u32(y >> 52), 1u);
    let divisor = (y & (one - 1)) | select(0lu, one, y >= one);
    var rest = ((x & (one - 1)) | select(0lu, one, x >= one)) % divisor;
    for (var gap = max(u32(x >> 52), 1u) - exponent; gap > 0; gap -= min(gap, 11u)) {
        rest = (rest << min(gap, 11u)) % divisor;
    }
    let shift = min(u32(countLeadingZeros(rest)) - 11, exponent - 1);
    return signed_as_f64(bitcast<f64>(select(0lu, (rest << shift) + (u64(exponent - 1 - shift) << 52), rest != 0)), a);
}

// exp(-x) for x >= 0, within 2 ULP, and 0 where that is subnormal. It takes a third of the work of precise mode's exp.
fn decay(x: f32) -> f32 {
    let capped = select(x, 88, x > 88);
    let halvings = round(capped * 1.44269504);
    let r = (halvings * 0.693359375 - capped) - halvings * 2.12194440e-4; // The first product is exact.
    let tail = fma(r, fma(r, fma(r, fma(r, 1.0 / 5040, 1.0 / 720), 1.0 / 120), 1.0 / 24), 1.0 / 6);
    return fma(r, fma(r, fma(r, tail, 0.5), 1), 1) * bitcast<f32>((127 - min(u32(halvings), 127)) << 23);
}

// 1 / x for x from 1 to 2, by Newton's method.
fn reciprocal(x: f32) -> f32 {
    var y = fma(x, -8.0 / 17, 24.0 / 17);
    y = fma(y, fma(-x, y, 1), y);
    y = fma(y, fma(-x, y, 1), y);
    return fma(y, fma(-x, y, 1), y);
}

fn logistic_f32(x: f32) -> f32 {
    let small = decay(abs(x));
    return select(small, 1, x >= 0) * select(reciprocal(1 + small), 1, small < 0x1p-24);
}

fn logistic_f64(x: f64) -> f64 {
    let small = exp(-abs(x));
    return select(small, 1, x >= 0) / (1 + small);
}

// Near 0, the subtraction would cancel, so that is the Taylor series.
fn expm1_f32(x: f32) -> f32 {
    if abs(x) < 0.35 {
        return x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120 + x * (1.0 / 720 + x * (1.0 / 5040)))))));
    }
    return exp(x) - 1;
}

fn expm1_f64(x: f64) -> f64 {
    if abs(x) < 0.5 {
        var sum = 1.0lf;
        for (var n = 16; n > 1; n--) {
            sum = 1 + sum * x / f64(n);
        }
        return x * sum;
    }
    return exp(x) - 1;
}

// The quotient makes up for what the sum has rounded away.
fn log1p_T(x: T) -> T {
    let sum = 1 + x;
    if sum == 1 {
        return x;
    }
    let plain = log(sum);
    if sum > 0 && sum < 1e18 {
        return plain * (x / (sum - 1));
    }
    return plain;
}

// The Taylor series below 1. Beyond it, formula 7.1.26 of Abramowitz and Stegun, which is within 1.5e-7.
fn erf_f32(x: f32) -> f32 {
    if abs(x) < 1 {
        let s = x * x;
        let tail = 1.0 / 216 - s * (1.0 / 1320 - s * (1.0 / 9360 - s * (1.0 / 75600 - s * (1.0 / 685440 - s * (1.0 / 6894720)))));
        return x * (1.1283791670955126 * (1 - s * (1.0 / 3 - s * (1.0 / 10 - s * (1.0 / 42 - s * tail)))));
    }
    let a = select(abs(x), 5, abs(x) > 5);
    let t = 0.755 * reciprocal(0.755 + (0.755 * 0.3275911) * a);
    let sum = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    return signed_as_f32(1 - sum * decay(a * a), x);
}

// A series of positive terms below 2, and the continued fraction of erfc beyond it.
fn erf_f64(x: f64) -> f64 {
    let a = select(abs(x), 7, abs(x) > 7);
    let bell = 1.1283791670955126 * exp(-a * a);
    if a < 2 {
        var sum = 1.0lf;
        for (var n = 65; n > 1; n -= 2) {
            sum = 1 + sum * (2 * a * a) / f64(n);
        }
        return x * sum * bell;
    }
    var fraction = a;
    for (var n = 60; n > 0; n--) {
        fraction = a + f64(n) * 0.5 / fraction;
    }
    return signed_as_f64(1 - 0.5 * bell / fraction, x);
}

// A device's own atan2 may be 4096 ULP off, and is undefined on the axes.
fn angle_f32(y: f32, x: f32) -> f32 {
    const pi = 3.14159265358979324;
    if isNan(x) || isNan(y) {
        return x + y;
    }
    let low = min(abs(x), abs(y));
    let high = max(abs(x), abs(y));
    var t = f32(high != 0);
    if low != high {
        t = low / high;
    }
    var angle = 0.0f;
    if t > 0.41421356 {
        t = (t - 1) / (t + 1);
        angle = pi / 4;
    }
    let s = t * t;
    angle += t * (1 - s * (1.0 / 3 - s * (1.0 / 5 - s * (1.0 / 7 - s * (1.0 / 9 - s * (1.0 / 11 - s * (1.0 / 13 - s * (1.0 / 15 - s * (1.0 / 17)))))))));
    angle = select(angle, pi / 2 - angle, abs(y) > abs(x));
    return signed_as_f32(select(angle, pi - angle, is_negative_f32(x)), y);
}

fn angle_f64(y: f64, x: f64) -> f64 {
    return atan2(y, x);
}

// Adding a power of two that is 2^13 times as large has the adder round the significand, and leaves it in the low bits.
fn to_float16(x: f32) -> u32 {
    const least_normal = 0x38800000u;
    let bits = bitcast<u32>(x);
    let magnitude = min(bits & 0x7fffffff, 0x47800000);
    let power = max(magnitude & 0x7f800000, least_normal);
    let significand = bitcast<u32>(bitcast<f32>(power + (13 << 23)) + bitcast<f32>(magnitude)) & 0xfff;
    return select(significand + ((power - least_normal) >> 13), 0x7e00, isNan(x)) | ((bits >> 16) & 0x8000);
}

fn to_bfloat16(x: f32) -> u32 {
    let bits = bitcast<u32>(x);
    return select(bits + 0x7fff + ((bits >> 16) & 1), bits | 0x400000, isNan(x)) >> 16;
}

// Go leaves it to the processor what a float gives that the integer cannot hold. These do as amd64 does.
fn to_i32_T(x: T) -> i32 {
    return select(i32(-2147483648), i32(x), abs(x) < 2147483648.0);
}

fn to_i64_T(x: T) -> i64 {
    return select(bitcast<i64>(1lu << 63), i64(x), abs(x) < 9223372036854775808.0);
}

fn to_u64_T(x: T) -> u64 {
    return select(bitcast<u64>(to_i64_T(x)), u64(x), x >= 9223372036854775808.0 && x < 18446744073709551616.0);
}

fn to_u32_f64(x: f64) -> u32 {
    return u32(bitcast<u64>(to_i64_f64(x)) & 0xffffffff);
}

// The low bits of to_i64_f32, without 64-bit integers.
fn to_u32_f32(x: f32) -> u32 {
    let bits = bitcast<u32>(x);
    let shift = ((bits >> 23) & 0xff) - 150;
    let large = select(0u, ((bits & 0x7fffff) | 0x800000) << shift, shift < 32);
    let magnitude = select(large, u32(abs(x)), abs(x) < 16777216.0);
    return select(magnitude, 0u - magnitude, x < 0);
}
