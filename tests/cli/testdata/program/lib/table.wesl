@group(0) @binding(1) var<storage> table: array<u32>;

fn look_up(i: u32) -> u32 { return table[i]; }
