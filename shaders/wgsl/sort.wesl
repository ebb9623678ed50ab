// One pass of a radix sort of long segments, on one byte of the keys. No tile lies across two segments.
// count fills a table with a row for each tile, of how often each digit occurs in it, and sort_sums.wesl sums its
// columns. scatter sorts its tile by the digit in workgroup memory, and writes the runs of equal digits out.
//
// The table and the second copy of the values share one buffer, to stay within four bindings.

import constants::ITEMS;
import package::order::{Bits, sort_key};
import package::sort_exchange::{exchange_items, Items, key_at, set_item, TILE, TO_PLACES, Value, value_at, WIDE_KEYS, WIDE_VALUES, Words};
import package::sort_segments::{GRID_WIDTH, LISTED_WORDS};
import package::sort_sums::DIGITS;
import package::sort_tallies::{count_in, set_tally, SQUAD, SQUADS, sums_before_rank, tally};
import package::variant::WIDTH;

enable subgroup_size_control;

struct Round {
    shift: u32,
    // flip is all ones for descending order.
    flip: u32,
    // row_length is that of every segment, or 0 if scratch lists the tiles, as sort_segments.wesl does.
    row_length: u32,
    // numbering says that the values are the keys' indices, which are yet to be written.
    numbering: u32,
    // Where scratch has its list, and the low and high words of its values. It begins with the table.
    list_at: u32,
    low_at: u32,
    high_at: u32,
}

var<push_constant> round: Round;
@group(0) @binding(0) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(1) var<storage> src: array<Bits>;
@group(0) @binding(2) var<storage, read_write> dst: array<Bits>;
@group(0) @binding(3) var<storage, read_write> values: array<Value>;

struct Tile {
    number: u32,
    start: u32,
    // length is 0 for a workgroup that only fills out the grid.
    length: u32,
    segment_start: u32,
    // The segment has the tiles from first up to end.
    first: u32,
    end: u32,
}

fn tiles_in(length: u32) -> u32 {
    return (length + TILE - 1u) / TILE;
}

fn tile_of(group: vec3u) -> Tile {
    var number = group.y * GRID_WIDTH + group.x;
    var segment_start: u32;
    var segment_length = round.row_length;
    var first: u32;
    if round.row_length != 0u {
        let row = number / tiles_in(segment_length);
        segment_start = row * segment_length;
        first = row * tiles_in(segment_length);
    } else {
        let at = round.list_at + number * LISTED_WORDS;
        segment_start = scratch[at];
        segment_length = scratch[at + 1u];
        first = scratch[at + 2u];
        number = select(number, 0u, segment_length == 0u);
    }
    let skipped = (number - first) * TILE;
    return Tile(number, segment_start + skipped, min(segment_length - skipped, TILE), segment_start, first, first + tiles_in(segment_length));
}

fn digit_of(bits: Bits) -> u32 {
    let key = vec2(sort_key(bits) ^ Bits(round.flip));
    return (select(key.x, key.y, round.shift >= 32u) >> round.shift) % DIGITS;
}

// Loads run on past a short tile, and stop only at the binding's end: that bound spares the compiler's own checks, which
// would have a load wait for its result at once.
fn read_keys(keys: ptr<function, Items>, first: u32, stride: u32) {
    for (var i = 0u; i < ITEMS; i++) {
        set_item(keys, i, vec2(src[min(first + i * stride, arrayLength(&src) - 1u)]), WIDE_KEYS);
    }
}

fn scratch_at(at: u32) -> u32 {
    return scratch[min(at, arrayLength(&scratch) - 1u)];
}

var<workgroup> counts: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(WIDTH)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let tile = tile_of(group);
    var keys: Items;
    read_keys(&keys, tile.start + local, WIDTH);
    for (var i = 0u; i < ITEMS; i++) {
        if i * WIDTH + local < tile.length {
            atomicAdd(&counts[digit_of(key_at(&keys, i))], 1u);
        }
    }
    workgroupBarrier();
    if tile.length != 0u {
        for (var digit = local; digit < DIGITS; digit += WIDTH) {
            scratch[tile.number * DIGITS + digit] = atomicLoad(&counts[digit]);
        }
    }
}

// Each invocation looks after one digit or two adjacent ones, as far as there are any.
const_assert 2u * WIDTH >= DIGITS;
const OWN_DIGITS = (DIGITS + WIDTH - 1u) / WIDTH;

// Census says how often an invocation's digits occur in the segment: before the tile, and in all.
struct Census {
    before: vec2u,
    total: vec2u,
}

fn table_entries(row: u32, rank: u32) -> vec2u {
    var entries = vec2(0u);
    for (var own = 0u; own < OWN_DIGITS; own++) {
        entries[own] = scratch_at(row * DIGITS + (rank * OWN_DIGITS + own) % DIGITS);
    }
    return entries;
}

fn census_of(tile: Tile, rank: u32) -> Census {
    let earlier = table_entries(tile.first, rank);
    return Census(table_entries(tile.number, rank) - earlier, table_entries(tile.end, rank) - earlier);
}

// run_offsets turns a place in the sorted tile into one in the whole array, by digit.
var<workgroup> run_offsets: array<u32, DIGITS>;

// lay_out_runs turns each tally into the place where the squad's first key with that digit goes, and fills run_offsets.
fn lay_out_runs(rank: u32, tile: Tile, census: Census) {
    var in_tile = 0u;
    if rank < DIGITS {
        for (var own = 0u; own < OWN_DIGITS; own++) {
            for (var squad = 0u; squad < SQUADS; squad++) {
                in_tile += tally(squad, rank * OWN_DIGITS + own);
            }
        }
    }
    let smaller = sums_before_rank(rank, vec2(in_tile, census.total.x + census.total.y));
    if rank < DIGITS {
        var place = smaller.x;
        var run_start = tile.segment_start + smaller.y;
        for (var own = 0u; own < OWN_DIGITS; own++) {
            let digit = rank * OWN_DIGITS + own;
            run_offsets[digit] = run_start + census.before[own] - place;
            run_start += census.total[own];
            for (var squad = 0u; squad < SQUADS; squad++) {
                let length = tally(squad, digit);
                set_tally(squad, digit, place);
                place += length;
            }
        }
    }
}

// NOWHERE is the destination of what pads a tile. It lies past every binding, also when an offset in scratch is added.
const NOWHERE = 0x80000000u;

// Values go to scratch in one pass and back in the next.
fn values_are_in_scratch() -> bool {
    return (round.shift & 8u) != 0u;
}

fn read_values(items: ptr<function, Items>, tile: Tile, first: u32) {
    let at = tile.start + first;
    if values_are_in_scratch() {
        for (var i = 0u; i < ITEMS; i++) {
            items.low[i] = scratch_at(round.low_at + at + i * SQUAD);
            @if(WIDE_VALUES) items.high[i] = scratch_at(round.high_at + at + i * SQUAD);
        }
    } else if round.numbering != 0u {
        for (var i = 0u; i < ITEMS; i++) {
            items.low[i] = at - tile.segment_start + i * SQUAD;
        }
    } else {
        for (var i = 0u; i < ITEMS; i++) {
            set_item(items, i, vec2(values[min(at + i * SQUAD, arrayLength(&values) - 1u)]), WIDE_VALUES);
        }
    }
}

fn write_scratch(at: u32, word: u32) {
    if at < arrayLength(&scratch) {
        scratch[at] = word;
    }
}

fn write_values(items: ptr<function, Items>, destinations: ptr<function, Words>) {
    if values_are_in_scratch() {
        for (var i = 0u; i < ITEMS; i++) {
            let at = destinations[i];
            if at < arrayLength(&values) {
                values[at] = value_at(items, i);
            }
        }
    } else {
        for (var i = 0u; i < ITEMS; i++) {
            write_scratch(round.low_at + destinations[i], items.low[i]);
            @if(WIDE_VALUES) write_scratch(round.high_at + destinations[i], items.high[i]);
        }
    }
}

fn scatter_tile(tile: Tile, squad: u32, lane: u32) {
    let rank = squad * SQUAD + lane;
    // A squad has adjacent rows of keys, so that it meets them in order.
    let first = squad * SQUAD * ITEMS + lane;
    var keys: Items;
    read_keys(&keys, tile.start + first, SQUAD);
    let census = census_of(tile, rank);

    // To save registers, a place shares one with its digit. What pads the tile sorts to its end.
    var places: Words;
    for (var i = 0u; i < ITEMS; i++) {
        let digit = select(DIGITS - 1u, digit_of(key_at(&keys, i)), i32(i * SQUAD) < i32(tile.length - first));
        places[i] = count_in(squad, lane, digit) * DIGITS + digit;
    }
    workgroupBarrier();
    lay_out_runs(rank, tile, census);
    workgroupBarrier();
    for (var i = 0u; i < ITEMS; i++) {
        places[i] = places[i] / DIGITS + tally(squad, places[i] % DIGITS);
    }

    exchange_items(&keys, WIDE_KEYS, rank, TO_PLACES, &places);
    var destinations: Words;
    for (var i = 0u; i < ITEMS; i++) {
        let at = run_offsets[digit_of(key_at(&keys, i))] + i * WIDTH + rank;
        destinations[i] = select(NOWHERE, at, i32(i * WIDTH) < i32(tile.length - rank));
    }
    for (var i = 0u; i < ITEMS; i++) {
        let at = destinations[i];
        if at < arrayLength(&dst) {
            dst[at] = key_at(&keys, i);
        }
    }
    @if(VALUES) {
        var items: Items;
        read_values(&items, tile, first);
        exchange_items(&items, WIDE_VALUES, rank, TO_PLACES, &places);
        write_values(&items, &destinations);
    }
}

@if(SUBGROUPS)
@compute @workgroup_size(WIDTH) @subgroup_size(SQUAD)
fn scatter(@builtin(workgroup_id) group: vec3u, @builtin(subgroup_id) squad: u32, @builtin(subgroup_invocation_id) lane: u32) {
    // These bounds always hold, and spare the compiler's own checks.
    scatter_tile(tile_of(group), min(squad, SQUADS - 1u), lane % SQUAD);
}
@else
@compute @workgroup_size(WIDTH)
fn scatter(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    scatter_tile(tile_of(group), local / SQUAD, local % SQUAD);
}
