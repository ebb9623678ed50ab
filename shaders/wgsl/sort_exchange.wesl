// What the sorting kernels share: keys and values as words, and a way to pass them around a workgroup.

import constants::ITEMS;
import package::order::Bits;
import package::variant::WIDTH;

// A workgroup holds a tile, of which each invocation has ITEMS elements.
const TILE = ITEMS * WIDTH;

alias Words = array<u32, ITEMS>;

// Items are keys or values. The high words of 32-bit ones are never used, and so take no registers.
// They are passed by pointer, as NVIDIA's driver may leave an array that is copied in memory.
struct Items {
    low: Words,
    high: Words,
}

fn set_item(items: ptr<function, Items>, i: u32, item: vec2u, wide: bool) {
    items.low[i] = item.x;
    if wide {
        items.high[i] = item.y;
    }
}

@if(WIDE) {
    const WIDE_KEYS = true;
    fn key_at(items: ptr<function, Items>, i: u32) -> Bits { return vec2(items.low[i], items.high[i]); }
} @else {
    const WIDE_KEYS = false;
    fn key_at(items: ptr<function, Items>, i: u32) -> Bits { return items.low[i]; }
}

@if(WIDE_VALUES) {
    alias Value = vec2u;
    const WIDE_VALUES = true;
    fn value_at(items: ptr<function, Items>, i: u32) -> Value { return vec2(items.low[i], items.high[i]); }
} @else {
    alias Value = u32;
    const WIDE_VALUES = false;
    fn value_at(items: ptr<function, Items>, i: u32) -> Value { return items.low[i]; }
}

var<workgroup> exchange: array<u32, TILE>;

// in_tile spares the compiler's own check of a place.
fn in_tile(place: u32) -> u32 {
    return min(place, TILE - 1u);
}

// An exchange sends items to the given places, or fetches them from there.
// On the other side, item i has the place i * WIDTH + rank.
const TO_PLACES = true;
const FROM_PLACES = false;

fn exchange_words(words: ptr<function, Words>, rank: u32, direction: bool, places: ptr<function, Words>) {
    workgroupBarrier();
    for (var i = 0u; i < ITEMS; i++) {
        exchange[select(i * WIDTH + rank, in_tile(places[i]), direction == TO_PLACES)] = words[i];
    }
    workgroupBarrier();
    for (var i = 0u; i < ITEMS; i++) {
        words[i] = exchange[select(i * WIDTH + rank, in_tile(places[i]), direction == FROM_PLACES)];
    }
}

// exchange_items moves a tile's items between its invocations, all of which must call it.
fn exchange_items(items: ptr<function, Items>, wide: bool, rank: u32, direction: bool, places: ptr<function, Words>) {
    exchange_words(&items.low, rank, direction, places);
    if wide {
        exchange_words(&items.high, rank, direction, places);
    }
}
