// Reduces each tile of 4 * ROWS elements an invocation to one. The host repeats that until one is left.

import constants::ROWS;
import package::folding::{combine, Element, fold_workgroup, Folded, from_folded, to_folded};
import package::quads::{Array, load_quad};
import package::variant::WIDTH;

struct Piece {
    length: u32,
    first_tile: u32,
}

var<push_constant> piece: Piece;
@group(0) @binding(0) var<storage, read_write> src: Array;
@group(0) @binding(1) var<storage, read_write> results: array<Element>;

@if(WIDE) {
    // A quad of words holds two elements.
    const QUADS = 2u * ROWS;

    fn fold_quad(quad: u32) -> Folded {
        let q = load_quad(&src, quad * 4u, piece.length * 2u, 0u);
        return combine(select(Folded(), to_folded(q.xy), quad * 2u < piece.length),
            select(Folded(), to_folded(q.zw), quad * 2u + 1u < piece.length));
    }
} @else {
    const QUADS = ROWS;

    fn fold_quad(quad: u32) -> Folded {
        let q = load_quad(&src, quad * 4u, piece.length, from_folded(Folded()));
        return combine(combine(to_folded(q.x), to_folded(q.y)), combine(to_folded(q.z), to_folded(q.w)));
    }
}

@compute @workgroup_size(WIDTH)
fn reduce(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    var folded = Folded();
    for (var row = 0u; row < QUADS; row++) {
        folded = combine(folded, fold_quad((group.x * QUADS + row) * WIDTH + local));
    }
    folded = fold_workgroup(local, folded);
    if local == 0u {
        results[piece.first_tile + group.x] = from_folded(folded);
    }
}
