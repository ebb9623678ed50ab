// Barriers and subgroup operations that only some invocations may reach.
// ---
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) lane: u32) { // note: 'lane' differs
    if lane > 9 { return; } // note: control flow depends on this condition
    workgroupBarrier(); // warning: must be in uniform control flow
}
// --- strict
var<private> varying_value: u32;
@group(0) @binding(0) var<uniform> steady: u32;
var<workgroup> tile: array<u32, 4>;
fn sync() { workgroupBarrier(); } // error: only part of the workgroup
fn sync_if(go: bool) { if go { storageBarrier(); } } // error: only part of the workgroup
fn spoil(p: ptr<function, u32>) { *p = varying_value; }
fn mend(p: ptr<function, u32>) { *p = steady; }

fn through_calls() {
    if varying_value > 0 { sync(); } // note: reached through this call
    sync_if(varying_value > 0);
}
fn reconverges() {
    if varying_value > 0 { tile[0] = 1; }
    loop { if varying_value > 0 { break; } }
    if workgroupUniformLoad(&tile[steady]) > 0 { workgroupBarrier(); }
}
fn next_pass() {
    var n = 0u;
    for (var i = 0; i < 2; i++) {
        if n > 0 { workgroupBarrier(); } // error: uniform control flow
        n = varying_value; // note: private memory can be written
    }
}
fn assigned_in_branch() {
    var n = 0;
    switch varying_value { case 1 { n = 1; } default { } }
    if n > 0 { workgroupBarrier(); } // error: uniform control flow
}
fn value_at_break() {
    var n = 0u;
    loop {
        n = varying_value;
        if steady > 0 { break; }
        n = 0;
        if steady > 1 { break; }
    }
    if n > 0 { workgroupBarrier(); } // error: uniform control flow
}
fn overwritten() {
    var n = vec2(varying_value);
    n.x = 0;
    if n.x > 0 { workgroupBarrier(); } // error: uniform control flow
    n = vec2(0);
    if n.x > 0 { workgroupBarrier(); }
}
fn pointers() {
    var n = 0u;
    spoil(&n);
    if n > 0 { workgroupBarrier(); } // error: uniform control flow
    mend(&n);
    if n > 0 { workgroupBarrier(); }
}
fn operands() {
    _ = workgroupUniformLoad(&tile[varying_value]); // error: this argument of workgroupUniformLoad must be uniform
    _ = varying_value > 0 && workgroupUniformLoad(&tile[0]) > 0; // error: uniform control flow
}
// --- strict
enable subgroups;
var<private> own: u32;
fn scopes() {
    if subgroupAdd(1) > 8 { _ = subgroupElect(); }
    if subgroupAdd(1) > 8 { workgroupBarrier(); } // error: only part of the workgroup
    if own > 0 { _ = subgroupElect(); } // error: only part of the subgroup
    _ = subgroupShuffleUp(1, own); // error: this argument of subgroupShuffleUp
}
@diagnostic(warning, subgroup_uniformity)
fn filtered() {
    if own > 0 { _ = subgroupElect(); } // warning: only part of the subgroup
    if own > 0 @diagnostic(off, subgroup_uniformity) { _ = subgroupElect(); }
}
