// Adds up the raw sums of a product's splits, always in the same order, and makes c of them.

import package::product_job::{covering, job, origin};
import package::product_result::put;
import package::variant::{Quad, WIDTH};

// sums holds, for each product and in it for each split, the rows padded to whole quads.
@group(0) @binding(0) var<storage> sums: array<Quad>;

// RUN is how many loads are under way together.
const RUN = 8u;

@compute @workgroup_size(WIDTH)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let across = covering(job.cols, 4u);
    let layer = job.rows * across;
    let batch = id.x / layer;
    if batch >= job.batches {
        return;
    }
    let quad = id.x % layer;
    let first = batch * job.splits * layer + quad;
    var sum = Quad();
    for (var run = 0u; run < job.splits / RUN; run++) {
        for (var i = 0u; i < RUN; i++) {
            sum += sums[first + (run * RUN + i) * layer];
        }
    }
    for (var split = job.splits / RUN * RUN; split < job.splits; split++) {
        sum += sums[first + split * layer];
    }
    put(origin(job.c, batch), quad / across, quad % across * 4u, sum);
}
