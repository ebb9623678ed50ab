// A merge sort of short segments, of which a workgroup has as many whole ones as fit its tile.
// Each invocation sorts ITEMS adjacent keys, and then neighbouring runs are merged until one is left. Only the segment
// that lies across the border of two runs has anything to merge, so short segments cost little.
//
// The merges move sort keys, with their origins in the exchange. The keys and values themselves move once, at the end.

import constants::ITEMS;
import package::order::{Bits, key_less, sort_key};
import package::sort_exchange::{
    exchange, exchange_items, FROM_PLACES, in_tile, Items, key_at, set_item, TILE, Value, value_at, WIDE_KEYS, WIDE_VALUES, Words,
};
import package::sort_segments::GRID_WIDTH;
import package::variant::WIDTH;

struct Job {
    // flip is all ones for descending order.
    flip: u32,
    // Workgroup i finds its segments in the directory at entries_at + i * entry_stride.
    @if(OFFSETS) entries_at: u32,
    @if(OFFSETS) entry_stride: u32,
    @if(!OFFSETS) length: u32,
    @if(!OFFSETS) row_length: u32,
    // A row that is longer than the tile is sorted in runs, for sort_runs.wesl to merge. Any other is one run.
    @if(!OFFSETS) run_length: u32,
}

var<push_constant> job: Job;
@group(0) @binding(0) var<storage, read_write> keys: array<Bits>;
@group(0) @binding(1) var<storage, read_write> values: array<Value>;
// An argsort reads its keys from src.
@group(0) @binding(2) var<storage> src: array<Bits>;
// sort_segments.wesl fills the directory.
@group(0) @binding(3) var<storage> directory: array<u32>;

struct Tile {
    start: u32,
    length: u32,
    // skipped is how much of its row comes before the tile.
    skipped: u32,
    @if(OFFSETS) first_segment: u32,
    @if(OFFSETS) end_segment: u32,
}

// Span is the places of a tile from start up to end.
struct Span {
    start: u32,
    end: u32,
}

@if(OFFSETS) {
    fn tile_of(group: u32) -> Tile {
        let first = directory[job.entries_at + group * job.entry_stride];
        let end = directory[job.entries_at + group * job.entry_stride + 1u];
        return Tile(directory[first], directory[end] - directory[first], 0u, first, end);
    }

    // An invocation asks for its places in order, so it most often wants the segment after the last that it found.
    var<private> next_segment: u32;

    fn segment_at(tile: Tile, place: u32) -> Span {
        var low = max(tile.first_segment, next_segment);
        var high = select(tile.end_segment, low + 1u, tile.start + place < directory[low + 1u]);
        while low + 1u < high {
            let middle = (low + high) / 2u;
            if directory[middle] <= tile.start + place {
                low = middle;
            } else {
                high = middle;
            }
        }
        next_segment = high;
        return Span(directory[low] - tile.start, directory[high] - tile.start);
    }
} @else {
    fn tile_of(group: u32) -> Tile {
        if job.run_length < job.row_length {
            let runs = (job.row_length + job.run_length - 1u) / job.run_length;
            let skipped = group % runs * job.run_length;
            return Tile(group / runs * job.row_length + skipped, min(job.run_length, job.row_length - skipped), skipped);
        }
        let whole_rows = TILE / job.row_length * job.row_length;
        return Tile(group * whole_rows, min(whole_rows, job.length - group * whole_rows), 0u);
    }

    fn segment_at(tile: Tile, place: u32) -> Span {
        let start = place / job.row_length * job.row_length;
        return Span(start, min(start + job.row_length, tile.length));
    }
}

var<workgroup> sort_keys: array<Bits, TILE>;
// first_segments has the segment of each invocation's first place, with its end in the high half.
// Past the tile's length it stays 0.
var<workgroup> first_segments: array<u32, WIDTH>;

// An origin is a place in the tile in its low half, and an index in the segment in its high half.
const_assert TILE < 0x10000u;

// Hand is an invocation's adjacent elements.
struct Hand {
    keys: array<Bits, ITEMS>,
    origins: Words,
}

fn sort_own_places(tile: Tile, local: u32) {
    var hand: Hand;
    var segment = Span();
    // Bit i says that places i - 1 and i are in one segment.
    var joined = 0u;
    for (var i = 0u; i < ITEMS; i++) {
        let place = local * ITEMS + i;
        if place < segment.end {
            joined |= 1u << i;
        } else if place < tile.length {
            segment = segment_at(tile, place);
        }
        if i == 0u {
            first_segments[local] = segment.start | (segment.end << 16u);
        }
        hand.keys[i] = sort_keys[place];
        hand.origins[i] = place | ((place - segment.start) << 16u);
    }
    // Swapping only neighbours keeps equal keys in order.
    for (var round = 0u; round < (ITEMS + 1u) / 2u; round++) {
        for (var i = 1u; i < ITEMS; i += 2u) {
            order_neighbours(&hand, i, joined);
        }
        for (var i = 2u; i < ITEMS; i += 2u) {
            order_neighbours(&hand, i, joined);
        }
    }
    for (var i = 0u; i < ITEMS; i++) {
        sort_keys[local * ITEMS + i] = hand.keys[i];
        exchange[local * ITEMS + i] = hand.origins[i];
    }
}

fn order_neighbours(hand: ptr<function, Hand>, i: u32, joined: u32) {
    let left = hand.keys[i - 1u];
    let right = hand.keys[i];
    let origins = vec2(hand.origins[i - 1u], hand.origins[i]);
    let swap = key_less(right, left) & ((joined & (1u << i)) != 0u);
    hand.keys[i - 1u] = select(left, right, swap);
    hand.keys[i] = select(right, left, swap);
    hand.origins[i - 1u] = select(origins.x, origins.y, swap);
    hand.origins[i] = select(origins.y, origins.x, swap);
}

// left_cursor says how far the merge of two runs has come in the left one, when it is about to fill a place.
fn left_cursor(both: Span, border: u32, place: u32) -> u32 {
    var low = max(both.start + both.end, place + border) - both.end;
    var high = min(place, border);
    while low < high {
        let middle = (low + high) / 2u;
        if key_less(sort_keys[in_tile(border + place - 1u - middle)], sort_keys[in_tile(middle)]) {
            high = middle;
        } else {
            low = middle + 1u;
        }
    }
    return low;
}

// merge_from picks up what the merge of two runs puts at a place and those after it.
fn merge_from(hand: ptr<function, Hand>, both: Span, border: u32, place: u32) {
    var left = left_cursor(both, border, place);
    var right = border + place - left;
    var left_key = sort_keys[in_tile(left)];
    var right_key = sort_keys[in_tile(right)];
    for (var i = 0u; i < ITEMS; i++) {
        let from_right = (right < both.end) & ((left >= border) | key_less(right_key, left_key));
        let taken = select(left, right, from_right);
        hand.keys[i] = select(left_key, right_key, from_right);
        hand.origins[i] = exchange[in_tile(taken)];
        let next_key = sort_keys[in_tile(taken + 1u)];
        left = select(taken + 1u, left, from_right);
        right = select(right, taken + 1u, from_right);
        left_key = select(next_key, left_key, from_right);
        right_key = select(right_key, next_key, from_right);
    }
}

// merge_neighbours merges each two neighbouring runs, which are the places of so many invocations.
fn merge_neighbours(invocations: u32, local: u32) {
    let second = (local & ~(invocations - 1u)) | invocations;
    let border = second * ITEMS;
    let segment = first_segments[second % WIDTH];
    let both = Span(max(segment & 0xffffu, border - invocations * ITEMS), min(segment >> 16u, border + invocations * ITEMS));
    let own = Span(max(both.start, local * ITEMS), min(both.end, (local + 1u) * ITEMS));
    let takes_part = both.start < border && own.start < own.end;
    var hand: Hand;
    if takes_part {
        merge_from(&hand, both, border, own.start);
    }
    workgroupBarrier();
    if takes_part {
        for (var i = 0u; i < ITEMS; i++) {
            if own.start + i < own.end {
                sort_keys[in_tile(own.start + i)] = hand.keys[i];
                exchange[in_tile(own.start + i)] = hand.origins[i];
            }
        }
    }
    workgroupBarrier();
}

fn read_keys(items: ptr<function, Items>, tile: Tile, local: u32) {
    for (var i = 0u; i < ITEMS; i++) {
        if i * WIDTH + local < tile.length {
            @if(ARGSORT) set_item(items, i, vec2(src[tile.start + i * WIDTH + local]), WIDE_KEYS);
            @else set_item(items, i, vec2(keys[tile.start + i * WIDTH + local]), WIDE_KEYS);
        }
    }
}

fn read_values(items: ptr<function, Items>, tile: Tile, local: u32) {
    for (var i = 0u; i < ITEMS; i++) {
        if i * WIDTH + local < tile.length {
            set_item(items, i, vec2(values[tile.start + i * WIDTH + local]), WIDE_VALUES);
        }
    }
}

@compute @workgroup_size(WIDTH)
fn merge_sort(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let tile = tile_of(group.y * GRID_WIDTH + group.x);
    // A segment that is too long for this tile has been listed for another kernel.
    if tile.length == 0u || tile.length > TILE {
        return;
    }
    var unsorted: Items;
    read_keys(&unsorted, tile, local);
    for (var i = 0u; i < ITEMS; i++) {
        sort_keys[i * WIDTH + local] = sort_key(key_at(&unsorted, i)) ^ Bits(job.flip);
    }
    workgroupBarrier();
    if local * ITEMS < tile.length {
        sort_own_places(tile, local);
    }
    workgroupBarrier();
    for (var invocations = 1u; invocations * ITEMS < tile.length; invocations *= 2u) {
        merge_neighbours(invocations, local);
    }

    var origins: Words;
    for (var i = 0u; i < ITEMS; i++) {
        let origin = exchange[i * WIDTH + local];
        origins[i] = origin & 0xffffu;
        @if(ARGSORT) if i * WIDTH + local < tile.length {
            values[tile.start + i * WIDTH + local] = tile.skipped + (origin >> 16u);
        }
    }
    // A sort key loses the bits of a NaN and the sign of a zero. Reading the keys again saves registers.
    var items: Items;
    read_keys(&items, tile, local);
    exchange_items(&items, WIDE_KEYS, local, FROM_PLACES, &origins);
    for (var i = 0u; i < ITEMS; i++) {
        if i * WIDTH + local < tile.length {
            keys[tile.start + i * WIDTH + local] = key_at(&items, i);
        }
    }
    @if(VALUES && !ARGSORT) {
        read_values(&items, tile, local);
        exchange_items(&items, WIDE_VALUES, local, FROM_PLACES, &origins);
        for (var i = 0u; i < ITEMS; i++) {
            if i * WIDTH + local < tile.length {
                values[tile.start + i * WIDTH + local] = value_at(&items, i);
            }
        }
    }
}
