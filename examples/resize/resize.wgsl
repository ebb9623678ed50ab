// Resizes a photograph with a Lanczos filter, first its rows and then its columns, and sharpens the result.
//
// Between the passes, a texel is linear light multiplied by alpha. Averaging sRGB numbers would darken fine detail, and
// averaging straight colours would let those of transparent pixels bleed in.

@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var src: texture_2d<f32>;
@group(0) @binding(2) var dst: texture_storage_2d<rgba16float, write>;
@group(0) @binding(3) var result: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(4) var bilinear: sampler;
@group(0) @binding(5) var<uniform> sharpen: f32;

const lobes = 3.0;

fn lanczos(x: f32) -> f32 {
    if abs(x) < 0.01 {
        return 1;
    }
    let angle = radians(180) * x;
    return lobes * sin(angle) * sin(angle / lobes) / (angle * angle);
}

fn to_light(c: vec4f) -> vec4f {
    return vec4f(select(pow((c.rgb + 0.055) / 1.055, vec3f(2.4)), c.rgb / 12.92, c.rgb <= vec3f(0.04045)) * c.a, c.a);
}

fn from_light(c: vec4f) -> vec4f {
    if c.a < 0.5 / 255 {
        return vec4f();
    }
    let light = saturate(c.rgb / c.a);
    return vec4f(select(1.055 * pow(light, vec3f(1 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308)), c.a);
}

// Fills one texel of dst from a line of texels along an axis. To shrink, the filter widens so that every texel counts.
fn resample(image: texture_2d<f32>, at: vec2u, axis: u32, is_srgb: bool) {
    if any(at >= textureDimensions(dst)) {
        return;
    }
    let length = i32(textureDimensions(image)[axis]);
    let scale = f32(length) / f32(textureDimensions(dst)[axis]);
    let centre = (f32(at[axis]) + 0.5) * scale - 0.5;
    let width = max(scale, 1);
    var sum = vec4f();
    var total = 0.0;
    var tap = vec2i(at);
    for (var i = max(i32(ceil(centre - lobes * width)), 0); i <= min(i32(centre + lobes * width), length - 1); i++) {
        tap[axis] = i;
        var texel = textureLoad(image, tap, 0);
        if is_srgb {
            texel = to_light(texel);
        }
        let weight = lanczos((f32(i) - centre) / width);
        sum += weight * texel;
        total += weight;
    }
    textureStore(dst, at, sum / total);
}

@compute @workgroup_size(8, 8)
fn rows(@builtin(global_invocation_id) id: vec3u) {
    resample(photo, id.xy, 0, true);
}

@compute @workgroup_size(8, 8)
fn columns(@builtin(global_invocation_id) id: vec3u) {
    resample(src, id.xy, 1, false);
}

// An unsharp mask. Each sample at a corner of the texel averages four, so together they are a blur of 3 by 3.
@compute @workgroup_size(8, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(src);
    if any(id.xy >= size) {
        return;
    }
    var blurred = vec4f();
    for (var corner = 0u; corner < 4; corner++) {
        blurred += textureSampleLevel(src, bilinear, vec2f(id.xy + vec2u(corner % 2, corner / 2)) / vec2f(size), 0) / 4;
    }
    let texel = textureLoad(src, id.xy, 0);
    textureStore(result, id.xy, from_light(texel + sharpen * (texel - blurred)));
}
