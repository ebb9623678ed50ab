// Puts saved words back after a trap.
@group(0) @binding(0) var<storage, read> trapped: u32;
@group(0) @binding(1) var<storage, read> saved: array<u32>;
@group(0) @binding(2) var<storage, read_write> restored: array<u32>;

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if trapped != 0u {
        restored[id.x] = saved[id.x];
    }
}
