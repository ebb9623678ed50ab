// Folds the values of runs, or with ONES counts them. Each invocation takes a stretch of STRETCH values, and sets the
// result of each run that begins there to the part that it sees. What comes before the first of those is the stretch's
// lead, which accumulate.wesl then folds into the earlier run's result.

import constants::STRETCH;
import package::folding::{combine, Element, Folded, from_folded, to_folded};
import package::variant::WIDTH;

struct Job {
    length: u32,
    capacity: u32,
}

var<push_constant> job: Job;
// The first half of notes has, for each stretch, the last run that began before it: all ones for the first stretch.
// The second half has a word for each, with a bit for each value that begins a run.
@group(0) @binding(0) var<storage> notes: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<Element>;
@group(0) @binding(2) var<storage, read_write> leads: array<Element>;
@if(!ONES) @group(0) @binding(3) var<storage> values: array<Element>;

@compute @workgroup_size(WIDTH)
fn fold_stretches(@builtin(global_invocation_id) id: vec3u) {
    let stretch = id.x;
    if stretch >= arrayLength(&leads) {
        return;
    }
    let first = stretch * STRETCH;
    let earlier = notes[stretch];
    let heads = notes[arrayLength(&notes) / 2u + stretch];
    // Going backwards, a run is whole at its head, and the lead is what is left.
    var run = earlier + countOneBits(heads);
    var folded = Folded();
    for (var left = min(job.length - first, STRETCH); left > 0u; left--) {
        @if(ONES) folded += 1u;
        @else folded = combine(to_folded(values[first + left - 1u]), folded);
        if ((heads >> (left - 1u)) & 1u) != 0u {
            if run < job.capacity {
                results[run] = from_folded(folded);
            }
            run--;
            folded = Folded();
        }
    }
    leads[stretch] = from_folded(folded);
}
