struct Settings { factor: f32, offset: f32 }

@group(0) @binding(0) var<storage, read> src: array<f32>;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@group(0) @binding(2) var<uniform> settings: Settings;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&dst) {
        assert(src[id.x] >= 0, "negative");
        dst[id.x] = src[id.x] * settings.factor + settings.offset;
    }
}
