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

// is_nothing goes by bits, as a driver may take a NaN for 0 in a comparison.
fn is_nothing(folded: Folded) -> bool {
    @if(WIDE || U64 || F64) return all(bitcast<vec2u>(folded) == vec2u());
    @else return bitcast<u32>(folded) == 0u;
}

@compute @workgroup_size(WIDTH)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
    let column = id.x % level.columns;
    let first = id.x / level.columns * STRETCH;
    if first >= level.entries {
        return;
    }
    // All loads come first, so that they are under way together. Past the last entry, they repeat it.
    var rows: array<u32, STRETCH>;
    var sources: array<u32, STRETCH>;
    for (var i = 0u; i < STRETCH; i++) {
        sources[i] = min(first + i, level.entries - 1u);
        rows[i] = target_of(sources[i]);
        if level.order_at != 0u {
            sources[i] = table[level.order_at + sources[i]];
        }
    }
    var values: array<Folded, STRETCH>;
    for (var i = 0u; i < STRETCH; i++) {
        values[i] = select(Folded(), to_folded(src[sources[i] * level.columns + column]), first + i < level.entries);
    }
    // Sorting has put the greatest last.
    if level.order_at != 0u && rows[STRETCH - 1u] >= level.rows {
        trap("indices[address] is past the last row of dst", sources[STRETCH - 1u]);
    }
    var folded = Folded();
    for (var i = 0u; i < STRETCH; i++) {
        folded = combine(folded, values[i]);
        if rows[min(i + 1u, STRETCH - 1u)] != rows[i] || (i == STRETCH - 1u && level.entries <= STRETCH) {
            if rows[i] < level.rows && !is_nothing(folded) {
                let at = rows[i] * level.columns + column;
                dst[at] = from_folded(combine(to_folded(dst[at]), folded));
            }
            folded = Folded();
        }
    }
    next_level[id.x] = from_folded(folded);
}
