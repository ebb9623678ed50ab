// Compares elements of any KIND by their bits, since a driver may assume that no float is NaN or subnormal.
// With WIDE an element is two words, the low one first, so that no device needs 64-bit arithmetic for it.

const KIND: u32 = constants::KIND;
const UNSIGNED = 0u;
const SIGNED = 1u;
const FLOAT = 2u;

// SIGN and INFINITY are those of the highest word.
const SIGN = 0x80000000u;

@if(!WIDE) {
    // Bits holds an element, or its sort key.
    alias Bits = u32;

    const INFINITY = 0x7f800000u;

    // LARGEST is the element whose sort key is all ones.
    const LARGEST = array(0xffffffffu, 0x7fffffffu, INFINITY)[KIND];

    fn is_nan(bits: Bits) -> bool {
        return (bits & ~SIGN) > INFINITY;
    }

    // sort_key orders as Go's cmp.Compare does: all NaNs are equal and first, and the two zeros are equal.
    fn sort_key(bits: Bits) -> Bits {
        if KIND != FLOAT {
            return bits ^ ~LARGEST;
        }
        let magnitude = bits & ~SIGN;
        return select(~INFINITY + select(magnitude, 0u - magnitude, bits >= SIGN), 0u, is_nan(bits));
    }

    fn key_less(a: Bits, b: Bits) -> bool {
        return a < b;
    }
} @else {
    alias Bits = vec2u;

    const INFINITY = 0x7ff00000u;
    const LARGEST = array(vec2(0xffffffffu), vec2(0xffffffffu, 0x7fffffffu), vec2(0u, INFINITY))[KIND];

    fn is_nan(bits: Bits) -> bool {
        return key_less(vec2(0u, INFINITY), vec2(bits.x, bits.y & ~SIGN));
    }

    fn sort_key(bits: Bits) -> Bits {
        if KIND != FLOAT {
            return bits ^ ~LARGEST;
        }
        // As for one word: ~LARGEST plus or minus the magnitude. Its low word is all ones.
        let high = bits.y & ~SIGN;
        let above = vec2(bits.x - 1u, ~INFINITY + high + u32(bits.x != 0u));
        let below = vec2(~bits.x, ~INFINITY - high);
        return select(select(above, below, bits.y >= SIGN), Bits(), is_nan(bits));
    }

    fn key_less(a: Bits, b: Bits) -> bool {
        return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x));
    }
}

fn key_equal(a: Bits, b: Bits) -> bool {
    return all(a == b);
}
