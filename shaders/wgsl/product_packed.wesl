// Four elements of a factor as they are in memory, and how to read them from anywhere in an array of words.

import package::bfloat::from_bfloats;
import package::variant::{Quad, T};

enable f16;

@if(F16 || BF16) {
    alias Packed = vec2u;
    alias Word = u32;
    const PER_WORD = 2u;
} @elif(I8 || U8) {
    alias Packed = u32;
    alias Word = u32;
    const PER_WORD = 4u;
} @else {
    alias Packed = Quad;
    alias Word = T;
    const PER_WORD = 1u;
}

fn unpack(four: Packed) -> Quad {
    @if(F16) return Quad(bitcast<vec4h>(four));
    @elif(BF16) return from_bfloats(four.xxyy >> vec4(0u, 16u, 0u, 16u));
    @elif(I8) return unpack4xI8(four);
    @elif(U8) return unpack4xU8(four);
    @else return four;
}

// word_before gives zero from the end on. With its own branch and bound, a load needs no check that would wait for it.
fn word_before(data: ptr<storage, array<Word>>, at: u32, end: u32) -> Word {
    var word = Word();
    if at < min(end, arrayLength(data)) {
        word = (*data)[at];
    }
    return word;
}

// gather gives up to four neighbouring elements, and then zeros.
fn gather(data: ptr<storage, array<Word>>, at: u32, count: u32) -> Packed {
    let first = at / PER_WORD;
    let end = select(0u, (at + count + PER_WORD - 1u) / PER_WORD, count != 0u);
    @if(F16 || BF16) {
        let words = vec3(word_before(data, first, end), word_before(data, first + 1u, end), word_before(data, first + 2u, end));
        let wanted = select(vec4(0u), vec4(0xffffu, 0xffff0000u, 0xffffu, 0xffff0000u), vec4(0u, 1u, 2u, 3u) < vec4(count));
        return select(words.xy, (words.xy >> vec2(16u)) | (words.yz << vec2(16u)), at % 2u != 0u) & (wanted.xz | wanted.yw);
    } @elif(I8 || U8) {
        let shift = at % 4u * 8u;
        let four = (word_before(data, first, end) >> shift) | ((word_before(data, first + 1u, end) << 8u) << (24u - shift));
        return extractBits(four, 0u, count * 8u);
    } @else {
        return Quad(word_before(data, first, end), word_before(data, first + 1u, end),
            word_before(data, first + 2u, end), word_before(data, first + 3u, end));
    }
}

// element_if gives an element, or zero if it is not wanted.
fn element_if(data: ptr<storage, array<Word>>, at: u32, wanted: bool) -> T {
    let word = word_before(data, at / PER_WORD, select(0u, 0xffffffffu, wanted));
    @if(F16 || BF16 || I8 || U8) return unpack(Packed(word >> (at % PER_WORD * (32u / PER_WORD)))).x;
    @else return word;
}
