// Each squad of a radix sort goes through its keys a row at a time, and keeps a tally for each digit.
// With SUBGROUPS a squad is a subgroup of the size that the kernel requires, at most 32. Without, it is 16 invocations.

import package::sort_sums::{DIGIT_BITS, DIGITS};
import package::squads::{Invocation, join};
import package::team::team_scan;
import package::variant::{Quad, WIDTH};

@if(SUBGROUPS) const SQUAD: u32 = constants::SUBGROUP_SIZE;
@else const SQUAD = 16u;
const SQUADS = WIDTH / SQUAD;

fn tally_at(squad: u32, digit: u32) -> u32 {
    return squad * DIGITS + digit % DIGITS;
}

@if(SUBGROUPS) {
    var<workgroup> tallies: array<u32, SQUADS * DIGITS>;

    fn tally(squad: u32, digit: u32) -> u32 {
        return tallies[tally_at(squad, digit)];
    }

    fn set_tally(squad: u32, digit: u32, value: u32) {
        tallies[tally_at(squad, digit)] = value;
    }

    // peers_of gives a bit for each lane that has the same digit.
    fn peers_of(digit: u32) -> u32 {
        var others = 0u;
        for (var bit = 0u; bit < DIGIT_BITS; bit++) {
            let is_set = (digit & (1u << bit)) != 0u;
            others |= subgroupBallot(is_set).x ^ select(0u, 0xffffffffu, is_set);
        }
        return ~others & (0xffffffffu >> (32u - SQUAD));
    }

    // count_in adds a row of digits to the tallies, and says how often the squad has met this one before.
    fn count_in(squad: u32, lane: u32, digit: u32) -> u32 {
        let peers = peers_of(digit);
        let before = tally(squad, digit) + countOneBits(peers & ((1u << lane) - 1u));
        subgroupBarrier();
        if (peers & (0xfffffffeu << lane)) == 0u {
            set_tally(squad, digit, before + 1u);
        }
        subgroupBarrier();
        return before;
    }

    var<workgroup> squad_sums: array<vec2u, SQUADS>;

    // sums_before_rank scans across the first DIGITS invocations. A known size makes it far shorter than team_scan.
    fn sums_before_rank(rank: u32, value: vec2u) -> vec2u {
        var sums = value;
        for (var step = 0u; step < countTrailingZeros(SQUAD); step++) {
            sums += select(vec2(0u), subgroupShuffleUp(sums, 1u << step), rank % SQUAD >= 1u << step);
        }
        if rank % SQUAD == SQUAD - 1u {
            squad_sums[rank / SQUAD] = sums;
        }
        workgroupBarrier();
        for (var squad = 0u; squad < min(WIDTH, DIGITS) / SQUAD - 1u; squad++) {
            sums += select(vec2(0u), squad_sums[squad], squad < rank / SQUAD);
        }
        return sums - value;
    }
} @else {
    var<workgroup> tallies: array<atomic<u32>, SQUADS * DIGITS>;

    fn tally(squad: u32, digit: u32) -> u32 {
        return atomicLoad(&tallies[tally_at(squad, digit)]);
    }

    fn set_tally(squad: u32, digit: u32, value: u32) {
        atomicStore(&tallies[tally_at(squad, digit)], value);
    }

    // The lanes that share a digit find each other by their marks in the high half of its tally.
    fn count_in(squad: u32, lane: u32, digit: u32) -> u32 {
        let shared_tally = &tallies[tally_at(squad, digit)];
        let mark = 0x10000u << lane;
        atomicAdd(shared_tally, mark);
        workgroupBarrier();
        let seen = atomicLoad(shared_tally);
        workgroupBarrier();
        atomicSub(shared_tally, mark - 1u);
        return (seen & 0xffffu) + countOneBits((seen & (mark - 1u)) >> 16u);
    }

    fn sums_before_rank(rank: u32, value: vec2u) -> vec2u {
        return team_scan(join(Invocation(rank)), Quad(value, 0u, 0u)).before.xy;
    }
}
