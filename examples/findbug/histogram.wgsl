// Counts exam scores from 0 to 100 in ten bands. It has a bug, which main.go finds.

@group(0) @binding(0) var<storage> scores: array<u32>;
@group(0) @binding(1) var<storage, read_write> bands: array<atomic<u32>, 10>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&scores) {
        atomicAdd(&bands[scores[id.x] / 10], 1u);
    }
}
