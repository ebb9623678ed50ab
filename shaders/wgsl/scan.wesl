// Scans each tile of ROWS rows of WIDTH quads, and adds the sum of the tiles before it.

import constants::ROWS;
import package::lookback::{look_back, next_tile, Round, tiles_to_do};
import package::quads::{Array, load_own_quad, load_quad, store_quad};
import package::squads::{Invocation, join, Member};
import package::team::{sum_of, sums_before, team_scan};
import package::variant::{Quad, T, WIDTH};

struct Piece {
    round: Round,
    length: u32,
    first_tile: u32,
    inclusive: u32,
}

var<push_constant> piece: Piece;
@group(0) @binding(1) var<storage, read_write> src: Array;
@if(!IN_PLACE) @group(0) @binding(2) var<storage, read_write> dst: Array;

// A band is the four rows that one team_scan takes.
const BANDS = ROWS / 4u;
const TILE = ROWS * WIDTH * 4u;

fn position(me: Member, start: u32, row: u32) -> u32 {
    return start + (row * WIDTH + me.rank) * 4u;
}

fn load_rows(me: Member, start: u32) -> array<Quad, ROWS> {
    var rows: array<Quad, ROWS>;
    // Past the end, load_quad would read the first element while the first tile writes it.
    @if(IN_PLACE) if start + TILE > piece.length {
        for (var row = 0u; row < ROWS; row++) {
            rows[row] = load_own_quad(&src, position(me, start, row), piece.length);
        }
        return rows;
    }
    for (var row = 0u; row < ROWS; row++) {
        rows[row] = load_quad(&src, position(me, start, row), piece.length, T());
    }
    return rows;
}

fn scan_tile(me: Member, tile: u32) {
    let start = (tile - piece.first_tile) * TILE;
    var rows = load_rows(me, start);
    var total = T();
    for (var band = 0u; band < BANDS; band++) {
        let top = band * 4u;
        let sums = team_scan(me, Quad(sum_of(rows[top]), sum_of(rows[top + 1u]), sum_of(rows[top + 2u]), sum_of(rows[top + 3u])));
        let starts = total + (sums_before(sums.total) + sums.before);
        for (var i = 0u; i < 4u; i++) {
            let row = rows[top + i];
            rows[top + i] = starts[i] + (sums_before(row) + select(Quad(), row, piece.inclusive != 0u));
        }
        total += sum_of(sums.total);
    }
    let before = look_back(piece.round, me, tile, total);
    let end = select(0u, piece.length, before.known);
    for (var row = 0u; row < ROWS; row++) {
        @if(IN_PLACE) store_quad(&src, position(me, start, row), end, before.sum + rows[row]);
        @else store_quad(&dst, position(me, start, row), end, before.sum + rows[row]);
    }
}

@compute @workgroup_size(WIDTH)
fn scan(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    let me = join(invocation);
    for (var to_do = tiles_to_do(piece.round, group.x, me.rank); to_do != 0u; to_do &= to_do - 1u) {
        scan_tile(me, next_tile(piece.round, group.x, to_do));
    }
}
