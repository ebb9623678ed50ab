// Compacts tiles of four rows of WIDTH quads. mark counts each tile's flags and packs them, the host scans the counts,
// and gather moves the elements.

import package::quads::{Array, load_quad};
import package::squads::{Invocation, join, Member};
import package::team::{sum_of, sums_before, team_fold, team_scan};
import package::variant::{Quad, WIDTH};

struct Piece {
    length: u32,
    first_tile: u32,
    // marks_at is where scratch has a word for each invocation, with a bit for each of its 16 elements.
    marks_at: u32,
    capacity: u32,
}

var<push_constant> piece: Piece;
@group(0) @binding(0) var<storage, read_write> src: Array;
// scratch begins with a word for each tile.
@group(0) @binding(1) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(2) var<storage, read_write> dst: array<u32>;

const BITS = vec4(1u, 2u, 4u, 8u);

fn load_row(me: Member, tile: u32, row: u32) -> Quad {
    return load_quad(&src, ((tile * 4u + row) * WIDTH + me.rank) * 4u, piece.length, 0u);
}

@compute @workgroup_size(WIDTH)
fn mark(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    let me = join(invocation);
    let tile = piece.first_tile + group.x;
    var marks = 0u;
    for (var row = 0u; row < 4u; row++) {
        marks |= sum_of(select(Quad(), BITS, load_row(me, group.x, row) != Quad())) << (row * 4u);
    }
    scratch[piece.marks_at + tile * WIDTH + me.rank] = marks;
    let kept = team_fold(me, countOneBits(marks), false);
    if me.rank == 0u {
        scratch[tile] = kept;
    }
}

var<workgroup> packed: array<u32, 16u * WIDTH>;

@compute @workgroup_size(WIDTH)
fn gather(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    let me = join(invocation);
    let tile = piece.first_tile + group.x;
    var rows: array<Quad, 4>;
    for (var row = 0u; row < 4u; row++) {
        rows[row] = load_row(me, group.x, row);
    }
    let tile_start = scratch[tile];
    let marks = (Quad(scratch[piece.marks_at + tile * WIDTH + me.rank]) >> vec4(0u, 4u, 8u, 12u)) & Quad(15u);
    let sums = team_scan(me, countOneBits(marks));
    let starts = sums_before(sums.total) + sums.before;
    for (var row = 0u; row < 4u; row++) {
        var at = starts[row];
        for (var i = 0u; i < 4u; i++) {
            if (marks[row] & (1u << i)) != 0u {
                packed[at] = rows[row][i];
                at++;
            }
        }
    }
    workgroupBarrier();
    // Going through workgroup memory lets neighbours write neighbouring words.
    let kept = min(sum_of(sums.total), 16u * WIDTH);
    for (var i = me.rank; i < kept; i += WIDTH) {
        if tile_start + i < piece.capacity {
            dst[tile_start + i] = packed[i];
        }
    }
}
