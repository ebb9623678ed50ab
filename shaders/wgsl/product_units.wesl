// A product on matrix units, which multiply fragments of M by K and K by N elements. A workgroup makes a tile of c, of
// which each subgroup holds a rectangle of fragments. The factors pass through workgroup memory in steps of DEPTH inner
// indices.

import constants::{ACROSS, DEPTH, DOWN, FIRST_WAIT, K, M, N, PIECE, SECOND_WAIT, SUBGROUP, TILE_COLS, TILE_ROWS};
import package::product_job::{BAND, covering, Part, part_of};
import package::product_pieces::{A_ALONG, B_ALONG, Piece, piece_of_a, piece_of_b};
import package::product_result::{bias_at, put_block};
import package::variant::{Quad, T};

enable f16, subgroup_matrix, subgroup_size_control;

@if(F16) {
    alias Left = subgroup_matrix_left<f16, K, M>;
    alias Right = subgroup_matrix_right<f16, N, K>;
} @elif(BF16) {
    alias Left = subgroup_matrix_left<bf16, K, M>;
    alias Right = subgroup_matrix_right<bf16, N, K>;
} @elif(I8) {
    alias Left = subgroup_matrix_left<i8, K, M>;
    alias Right = subgroup_matrix_right<i8, N, K>;
} @else {
    alias Left = subgroup_matrix_left<u8, K, M>;
    alias Right = subgroup_matrix_right<u8, N, K>;
}
alias Sum = subgroup_matrix_result<T, N, M>;

// The subgroups stand DOWN by ACROSS, and each has OWN_DOWN by OWN_ACROSS fragments.
const WIDTH = DOWN * ACROSS * SUBGROUP;
const OWN_DOWN = TILE_ROWS / DOWN / M;
const OWN_ACROSS = TILE_COLS / ACROSS / N;
const FRAGMENTS = OWN_DOWN * OWN_ACROSS;
alias Sums = array<Sum, FRAGMENTS>;

// PER_QUAD pieces make 16 bytes.
@if(SHORT_PIECES) const PER_QUAD = 2u;
@else const PER_QUAD = 1u;

// A factor's share of the tile has its runs of pieces as memory has them. Each starts at a multiple of 16 bytes, as
// fragments must, and an odd multiple puts eight runs into different banks.
const A_RUN = select(TILE_ROWS, DEPTH, A_ALONG) / PIECE;
const B_RUN = select(TILE_COLS, DEPTH, B_ALONG) / PIECE;
const A_STRIDE = A_RUN | PER_QUAD;
const B_STRIDE = B_RUN | PER_QUAD;
const B_START = select(DEPTH, TILE_ROWS, A_ALONG) * A_STRIDE;
const FACTOR_PIECES = B_START + select(DEPTH, TILE_COLS, B_ALONG) * B_STRIDE;

// In the end the same memory holds sums: a row of fragments from each subgroup.
const SUM_QUADS = OWN_ACROSS * N / 4u;
const SUM_STRIDE = (SUM_QUADS + 2u) * PER_QUAD;

var<workgroup> shared_pieces: array<Piece, max(FACTOR_PIECES, DOWN * ACROSS * M * SUM_STRIDE)>;

const A_PIECES = TILE_ROWS * DEPTH / PIECE / WIDTH;
const B_PIECES = TILE_COLS * DEPTH / PIECE / WIDTH;
const_assert A_PIECES * WIDTH * PIECE == TILE_ROWS * DEPTH && WIDTH % A_RUN == 0u;
const_assert B_PIECES * WIDTH * PIECE == TILE_COLS * DEPTH && WIDTH % B_RUN == 0u;
const_assert SUBGROUP % SUM_QUADS == 0u && M * SUM_QUADS % (4u * SUBGROUP) == 0u;

const PIECES = A_PIECES + B_PIECES;
alias Fetched = array<Piece, PIECES>;

// The workgroup moves so many runs at a time.
const A_RUNS = WIDTH / A_RUN;
const B_RUNS = WIDTH / B_RUN;

// spot gives the run of an invocation's first piece, and its place in the run. Eight invocations store together, so
// short runs are dealt out in an order that keeps those to different banks.
fn spot(run: u32, local: u32) -> vec2u {
    let first = local / run;
    let together = 8u / min(run, 8u);
    let shuffled = first / 8u * 8u + first % together * run + first % 8u / together;
    return vec2(select(first, shuffled, run < 8u && WIDTH / run % 8u == 0u), local % run);
}

// fetch_piece reads an invocation's piece number i. Those of a come first.
fn fetch_piece(part: Part, step: u32, local: u32, i: u32, is_ragged: bool) -> Piece {
    let k = part.start + step * DEPTH;
    if i < A_PIECES {
        let at = spot(A_RUN, local) * vec2(1u, PIECE) + vec2(i * A_RUNS, 0u);
        return piece_of_a(part, k, select(at.yx, at, A_ALONG), is_ragged);
    }
    let at = spot(B_RUN, local) * vec2(1u, PIECE) + vec2((i - A_PIECES) * B_RUNS, 0u);
    return piece_of_b(part, k, select(at.yx, at, B_ALONG), is_ragged);
}

// A bound that always holds, taken with min, spares the compiler's own checks.
fn share_piece(local: u32, i: u32, piece: Piece) {
    if i < A_PIECES {
        let at = spot(A_RUN, local);
        shared_pieces[min(at.x * A_STRIDE + at.y, A_RUNS * A_STRIDE - 1u) + i * A_RUNS * A_STRIDE] = piece;
    } else {
        let at = spot(B_RUN, local);
        shared_pieces[B_START + min(at.x * B_STRIDE + at.y, B_RUNS * B_STRIDE - 1u) + (i - A_PIECES) * B_RUNS * B_STRIDE] = piece;
    }
}

fn fetch(part: Part, step: u32, local: u32, is_ragged: bool) -> Fetched {
    var fetched: Fetched;
    for (var i = 0u; i < PIECES; i++) {
        fetched[i] = fetch_piece(part, step, local, i, is_ragged);
    }
    return fetched;
}

fn share(local: u32, fetched: Fetched) {
    for (var i = 0u; i < PIECES; i++) {
        share_piece(local, i, fetched[i]);
    }
}

// A subgroup multiplies these for K inner indices.
alias Lefts = array<Left, OWN_DOWN>;
alias Rights = array<Right, OWN_ACROSS>;

// corner is the first row and column of a subgroup's rectangle in the tile.
fn corner(subgroup: u32) -> vec2u {
    return vec2(subgroup / ACROSS % DOWN * OWN_DOWN * M, subgroup % ACROSS * OWN_ACROSS * N);
}

fn lefts_at(k: u32, subgroup: u32) -> Lefts {
    var lefts: Lefts;
    for (var i = 0u; i < OWN_DOWN; i++) {
        let row = corner(subgroup).x + i * M;
        @if(A_ALONG) lefts[i] = subgroupMatrixLoad<Left, row_major>(&shared_pieces, row * A_STRIDE + k / PIECE, A_STRIDE);
        @else lefts[i] = subgroupMatrixLoad<Left, col_major>(&shared_pieces, k * A_STRIDE + row / PIECE, A_STRIDE);
    }
    return lefts;
}

fn rights_at(k: u32, subgroup: u32) -> Rights {
    var rights: Rights;
    for (var i = 0u; i < OWN_ACROSS; i++) {
        let col = corner(subgroup).y + i * N;
        @if(B_ALONG) rights[i] = subgroupMatrixLoad<Right, col_major>(&shared_pieces, B_START + col * B_STRIDE + k / PIECE, B_STRIDE);
        @else rights[i] = subgroupMatrixLoad<Right, row_major>(&shared_pieces, B_START + k * B_STRIDE + col / PIECE, B_STRIDE);
    }
    return rights;
}

// multiply adds to the fragments [first, end) of a subgroup.
fn multiply(sums: ptr<function, Sums>, lefts: Lefts, rights: Rights, first: u32, end: u32) {
    for (var i = 0u; i < FRAGMENTS; i++) {
        if i >= first && i < end {
            (*sums)[i] = subgroupMatrixMultiplyAccumulate(lefts[i / OWN_ACROSS], rights[i % OWN_ACROSS], (*sums)[i]);
        }
    }
}

fn shared_sums(at: u32) -> Quad {
    @if(SHORT_PIECES) return bitcast<Quad>(vec4(shared_pieces[at], shared_pieces[at + 1u]));
    @else return bitcast<Quad>(shared_pieces[at]);
}

// finish passes the sums through workgroup memory, since only there do their elements have known places.
fn finish(part: Part, sums: ptr<function, Sums>, subgroup: u32, lane: u32) {
    const APART = SUBGROUP / SUM_QUADS;
    let own = subgroup % (DOWN * ACROSS) * M * SUM_STRIDE;
    let row = lane % SUBGROUP / SUM_QUADS;
    let quad = lane % SUM_QUADS;
    let col = part.col + corner(subgroup).y + quad * 4u;
    let biases = bias_at(0u, col);
    for (var down = 0u; down < OWN_DOWN; down++) {
        // Indexing the sums by this counter would take them out of the registers, or else repeat all that follows.
        for (var i = 0u; i < FRAGMENTS; i++) {
            if i / OWN_ACROSS == down {
                subgroupMatrixStore<row_major>(&shared_pieces, own + i % OWN_ACROSS * N / 4u * PER_QUAD, (*sums)[i], SUM_STRIDE);
            }
        }
        subgroupBarrier();
        for (var turn = 0u; turn < M / APART / 4u; turn++) {
            let first = turn * 4u * APART + row;
            var block: array<Quad, 4>;
            for (var i = 0u; i < 4u; i++) {
                block[i] = shared_sums(own + (first + i * APART) * SUM_STRIDE + quad * PER_QUAD);
            }
            put_block(part.c, part.row + corner(subgroup).x + down * M + first, APART, col, block, biases);
        }
        subgroupBarrier();
    }
}

// sum_in_turns loads and multiplies in turn. Mesa's compilers keep an address for each element of every fragment that an
// unrolled loop loads, so the inner loop has no fixed count.
@if(IN_TURNS) fn sum_in_turns(part: Part, sums: ptr<function, Sums>, subgroup: u32, local: u32) {
    for (var step = 0u; step < covering(part.end - part.start, DEPTH); step++) {
        share(local, fetch(part, step, local, true));
        workgroupBarrier();
        let filled = min(DEPTH, part.end - part.start - step * DEPTH);
        for (var k = 0u; k < filled; k += K) {
            multiply(sums, lefts_at(min(k, DEPTH - K), subgroup), rights_at(min(k, DEPTH - K), subgroup), 0u, FRAGMENTS);
        }
        workgroupBarrier();
    }
}

// sum_ahead starts each kind of load well before its use, so that the matrix units have work during every wait. Once a
// step's last fragments are in registers, workgroup memory takes the next step, and the one after that is fetched.
// The barriers around that come after FIRST_WAIT products of the last K indices but one, and SECOND_WAIT of the last.
@else fn sum_ahead(part: Part, sums: ptr<function, Sums>, subgroup: u32, local: u32) {
    let steps = covering(part.end - part.start, DEPTH);
    let first = fetch(part, steps - 1u, local, true);
    var fetched = fetch(part, 0u, local, false);
    share(local, first);
    workgroupBarrier();
    var lefts = lefts_at(0u, subgroup);
    var rights = rights_at(0u, subgroup);
    for (var step = 0u; step < steps; step++) {
        for (var i = 1u; i < DEPTH / K - 1u; i++) {
            let next_lefts = lefts_at(i * K, subgroup);
            let next_rights = rights_at(i * K, subgroup);
            multiply(sums, lefts, rights, 0u, FRAGMENTS);
            lefts = next_lefts;
            rights = next_rights;
        }
        let last_lefts = lefts_at(DEPTH - K, subgroup);
        let last_rights = rights_at(DEPTH - K, subgroup);
        multiply(sums, lefts, rights, 0u, FIRST_WAIT);
        workgroupBarrier();
        share(local, fetched);
        fetched = fetch(part, step + 1u, local, false);
        multiply(sums, lefts, rights, FIRST_WAIT, FRAGMENTS);
        multiply(sums, last_lefts, last_rights, 0u, SECOND_WAIT);
        workgroupBarrier();
        lefts = lefts_at(0u, subgroup);
        rights = rights_at(0u, subgroup);
        multiply(sums, last_lefts, last_rights, SECOND_WAIT, FRAGMENTS);
    }
    workgroupBarrier();
}

@compute @workgroup_size(WIDTH) @subgroup_size(SUBGROUP)
fn units(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) local: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    let part = part_of(group.x, TILE_ROWS, TILE_COLS, BAND);
    var sums: Sums;
    @if(IN_TURNS) sum_in_turns(part, &sums, subgroup, local);
    @else sum_ahead(part, &sums, subgroup, local);
    finish(part, &sums, subgroup, lane);
}
