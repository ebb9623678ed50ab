// Graphics stages are checked and never compiled, so that they can share a module with a kernel.
// --- compile strict
struct Vertex {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(perspective, centroid) at: vec2f,
    @location(1) @interpolate(flat, either) layer: u32,
}
@group(0) @binding(0) var colours: texture_2d_array<u32>;
@group(0) @binding(1) var shadow: texture_depth_2d;
@group(0) @binding(2) var compare: sampler_comparison;
@group(0) @binding(3) var volume: texture_storage_3d<r32sint, read_write>;
@group(0) @binding(0) var<storage, read_write> result: u32;
fn lit(map: texture_depth_2d, at: vec2f) -> f32 { return textureSampleCompare(map, compare, at, 0.5); }
@vertex fn place(@builtin(vertex_index) i: u32) -> Vertex { return Vertex(vec4f(), vec2f(), i); }
@fragment fn paint(v: Vertex) -> @location(0) vec4f {
    let size: vec3u = textureDimensions(volume);
    let texel: vec4u = textureLoad(colours, size.xy, textureNumLayers(colours) - 1, 0);
    let around: vec4f = textureGatherCompare(shadow, compare, v.at, 0.5);
    textureStore(volume, size, textureLoad(volume, size));
    if texel.a == 0 { discard; }
    return around * lit(shadow, fwidth(v.at));
}
@compute @workgroup_size(1) fn main() { result = 1; }
// ---
alias A = texture_2d<bool>; // error: holds f32, i32 or u32
alias B = texture_storage_2d<rgba8unrom, write>; // error: did you mean 'rgba8unorm'?
alias ThreeChannels = texture_storage_2d<rgb8unorm, write>; // error: did you mean 'rgba8unorm'?
alias FromGLSL = texture_storage_2d<r32ui, write>; // error: did you mean 'r32uint'?
struct Twice { @location(0) a: f32, @location(0) b: f32 } // error: @location(0) is used twice
struct Smooth { @location(0) @interpolate(flat, centroid) a: f32 } // error: unknown sampling
struct Loose { @interpolate(flat) a: u32 } // error: needs @location
@vertex fn nowhere() { } // error: must return @builtin(position)
@fragment fn unmarked(at: vec2f) { } // error: needs @builtin or @location
fn indexed(t: texture_2d<f32>) { _ = t[vec2(0)]; } // error: read a texel with textureLoad
fn fetched(t: texture_2d<f32>) { _ = texelFetch(t, vec2(0), 0); } // error: did you mean 'textureLoad'?
fn blank() { _ = textureLoad(1, 2); } // error: textureLoad cannot take (abstract-int, abstract-int)
// ---
fn give_up() { discard; } // error: the compute stage cannot use 'discard'
@compute @workgroup_size(1) fn main() { give_up(); }
@fragment fn paint() { workgroupBarrier(); } // error: the fragment stage cannot use 'workgroupBarrier'
// --- strict
requires fragment_depth;
@fragment fn nearer() -> @builtin(frag_depth, less) f32 { return 0; }
@fragment fn unknown() -> @builtin(frag_depth, equal) f32 { return 0; } // error: unknown depth mode 'equal'
@fragment fn mask() -> @builtin(sample_mask, less) u32 { return 0; } // error: only for frag_depth
// --- strict
enable clip_distances, dual_source_blending;
struct Far { @builtin(clip_distances) d: array<f32, 9> } // error: an array of 1 to 8 f32
struct Alone { @location(0) @blend_src(0) a: vec4f } // error: just two members
struct Mixed { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4i } // error: one type
struct Pair { @location(0) @blend_src(0) a: f32, @location(0) @blend_src(1) b: f32 } // error: only for what a fragment entry point returns
@fragment fn takes(pair: Pair) { }
@fragment fn blurred(@location(0) n: u32) -> @location(0) u32 { return n; } // error: needs @interpolate(flat)
