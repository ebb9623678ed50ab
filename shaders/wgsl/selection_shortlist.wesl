// Keeps the best few of each part of a line, in order. A workgroup takes a tile, which holds one part of a long line or
// several whole short ones. It sorts runs of the length to keep with a bitonic network, and then halves their number
// until each part has one: two runs, set head to tail, give their better half as a bitonic run.
//
// The tile has the first run of every part, then the second of every part, and so on. So what is left is always at its start.

import constants::ITEMS;
import package::selection_candidates::{beats, better, Candidate, index_of, NOBODY};
import package::selection_section::key_at;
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
    // parts is how many a tile holds.
    parts: u32,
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

// cell gives where a slot is kept. Slots that are a power of two apart would else share their memory banks.
fn cell(slot: u32) -> u32 {
    return (slot ^ (slot / 16u % 4u * 5u)) % TILE;
}

fn fill_tile(entrants: u32, local: u32, first_line: u32, first_place: u32) {
    for (var i = 0u; i < ITEMS; i++) {
        let part = (i * WIDTH + local) >> round.part_bits;
        let place = (i * WIDTH + local) - (part << round.part_bits);
        let run = place >> round.run_bits;
        let found = entrant(entrants, first_line + part, first_place + place);
        if part < round.parts {
            tile[cell(((run * round.parts + part - run) << round.run_bits) + place)] = found;
        }
    }
}

struct Pair {
    first: Candidate,
    second: Candidate,
}

fn in_order(a: Candidate, b: Candidate) -> Pair {
    let swap = beats(b, a);
    return Pair(select(a, b, swap), select(b, a, swap));
}

// one_step has each of the live slots meet its neighbour.
fn one_step(local: u32, live: u32) {
    workgroupBarrier();
    for (var i = local; i < min(live, TILE) / 2u; i += WIDTH) {
        let pair = in_order(tile[cell(2u * i)], tile[cell(2u * i + 1u)]);
        tile[cell(2u * i)] = pair.first;
        tile[cell(2u * i + 1u)] = pair.second;
    }
}

// two_steps works on runs of four quarters. Each slot of the first half meets its match in the second, which may be
// taken backwards. Then the same happens, forwards, within each half.
fn two_steps(local: u32, live: u32, quarter: u32, backwards: bool) {
    workgroupBarrier();
    for (var i = local; i < min(live, TILE) / 4u; i += WIDTH) {
        let first = 4u * i - 3u * (i & (quarter - 1u));
        let third = (first + 2u * quarter) ^ select(0u, quarter - 1u, backwards);
        let cells = vec4(cell(first), cell(first + quarter), cell(third), cell(third + quarter));
        let left = in_order(tile[cells.x], tile[select(cells.z, cells.w, backwards)]);
        let right = in_order(tile[cells.y], tile[select(cells.w, cells.z, backwards)]);
        let low = in_order(left.first, right.first);
        let high = in_order(left.second, right.second);
        tile[cells.x] = low.first;
        tile[cells.y] = low.second;
        tile[cells.z] = high.first;
        tile[cells.w] = high.second;
    }
}

// sort_runs sorts runs of 2^bits slots. Each has two sorted halves or, failing that, is bitonic.
fn sort_runs(local: u32, live: u32, bits: u32, has_sorted_halves: bool) {
    for (var step = 0u; step < bits / 2u; step++) {
        two_steps(local, live, 1u << (bits - 2u * step - 2u), has_sorted_halves && step == 0u);
    }
    if bits % 2u == 1u {
        one_step(local, live);
    }
}

@compute @workgroup_size(WIDTH)
fn shortlist(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let first_line = group.x / round.parts_in_line * round.parts;
    let part_in_line = group.x % round.parts_in_line;
    let first_place = part_in_line * TILE;
    switch round.entrants {
        case ELEMENTS { fill_tile(ELEMENTS, local, first_line, first_place); }
        case CANDIDATES { fill_tile(CANDIDATES, local, first_line, first_place); }
        default { fill_tile(MEMBERS, local, first_line, first_place); }
    }

    let run = 1u << round.run_bits;
    var live = min(round.parts << round.part_bits, TILE);
    for (var level = 0u; level < round.part_bits; level++) {
        let is_growing = level < round.run_bits;
        if !is_growing {
            live /= 2u;
            workgroupBarrier();
            for (var slot = local; slot < min(live, TILE); slot += WIDTH) {
                tile[cell(slot)] = better(tile[cell(slot)], tile[cell(live + (slot ^ (run - 1u)))]);
            }
        }
        sort_runs(local, live, min(level + 1u, round.run_bits), is_growing);
    }

    workgroupBarrier();
    let kept_in_part = min(round.k, TILE);
    for (var slot = local; slot < min(live, TILE); slot += WIDTH) {
        let line = first_line + (slot >> round.run_bits);
        let place = slot & (run - 1u);
        if line < round.lines && place < min(kept_in_part, round.count - first_place) {
            kept[line * round.kept_in_line + part_in_line * kept_in_part + place] = tile[cell(slot)];
        }
    }
}
