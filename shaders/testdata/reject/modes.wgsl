// What only default mode accepts, first there and then in strict mode.
// ---
var<push_constant> scale: f32;
var<immediate> table: array<u32, 2>;
var<workgroup> counter: atomic<u32>;
const infinity = bitcast<f32>(0x7f800000u);
const largest = 3.4028235e38f;
fn dialect(lane: u32) {
    var wide = 1lu;
    var precise_sum: f64;
    _ = subgroupBroadcast(lane, lane);
    _ = subgroupBallot();
    subgroupBarrier();
    counter = 1;
    _ = counter;
    trap("tag", lane);
}
// --- strict
var<push_constant> scale: f32; // error: strict mode refuses it
var<immediate> table: array<u32, 2>; // error: strict mode refuses it
var<workgroup> counter: atomic<u32>;
const infinity = bitcast<f32>(0x7f800000u); // error: infinite or NaN
const largest = 3.4028235e38f; // error: does not fit in f32
fn dialect(lane: u32) {
    var wide = 1lu; // error: u64 is not standard WGSL
    var precise_sum: f64; // error: f64 is not standard WGSL
    _ = subgroupAdd(lane); // error: needs 'enable subgroups;'
    _ = subgroupBroadcast(lane, lane); // error: must be a const-expression
    _ = subgroupBallot(); // error: cannot take ()
    subgroupBarrier(); // error: not standard WGSL
    counter = 1; // error: such as atomicStore
    _ = counter; // error: atomicLoad(&counter)
    trap("tag", lane); // error: trap is not standard WGSL
}
// --- strict
fn assert(ok: bool) { }
struct u64 { low: u32, high: u32 }
fn shadowed(trap: u64) { assert(trap.low == 0); }
