// Looks for patterns at 16 offsets an invocation. mark notes where some pattern begins and counts each tile's matches,
// the host scans the counts, and list walks the trie again at the marked offsets alone. patterns.go builds the tables.

import constants::HASH_FACTOR;
import package::squads::{Invocation, join};
import package::team::{team_scan, team_sum};
import package::variant::{Quad, WIDTH};

struct Search {
    length: u32,
    capacity: u32,
    // The filter has a bit for each hash of the bytes that prefix_mask selects.
    prefix_mask: u32,
    hash_shift: u32,
    // Where scratch has its parts. It begins with a word for each tile.
    tail_at: u32,
    filter_at: u32,
    trie_at: u32,
    marks_at: u32,
}

struct Match {
    offset: u32,
    pattern: u32,
}

var<push_constant> search: Search;
// text has the whole words. The bytes after them are in scratch, since a binding cannot end inside a word.
@group(0) @binding(0) var<storage> text: array<u32>;
@group(0) @binding(1) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(2) var<storage, read_write> matches: array<Match>;

// The words of a node.
const PARENT = 0u;
const CHILDREN = 1u;
const PATTERN = 2u;

const NONE = 0xffffffffu;

var<private> tail: u32;

fn field(node: u32, word: u32) -> u32 {
    return scratch[search.trie_at + node * 3u + word];
}

fn text_word(index: u32) -> u32 {
    let whole = index < search.length / 4u;
    return select(tail, text[select(0u, index, whole)], whole);
}

// child follows the byte at an offset from a node, or gives NONE.
fn child(node: u32, offset: u32) -> u32 {
    if offset >= search.length {
        return NONE;
    }
    let next = field(node, CHILDREN) + ((text_word(offset / 4u) >> (offset % 4u * 8u)) & 0xffu);
    return select(NONE, next, field(next, PARENT) == node);
}

// candidates has a bit for each of the 16 offsets from first that the filter lets through.
fn candidates(first: u32) -> u32 {
    var words: array<u32, 5>;
    for (var i = 0u; i < 5u; i++) {
        words[i] = text_word(first / 4u + i);
    }
    var passed = 0u;
    for (var i = 0u; i < 16u; i++) {
        let shift = i % 4u * 8u;
        let prefix = (words[i / 4u] >> shift) | ((words[i / 4u + 1u] << 8u) << (24u - shift));
        let hash = ((prefix & search.prefix_mask) * HASH_FACTOR) >> search.hash_shift;
        passed |= ((scratch[search.filter_at + hash / 32u] >> (hash % 32u)) & 1u) << i;
    }
    return passed;
}

@compute @workgroup_size(WIDTH)
fn mark(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    tail = scratch[search.tail_at];
    let run = group.x * WIDTH + invocation.local;
    var marks = 0u;
    var found = 0u;
    for (var rest = candidates(run * 16u); rest != 0u; rest &= rest - 1u) {
        let i = firstTrailingBit(rest);
        var offset = run * 16u + i;
        for (var node = child(0u, offset); node != NONE; node = child(node, offset)) {
            if field(node, PATTERN) != NONE {
                marks |= 1u << i;
                found++;
            }
            offset++;
        }
    }
    scratch[search.marks_at + run] = (found << 16u) | marks;
    let me = join(invocation);
    found = team_sum(me, found);
    if me.rank == 0u {
        scratch[group.x] = found;
    }
}

@compute @workgroup_size(WIDTH)
fn list(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    let me = join(invocation);
    tail = scratch[search.tail_at];
    let run = group.x * WIDTH + me.rank;
    let marks = scratch[search.marks_at + run];
    var at = scratch[group.x] + team_scan(me, Quad(marks >> 16u, 0u, 0u, 0u)).before.x;
    for (var rest = marks & 0xffffu; rest != 0u; rest &= rest - 1u) {
        let start = run * 16u + firstTrailingBit(rest);
        var offset = start;
        for (var node = child(0u, offset); node != NONE && at < search.capacity; node = child(node, offset)) {
            let pattern = field(node, PATTERN);
            if pattern != NONE {
                matches[at] = Match(start, pattern);
                at++;
            }
            offset++;
        }
    }
}
