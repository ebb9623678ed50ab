// Constant evaluation, checked by the compiler itself. The values are worked out from WGSL's definitions.
enable f16;

// Integers
const_assert 2147483647i + 1 == -2147483648 && 0u - 1 == 0xffffffff && 65536i * 65536 == 0;
const_assert 1 << 62 == 4611686018427387904 && -8 >> 1 == -4 && -1 >> 64 == -1 && 0x80000000u >> 31 == 1;
const_assert -7 / 2 == -3 && -7 % 2 == -1 && 7u % 4 == 3 && 5--2 == 7 && --3 == 3;
const_assert ~0 == -1 && ~0u == 4294967295 && (6 ^ 3) == 5 && (6 & 3) == 2 && (6 | 3) == 7;
const_assert abs(i32(-2147483648)) == -2147483648 && sign(-5) == -1 && clamp(9u, 1, 4) == 4 && min(-1, 1) == -1;
const_assert countLeadingZeros(1u) == 31 && countTrailingZeros(0) == 32 && countOneBits(-1) == 32;
const_assert firstLeadingBit(-1) == -1 && firstLeadingBit(-2) == 0 && firstLeadingBit(0x80000000u) == 31;
const_assert firstTrailingBit(0u) == 0xffffffff && firstTrailingBit(12) == 2 && reverseBits(1u) == 0x80000000;
const_assert extractBits(0xf0, 4, 4) == -1 && extractBits(0xf0u, 4, 4) == 15 && extractBits(-5, 0, 32) == -5 && extractBits(1, 32, 0) == 0;
const_assert insertBits(0u, 0xff, 4, 4) == 0xf0 && insertBits(1u, 7, 0, 32) == 7;

// Floats round to their own type.
const_assert 16777216f + 1 == 16777216 && 16777216.0 + 1 == 16777217 && 2048h + 1 == 2048 && 2048h + 3 == 2052;
const_assert 0x1.8p1 == 3 && 0x.8 == 0.5 && 1e-50f == 0 && -5.5 % 2 == -1.5;
const_assert round(2.5) == 2 && round(3.5) == 4 && trunc(-1.5) == -1 && floor(-1.5) == -2 && ceil(-1.5) == -1 && fract(-0.25) == 0.75;
const_assert sqrt(9) == 3 && inverseSqrt(4) == 0.5 && exp2(10) == 1024 && log2(8) == 3 && pow(2, -2) == 0.25;
const_assert abs(log(1e-320) + 736.82724) < 1e-4 && exp(709.7) > 1.6e308 && sinh(-710.4) < -1.6e308;
const_assert abs(atan2(1, -1) - radians(135)) < 1e-12 && abs(degrees(acos(0)) - 90) < 1e-12;
const_assert mix(2, 4, 0.25) == 2.5 && smoothstep(0, 2, 1) == 0.5 && step(1, 1) == 1 && saturate(-2) == 0 && fma(2, 3, 4) == 10;
const_assert frexp(12.0).fract == 0.75 && frexp(12f).exp == 4 && ldexp(0.75, 4) == 12 && modf(-1.5).whole == -1 && modf(-1.5h).fract == -0.5;
const_assert array(modf(2.5), modf(1.5h))[0].whole == 2h && array(frexp(vec2(8.0)), frexp(vec2(1f)))[0].exp.y == 4i;
const_assert 0x1.fffffep127f == 3.4028234663852886e38 && 0x1p-24h > 0 && 0x0.0p0f == 0;
const_assert quantizeToF16(1.0004f) == 1;

// Conversions
const_assert i32(-1.9) == -1 && u32(-1.0) == 0 && i32(1e20f) == 2147483520 && i32(1e20) == 2147483647 && u32(1e20f) == 4294967040;
const_assert u32(-1i) == 0xffffffff && i32(0xffffffffu) == -1 && f32(true) == 1 && bool(0.5) && !bool(-0.0) && f32(16777217) == 16777216;
const_assert bitcast<u32>(1f) == 0x3f800000 && bitcast<u32>(0xffffffff) == 0xffffffff && bitcast<u32>(vec2h(1, -2)) == 0xc0003c00;
const_assert all(bitcast<vec4h>(vec2u(0x40003c00, 0x44004200)) == vec4h(1, 2, 3, 4));

// Packing
const_assert pack4x8unorm(vec4(0, 1, 0.5, 2)) == 0xff80ff00 && pack2x16snorm(vec2(-2, 1)) == 0x7fff8001 && pack2x16float(vec2(1, -2)) == 0xc0003c00;
const_assert pack4xI8(vec4(-1, 256, 1, 2)) == 0x020100ff && pack4xI8Clamp(vec4(-200, 200, 0, 0)) == 0x7f80 && pack4xU8Clamp(vec4(300, 1, 0, 0)) == 0x1ff;
const_assert all(unpack4x8snorm(0x007f8180).xyz == vec3(-1, -1, 1)) && unpack2x16unorm(0xffff0000).y == 1 && unpack4xI8(0xfe).x == -2;
const_assert dot4I8Packed(0x02ff, 0x0305) == 1 && dot4U8Packed(0x02ff, 0x0305) == 1281;

// Composites
const m = mat2x3(1, 2, 3, 4, 5, 6);
struct Pair { a: i32, b: array<vec2f, 2> }
const_assert all(m * vec2(1, 10) == vec3(41, 52, 63)) && all(vec3(1, 10, 100) * m == vec2(321, 654));
const_assert (transpose(m) * m)[1][0] == 32 && (2 * m - m)[1].z == 6 && determinant(mat3x3(2, 0, 1, 1, 3, 2, 1, 1, 4)) == 18;
const_assert all(cross(vec3(1, 0, 0), vec3(0, 1, 0)) == vec3(0, 0, 1)) && length(vec2(3, 4)) == 5 && distance(1, -2) == 3;
const_assert all(reflect(vec2(1, -1), vec2(0, 1)) == vec2(1)) && all(refract(vec2(1, 0), vec2(0, 1), 2) == vec2(0));
const_assert faceForward(vec2(1), vec2(1), vec2(1)).x == -1 && normalize(vec2(0, 5)).y == 1;
const_assert all(vec4(vec2(1, 2), 3, 4).wzx == vec3(4, 3, 1)) && all(select(vec2(1), vec2(2), vec2(true, false)) == vec2(2, 1));
const_assert Pair().b[1].y == 0 && Pair(1, array(vec2(2), vec2(3.5))).b[1].x == 3.5 && any(vec2(false, true));

// A template list is told from comparisons.
const_assert array<i32, select(1, 2, 3 > 2)>(7, 8)[1] == 8 && array<vec2<i32>, 1 << 1>()[1].x < 1;
