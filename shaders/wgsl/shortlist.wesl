// Keeps the best few of each part of a line, in order. A workgroup takes a tile, which holds one part of a long line or
// several whole short ones. It sorts runs of the length to keep with a bitonic network, and then halves their number
// until each part has one: two runs, set head to tail, give their better half as a bitonic run.
//
// The tile has the first run of every part, then the second of every part, and so on. So what is left is always at its start.

import constants::ITEMS;
import package::candidates::{beats, better, Candidate, index_of, NOBODY};
import package::field::key_at;
import package::variant::WIDTH;

const TILE = ITEMS * WIDTH;

// What the entrants are.
const ELEMENTS = 0u;
const CANDIDATES = 1u;
// The elements in the heats that the line's k candidates have won.
const MEMBERS = 2u;

struct Round {
    flip: u32,
    nan_key: u32,
    entrants: u32,
    elements_at: u32,
    lines: u32,
    // length counts a line's elements, and count its entrants.
    length: u32,
    count: u32,
    heats: u32,
    k: u32,
    // A part and a run are powers of two, which hold at least count and k, or else fill the tile.
    part_bits: u32,
    run_bits: u32,
    parts_in_line: u32,
    kept_in_line: u32,
}

var<push_constant> round: Round;
@group(0) @binding(1) var<storage> candidates: array<Candidate>;
@group(0) @binding(2) var<storage, read_write> kept: array<Candidate>;

var<workgroup> tile: array<Candidate, TILE>;

// entrant reads without a branch, so that a driver can issue the loads of a whole loop together.
fn entrant(entrants: u32, wanted_line: u32, wanted: u32) -> Candidate {
    let line = min(wanted_line, round.lines - 1u);
    let place = min(wanted, round.count - 1u);
    if entrants == CANDIDATES {
        return select(NOBODY, candidates[line * round.count + place], place == wanted);
    }
    var index = place;
    if entrants == MEMBERS {
        // There is a power of two of heats.
        index = place / round.k * round.heats + (index_of(candidates[line * round.k + place % round.k]) & (round.heats - 1u));
    }
    let key = key_at(round.elements_at + line * round.length + min(index, round.length - 1u), round.flip, round.nan_key);
    return select(NOBODY, Candidate(index, key), (place == wanted) & (index < round.length));
}

fn fill_tile(entrants: u32, local: u32, first_line: u32, first_place: u32) {
    for (var i = 0u; i < ITEMS; i++) {
        let part = (i * WIDTH + local) >> round.part_bits;
        let place = (i * WIDTH + local) - (part << round.part_bits);
        let run = place >> round.run_bits;
        let run_in_tile = run * (TILE >> round.part_bits) + part;
        tile[(((run_in_tile - run) << round.run_bits) + place) % TILE] = entrant(entrants, first_line + part, first_place + place);
    }
}

// exchange is one step of the network. Each of the live slots that lacks the bit meets the one that differs by the mask.
fn exchange(local: u32, live: u32, bit: u32, mask: u32) {
    workgroupBarrier();
    for (var pair = local; pair < min(live, TILE) / 2u; pair += WIDTH) {
        let low = (2u * pair - (pair & (bit - 1u))) % TILE;
        let high = (low ^ mask) % TILE;
        let a = tile[low];
        let b = tile[high];
        if beats(b, a) {
            tile[low] = b;
            tile[high] = a;
        }
    }
}

// sort_bitonic sorts runs of the given length that rise and then fall.
fn sort_bitonic(local: u32, live: u32, length: u32) {
    for (var bit = length / 2u; bit > 0u; bit >>= 1u) {
        exchange(local, live, bit, bit);
    }
}

@compute @workgroup_size(WIDTH)
fn shortlist(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let parts = TILE >> round.part_bits;
    let first_line = group.x / round.parts_in_line * parts;
    let part_in_line = group.x % round.parts_in_line;
    switch round.entrants {
        case ELEMENTS { fill_tile(ELEMENTS, local, first_line, part_in_line * TILE); }
        case CANDIDATES { fill_tile(CANDIDATES, local, first_line, part_in_line * TILE); }
        default { fill_tile(MEMBERS, local, first_line, part_in_line * TILE); }
    }

    for (var level = 0u; level < round.run_bits; level++) {
        let half = 1u << level;
        exchange(local, TILE, half, 2u * half - 1u);
        sort_bitonic(local, TILE, half);
    }
    let run = 1u << round.run_bits;
    for (var level = 0u; level < round.part_bits - round.run_bits; level++) {
        let live = (TILE / 2u) >> level;
        workgroupBarrier();
        for (var slot = local; slot < min(live, TILE); slot += WIDTH) {
            tile[slot] = better(tile[slot], tile[(live + (slot ^ (run - 1u))) % TILE]);
        }
        sort_bitonic(local, live, run);
    }

    workgroupBarrier();
    let kept_in_part = min(round.k, TILE);
    for (var slot = local; slot < min(parts * run, TILE); slot += WIDTH) {
        let line = first_line + (slot >> round.run_bits);
        let place = slot & (run - 1u);
        if line < round.lines && place < min(kept_in_part, round.count - part_in_line * TILE) {
            kept[line * round.kept_in_line + part_in_line * kept_in_part + place] = tile[slot];
        }
    }
}
