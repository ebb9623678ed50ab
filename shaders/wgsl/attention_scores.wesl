// Turns the products of queries and keys into the scores of attention: it scales them, and applies the masks.

import package::attention_job::{job, keys_seen, Row, Slab, Work};
import package::element::{Stored, StoredQuad, widen_quad};
import package::floats::{from_words, MINUS_INFINITY};
import package::variant::Quad;

@group(0) @binding(5) var<storage> bias: array<Stored>;
@group(0) @binding(6) var<storage> keep: array<u32>;

// Masks says where a row's masks are.
struct Masks {
    end_key: u32,
    bias_start: u32,
    keep_start: u32,
}

fn mask_start(axes: u32, slab: Slab, row: Row) -> u32 {
    let has = (vec4(axes) & vec4(1u, 2u, 4u, 8u)) != vec4(0u);
    let sizes = select(vec3(1u), vec3(job.keys, job.queries, job.key_heads * job.heads_per_key), has.xyz);
    let at = select(vec3(0u), vec3(row.query, row.head, slab.batch), has.yzw);
    return ((at.z * sizes.z + at.y) * sizes.y + at.x) * sizes.x;
}

fn masks_of(work: Work, row: Row) -> Masks {
    return Masks(min(keys_seen(work, row), work.end_key), mask_start(job.bias_axes, work.slab, row), mask_start(job.keep_axes, work.slab, row));
}

// scores_of turns a row's products with four keys into scores, which are -Inf for a key that is masked.
fn scores_of(products: Quad, masks: Masks, first_key: u32) -> Quad {
    let keys = first_key + vec4(0u, 1u, 2u, 3u);
    var scores = products * from_words(job.scale_low, job.scale_high);
    var is_seen = keys < vec4(masks.end_key);
    @if(BIAS) {
        let at = min(masks.bias_start + keys * (job.bias_axes & 1u), vec4(arrayLength(&bias) - 1u));
        scores += widen_quad(StoredQuad(bias[at.x], bias[at.y], bias[at.z], bias[at.w]));
    }
    @if(KEEP) {
        // The four bytes may lie across two words.
        let step = job.keep_axes & 1u;
        let at = masks.keep_start + first_key * step;
        let last = arrayLength(&keep) - 1u;
        let shift = at % 4u * 8u;
        let bytes = (keep[min(at / 4u, last)] >> shift) | ((keep[min(at / 4u + 1u, last)] << 8u) << (24u - shift));
        is_seen &= (vec4(bytes) & (vec4(0xffu) << (vec4(0u, 8u, 16u, 24u) * step))) != vec4(0u);
    }
    return select(Quad(MINUS_INFINITY), scores, is_seen);
}
