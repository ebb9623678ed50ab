// Merges sorted runs of candidates in pairs, and keeps the start of each result. An invocation finds by bisection how
// much of each run comes before its stretch of the result, and merges from there.

import constants::STRETCH;
import package::selection_candidates::{beats, Candidate, NOBODY};
import package::variant::WIDTH;

struct Round {
    lines: u32,
    // A line has count candidates, in runs of which only the last may be short.
    count: u32,
    run: u32,
    pairs_in_line: u32,
    kept_in_pair: u32,
    kept_in_line: u32,
    // Each run of a pair has its own binding. They may be the same list.
    left_stride: u32,
    right_stride: u32,
    right_at: u32,
    // right_first_index is added to the indices on the right.
    right_first_index: u32,
}

var<push_constant> round: Round;
@group(0) @binding(0) var<storage> left: array<Candidate>;
@group(0) @binding(1) var<storage> right: array<Candidate>;
@group(0) @binding(2) var<storage, read_write> kept: array<Candidate>;

struct Run {
    at: u32,
    length: u32,
}

fn on_left(run: Run, i: u32) -> Candidate {
    if i >= run.length {
        return NOBODY;
    }
    return left[run.at + i];
}

fn on_right(run: Run, i: u32) -> Candidate {
    if i >= run.length {
        return NOBODY;
    }
    var candidate = right[run.at + i];
    candidate.x += round.right_first_index;
    return candidate;
}

@compute @workgroup_size(WIDTH)
fn playoff(@builtin(global_invocation_id) id: vec3u) {
    let stretches = (round.kept_in_pair + STRETCH - 1u) / STRETCH;
    let start = id.x % stretches * STRETCH;
    let pair = id.x / stretches % round.pairs_in_line;
    let line = id.x / stretches / round.pairs_in_line;

    let before = pair * 2u * round.run;
    let in_pair = min(round.count - before, 2u * round.run);
    let a = Run(line * round.left_stride + before, min(in_pair, round.run));
    let b = Run(line * round.right_stride + round.right_at + before, in_pair - a.length);
    let end = min(in_pair, round.kept_in_pair);
    if line >= round.lines || start >= end {
        return;
    }

    var taken = start - min(start, b.length);
    let most = min(start, a.length);
    for (var step = 1u << firstLeadingBit((most - taken) | 1u); step > 0u; step >>= 1u) {
        let tried = taken + step;
        if tried <= most && !beats(on_right(b, start - tried), on_left(a, tried - 1u)) {
            taken = tried;
        }
    }

    let kept_at = line * round.kept_in_line + pair * round.kept_in_pair;
    for (var place = start; place < min(start + STRETCH, end); place++) {
        let from_left = on_left(a, taken);
        let from_right = on_right(b, place - taken);
        let is_left = !beats(from_right, from_left);
        kept[kept_at + place] = select(from_right, from_left, is_left);
        taken += u32(is_left);
    }
}
