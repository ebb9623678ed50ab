// Counts a tile of ROWS quads of words an invocation: in workgroup memory if LOCAL_BINS is not 0, else straight in the result.
//
// The bin of a 32-bit integer is a quotient. For other elements, arithmetic on f32 gives a guess, and where that is
// too near an edge to trust, edges decides.

import constants::{LOCAL_BINS, ROWS};
import package::order::{Bits, FLOAT, is_nan, key_less, KIND, SIGN, sort_key};
import package::quads::{Array, load_quad};
import package::variant::WIDTH;

struct Piece {
    // length counts words.
    length: u32,
    bins: u32,
    // first_bin is the first of the LOCAL_BINS that this dispatch counts.
    first_bin: u32,

    // scale and margin are the bits of f32s. scale turns a distance into bins, and margin bounds a guess's error.
    scale: u32,
    margin: u32,

    // low is the bits of the first edge, or their lower word. width is an integer.
    low: u32,
    @if(!WIDE) width: u32,
    // high is the bits of the greatest float to guess from. A larger one might overflow, which finite checks would report.
    @if(!WIDE) high: u32,

    @if(WIDE) low_upper: u32,
    // edges counts the edges, without those that lie beyond the largest integer.
    @if(WIDE) edges: u32,
    // exponent is the greatest that a finite float edge has, with its bias.
    @if(WIDE) exponent: u32,
}

var<push_constant> piece: Piece;
@group(0) @binding(0) var<storage, read_write> src: Array;
@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>>;
// edges holds the bins + 1 elements that bound the bins.
@group(0) @binding(2) var<storage> edges: array<Bits>;

var<workgroup> local_counts: array<atomic<u32>, max(LOCAL_BINS, 1u)>;

@if(!WIDE) {
    fn reaches(key: Bits, edge: u32) -> bool {
        return key >= sort_key(edges[edge]);
    }

    fn lowest() -> Bits {
        return piece.low;
    }

    // An element below the first edge has the distance 0, which is on an edge.
    fn has_distance(bits: Bits) -> bool {
        return !is_nan(bits);
    }

    fn distance_of(bits: Bits) -> f32 {
        let low = bitcast<f32>(piece.low);
        return clamp(bitcast<f32>(bits), low, bitcast<f32>(piece.high)) - low;
    }
} @else {
    fn reaches(key: Bits, edge: u32) -> bool {
        return (edge < piece.edges) & !key_less(key, sort_key(edges[min(edge, piece.edges - 1u)]));
    }

    // parts_of gives the upper and the lower digits of a float, scaled so that all edges lie between -1 and 1.
    fn parts_of(bits: Bits) -> vec2f {
        let exponent = clamp(i32((bits.y >> 20u) & 0x7ffu) - i32(piece.exponent), -64, 1);
        let parts = vec2(f32((bits.y & 0xfffffu) | 0x100000u) * 0x1p-21f, f32(bits.x) * 0x1p-53f);
        return parts * bitcast<f32>((bits.y & SIGN) | (u32(exponent + 127) << 23u));
    }

    fn lowest() -> Bits {
        return Bits(piece.low, piece.low_upper);
    }

    fn has_distance(bits: Bits) -> bool {
        return !key_less(sort_key(bits), sort_key(lowest()));
    }

    fn distance_of(bits: Bits) -> f32 {
        let low = lowest();
        if KIND == FLOAT {
            let distance = parts_of(bits) - parts_of(low);
            return distance.x + distance.y;
        }
        // The half keeps an integer that equals an edge away from it.
        return f32(bits.y - low.y - u32(bits.x < low.x)) * 0x1p32f + f32(bits.x - low.x) + 0.5;
    }
}

// bin_of gives piece.bins or more for an element that is in no bin.
fn bin_of(bits: Bits) -> u32 {
    @if(!WIDE) if KIND != FLOAT {
        let low = sort_key(lowest());
        return select(piece.bins, (sort_key(bits) - low) / piece.width, sort_key(bits) >= low);
    }
    let place = distance_of(bits) * bitcast<f32>(piece.scale);
    if has_distance(bits) & (abs(fract(place) - 0.5) < 0.5 - bitcast<f32>(piece.margin)) {
        return u32(place);
    }
    let key = sort_key(bits);
    if key_less(key, sort_key(lowest())) {
        return piece.bins;
    }
    let guess = min(u32(place), piece.bins - 1u);
    if reaches(key, guess) & !reaches(key, guess + 1u) {
        return guess;
    }
    if reaches(key, piece.bins) {
        return piece.bins;
    }
    var bin = 0u;
    for (var step = 1u << firstLeadingBit(piece.bins); step > 0u; step >>= 1u) {
        bin += select(0u, step, reaches(key, min(bin + step, piece.bins)));
    }
    return bin;
}

// count takes an element, and the word at which it starts.
fn count(bits: Bits, at: u32) {
    let bin = bin_of(bits);
    if bin < piece.bins && at < piece.length {
        if LOCAL_BINS == 0u {
            atomicAdd(&counts[bin], 1u);
        } else if bin - piece.first_bin < LOCAL_BINS {
            atomicAdd(&local_counts[bin - piece.first_bin], 1u);
        }
    }
}

@compute @workgroup_size(WIDTH)
fn histogram(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    for (var row = 0u; row < ROWS; row++) {
        let at = ((group.x * ROWS + row) * WIDTH + local) * 4u;
        let quad = load_quad(&src, at, piece.length, 0u);
        @if(WIDE) for (var i = 0u; i < 4u; i += 2u) {
            count(Bits(quad[i], quad[i + 1u]), at + i);
        }
        @else for (var i = 0u; i < 4u; i++) {
            count(quad[i], at + i);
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
