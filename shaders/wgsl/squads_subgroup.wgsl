// Squads (see team.wgsl) that are the device's subgroups. They may have any size, need not be full, and need not
// follow the local ids.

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

fn squad_fold(me: Member, value: T, greatest: bool) -> T {
    return select(subgroupAdd(value), subgroupMax(value), greatest);
}
