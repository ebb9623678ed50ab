// Each invocation looks at the flag of one sidecar.
override sidecar_words: u32;

@group(0) @binding(0) var<storage, read> sidecars: array<u32>;
@group(0) @binding(1) var<storage, read_write> trapped: atomic<u32>;

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if sidecars[id.x * sidecar_words] != 0u {
        atomicStore(&trapped, 1u);
    }
}
