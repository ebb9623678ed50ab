// Packs the elements that are kept, from tiles of ROWS rows of WIDTH. Those are the ones with a flag in keep or, with
// HEADS, the first of each run of equal elements. With NOTES it also tells runs.wesl where the runs begin.

import constants::ROWS;
import package::lookback::{board, look_back, next_tile, Round, SPARE, tiles_to_do};
import package::order::{Bits, key_equal, sort_key};
import package::squads::{Invocation, join, Member};
import package::team::{sum_of, team_scan};
import package::variant::{Quad, WIDTH};

struct Piece {
    round: Round,
    length: u32,
    first_tile: u32,
    capacity: u32,
}

var<push_constant> piece: Piece;
@group(0) @binding(1) var<storage> src: array<Bits>;
@group(0) @binding(2) var<storage, read_write> dst: array<Bits>;
@if(!HEADS) @group(0) @binding(3) var<storage> keep: array<u32>;
// notes is as in runs.wesl, whose stretches have ROWS elements.
@if(NOTES) @group(0) @binding(3) var<storage, read_write> notes: array<u32>;

const TILE = ROWS * WIDTH;

// A quad holds a count of 10 bits for each row, so that one team_scan does for them all.
const_assert ROWS <= 12u && WIDTH < 1024u;

fn count_of(counts: Quad, row: u32) -> u32 {
    return (counts[row % 4u] >> (row / 4u * 10u)) & 1023u;
}

fn is_kept(at: u32, element: Bits) -> bool {
    @if(HEADS) return (at == 0u) | !key_equal(sort_key(element), sort_key(src[max(at, 1u) - 1u]));
    @else return keep[at] != 0u;
}

@if(NOTES) {
    var<workgroup> all_marks: array<Quad, WIDTH>;

    // The barriers of team_scan and look_back stand between this and each writing of all_marks.
    fn note_heads(me: Member, tile: u32) {
        var heads = 0u;
        for (var i = 0u; i < ROWS; i++) {
            let at = me.rank * ROWS + i;
            heads |= count_of(all_marks[at % WIDTH], at / WIDTH) << i;
        }
        notes[arrayLength(&notes) / 2u + tile * WIDTH + me.rank] = heads;
    }
}

fn compact_tile(me: Member, tile: u32) {
    let first = (tile - piece.first_tile) * TILE + me.rank;
    var elements: array<Bits, ROWS>;
    var marks = Quad();
    for (var row = 0u; row < ROWS; row++) {
        // Without a branch, a driver can issue all loads together.
        let at = min(first + row * WIDTH, piece.length - 1u);
        elements[row] = src[at];
        marks[row % 4u] |= u32(is_kept(at, elements[row]) & (first + row * WIDTH < piece.length)) << (row / 4u * 10u);
    }
    @if(NOTES) all_marks[me.rank] = marks;
    let sums = team_scan(me, marks);
    @if(NOTES) note_heads(me, tile);
    let total = sum_of((sums.total & Quad(1023u)) + ((sums.total >> Quad(10u)) & Quad(1023u)) + (sums.total >> Quad(20u)));
    let before = look_back(piece.round, me, tile, total);
    if !before.known {
        return;
    }
    var row_start = before.sum;
    for (var row = 0u; row < ROWS; row++) {
        let place = row_start + count_of(sums.before, row);
        if count_of(marks, row) != 0u && place < piece.capacity {
            dst[place] = elements[row];
        }
        @if(NOTES) if (first + row * WIDTH) % ROWS == 0u {
            notes[(first + row * WIDTH) / ROWS] = place - 1u;
        }
        row_start += count_of(sums.total, row);
    }
    if me.rank == 0u && first + TILE >= piece.length {
        atomicStore(&board[SPARE], row_start);
    }
}

@compute @workgroup_size(WIDTH)
fn compact(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    let me = join(invocation);
    for (var to_do = tiles_to_do(piece.round, group.x, me.rank); to_do != 0u; to_do &= to_do - 1u) {
        compact_tile(me, next_tile(piece.round, group.x, to_do));
    }
}
