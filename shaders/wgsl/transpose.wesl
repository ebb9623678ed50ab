// Reorders the axes of an array whose elements have BYTES bytes. It only moves words, so any device can run it.
//
// gather reads each element from wherever it lies. tiles is for when the last axis changes: it reads a tile along the
// last axis of src, and writes it along the last axis of dst.

import constants::BYTES;
import package::variant::WIDTH;

const MOST_AXES = 8u;

struct Job {
    // length counts the elements.
    length: u32,
    // The axes are those of dst, from its last. tiles has the last axis of src moved up to be the second.
    axes: u32,
    // A tile has 1 << x_bits elements along the last axis of src.
    x_bits: u32,
    sizes: array<u32, MOST_AXES>,
    src_strides: array<u32, MOST_AXES>,
    dst_strides: array<u32, MOST_AXES>,
}

@if(FOUR_WORDS) alias Unit = vec4u;
@elif(TWO_WORDS) alias Unit = vec2u;
@else alias Unit = u32;

// IN_UNIT is more than 1 only for elements that are PARTS of a word.
const IN_UNIT = max(4u / BYTES, 1u);

var<push_constant> job: Job;
@group(0) @binding(0) var<storage> src: array<Unit>;

@if(PARTS) {
    const PART_BITS = 8u * BYTES;
    const PART_MASK = (1u << PART_BITS) - 1u;

    // A word at the edge of a tile has parts of another workgroup's, and the last word may reach past the job.
    @group(0) @binding(1) var<storage, read_write> dst: array<atomic<u32>>;

    fn load(at: u32) -> Unit {
        return (src[min(at / IN_UNIT, arrayLength(&src) - 1u)] >> (at % IN_UNIT * PART_BITS)) & PART_MASK;
    }

    // store writes the wanted elements of a unit, and leaves the others.
    fn store(unit: u32, elements: array<Unit, IN_UNIT>, wanted: array<bool, IN_UNIT>) {
        var word = 0u;
        var mask = 0u;
        for (var i = 0u; i < IN_UNIT; i++) {
            word |= elements[i] << (i * PART_BITS);
            mask |= select(0u, PART_MASK << (i * PART_BITS), wanted[i]);
        }
        if mask == 0xffffffffu {
            atomicStore(&dst[unit], word);
        } else if mask != 0u {
            atomicAnd(&dst[unit], ~mask);
            atomicOr(&dst[unit], word & mask);
        }
    }
} @else {
    @group(0) @binding(1) var<storage, read_write> dst: array<Unit>;

    fn load(at: u32) -> Unit {
        return src[min(at, arrayLength(&src) - 1u)];
    }

    fn store(unit: u32, elements: array<Unit, IN_UNIT>, wanted: array<bool, IN_UNIT>) {
        if wanted[0] {
            dst[unit] = elements[0];
        }
    }
}

struct Offsets {
    src: vec4u,
    dst: vec4u,
}

// offsets_of gives the places of indices that count through the axes from first on. Four divisions by the same size
// cost little more than one.
fn offsets_of(indices: vec4u, first: u32) -> Offsets {
    var rest = indices;
    var offsets: Offsets;
    // With a constant bound, drivers would unroll the loop, and take several times as long to compile it.
    for (var i = first; i < job.axes; i++) {
        let axis = i % MOST_AXES;
        var next = vec4u();
        if i + 1u < job.axes {
            next = rest / max(job.sizes[axis], 1u);
        }
        let along = rest - next * job.sizes[axis];
        offsets.src += along * job.src_strides[axis];
        offsets.dst += along * job.dst_strides[axis];
        rest = next;
    }
    return offsets;
}

// An invocation moves four elements, in units that lie a workgroup apart.
@compute @workgroup_size(WIDTH)
fn gather(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    const EACH = vec4(0u, 1u, 2u, 3u);
    let units = (group.x * (4u / IN_UNIT) + EACH / IN_UNIT) * WIDTH + local;
    let indices = units * IN_UNIT + EACH % IN_UNIT;
    let at = offsets_of(indices, 0u).src;
    let loaded = array(load(at.x), load(at.y), load(at.z), load(at.w));
    for (var first = 0u; first < 4u; first += IN_UNIT) {
        var elements: array<Unit, IN_UNIT>;
        var wanted: array<bool, IN_UNIT>;
        for (var i = 0u; i < IN_UNIT; i++) {
            elements[i] = loaded[first + i];
            wanted[i] = indices[first + i] < job.length;
        }
        store(units[first], elements, wanted);
    }
}

const ITEMS = 8u;
const TILE = WIDTH * ITEMS;
const TILE_BITS = countTrailingZeros(TILE);

var<workgroup> tile: array<Unit, TILE>;

// place_of keeps the elements of a row, and those of a column, in different banks of workgroup memory.
fn place_of(x: u32, y: u32) -> u32 {
    let index = (y << job.x_bits) + x;
    let y_bits = TILE_BITS - job.x_bits;
    return (index ^ (((index >> max(job.x_bits, 5u)) << (5u - min(y_bits, 5u))) & 31u)) % TILE;
}

// store_column writes a unit of the tile's column x, which has `height` elements and starts at dst's element `start`.
fn store_column(start: u32, height: u32, x: u32, unit: u32) {
    var elements: array<Unit, IN_UNIT>;
    var wanted: array<bool, IN_UNIT>;
    for (var i = 0u; i < IN_UNIT; i++) {
        let y = unit * IN_UNIT + i - start % IN_UNIT;
        elements[i] = tile[place_of(x, y)];
        wanted[i] = y < height;
    }
    store(start / IN_UNIT + unit, elements, wanted);
}

@compute @workgroup_size(WIDTH)
fn tiles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let bits = vec2(job.x_bits, TILE_BITS - job.x_bits);
    let sizes = vec2(job.sizes[1], job.sizes[0]);
    let counts = ((sizes - 1u) >> bits) + 1u;
    let line = group.x / counts.y;
    let matrix = line / counts.x;
    let corner = vec2(line - matrix * counts.x, group.x - line * counts.y) << bits;
    let extent = min(sizes - corner, vec2(1u) << bits);
    let offsets = offsets_of(vec4(matrix), 2u);
    let starts = vec2(offsets.src.x, offsets.dst.x) + corner + corner.yx * vec2(job.src_strides[0], job.dst_strides[1]);

    for (var i = 0u; i < ITEMS; i++) {
        let x = (i * WIDTH + local) & ((1u << bits.x) - 1u);
        let y = (i * WIDTH + local) >> bits.x;
        tile[place_of(x, y)] = load(starts.x + min(y, extent.y - 1u) * job.src_strides[0] + min(x, extent.x - 1u));
    }
    workgroupBarrier();

    let unit_bits = bits.y - countTrailingZeros(IN_UNIT);
    for (var i = 0u; i < ITEMS / IN_UNIT; i++) {
        let x = (i * WIDTH + local) >> unit_bits;
        let unit = (i * WIDTH + local) & ((1u << unit_bits) - 1u);
        store_column(starts.y + x * job.dst_strides[1], select(0u, extent.y, x < extent.x), x, unit);
    }
    // A column that starts inside a word reaches into one more.
    @if(PARTS) if (starts.y | job.dst_strides[1]) % IN_UNIT != 0u {
        for (var x = local; x < min(extent.x, TILE); x += WIDTH) {
            store_column(starts.y + x * job.dst_strides[1], extent.y, x, 1u << unit_bits);
        }
    }
}
