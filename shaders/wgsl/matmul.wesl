// Multiplies row-major matrices over the inner indices [start, end). Unless start is 0, the product is added to c.

import constants::SPAN;
import package::quads::{Array, load_own_quad, load_quad, store_quad};
import package::variant::{Quad, T, WIDTH};

struct Shape {
    rows: u32,
    inner: u32,
    cols: u32,
    start: u32,
    end: u32,
}

var<push_constant> shape: Shape;
@group(0) @binding(0) var<storage, read_write> a: Array;
@group(0) @binding(1) var<storage, read_write> b: Array;
@group(0) @binding(2) var<storage, read_write> c: Array;

// The invocations stand ACROSS by DOWN. Each has 4 * SPAN rows of SPAN quads of c in its registers.
const ACROSS = 16u;
const DOWN = WIDTH / ACROSS;
const OWN_ROWS = 4u * SPAN;
const TILE_ROWS = DOWN * OWN_ROWS;
const TILE_QUADS = ACROSS * SPAN;
// DEPTH is how many inner indices workgroup memory holds at a time.
const DEPTH = 16u;
const A_LOADS = TILE_ROWS * DEPTH / 4u / WIDTH;
const B_LOADS = DEPTH * TILE_QUADS / WIDTH;

var<workgroup> a_tile: array<Quad, A_LOADS * WIDTH>;
var<workgroup> b_tile: array<Quad, B_LOADS * WIDTH>;

struct Fetched {
    a: array<Quad, A_LOADS>,
    b: array<Quad, B_LOADS>,
}

// fetch reads an invocation's share of both tiles. Past the end both are zero, so no infinity meets a padding zero.
fn fetch(top: u32, left: u32, k: u32, local: u32) -> Fetched {
    var fetched: Fetched;
    for (var i = 0u; i < A_LOADS; i++) {
        let quad = i * WIDTH + local;
        let line = min(top + quad / (DEPTH / 4u), shape.rows - 1u) * shape.inner;
        fetched.a[i] = load_quad(&a, line + k + quad % (DEPTH / 4u) * 4u, line + shape.end, T());
    }
    for (var i = 0u; i < B_LOADS; i++) {
        let quad = i * WIDTH + local;
        let row = k + quad / TILE_QUADS;
        let end = select(0u, (row + 1u) * shape.cols, row < shape.end);
        fetched.b[i] = load_quad(&b, row * shape.cols + left + quad % TILE_QUADS * 4u, end, T());
    }
    return fetched;
}

@compute @workgroup_size(WIDTH)
fn tiled(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let tiles_across = (shape.cols + TILE_QUADS * 4u - 1u) / (TILE_QUADS * 4u);
    let top = group.x / tiles_across * TILE_ROWS;
    let left = group.x % tiles_across * TILE_QUADS * 4u;
    let x = local % ACROSS;
    let y = local / ACROSS;

    var sums: array<Quad, OWN_ROWS * SPAN>;
    var fetched = fetch(top, left, shape.start, local);
    for (var k = shape.start; k < shape.end; k += DEPTH) {
        for (var i = 0u; i < A_LOADS; i++) {
            a_tile[i * WIDTH + local] = fetched.a[i];
        }
        for (var i = 0u; i < B_LOADS; i++) {
            b_tile[i * WIDTH + local] = fetched.b[i];
        }
        workgroupBarrier();
        // The next tiles arrive while these are multiplied.
        fetched = fetch(top, left, k + DEPTH, local);
        for (var step = 0u; step < DEPTH / 4u; step++) {
            for (var i = 0u; i < OWN_ROWS * SPAN; i++) {
                let p = a_tile[(i % OWN_ROWS * DOWN + y) * (DEPTH / 4u) + step];
                let q = step * 4u * TILE_QUADS + i / OWN_ROWS * ACROSS + x;
                sums[i] = sums[i] + p.x * b_tile[q] + p.y * b_tile[q + TILE_QUADS] +
                    p.z * b_tile[q + 2u * TILE_QUADS] + p.w * b_tile[q + 3u * TILE_QUADS];
            }
        }
        workgroupBarrier();
    }

    for (var i = 0u; i < OWN_ROWS * SPAN; i++) {
        let row = top + i % OWN_ROWS * DOWN + y;
        let at = row * shape.cols + left + (i / OWN_ROWS * ACROSS + x) * 4u;
        let end = select(0u, (row + 1u) * shape.cols, row < shape.rows);
        var sum = sums[i];
        if shape.start != 0u {
            sum += load_own_quad(&c, at, end);
        }
        store_quad(&c, at, end, sum);
    }
}
