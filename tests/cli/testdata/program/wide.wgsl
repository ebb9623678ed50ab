override unsigned: u64 = 1;
override signed: i64 = 2;
override fixed: u64;
override fraction: f32 = 0.5;

@group(0) @binding(0) var<storage, read_write> values: array<u64, 4>;

@compute @workgroup_size(1)
fn main() { values = array(unsigned, u64(signed), fixed, u64(fraction * 8)); }
