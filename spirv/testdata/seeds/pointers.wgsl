struct Pair { a: array<vec2f, 3>, @align(16) @size(48) m: mat2x3f }
struct Block { head: Pair, tail: array<Pair> }
alias Row = array<vec2f, 3>;
@group(0) @binding(0) var<storage, read_write> block: Block;
@group(1) @binding(2) var<uniform> given: Pair;
var<private> kept = Pair();
fn bump(p: ptr<function, Row>, i: u32) { p[i].yx += vec2(1, 2); (*p)[0].x = 3; }
fn count(p: ptr<storage, array<Pair>, read_write>) -> u32 { return arrayLength(p); }
@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
  var local = given;
  let row = &local.a;
  bump(row, count(&block.tail));
  kept.m[i] = local.m * local.a[i];
  block.tail[i] = Pair(*row, kept.m);
  block.head = block.tail[2];
}
