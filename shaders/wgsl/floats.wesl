// What softmax, norms and attention share about the float type T.

import package::variant::T;

// LOWEST stands for "no element yet" in a maximum. Unlike -Inf, it can be subtracted from itself.
@if(F64) const LOWEST = -0x1.fffffffffffffp1023lf;
@else const LOWEST = -0x1.fffffep127f;

// from_words gives a number that the host sent with floatWords.
fn from_words(low: u32, high: u32) -> T {
    @if(F64) return bitcast<f64>(vec2(low, high));
    @else return bitcast<f32>(low);
}

// share_of gives the factor that makes weights with this total add up to 1. If there is no weight, they stay 0.
fn share_of(total: T) -> T {
    return select(1 / total, T(), total == 0);
}
