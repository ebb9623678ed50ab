// A workgroup works in squads (see team.wesl). With SUBGROUPS they are the device's subgroups, which may have any size,
// need not be full, and need not follow the local ids. Without, they are runs of invocations that meet in workgroup memory.

import package::variant::{Quad, T, WIDTH};

struct Member {
    // rank numbers the invocations squad by squad. Scans follow it, so data must be dealt out by rank.
    rank: u32,
    squad: u32,
    squads: u32,
    // last marks the highest rank in a squad.
    last: bool,
}

@if(SUBGROUPS) {
    struct Invocation {
        @builtin(local_invocation_index) local: u32,
        @builtin(subgroup_id) subgroup: u32,
        @builtin(num_subgroups) subgroups: u32,
    }

    const MAX_SQUADS = WIDTH;

    var<workgroup> squad_sizes: array<u32, MAX_SQUADS>;

    fn join(invocation: Invocation) -> Member {
        var rank = subgroupExclusiveAdd(1u);
        let last = rank + 1u == subgroupAdd(1u);
        if last {
            squad_sizes[invocation.subgroup] = rank + 1u;
        }
        workgroupBarrier();
        for (var squad = 0u; squad < min(invocation.subgroup, MAX_SQUADS); squad++) {
            rank += squad_sizes[squad];
        }
        return Member(min(rank, WIDTH - 1u), invocation.subgroup, invocation.subgroups, last);
    }

    fn squad_scan(me: Member, value: Quad) -> Quad {
        return subgroupExclusiveAdd(value);
    }

    fn squad_sum(me: Member, value: T) -> T {
        return subgroupAdd(value);
    }
} @else {
    struct Invocation {
        @builtin(local_invocation_index) local: u32,
    }

    const SQUAD = 16u;
    const MAX_SQUADS = (WIDTH + SQUAD - 1u) / SQUAD;

    var<workgroup> squad_values: array<Quad, WIDTH>;

    fn join(invocation: Invocation) -> Member {
        let rank = invocation.local;
        return Member(rank, rank / SQUAD, MAX_SQUADS, rank % SQUAD == SQUAD - 1u || rank == WIDTH - 1u);
    }

    fn squad_scan(me: Member, value: Quad) -> Quad {
        squad_values[me.rank] = value;
        workgroupBarrier();
        var before = Quad();
        for (var i = 0u; i < me.rank % SQUAD; i++) {
            before += squad_values[me.squad * SQUAD + i];
        }
        return before;
    }

    fn squad_sum(me: Member, value: T) -> T {
        squad_values[me.rank] = Quad(value);
        workgroupBarrier();
        var sum = value;
        if me.last {
            for (var i = 0u; i < me.rank % SQUAD; i++) {
                sum += squad_values[me.squad * SQUAD + i].x;
            }
        }
        return sum;
    }
}
