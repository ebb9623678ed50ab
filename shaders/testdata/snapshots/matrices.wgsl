// The tiles in workgroup memory need no guard, and those in buffers have one. Only `flags` is coherent.
enable f16, subgroup_matrix, subgroup_size_control;

@group(0) @binding(0) var<storage> a: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> c: array<f32>;
@group(0) @binding(2) @coherent var<storage, read_write> flags: array<u32, 64>;
var<workgroup> b: array<vec4u, 64>;

@compute @workgroup_size(64) @subgroup_size(32)
fn main(@builtin(local_invocation_index) lane: u32, @builtin(subgroup_id) part: u32) {
    b[lane] = vec4(flags[lane]);
    workgroupBarrier();
    let left = subgroupMatrixLoad<subgroup_matrix_left<f16, 16, 16>, row_major>(&a, 0, 2);
    let right = subgroupMatrixLoad<subgroup_matrix_right<f16, 16, 16>, col_major>(&b, 32 * part, 2);
    subgroupMatrixStore<row_major>(&c, 256 * part, subgroupMatrixMultiply<f32>(left, right), 16);
}
