kernel void enlarge(read_only image2d_t from, sampler_t how, write_only image2d_t to, float gain) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, gain * read_imagef(from, how, (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(to))));
}

kernel void tiled(read_only image2d_t from, global float *out) {
    const sampler_t repeating = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
    out[0] = read_imagef(from, repeating, (float2)(1.5f, 0.25f)).x;
}

kernel void unnormalised(read_only image2d_t from, global float *out) {
    const sampler_t clamped = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    out[0] = read_imagef(from, clamped, (int2)(1, 0)).x;
}

kernel void fetch(read_only image2d_t from, global int *out) { out[0] = read_imagei(from, (int2)(1, 0)).x; }

kernel void order(read_only image2d_t from, global int *out) { out[0] = get_image_channel_order(from); }
