// What axis.wesl reads and writes: an Element of folding.wesl or, FROM_HALVES and TO_HALVES, a float of 16 bits.

import package::element::{narrow, Stored, widen};
import package::folding::Element;
import package::order::{INFINITY, SIGN};

enable f16;

// To be compared, a half moves to the top of a word. Of a float16, only what is not finite must then change.
const HALF_INFINITY = 0x7c000000u;

@if(FROM_HALVES) {
    alias Input = Stored;

    fn from_input(half: Input) -> Element {
        @if(SUM) return widen(half);
        @elif(BF16) return u32(half) << 16u;
        @else {
            let bits = bitcast<u32>(vec2(f16(), half));
            let magnitude = bits & ~SIGN;
            return select(bits, (bits & SIGN) | INFINITY | u32(magnitude > HALF_INFINITY), magnitude >= HALF_INFINITY);
        }
    }
} @else {
    alias Input = Element;

    fn from_input(element: Input) -> Element {
        return element;
    }
}

@if(TO_HALVES) {
    alias Output = Stored;

    fn to_output(element: Element) -> Output {
        @if(SUM) return narrow(element);
        @elif(BF16) return Stored(element >> 16u);
        @else return bitcast<vec2<f16>>(select(element, element & (SIGN | HALF_INFINITY), (element & ~SIGN) == INFINITY)).y;
    }
} @else {
    alias Output = Element;

    fn to_output(element: Element) -> Output {
        return element;
    }
}
