// Reduces an array of [outer, length, inner] along its middle axis, or each of several parts of that axis.
//
// Each result belongs to `down` invocations, which take its elements in turn and then combine them in workgroup memory.
// Invocations count through `run` neighbouring results first, then through `down`, and then through further runs. So
// neighbours read neighbouring elements, whether inner is large or 1.

import package::axis_values::{from_input, Input, Output, to_output};
import package::folding::{combine, Folded, from_folded, to_folded};
import package::variant::WIDTH;

struct Job {
    // results is outer * parts * inner.
    results: u32,
    length: u32,
    inner: u32,
    parts: u32,
    part_length: u32,
    run: u32,
    down_bits: u32,
    // runs is how many a workgroup has.
    runs: u32,
}

const UNROLL = 8u;

var<push_constant> job: Job;
@group(0) @binding(0) var<storage> src: array<Input>;
@group(0) @binding(1) var<storage, read_write> dst: array<Output>;

var<workgroup> exchanged: array<Folded, WIDTH>;

// The bound always holds, and spares the compiler's own check.
fn load(at: u32) -> Folded {
    return to_folded(from_input(src[min(at, arrayLength(&src) - 1u)]));
}

// fold_strided combines count elements that lie a step apart.
fn fold_strided(start: u32, step: u32, count: u32) -> Folded {
    var folded = Folded();
    var at = start;
    for (var round = 0u; round < count / UNROLL; round++) {
        // These loads overlap, and a float sum of short sums loses less.
        var few = load(at);
        for (var i = 1u; i < UNROLL; i++) {
            few = combine(few, load(at + i * step));
        }
        folded = combine(folded, few);
        at += UNROLL * step;
    }
    for (var done = 0u; done < count % UNROLL; done += 4u) {
        for (var i = 0u; i < 4u; i++) {
            let is_wanted = done + i < count % UNROLL;
            let value = load(at + select(0u, (done + i) * step, is_wanted));
            folded = combine(folded, select(Folded(), value, is_wanted));
        }
    }
    return folded;
}

@compute @workgroup_size(WIDTH)
fn reduce_axis(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let down = 1u << job.down_bits;
    let line = local / job.run;
    let lane = line & (down - 1u);
    let run = line >> job.down_bits;
    let result = (group.x * job.runs + run) * job.run + (local - line * job.run);
    let is_wanted = run < job.runs && result < job.results;

    let slab = result / job.inner;
    var outer = slab;
    if job.parts > 1u {
        outer = slab / job.parts;
    }
    let first = (slab - outer * job.parts) * job.part_length;
    let length = select(0u, min(job.part_length, job.length - first), is_wanted);
    let start = (outer * job.length + first + lane) * job.inner + (result - slab * job.inner);
    var folded = fold_strided(start, down * job.inner, (length + down - 1u - lane) >> job.down_bits);

    for (var half = down / 2u; half > 0u; half >>= 1u) {
        if lane >= half && lane < 2u * half {
            exchanged[local] = folded;
        }
        workgroupBarrier();
        if is_wanted && lane < half {
            folded = combine(folded, exchanged[(local + half * job.run) % WIDTH]);
        }
    }
    if is_wanted && lane == 0u {
        dst[result] = to_output(from_folded(folded));
    }
}
