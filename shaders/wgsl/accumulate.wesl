// Folds entries, each a row with a target, into those rows of dst, in an order that is the same on every run.
// Entries with the same target are next to each other.
//
// An invocation takes one column of a stretch of entries. It folds each run of one target into dst, except its last,
// which may go on in the next stretch. So no two invocations touch one element. That last run becomes an entry of the
// next level, which the host dispatches in turn until one stretch is left.

import constants::STRETCH;
import package::folding::{combine, Element, Folded, from_folded, to_folded};
import package::variant::WIDTH;

struct Level {
    entries: u32,
    // Each entry stands for this many of the first level's, of which there are first_entries.
    covers: u32,
    first_entries: u32,
    columns: u32,
    // A target from rows on is left out.
    rows: u32,
    // Unless order_at is 0, table says from there on which row of src each entry is. The targets are then the caller's.
    order_at: u32,
}

var<push_constant> level: Level;
@group(0) @binding(0) var<storage, read_write> dst: array<Element>;
@group(0) @binding(1) var<storage> src: array<Element>;
// table begins with the targets of the first level.
@group(0) @binding(2) var<storage> table: array<u32>;
@group(0) @binding(3) var<storage, read_write> next_level: array<Element>;

fn target_of(entry: u32) -> u32 {
    return table[min((entry + 1u) * level.covers, level.first_entries) - 1u];
}

@compute @workgroup_size(WIDTH)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
    let column = id.x % level.columns;
    let first = id.x / level.columns * STRETCH;
    if first >= level.entries {
        return;
    }
    let count = min(level.entries - first, STRETCH);
    var folded = Folded();
    var row = target_of(first);
    for (var i = 0u; i < count; i++) {
        var source = first + i;
        if level.order_at != 0u {
            source = table[level.order_at + source];
            if row >= level.rows {
                trap("indices[address] is past the last row of dst", source);
            }
        }
        folded = combine(folded, to_folded(src[source * level.columns + column]));
        let next_row = target_of(first + min(i + 1u, count - 1u));
        if next_row != row || (i + 1u == count && level.entries <= STRETCH) {
            if row < level.rows {
                let at = row * level.columns + column;
                dst[at] = from_folded(combine(to_folded(dst[at]), folded));
            }
            folded = Folded();
        }
        row = next_row;
    }
    next_level[id.x] = from_folded(folded);
}
