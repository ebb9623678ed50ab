enable f16;

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: f32;
@group(0) @binding(2) var<storage, read_write> vyre_wgpu_trap_sidecar: array<atomic<u32>>;
@group(1) @binding(0) var picture: texture_2d<f32>;

fn twice(x: u32) -> u32 { return 2 * x; }

@compute @workgroup_size(64)
fn copy(@builtin(global_invocation_id) id: vec3u) {
	dst[id.x] = twice(src[id.x]);
	if id.x >= arrayLength(&src) { atomicStore(&vyre_wgpu_trap_sidecar[0], 1u); }
}

@compute @workgroup_size(1, 2, 3)
fn measure() { total = f32(f16(arrayLength(&src))); }

@fragment
fn paint() -> @location(0) vec4f { return textureLoad(picture, vec2i(), 0); }
