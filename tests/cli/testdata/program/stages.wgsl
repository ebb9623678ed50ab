struct Item { position: vec3f, weight: u32 }
struct Found { count: atomic<u32>, items: array<Item> }

override block: u32;
override least: u32 = 1;

@group(0) @binding(0) var<uniform> shift: vec3f;
@group(0) @binding(1) var<storage, read_write> items: array<Item>;
@group(0) @binding(2) var<storage, read_write> found: Found;
var<workgroup> unneeded: array<u32, block - 1>;

@compute @workgroup_size(4)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    items[id.x] = Item(shift + f32(id.x), id.x);
}

@compute @workgroup_size(block)
fn pick(@builtin(global_invocation_id) id: vec3u) {
    let item = items[id.x];
    if item.weight >= least + unneeded[0] {
        found.items[item.weight - least] = item;
        atomicAdd(&found.count, 1u);
    }
}
