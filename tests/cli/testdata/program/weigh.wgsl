// Each override turns on a use of a buffer that the defaults do not make.
struct Item { position: vec3f, weight: u32 }

override accumulate = false;
override spread = 1u;
@id(7) override tally = false;

var<push_constant> factor: u32;
@group(0) @binding(0) var<storage> items: array<Item>;
@group(0) @binding(1) var<storage, read_write> weights: array<u32>;
@group(0) @binding(2) var<storage, read_write> total: atomic<u32>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var weight = items[id.x].weight * factor;
    if accumulate { weight += weights[id.x]; }
    weights[id.x * spread] = weight;
    if tally { atomicAdd(&total, weight); }
}
