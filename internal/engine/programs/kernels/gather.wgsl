// Each workgroup copies one piece of up to 256 words.
struct Piece { source: u32, destination: u32, words: u32, unused: u32 }

@group(0) @binding(0) var<storage, read> pieces: array<vec4u>;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> packed: array<u32>;

fn copy_word(piece: Piece, i: u32) {
    if i < piece.words {
        packed[piece.destination + i] = source[piece.source + i];
    }
}

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    // One vector load, as the table is on the far side of the bus.
    let entry = pieces[group.x];
    let piece = Piece(entry.x, entry.y, entry.z, entry.w);
    copy_word(piece, lane);
    copy_word(piece, lane + 128u);
}
