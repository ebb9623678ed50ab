@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var how: sampler;
@group(0) @binding(2) var volume: texture_3d<u32>;
@group(0) @binding(3) var canvas: texture_storage_2d<r32float, write>;
@group(0) @binding(4) var<uniform> gain: f32;

@compute @workgroup_size(1)
fn main() {
    let past_the_edge = textureSampleLevel(image, how, vec2f(1.25, 0.5), 0).r;
    textureStore(canvas, vec2u(), vec4f(gain * past_the_edge * f32(textureLoad(volume, vec3u(0, 0, 1), 0).r)));
}
