// The elements that a selection chooses from. HALF_INFINITY is set for floats of 16 bits, which are read two to a
// word, so that they need no feature.

import package::selection_candidates::rank;
import package::order::Bits;

@group(0) @binding(0) var<storage> elements: array<Bits>;

fn element_at(i: u32) -> Bits {
    @if(HALF_INFINITY) return (elements[i / 2u] >> (i % 2u * 16u)) & 0xffffu;
    @else return elements[i];
}

fn key_at(i: u32, flip: u32, nan_key: u32) -> Bits {
    let element = element_at(i);
    // As the top of a float32 it may be another number, but it keeps its place in the order.
    @if(HALF_INFINITY) return rank(select(element << 16u, 0xffffffffu, (element & 0x7fffu) > constants::HALF_INFINITY), flip, nan_key);
    @else return rank(element, flip, nan_key);
}
