// Converts between the element as buffers hold it, Stored, and the type T that arithmetic is done in.

import package::bfloat::{from_bfloats, to_bfloats};
import package::variant::{Quad, T};

enable f16, wgpu_int16;

@if(F16) alias Stored = f16;
@elif(BF16) alias Stored = u16;
@else alias Stored = T;

alias StoredQuad = vec4<Stored>;

fn widen_quad(stored: StoredQuad) -> Quad {
    @if(BF16) return from_bfloats(vec4u(stored));
    @else return Quad(stored);
}

fn narrow_quad(quad: Quad) -> StoredQuad {
    @if(BF16) return StoredQuad(to_bfloats(quad));
    @else return StoredQuad(quad);
}

fn widen(stored: Stored) -> T {
    return widen_quad(StoredQuad(stored)).x;
}

fn narrow(value: T) -> Stored {
    return narrow_quad(Quad(value)).x;
}
