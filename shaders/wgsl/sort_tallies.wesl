// Each squad of a radix sort goes through its keys a row at a time, and keeps a tally for each digit.
// With SUBGROUPS a squad is a subgroup of the size that the kernel requires. Without, it is 16 invocations.

import package::sort_sums::{DIGIT_BITS, DIGITS};
import package::variant::WIDTH;

@if(SUBGROUPS) const SQUAD: u32 = constants::SUBGROUP_SIZE;
@else const SQUAD = 16u;
const SQUADS = WIDTH / SQUAD;

struct Seat {
    squad: u32,
    lane: u32,
}

fn tally_at(squad: u32, digit: u32) -> u32 {
    return squad % SQUADS * DIGITS + digit % DIGITS;
}

@if(SUBGROUPS) {
    var<workgroup> tallies: array<u32, SQUADS * DIGITS>;

    fn tally(squad: u32, digit: u32) -> u32 {
        return tallies[tally_at(squad, digit)];
    }

    fn set_tally(squad: u32, digit: u32, value: u32) {
        tallies[tally_at(squad, digit)] = value;
    }

    // Lanes has a bit for each of up to 64 lanes.
    alias Lanes = vec2u;

    fn lanes_below(lane: u32) -> Lanes {
        let low = (1u << (lane % 32u)) - 1u;
        return select(Lanes(low, 0u), Lanes(0xffffffffu, low), SQUAD > 32u && lane >= 32u);
    }

    fn count_lanes(lanes: Lanes) -> u32 {
        return countOneBits(lanes.x) + select(0u, countOneBits(lanes.y), SQUAD > 32u);
    }

    // count_in adds a row of digits to the tallies, and says how often the squad has met this one before.
    fn count_in(seat: Seat, digit: u32) -> u32 {
        var peers = Lanes(0xffffffffu >> (32u - min(SQUAD, 32u)));
        for (var bit = 0u; bit < DIGIT_BITS; bit++) {
            let is_set = (digit & (1u << bit)) != 0u;
            let votes = subgroupBallot(is_set).xy;
            peers &= select(~votes, votes, is_set);
        }
        let in_row = count_lanes(peers & lanes_below(seat.lane));
        let earlier = tally(seat.squad, digit);
        subgroupBarrier();
        if in_row == 0u {
            set_tally(seat.squad, digit, earlier + count_lanes(peers));
        }
        subgroupBarrier();
        return earlier + in_row;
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
    fn count_in(seat: Seat, digit: u32) -> u32 {
        let shared_tally = &tallies[tally_at(seat.squad, digit)];
        let mark = 0x10000u << seat.lane;
        atomicAdd(shared_tally, mark);
        workgroupBarrier();
        let seen = atomicLoad(shared_tally);
        workgroupBarrier();
        atomicSub(shared_tally, mark - 1u);
        return (seen & 0xffffu) + countOneBits((seen & (mark - 1u)) >> 16u);
    }
}
