// The texture decides which other arguments a function takes.
// ---
@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var ids: texture_2d_array<u32>;
@group(0) @binding(2) var sky: texture_cube<f32>;
@group(0) @binding(3) var shadow: texture_depth_2d;
@group(0) @binding(4) var smoothly: sampler;
@group(0) @binding(5) var nearer: sampler_comparison;
@group(0) @binding(6) var out: texture_storage_2d<rgba8sint, write>;
@group(0) @binding(7) var in: texture_storage_1d<r32float, read>;
fn arguments(at: vec2u, p: vec2f) {
    _ = textureLoad(photo, at); // error: textureLoad cannot take (texture_2d<f32>, vec2<u32>)
    _ = textureLoad(photo, p, 0); // error: cannot take
    _ = textureLoad(ids, at, 0); // error: cannot take
    _ = textureLoad(sky, vec3(0), 0); // error: cannot take
    _ = textureLoad(out, at); // error: cannot take
    _ = textureLoad(in, 0, 0); // error: cannot take
    textureStore(in, 0, vec4f()); // error: cannot take
    textureStore(out, at, vec4u()); // error: cannot take
    _ = textureDimensions(out, 0); // error: cannot take
    _ = textureNumLayers(photo); // error: cannot take
    _ = textureNumSamples(photo); // error: cannot take
    _ = textureSampleLevel(ids, smoothly, p, 0, 0); // error: cannot take
    _ = textureSampleLevel(photo, nearer, p, 0); // error: cannot take
    _ = textureSampleLevel(photo, smoothly, p, 1u); // error: cannot take
    _ = textureSampleLevel(sky, smoothly, p.xyy, 0, vec3(1)); // error: cannot take
    _ = textureGather(0, shadow, smoothly, p); // error: cannot take
    _ = textureGatherCompare(photo, nearer, p, 0.5); // error: cannot take
    let depth: vec4f = textureLoad(shadow, at, 0); // error: found f32
    textureDimensions(photo); // error: must be used
}
// ---
@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;
override shift = 1;
fn constants(p: vec2f, channel: u32) {
    _ = textureSampleLevel(photo, smoothly, p, 0, vec2(-8, 7));
    _ = textureSampleLevel(photo, smoothly, p, 0, vec2(0, 8)); // error: a texel offset must be from -8 to 7, not 8
    _ = textureGather(0, photo, smoothly, p, vec2(-9)); // error: not -9
    _ = textureSampleGrad(photo, smoothly, p, p, p, vec2(shift)); // error: must be a const-expression
    _ = textureGather(4, photo, smoothly, p); // error: the component must be from 0 to 3, not 4
    _ = textureGather(channel, photo, smoothly, p); // error: must be a const-expression
}
fn handles() -> sampler { // error: is a texture or sampler
    let same = photo;
    var other = same; // error: is a texture or sampler
    return smoothly;
}
// ---
@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;
@compute @workgroup_size(1) fn main() { // note: reached from this entry point
    _ = textureSample(photo, smoothly, vec2f()); // error: cannot use 'textureSample'; use textureSampleLevel
}
// ---
alias Wide = texture_storage_2d<r64uint, atomic>;
alias Floats = texture_storage_2d<r32float, atomic>; // error: must be r32uint, r32sint or r64uint
alias Linear = texture_storage_2d<depth32float, write>; // error: is not declared
fn count(plain: texture_storage_2d<r32uint, read_write>, wide: Wide) {
    textureAtomicAdd(plain, vec2(0), 1); // error: cannot take
    textureAtomicMax(wide, vec2(0), 1u); // error: cannot take
    _ = textureAtomicMax(wide, vec2(0), 1); // error: returns no value
}
// --- strict
alias Wide = texture_storage_2d<r64uint, write>; // error: r64uint is not standard WGSL
alias Counts = texture_storage_2d<r32uint, atomic>; // error: atomic access to a texture is not standard WGSL
fn nagas(line: texture_1d<f32>, shadow: texture_depth_2d, how: sampler, p: vec2f) {
    _ = textureSampleLevel(shadow, how, p, 0.0); // error: a depth texture's level as an f32 is not standard WGSL
    _ = textureSampleGrad(shadow, how, p, p, p); // error: textureSampleGrad on a texture_depth_2d is not standard WGSL
    _ = textureSampleBias(line, how, p.x, 1); // error: textureSampleBias on a texture_1d<f32> is not standard WGSL
    _ = textureSample(line, how, p.x, 1); // error: an offset into a 1D texture is not standard WGSL
}
// --- strict
@group(0) @binding(0) var fixed: texture_storage_1d<r32uint, read>;
@group(0) @binding(1) var changing: texture_storage_1d<r32uint, read_write>;
@compute @workgroup_size(2) fn main() {
    if textureLoad(fixed, 0).x < textureDimensions(changing) { textureBarrier(); }
    if textureLoad(changing, 0).x == 0 { // note: because the texture can be written
        textureBarrier(); // error: must be in uniform control flow
    }
}
@fragment fn paint(@location(0) x: f32) {
    if x > 0 { _ = dpdx(x); } // error: dpdx must be in uniform control flow
}
@vertex fn place() -> @builtin(position) vec4f {
    return vec4f(textureLoad(fixed, 0));
}
// --- strict
@group(0) @binding(0) var out: texture_storage_1d<r32uint, write>;
@vertex fn place() -> @builtin(position) vec4f {
    _ = out; // error: the vertex stage cannot use 'out'
    return vec4f();
}
