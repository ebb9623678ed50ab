// In checked mode a fault is noted, and reported when the entry point ends.
@group(0) @binding(0) var<storage, read_write> links: array<u32>;

@compute @workgroup_size(1)
fn main() {
    var node = links[0];
    while node != 0 {
        node = links[node];
    }
}
