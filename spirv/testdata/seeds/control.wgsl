@group(0) @binding(0) var<storage, read_write> data: array<i32>;
fn pick(a: i32, b: bool) -> i32 {
  switch a { case 0, 1: { return 2; } case 2, default { if b { break; } return a / 3; } }
  return -a % 5;
}
@compute @workgroup_size(4, 2) fn main(@builtin(global_invocation_id) id: vec3u) {
  var x = data[id.x];
  for (var i = 0; i < 8 && x != 3; i++) {
    if x > 4 { continue; } else if x < -4 || i == 2 { break; } else { x += pick(i, true); }
  }
  while x > 100 { x >>= 1u; }
  loop { let y = x * 2; if y == 6 { return; } continuing { x--; break if y < 0; } }
  data[id.y] = select(x, ~x, (x & 1) == 0);
}
