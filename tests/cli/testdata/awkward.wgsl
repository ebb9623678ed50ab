// Names that are `keywords` in Go or that collide there, and every way of holding a binding.
//go:generate false
struct Args { func: vec3f, a_b: u32, aB: u32, 名: i32 }
struct List { len: u32, range: array<Args> }
struct Source { _1: u32, x1: mat2x3f }

override step = 1.0;
@group(0) @binding(0) var<uniform> chan: Source;
@group(0) @binding(1) var<storage, read_write> map: List;
@group(0) @binding(2) var<storage, read_write> error: array<vec3f>;
@group(1) @binding(0) var<storage, read_write> Error: atomic<u32>;
@group(1) @binding(1) var<storage, read_write> unused: u32;

@compute @workgroup_size(2)
fn go(@builtin(local_invocation_index) i: u32) {
    map.range[i].func = chan.x1[i] * step;
    error[i] = chan.x1[i];
    atomicAdd(&Error, chan._1);
    if i == 0 {
        map.len = arrayLength(&map.range);
        map.range[0].名 = i32(map.range[0].a_b) + 2;
    }
}
