// Turns the k best candidates of each line into a selection's results.

import package::selection_candidates::{Candidate, index_of, key_of};
@if(!WIDE) import package::selection_candidates::float_of;
import package::selection_section::element_at;
import package::order::Bits;
import package::variant::WIDTH;

struct Results {
    flip: u32,
    nan_key: u32,
    count: u32,
    k: u32,
    // Where the results start in their bindings.
    indices_at: u32,
    values_at: u32,
    // From elements_at, elements has lines of the given length, which are the pieces that start at first_index.
    elements_at: u32,
    length: u32,
    first_index: u32,
}

var<push_constant> results: Results;
@group(0) @binding(1) var<storage> winners: array<Candidate>;
@group(0) @binding(2) var<storage, read_write> indices: array<u32>;

@if(HALF_INFINITY) {
    @group(0) @binding(3) var<storage, read_write> values: array<atomic<u32>>;

    // The other half of the word is another invocation's, or not the job's at all.
    fn set_value(i: u32, value: Bits) {
        atomicAnd(&values[i / 2u], 0xffff0000u >> (i % 2u * 16u));
        atomicOr(&values[i / 2u], value << (i % 2u * 16u));
    }
} @else {
    @group(0) @binding(3) var<storage, read_write> values: array<Bits>;

    fn set_value(i: u32, value: Bits) {
        values[i] = value;
    }
}

@compute @workgroup_size(WIDTH)
fn indices_alone(@builtin(global_invocation_id) id: vec3u) {
    if id.x < results.count {
        indices[results.indices_at + id.x] = index_of(winners[id.x]);
    }
}

// with_elements reads each value again, since a key has lost the sign of a zero and the bits of a NaN.
@compute @workgroup_size(WIDTH)
fn with_elements(@builtin(global_invocation_id) id: vec3u) {
    if id.x < results.count {
        let index = index_of(winners[id.x]);
        let in_piece = index - results.first_index;
        if in_piece < results.length {
            indices[results.indices_at + id.x] = index;
            set_value(results.values_at + id.x, element_at(results.elements_at + id.x / results.k * results.length + in_piece));
        }
    }
}

// order has the index of each element in its line.
@group(0) @binding(1) var<storage> order: array<u32>;

// from_sorted is for elements whose lines are sorted.
@compute @workgroup_size(WIDTH)
fn from_sorted(@builtin(global_invocation_id) id: vec3u) {
    if id.x < results.count {
        let at = id.x / results.k * results.length + id.x % results.k;
        indices[id.x] = order[at];
        set_value(id.x, element_at(at));
    }
}

// with_floats is for elements that no longer exist.
@if(!WIDE) @compute @workgroup_size(WIDTH)
fn with_floats(@builtin(global_invocation_id) id: vec3u) {
    if id.x < results.count {
        let winner = winners[id.x];
        indices[results.indices_at + id.x] = index_of(winner);
        set_value(results.values_at + id.x, float_of(key_of(winner), results.flip, results.nan_key));
    }
}
