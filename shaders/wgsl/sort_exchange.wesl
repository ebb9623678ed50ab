// What the sorting kernels share: keys and values as pairs of words, and a way to pass them around a workgroup.

import constants::ITEMS;
import package::order::Bits;
import package::variant::WIDTH;

// A workgroup holds a tile, of which each invocation has ITEMS elements.
const TILE = ITEMS * WIDTH;

// Items are keys or values. The second word of a 32-bit one is never used, and so takes no register.
alias Items = array<vec2u, ITEMS>;
alias Places = array<u32, ITEMS>;

@if(WIDE) {
    const KEY_WORDS = 2u;
    fn key_of(item: vec2u) -> Bits { return item; }
} @else {
    const KEY_WORDS = 1u;
    fn key_of(item: vec2u) -> Bits { return item.x; }
}

@if(WIDE_VALUES) {
    alias Value = vec2u;
    const VALUE_WORDS = 2u;
    fn value_of(item: vec2u) -> Value { return item; }
} @else {
    alias Value = u32;
    const VALUE_WORDS = 1u;
    fn value_of(item: vec2u) -> Value { return item.x; }
}

var<workgroup> exchange: array<u32, TILE>;

// in_tile spares the compiler's own check of a place.
fn in_tile(place: u32) -> u32 {
    return min(place, TILE - 1u);
}

// strided_places are those at which neighbouring invocations have neighbouring elements.
fn strided_places(rank: u32) -> Places {
    var places: Places;
    for (var i = 0u; i < ITEMS; i++) {
        places[i] = i * WIDTH + rank;
    }
    return places;
}

// exchanged puts items at some places of the tile, and takes those at others. All invocations must call it.
fn exchanged(items: Items, words: u32, puts: Places, takes: Places) -> Items {
    var taken: Items;
    workgroupBarrier();
    for (var i = 0u; i < ITEMS; i++) {
        exchange[in_tile(puts[i])] = items[i].x;
    }
    workgroupBarrier();
    for (var i = 0u; i < ITEMS; i++) {
        taken[i].x = exchange[in_tile(takes[i])];
    }
    if words == 2u {
        workgroupBarrier();
        for (var i = 0u; i < ITEMS; i++) {
            exchange[in_tile(puts[i])] = items[i].y;
        }
        workgroupBarrier();
        for (var i = 0u; i < ITEMS; i++) {
            taken[i].y = exchange[in_tile(takes[i])];
        }
    }
    return taken;
}
