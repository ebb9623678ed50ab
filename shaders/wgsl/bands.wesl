// Folds values within bands: runs of invocations, a power of two long, that share a row of some job. Every member of a
// band gets the same result. All invocations of a workgroup must make each call.
//
// A band is folded within squads of SQUAD invocations, and then across them. With SHUFFLES a squad is a subgroup, whose
// size the entry point must ask for. Without, values travel through workgroup memory. An invocation's rank is its
// number in the workgroup, squad by squad.

import constants::SQUAD;
import package::variant::{Quad, WIDTH};

const SQUADS = WIDTH / SQUAD;

@if(SHUFFLES) {
    struct Invocation {
        @builtin(subgroup_id) squad: u32,
        @builtin(subgroup_invocation_id) lane: u32,
    }

    var<workgroup> passed: array<Quad, SQUADS>;

    // The bounds always hold, and spare the compiler's own checks.
    fn rank_of(invocation: Invocation) -> u32 {
        return min(invocation.squad, SQUADS - 1u) * SQUAD + min(invocation.lane, SQUAD - 1u);
    }

    fn swap(rank: u32, value: Quad, distance: u32) -> Quad {
        return subgroupShuffleXor(value, distance);
    }
} @else {
    struct Invocation {
        @builtin(local_invocation_index) local: u32,
    }

    var<workgroup> passed: array<Quad, WIDTH>;

    fn rank_of(invocation: Invocation) -> u32 {
        return invocation.local;
    }

    fn swap(rank: u32, value: Quad, distance: u32) -> Quad {
        workgroupBarrier();
        passed[rank] = value;
        workgroupBarrier();
        return passed[rank ^ distance];
    }
}

// A select would also add what is only to be compared, and finite checks would trap where that overflows.
fn fold(a: Quad, b: Quad, greatest: bool) -> Quad {
    if greatest {
        return max(a, b);
    }
    return a + b;
}

// band_fold gives the four sums, or the four greatest values, of a band of the given length.
fn band_fold(rank: u32, length: u32, value: Quad, greatest: bool) -> Quad {
    var folded = value;
    for (var distance = 1u; distance < SQUAD; distance *= 2u) {
        if distance < length {
            folded = fold(folded, swap(rank, folded, distance), greatest);
        }
    }
    if length > SQUAD {
        workgroupBarrier();
        if rank % SQUAD == 0u {
            passed[rank / SQUAD] = folded;
        }
        workgroupBarrier();
        let first = (rank & ~(length - 1u)) / SQUAD;
        folded = passed[first];
        for (var squad = 1u; squad < min(length / SQUAD, SQUADS); squad++) {
            folded = fold(folded, passed[(first + squad) % SQUADS], greatest);
        }
    }
    return folded;
}
