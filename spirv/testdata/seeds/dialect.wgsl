struct Push { offset: u64, gain: f32 }
var<push_constant> push: Push;
@group(0) @binding(0) var<storage, read_write> wide: array<i64>;
@group(0) @binding(1) var<storage, read_write> top: atomic<u64>;
@group(0) @binding(2) var<storage, read_write> real: vec2<f64>;
@group(1) @binding(0) var picture: texture_2d<f32>;
@fragment fn shade(@location(0) at: vec2f) -> @location(0) vec4f { return textureLoad(picture, vec2i(at), 0); }
@compute @workgroup_size(2) fn main(@builtin(num_workgroups) n: vec3u) {
  assert(push.gain < bitcast<f32>(0x7f800000), "finite");
  if n.x > 9 { trap("wide grid", n.x); return; }
  wide[push.offset] = (wide[0] << n.y) / -3li + i64(real.x);
  real = sqrt(real) * f64(push.gain) + 0.5lf;
  atomicMax(&top, bitcast<u64>(n.xy) | 1lu);
}
