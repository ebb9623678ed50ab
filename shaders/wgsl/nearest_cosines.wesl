// Makes cosines of dot products. A row of scores is a query's, and has whole quads.

import package::variant::WIDTH;

struct Job {
    queries: u32,
    quads_in_row: u32,
}

var<push_constant> job: Job;
@group(0) @binding(0) var<storage> query_lengths: array<f32>;
@group(0) @binding(1) var<storage> vector_lengths: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> scores: array<vec4f>;

// cosine gives 0 where a length is 0, since the dot product is then 0 too.
fn cosine(dot_products: vec4f, query_length: f32, lengths: vec4f) -> vec4f {
    let both = lengths * query_length;
    return dot_products / select(both, vec4(1.0), both == vec4f());
}

@compute @workgroup_size(WIDTH)
fn cosines(@builtin(global_invocation_id) id: vec3u) {
    let query = id.x / job.quads_in_row;
    if query < job.queries {
        scores[id.x] = cosine(scores[id.x], query_lengths[query], vector_lengths[id.x % job.quads_in_row]);
    }
}
