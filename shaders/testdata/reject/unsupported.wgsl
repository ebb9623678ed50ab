// Ray queries and arrays of bindings matter only to an entry point that reaches them.
// ---
enable wgpu_ray_query, wgpu_binding_array;
@group(0) @binding(0) var scene: acceleration_structure;
@group(0) @binding(0) var skins: binding_array<texture_2d<f32>>;
@group(0) @binding(0) var<storage, read_write> out: u32;
const flags = RAY_FLAG_CULL_OPAQUE;
struct Hit { found: RayIntersection }
fn shade(hit: Hit) -> vec4f { return textureLoad(skins[flags], vec2(0), 0); }
@fragment fn paint() { out = u32(shade(Hit()).x); }
@compute @workgroup_size(1) fn main() { out = 1; }
// ---
@group(0) @binding(0) var skins: binding_array<texture_2d<f32>>; // error: 'binding_array' cannot be used, since arrays of bindings are not supported
fn width() -> u32 { return textureDimensions(skins[0]).x; }
@compute @workgroup_size(1) fn main() { _ = width(); } // note: reached from this entry point
// --- strict
enable wgpu_ray_query; // error: strict mode refuses it
fn unused() { var query: ray_query; } // error: 'ray_query' cannot be used, since ray queries are not supported
// ---
struct RayDesc { origin: vec3f }
@compute @workgroup_size(1) fn main() {
    let ray_query = RayDesc();
    _ = ray_query.orign; // error: did you mean 'origin'
}
