// What every kernel of a matrix product is told. multiply_plan.go says how they work together.
//
// Both factors are seen as lines that run along the inner dimension: the rows of a, and the columns of b. The lines of
// c are its rows.

// Place says where a batch of matrices is in its binding, in elements. One of its first two steps is 1.
struct Place {
    offset: u32,
    line_step: u32,
    step: u32,
    outer_batch_step: u32,
    inner_batch_step: u32,
}

// Bits holds a number of up to 64 bits.
struct Bits {
    low: u32,
    high: u32,
}

struct Job {
    rows: u32,
    inner: u32,
    cols: u32,
    // batches counts all the products, and inner_batches those of the inner level.
    batches: u32,
    inner_batches: u32,
    // The inner dimension is cut into splits of depth indices. Their sums lie in c one below the other.
    splits: u32,
    depth: u32,
    // helpers is how many invocations of product_thin.wesl share a sum.
    helpers: u32,
    a: Place,
    b: Place,
    c: Place,
    // Unless raw is set, the rest says what becomes of a sum.
    raw: u32,
    scale: Bits,
    accumulate: Bits,
    bias: u32,
    bias_offset: u32,
    activation: u32,
}

var<push_constant> job: Job;

// Part is a share of the work: a rectangle of one result, over the inner indices [start, end).
struct Part {
    row: u32,
    col: u32,
    start: u32,
    end: u32,
    // These are where the three matrices begin.
    a: u32,
    b: u32,
    c: u32,
}

fn origin(place: Place, batch: u32) -> u32 {
    return place.offset + batch / job.inner_batches * place.outer_batch_step + batch % job.inner_batches * place.inner_batch_step;
}

// covering counts the runs of a size that cover a length, which is not 0.
fn covering(length: u32, size: u32) -> u32 {
    return (length - 1u) / size + 1u;
}

// BAND suits tiles: those that a large GPU runs together then make about a square.
const BAND = 16u;

// part_of gives the part with an index, for rectangles of a size. They are numbered down the columns of a band of
// rectangles, so that those which run together read few lines, and find them in the cache.
// A part past the last has no inner indices, and lies below the last row.
fn part_of(index: u32, rows: u32, cols: u32, band: u32) -> Part {
    let down = covering(job.rows, rows);
    let across = covering(job.cols, cols);
    // Divisions are slow, and nothing else can start before them, so the first product's first split does without some.
    var in_layer = index;
    var part = Part(0u, 0u, 0u, min(job.depth, job.inner), job.a.offset, job.b.offset, job.c.offset);
    if index >= down * across {
        in_layer = index % (down * across);
        let batch = index / (down * across) / job.splits;
        if batch >= job.batches {
            return Part(job.rows, 0u, 0u, 0u, 0u, 0u, 0u);
        }
        let split = index / (down * across) % job.splits;
        let start = split * job.depth;
        part = Part(0u, 0u, start, start + min(job.depth, job.inner - start),
            origin(job.a, batch), origin(job.b, batch), origin(job.c, batch) + split * job.rows * job.c.line_step);
    }
    let top = in_layer / across / band * band;
    let height = min(band, down - top);
    let in_band = in_layer - top * across;
    part.row = (top + in_band % height) * rows;
    part.col = in_band / height * cols;
    return part;
}
