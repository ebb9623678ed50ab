// 16-bit integers, atomic<f32>, memory attributes and required subgroup sizes.
// ---
enable wgpu_int16, wgpu_f64, subgroup_size_control;
@coherent @volatile @group(0) @binding(0) var<storage, read_write> total: atomic<f32>;
var<workgroup> partial: array<atomic<f32>, 2>;
const least: i16 = -32768;
const_assert u16(least) == 32768 && bitcast<u32>(vec2<u16>(1, 2)) == 0x20001;
override lanes = 8;
@compute @workgroup_size(32) @subgroup_size(lanes) fn main() { atomicAdd(&total, atomicMax(&partial[1], 2)); }
// --- strict
enable subgroup_size_control;
@compute @workgroup_size(32) @subgroup_size(32u) fn main() { _ = subgroupAdd(1); }
// --- strict
enable wgpu_int16; // error: strict mode refuses it
enable wgpu_f64; // error: strict mode refuses it
@coherent @group(0) @binding(0) var<storage> a: u32; // error: strict mode refuses it
@volatile @group(0) @binding(1) var<storage> b: u32; // error: strict mode refuses it
var<workgroup> total: atomic<f32>; // error: strict mode refuses it
var<private> short: u16; // error: u16 is not standard WGSL
// ---
enable wgpu_mesh_shader; // error: is not supported
enable wgpu_int15; // error: did you mean 'wgpu_int16'
var<private> short: i16; // error: i16 needs 'enable wgpu_int16;'
@compute @workgroup_size(8) @subgroup_size(8) fn main() {} // error: needs 'enable subgroup_size_control;'
// ---
enable wgpu_int16, f16;
const large: i16 = 32768; // error: does not fit in i16
const negative: u16 = -1; // error: does not fit in u16
const shifted = u16(1) << 16; // error: 16
var<workgroup> short: atomic<u16>; // error: an integer of 32 or 64 bits, or an f32
var<workgroup> half: atomic<f16>; // error: an integer of 32 or 64 bits, or an f32
var<workgroup> double: atomic<f64>; // error: an integer of 32 or 64 bits, or an f32
var<workgroup> total: atomic<f32>;
fn refused(x: u16) {
    _ = x + 1u; // error: u16
    _ = -x; // error: u16
    _ = bitcast<u32>(x); // error: u16
    atomicOr(&total, 1); // error: cannot take
    atomicAdd(&total, 1u); // error: as the operand
}
// ---
@coherent var<workgroup> a: u32; // error: only to a variable in the storage address space
@volatile @group(0) @binding(0) var<uniform> b: u32; // error: only to a variable in the storage address space
@coherent(1) @group(0) @binding(1) var<storage> c: u32; // error: @coherent
@volatile fn f() {} // error: @volatile
// ---
@coherent @volatile var<storage> unbound: u32; // error: needs both @group and @binding
// ---
enable subgroup_size_control;
@subgroup_size(8) fn helper() {} // error: needs @compute
@compute @workgroup_size(12) @subgroup_size(12) fn odd() {} // error: a power of two, not 12
@compute @workgroup_size(8) @subgroup_size(0) fn none() {} // error: a power of two, not 0
@compute @workgroup_size(8) @subgroup_size(8.0) fn fraction() {} // error: takes an i32 or u32
// --- compile
enable subgroup_size_control;
override lanes = 3;
@compute @workgroup_size(12) @subgroup_size(lanes) fn main() {} // error: a power of two, not 3
// --- compile
enable subgroup_size_control;
@compute @workgroup_size(4, 4) @subgroup_size(8) fn main() {} // error: must be a multiple of the subgroup size, 8
