// Squads (see team.wgsl) for a device without subgroup operations: runs of invocations that meet in workgroup memory.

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

fn squad_fold(me: Member, value: T, greatest: bool) -> T {
    squad_values[me.rank] = Quad(value);
    workgroupBarrier();
    var folded = value;
    if me.last {
        for (var i = 0u; i < me.rank % SQUAD; i++) {
            folded = fold(folded, squad_values[me.squad * SQUAD + i].x, greatest);
        }
    }
    return folded;
}
