// Compares elements of any KIND by their bits, since a driver may assume that no float is NaN or subnormal.

const KIND: u32 = constants::KIND;
const UNSIGNED = 0u;
const SIGNED = 1u;
const FLOAT = 2u;

const SIGN = 0x80000000u;
const INFINITY = 0x7f800000u;

// LARGEST is the element whose sort key is all ones.
const LARGEST = array(0xffffffffu, 0x7fffffffu, INFINITY)[KIND];

fn is_nan(bits: u32) -> bool {
    return (bits & ~SIGN) > INFINITY;
}

// sort_key orders as Go's cmp.Compare does: all NaNs are equal and first, and the two zeros are equal.
fn sort_key(bits: u32) -> u32 {
    if KIND != FLOAT {
        return bits ^ ~LARGEST;
    }
    let magnitude = bits & ~SIGN;
    return select(~INFINITY + select(magnitude, 0u - magnitude, bits >= SIGN), 0u, is_nan(bits));
}
