// Moves rows by their indices. An invocation takes one Unit, of which a row has a whole number; gather_bytes is for
// rows that are not whole words.

import package::variant::WIDTH;

@if(QUADS) alias Unit = vec4u;
@else alias Unit = u32;

struct Job {
    // length counts the units or the bytes that move, and row_length those of a row.
    length: u32,
    row_length: u32,
    // rows counts those that an index may name.
    rows: u32,
}

var<push_constant> job: Job;
@group(0) @binding(0) var<storage> indices: array<u32>;
@group(0) @binding(1) var<storage> src: array<Unit>;
@group(0) @binding(2) var<storage, read_write> dst: array<Unit>;

@compute @workgroup_size(WIDTH)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.length {
        return;
    }
    let row = id.x / job.row_length;
    let index = indices[row];
    if index < job.rows {
        dst[id.x] = src[index * job.row_length + id.x % job.row_length];
    } else {
        trap("indices[address] is past the last row of src", row);
    }
}

// gather_bytes puts one word together. With CLAIMED, indices holds the claims of scatter.wesl on the rows of dst.
@if(!QUADS) @compute @workgroup_size(WIDTH)
fn gather_bytes(@builtin(global_invocation_id) id: vec3u) {
    let first = id.x * 4u;
    if first >= job.length {
        return;
    }
    var word = 0u;
    var moved = 0u;
    for (var i = 0u; i < min(job.length - first, 4u); i++) {
        let row = (first + i) / job.row_length;
        @if(CLAIMED) let index = indices[row] - 1u;
        @else let index = indices[row];
        if index < job.rows {
            let at = index * job.row_length + (first + i) % job.row_length;
            word |= ((src[at / 4u] >> (at % 4u * 8u)) & 0xffu) << (i * 8u);
            moved |= 0xffu << (i * 8u);
        } else {
            @if(!CLAIMED) trap("indices[address] is past the last row of src", row);
        }
    }
    if moved == 0xffffffffu {
        dst[id.x] = word;
    } else if moved != 0u {
        dst[id.x] = (dst[id.x] & ~moved) | word;
    }
}
