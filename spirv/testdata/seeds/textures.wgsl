@group(0) @binding(0) var photo: texture_2d_array<f32>;
@group(0) @binding(1) var shadow: texture_depth_cube;
@group(0) @binding(2) var smoothly: sampler;
@group(0) @binding(3) var nearer: sampler_comparison;
@group(0) @binding(4) var out: texture_storage_2d<bgra8unorm, read_write>;
@group(0) @binding(5) var counts: texture_storage_3d<r32sint, atomic>;
override level = 1;

fn blend(t: texture_2d_array<f32>, how: sampler, at: vec2f) -> vec4f {
    if at.x < 0 { return textureGather(2, t, how, at, 0, vec2(-8, 7)); }
    return textureSampleLevel(t, how, at, textureNumLayers(t) - 1, 0.5) + textureSampleGrad(t, how, at, 1, at, at.yx);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let same = photo;
    let at = vec2f(id.xy) / vec2f(textureDimensions(same, level));
    textureStore(out, id.xy, blend(same, smoothly, at) * textureSampleCompareLevel(shadow, nearer, vec3(at, 1), 0.5));
    textureBarrier();
    textureAtomicMax(counts, id, i32(textureLoad(out, vec2i(id.yx)).r + textureLoad(photo, id.xy, id.z, level).a));
}
