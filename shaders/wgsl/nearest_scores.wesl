// Scores each vector against each query. A few adjacent invocations, a crew, share four vectors and QUERIES queries,
// and take turns along them in strips. Unless RAGGED is set, a strip is one access of 16 bytes.
//
// Distances are summed from differences. Working them out from dot products would be faster, but would lose those that
// are small beside the vectors themselves.

import constants::{METRIC, QUERIES};
import package::bfloat::from_bfloats;
import package::nearest_cosines::cosine;
import package::variant::WIDTH;

// The values of Metric in Go, in which the dot product is 0.
const COSINE = 1u;
const EUCLIDEAN = 2u;

struct Job {
    queries: u32,
    vectors: u32,
    dimensions: u32,
    // Where the queries and the vectors start in their bindings, in elements.
    queries_at: u32,
    vectors_at: u32,
    // A crew has 2^crew_bits invocations. A workgroup's crews stand in rows of 2^row_bits, and a row shares its queries.
    crew_bits: u32,
    row_bits: u32,
}

var<push_constant> job: Job;
@group(0) @binding(0) var<storage> queries: Strips;
@group(0) @binding(1) var<storage> vectors: Strips;
@group(0) @binding(2) var<storage, read_write> scores: array<f32>;

// Elements are read as words, so that those of 16 bits need no feature.
@if(F32) const IN_WORD = 1u;
@else const IN_WORD = 2u;

@if(!RAGGED) {
    alias Strips = array<vec4u>;

    const QUADS = IN_WORD;

    fn load_strip(data: ptr<storage, Strips>, start: u32, strip: u32) -> vec4u {
        return (*data)[start / (4u * QUADS) + strip];
    }
} @else {
    alias Strips = array<u32>;

    const QUADS = 1u;

    fn load_strip(data: ptr<storage, Strips>, start: u32, strip: u32) -> vec4u {
        let wanted = strip * 4u + vec4(0u, 1u, 2u, 3u);
        let at = start + min(wanted, vec4(job.dimensions - 1u));
        let i = at / IN_WORD;
        let words = select(vec4(0u), vec4((*data)[i.x], (*data)[i.y], (*data)[i.z], (*data)[i.w]), wanted < vec4(job.dimensions));
        if IN_WORD == 1u {
            return words;
        }
        let halves = (words >> (at % 2u * 16u)) & vec4(0xffffu);
        return vec4(halves.xz | (halves.yw << vec2(16u)), 0u, 0u);
    }
}

fn quad_of(strip: vec4u, quad: u32) -> vec4f {
    @if(!F32) let words = select(strip.xy, strip.zw, quad == 1u);
    @if(F16) return vec4(unpack2x16float(words.x), unpack2x16float(words.y));
    @elif(BF16) return from_bfloats(words.xxyy >> vec4(0u, 16u, 0u, 16u));
    @else return bitcast<vec4f>(strip);
}

// A sum has a component for each vector, and there is one for each query. Cosines need two more, of squares: those of
// the vectors, and those of the queries, with a component for each.
const_assert QUERIES <= 4u;
const VECTOR_SQUARES = QUERIES;
const QUERY_SQUARES = QUERIES + 1u;
const SUMS = QUERIES + select(0u, 2u, METRIC == COSINE);

var<private> sums: array<vec4f, QUERIES + 2u>;
// The odd length puts the sums of one invocation in different memory banks.
var<workgroup> shares: array<array<vec4f, WIDTH + 1u>, SUMS>;

fn add_strip(first_query: u32, first_vector: u32, strip: u32) {
    var of_vectors: array<vec4u, 4>;
    for (var v = 0u; v < 4u; v++) {
        of_vectors[v] = load_strip(&vectors, job.vectors_at + min(first_vector + v, job.vectors - 1u) * job.dimensions, strip);
    }
    var of_queries: array<vec4u, QUERIES>;
    for (var q = 0u; q < QUERIES; q++) {
        of_queries[q] = load_strip(&queries, job.queries_at + min(first_query + q, job.queries - 1u) * job.dimensions, strip);
    }
    for (var quad = 0u; quad < QUADS; quad++) {
        let by_dimension = transpose(mat4x4(
            quad_of(of_vectors[0], quad), quad_of(of_vectors[1], quad), quad_of(of_vectors[2], quad), quad_of(of_vectors[3], quad)));
        for (var q = 0u; q < QUERIES; q++) {
            let query = quad_of(of_queries[q], quad);
            add_terms(q, by_dimension[0], query.x);
            add_terms(q, by_dimension[1], query.y);
            add_terms(q, by_dimension[2], query.z);
            add_terms(q, by_dimension[3], query.w);
        }
    }
}

fn add_terms(q: u32, of_vectors: vec4f, of_query: f32) {
    if METRIC == EUCLIDEAN {
        let difference = of_vectors - of_query;
        sums[q] += difference * difference;
    } else {
        sums[q] += of_vectors * of_query;
    }
    if METRIC == COSINE {
        sums[QUERY_SQUARES][q] += of_query * of_query;
        if q == 0u {
            sums[VECTOR_SQUARES] += of_vectors * of_vectors;
        }
    }
}

// add_up leaves a crew's total in its leader's share.
fn add_up(sum: u32, leader: u32) {
    var total = vec4f();
    for (var i = 0u; i < 1u << job.crew_bits; i++) {
        total += shares[sum][(leader + i) % WIDTH];
    }
    shares[sum][leader] = total;
}

fn scores_of(q: u32, leader: u32) -> vec4f {
    let total = shares[q][leader];
    if METRIC == COSINE {
        return cosine(total, sqrt(shares[QUERY_SQUARES % SUMS][leader][q]), sqrt(shares[VECTOR_SQUARES % SUMS][leader]));
    }
    if METRIC == EUCLIDEAN {
        return sqrt(total);
    }
    return total;
}

@compute @workgroup_size(WIDTH)
fn score(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    // Workgroups that follow each other read the same vectors, which are then in the cache.
    let rows = WIDTH >> (job.crew_bits + job.row_bits);
    let groups_down = (job.queries - 1u) / (rows * QUERIES) + 1u;
    let row = local >> (job.crew_bits + job.row_bits);
    let column = (local >> job.crew_bits) - (row << job.row_bits);
    let first_query = (group.x % groups_down * rows + row) * QUERIES;
    let first_vector = (((group.x / groups_down) << job.row_bits) + column) * 4u;
    let crew = min(1u << job.crew_bits, WIDTH);
    let member = local & (crew - 1u);

    let strips = (job.dimensions + 4u * QUADS - 1u) / (4u * QUADS);
    let turns = (strips + crew - 1u - member) >> job.crew_bits;
    for (var turn = 0u; turn < turns; turn++) {
        add_strip(first_query, first_vector, turn * crew + member);
    }
    for (var sum = 0u; sum < SUMS; sum++) {
        shares[sum][local] = sums[sum];
    }
    workgroupBarrier();
    let leader = (local - member) % WIDTH;
    for (var sum = member; sum < SUMS; sum += crew) {
        add_up(sum, leader);
    }
    if METRIC == COSINE {
        workgroupBarrier(); // for the squares, which other members have added up
    }

    for (var q = member; q < QUERIES; q += crew) {
        let found = scores_of(q, leader);
        for (var v = 0u; v < 4u; v++) {
            if first_query + q < job.queries && first_vector + v < job.vectors {
                scores[(first_query + q) * job.vectors + first_vector + v] = found[v];
            }
        }
    }
}
