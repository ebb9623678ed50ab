// Normalises each row of a matrix, as summary.wesl says. An invocation holds HELD quads.
//
// A row that fits a band of invocations is read once. A longer one is cut into tiles of a whole workgroup, and takes two
// dispatches: MEASURE leaves the summaries of its parts, and FINISH merges them and writes the results.

import constants::{HELD, SQUAD};
import package::bands::{fold, Invocation, rank_of};
import package::element::{narrow, narrow_quad, Stored, StoredQuad, widen_quad};
import package::floats::{from_words, greatest_of};
import package::summary::{Affine, affine_of, anchor_of, band_merged, BY_GREATEST, merged, NO_ELEMENT, Summary, terms_of};
import package::variant::{Quad, T, WIDTH};

@if(SHUFFLES) enable subgroup_size_control;

struct Job {
    rows: u32,
    cols: u32,
    // A band has 1 << band_bits invocations.
    band_bits: u32,
    // Each row has so many tiles, and so many parts. A part takes tiles_in_part of them.
    tiles: u32,
    parts: u32,
    tiles_in_part: u32,
    epsilon_low: u32,
    epsilon_high: u32,
}

const TILE = WIDTH * HELD * 4u;

// With PACKED, cols is a multiple of 4, and a quad is one access. Without, its elements lie a band apart.
@if(PACKED) {
    alias Unit = StoredQuad;
    const UNIT = 4u;
} @else {
    alias Unit = Stored;
    const UNIT = 1u;
}

var<push_constant> job: Job;
@group(0) @binding(0) var<storage, read_write> src: array<Unit>;
@group(0) @binding(1) var<storage, read_write> dst: array<Unit>;
@group(0) @binding(2) var<storage, read_write> gain: array<Unit>;
@group(0) @binding(3) var<storage, read_write> bias: array<Unit>;
@group(0) @binding(4) var<storage, read_write> summaries: array<Summary>;

// Share is an invocation's part of a tile. It counts in units.
struct Share {
    row_start: u32,
    first: u32,
    step: u32,
    // last is the row's last unit. Reading that in place of those past it needs no branch, so loads overlap.
    last: u32,
}

fn share_at(row: u32, tile: u32, lane: u32) -> Share {
    let units = job.cols / UNIT;
    return Share(row * units, tile * (TILE / UNIT) + lane, 1u << job.band_bits, units - 1u);
}

fn units_of(share: Share, quad: u32) -> vec4u {
    @if(PACKED) return vec4(share.first + quad * share.step);
    @else return share.first + (quad * 4u + vec4(0u, 1u, 2u, 3u)) * share.step;
}

fn is_inside(share: Share, quad: u32) -> vec4<bool> {
    return units_of(share, quad) <= vec4(share.last);
}

fn load(data: ptr<storage, array<Unit>, read_write>, start: u32, share: Share, quad: u32) -> Quad {
    let at = min(start + units_of(share, quad), vec4(min(start + share.last, arrayLength(data) - 1u)));
    @if(PACKED) return widen_quad(data[at.x]);
    @else return widen_quad(StoredQuad(data[at.x], data[at.y], data[at.z], data[at.w]));
}

@if(STAGED) {
    var<workgroup> staged: array<T, TILE>;

    // Bands of a few invocations would write far apart, so their workgroup writes all its rows together.
    fn is_staged() -> bool {
        return job.band_bits < 3u;
    }

    fn write_staged(start: u32, length: u32, rank: u32) {
        workgroupBarrier();
        for (var i = 0u; i < 4u * HELD; i++) {
            if i * WIDTH + rank < length {
                write(start + i * WIDTH + rank, narrow(staged[(start + i * WIDTH + rank) % TILE]));
            }
        }
    }
}

fn write(at: u32, unit: Unit) {
    @if(IN_PLACE) src[at] = unit;
    @else dst[at] = unit;
}

// A loop over a vector's components would put it in slow memory on NVIDIA.
fn store(share: Share, quad: u32, values: Quad) {
    let at = share.row_start + units_of(share, quad);
    let inside = is_inside(share, quad);
    @if(STAGED) if is_staged() {
        if inside.x { staged[at.x % TILE] = values.x; }
        if inside.y { staged[at.y % TILE] = values.y; }
        if inside.z { staged[at.z % TILE] = values.z; }
        if inside.w { staged[at.w % TILE] = values.w; }
        return;
    }
    let stored = narrow_quad(values);
    @if(PACKED) if inside.x { write(at.x, stored); }
    @else {
        if inside.x { write(at.x, stored.x); }
        if inside.y { write(at.y, stored.y); }
        if inside.z { write(at.z, stored.z); }
        if inside.w { write(at.w, stored.w); }
    }
}

alias Held = array<Quad, HELD>;

fn load_all(held: ptr<function, Held>, share: Share) {
    for (var i = 0u; i < HELD; i++) {
        held[i] = load(&src, share.row_start, share, i);
    }
}

// summarize also turns the held elements into terms.
fn summarize(held: ptr<function, Held>, share: Share) -> Summary {
    var folded = Quad(NO_ELEMENT);
    for (var i = 0u; i < HELD; i++) {
        let own = select(Quad(NO_ELEMENT), held[i], is_inside(share, i));
        folded = fold(folded, own, BY_GREATEST);
    }
    let count = T(min(((share.last + share.step - share.first) >> job.band_bits) * UNIT, 4u * HELD));
    @if(SOFTMAX) let anchor = anchor_of(greatest_of(folded), count);
    @else let anchor = anchor_of(dot(folded, Quad(1)), count);
    var sums = Quad();
    var squares = Quad();
    for (var i = 0u; i < HELD; i++) {
        held[i] = select(Quad(), terms_of(held[i], anchor), is_inside(share, i));
        sums += held[i];
        squares += held[i] * held[i];
    }
    return Summary(anchor, count, dot(sums, Quad(1)), dot(squares, Quad(1)));
}

fn store_all(terms: ptr<function, Held>, share: Share, affine: Affine, is_wanted: bool) {
    // Others may have read this invocation's elements in place of those past the end.
    @if(IN_PLACE) storageBarrier();
    if !is_wanted {
        return;
    }
    for (var i = 0u; i < HELD; i++) {
        var results = (terms[i] + affine.offset) * affine.factor;
        // The branch keeps the loads of all gains and biases from taking registers at once.
        @if(GAIN || BIAS) if is_inside(share, i).x {
            @if(GAIN) results *= load(&gain, 0u, share, i);
            @if(BIAS) results += load(&bias, 0u, share, i);
        }
        store(share, i, results);
    }
}

fn epsilon() -> T {
    return from_words(job.epsilon_low, job.epsilon_high);
}

@if(MEASURE) fn run(group: u32, rank: u32) {
    let first = group % job.parts * job.tiles_in_part;
    var part = Summary(NO_ELEMENT, T(), T(), T());
    for (var tile = first; tile < min(first + job.tiles_in_part, job.tiles); tile++) {
        let share = share_at(group / job.parts, tile, rank);
        var held: Held;
        load_all(&held, share);
        part = merged(part, summarize(&held, share));
    }
    part = band_merged(rank, WIDTH, part, T(min(job.cols - first * TILE, job.tiles_in_part * TILE)));
    if rank == 0u {
        summaries[group] = part;
    }
}

@elif(FINISH) fn run(group: u32, rank: u32) {
    let row = group / job.tiles;
    let share = share_at(row, group % job.tiles, rank);
    var held: Held;
    load_all(&held, share);
    var part = Summary(NO_ELEMENT, T(), T(), T());
    // The bound always holds, and shows the compiler that the loop ends.
    for (var i = rank; i < min(job.parts, 1u << 16u); i += WIDTH) {
        part = merged(part, summaries[row * job.parts + i]);
    }
    let whole = band_merged(rank, WIDTH, part, T(job.cols));
    for (var i = 0u; i < HELD; i++) {
        held[i] = terms_of(held[i], whole.anchor);
    }
    store_all(&held, share, affine_of(whole, whole.anchor, epsilon()), true);
}

@else fn run(group: u32, rank: u32) {
    let band = 1u << job.band_bits;
    let rows = WIDTH >> job.band_bits;
    let row = group * rows + (rank >> job.band_bits);
    let share = share_at(min(row, job.rows - 1u), 0u, rank & (band - 1u));
    var held: Held;
    load_all(&held, share);
    let part = summarize(&held, share);
    let whole = band_merged(rank, band, part, T(job.cols));
    store_all(&held, share, affine_of(whole, part.anchor, epsilon()), row < job.rows);
    @if(STAGED) if is_staged() {
        write_staged(group * rows * job.cols, min(rows, job.rows - group * rows) * job.cols, rank);
    }
}

@if(SHUFFLES) @compute @workgroup_size(WIDTH) @subgroup_size(SQUAD)
fn normalize_rows(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    run(group.x, rank_of(invocation));
}

@else @compute @workgroup_size(WIDTH)
fn normalize_rows(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    run(group.x, rank_of(invocation));
}
