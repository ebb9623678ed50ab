// No access to tile needs a check.
@group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32) {
    tile[lane] = lane;
    for (var step = 32u; step > 0; step >>= 1) {
        workgroupBarrier();
        if lane < step {
            tile[lane] += tile[lane + step];
        }
    }
    if lane == 0 {
        atomicAdd(&total, tile[0]);
    }
}
