// Moves four elements with one access. at and end must be multiples of 4.

alias Quad = vec4<T>;
alias Array = array<Quad>;

// load_quad gives the four elements from at, with fill in place of those from end on.
fn load_quad(data: ptr<storage, Array, read_write>, at: u32, end: u32, fill: T) -> Quad {
    // Without a branch, a driver can issue the loads of a whole loop together.
    return select(Quad(fill), (*data)[select(0u, at / 4u, at < end)], at < end);
}

fn store_quad(data: ptr<storage, Array, read_write>, at: u32, end: u32, quad: Quad) {
    if at < end {
        (*data)[at / 4u] = quad;
    }
}
