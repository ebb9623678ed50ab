// Deals each line out to heats, as cards are dealt, and keeps the winner of each heat. The lines of a slab are
// interleaved, so a slab is read as a matrix with a column for each heat of each line. An invocation takes one column.

import constants::UNROLL;
import package::selection_candidates::{better, Candidate, key_of, NOBODY};
import package::selection_section::key_at;
import package::order::key_less;
import package::variant::WIDTH;

struct Round {
    flip: u32,
    nan_key: u32,
    // The first round reads elements, from elements_at. The others read candidates.
    is_first: u32,
    elements_at: u32,
    slabs: u32,
    slab_size: u32,
    lines_in_slab: u32,
    columns: u32,
}

var<push_constant> round: Round;
@group(0) @binding(1) var<storage> candidates: array<Candidate>;
@group(0) @binding(2) var<storage, read_write> winners: array<Candidate>;

// Both loops read the last row again in place of those past it, so that a driver can issue UNROLL loads together.

fn best_element(top: u32, column: u32, last_row: u32) -> Candidate {
    var best_key = key_of(NOBODY);
    var best_row = 0u;
    for (var batch = 0u; batch < last_row / UNROLL + 1u; batch++) {
        for (var i = 0u; i < UNROLL; i++) {
            let row = min(batch * UNROLL + i, last_row);
            let key = key_at(round.elements_at + top + row * round.columns, round.flip, round.nan_key);
            let is_better = key_less(key, best_key);
            best_key = select(best_key, key, is_better);
            best_row = select(best_row, row, is_better);
        }
    }
    return Candidate((best_row * round.columns + column) / round.lines_in_slab, best_key);
}

fn best_candidate(top: u32, last_row: u32) -> Candidate {
    var best = NOBODY;
    for (var batch = 0u; batch < last_row / UNROLL + 1u; batch++) {
        for (var i = 0u; i < UNROLL; i++) {
            best = better(best, candidates[top + min(batch * UNROLL + i, last_row) * round.columns]);
        }
    }
    return best;
}

@compute @workgroup_size(WIDTH)
fn heats(@builtin(global_invocation_id) id: vec3u) {
    let slab = id.x / round.columns;
    let column = id.x % round.columns;
    let top = slab * round.slab_size + column;
    let last_row = (round.slab_size - 1u - column) / round.columns;
    var winner: Candidate;
    if slab < round.slabs {
        if round.is_first != 0u {
            winner = best_element(top, column, last_row);
        } else {
            winner = best_candidate(top, last_row);
        }
        winners[id.x] = winner;
    }
}
