// Packs the elements that are kept: those with a flag in src or, with HEADS, the first of each run of equal elements.
// mark notes which they are and counts them for each tile, the host scans the counts, and pack moves the elements.

import package::notes::{is_marked, kept_before, notes, STRETCH, TILE};
import package::order::{Bits, key_equal, sort_key};
import package::squads::{Invocation, join};
import package::team::team_scan;
import package::variant::{Quad, WIDTH};

struct Piece {
    length: u32,
    first_tile: u32,
    counts_at: u32,
    capacity: u32,
}

var<push_constant> piece: Piece;
@group(0) @binding(1) var<storage> src: array<Bits>;
@group(0) @binding(2) var<storage, read_write> dst: array<Bits>;

fn is_kept(at: u32) -> bool {
    @if(HEADS) return (at == 0u) | !key_equal(sort_key(src[at]), sort_key(src[max(at, 1u) - 1u]));
    @else return any(src[at] != Bits());
}

const_assert WIDTH % STRETCH == 0u;

// Each invocation has a bit here for each of its rows. A gap after each stretch spreads the stretches over the banks.
var<workgroup> columns: array<u32, WIDTH / STRETCH * (STRETCH + 1u)>;

// mark reads its tile as STRETCH rows of WIDTH, so that neighbours read neighbouring elements.
@compute @workgroup_size(WIDTH)
fn mark(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    let local = invocation.local;
    var column = 0u;
    for (var row = 0u; row < STRETCH; row++) {
        // Without a branch, a driver can issue all loads together.
        let at = group.x * TILE + row * WIDTH + local;
        column |= u32(is_kept(min(at, piece.length - 1u)) & (at < piece.length)) << row;
    }
    columns[local + local / STRETCH] = column;
    let me = join(invocation);
    workgroupBarrier();
    const ACROSS = WIDTH / STRETCH;
    var marks = 0u;
    for (var i = 0u; i < STRETCH; i++) {
        marks |= ((columns[me.rank % ACROSS * (STRETCH + 1u) + i] >> (me.rank / ACROSS)) & 1u) << i;
    }
    let counts = team_scan(me, Quad(countOneBits(marks), 0u, 0u, 0u));
    let tile = piece.first_tile + group.x;
    notes[tile * WIDTH + me.rank] = marks | (counts.before.x << STRETCH);
    if me.rank == 0u {
        notes[piece.counts_at + tile] = counts.total.x;
    }
}

// A workgroup of pack takes this many rows of a tile.
const ROWS: u32 = constants::ROWS;

@compute @workgroup_size(WIDTH)
fn pack(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let first = group.x * ROWS * WIDTH + local;
    let tile_start = notes[piece.counts_at + piece.first_tile + group.x / (STRETCH / ROWS)];
    var own_notes: array<u32, ROWS>;
    for (var row = 0u; row < ROWS; row++) {
        own_notes[row] = notes[piece.first_tile * WIDTH + first / STRETCH + row * (WIDTH / STRETCH)];
    }
    // What is dropped is not read, which saves time where little is kept.
    var elements: array<Bits, ROWS>;
    for (var row = 0u; row < ROWS; row++) {
        if is_marked(own_notes[row], local % STRETCH) {
            elements[row] = src[first + row * WIDTH];
        }
    }
    for (var row = 0u; row < ROWS; row++) {
        let place = tile_start + kept_before(own_notes[row], local % STRETCH);
        if is_marked(own_notes[row], local % STRETCH) && place < piece.capacity {
            dst[place] = elements[row];
        }
    }
}
