// A product in plain arithmetic. A workgroup makes a tile of c, which its invocations hold in their registers, from
// DEPTH inner indices of both factors at a time, which pass through workgroup memory.

import constants::{ACROSS, BAND, DEPTH, DOWN, STAGES, TILE_COLS, TILE_ROWS, UNROLL};
import package::product_job::{Part, part_of};
import package::product_packed::unpack;
import package::product_pieces::{A_ALONG, B_ALONG, Piece, piece_of_a, piece_of_b};
import package::product_result::{bias_at, put_quad};
import package::variant::{Quad, T};

// The invocations stand DOWN by ACROSS. Each has OWN_DOWN by OWN_ACROSS blocks of 4 by 4 elements.
const WIDTH = DOWN * ACROSS;
const OWN_DOWN = TILE_ROWS / DOWN / 4u;
const OWN_ACROSS = TILE_COLS / ACROSS / 4u;
const BLOCKS = OWN_DOWN * OWN_ACROSS;
alias Block = array<Quad, 4>;

// A stage holds a's lines side by side for each inner index, and then b's. A gap after every four indices puts the
// pieces that neighbouring invocations turn sideways into different banks.
const GAP = 32u / DEPTH;
const B_START = (TILE_ROWS + GAP) * DEPTH / 4u;
const STAGE = B_START + (TILE_COLS + GAP) * DEPTH / 4u;

@if(SCALARS) {
var<workgroup> stages: array<T, STAGES * STAGE * 4u>;
fn get_quad(at: u32) -> Quad { return Quad(stages[at * 4u], stages[at * 4u + 1u], stages[at * 4u + 2u], stages[at * 4u + 3u]); }
fn set_quad(at: u32, q: Quad) { stages[at * 4u] = q.x; stages[at * 4u + 1u] = q.y; stages[at * 4u + 2u] = q.z; stages[at * 4u + 3u] = q.w; }
fn set_one(at: u32, i: u32, x: T) { stages[at * 4u + i] = x; }
} @else {
var<workgroup> stages: array<Quad, STAGES * STAGE>;
fn get_quad(at: u32) -> Quad { return stages[at]; }
fn set_quad(at: u32, q: Quad) { stages[at] = q; }
fn set_one(at: u32, i: u32, x: T) { stages[at][i] = x; }
}

fn slot(lines: u32, k: u32, quad: u32) -> u32 {
    return k * (lines / 4u) + k / 4u * GAP + quad;
}

const A_PIECES = TILE_ROWS * DEPTH / 4u / WIDTH;
const B_PIECES = TILE_COLS * DEPTH / 4u / WIDTH;
const_assert A_PIECES * WIDTH * 4u == TILE_ROWS * DEPTH && B_PIECES * WIDTH * 4u == TILE_COLS * DEPTH;

struct Fetched {
    a: array<Piece, A_PIECES>,
    b: array<Piece, B_PIECES>,
}

// spot gives the line and the inner index of an invocation's piece number i.
fn spot(lines: u32, along: bool, local: u32, i: u32) -> vec2u {
    let run = select(lines, DEPTH, along) / 4u;
    @if(TURN) if along {
        return vec2((i / 4u * (WIDTH / run) + local / run) * 4u + i % 4u, local % run * 4u);
    }
    let at = vec2(i * (WIDTH / run) + local / run, local % run * 4u);
    return select(at.yx, at, along);
}

fn fetch(part: Part, k: u32, local: u32) -> Fetched {
    var fetched: Fetched;
    for (var i = 0u; i < A_PIECES; i++) {
        let at = spot(TILE_ROWS, A_ALONG, local, i);
        fetched.a[i] = piece_of_a(part, at.x, k + at.y);
    }
    for (var i = 0u; i < B_PIECES; i++) {
        let at = spot(TILE_COLS, B_ALONG, local, i);
        fetched.b[i] = piece_of_b(part, at.x, k + at.y);
    }
    return fetched;
}

fn stage_piece(start: u32, lines: u32, along: bool, local: u32, i: u32, piece: Piece) {
    let quad = unpack(piece);
    let run = select(lines, DEPTH, along) / 4u;
    if along {
        let line = i * (WIDTH / run) + local / run;
        let at = start + slot(lines, local % run * 4u, line / 4u);
        for (var j = 0u; j < 4u; j++) {
            set_one(at + j * (lines / 4u), line % 4u, quad[j]);
        }
    } else {
        set_quad(start + slot(lines, i * (WIDTH / run) + local / run, local % run), quad);
    }
}

@if(TURN) fn stage_block(start: u32, lines: u32, local: u32, i: u32, p: Piece, q: Piece, r: Piece, s: Piece) {
    let run = DEPTH / 4u;
    let at = start + slot(lines, local % run * 4u, i * (WIDTH / run) + local / run);
    for (var j = 0u; j < 4u; j++) {
        set_quad(at + j * (lines / 4u), Quad(unpack(p)[j], unpack(q)[j], unpack(r)[j], unpack(s)[j]));
    }
}

fn stage(start: u32, local: u32, fetched: Fetched) {
    @if(TURN && A_ALONG) for (var i = 0u; i < A_PIECES / 4u; i++) {
        stage_block(start, TILE_ROWS, local, i, fetched.a[i * 4u], fetched.a[i * 4u + 1u], fetched.a[i * 4u + 2u], fetched.a[i * 4u + 3u]);
    }
    @else for (var i = 0u; i < A_PIECES; i++) {
        stage_piece(start, TILE_ROWS, A_ALONG, local, i, fetched.a[i]);
    }
    @if(TURN && B_ALONG) for (var i = 0u; i < B_PIECES / 4u; i++) {
        stage_block(start + B_START, TILE_COLS, local, i, fetched.b[i * 4u], fetched.b[i * 4u + 1u], fetched.b[i * 4u + 2u], fetched.b[i * 4u + 3u]);
    }
    @else for (var i = 0u; i < B_PIECES; i++) {
        stage_piece(start + B_START, TILE_COLS, B_ALONG, local, i, fetched.b[i]);
    }
}

fn multiply(sums: ptr<function, array<Block, BLOCKS>>, start: u32, k: u32, y: u32, x: u32) {
    for (var i = 0u; i < BLOCKS; i++) {
        let p = get_quad(start + slot(TILE_ROWS, k, i / OWN_ACROSS * DOWN + y));
        let q = get_quad(start + B_START + slot(TILE_COLS, k, i % OWN_ACROSS * ACROSS + x));
        (*sums)[i][0] += p.x * q;
        (*sums)[i][1] += p.y * q;
        (*sums)[i][2] += p.z * q;
        (*sums)[i][3] += p.w * q;
    }
}

fn multiply_four(sums: ptr<function, array<Block, BLOCKS>>, start: u32, k: u32, y: u32, x: u32) {
    multiply(sums, start, k, y, x);
    multiply(sums, start, k + 1u, y, x);
    multiply(sums, start, k + 2u, y, x);
    multiply(sums, start, k + 3u, y, x);
}

@compute @workgroup_size(WIDTH)
fn tiled(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let part = part_of(group.x, TILE_ROWS, TILE_COLS, BAND);
    // Pairs of invocations share their quads of b, and every other one those of a. That halves NVIDIA's reads.
    let x = local / 2u % ACROSS;
    let y = local / (2u * ACROSS) * 2u + local % 2u;

    var sums: array<Block, BLOCKS>;
    var fetched = fetch(part, part.start, local);
    let steps = (part.end - part.start + DEPTH - 1u) / DEPTH;
    for (var step = 0u; step < steps; step++) {
        let start = step % STAGES * STAGE;
        stage(start, local, fetched);
        @if(EARLY) fetched = fetch(part, part.start + (step + 1u) * DEPTH, local);
        workgroupBarrier();
        // The next pieces arrive while these are multiplied.
        @if(!EARLY) fetched = fetch(part, part.start + (step + 1u) * DEPTH, local);
        if UNROLL == 1u {
            for (var k = 0u; k < DEPTH; k++) {
                multiply(&sums, start, k, y, x);
            }
        } else if UNROLL == 4u {
            for (var k = 0u; k < DEPTH / 4u; k++) {
                multiply_four(&sums, start, k * 4u, y, x);
            }
        } else {
            multiply_four(&sums, start, 0u, y, x);
            multiply_four(&sums, start, 4u, y, x);
            if DEPTH > 8u {
                multiply_four(&sums, start, 8u, y, x);
                multiply_four(&sums, start, 12u, y, x);
            }
        }
        if STAGES == 1u {
            workgroupBarrier();
        }
    }

    // Finishing is much code, so a driver may keep these loops, and an array that they indexed would leave the
    // registers. The sums move up to the first place instead.
    for (var i = 0u; i < BLOCKS; i++) {
        let col = part.col + (i % OWN_ACROSS * ACROSS + x) * 4u;
        let biases = bias_at(0u, col);
        var block = sums[0];
        for (var row = 0u; row < 4u; row++) {
            put_quad(part.c, part.row + (i / OWN_ACROSS * DOWN + y) * 4u + row, col, block[0], biases);
            block = Block(block[1], block[2], block[3], Quad());
        }
        for (var j = 1u; j < BLOCKS; j++) {
            sums[j - 1u] = sums[j];
        }
    }
}
