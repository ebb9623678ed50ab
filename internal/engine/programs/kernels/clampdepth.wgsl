// Brings the bits of f32 values into the range from 0 to 1, outside which Vulkan does not define a depth. NaN becomes 0.
@group(0) @binding(0) var<storage, read_write> depths: array<u32>;

const one = 0x3f800000u;
const infinity = 0x7f800000u;

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&depths) {
        let bits = depths[id.x];
        depths[id.x] = select(min(bits, one), 0u, bits > infinity);
    }
}
