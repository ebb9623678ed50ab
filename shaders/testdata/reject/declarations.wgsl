// Types and module-scope declarations.
// ---
alias A = vec3<vec2f>; // error: must be scalars
alias B = mat2x2<u32>; // error: must be floats
alias C = atomic<bool>; // error: must hold an integer
alias D = array<f32, 0>; // error: must be at least 1
alias E = array<f32, 1.0>; // error: must be an i32 or u32
alias F = array<array<f32>, 2>; // error: known only at run time
alias G = vec3; // error: takes 1 template argument
alias H = ptr<function, f32, read>; // error: only the storage address space takes an access mode
alias I = ptr<private, atomic<u32>>; // error: which is atomic
struct Empty { } // error: at least one member
struct Twice { a: u32, a: u32 } // error: already declared
struct Early { a: array<u32>, b: u32 } // error: last member
struct Odd { @align(12) a: u32 } // error: power of two
struct Loose { @align(4) a: vec4f } // error: @align must be from 16
struct Small { @size(8) a: vec3f } // error: @size must be from 12
struct Open { @size(8) a: array<u32> } // error: does not apply to a runtime-sized array
// ---
override n = 4;
var plain: u32; // error: needs an address space
var<function> local: u32; // error: outside a function
var<private> untyped; // error: needs a type or an initialiser
var<private> sized: array<u32, n>; // error: depends on an override
var<workgroup> filled = 1; // error: cannot have an initialiser
var<workgroup> open: array<u32>; // error: known only at run time
var<storage> unbound: u32; // error: needs both @group and @binding
@group(0) @binding(0) var<private> bound: u32; // error: takes no @group
@group(0) @binding(1) var<uniform> flag: bool; // error: cannot be shared with the host
@group(0) @binding(2) var<storage> counter: atomic<u32>; // error: must be read_write
@group(0) @binding(3) var<storage, write> sink: u32; // error: cannot be write-only
@group(0) @group(0) @binding(4) var<storage> repeated: u32; // error: @group is given twice
@group(n) @binding(5) var<storage> moving: u32; // error: known only when overrides are set
override vector = vec2(1); // error: must be a scalar
@id(1) override first = 1; // note: by this override
@id(1) override second = 2; // error: already taken
@id(2) const fixed = 1; // error: does not apply to a constant
// ---
@compute fn a() { } // error: needs @workgroup_size
@workgroup_size(1) fn b() { } // error: needs @compute
@compute @workgroup_size(0) fn c() { } // error: at least 1
@compute @workgroup_size(1i, 2u) fn d() { } // error: all i32 or all u32
@compute @workgroup_size(65536, 65536) fn e() { } // error: more than 4294967295 invocations
@compute @workgroup_size(1) fn f(n: u32) { } // error: needs @builtin
@compute @workgroup_size(1) fn g(@builtin(workgroup_id) id: u32) { } // error: has type vec3<u32>, not u32
@compute @workgroup_size(1) fn h(@builtin(position) at: vec4f) { } // error: compute stage has no @builtin(position)
@compute @workgroup_size(1) fn i() -> u32 { return 1; } // error: cannot return a value
@compute @workgroup_size(1) fn j(@builtin(workgroup_id) x: vec3u, @builtin(workgroup_id) y: vec3u) { } // error: used twice
fn k(@builtin(workgroup_id) id: vec3u) { } // error: not an entry point
fn l() { a(); } // error: cannot be called
@must_use fn m() { } // error: returns a value
fn n(x: atomic<u32>) { } // error: a parameter cannot have type
fn o() -> ptr<private, u32> { } // error: which is a pointer
// ---
@group(0) @binding(0) var<storage> a: u32; // note: the other is declared here
@group(0) @binding(0) var<storage> b: u32; // error: 'both' uses both 'a' and 'b'
fn slope() -> f32 { return dpdx(1.0); } // error: the compute stage cannot use 'dpdx'
@compute @workgroup_size(1) fn one() { _ = a; }
@compute @workgroup_size(1) fn both() { _ = a + b; }
@compute @workgroup_size(1) fn derivative() { _ = slope(); } // note: reached from this entry point
// --- compile
override size: u32; // error: must be given a value
override unused: u32;
@compute @workgroup_size(size) fn main() { }
// --- compile
override zero = 0;
var<workgroup> none: array<u32, zero>; // error: must be at least 1
var<workgroup> two: array<u32, zero + 2>;
@compute @workgroup_size(1) fn main() {
    two[2] = none[0]; // error: out of bounds
    _ = 1 / zero; // error: division by zero
    _ = zero != 0 && 1 / zero > 0;
}
