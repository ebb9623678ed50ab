// Gives the packed texels that a texture would have after a trip through a Go image. It rounds as package hostimage
// does, with integers, so that a batch agrees with its steps run one by one. Each invocation makes one word.
struct Trip {
    first_texel: u32,
    one_channel: u32,
    // The image has 8 or 16 bits to a channel.
    image_bits: u32,
    premultiplied: u32,
    grey: u32,
    // The packed texels.
    channels: u32,
    bits: u32,
    is_float: u32,
    swapped: u32,
}

@group(0) @binding(0) var<storage, read> trip: Trip;
@group(0) @binding(1) var written: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> packed: array<u32>;

const one = 0x3f800000u;
const infinity = 0x7f800000u;

// nearest clamps a value and rounds its product with 2^n - 1, in steps that are all exact.
fn nearest(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    let x = bitcast<f32>(select(min(bits, one), 0u, bits > infinity));
    let scaled = x * f32(1u << trip.image_bits);
    let rest = scaled - floor(scaled);
    return u32(scaled) + u32(rest >= 0.5 && rest - 0.5 >= x) - u32(rest + 0.5 < x);
}

fn pixel(texel: u32) -> vec4u {
    let width = textureDimensions(written).x;
    let loaded = textureLoad(written, vec2(texel % width, texel / width), 0);
    let value = select(loaded, loaded.rrra, trip.one_channel != 0u);
    let colour = vec3(nearest(value.r), nearest(value.g), nearest(value.b));
    let alpha = nearest(value.a);
    let most = (1u << trip.image_bits) - 1u;
    if trip.grey != 0u {
        let wide = colour * (0xffffu / most) * alpha / most;
        return vec4(vec3((dot(wide, vec3(19595u, 38470u, 7471u)) + 0x8000u) >> (32u - trip.image_bits)), most);
    }
    if trip.premultiplied != 0u {
        return vec4(((colour * alpha + most / 2u) / most * most + alpha / 2u) / max(alpha, 1u), alpha);
    }
    return vec4(colour, alpha);
}

// as_float gives the bits of the float nearest to n / 65535, whose binary digits are those of n over and over.
fn as_float(n: u32, fraction_bits: u32, bias: i32) -> u32 {
    let digits = n * 0x10001u;
    let zeros = countLeadingZeros(digits);
    let exponent = bias - 1 - i32(zeros);
    let kept = (digits << zeros) >> (30u - fraction_bits + u32(max(1 - exponent, 0)));
    return select((u32(max(exponent - 1, 0)) << fraction_bits) + (kept + 1u) / 2u, 0u, n == 0u);
}

fn channel(index: u32) -> u32 {
    let rgba = pixel(trip.first_texel + index / trip.channels);
    let wide = select(rgba, rgba.bgra, trip.swapped != 0u)[index % trip.channels] * (0xffffu / ((1u << trip.image_bits) - 1u));
    if trip.is_float != 0u {
        return select(as_float(wide, 10u, 15), as_float(wide, 23u, 127), trip.bits == 32u);
    }
    return select(wide, (wide + 128u) / 257u, trip.bits == 8u);
}

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let count = 32u / trip.bits;
    var word = 0u;
    for (var i = 0u; i < count; i++) {
        word |= channel(id.x * count + i) << (i * trip.bits);
    }
    if id.x < arrayLength(&packed) {
        packed[id.x] = word;
    }
}
