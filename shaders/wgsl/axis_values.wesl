// What axis.wesl combines: with SUM numbers, and otherwise keys of which the greatest wins, even with LEAST.
// An element of 16 bits is widened if it comes FROM_HALVES, and narrowed if it goes TO_HALVES. Results of parts are wide.

import package::element::{narrow, Stored, widen};
import package::order::{Bits, FLOAT, is_nan, key_less, KIND, LARGEST, SIGN, UNSIGNED};
import package::variant::T;

enable f16;

@if(SUM) {
    alias Value = T;
    alias Plain = T;

    const IDENTITY = T();

    fn combine(a: Value, b: Value) -> Value {
        return a + b;
    }

    fn from_input(element: Input) -> Value {
        @if(FROM_HALVES) return widen(element);
        @else return element;
    }

    fn to_output(sum: Value) -> Output {
        @if(TO_HALVES) return narrow(sum);
        @else return sum;
    }
} @else {
    alias Value = Bits;
    alias Plain = Bits;

    @if(WIDE) const TOP = vec2(0u, SIGN);
    @else const TOP = SIGN;

    @if(LEAST) const FLIP = ~Bits();
    @else const FLIP = Bits();

    // A float16 is compared in the upper half of a word, where its infinity is not a float32's.
    @if(F16) const GREATEST = 0x7c000000u;
    @else const GREATEST = LARGEST;

    // UNSIGN puts elements in the order of unsigned numbers, but for negative floats.
    const UNSIGN = select(TOP, Bits(), KIND == UNSIGNED);

    const IDENTITY = ~(GREATEST ^ UNSIGN);

    fn has_top(bits: Bits) -> bool {
        return any((bits & TOP) != Bits());
    }

    fn combine(a: Value, b: Value) -> Value {
        return select(a, b, key_less(a, b));
    }

    // As in Go, NaN wins and -0 is below +0.
    fn from_input(element: Input) -> Value {
        @if(FROM_HALVES && F16) let bits = bitcast<u32>(vec2(f16(), element));
        @elif(FROM_HALVES) let bits = u32(element) << 16u;
        @else let bits = element;
        @if(F16) let wins = (bits & ~SIGN) > GREATEST;
        @else let wins = KIND == FLOAT && is_nan(bits);
        return select(select(bits ^ UNSIGN, ~bits, KIND == FLOAT && has_top(bits)) ^ FLIP, ~Bits(), wins);
    }

    fn to_output(folded: Value) -> Output {
        let key = folded ^ FLIP;
        let bits = select(key ^ UNSIGN, ~key, KIND == FLOAT && !has_top(key));
        @if(TO_HALVES && F16) return bitcast<vec2<f16>>(bits).y;
        @elif(TO_HALVES) return Stored(bits >> 16u);
        @else return bits;
    }
}

@if(FROM_HALVES) alias Input = Stored;
@else alias Input = Plain;

@if(TO_HALVES) alias Output = Stored;
@else alias Output = Plain;
