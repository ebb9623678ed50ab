// What the kernels of attention share: the arguments, the division of the work, the loads and the stores.
//
// A slab is one head of keys and values in one batch. Its rows are the queries of all the heads that use it, query by
// query, so that one read of a key serves them all. A workgroup takes a tile of rows and a slice of the values' columns.
// With SPLIT it takes only some of the keys, and leaves partial results for attention_merge.wesl.
//
// A key's weight is exp(score - anchor). A row's anchor is its greatest score so far, or near it, so no weight overflows.

import package::element::{narrow_quad, Stored, StoredQuad, widen_quad};
import package::floats::reciprocal_or_zero;
import package::variant::{Quad, T};

// Place says where a batch of matrices lies. Unless RAGGED, each line is whole, aligned pieces.
struct Place {
    offset: u32,
    line: u32,
    column: u32,
    batch: u32,
    head: u32,
}

struct Job {
    batches: u32,
    key_heads: u32,
    // So many heads of queries use each head of keys.
    heads_per_key: u32,
    queries: u32,
    keys: u32,
    size: u32,
    value_size: u32,
    splits: u32,
    scale_low: u32,
    scale_high: u32,
    // These have a bit for each axis that a mask has in full, from the keys (1) to the batches (8).
    bias_axes: u32,
    keep_axes: u32,
    out: Place,
    q: Place,
    k: Place,
    v: Place,
}

// A Piece is the PIECE elements that one load gives.
@if(UNITS) {
    alias Piece = vec4u;
    const PIECE = 8u;

    fn piece_of(low: StoredQuad, high: StoredQuad) -> Piece {
        return vec4(bitcast<vec2u>(low), bitcast<vec2u>(high));
    }
} @else {
    alias Piece = StoredQuad;
    const PIECE = 4u;
}

@if(RAGGED) {
    alias Input = array<Stored>;
    alias Output = array<Stored>;
} @else {
    alias Input = array<Piece>;
    alias Output = array<StoredQuad>;
}

var<push_constant> job: Job;
@group(0) @binding(0) var<storage> q: Input;
@group(0) @binding(1) var<storage> k: Input;
@group(0) @binding(2) var<storage> v: Input;
@group(0) @binding(3) var<storage, read_write> out: Output;
// For each row and split, a quad with its anchor and its total weight, and then those of its weighted sum.
@group(0) @binding(4) var<storage, read_write> partials: array<Quad>;
@group(0) @binding(7) var<storage> lengths: array<u32>;

fn ceil_div(a: u32, b: u32) -> u32 {
    return (a + b - 1u) / b;
}

fn slab_rows() -> u32 {
    return job.queries * job.heads_per_key;
}

struct Slab {
    index: u32,
    batch: u32,
    key_head: u32,
}

fn slab_at(index: u32) -> Slab {
    let batch = index / job.key_heads;
    return Slab(index, batch, index - batch * job.key_heads);
}

struct Row {
    query: u32,
    head: u32,
}

// row_at gives the last row in place of those past it.
fn row_at(slab: Slab, index: u32) -> Row {
    let row = min(index, slab_rows() - 1u);
    if job.heads_per_key == 1u {
        return Row(row, slab.key_head);
    }
    let query = row / job.heads_per_key;
    return Row(query, slab.key_head * job.heads_per_key + row - query * job.heads_per_key);
}

// Work is a workgroup's share.
struct Work {
    slab: Slab,
    first_row: u32,
    first_column: u32,
    split: u32,
    // length counts the batch's keys, of which the workgroup takes [first_key, end_key).
    length: u32,
    first_key: u32,
    end_key: u32,
}

fn work_of(group: u32, tile_rows: u32, tile_keys: u32, slice_columns: u32) -> Work {
    var work: Work;
    var rest = group;
    @if(SPLIT) {
        work.split = rest % job.splits;
        rest /= job.splits;
    }
    if job.value_size > slice_columns {
        work.first_column = rest % ceil_div(job.value_size, slice_columns) * slice_columns;
        rest /= ceil_div(job.value_size, slice_columns);
    }
    // Under a causal mask the last tiles take longest, so they start first.
    let tiles = ceil_div(slab_rows(), tile_rows);
    work.slab = slab_at(rest / tiles);
    work.first_row = ((work.slab.index + 1u) * tiles - 1u - rest) * tile_rows;
    work.length = job.keys;
    @if(LENGTHS) {
        let length = lengths[work.slab.batch];
        if length > job.keys {
            trap("a length is greater than Keys", work.slab.batch);
        }
        work.length = min(length, job.keys);
    }
    work.end_key = keys_seen(work, row_at(work.slab, work.first_row + tile_rows - 1u));
    @if(SPLIT) {
        let share = ceil_div(work.end_key, job.splits * tile_keys) * tile_keys;
        work.first_key = min(work.split * share, work.end_key);
        work.end_key = min(work.first_key + share, work.end_key);
    }
    return work;
}

// keys_seen counts the keys from the first that a row may attend to.
fn keys_seen(work: Work, row: Row) -> u32 {
    @if(CAUSAL_FROM_START) return min(work.length, row.query + 1u);
    @elif(CAUSAL_FROM_END) return work.length - min(work.length, job.queries - 1u - row.query);
    @else return work.length;
}

fn line_start(place: Place, batch: u32, head: u32, line: u32) -> u32 {
    return place.offset + batch * place.batch + head * place.head + line * place.line;
}

fn query_start(slab: Slab, row: Row) -> u32 {
    return line_start(job.q, slab.batch, row.head, row.query);
}

// load gives a piece of a line that has so many columns. Past those it gives some of the line again or, if padded, zeros.
// Padding waits for the load, so it does not suit one that is made ahead.
fn load(data: ptr<storage, Input>, place: Place, start: u32, column: u32, columns: u32, padded: bool) -> Piece {
    @if(!RAGGED) return select(data[min((start + min(column, columns - 1u)) / PIECE, arrayLength(data) - 1u)], Piece(), padded && column >= columns);
    @elif(UNITS) return piece_of(load_each(data, place, start, column, columns, padded), load_each(data, place, start, column + 4u, columns, padded));
    @else return load_each(data, place, start, column, columns, padded);
}

@if(RAGGED) fn load_each(data: ptr<storage, Input>, place: Place, start: u32, column: u32, columns: u32, padded: bool) -> StoredQuad {
    let wanted = column + vec4(0u, 1u, 2u, 3u);
    let at = min(start + min(wanted, vec4(columns - 1u)) * place.column, vec4(arrayLength(data) - 1u));
    return select(StoredQuad(data[at.x], data[at.y], data[at.z], data[at.w]), StoredQuad(), vec4(padded) & (wanted >= vec4(columns)));
}

fn load_query(start: u32, column: u32) -> Piece {
    return load(&q, job.q, start, column, job.size, true);
}

// The last key and value stand in for those past the end, which may be NaN: a weight of 0 would not silence that.
fn load_key(work: Work, key: u32, column: u32) -> Piece {
    let start = line_start(job.k, work.slab.batch, work.slab.key_head, min(key, work.end_key - 1u));
    return load(&k, job.k, start, column, job.size, false);
}

fn load_value(work: Work, key: u32, column: u32) -> Piece {
    let start = line_start(job.v, work.slab.batch, work.slab.key_head, min(key, work.end_key - 1u));
    return load(&v, job.v, start, work.first_column + column, job.value_size, false);
}

fn partial_start(slab: Slab, row: u32, split: u32) -> u32 {
    return ((slab.index * slab_rows() + row) * job.splits + split) * (ceil_div(job.value_size, 4u) + 1u);
}

fn store_result(slab: Slab, index: u32, column: u32, sum: Quad, total: T) {
    let row = row_at(slab, index);
    let start = line_start(job.out, slab.batch, row.head, row.query);
    // A row without weight is zeros even if its values are not numbers.
    let result = narrow_quad(select(sum * reciprocal_or_zero(total), Quad(), total == 0));
    @if(RAGGED) {
        let at = start + (column + vec4(0u, 1u, 2u, 3u)) * job.out.column;
        out[at.x] = result.x;
        if column + 1u < job.value_size { out[at.y] = result.y; }
        if column + 2u < job.value_size { out[at.z] = result.z; }
        if column + 3u < job.value_size { out[at.w] = result.w; }
    }
    @else out[(start + column) / 4u] = result;
}

// store_sums takes four columns of a row's weighted sum of values, and the total of the weights.
fn store_sums(work: Work, row_in_tile: u32, column_in_slice: u32, sum: Quad, anchor: T, total: T) {
    let row = work.first_row + row_in_tile;
    let column = work.first_column + column_in_slice;
    if row < slab_rows() && column < job.value_size {
        @if(SPLIT) {
            let start = partial_start(work.slab, row, work.split);
            partials[start + 1u + column / 4u] = sum;
            if column == 0u {
                partials[start] = Quad(anchor, total, T(), T());
            }
        }
        @else store_result(work.slab, row, column, sum, total);
    }
}
