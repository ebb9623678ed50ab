// The generators of package compute. An invocation makes one block of the stream, and the first also the next state.

const PHILOX = 0u;
const THREEFRY = 1u;
const SPLITMIX = 2u;
const PCG = 3u;

struct Settings {
    algorithm: u32,
    blocks: u32,
    // words is the length of out0.
    words: u32,
    // words_per_element is 2 for elements of 64 bits, and otherwise 1.
    words_per_element: u32,
    // block_length is the words of a block or, for a generator of 64-bit numbers, its elements.
    block_length: u32,
    state_length: u32,
}

var<immediate> settings: Settings;
@group(0) @binding(0) var<storage> in0: array<u64>;
@group(0) @binding(1) var<storage, read_write> out0: array<u32>;
@group(0) @binding(2) var<storage, read_write> out1: array<u64>;

fn halves(x: u64) -> vec2u { return vec2u(u32(x), u32(x >> 32)); }

fn rotated(x: vec4u, by: u32) -> vec4u { return (x << vec4u(by)) | (x >> vec4u(32 - by)); }

fn put(at: u32, word: u32) {
    if at < settings.words { out0[at] = word; }
}

fn put_four(at: u32, words: vec4u) {
    for (var i = 0u; i < 4; i++) { put(at + i, words[i]); }
}

// put_number keeps the low half for an element of up to 32 bits.
fn put_number(element: u32, number: u64) {
    let parts = halves(number);
    put(element * settings.words_per_element, parts.x);
    if settings.words_per_element == 2 { put(element * 2 + 1, parts.y); }
}

// A number of 128 bits.
struct Long { low: u64, high: u64 }

fn long_sum(a: Long, b: Long) -> Long {
    let low = a.low + b.low;
    return Long(low, a.high + b.high + u64(low < a.low));
}

fn long_product(a: Long, b: Long) -> Long {
    let x = vec2<u64>(halves(a.low));
    let y = vec2<u64>(halves(b.low));
    let first = x.y * y.x + ((x.x * y.x) >> 32);
    let second = x.x * y.y + (first & 0xffffffff);
    return Long(a.low * b.low, x.y * y.y + (first >> 32) + (second >> 32) + a.low * b.high + a.high * b.low);
}

fn philox_counter(block: u32) -> Long { return long_sum(Long(in0[1], in0[2]), Long(u64(block), 0)); }

// philox is Philox-4x32-10.
fn philox(block: u32) {
    let counter = philox_counter(block);
    var x = vec4u(halves(counter.low), halves(counter.high));
    var key = halves(in0[0]);
    for (var i = 0; i < 10; i++) {
        let crossed = vec4u(halves(u64(x.z) * 0xcd9e8d57).yx, halves(u64(x.x) * 0xd2511f53).yx);
        x = crossed ^ vec4u(x.y ^ key.x, 0, x.w ^ key.y, 0);
        key += vec2u(0x9e3779b9, 0xbb67ae85);
    }
    put_four(4 * block, x);
}

// threefry is Threefry-2x32-20.
fn threefry(block: u32) {
    let given = halves(in0[0]);
    var key = vec3u(given, given.x ^ given.y ^ 0x1bd11bda);
    var x = halves(in0[1] + u64(block)) + given;
    for (var injection = 1u; injection <= 5; injection++) {
        let turns = select(vec4u(17, 29, 16, 24), vec4u(13, 15, 26, 6), injection % 2 == 1);
        for (var i = 0; i < 4; i++) {
            x.x += x.y;
            x.y = x.x ^ rotated(vec4u(x.y), turns[i]).x;
        }
        key = key.yzx;
        x += key.xy + vec2u(0, injection);
    }
    put(2 * block, x.x);
    put(2 * block + 1, x.y);
}

fn folded(x: u64, by: u32) -> u64 { return x ^ (x >> by); }

fn splitmix(element: u32) {
    let seed = in0[0] + (in0[1] + u64(element + 1)) * 0x9e3779b97f4a7c15lu;
    put_number(element, folded(folded(folded(seed, 30) * 0xbf58476d1ce4e5b9lu, 27) * 0x94d049bb133111eblu, 31));
}

const PCG_FACTOR = Long(4865540595714422341lu, 2549297995355413924lu);
const PCG_TERM = Long(1442695040888963407lu, 6364136223846793005lu);

// pcg_after gives the state so many steps on. A step is an affine map, which is squared for each bit of their number.
fn pcg_after(steps: u32) -> Long {
    var state = Long(in0[1], in0[0]);
    var factor = PCG_FACTOR;
    var term = PCG_TERM;
    for (var left = steps; left > 0; left >>= 1) {
        if (left & 1) == 1 { state = long_sum(long_product(state, factor), term); }
        term = long_sum(long_product(term, factor), term);
        factor = long_product(factor, factor);
    }
    return state;
}

// pcg is PCG-DXSM with 128 bits of state.
fn pcg(block: u32) {
    let first = block * settings.block_length;
    let count = min(settings.block_length, settings.words / settings.words_per_element - first);
    var state = pcg_after(first);
    for (var i = 0u; i < count; i++) {
        state = long_sum(long_product(state, PCG_FACTOR), PCG_TERM);
        put_number(first + i, folded(folded(state.high, 32) * 0xda942042e4dd58b5lu, 48) * (state.low | 1));
    }
}

// chacha is ChaCha8. Its matrix is four rows, which are turned after each round to make the diagonals columns, and back.
fn chacha(block: u32) {
    let start = array(vec4u(0x61707865, 0x3320646e, 0x79622d32, 0x6b206574), vec4u(halves(in0[0]), halves(in0[1])),
        vec4u(halves(in0[2]), halves(in0[3])), vec4u(halves(in0[4] + u64(block)), 0, 0));
    var a = start[0];
    var b = start[1];
    var c = start[2];
    var d = start[3];
    for (var i = 0; i < 8; i++) {
        a += b; d = rotated(d ^ a, 16);
        c += d; b = rotated(b ^ c, 12);
        a += b; d = rotated(d ^ a, 8);
        c += d; b = rotated(b ^ c, 7);
        b = select(b.wxyz, b.yzwx, i % 2 == 0);
        c = c.zwxy;
        d = select(d.yzwx, d.wxyz, i % 2 == 0);
    }
    put_four(16 * block, a + start[0]);
    put_four(16 * block + 4, b + start[1]);
    put_four(16 * block + 8, c + start[2]);
    put_four(16 * block + 12, d + start[3]);
}

fn put_next_state() {
    let last = settings.state_length - 1;
    for (var i = 0u; i < last; i++) { out1[i] = in0[i]; }
    switch settings.algorithm {
        case PHILOX {
            let counter = philox_counter(settings.blocks);
            out1[1] = counter.low;
            out1[2] = counter.high;
        }
        case PCG {
            let state = pcg_after(settings.words / settings.words_per_element);
            out1[0] = state.high;
            out1[1] = state.low;
        }
        default { out1[last] = in0[last] + u64(settings.blocks); }
    }
}

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= settings.blocks { return; }
    switch settings.algorithm {
        case PHILOX { philox(id.x); }
        case THREEFRY { threefry(id.x); }
        case SPLITMIX { splitmix(id.x); }
        case PCG { pcg(id.x); }
        default { chacha(id.x); }
    }
    if id.x == 0 { put_next_state(); }
}
