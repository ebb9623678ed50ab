// A product with few rows, whose time goes on reading b, or one too small for tiles. job.helpers invocations share each
// 4 by 4 elements of c, and take turns along the inner dimension.
//
// With BY_QUADS, all three matrices are aligned and a's runs are its rows. Without, any layout will do.

import package::product_job::{job, part_of};
import package::product_packed::{element_if, gather, Packed, unpack, Word};
import package::product_pieces::{load_a, load_b};
import package::product_result::{bias_at, put, put_block};
import package::variant::{Quad, WIDTH};

const ROWS = 4u;

var<workgroup> shares: array<Quad, WIDTH>;

// The functions below read count elements: neighbours in b, and a piece of a row of a. Whole quads need no count, as
// only lines can be missing, whose sums are not kept.
@if(BY_QUADS) {
    fn read_a(at: u32, count: u32) -> Quad {
        return unpack(load_a(at / 4u));
    }

    fn read_b(at: u32, count: u32) -> Packed {
        return load_b(at / 4u);
    }
} @else {
    @group(0) @binding(0) var<storage> a: array<Word>;
    @group(0) @binding(1) var<storage> b: array<Word>;

    fn read_a(at: u32, count: u32) -> Quad {
        return Quad(element_if(&a, at, count > 0u), element_if(&a, at + job.a.step, count > 1u),
            element_if(&a, at + 2u * job.a.step, count > 2u), element_if(&a, at + 3u * job.a.step, count > 3u));
    }

    fn read_b(at: u32, count: u32) -> Packed {
        return gather(&b, at, count);
    }
}

// read_block gives four runs of b.
fn read_block(at: u32, rows: u32, cols: u32, by_columns: bool) -> array<Packed, 4> {
    let runs = select(rows, cols, by_columns);
    let length = select(cols, rows, by_columns);
    let run_step = select(job.b.step, job.b.line_step, by_columns);
    var block: array<Packed, 4>;
    for (var i = 0u; i < 4u; i++) {
        block[i] = read_b(at + i * run_step, select(0u, length, i < runs));
    }
    return block;
}

fn rows_of(block: array<Packed, 4>, by_columns: bool) -> array<Quad, 4> {
    let q = array(unpack(block[0]), unpack(block[1]), unpack(block[2]), unpack(block[3]));
    if by_columns {
        return array(Quad(q[0].x, q[1].x, q[2].x, q[3].x), Quad(q[0].y, q[1].y, q[2].y, q[3].y),
            Quad(q[0].z, q[1].z, q[2].z, q[3].z), Quad(q[0].w, q[1].w, q[2].w, q[3].w));
    }
    return q;
}

fn add_product(sum: Quad, x: Quad, ys: array<Quad, 4>) -> Quad {
    return sum + x.x * ys[0] + x.y * ys[1] + x.z * ys[2] + x.w * ys[3];
}

// total gives the first of a part's helpers the sum of all their shares. They stand so many invocations apart.
fn total(share: Quad, local: u32, helper: u32, apart: u32) -> Quad {
    var sum = share;
    for (var half = job.helpers / 2u; half > 0u; half >>= 1u) {
        if helper >= half && helper < 2u * half {
            shares[local] = sum;
        }
        workgroupBarrier();
        if helper < half {
            sum += shares[local + half * apart];
        }
    }
    workgroupBarrier();
    return sum;
}

@compute @workgroup_size(WIDTH)
fn thin(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    // Neighbouring invocations read neighbouring elements of b.
    let by_columns = job.b.step == 1u;
    let parts = WIDTH / job.helpers;
    let helper = select(local / parts, local % job.helpers, by_columns);
    let part = part_of(group.x * parts + select(local % parts, local / job.helpers, by_columns), ROWS, 4u, 1u);
    let cols = min(4u, job.cols - part.col);

    var sums: array<Quad, ROWS>;
    for (var k = part.start + 4u * helper; k < part.end; k += 4u * job.helpers) {
        let depth = min(4u, part.end - k);
        let block = read_block(part.b + part.col * job.b.line_step + k * job.b.step, depth, cols, by_columns);
        let at = part.a + part.row * job.a.line_step + k * job.a.step;
        // All loads come before the first use. One row alone is common, and worth a path of its own.
        @if(F64 || U64) for (var row = 0u; row < ROWS; row++) {
            // There are too few registers for that.
            if part.row + row < job.rows {
                sums[row] = add_product(sums[row], read_a(at + row * job.a.line_step, depth), rows_of(block, by_columns));
            }
        } @else if job.rows == 1u {
            let x = read_a(at, depth);
            sums[0] = add_product(sums[0], x, rows_of(block, by_columns));
        } else {
            var xs: array<Quad, ROWS>;
            for (var row = 0u; row < ROWS; row++) {
                xs[row] = read_a(at + row * job.a.line_step, select(0u, depth, part.row + row < job.rows));
            }
            let ys = rows_of(block, by_columns);
            for (var row = 0u; row < ROWS; row++) {
                sums[row] = add_product(sums[row], xs[row], ys);
            }
        }
    }

    // The rows take turns in the first place, since an array that a kept loop indexed would leave the registers.
    for (var row = 0u; row < ROWS; row++) {
        var sum = sums[0];
        if row < job.rows && job.helpers > 1u {
            sum = total(sum, local, helper, select(parts, 1u, by_columns));
        }
        @if(!BY_QUADS) if helper == 0u {
            put(part.c, part.row + row, part.col, sum);
        }
        sums = array(sums[1], sums[2], sums[3], sum);
    }
    @if(BY_QUADS) if helper == 0u {
        put_block(part.c, part.row, 1u, part.col, sums, bias_at(0u, part.col));
    }
}
