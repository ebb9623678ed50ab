// Buffers and their views.
// --- strict
requires buffer_view;
struct List { count: u32, items: array<vec2f> }
override bytes = 64;
@group(0) @binding(0) var<storage> open: buffer;
@group(0) @binding(1) var<storage, read_write> sized: buffer<64u>;
@group(0) @binding(2) var<uniform> table: buffer<32>;
var<workgroup> scratch: buffer<bytes>;
fn any_size(p: ptr<workgroup, buffer>) -> u32 { return bufferLength(p); }
fn same_size(p: ptr<workgroup, buffer<bytes>>) -> u32 { return any_size(p); }
fn smaller(p: ptr<storage, buffer<16>, read_write>) { bufferView<vec4f>(p, 0).y = 1; }
fn count(p: ptr<uniform, array<u32>>) -> u32 { return arrayLength(p); }
fn accepted(n: i32) {
    *bufferView<u32>(&sized, 60) = same_size(&scratch) + count(bufferView<array<u32>>(&table, 4));
    (*bufferView<vec2u>(&sized, n)).x += 1;
    bufferArrayView<List>(&sized, 8i, 24u).count++;
    let whole: ptr<storage, buffer<64i>, read_write> = &sized;
    smaller(whole);
    _ = bufferView<mat3x3f>(&open, 0xffffff00)[n];
    _ = &open;
    let buffer = 1;
}
// ---
var<uniform> any_size: buffer; // error: has a size known only at run time
var<workgroup> open: buffer; // error: has a size known only at run time
var<private> own: buffer<4>; // error: is a buffer
var<immediate> pushed: buffer<4>; // error: is a buffer
override bytes = 16;
@group(0) @binding(0) var<storage> late: buffer<bytes>; // error: override
alias Empty = buffer<0>; // error: a buffer's size
alias Odd = buffer<6>; // error: must be a multiple of 4, not 6
alias Fraction = buffer<4.0>; // error: must be an i32 or u32
alias Two = buffer<4, 4>; // error: template
alias Many = array<buffer<4>, 2>; // error: is a buffer
struct Holder { inner: buffer<4> } // error: is a buffer
fn by_value(b: buffer<4>) {} // error: is a buffer
fn local() { var b: buffer<4>; } // error: is a buffer
fn made() { _ = buffer<4>(); } // error: is a buffer
var<workgroup> plain: array<u32>; // error: has a size known only at run time
// ---
enable f16;
alias Halves = buffer<6>;
alias Odd = buffer<7>; // error: must be a multiple of 2, not 7
// ---
@group(0) @binding(0) var<storage> src: buffer;
@group(0) @binding(1) var<storage, read_write> dst: buffer<64>;
@group(0) @binding(2) var<storage> words: array<u32>;
fn large(p: ptr<storage, buffer<128>, read_write>) {}
fn sized(p: ptr<storage, buffer<4>>) {}
fn refused() {
    let copy = dst; // error: used through a view of its address
    _ = dst[0]; // error: cannot index a buffer
    _ = bufferView(&src, 0); // error: template
    _ = bufferView<u32>(&words, 0); // error: cannot take
    _ = bufferView<u32>(&src, 0.0); // error: cannot take
    _ = bufferView<u32>(&src); // error: cannot take
    _ = bufferView<atomic<u32>>(&dst, 0); // error: atomic
    _ = bufferView<bool>(&src, 0); // error: a bool has no layout
    _ = bufferView<buffer<4>>(&src, 0); // error: is a buffer
    _ = bufferArrayView<u32>(&src, 0, 4); // error: use bufferView
    _ = bufferLength(&words); // error: cannot take
    _ = arrayLength(&src); // error: cannot take
    *bufferView<u32>(&src, 0) = 1; // error: read
    bufferView<u32>(&src, 0); // error: must be used
    large(&dst); // error: as argument 1 of 'large'
    sized(&src); // error: as argument 1 of 'sized'
    let open: ptr<storage, buffer, read_write> = &dst; // error: buffer<64>
    var v = vec2u();
    vec2u(v).x = 1; // error: cannot assign
}
// ---
struct List { count: u32, items: array<vec2f> }
@group(0) @binding(0) var<storage> src: buffer;
@group(0) @binding(1) var<storage, read_write> dst: buffer<64>; // note: the buffer is declared here
fn numbers(n: u32) {
    _ = bufferView<u32>(&src, -4); // error: the offset -4 is negative
    _ = bufferView<vec3f>(&src, 8); // error: not a multiple of 16
    _ = bufferView<u32>(&dst, 64); // error: needs 68 bytes, and its buffer has 64
    _ = bufferView<array<u32, 17>>(&dst, n); // error: needs 68 bytes
    _ = bufferView<List>(&dst, 56); // error: needs 72 bytes
    _ = bufferView<vec4u>(&src, 0xfffffff0); // error: no buffer has more than
    _ = bufferArrayView<List>(&src, 0, 8); // error: needs 16 bytes for one element
    _ = bufferArrayView<List>(&src, 0, 20); // error: ends inside an element
    _ = bufferArrayView<array<u32>>(&src, 0, -4); // error: too small
    _ = bufferArrayView<array<u32>>(&dst, n, 68); // error: needs 68 bytes
    _ = false && *bufferView<u32>(&dst, 1) == 0;
}
// ---
var<workgroup> scratch: buffer<64>;
fn inner(p: ptr<workgroup, buffer>) { _ = bufferView<u32>(p, 16); } // error: needs 20 bytes, and its buffer has 16
fn narrowed(p: ptr<workgroup, buffer<16>>) { inner(p); } // note: the buffer is declared here
fn outer() { inner(&scratch); narrowed(&scratch); }
// ---
var<workgroup> scratch: buffer<64>;
fn both(a: ptr<workgroup, u32>, b: ptr<workgroup, u32>) { *a = *b; }
fn overlap() { both(bufferView<u32>(&scratch, 0), bufferView<u32>(&scratch, 4)); } // error: two arguments point into 'scratch'
// --- strict
@group(0) @binding(0) var<storage> src: buffer;
@compute @workgroup_size(4) fn same() { if *bufferView<u32>(&src, 4) == bufferLength(&src) { workgroupBarrier(); } }
@compute @workgroup_size(4) fn offset(@builtin(local_invocation_index) i: u32) {
    if *bufferView<u32>(&src, i) == 0 { workgroupBarrier(); } // error: uniform
}
// --- strict
@group(0) @binding(0) var<storage> src: buffer;
@compute @workgroup_size(4) fn size(@builtin(local_invocation_index) i: u32) {
    if arrayLength(bufferArrayView<array<u32>>(&src, 0, i)) == 0 { workgroupBarrier(); } // error: uniform
}
// --- strict
@group(0) @binding(0) var<storage, read_write> dst: buffer;
@compute @workgroup_size(4) fn lengths() {
    if bufferLength(&dst) == arrayLength(bufferView<array<u32>>(&dst, 4)) { workgroupBarrier(); }
}
// --- compile
override bytes = 6;
var<workgroup> scratch: buffer<bytes>; // error: must be a multiple of 4, not 6
@compute @workgroup_size(1) fn main() { _ = bufferLength(&scratch); }
// --- compile
override bytes = 8;
override at = 2;
var<workgroup> scratch: buffer<bytes>;
fn wide(p: ptr<workgroup, buffer>) { _ = bufferView<vec4u>(p, 0); } // error: needs 16 bytes, and its buffer has 8
@compute @workgroup_size(1) fn main() {
    _ = bufferView<u32>(&scratch, at); // error: not a multiple of 4
    _ = bufferView<u32>(&scratch, at * 4); // error: needs 12 bytes
    wide(&scratch);
}
