// A product with few rows, whose time goes on reading b, or one too small for tiles. It takes any layout as it is.
// job.helpers invocations share each 4 by 4 elements of c, and take turns along the inner dimension.

import package::product_job::{job, part_of};
import package::product_packed::{element_if, gather, unpack, Word};
import package::product_result::put;
import package::variant::{Quad, WIDTH};

@group(0) @binding(0) var<storage> a: array<Word>;
@group(0) @binding(1) var<storage> b: array<Word>;

const ROWS = 4u;

var<workgroup> shares: array<array<Quad, WIDTH>, ROWS>;

// block_of_b gives four rows of four columns of b, with zeros past its edges.
fn block_of_b(at: u32, rows: u32, cols: u32, by_columns: bool) -> array<Quad, 4> {
    let runs = select(rows, cols, by_columns);
    let length = select(cols, rows, by_columns);
    let run_step = select(job.b.step, job.b.line_step, by_columns);
    var q: array<Quad, 4>;
    for (var i = 0u; i < 4u; i++) {
        q[i] = unpack(gather(&b, at + i * run_step, select(0u, length, i < runs)));
    }
    if by_columns {
        return array(Quad(q[0].x, q[1].x, q[2].x, q[3].x), Quad(q[0].y, q[1].y, q[2].y, q[3].y),
            Quad(q[0].z, q[1].z, q[2].z, q[3].z), Quad(q[0].w, q[1].w, q[2].w, q[3].w));
    }
    return q;
}

@compute @workgroup_size(WIDTH)
fn thin(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    // Neighbouring invocations read neighbouring elements of b.
    let by_columns = job.b.step == 1u;
    let parts = WIDTH / job.helpers;
    let helper = select(local / parts, local % job.helpers, by_columns);
    let helper_step = select(parts, 1u, by_columns);
    let part = part_of(group.x * parts + select(local % parts, local / job.helpers, by_columns), ROWS, 4u, 1u);
    let rows = min(ROWS, job.rows);
    let cols = min(4u, job.cols - part.col);

    var sums: array<Quad, ROWS>;
    for (var k = part.start + 4u * helper; k < part.end; k += 4u * job.helpers) {
        let depth = min(4u, part.end - k);
        let block = block_of_b(part.b + part.col * job.b.line_step + k * job.b.step, depth, cols, by_columns);
        for (var row = 0u; row < ROWS; row++) {
            if part.row + row < job.rows {
                let at = part.a + (part.row + row) * job.a.line_step + k * job.a.step;
                for (var i = 0u; i < 4u; i++) {
                    sums[row] += element_if(&a, at + i * job.a.step, i < depth) * block[i];
                }
            }
        }
    }

    for (var row = 0u; row < ROWS; row++) {
        shares[row][local] = sums[row];
    }
    for (var half = job.helpers / 2u; half > 0u; half >>= 1u) {
        workgroupBarrier();
        if helper < half {
            for (var row = 0u; row < rows; row++) {
                shares[row][local] += shares[row][local + half * helper_step];
            }
        }
    }
    if helper == 0u {
        for (var row = 0u; row < rows; row++) {
            put(part.c, part.row + row, part.col, shares[row][local]);
        }
    }
}
