enable subgroups;
diagnostic(off, subgroup_uniformity);
override lanes = 8;
struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(subgroup_invocation_id) lane: u32 }
@group(0) @binding(0) var<storage, read_write> total: array<atomic<u32>, 2>;
var<workgroup> tile: array<u32, lanes * 2>;
var<workgroup> flag: atomic<i32>;
@compute @workgroup_size(lanes) fn main(ids: Ids) {
  tile[ids.lane] = subgroupAdd(ids.group.x) + subgroupBallot(ids.lane > 1).x;
  workgroupBarrier();
  if workgroupUniformLoad(&tile[0]) > 2 { storageBarrier(); atomicMax(&flag, 1); }
  let swap = atomicCompareExchangeWeak(&total[ids.lane], 0, subgroupShuffleXor(tile[1], 1));
  if swap.exchanged { atomicStore(&total[0], quadBroadcast(swap.old_value, 2)); }
}
