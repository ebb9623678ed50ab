import package::ball::Ball;

@group(0) @binding(0) var<storage> balls: array<Ball>;
// How many balls have bounced never, once, twice, and more often.
@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>, 4>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&balls) {
        atomicAdd(&counts[min(balls[id.x].bounces, 3)], 1u);
    }
}
