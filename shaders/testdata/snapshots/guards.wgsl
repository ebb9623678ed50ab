// The guards that stay: an index and a divisor of which nothing is known.
@group(0) @binding(0) var<storage> src: array<i32>;
@group(0) @binding(1) var<storage, read_write> dst: array<i32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&dst) {
        dst[id.x] %= src[id.x];
    }
}
