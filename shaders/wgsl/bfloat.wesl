// Converts bfloat16 numbers, which are the upper halves of floats, from and to the low bits of words.

fn from_bfloats(bits: vec4u) -> vec4f {
    return bitcast<vec4f>(bits << vec4(16u));
}

// to_bfloats rounds as vkcompute.ToBFloat16 does.
fn to_bfloats(values: vec4f) -> vec4u {
    let bits = bitcast<vec4u>(values);
    let upper = bits >> vec4(16u);
    let is_nan = (bits & vec4(0x7fffffffu)) > vec4(0x7f800000u);
    return select((bits + 0x7fffu + (upper & vec4(1u))) >> vec4(16u), upper | vec4(0x40u), is_nan);
}
