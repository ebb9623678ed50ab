// What softmax, norms and attention share about the float type T.

import package::variant::{Quad, T};

// LOWEST stands for "no element yet" in a maximum. Unlike -Inf, it can be subtracted from itself.
@if(F64) const LOWEST = -0x1.fffffffffffffp1023lf;
@else const LOWEST = -0x1.fffffep127f;

@if(F64) const MINUS_INFINITY = bitcast<f64>(vec2(0u, 0xfff00000u));
@else const MINUS_INFINITY = bitcast<f32>(0xff800000u);

// ULP is the distance from 1 to the next number.
@if(F64) const ULP = 0x1p-52lf;
@else const ULP = 0x1p-23f;

// from_words gives a number that the host sent with floatWords.
fn from_words(low: u32, high: u32) -> T {
    @if(F64) return bitcast<f64>(vec2(low, high));
    @else return bitcast<f32>(low);
}

// reciprocal_or_zero gives the factor that makes weights with this total add up to 1. If there is no weight, they stay 0.
fn reciprocal_or_zero(total: T) -> T {
    return select(1 / select(total, 1, total == 0), T(), total == 0);
}

fn greatest_of(quad: Quad) -> T {
    return max(max(quad.x, quad.y), max(quad.z, quad.w));
}

// exp_scalar takes a number that is at most 0.
@if(!F64) fn exp_scalar(x: T) -> T {
    return exp(x);
}

// The f64 exp that the compiler links has too many constants for some GPUs' registers. This one errs about as much as
// rounding x did.
@else fn exp_scalar(x: T) -> T {
    const LN_2 = 0x1.62e42fefa39efp-1;
    // From -708.7 down the result is subnormal, and -Inf would make a NaN on the way. Comparing the high word spares the
    // registers of a constant.
    let high = bitcast<vec2u>(x).y;
    let vanishes = (high > 0xc0862599u) & (high <= 0xfff00000u);
    let twos = select(x, T(), vanishes) * (1 / LN_2);
    let whole = round(twos);
    // The series gives exp(r) - 1, and each step doubles r.
    let r = (twos - whole) * (LN_2 / 1024);
    var rest = r + r * r * (1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24)));
    for (var i = 0u; i < 10u; i++) {
        rest *= rest + 2;
    }
    return select((1 + rest) * bitcast<f64>(vec2(0u, u32(f32(whole) + 1023) << 20u)), T(), vanishes);
}

fn exp_quad(x: Quad) -> Quad {
    return Quad(exp_scalar(x.x), exp_scalar(x.y), exp_scalar(x.z), exp_scalar(x.w));
}
