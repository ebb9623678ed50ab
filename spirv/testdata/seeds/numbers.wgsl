enable f16;
const table = array(vec2(1, 2.5), vec2(0x1p-3, 4));
const_assert table[1].y == 4 && (1 << 4) > 15;
@id(3) override scale: f32 = 2.0;
override size = 4u;
@group(0) @binding(0) var<storage, read_write> f: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> h: array<f16, 8>;
@group(0) @binding(2) var<storage, read_write> n: vec4u;
@compute @workgroup_size(size) fn main() {
  let m = mat2x2(f[0].xy, table[n.x]) * scale;
  let parts = frexp(f[1].x);
  f[2] = vec4(transpose(m)[0], determinant(m), ldexp(parts.fract, parts.exp));
  f[3] = mix(clamp(f[0], vec4(0), vec4(1)), unpack4x8snorm(n.y), smoothstep(0, 1, modf(f[4].w).whole));
  h[n.z] = f16(length(cross(f[0].xyz, f[1].zyx))) % bitcast<vec2h>(n.w).y;
  n = vec4(extractBits(n.x, 3, n.y), firstLeadingBit(n.z), dot4U8Packed(n.x, 7u), u32(sign(f[5].x)));
}
