// Scans each tile of ROWS rows of WIDTH quads, and adds the sum of the tiles before it.

import constants::ROWS;
import package::lookback::{has_tile_to_post, look_back, next_tile, post_tile, Round, tile_to_post, tiles_to_finish};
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

// A band is the rows that one team_scan takes. A tile has one or two: a loop over them is not unrolled by every driver.
const BAND = min(ROWS, 4u);
const TILE = ROWS * WIDTH * 4u;

alias Rows = array<Quad, BAND>;

fn position(me: Member, start: u32, row: u32) -> u32 {
    return start + (row * WIDTH + me.rank) * 4u;
}

fn load_band(me: Member, start: u32) -> Rows {
    var rows: Rows;
    // Past the end, load_quad would read the first element while the first tile writes it.
    @if(IN_PLACE) if start + BAND * WIDTH * 4u > piece.length {
        for (var row = 0u; row < BAND; row++) {
            rows[row] = load_own_quad(&src, position(me, start, row), piece.length);
        }
        return rows;
    }
    for (var row = 0u; row < BAND; row++) {
        rows[row] = load_quad(&src, position(me, start, row), piece.length, T());
    }
    return rows;
}

fn load_lower_band(me: Member, tile_start: u32) -> Rows {
    if ROWS > BAND {
        return load_band(me, tile_start + TILE / 2u);
    }
    return Rows();
}

fn sums_of(rows: Rows) -> Quad {
    var sums = Quad();
    for (var row = 0u; row < BAND; row++) {
        sums[row] = sum_of(rows[row]);
    }
    return sums;
}

// scan_band stores the sums of a band's elements, after those before its tile and those of the tile's earlier band.
// It gives the band's total.
fn scan_band(me: Member, start: u32, end: u32, rows: Rows, before: T, carried: T) -> T {
    let sums = team_scan(me, sums_of(rows));
    let starts = carried + (sums_before(sums.total) + sums.before);
    for (var row = 0u; row < BAND; row++) {
        let own = sums_before(rows[row]) + select(Quad(), rows[row], piece.inclusive != 0u);
        @if(IN_PLACE) store_quad(&src, position(me, start, row), end, before + (starts[row] + own));
        @else store_quad(&dst, position(me, start, row), end, before + (starts[row] + own));
    }
    return sum_of(sums.total);
}

fn finish_tile(me: Member, tile: u32) {
    let start = (tile - piece.first_tile) * TILE;
    let upper = load_band(me, start);
    let lower = load_lower_band(me, start);
    let before = look_back(piece.round, me, tile);
    let end = select(0u, piece.length, before.known);
    let carried = scan_band(me, start, end, upper, before.sum, T());
    if ROWS > BAND {
        scan_band(me, start + TILE / 2u, end, lower, before.sum, carried);
    }
}

@compute @workgroup_size(WIDTH)
fn scan(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    let me = join(invocation);
    if has_tile_to_post(piece.round, group.x) {
        let tile = tile_to_post(piece.round, group.x);
        let start = (tile - piece.first_tile) * TILE;
        post_tile(me, tile, sum_of(sums_of(load_band(me, start)) + sums_of(load_lower_band(me, start))));
    }
    for (var tiles = tiles_to_finish(piece.round, group.x, me.rank); tiles != 0u; tiles &= tiles - 1u) {
        finish_tile(me, next_tile(piece.round, group.x, tiles));
    }
}
