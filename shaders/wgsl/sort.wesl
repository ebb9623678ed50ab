// One pass of a radix sort, on one byte of the keys. count fills a table with how often each digit occurs in each tile,
// digit by digit. The host scans it, which gives the place where each run of equal digits goes. A scatter then sorts
// its tile by the digit in workgroup memory, four bits at a time, and writes the runs out.
//
// The table and the second copy of the data share one buffer, to stay within four bindings.

import constants::ITEMS;
import package::order::{LARGEST, sort_key};
import package::squads::{Invocation, join, Member};
import package::team::{sum_of, sums_before, team_scan};
import package::variant::{Quad, WIDTH};

// Each invocation has ITEMS keys, which four-bit counters must count. An odd number spreads them over the memory banks.
const_assert ITEMS <= 15u;
const TILE = ITEMS * WIDTH;
const DIGITS = 256u;

struct Round {
    length: u32,
    tiles: u32,
    shift: u32,
    // Where scratch has its keys and values. It begins with the table.
    keys_at: u32,
    values_at: u32,
}

var<push_constant> round: Round;
@group(0) @binding(0) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(1) var<storage, read_write> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> values: array<u32>;

alias Items = array<u32, ITEMS>;
alias Words = ptr<storage, array<u32>, read_write>;

fn digit_of(key: u32) -> u32 {
    return (sort_key(key) >> round.shift) % DIGITS;
}

// Passes alternate in direction, and the last one ends in the caller's buffers.
fn reads_scratch() -> bool {
    return (round.shift & 8u) != 0u;
}

// read_items gives every WIDTH-th element of a tile. What pads the last tile sorts to its end.
fn read_items(data: Words, scratch_at: u32, tile: u32, rank: u32) -> Items {
    var items: Items;
    let first = tile * TILE + rank;
    if reads_scratch() {
        for (var i = 0u; i < ITEMS; i++) {
            items[i] = scratch[scratch_at + min(first + i * WIDTH, round.length - 1u)];
        }
    } else {
        for (var i = 0u; i < ITEMS; i++) {
            items[i] = (*data)[min(first + i * WIDTH, round.length - 1u)];
        }
    }
    for (var i = 0u; i < ITEMS; i++) {
        items[i] = select(LARGEST, items[i], first + i * WIDTH < round.length);
    }
    return items;
}

var<workgroup> counts: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(WIDTH)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    var items = read_items(&keys, round.keys_at, group.x, local);
    for (var i = 0u; i < ITEMS; i++) {
        if group.x * TILE + i * WIDTH + local < round.length {
            atomicAdd(&counts[digit_of(items[i])], 1u);
        }
    }
    workgroupBarrier();
    for (var digit = local; digit < DIGITS; digit += WIDTH) {
        scratch[digit * round.tiles + group.x] = atomicLoad(&counts[digit]);
    }
}

var<workgroup> exchange: array<u32, max(ITEMS, 8u) * WIDTH>;
// run_offsets turns a place in the sorted tile into one in the whole array, by digit.
var<workgroup> run_offsets: array<u32, DIGITS>;

// Where this invocation's items go: in the tile by each half of the digit, and then in the whole array.
var<private> low_places: Items;
var<private> high_places: Items;
var<private> destinations: Items;

// put fills the exchange, once everyone has finished with what it held.
fn put(items: Items, places: Items) {
    workgroupBarrier();
    for (var i = 0u; i < ITEMS; i++) {
        exchange[places[i]] = items[i];
    }
    workgroupBarrier();
}

fn strided_places(me: Member) -> Items {
    var places: Items;
    for (var i = 0u; i < ITEMS; i++) {
        places[i] = i * WIDTH + me.rank;
    }
    return places;
}

fn take_adjacent(me: Member) -> Items {
    var items: Items;
    for (var i = 0u; i < ITEMS; i++) {
        items[i] = exchange[me.rank * ITEMS + i];
    }
    return items;
}

// stable_places ranks a tile, of which each invocation has adjacent keys, by four bits. It overwrites the exchange.
fn stable_places(me: Member, items: Items, shift: u32) -> Items {
    var places: Items;
    var nibbles: Items;
    var seen = vec2(0u); // sixteen counters of four bits
    for (var i = 0u; i < ITEMS; i++) {
        let nibble = (sort_key(items[i]) >> shift) & 15u;
        let field = (nibble & 7u) * 4u;
        nibbles[i] = nibble;
        places[i] = (select(seen.x, seen.y, nibble >= 8u) >> field) & 15u;
        seen += select(vec2(1u << field, 0u), vec2(0u, 1u << field), nibble >= 8u);
    }

    // Widened to 16 bits, component c of a quad counts nibble c in its low half and c + 4 in its high half.
    var smaller = 0u;
    for (var side = 0u; side < 2u; side++) {
        let sums = team_scan(me, (Quad(seen[side]) >> vec4(0u, 4u, 8u, 12u)) & Quad(0x000f000fu));
        let total = sum_of(sums.total);
        let starts = sums.before + sums_before(sums.total) + (total << 16u) + smaller * 0x10001u;
        smaller = (total & 0xffffu) + (total >> 16u);
        // Registers cannot be indexed, so each invocation parks its starts in a column of its own.
        for (var c = 0u; c < 4u; c++) {
            exchange[(side * 4u + c) * WIDTH + me.rank] = starts[c];
        }
    }
    for (var i = 0u; i < ITEMS; i++) {
        let nibble = nibbles[i];
        let starts = exchange[((nibble & 8u) / 2u + (nibble & 3u)) * WIDTH + me.rank];
        places[i] += (starts >> ((nibble & 4u) * 4u)) & 0xffffu;
    }
    return places;
}

// write_out sends the sorted tile in the exchange to its destinations.
fn write_out(data: Words, scratch_at: u32, tile: u32, me: Member) {
    let present = round.length - tile * TILE;
    if reads_scratch() {
        for (var i = 0u; i < ITEMS; i++) {
            if i * WIDTH + me.rank < present {
                (*data)[destinations[i]] = exchange[i * WIDTH + me.rank];
            }
        }
    } else {
        for (var i = 0u; i < ITEMS; i++) {
            if i * WIDTH + me.rank < present {
                scratch[scratch_at + destinations[i]] = exchange[i * WIDTH + me.rank];
            }
        }
    }
}

fn move_keys(me: Member, tile: u32) {
    var items = read_items(&keys, round.keys_at, tile, me.rank);
    for (var digit = me.rank; digit < DIGITS; digit += WIDTH) {
        run_offsets[digit] = scratch[digit * round.tiles + tile];
    }
    put(items, strided_places(me));
    items = take_adjacent(me);
    low_places = stable_places(me, items, round.shift);
    put(items, low_places);
    items = take_adjacent(me);
    high_places = stable_places(me, items, round.shift + 4u);
    put(items, high_places);

    var digits: Items;
    for (var i = 0u; i < ITEMS; i++) {
        let place = i * WIDTH + me.rank;
        digits[i] = digit_of(exchange[place]);
        if digits[i] != digit_of(exchange[max(place, 1u) - 1u]) {
            run_offsets[digits[i]] -= place;
        }
    }
    workgroupBarrier();
    for (var i = 0u; i < ITEMS; i++) {
        destinations[i] = run_offsets[digits[i] % DIGITS] + i * WIDTH + me.rank;
    }
    write_out(&keys, round.keys_at, tile, me);
}

@compute @workgroup_size(WIDTH)
fn scatter_keys(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    move_keys(join(invocation), group.x);
}

@compute @workgroup_size(WIDTH)
fn scatter_pairs(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    let me = join(invocation);
    move_keys(me, group.x);
    put(read_items(&values, round.values_at, group.x, me.rank), strided_places(me));
    put(take_adjacent(me), low_places);
    put(take_adjacent(me), high_places);
    write_out(&values, round.values_at, group.x, me);
}
