// One pass of a radix sort of long segments, on one byte of the keys. No tile lies across two segments.
// count fills a table with a row for each tile, of how often each digit occurs in it. scatter finds from the table where
// its runs of equal digits go, sorts its tile by the digit in workgroup memory, and writes the runs out.
//
// The table and the second copy of the values share one buffer, to stay within four bindings.

import constants::ITEMS;
import package::order::{Bits, sort_key};
import package::sort_exchange::{exchanged, Items, key_of, KEY_WORDS, Places, strided_places, TILE, Value, value_of, VALUE_WORDS};
import package::sort_segments::{GRID_WIDTH, LISTED_WORDS};
import package::sort_sums::DIGITS;
import package::sort_tallies::{count_in, Seat, set_tally, SQUAD, SQUADS, tally};
import package::squads::{Invocation, join, Member};
import package::team::team_scan;
import package::variant::{Quad, WIDTH};

enable subgroup_size_control;

struct Round {
    shift: u32,
    // flip is all ones for descending order.
    flip: u32,
    // row_length is that of every segment, or 0 if scratch lists the tiles, as sort_segments.wesl does.
    row_length: u32,
    // summed says that sort_sums.wesl has run on the table.
    summed: u32,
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

// index_of gives the tile's last element for a place past it. Without a branch, a driver can issue all loads together.
fn index_of(tile: Tile, place: u32) -> u32 {
    return tile.start + min(place, max(tile.length, 1u) - 1u);
}

fn digit_of(item: vec2u) -> u32 {
    let key = vec2(sort_key(key_of(item)));
    return ((select(key.x, key.y, round.shift >= 32u) >> (round.shift % 32u)) ^ round.flip) % DIGITS;
}

fn read_keys(tile: Tile, places: Places) -> Items {
    var keys: Items;
    for (var i = 0u; i < ITEMS; i++) {
        keys[i] = vec2(src[index_of(tile, places[i])]);
    }
    return keys;
}

var<workgroup> counts: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(WIDTH)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let tile = tile_of(group);
    let keys = read_keys(tile, strided_places(local));
    for (var i = 0u; i < ITEMS; i++) {
        if i * WIDTH + local < tile.length {
            atomicAdd(&counts[digit_of(keys[i])], 1u);
        }
    }
    workgroupBarrier();
    if tile.length != 0u {
        for (var digit = local; digit < DIGITS; digit += WIDTH) {
            scratch[tile.number * DIGITS + digit] = atomicLoad(&counts[digit]);
        }
    }
}

// Each invocation looks after the digits rank and rank + WIDTH, as far as there are any.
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
        entries[own] = scratch[row * DIGITS + (own * WIDTH + rank) % DIGITS];
    }
    return entries;
}

fn census_of(tile: Tile, rank: u32) -> Census {
    if round.summed != 0u {
        let earlier = table_entries(tile.first, rank);
        return Census(table_entries(tile.number, rank) - earlier, table_entries(tile.end, rank) - earlier);
    }
    var census = Census();
    for (var row = tile.first; row < tile.end; row++) {
        census.before = select(census.before, census.total, row == tile.number);
        census.total += table_entries(row, rank);
    }
    return census;
}

// run_offsets turns a place in the sorted tile into one in the whole array, by digit.
var<workgroup> run_offsets: array<u32, DIGITS>;

// lay_out_runs turns each tally into the place where the squad's first key with that digit goes, and fills run_offsets.
fn lay_out_runs(me: Member, tile: Tile, census: Census) {
    var lengths = vec2(0u);
    for (var own = 0u; own < OWN_DIGITS; own++) {
        for (var squad = 0u; squad < SQUADS; squad++) {
            lengths[own] += tally(squad, own * WIDTH + me.rank);
        }
    }
    let sums = team_scan(me, Quad(lengths, census.total));
    let starts = sums.before + Quad(0u, sums.total.x, 0u, sums.total.z);
    if me.rank < DIGITS {
        for (var own = 0u; own < OWN_DIGITS; own++) {
            let digit = own * WIDTH + me.rank;
            var place = starts[own];
            run_offsets[digit] = tile.segment_start + starts[2u + own] + census.before[own] - place;
            for (var squad = 0u; squad < SQUADS; squad++) {
                let length = tally(squad, digit);
                set_tally(squad, digit, place);
                place += length;
            }
        }
    }
}

// Values go to scratch in one pass and back in the next.
fn values_are_in_scratch() -> bool {
    return (round.shift & 8u) != 0u;
}

fn read_values(tile: Tile, places: Places) -> Items {
    var items: Items;
    if values_are_in_scratch() {
        for (var i = 0u; i < ITEMS; i++) {
            items[i].x = scratch[round.low_at + index_of(tile, places[i])];
            @if(WIDE_VALUES) items[i].y = scratch[round.high_at + index_of(tile, places[i])];
        }
    } else if round.numbering != 0u {
        for (var i = 0u; i < ITEMS; i++) {
            items[i].x = tile.start - tile.segment_start + places[i];
        }
    } else {
        for (var i = 0u; i < ITEMS; i++) {
            items[i] = vec2(values[index_of(tile, places[i])]);
        }
    }
    return items;
}

fn write_values(tile: Tile, rank: u32, items: Items, destinations: Places) {
    if values_are_in_scratch() {
        for (var i = 0u; i < ITEMS; i++) {
            if i * WIDTH + rank < tile.length {
                values[destinations[i]] = value_of(items[i]);
            }
        }
    } else {
        for (var i = 0u; i < ITEMS; i++) {
            if i * WIDTH + rank < tile.length {
                scratch[round.low_at + destinations[i]] = items[i].x;
                @if(WIDE_VALUES) scratch[round.high_at + destinations[i]] = items[i].y;
            }
        }
    }
}

fn scatter_tile(tile: Tile, seat: Seat, invocation: Invocation) {
    let rank = seat.squad % SQUADS * SQUAD + seat.lane % SQUAD;
    // A squad has adjacent rows of keys, so that it meets them in order.
    var origins: Places;
    for (var i = 0u; i < ITEMS; i++) {
        origins[i] = (rank / SQUAD * ITEMS + i) * SQUAD + rank % SQUAD;
    }
    var keys = read_keys(tile, origins);
    let census = census_of(tile, rank);

    // To save registers, a place shares one with its digit. What pads the tile sorts to its end.
    var places: Places;
    for (var i = 0u; i < ITEMS; i++) {
        let digit = select(DIGITS - 1u, digit_of(keys[i]), origins[i] < tile.length);
        places[i] = count_in(seat, digit) * DIGITS + digit;
    }
    workgroupBarrier();
    lay_out_runs(join(invocation), tile, census);
    workgroupBarrier();
    for (var i = 0u; i < ITEMS; i++) {
        places[i] = places[i] / DIGITS + tally(seat.squad, places[i] % DIGITS);
    }

    @if(VALUES) let unsorted = read_values(tile, origins);
    keys = exchanged(keys, KEY_WORDS, places, strided_places(rank));
    var destinations: Places;
    for (var i = 0u; i < ITEMS; i++) {
        destinations[i] = run_offsets[digit_of(keys[i])] + i * WIDTH + rank;
        if i * WIDTH + rank < tile.length {
            dst[destinations[i]] = key_of(keys[i]);
        }
    }
    @if(VALUES) write_values(tile, rank, exchanged(unsorted, VALUE_WORDS, places, strided_places(rank)), destinations);
}

@if(SUBGROUPS)
@compute @workgroup_size(WIDTH) @subgroup_size(SQUAD)
fn scatter(@builtin(workgroup_id) group: vec3u, @builtin(subgroup_invocation_id) lane: u32, invocation: Invocation) {
    scatter_tile(tile_of(group), Seat(invocation.subgroup, lane), invocation);
}
@else
@compute @workgroup_size(WIDTH)
fn scatter(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    scatter_tile(tile_of(group), Seat(invocation.local / SQUAD, invocation.local % SQUAD), invocation);
}
