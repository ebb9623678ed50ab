// Empties an indirect grid that is past the device's limits, and reports the axis and its count.
override limit_x: u32;
override limit_y: u32;
override limit_z: u32;

@group(0) @binding(0) var<storage, read_write> counts: array<u32, 3>;

@compute @workgroup_size(1)
fn main() {
    if counts[0] > limit_x {
        trap("0", counts[0]);
    } else if counts[1] > limit_y {
        trap("1", counts[1]);
    } else if counts[2] > limit_z {
        trap("2", counts[2]);
    } else {
        return;
    }
    counts = array(0u, 0u, 0u);
}
