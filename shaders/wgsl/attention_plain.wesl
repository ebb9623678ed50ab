// Attention without matrix units. For each tile of keys, a workgroup forms its rows' scores, turns them into weights,
// and adds the weighted values to sums in registers. The sums are rescaled as greater scores turn up.
//
// Both products go through workgroup memory, SIDE columns at a time, so a head may have any size.

import constants::{CHUNKS, OWN_ROWS, PITCH, SQUAD};
import package::attention_job::{ceil_div, job, load_key, load_query, load_value, query_start, row_at, slab_rows,
    store_sums, work_of};
import package::attention_scores::{Masks, masks_of, scores_of};
import package::bands::{band_fold, Invocation, rank_of};
import package::element::widen_quad;
import package::floats::{exp_quad, exp_scalar, greatest_of, LOWEST};
import package::variant::{Quad, T, WIDTH};

@if(SHUFFLES) enable subgroup_size_control;

// The invocations stand ACROSS by DOWN. For each of OWN_ROWS rows, one has a quad of scores and CHUNKS quads of sums.
const ACROSS = 8u;
const DOWN = WIDTH / ACROSS;
const SIDE = 4u * ACROSS;

// A line of workgroup memory has ACROSS quads, and lines start PITCH apart.
// left holds queries or weights, and right keys or values. The lines of right are for the keys 0, 4, 8 ..., then for 1, 5,
// 9 ..., and so on, so that neighbouring invocations find their quads of keys in neighbouring lines.
var<workgroup> left: array<Quad, OWN_ROWS * DOWN * PITCH>;
var<workgroup> right: array<Quad, SIDE * PITCH>;

fn key_in_line(line: u32) -> u32 {
    return line % ACROSS * 4u + line / ACROSS;
}

// four_keys gives the same quad of columns for each of a quad of keys.
fn four_keys(keys: u32, columns: u32) -> mat4x4<T> {
    const APART = ACROSS * PITCH;
    let at = keys % ACROSS * PITCH + columns % ACROSS;
    return mat4x4(right[at], right[at + APART], right[at + 2u * APART], right[at + 3u * APART]);
}

// steps_for counts the quads to multiply. An unrolled loop is faster even if it adds zeros, but takes more registers.
fn steps_for(elements: u32) -> u32 {
    @if(ROLLED) return min(ceil_div(elements, 4u), ACROSS);
    @else return ACROSS;
}

alias PerRow = array<T, OWN_ROWS>;

// fold_across folds each row's values over the invocations that share the row.
fn fold_across(rank: u32, values: ptr<function, PerRow>, greatest: bool) {
    const N = OWN_ROWS;
    for (var i = 0u; i < N; i += 4u) {
        let own = Quad(values[i], values[(i + 1u) % N], values[(i + 2u) % N], values[(i + 3u) % N]);
        let folded = band_fold(rank, ACROSS, own, greatest);
        values[i] = folded.x;
        values[(i + 1u) % N] = select(folded.x, folded.y, N > 1u);
        if N > 2u {
            values[(i + 2u) % N] = folded.z;
            values[(i + 3u) % N] = folded.w;
        }
    }
}

fn run(group: u32, rank: u32) {
    let work = work_of(group, OWN_ROWS * DOWN, SIDE, CHUNKS * SIDE);
    let x = rank % ACROSS;
    let y = rank / ACROSS;
    // With few queries, most invocations only fetch.
    let has_rows = OWN_ROWS > 1u || work.first_row + y < slab_rows();

    var starts: array<u32, OWN_ROWS>;
    var masks: array<Masks, OWN_ROWS>;
    var anchors: PerRow;
    var totals: PerRow;
    var sums: array<Quad, CHUNKS * OWN_ROWS>;
    for (var i = 0u; i < OWN_ROWS; i++) {
        let row = row_at(work.slab, work.first_row + i * DOWN + y);
        starts[i] = query_start(work.slab, row);
        masks[i] = masks_of(work, row);
        anchors[i] = LOWEST;
    }

    for (var tile = 0u; tile < ceil_div(work.end_key - work.first_key, SIDE); tile++) {
        let first_key = work.first_key + tile * SIDE;
        var scores: array<Quad, OWN_ROWS>;
        for (var chunk = 0u; chunk < ceil_div(job.size, SIDE); chunk++) {
            let column = chunk * SIDE + 4u * x;
            workgroupBarrier();
            for (var i = 0u; i < OWN_ROWS; i++) {
                left[(i * DOWN + y) * PITCH + x] = widen_quad(load_query(starts[i], column));
            }
            for (var i = 0u; i < SIDE / DOWN; i++) {
                right[(i * DOWN + y) * PITCH + x] = widen_quad(load_key(work, first_key + key_in_line(i * DOWN + y), column));
            }
            workgroupBarrier();
            if has_rows {
                for (var step = 0u; step < steps_for(job.size - chunk * SIDE); step++) {
                    let keys = transpose(four_keys(x, step));
                    for (var i = 0u; i < OWN_ROWS; i++) {
                        scores[i] = plus_product(scores[i], keys, left[(i * DOWN + y) * PITCH + step]);
                    }
                }
            }
        }

        var greatest: PerRow;
        for (var i = 0u; i < OWN_ROWS; i++) {
            scores[i] = scores_of(scores[i], masks[i], first_key + 4u * x);
            greatest[i] = max(anchors[i], greatest_of(scores[i]));
        }
        fold_across(rank, &greatest, true);
        workgroupBarrier();
        for (var i = 0u; i < OWN_ROWS; i++) {
            let weights = exp_quad(scores[i] - greatest[i]);
            let shrink = exp_scalar(anchors[i] - greatest[i]);
            left[(i * DOWN + y) * PITCH + x] = weights;
            anchors[i] = greatest[i];
            totals[i] = totals[i] * shrink + dot(weights, Quad(1));
            for (var chunk = 0u; chunk < CHUNKS; chunk++) {
                sums[chunk * OWN_ROWS + i] *= shrink;
            }
        }

        // Each chunk's sums take their turn at the front, so that the loop need not be unrolled to keep them in registers.
        for (var chunk = 0u; chunk < CHUNKS; chunk++) {
            if chunk > 0u {
                workgroupBarrier();
            }
            for (var i = 0u; i < SIDE / DOWN; i++) {
                right[(i * DOWN + y) * PITCH + x] = widen_quad(load_value(work, first_key + key_in_line(i * DOWN + y), chunk * SIDE + 4u * x));
            }
            workgroupBarrier();
            if has_rows {
                for (var step = 0u; step < steps_for(work.end_key - first_key); step++) {
                    let values = four_keys(step, x);
                    for (var i = 0u; i < OWN_ROWS; i++) {
                        sums[i] = plus_product(sums[i], values, left[(i * DOWN + y) * PITCH + step]);
                    }
                }
            }
            for (var i = 0u; i < OWN_ROWS; i++) {
                let done = sums[i];
                for (var next = 1u; next < CHUNKS; next++) {
                    sums[(next - 1u) * OWN_ROWS + i] = sums[next * OWN_ROWS + i];
                }
                sums[(CHUNKS - 1u) * OWN_ROWS + i] = done;
            }
        }
    }

    fold_across(rank, &totals, false);
    for (var i = 0u; i < OWN_ROWS; i++) {
        for (var chunk = 0u; chunk < CHUNKS; chunk++) {
            store_sums(work, i * DOWN + y, chunk * SIDE + 4u * x, sums[chunk * OWN_ROWS + i], anchors[i], totals[i]);
        }
    }
}

fn plus_product(sum: Quad, m: mat4x4<T>, factors: Quad) -> Quad {
    return sum + m[0] * factors.x + m[1] * factors.y + m[2] * factors.z + m[3] * factors.w;
}

@if(SHUFFLES) @compute @workgroup_size(WIDTH) @subgroup_size(SQUAD)
fn attend(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    run(group.x, rank_of(invocation));
}

@else @compute @workgroup_size(WIDTH)
fn attend(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    run(group.x, rank_of(invocation));
}
