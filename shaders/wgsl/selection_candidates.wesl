// A selection looks for the best elements of a line. It passes them around as candidates: an index in the line, and a
// key. The lower key is the better, and then the lower index, so no two candidates of a line tie.

import package::order::{Bits, FLOAT, INFINITY, is_nan, key_equal, key_less, KIND, SIGN, sort_key};

@if(WIDE) {
    alias Candidate = vec3u;

    // NAN_ROOM is taken from a float's sort key, so that a NaN can come after +Inf as well as before -Inf.
    const NAN_ROOM = vec2(0u, 1u);

    fn key_of(candidate: Candidate) -> Bits {
        return candidate.yz;
    }
} @else {
    alias Candidate = vec2u;

    const NAN_ROOM = 1u;

    fn key_of(candidate: Candidate) -> Bits {
        return candidate.y;
    }

    // float_of undoes rank for a float. It gives one zero for both, and one NaN for all.
    fn float_of(key: Bits, flip: u32, nan_key: u32) -> Bits {
        const zero = ~INFINITY - NAN_ROOM;
        let rising = key ^ flip;
        return select(select(rising - zero, SIGN | (zero - rising), rising < zero), 0x7fc00000u, key == nan_key);
    }
}

// NOBODY pads a list. It is worse than any candidate, since no index is that high.
const NOBODY = Candidate(0xffffffffu);

fn index_of(candidate: Candidate) -> u32 {
    return candidate.x;
}

// rank gives an element's key. flip is all ones if the greatest is the best, and nan_key if NaN is the worst. Else they are 0.
fn rank(element: Bits, flip: u32, nan_key: u32) -> Bits {
    if KIND != FLOAT {
        return sort_key(element) ^ Bits(flip);
    }
    return select((sort_key(element) - NAN_ROOM) ^ Bits(flip), Bits(nan_key), is_nan(element));
}

fn beats(a: Candidate, b: Candidate) -> bool {
    return key_less(key_of(a), key_of(b)) | (key_equal(key_of(a), key_of(b)) & (index_of(a) < index_of(b)));
}

fn better(a: Candidate, b: Candidate) -> Candidate {
    return select(b, a, beats(a, b));
}
