// Writes each row of in0 to the row of out0 that in1 names. No two name the same.

struct Settings { words: u32, row_words: u32 }

var<immediate> settings: Settings;
@group(0) @binding(0) var<storage, read_write> out0: array<u32>;
@group(0) @binding(1) var<storage> in0: array<u32>;
@group(0) @binding(2) var<storage> in1: array<u32>;

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < settings.words {
        out0[in1[id.x / settings.row_words] * settings.row_words + id.x % settings.row_words] = in0[id.x];
    }
}
