// Subgroup matrices: their types, their functions, what constants show of an access, and uniformity.

// ---
alias A = subgroup_matrix_left<f32, 8, 8>; // error: subgroup_matrix_left needs 'enable subgroup_matrix;'
alias B = coop_mat8x8<f32, A>; // error: coop_mat8x8 needs 'enable wgpu_cooperative_matrix;'

// ---
enable subgroup_matrix;
override side = 8;
alias T1 = subgroup_matrix_left<f16, 8, 8>; // error: f16 needs 'enable f16;'
alias T2 = subgroup_matrix_left<bool, 8, 8>; // error: holds f16, bf16, f32, i8, u8, i32 or u32, not bool
alias T3 = subgroup_matrix_left<vec2f, 8, 8>; // error: not vec2<f32>
alias T4 = subgroup_matrix_right<f32, 8>; // error: takes 3 template arguments
alias T5 = subgroup_matrix_right<f32, 0, 8>; // error: must be at least 1
alias T6 = subgroup_matrix_right<f32, 8, 1025>; // error: must be at most 1024
alias T7 = subgroup_matrix_result<f32, side, 8>; // error: must be a const-expression
alias T8 = subgroup_matrix_result<f32, 8.0, 8>; // error: must be an i32 or u32
alias T9 = array<i8, 4>; // error: i8 can only be the component type of a subgroup matrix
fn f() { _ = bf16(1); } // error: bf16 can only be the component type

// ---
enable subgroup_matrix;
alias M = subgroup_matrix_result<f32, 8, 8>;
struct Holder { m: array<M, 2> }
var<private> a: M; // error: the private address space cannot hold
var<workgroup> b: Holder; // error: a subgroup matrix lives in a function
@group(0) @binding(0) var<storage> c: array<M>; // error: the storage address space cannot hold
@group(0) @binding(1) var<storage> d: buffer;
alias Most = array<array<M, 16>, 16>;
alias More = array<Most, 2>; // error: holds 512 subgroup matrices, and the limit is 256
const e = M(); // error: must be a const-expression
const g = Holder(); // error: must be a const-expression
fn f(p: ptr<function, Holder>) -> Holder {
    _ = bufferView<M>(&d, 0); // error: a subgroup matrix has no layout in bytes
    return *p;
}

// ---
enable subgroup_matrix;
alias M = subgroup_matrix_result<f32, 8, 8>;
fn f(m: M) {
    _ = m[0]; // error: cannot index
    _ = m.x; // error: has no member 'x'
    _ = -m; // error: '-' does not apply
    _ = m * m; // error: use subgroupMatrixMultiply
    _ = m == m; // error: '==' cannot combine
    _ = m / 2; // error: '/' cannot combine
    _ = m * 2u; // error: '*' cannot combine
    _ = select(m, m, true); // error: select cannot take
    _ = subgroupAdd(m); // error: subgroupAdd cannot take
    _ = bitcast<u32>(m); // error: cannot bitcast
    _ = f32(m); // error: cannot convert
    _ = M(1u); // error: expected f32 in this constructor
    _ = M(1, 2); // error: takes one number
    _ = subgroup_matrix_left<f32, 8, 8>(m); // error: only the component type can change
    _ = subgroup_matrix_result<i32, 8, 8>(m); // error: only to a float
    debugPrintf("%f", m); // error: subgroup_matrix_result
}

// ---
enable f16, subgroup_matrix;
fn f(l: subgroup_matrix_left<f16, 16, 8>, r: subgroup_matrix_right<f16, 4, 16>, sum: subgroup_matrix_result<f32, 4, 8>) {
    _ = subgroupMatrixMultiplyAccumulate(l, r, sum);
    _ = subgroupMatrixMultiplyAccumulate<subgroup_matrix_result<f32, 4, 8>>(l, r, sum);
    _ = subgroupMatrixMultiplyAccumulate<f16>(l, r, sum); // error: as the sum
    _ = subgroupMatrixMultiply(l, r); // error: takes 1 template argument
    _ = subgroupMatrixMultiply<f32>(r, l); // error: cannot take
    _ = subgroupMatrixMultiply<i32>(l, r); // error: products of f16 cannot be summed in i32
    _ = subgroupMatrixMultiply<subgroup_matrix_result<f32, 8, 4>>(l, r); // error: this product is a subgroup_matrix_result<f32, 4, 8>
    _ = subgroupMatrixMultiply<f32>(l, subgroup_matrix_right<f16, 16, 4>()); // error: has 16 columns, and the right one 4 rows
    _ = subgroupMatrixMultiply<f32>(l, subgroup_matrix_right<bf16, 4, 16>()); // error: holds f16, and the right one bf16
    subgroupMatrixMultiply<f32>(l, r); // error: must be used
    _ = subgroupMatrixScalarAdd(l, 1f); // error: expected f16 as the scalar
    _ = subgroupMatrixScalarAdd(subgroup_matrix_left<u8, 8, 8>(), 1i); // error: expected u32 as the scalar
    _ = subgroupMatrixScalarMultiply(subgroup_matrix_left<bf16, 8, 8>(), 2); // error: cannot take
    _ = subgroupMatrixScalarSubtract<f32>(sum, 1); // error: takes no template arguments
}

// ---
enable f16, subgroup_matrix;
alias M = subgroup_matrix_result<f32, 16, 8>;
@group(0) @binding(0) var<storage> input: array<f32>;
@group(0) @binding(1) var<uniform> few: array<vec4f, 64>;
var<workgroup> halves: array<f16, 1024>;
var<workgroup> counts: array<atomic<u32>, 1024>;
var<workgroup> floats: array<f32, 128>;
fn f(flag: bool, padded: ptr<workgroup, array<vec3f, 64>>) {
    var own: array<f32, 128>;
    _ = subgroupMatrixLoad<M, row_major>(&own, 0, 16); // error: needs storage or workgroup memory, not function
    _ = subgroupMatrixLoad<M, row_major>(&few, 0, 4); // error: not uniform
    _ = subgroupMatrixLoad<M, row_major>(&input[0], 0, 16); // error: needs a pointer to a whole array
    _ = subgroupMatrixLoad<M, row_major>(&counts, 0, 16); // error: not of atomic<u32>
    _ = subgroupMatrixLoad<M, row_major>(&halves, 0, 32); // error: needs array elements of at least 4 bytes
    _ = subgroupMatrixLoad<M, row_major>(padded, 0, 4); // error: must name its variable
    _ = subgroupMatrixLoad<M, row_major>(&input, 0.0, 16); // error: cannot take
    _ = subgroupMatrixLoad<M, row_major>(&input, 0, false, 16); // error: cannot take
    _ = subgroupMatrixLoad<M, read>(&input, 0, 16); // error: expected a matrix layout
    _ = subgroupMatrixLoad<f32, row_major>(&input, 0, 16); // error: loads a subgroup matrix, not f32
    _ = subgroupMatrixLoad(&input, 0, 16); // error: takes 1 to 2 template arguments
    _ = subgroupMatrixLoad<M>(&input, 0, 16); // error: cannot take
    _ = subgroupMatrixLoad<M>(&input, 0, flag, 16); // error: the layout must be a const-expression or override-expression
    _ = subgroupMatrixLoad<M>(&halves, 0, false, 16); // error: a matrix of f32 needs an array of f32
    _ = subgroupMatrixLoad<subgroup_matrix_left<i8, 16, 16>>(&input, 0, false, 16); // error: needs an array of i32
    _ = subgroupMatrixLoad<subgroup_matrix_left<bf16, 8, 8>>(&input, 0, false, 8); // error: bf16 needs row_major or col_major
    subgroupMatrixStore<row_major>(&input, 0, M(), 16); // error: cannot write read-only memory
    subgroupMatrixStore<row_major>(&floats, 0, 1.0, 16); // error: cannot take
}

// ---
enable subgroup_matrix;
alias M = subgroup_matrix_result<f32, 16, 8>;
@group(0) @binding(0) var<storage> input: array<vec4f>;
var<workgroup> exact: array<f32, 128>;
var<workgroup> small: array<f32, 127>;
fn f(n: u32) {
    subgroupMatrixStore<row_major>(&exact, 0, subgroupMatrixLoad<M, col_major>(&input, 1000000, 2), 16);
    _ = subgroupMatrixLoad<M, row_major>(&input, 0, 3); // error: the stride 3 is less than the 4 that a row
    _ = subgroupMatrixLoad<M>(&exact, 0, true, 4); // error: the stride 4 is less than the 8 that a column
    _ = subgroupMatrixLoad<M, row_major>(&input, 0, -4); // error: the stride -4 is less
    _ = subgroupMatrixLoad<M, row_major>(&input, -4, 4); // error: the offset -4 is negative
    _ = subgroupMatrixLoad<M, row_major>(&exact, 4, n); // error: needs 528 bytes of its array
    _ = subgroupMatrixLoad<M, row_major>(&exact, n, 20); // error: needs 624 bytes
    subgroupMatrixStore<col_major>(&small, n, M(), n); // error: array<f32, 127> has 508
}

// --- compile
enable subgroup_matrix;
alias M = subgroup_matrix_result<f32, 16, 8>;
override count = 100;
override stride = 8;
override transposed = false;
var<workgroup> sized: array<f32, count>;
var<workgroup> large: array<f32, 1000>;
@compute @workgroup_size(32) fn main() {
    subgroupMatrixStore<row_major>(&sized, 0, M(), 16); // error: needs 512 bytes
    subgroupMatrixStore<row_major>(&large, 0, M(), stride); // error: the stride 8 is less than the 16
    subgroupMatrixStore(&large, 0, M(), transposed, 8); // error: the stride 8 is less than the 16
    subgroupMatrixStore(&large, 0, M(), !transposed, stride);
    subgroupMatrixStore<row_major>(&large, 0, M(), 17); // warning: devices need each row to start at a multiple of 16 bytes, and the stride is 68
}

// ---
enable wgpu_cooperative_matrix;
struct Data { alone: f32, many: array<f32, 64> }
@group(0) @binding(0) var<storage, read_write> A: Data;
alias C = coop_mat8x8<f32, C>;
alias T1 = coop_mat8x8<f32, D>; // error: unknown role 'D'
alias T2 = coop_mat16x16<u32, A>; // error: holds f16 or f32, not u32
fn f() {
    coopStore(coopMultiplyAdd(coopLoad<coop_mat8x8<f32, A>>(&A.many[0]), coop_mat8x8<f32, B>(), C()), &A.many[0], 8);
    _ = coopLoad<C>(&A.many); // error: needs a pointer to an element of an array
    _ = coopLoad<C>(&A.alone); // error: needs a pointer to an element of an array
    _ = coopLoadT<C>(&A.many[4]); // error: needs 272 bytes
    _ = coopMultiplyAdd(C(), C(), C()); // error: cannot take
    coopStoreT(&A.many[0], C()); // error: cannot take
}

// --- strict
enable subgroup_matrix;
enable wgpu_cooperative_matrix; // error: strict mode refuses it
alias M = subgroup_matrix_result<f32, 8, 8>;
alias B = subgroup_matrix_left<bf16, 8, 8>; // error: bf16 is not standard WGSL
fn f(m: M) {
    _ = subgroupAdd(1);
    _ = m + m; // error: '+' cannot combine
    _ = M(subgroup_matrix_result<i32, 8, 8>()); // error: converting a subgroup matrix is not standard WGSL
}

// ---
enable chromium_experimental_subgroup_matrix, wgpu_cooperative_matrix;
alias M = subgroup_matrix_result<f32, 8, 8>;
var<workgroup> data: array<f32, 1024>;
fn put(at: u32) { subgroupMatrixStore<row_major>(&data, at, M(), 8); } // error: this argument of subgroupMatrixStore must be uniform
@compute @workgroup_size(64) fn flow(@builtin(subgroup_id) part: u32, @builtin(local_invocation_index) lane: u32) {
    if part == 1 { put(part * 64); }
    if lane < 4 { _ = subgroupMatrixLoad<M, row_major>(&data, part * 64, 8); } // error: must be in uniform control flow
}
@compute @workgroup_size(64) fn offset(@builtin(local_invocation_index) lane: u32) { put(lane); }
fn filling() { _ = M(data[0]); } // error: this argument of a subgroup matrix's constructor must be uniform
fn nagas() { _ = coopLoad<M>(&data[u32(data[0])]); } // warning: this argument of coopLoad must be uniform
@diagnostic(warning, subgroup_matrix_uniformity)
fn warned() { _ = subgroupMatrixScalarAdd(M(), data[0]); } // warning: must be uniform
@diagnostic(off, chromium.subgroup_matrix_uniformity)
fn silenced() { _ = subgroupMatrixScalarAdd(M(), data[0]); }
@diagnostic(off, subgroup_uniformity)
fn another_rule() { _ = subgroupMatrixScalarAdd(M(), data[0]); } // error: must be uniform

// ---
enable subgroup_matrix;
alias M = subgroup_matrix_result<f32, 8, 8>;
var<workgroup> data: array<f32, 64>;
fn copy(to: ptr<workgroup, array<f32, 64>>) { subgroupMatrixStore<row_major>(to, 0, subgroupMatrixLoad<M, col_major>(&data, 0, 8), 8); }
fn f() { copy(&data); } // error: which 'copy' also uses by name

// ---
enable subgroup_matrix;
@fragment fn main() { _ = subgroupMatrixScalarAdd(subgroup_matrix_left<f32, 8, 8>(), 1); } // error: the fragment stage cannot use
