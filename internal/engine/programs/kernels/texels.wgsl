// Moves the texels of one level between a texture and a buffer, or zeroes them. The kernel sees the texture through a
// view of unsigned integers as wide as its texels, so the bits pass unchanged.
// texelSource fills in the format, the type Texel and its two conversions.
@group(0) @binding(0) var<storage, read> source: array<Texel>;
@group(0) @binding(1) var<storage, read_write> packed: array<Texel>;
@group(0) @binding(2) var written: texture_storage_2d_array<Format, write>;
@group(0) @binding(3) var loaded: texture_storage_2d_array<Format, read>;

fn index(id: vec3u, size: vec2u) -> u32 { return (id.z * size.y + id.y) * size.x + id.x; }

@compute @workgroup_size(32, 4)
fn unpack(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(written);
    if all(id.xy < size) {
        textureStore(written, id.xy, id.z, widen(source[index(id, size)]));
    }
}

@compute @workgroup_size(32, 4)
fn pack(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(loaded);
    if all(id.xy < size) {
        packed[index(id, size)] = narrow(textureLoad(loaded, id.xy, id.z));
    }
}

@compute @workgroup_size(32, 4)
fn clear(@builtin(global_invocation_id) id: vec3u) {
    textureStore(written, id.xy, id.z, vec4u());
}
