// Expressions and statements.
// ---
fn takes(x: f32, p: ptr<function, u32>) { } // note: declared here
fn operands(i: i32, u: u32, v: vec3f, m: mat2x3f) {
    var w = u;
    _ = i + u; // error: '+' cannot combine i32 and u32; WGSL never converts
    _ = i << i; // error: the count must be u32
    _ = m * v; // error: cannot combine mat2x3<f32> and vec3<f32>
    _ = v == 1.0; // error: cannot combine
    _ = -u; // error: '-' does not apply to u32
    _ = v.w; // error: has no component 'w'
    _ = v.xg; // error: is not a swizzle
    _ = v[1.0]; // error: must be an integer
    _ = &u; // error: a value and not a variable
    _ = *w; // error: needs a pointer
    _ = vec4f(v); // error: takes 4 components, not 3
    _ = array(i, u); // error: must have one type
    _ = bitcast<vec2u>(u); // error: of 4 bytes
    _ = max(i, u); // error: max cannot take (i32, u32)
    takes(1); // error: takes 2 arguments, not 1
    takes(i, &w); // error: convert it with f32(...)
    takes(1, w); // error: take the address with '&'
    _ = takes(1, &w); // error: returns no value
    abs(i); // error: must be used
}
// ---
@group(0) @binding(0) var<storage> input: array<u32>; // note: declare it var<storage, read_write>
var<workgroup> counter: atomic<u32>;
fn memory(n: u32, p: ptr<function, f32>) {
    let fixed = 1; // note: use var to change it
    var v: vec3f;
    input[0] = 1; // error: which is read-only
    fixed = 2; // error: cannot assign to 'fixed'
    n = 2; // error: cannot assign to 'n'
    p = 1.0; // error: did you mean '*p'?
    v.xx = vec2(1); // error: repeats a component
    var u = vec2u(); u.yx[n]++; // error: a swizzle cannot be incremented
    v.x++; // error: needs an integer
    v.x += v; // error: cannot combine f32 and vec3<f32>
    counter += 1; // error: such as atomicStore
    _ = &v.x; // error: address of a vector's component
    _ = input; // error: cannot read a whole
    _ = arrayLength(&v); // error: arrayLength cannot take
    atomicAdd(p, 1); // error: atomicAdd cannot take
    _ = workgroupUniformLoad(p); // error: workgroupUniformLoad cannot take
}
// ---
fn control(n: u32) -> u32 {
    if n { } // error: expected bool as a condition
    switch n { case 1: { } } // error: needs a default
    switch n { case 1, default { } case 1u { } } // error: already has a case for 1
    switch n { case 1i, default { } } // error: expected u32 as a case selector
    switch 1.0 { default { } } // error: needs an i32 or u32
    loop {
        if n > 1 { continue; } // error: skips the declaration of 'step'
        let step = 1u; // note: it is declared here
        continuing { break if step > n; }
    }
    if n == 0 { return; } // error: must return a value of type u32
} // error: can reach its end without returning
fn early() { loop { continuing { return; } } } // error: cannot return
fn stray() { break; } // error: must be in a loop or switch
fn lost() { continue; } // error: must be in a loop
fn endless() { loop { } } // error: never ends
fn chatty() { return 1; } // error: has no result type
fn tags() { trap(1, 2); } // error: text in double quotes
// ---
var<private> total: u32;
fn swap(a: ptr<function, u32>, b: ptr<function, u32>) { let t = *a; *a = *b; *b = t; }
fn sum(a: ptr<function, u32>, b: ptr<function, u32>) -> u32 { return *a + *b; }
fn reset() { total = 0; }
fn take(p: ptr<private, u32>) -> u32 { reset(); return *p; }
fn aliasing() {
    var a: array<u32, 2>;
    let first = &a[0];
    swap(first, &a[1]); // error: two arguments point into 'a'
    _ = sum(first, first);
    _ = take(&total); // error: also uses by name
}
