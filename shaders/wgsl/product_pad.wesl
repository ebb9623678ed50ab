// Copies a factor that the tiled kernels cannot read as it is, so that each run of neighbouring elements starts at a
// multiple of 16 bytes and is padded with zeros.

import package::product_packed::{gather, Packed, Word};
import package::variant::WIDTH;

struct Padding {
    // quads is the length of the copy, and run_quads that of each run in it.
    quads: u32,
    run_quads: u32,
    // The rest describes the source, in elements.
    length: u32,
    runs: u32,
    inner_batches: u32,
    offset: u32,
    run_step: u32,
    outer_batch_step: u32,
    inner_batch_step: u32,
}

var<push_constant> padding: Padding;
@group(0) @binding(0) var<storage> factor: array<Word>;
@group(0) @binding(1) var<storage, read_write> padded: array<Packed>;

@compute @workgroup_size(WIDTH)
fn pad(@builtin(global_invocation_id) id: vec3u) {
    if id.x < padding.quads {
        let run = id.x / padding.run_quads;
        let batch = run / padding.runs;
        let first = min(id.x % padding.run_quads * 4u, padding.length);
        let start = padding.offset + batch / padding.inner_batches * padding.outer_batch_step +
            batch % padding.inner_batches * padding.inner_batch_step + run % padding.runs * padding.run_step;
        padded[id.x] = gather(&factor, start + first, min(4u, padding.length - first));
    }
}
