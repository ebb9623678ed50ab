// Moves the cells of one colour of a chessboard towards the mean of their neighbours. Those all have the other
// colour, so the plate is updated in place without a race.

struct Params {
    size: u32,
    colour: u32,
    overshoot: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> plate: array<f32>;
// The bits of the largest error. Floats that are not negative are ordered as their bits are.
@group(0) @binding(2) var<storage, read_write> residual: atomic<u32>;

override measure = false;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let n = params.size;
    let y = id.y + 1;
    let x = 2 * id.x + 1 + (y + params.colour) % 2;
    if x >= n - 1 || y >= n - 1 {
        return; // the edges keep their temperatures
    }
    let i = y * n + x;
    let error = (plate[i - 1] + plate[i + 1] + plate[i - n] + plate[i + n]) / 4 - plate[i];
    plate[i] += params.overshoot * error;
    if measure {
        atomicMax(&residual, bitcast<u32>(abs(error)));
    }
}
