// Names that are missing, misspelt, misused or circular.
// ---
struct Particle { position: vec3f, mass: f32 } // note: it is declared here
const count = 4; // note: the other declaration is here
const count = 5; // error: 'count' is already declared
fn update(particle: Particle) {
    let a = partical.mass; // error: did you mean 'particle'?
    let b = particle.postion; // error: did you mean 'position'?
    let c = normalise(particle.position); // error: did you mean 'normalize'?
    var d: Partcle; // error: did you mean 'Particle'?
    var e: float; // error: did you mean 'f32'?
    let f = a + b + c + d + e;
    { let inner = 1; } // note: the scope of this declaration has ended
    _ = inner; // error: not declared in this scope
    _ = f32; // error: expected a value, but 'f32' is a type
    _ = count(); // error: 'count' is a constant
    var g: particle; // error: expected a type, but 'particle' is a value
    _ = count<u32>; // error: takes no template arguments
}
@group(0) @binding(0) var<storage, readwrite> data: u32; // error: did you mean 'read_write'?
@compute @workgroupsize(1) // error: did you mean 'workgroup_size'?
@workgroup_size(1)
fn main(@builtin(global_invocation_idx) id: vec3u) { } // error: did you mean 'global_invocation_id'?
// ---
enable subgroup; // error: did you mean 'subgroups'?
requires teleportation; // error: unknown language feature
diagnostic(loud, subgroup_uniformity); // error: unknown severity
diagnostic(off, subgroup_uniformty); // warning: did you mean 'subgroup_uniformity'?
diagnostic(off, vendor.rule);
diagnostic(info, vendor.rule); // error: already has a filter
// ---
fn even(n: u32) -> bool { // error: WGSL has no recursion
    return n == 0 || odd(n - 1); // note: 'even' uses 'odd' here
}
fn odd(n: u32) -> bool {
    return n != 0 && even(n - 1); // note: 'odd' uses 'even' here
}
struct Node { children: array<Node, 2> } // error: struct 'Node' depends on itself
const size = size + 1; // error: depends on itself
