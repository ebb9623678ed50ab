// Reads the factors of a product in aligned pieces, of which none lies across an edge.
//
// A load has no branch or mask, which on a GPU would cost more than the load. Past an edge it gives some other piece of
// the factor. From a line past the last, that reaches only sums that are not kept. Inner indices past the end must be
// zeroed, so a kernel begins with the step that has them, and its loop needs no check.

import constants::PIECE;
import package::product_job::{job, Part, Place};

// A Piece is PIECE neighbouring elements. They run along the inner dimension in a if A_ALONG, and else across the lines.
@if(!MATRIX_UNITS) alias Piece = package::product_packed::Packed;
@elif(SHORT_PIECES) alias Piece = vec2u;
@else alias Piece = vec4u;

@if(A_ALONG) const A_ALONG = true;
@else const A_ALONG = false;
@if(B_ALONG) const B_ALONG = true;
@else const B_ALONG = false;

@group(0) @binding(0) var<storage> a: array<Piece>;
@group(0) @binding(1) var<storage> b: array<Piece>;

// A bound that always holds, taken with min, spares the compiler's own checks.
fn load_a(at: u32) -> Piece {
    return a[min(at, arrayLength(&a) - 1u)];
}

fn load_b(at: u32) -> Piece {
    return b[min(at, arrayLength(&b) - 1u)];
}

// piece_of_a gives a piece of the step that begins at the inner index k. spot is its line and inner index in the step.
fn piece_of_a(part: Part, k: u32, spot: vec2u, is_ragged: bool) -> Piece {
    let piece = load_a(part.a / PIECE + offset(job.a, A_ALONG, part.row + spot.x, spot.y) + offset(job.a, A_ALONG, 0u, k));
    return select(piece, Piece(), is_ragged & (k + spot.y >= part.end));
}

fn piece_of_b(part: Part, k: u32, spot: vec2u, is_ragged: bool) -> Piece {
    let piece = load_b(part.b / PIECE + offset(job.b, B_ALONG, part.col + spot.x, spot.y) + offset(job.b, B_ALONG, 0u, k));
    return select(piece, Piece(), is_ragged & (k + spot.y >= part.end));
}

fn offset(place: Place, along: bool, line: u32, k: u32) -> u32 {
    return select(k * (place.step / PIECE) + line / PIECE, line * (place.line_step / PIECE) + k / PIECE, along);
}
