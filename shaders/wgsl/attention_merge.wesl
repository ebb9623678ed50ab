// Joins what the workgroups of a SPLIT attention left. A band of invocations makes each quad of the output.

import constants::{BAND, SQUAD};
import package::attention_job::{ceil_div, job, partial_start, partials, slab_at, slab_rows, store_result};
import package::bands::{band_fold, Invocation, rank_of};
import package::floats::{exp_scalar, LOWEST};
import package::variant::{Quad, T, WIDTH};

@if(SHUFFLES) enable subgroup_size_control;

fn run(group: u32, rank: u32) {
    let quads = ceil_div(job.value_size, 4u);
    let results = job.batches * job.key_heads * slab_rows() * quads;
    let wanted = group * (WIDTH / BAND) + rank / BAND;
    let result = min(wanted, results - 1u);
    let slab = slab_at(result / quads / slab_rows());
    let row = result / quads % slab_rows();
    let quad = result % quads;
    // The bound always holds, and shows the compiler that the loops end.
    let splits = min(job.splits, 1u << 30u);

    var anchor = LOWEST;
    for (var split = rank % BAND; split < splits; split += BAND) {
        anchor = max(anchor, partials[partial_start(slab, row, split)].x);
    }
    anchor = band_fold(rank, BAND, Quad(anchor), true).x;
    var sum = Quad();
    var total = T();
    for (var split = rank % BAND; split < splits; split += BAND) {
        let start = partial_start(slab, row, split);
        let shrink = exp_scalar(partials[start].x - anchor);
        total += partials[start].y * shrink;
        sum += partials[start + 1u + quad] * shrink;
    }
    sum = band_fold(rank, BAND, sum, false);
    total = band_fold(rank, BAND, Quad(total), false).x;
    if rank % BAND == 0u && wanted < results {
        store_result(slab, row, 4u * quad, sum, total);
    }
}

@if(SHUFFLES) @compute @workgroup_size(WIDTH) @subgroup_size(SQUAD)
fn merge_attention(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    run(group.x, rank_of(invocation));
}

@else @compute @workgroup_size(WIDTH)
fn merge_attention(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    run(group.x, rank_of(invocation));
}
