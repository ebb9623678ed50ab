// One pass of a Gaussian blur, along rows or along columns. A pixel is premultiplied RGBA, a byte each.

struct Params {
    size: vec2u,
    direction: vec2i,
    sigma: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> src: array<u32>;
@group(0) @binding(2) var<storage, read_write> dst: array<u32>;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= params.size) {
        return;
    }
    let radius = i32(ceil(3 * params.sigma));
    var sum = vec4f();
    var total = 0.0;
    for (var i = -radius; i <= radius; i++) {
        let at = vec2u(clamp(vec2i(id.xy) + i * params.direction, vec2i(), vec2i(params.size) - 1));
        let distance = f32(i) / params.sigma;
        let weight = exp(-0.5 * distance * distance);
        sum += weight * unpack4x8unorm(src[at.y * params.size.x + at.x]);
        total += weight;
    }
    dst[id.y * params.size.x + id.x] = pack4x8unorm(sum / total);
}
