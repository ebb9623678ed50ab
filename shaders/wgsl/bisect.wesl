// Finds each query's place among sorted elements, by binary search.

import package::order::{Bits, key_less, sort_key};
import package::variant::WIDTH;

struct Job {
    // upper is 1 if elements that equal a query count as before it.
    upper: u32,
}

var<push_constant> job: Job;
@group(0) @binding(0) var<storage, read_write> places: array<u32>;
@group(0) @binding(1) var<storage> sorted: array<Bits>;
@group(0) @binding(2) var<storage> queries: array<Bits>;

@compute @workgroup_size(WIDTH)
fn bisect(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&places) {
        return;
    }
    let query = sort_key(queries[id.x]);
    // The place is from before to before + open.
    var before = 0u;
    for (var open = arrayLength(&sorted); open > 0u; open >>= 1u) {
        let half = (open + 1u) / 2u;
        let key = sort_key(sorted[before + half - 1u]);
        before += select(0u, half, select(key_less(key, query), !key_less(query, key), job.upper != 0u));
    }
    places[id.x] = before;
}
