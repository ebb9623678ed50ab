// Merges the few sorted runs of each row at once. An element's place is the number of those that go before it, which a
// binary search of each other run finds.

import package::order::{Bits, key_equal, key_less, sort_key};
import package::sort_exchange::Value;
import package::variant::WIDTH;

struct Job {
    // flip is all ones for descending order.
    flip: u32,
    length: u32,
    row_length: u32,
    // run_length is that of all but the last run of a row.
    run_length: u32,
}

var<push_constant> job: Job;
@group(0) @binding(0) var<storage> run_keys: array<Bits>;
@group(0) @binding(1) var<storage, read_write> keys: array<Bits>;
@group(0) @binding(2) var<storage> run_values: array<Value>;
@group(0) @binding(3) var<storage, read_write> values: array<Value>;

// Searching several runs side by side hides the time that each load takes.
const TOGETHER = 4u;

fn sort_key_at(at: u32) -> Bits {
    return sort_key(run_keys[min(at, arrayLength(&run_keys) - 1u)]) ^ Bits(job.flip);
}

// going_before counts the elements of TOGETHER runs that go before the one at own. None of them is its own run.
fn going_before(own: u32, starts: vec4u, lengths: vec4u) -> u32 {
    let key = sort_key_at(own);
    var counts = vec4(0u);
    for (var step = 1u << firstLeadingBit(job.run_length); step > 0u; step >>= 1u) {
        for (var i = 0u; i < TOGETHER; i++) {
            let other = sort_key_at(starts[i] + min(counts[i] + step, lengths[i]) - 1u);
            let is_before = key_less(other, key) | (key_equal(other, key) & (starts[i] < own));
            counts[i] += select(0u, step, is_before & (counts[i] + step <= lengths[i]));
        }
    }
    return counts.x + counts.y + counts.z + counts.w;
}

@compute @workgroup_size(WIDTH)
fn merge_runs(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.length {
        return;
    }
    let in_row = id.x % job.row_length;
    let row_start = id.x - in_row;
    let own_run = in_row / job.run_length;
    let other_runs = (job.row_length - 1u) / job.run_length;
    var place = row_start + in_row % job.run_length;
    for (var first = 0u; first < other_runs; first += TOGETHER) {
        let others = first + vec4(0u, 1u, 2u, 3u);
        let starts = min((others + vec4u(others >= vec4(own_run))) * job.run_length, vec4(job.row_length));
        place += going_before(id.x, row_start + starts, min(job.row_length - starts, vec4(job.run_length)));
    }
    keys[place] = run_keys[id.x];
    @if(VALUES) values[place] = run_values[id.x];
}
