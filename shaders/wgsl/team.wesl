// Sums across a workgroup of WIDTH invocations, in two levels: within squads, then over the squads' totals.
// All invocations must make each call.
// Where a bound that always holds is taken with min, that spares the compiler's own checks.

import package::squads::{MAX_SQUADS, Member, squad_scan, squad_sum};
import package::variant::{Quad, T};

struct Sums {
    before: Quad,
    total: Quad,
}

var<workgroup> squad_totals: array<Quad, MAX_SQUADS>;

// team_scan makes four independent scans. It begins with a barrier, so it may be called again at once.
fn team_scan(me: Member, value: Quad) -> Sums {
    workgroupBarrier();
    let in_squad = squad_scan(me, value);
    if me.last {
        squad_totals[me.squad] = in_squad + value;
    }
    workgroupBarrier();
    var sums = Sums();
    for (var squad = 0u; squad < min(me.squads, MAX_SQUADS); squad++) {
        sums.before = select(sums.before, sums.total, squad == me.squad);
        sums.total += squad_totals[squad];
    }
    sums.before += in_squad;
    return sums;
}

// team_sum gives rank 0 the sum of the values. A kernel may call it once.
fn team_sum(me: Member, value: T) -> T {
    let in_squad = squad_sum(me, value);
    if me.last {
        squad_totals[me.squad] = Quad(in_squad);
    }
    workgroupBarrier();
    var sum = T();
    if me.rank == 0u {
        for (var squad = 0u; squad < min(me.squads, MAX_SQUADS); squad++) {
            sum += squad_totals[squad].x;
        }
    }
    return sum;
}

fn sum_of(q: Quad) -> T {
    return q.x + q.y + q.z + q.w;
}

// sums_before is the exclusive scan of a quad.
fn sums_before(q: Quad) -> Quad {
    return Quad(T(), q.x, q.x + q.y, q.x + q.y + q.z);
}
