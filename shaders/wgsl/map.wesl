// Evaluates a caller's expression for each element. The host generates the package formula: see map_module.go.
// An invocation takes ROWS elements at once, WIDTH apart, so that one kernel serves every length and alignment.

import constants::{PASSES, ROWS};
import formula::{dst, values as piece, vkc_evaluate as evaluate, vkc_Inputs as Inputs, vkc_load as load};
import package::element::narrow;
import package::folding::{combine, Element, fold_workgroup, Folded, from_folded, to_folded};
import package::variant::WIDTH;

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
fn map_reduce(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    var folded = Folded();
    for (var done = 0u; done < PASSES; done++) {
        let first = (group.x * PASSES + done) * ROWS * WIDTH + local;
        if first >= piece.vkc_length {
            break;
        }
        let rows = load_rows(first);
        for (var row = 0u; row < ROWS; row++) {
            let one = to_folded(bitcast<Element>(evaluate(rows[row])));
            folded = combine(folded, select(Folded(), one, first + row * WIDTH < piece.vkc_length));
        }
    }
    folded = fold_workgroup(local, folded);
    if local == 0u {
        dst[piece.vkc_first_tile + group.x] = bitcast<formula::vkc_Stored>(from_folded(folded));
    }
}
