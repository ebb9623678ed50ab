// What compact.wesl notes of the elements that it keeps. A tile is WIDTH stretches of STRETCH elements.

import package::variant::WIDTH;

const STRETCH = 16u;
const TILE = STRETCH * WIDTH;

// notes has a word for each stretch of each tile. Its lower half has a bit for each element that is kept, and its upper
// half counts those kept earlier in the tile. Later comes a word for each tile, for those kept in earlier tiles.
@group(0) @binding(0) var<storage, read_write> notes: array<u32>;

fn is_marked(note: u32, element: u32) -> bool {
    return (note & (1u << element)) != 0u;
}

// kept_before counts within the tile. element may be STRETCH.
fn kept_before(note: u32, element: u32) -> u32 {
    return (note >> STRETCH) + countOneBits(note & ((1u << element) - 1u));
}
