// A product in plain arithmetic. A workgroup makes a tile of c, which its invocations hold in their registers, from
// DEPTH inner indices of both factors at a time, which pass through workgroup memory.

import constants::{ACROSS, DEPTH, DOWN, STAGES, TILE_COLS, TILE_ROWS};
import package::product_job::{BAND, covering, Part, part_of};
import package::product_packed::unpack;
import package::product_pieces::{A_ALONG, B_ALONG, Piece, piece_of_a, piece_of_b};
import package::product_result::{bias_at, put_block};
import package::variant::Quad;

// The invocations stand DOWN by ACROSS. Each has OWN_DOWN by OWN_ACROSS blocks of 4 by 4 elements.
const WIDTH = DOWN * ACROSS;
const OWN_DOWN = TILE_ROWS / DOWN / 4u;
const OWN_ACROSS = TILE_COLS / ACROSS / 4u;
const BLOCKS = OWN_DOWN * OWN_ACROSS;
alias Blocks = array<array<Quad, 4>, BLOCKS>;

// A stage holds a's lines side by side for each inner index, and then b's. A gap after every four indices puts the
// pieces that neighbouring invocations turn sideways into different banks.
const A_QUADS = TILE_ROWS / 4u;
const B_QUADS = TILE_COLS / 4u;
const GAP = 32u / DEPTH;
const B_START = (TILE_ROWS + GAP) * DEPTH / 4u;
const STAGE = B_START + (TILE_COLS + GAP) * DEPTH / 4u;

var<workgroup> stages: array<Quad, STAGES * STAGE>;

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
    let at = vec2(i * (WIDTH / run) + local / run, local % run * 4u);
    return select(at.yx, at, along);
}

fn fetch(part: Part, step: u32, local: u32, is_ragged: bool) -> Fetched {
    let k = part.start + step * DEPTH;
    var fetched: Fetched;
    for (var i = 0u; i < A_PIECES; i++) {
        fetched.a[i] = piece_of_a(part, k, spot(TILE_ROWS, A_ALONG, local, i), is_ragged);
    }
    for (var i = 0u; i < B_PIECES; i++) {
        fetched.b[i] = piece_of_b(part, k, spot(TILE_COLS, B_ALONG, local, i), is_ragged);
    }
    return fetched;
}

// share puts the pieces into a stage. A bound that always holds, taken with min, spares the compiler's own checks.
fn share(start: u32, local: u32, fetched: Fetched) {
    for (var i = 0u; i < A_PIECES; i++) {
        let at = spot(TILE_ROWS, A_ALONG, local, i);
        let first = start + min(at.y * A_QUADS + at.y / 4u * GAP + at.x / 4u, B_START - 1u - select(0u, 3u * A_QUADS, A_ALONG));
        @if(A_ALONG) for (var k = 0u; k < 4u; k++) {
            stages[first + k * A_QUADS][at.x % 4u] = unpack(fetched.a[i])[k];
        } @else stages[first] = unpack(fetched.a[i]);
    }
    for (var i = 0u; i < B_PIECES; i++) {
        let at = spot(TILE_COLS, B_ALONG, local, i);
        let first = start + min(B_START + at.y * B_QUADS + at.y / 4u * GAP + at.x / 4u, STAGE - 1u - select(0u, 3u * B_QUADS, B_ALONG));
        @if(B_ALONG) for (var k = 0u; k < 4u; k++) {
            stages[first + k * B_QUADS][at.x % 4u] = unpack(fetched.b[i])[k];
        } @else stages[first] = unpack(fetched.b[i]);
    }
}

// multiply adds the products of one inner index. y and x are where the invocation stands.
fn multiply(sums: ptr<function, Blocks>, start: u32, k: u32, y: u32, x: u32) {
    var lefts: array<Quad, OWN_DOWN>;
    for (var i = 0u; i < OWN_DOWN; i++) {
        lefts[i] = stages[start + k * A_QUADS + k / 4u * GAP + i * DOWN + y];
    }
    var rights: array<Quad, OWN_ACROSS>;
    for (var i = 0u; i < OWN_ACROSS; i++) {
        rights[i] = stages[start + B_START + k * B_QUADS + k / 4u * GAP + i * ACROSS + x];
    }
    for (var i = 0u; i < BLOCKS; i++) {
        let p = lefts[i / OWN_ACROSS];
        let q = rights[i % OWN_ACROSS];
        // Every other row goes backwards, so that each product shares a factor with the last. On NVIDIA that saves a tenth.
        (*sums)[i][0] += p.x * q;
        (*sums)[i][1] = ((*sums)[i][1].wzyx + p.y * q.wzyx).wzyx;
        (*sums)[i][2] += p.z * q;
        (*sums)[i][3] = ((*sums)[i][3].wzyx + p.w * q.wzyx).wzyx;
    }
}

fn multiply_stage(sums: ptr<function, Blocks>, start: u32, y: u32, x: u32) {
    // NVIDIA's driver does not unroll so long a loop by itself, and Intel's runs out of registers if it is unrolled.
    @if(UNROLLED) for (var eighth = 0u; eighth < DEPTH / 8u; eighth++) {
        let k = eighth * 8u;
        multiply(sums, start, k, y, x);
        multiply(sums, start, k + 1u, y, x);
        multiply(sums, start, k + 2u, y, x);
        multiply(sums, start, k + 3u, y, x);
        multiply(sums, start, k + 4u, y, x);
        multiply(sums, start, k + 5u, y, x);
        multiply(sums, start, k + 6u, y, x);
        multiply(sums, start, k + 7u, y, x);
    } @else for (var k = 0u; k < DEPTH; k++) {
        multiply(sums, start, k, y, x);
    }
}

@compute @workgroup_size(WIDTH)
fn tiled(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let part = part_of(group.x, TILE_ROWS, TILE_COLS, BAND);
    // Pairs of invocations share their quads of b, and every other one those of a. That halves NVIDIA's reads.
    let x = local / 2u % ACROSS;
    let y = local / (2u * ACROSS) * 2u + local % 2u;

    var sums: Blocks;
    let steps = covering(part.end - part.start, DEPTH);
    var fetched = fetch(part, steps - 1u, local, true);
    for (var step = 0u; step < steps; step++) {
        let start = step % STAGES * STAGE;
        share(start, local, fetched);
        workgroupBarrier();
        // The next pieces arrive while these are multiplied.
        fetched = fetch(part, step, local, false);
        multiply_stage(&sums, start, y, x);
        if STAGES == 1u {
            workgroupBarrier();
        }
    }

    // Finishing is much code, so a driver may keep this loop, and an array that it indexed would leave the registers.
    // The sums move up to the first place instead.
    for (var i = 0u; i < BLOCKS; i++) {
        let col = part.col + (i % OWN_ACROSS * ACROSS + x) * 4u;
        put_block(part.c, part.row + (i / OWN_ACROSS * DOWN + y) * 4u, 1u, col, sums[0], bias_at(0u, col));
        for (var j = 1u; j < BLOCKS; j++) {
            sums[j - 1u] = sums[j];
        }
    }
}
