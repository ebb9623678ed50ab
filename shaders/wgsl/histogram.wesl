// Counts a tile of ROWS quads an invocation: in workgroup memory if LOCAL_BINS is not 0, else straight in the result.

import constants::{LOCAL_BINS, ROWS};
import package::order::{FLOAT, KIND, sort_key};
import package::quads::{Array, load_quad};
import package::variant::WIDTH;

struct Piece {
    length: u32,
    bins: u32,
    // low and width are the bits of elements. For floats they give only a guess, and edges decides.
    low: u32,
    width: u32,
    // high is the bits of the greatest float to guess from. A larger one might overflow, which finite checks would report.
    high: u32,
    // first_bin is the first of the LOCAL_BINS that this dispatch counts.
    first_bin: u32,
}

var<push_constant> piece: Piece;
@group(0) @binding(0) var<storage, read_write> src: Array;
@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>>;
// edges holds the bits of the bins + 1 floats that bound the bins.
@group(0) @binding(2) var<storage> edges: array<u32>;

var<workgroup> local_counts: array<atomic<u32>, max(LOCAL_BINS, 1u)>;

fn reaches(key: u32, edge: u32) -> bool {
    return key >= sort_key(edges[edge]);
}

// bin_of gives piece.bins or more for an element that is in no bin.
fn bin_of(bits: u32) -> u32 {
    let key = sort_key(bits);
    if KIND != FLOAT {
        let low = sort_key(piece.low);
        return select(piece.bins, (key - low) / piece.width, key >= low);
    }
    let low = bitcast<f32>(piece.low);
    let guess = min(u32((clamp(bitcast<f32>(bits), low, bitcast<f32>(piece.high)) - low) / bitcast<f32>(piece.width)), piece.bins - 1u);
    if reaches(key, guess) & !reaches(key, guess + 1u) {
        return guess;
    }
    if !reaches(key, 0u) | reaches(key, piece.bins) {
        return piece.bins;
    }
    var bin = 0u;
    for (var step = 1u << firstLeadingBit(piece.bins); step > 0u; step >>= 1u) {
        bin += select(0u, step, reaches(key, min(bin + step, piece.bins)));
    }
    return bin;
}

@compute @workgroup_size(WIDTH)
fn histogram(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    for (var row = 0u; row < ROWS; row++) {
        let at = ((group.x * ROWS + row) * WIDTH + local) * 4u;
        let quad = load_quad(&src, at, piece.length, 0u);
        for (var i = 0u; i < 4u; i++) {
            let bin = bin_of(quad[i]);
            if bin < piece.bins && at + i < piece.length {
                if LOCAL_BINS == 0u {
                    atomicAdd(&counts[bin], 1u);
                } else if bin - piece.first_bin < LOCAL_BINS {
                    atomicAdd(&local_counts[bin - piece.first_bin], 1u);
                }
            }
        }
    }
    workgroupBarrier();
    for (var bin = local; bin < LOCAL_BINS; bin += WIDTH) {
        let found = atomicLoad(&local_counts[bin]);
        if found != 0u {
            atomicAdd(&counts[piece.first_bin + bin], found);
        }
    }
}
