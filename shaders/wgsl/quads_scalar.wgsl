// Stands in for quads_vector.wgsl where a length is no multiple of 4.

alias Quad = vec4<T>;
alias Array = array<T>;

fn load_quad(data: ptr<storage, Array, read_write>, at: u32, end: u32, fill: T) -> Quad {
    let wanted = at + vec4(0u, 1u, 2u, 3u);
    let inside = wanted < vec4(end);
    let i = select(vec4(0u), wanted, inside);
    return select(Quad(fill), Quad((*data)[i.x], (*data)[i.y], (*data)[i.z], (*data)[i.w]), inside);
}

fn store_quad(data: ptr<storage, Array, read_write>, at: u32, end: u32, quad: Quad) {
    if at < end { (*data)[at] = quad.x; }
    if at + 1u < end { (*data)[at + 1u] = quad.y; }
    if at + 2u < end { (*data)[at + 2u] = quad.z; }
    if at + 3u < end { (*data)[at + 3u] = quad.w; }
}
