// Reduces each tile of ROWS quads an invocation to one element. The host repeats that until one is left.

import constants::{OP, ROWS};
import package::order::{FLOAT, is_nan, KIND, SIGN, UNSIGNED};
import package::quads::{Array, load_quad};
import package::squads::{fold, Invocation, join};
import package::team::team_fold;
import package::variant::{T, WIDTH};

const SUM = 0u;
const MIN = 1u;

struct Piece {
    length: u32,
    first_tile: u32,
    // identity is the bits of the element that changes no result.
    identity: u32,
}

var<push_constant> piece: Piece;
@group(0) @binding(0) var<storage, read_write> src: Array;
@group(0) @binding(1) var<storage, read_write> results: array<T>;

// to_key turns a minimum or a maximum into the greatest of unsigned keys. As in Go, NaN wins and -0 is below +0.
fn to_key(element: T) -> T {
    if OP == SUM {
        return element;
    }
    let bits = bitcast<u32>(element);
    var key = bits ^ select(SIGN, 0u, KIND == UNSIGNED);
    key = select(key, ~bits, KIND == FLOAT && bits >= SIGN);
    key = select(key, ~key, OP == MIN);
    return bitcast<T>(select(key, 0xffffffffu, KIND == FLOAT && is_nan(bits)));
}

fn from_key(folded: T) -> T {
    if OP == SUM {
        return folded;
    }
    let key = bitcast<u32>(folded) ^ select(0u, 0xffffffffu, OP == MIN);
    return bitcast<T>(select(key ^ select(SIGN, 0u, KIND == UNSIGNED), ~key, KIND == FLOAT && key < SIGN));
}

@compute @workgroup_size(WIDTH)
fn reduce(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    const greatest = OP != SUM;
    var folded = T();
    for (var row = 0u; row < ROWS; row++) {
        let at = ((group.x * ROWS + row) * WIDTH + invocation.local) * 4u;
        let q = load_quad(&src, at, piece.length, bitcast<T>(piece.identity));
        let left = fold(to_key(q.x), to_key(q.y), greatest);
        let right = fold(to_key(q.z), to_key(q.w), greatest);
        folded = fold(folded, fold(left, right, greatest), greatest);
    }
    let me = join(invocation);
    folded = team_fold(me, folded, greatest);
    if me.rank == 0u {
        results[piece.first_tile + group.x] = from_key(folded);
    }
}
