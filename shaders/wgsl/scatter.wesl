// Moves the rows of src to the rows of dst that indices names. Of several for one row the last wins, as in a loop:
// claim finds it, and then scatter moves only the winners.

import package::gather::{dst, indices, job, src};
import package::variant::{T, WIDTH};

// claims has, for each row of dst, 1 more than the last row of src that goes there, or else 0.
@if(CLAIMING) @group(0) @binding(3) var<storage, read_write> claims: array<atomic<u32>>;
@else @group(0) @binding(3) var<storage> claims: array<u32>;

// is_valid traps unless an index names a row.
fn is_valid(index: u32, row: u32) -> bool {
    if index >= job.rows {
        trap("indices[address] is past the last row of dst", row);
    }
    return index < job.rows;
}

@if(CLAIMING) @compute @workgroup_size(WIDTH)
fn claim(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.length && is_valid(indices[id.x], id.x) {
        atomicMax(&claims[indices[id.x]], id.x + 1u);
    }
}

@if(!CLAIMING) @compute @workgroup_size(WIDTH)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.length {
        return;
    }
    let row = id.x / job.row_length;
    let index = indices[row];
    if index < job.rows && claims[index] == row + 1u {
        dst[index * job.row_length + id.x % job.row_length] = src[id.x];
    }
}

@if(ATOMIC) {
    @group(0) @binding(2) var<storage, read_write> results: array<atomic<T>>;

    // scatter_atomically folds 32-bit integers, whose order makes no difference.
    @compute @workgroup_size(WIDTH)
    fn scatter_atomically(@builtin(global_invocation_id) id: vec3u) {
        let row = id.x / job.row_length;
        if id.x < job.length && is_valid(indices[row], row) {
            let result = &results[indices[row] * job.row_length + id.x % job.row_length];
            @if(SUM) atomicAdd(result, T(src[id.x]));
            @elif(MIN) atomicMin(result, T(src[id.x]));
            @else atomicMax(result, T(src[id.x]));
        }
    }
}
