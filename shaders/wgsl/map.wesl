// Evaluates a caller's expression for each element. The host generates the package formula: see formula_module.go.
// An invocation takes ROWS elements at once, WIDTH apart, so that one kernel serves every length and alignment.

import constants::{OP, PASSES, ROWS};
import formula::{dst, values as piece, vkc_evaluate as evaluate, vkc_Inputs as Inputs, vkc_load as load};
import package::element::narrow;
import package::reduce::{from_key, to_key};
import package::squads::{fold, Invocation, join};
import package::team::team_fold;
import package::variant::{T, WIDTH};

// load_rows loads without a branch, so that a driver can issue the loads together. Past the end it repeats the first,
// which no other invocation writes, and on which the expression can make no trap that it would not make anyway.
fn load_rows(first: u32) -> array<Inputs, ROWS> {
    var rows: array<Inputs, ROWS>;
    for (var row = 0u; row < ROWS; row++) {
        let at = first + row * WIDTH;
        rows[row] = load(select(first, at, at < piece.vkc_length));
    }
    return rows;
}

@if(!FOLDS) @compute @workgroup_size(WIDTH)
fn map(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let first = group.x * ROWS * WIDTH + local;
    if first >= piece.vkc_length {
        return;
    }
    let rows = load_rows(first);
    for (var row = 0u; row < ROWS; row++) {
        @if(BF16) let result = narrow(evaluate(rows[row]));
        @else let result = evaluate(rows[row]);
        let at = first + row * WIDTH;
        if at < piece.vkc_length {
            dst[at] = result;
        }
    }
}

// map_reduce leaves an element for each tile of PASSES times ROWS an invocation.
@else @compute @workgroup_size(WIDTH)
fn map_reduce(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    const greatest = OP != 0u;
    var folded = T();
    for (var done = 0u; done < PASSES; done++) {
        let first = (group.x * PASSES + done) * ROWS * WIDTH + invocation.local;
        if first >= piece.vkc_length {
            break;
        }
        let rows = load_rows(first);
        for (var row = 0u; row < ROWS; row++) {
            let key = to_key(bitcast<T>(evaluate(rows[row])));
            folded = fold(folded, select(T(), key, first + row * WIDTH < piece.vkc_length), greatest);
        }
    }
    let me = join(invocation);
    folded = team_fold(me, folded, greatest);
    if me.rank == 0u {
        dst[piece.vkc_first_tile + group.x] = bitcast<formula::vkc_Stored>(from_key(folded));
    }
}
