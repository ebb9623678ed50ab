enable wgpu_int16;

struct Sample { level: i16, pair: vec2<u16>, flags: u16 }
struct Totals { count: atomic<u32>, sum: atomic<f32> }

override offset: i16 = 0;

@group(0) @binding(0) var<storage, read_write> samples: array<Sample>;
@group(0) @binding(1) var<storage, read_write> totals: Totals;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let s = samples[id.x];
    samples[id.x] = Sample(s.level + offset, s.pair.yx, ~s.flags);
    atomicAdd(&totals.count, 1u);
    atomicAdd(&totals.sum, f32(s.level) / 2);
}
