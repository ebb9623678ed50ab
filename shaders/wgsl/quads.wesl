// Moves four elements at a time. Unless RAGGED is set that is one access, so at and end must be multiples of 4.

import package::variant::{Quad, T};

@if(!RAGGED) {
    alias Array = array<Quad>;

    // load_quad gives the four elements from at, with fill in place of those from end on.
    fn load_quad(data: ptr<storage, Array, read_write>, at: u32, end: u32, fill: T) -> Quad {
        // Without a branch, a driver can issue the loads of a whole loop together.
        return select(Quad(fill), (*data)[select(0u, at / 4u, at < end)], at < end);
    }

    // load_own_quad reads nothing in place of the elements from end on, so others may be writing the first.
    fn load_own_quad(data: ptr<storage, Array, read_write>, at: u32, end: u32) -> Quad {
        var quad = Quad();
        if at < end {
            quad = (*data)[at / 4u];
        }
        return quad;
    }

    fn store_quad(data: ptr<storage, Array, read_write>, at: u32, end: u32, quad: Quad) {
        if at < end {
            (*data)[at / 4u] = quad;
        }
    }
} @else {
    alias Array = array<T>;

    fn load_quad(data: ptr<storage, Array, read_write>, at: u32, end: u32, fill: T) -> Quad {
        let wanted = at + vec4(0u, 1u, 2u, 3u);
        let inside = wanted < vec4(end);
        let i = select(vec4(0u), wanted, inside);
        return select(Quad(fill), Quad((*data)[i.x], (*data)[i.y], (*data)[i.z], (*data)[i.w]), inside);
    }

    fn load_own_quad(data: ptr<storage, Array, read_write>, at: u32, end: u32) -> Quad {
        var quad = Quad();
        if at < end { quad.x = (*data)[at]; }
        if at + 1u < end { quad.y = (*data)[at + 1u]; }
        if at + 2u < end { quad.z = (*data)[at + 2u]; }
        if at + 3u < end { quad.w = (*data)[at + 3u]; }
        return quad;
    }

    fn store_quad(data: ptr<storage, Array, read_write>, at: u32, end: u32, quad: Quad) {
        if at < end { (*data)[at] = quad.x; }
        if at + 1u < end { (*data)[at + 1u] = quad.y; }
        if at + 2u < end { (*data)[at + 2u] = quad.z; }
        if at + 3u < end { (*data)[at + 3u] = quad.w; }
    }
}
