// Folds the values of runs, or with ONES counts them. The notes mark the first element of each run.
//
// Each invocation takes a stretch, and sets the result of each run that begins there to the part that it sees. What comes
// before the first of those is the stretch's lead, which accumulate.wesl then folds into the earlier run's result.
// For that, the number of that run takes the place of the stretch's note. For the first stretch it is all ones.

import package::folding::{combine, Element, Folded, from_folded, to_folded};
import package::notes::{is_marked, kept_before, notes, STRETCH, TILE};
import package::variant::WIDTH;

struct Job {
    length: u32,
    counts_at: u32,
    capacity: u32,
}

var<push_constant> job: Job;
@group(0) @binding(1) var<storage, read_write> results: array<Element>;
@group(0) @binding(2) var<storage, read_write> leads: array<Element>;
@if(!ONES) @group(0) @binding(3) var<storage> values: array<Element>;

// staged holds the results of the runs that begin in a workgroup's tile, so that neighbours write neighbouring elements.
var<workgroup> staged: array<Element, TILE>;

@compute @workgroup_size(WIDTH)
fn fold_stretches(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let stretch = group.x * WIDTH + local;
    let first = stretch * STRETCH;
    let tile_start = notes[job.counts_at + group.x];
    let tile_end = min(notes[job.counts_at + group.x + 1u], job.capacity);
    if first < job.length {
        let note = notes[stretch];
        // Going backwards, a run is whole at its first element, and the lead is what is left.
        var run = kept_before(note, STRETCH) - 1u;
        var folded = Folded();
        for (var left = STRETCH; left > 0u; left--) {
            let at = first + left - 1u;
            @if(ONES) let value = 1u;
            @else let value = to_folded(values[min(at, job.length - 1u)]);
            folded = combine(select(Folded(), value, at < job.length), folded);
            if is_marked(note, left - 1u) {
                staged[run % TILE] = from_folded(folded);
                run--;
                folded = Folded();
            }
        }
        leads[stretch] = from_folded(folded);
        notes[stretch] = tile_start + run;
    }
    workgroupBarrier();
    for (var i = local; i < min(tile_end - min(tile_start, tile_end), TILE); i += WIDTH) {
        results[tile_start + i] = staged[i];
    }
}
