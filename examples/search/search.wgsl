// Marks each place in a chunk of text where a pattern starts. Both are bytes, four to a word.

struct Params {
    places: u32, // how many places the whole pattern fits at
    pattern_length: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> pattern: array<u32>;
@group(0) @binding(2) var<storage> text: array<u32>;
@group(0) @binding(3) var<storage, read_write> marks: array<u32>; // a bit for each place

fn byte_of(word: u32, index: u32) -> u32 {
    return (word >> (8 * (index % 4))) & 0xff;
}

fn matches_at(place: u32) -> bool {
    for (var i = 0u; i < params.pattern_length; i++) {
        if byte_of(text[(place + i) / 4], place + i) != byte_of(pattern[i / 4], i) {
            return false;
        }
    }
    return true;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var found = 0u;
    for (var bit = 0u; bit < 32; bit++) {
        let place = 32 * id.x + bit;
        found |= u32(place < params.places && matches_at(place)) << bit;
    }
    if id.x < arrayLength(&marks) {
        marks[id.x] = found;
    }
}
