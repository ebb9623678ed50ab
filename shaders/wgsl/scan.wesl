// Scans each tile of four rows of WIDTH quads, starting from the sum of the tiles before it.

import package::quads::{Array, load_own_quad, load_quad, store_quad};
import package::squads::{Invocation, join, Member};
import package::team::{sum_of, sums_before, team_scan};
import package::variant::{Quad, T, WIDTH};

struct Piece {
    length: u32,
    first_tile: u32,
    inclusive: u32,
}

var<push_constant> piece: Piece;
@group(0) @binding(0) var<storage, read_write> src: Array;
@group(0) @binding(1) var<storage, read_write> dst: Array;
@group(0) @binding(2) var<storage> tile_starts: array<T>;

alias Rows = array<Quad, 4>;

fn position(me: Member, tile: u32, row: u32) -> u32 {
    return ((tile * 4u + row) * WIDTH + me.rank) * 4u;
}

fn scanned(me: Member, tile: u32, in_place: bool) -> Rows {
    let tile_start = tile_starts[piece.first_tile + tile];
    var rows: Rows;
    if in_place && (tile + 1u) * 16u * WIDTH > piece.length {
        // Past the end, load_quad would read the first element while the first tile writes it.
        for (var row = 0u; row < 4u; row++) {
            rows[row] = load_own_quad(&src, position(me, tile, row), piece.length);
        }
    } else {
        for (var row = 0u; row < 4u; row++) {
            rows[row] = load_quad(&src, position(me, tile, row), piece.length, T());
        }
    }
    let sums = team_scan(me, Quad(sum_of(rows[0]), sum_of(rows[1]), sum_of(rows[2]), sum_of(rows[3])));
    let starts = sums_before(sums.total) + sums.before;
    for (var row = 0u; row < 4u; row++) {
        let own = sums_before(rows[row]) + select(Quad(), rows[row], piece.inclusive != 0u);
        rows[row] = tile_start + (starts[row] + own);
    }
    return rows;
}

@compute @workgroup_size(WIDTH)
fn scan(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    let me = join(invocation);
    var rows = scanned(me, group.x, false);
    for (var row = 0u; row < 4u; row++) {
        store_quad(&dst, position(me, group.x, row), piece.length, rows[row]);
    }
}

@compute @workgroup_size(WIDTH)
fn scan_in_place(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    let me = join(invocation);
    var rows = scanned(me, group.x, true);
    for (var row = 0u; row < 4u; row++) {
        store_quad(&src, position(me, group.x, row), piece.length, rows[row]);
    }
}
