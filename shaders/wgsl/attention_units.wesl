// Attention of f16 on matrix units of the shape M by N by K, with sums in f32.
//
// A workgroup brings KEYS keys and values at a time into its memory. Each subgroup has ROWS rows, whose queries and
// sums stay in matrices. Nothing can be done to one row of a matrix, so the scores pass through the subgroup's scratch
// area in workgroup memory to become weights. So must the sums to be rescaled, which is therefore put off: a row keeps
// its anchor until a score passes it by SLACK.

import constants::{COLUMNS, DEPTH, K, LANES, M, N};
import package::attention_job::{ceil_div, load_key, load_query, load_value, piece_of, query_start, row_at, slab_rows,
    store_sums, Work, work_of};
import package::attention_scores::{masks_of, scores_of};
import package::floats::{greatest_of, LOWEST};
import package::variant::WIDTH;

enable f16, subgroup_matrix, subgroup_size_control;

// The branches on a subgroup's number and on its vote are uniform within it.
diagnostic(off, subgroup_uniformity);
diagnostic(off, subgroup_matrix_uniformity);

alias Left = subgroup_matrix_left<f16, K, M>;
alias Right = subgroup_matrix_right<f16, N, K>;
alias Result = subgroup_matrix_result<f32, N, M>;

// Weights stay below 256, which an f16 holds as accurately as it does 1.
const SLACK = 5.5;

const KEYS = 32u;
const ROWS = M;
const SUBGROUPS = WIDTH / LANES;
// A row has so many invocations, each with OWN_QUADS of its scores.
const ROW_LANES = LANES / ROWS;
const OWN_QUADS = KEYS / 4u / ROW_LANES;
// Queries and sums cross the scratch area SIDE columns at a time.
const SIDE = 32u;

// Workgroup memory is in pieces of 8 f16 or 4 f32. An odd pitch puts neighbouring lines in different banks.
const KEY_PITCH = DEPTH / 8u + 1u;
const VALUE_PITCH = COLUMNS / 8u + 1u;
const SCRATCH_PITCH = max(KEYS, SIDE) / 4u + 1u;

var<workgroup> keys: array<vec4u, KEYS * KEY_PITCH>;
var<workgroup> values: array<vec4u, KEYS * VALUE_PITCH>;
var<workgroup> scratch: array<vec4u, SUBGROUPS * ROWS * SCRATCH_PITCH>;

alias Queries = array<Left, DEPTH / K>;
alias Sums = array<Result, COLUMNS / N>;

const KEY_PIECES = (KEYS * DEPTH / 8u + WIDTH - 1u) / WIDTH;
const VALUE_PIECES = (KEYS * COLUMNS / 8u + WIDTH - 1u) / WIDTH;

// Fetched is an invocation's share of a tile of keys and values.
struct Fetched {
    keys: array<vec4u, KEY_PIECES>,
    values: array<vec4u, VALUE_PIECES>,
}

// piece_at gives the line and the place in it of an invocation's ith piece, in a tile of so many columns.
fn piece_at(i: u32, rank: u32, columns: u32) -> vec2u {
    let piece = i * WIDTH + rank;
    return vec2(piece / (columns / 8u), piece % (columns / 8u));
}

fn fetch(fetched: ptr<function, Fetched>, work: Work, first_key: u32, rank: u32) {
    for (var i = 0u; i < KEY_PIECES; i++) {
        let at = piece_at(i, rank, DEPTH);
        fetched.keys[i] = load_key(work, first_key + at.x, 8u * at.y);
    }
    for (var i = 0u; i < VALUE_PIECES; i++) {
        let at = piece_at(i, rank, COLUMNS);
        fetched.values[i] = load_value(work, first_key + at.x, 8u * at.y);
    }
}

fn store_fetched(fetched: ptr<function, Fetched>, rank: u32) {
    workgroupBarrier();
    for (var i = 0u; i < KEY_PIECES; i++) {
        let at = piece_at(i, rank, DEPTH);
        if at.x < KEYS {
            keys[at.x * KEY_PITCH + at.y] = fetched.keys[i];
        }
    }
    for (var i = 0u; i < VALUE_PIECES; i++) {
        let at = piece_at(i, rank, COLUMNS);
        if at.x < KEYS {
            values[at.x * VALUE_PITCH + at.y] = fetched.values[i];
        }
    }
    workgroupBarrier();
}

// scratch_line gives the start of a line of the scratch area of the subgroup whose rows start at top.
fn scratch_line(top: u32, row: u32) -> u32 {
    return (top + row) * SCRATCH_PITCH;
}

fn load_queries(queries: ptr<function, Queries>, work: Work, top: u32, lane: u32) {
    for (var side = 0u; side < DEPTH / SIDE; side++) {
        for (var i = 0u; i < ROWS * SIDE / 8u / LANES; i++) {
            let row = (i * LANES + lane) / (SIDE / 8u);
            let piece = lane % (SIDE / 8u);
            let start = query_start(work.slab, row_at(work.slab, work.first_row + top + row));
            let column = side * SIDE + 8u * piece;
            scratch[scratch_line(top, row) + piece] = load_query(start, column);
        }
        subgroupBarrier();
        for (var i = 0u; i < SIDE / K; i++) {
            let at = scratch_line(top, 0u) + i * (K / 8u);
            queries[side * (SIDE / K) + i] = subgroupMatrixLoad<Left, row_major>(&scratch, at, SCRATCH_PITCH);
        }
        subgroupBarrier();
    }
}

// result_at gives the place in the scratch area of the ith matrix of scores or of sums.
fn result_at(top: u32, i: u32) -> u32 {
    return scratch_line(top, 0u) + i * (N / 4u);
}

// multiply_keys leaves the products of queries and keys in the scratch area.
fn multiply_keys(queries: ptr<function, Queries>, top: u32) {
    var products: array<Result, KEYS / N>;
    for (var step = 0u; step < DEPTH / K; step++) {
        for (var n = 0u; n < KEYS / N; n++) {
            let right = subgroupMatrixLoad<Right, col_major>(&keys, n * N * KEY_PITCH + step * (K / 8u), KEY_PITCH);
            products[n] = subgroupMatrixMultiplyAccumulate(queries[step], right, products[n]);
        }
    }
    for (var i = 0u; i < KEYS / N; i++) {
        subgroupMatrixStore<row_major>(&scratch, result_at(top, i), products[i], SCRATCH_PITCH);
    }
    subgroupBarrier();
}

// add_values takes the weights from the scratch area.
fn add_values(sums: ptr<function, Sums>, top: u32) {
    subgroupBarrier();
    for (var step = 0u; step < KEYS / K; step++) {
        let weights = subgroupMatrixLoad<Left, row_major>(&scratch, scratch_line(top, 0u) + step * (K / 8u), SCRATCH_PITCH);
        for (var n = 0u; n < COLUMNS / N; n++) {
            let right = subgroupMatrixLoad<Right, row_major>(&values, step * K * VALUE_PITCH + n * (N / 8u), VALUE_PITCH);
            sums[n] = subgroupMatrixMultiplyAccumulate(weights, right, sums[n]);
        }
    }
}

// Loops that index the sums are written out where they are used, as only then are they sure to be unrolled.
const SIDE_SUMS = SIDE / N;

fn shrink_sums(sums: ptr<function, Sums>, top: u32, lane: u32, factor: f32) {
    for (var side = 0u; side < COLUMNS / SIDE; side++) {
        subgroupBarrier();
        for (var i = 0u; i < SIDE_SUMS; i++) {
            subgroupMatrixStore<row_major>(&scratch, result_at(top, i), sums[side * SIDE_SUMS + i], SCRATCH_PITCH);
        }
        subgroupBarrier();
        for (var i = 0u; i < SIDE / 4u / ROW_LANES; i++) {
            let at = scratch_line(top, lane % ROWS) + i * ROW_LANES + lane / ROWS;
            scratch[at] = bitcast<vec4u>(bitcast<vec4f>(scratch[at]) * factor);
        }
        subgroupBarrier();
        for (var i = 0u; i < SIDE_SUMS; i++) {
            sums[side * SIDE_SUMS + i] = subgroupMatrixLoad<Result, row_major>(&scratch, result_at(top, i), SCRATCH_PITCH);
        }
    }
}

// fold_row folds over the invocations of a row, which lie ROWS apart.
fn fold_row(value: f32, greatest: bool) -> f32 {
    var folded = value;
    for (var distance = ROWS; distance < LANES; distance *= 2u) {
        let other = subgroupShuffleXor(folded, distance);
        if greatest {
            folded = max(folded, other);
        } else {
            folded += other;
        }
    }
    return folded;
}

@compute @workgroup_size(WIDTH) @subgroup_size(LANES)
fn attend(@builtin(workgroup_id) group: vec3u, @builtin(subgroup_id) subgroup: u32, @builtin(subgroup_invocation_id) own_lane: u32) {
    // The bounds always hold, and spare the compiler's own checks.
    let lane = min(own_lane, LANES - 1u);
    let rank = min(subgroup, SUBGROUPS - 1u) * LANES + lane;
    let top = min(subgroup, SUBGROUPS - 1u) * ROWS;
    let work = work_of(group.x, SUBGROUPS * ROWS, KEYS, COLUMNS);
    let masks = masks_of(work, row_at(work.slab, work.first_row + top + lane % ROWS));
    let line = scratch_line(top, lane % ROWS);
    let first_quad = lane / ROWS * OWN_QUADS;
    // With few queries, most subgroups only fetch.
    let has_rows = work.first_row + top < slab_rows();

    var fetched: Fetched;
    @if(AHEAD) fetch(&fetched, work, work.first_key, rank);
    var queries: Queries;
    load_queries(&queries, work, top, lane);
    var sums: Sums;
    var anchor = LOWEST;
    var total = 0.0;
    let tiles = ceil_div(work.end_key - work.first_key, KEYS);
    for (var tile = 0u; tile < tiles; tile++) {
        let first_key = work.first_key + tile * KEYS;
        @if(!AHEAD) fetch(&fetched, work, first_key, rank);
        store_fetched(&fetched, rank);
        // If there are registers for it, the next tile arrives while this one is multiplied.
        @if(AHEAD) if tile + 1u < tiles {
            fetch(&fetched, work, first_key + KEYS, rank);
        }
        if has_rows {
            multiply_keys(&queries, top);
            var scores: array<vec4f, OWN_QUADS>;
            var greatest = anchor;
            for (var i = 0u; i < OWN_QUADS; i++) {
                scores[i] = scores_of(bitcast<vec4f>(scratch[line + first_quad + i]), masks, first_key + 4u * (first_quad + i));
                greatest = max(greatest, greatest_of(scores[i]));
            }
            greatest = fold_row(greatest, true);
            if tile == 0u {
                anchor = greatest;
            } else if subgroupAny(greatest - anchor > SLACK) {
                let shrink = exp(anchor - greatest);
                shrink_sums(&sums, top, lane, shrink);
                total *= shrink;
                anchor = greatest;
            }
            subgroupBarrier();
            for (var i = 0u; i < OWN_QUADS / 2u; i++) {
                let low = exp(scores[2u * i] - anchor);
                let high = exp(scores[2u * i + 1u] - anchor);
                total += dot(low + high, vec4(1.0));
                scratch[line + first_quad / 2u + i] = piece_of(vec4h(low), vec4h(high));
            }
            add_values(&sums, top);
        }
    }

    // Neighbouring invocations write neighbouring quads of a row.
    total = fold_row(total, false);
    for (var side = 0u; side < COLUMNS / SIDE; side++) {
        subgroupBarrier();
        for (var i = 0u; i < SIDE_SUMS; i++) {
            subgroupMatrixStore<row_major>(&scratch, result_at(top, i), sums[side * SIDE_SUMS + i], SCRATCH_PITCH);
        }
        subgroupBarrier();
        for (var i = 0u; i < ROWS * SIDE / 4u / LANES; i++) {
            let row = (i * LANES + lane) / (SIDE / 4u);
            let quad = (i * LANES + lane) % (SIDE / 4u);
            let sum = bitcast<vec4f>(scratch[scratch_line(top, row) + quad]);
            store_sums(work, top + row, side * SIDE + 4u * quad, sum, subgroupShuffle(anchor, row), subgroupShuffle(total, row));
        }
    }
}
