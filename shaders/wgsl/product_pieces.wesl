// Reads the factors of a tiled product in aligned pieces, of which none lies across an edge.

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

// piece_of_a gives the piece at a line of the part and an inner index. Past an edge both factors are zero, so that no
// infinity meets a padding zero in a sum that is kept.
fn piece_of_a(part: Part, line: u32, k: u32) -> Piece {
    let row = part.row + line;
    return load(&a, part.a / PIECE + offset(job.a, A_ALONG, row, k), (row < job.rows) & (k < part.end));
}

fn piece_of_b(part: Part, line: u32, k: u32) -> Piece {
    let col = part.col + line;
    return load(&b, part.b / PIECE + offset(job.b, B_ALONG, col, k), (col < job.cols) & (k < part.end));
}

fn offset(place: Place, along: bool, line: u32, k: u32) -> u32 {
    return select(k * (place.step / PIECE) + line / PIECE, line * (place.line_step / PIECE) + k / PIECE, along);
}

// load makes its own bounds check, since the compiler's would wait for the data, which is not needed until later.
fn load(data: ptr<storage, array<Piece>>, at: u32, wanted: bool) -> Piece {
    var piece = Piece();
    if wanted & (at < arrayLength(data)) {
        piece = (*data)[at];
    }
    return piece;
}
