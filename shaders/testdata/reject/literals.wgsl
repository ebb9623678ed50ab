// Literals, and constant expressions without a value.
// ---
const a = 017; // error: no octal
const b = 2147483648i; // error: does not fit in i32
const c = 0x100000000u; // error: does not fit in u32
const d = 9223372036854775808; // error: does not fit in abstract-int
const e = 1e39f; // error: does not fit in f32
const f = 1e999; // error: does not fit in abstract-float
const g = 1.5u; // error: not a valid suffix
const h = 0x; // error: has no digits
const i = 0x1.0000001p0f; // error: cannot be represented exactly
const j = 1h; // error: needs 'enable f16;'
const k = "text"; // error: no strings
// ---
const a = 1 / 0; // error: division by zero
const b = 1.0 % 0.0; // error: division by zero
const c = 9223372036854775807 + 1; // error: does not fit in abstract-int
const d = 4294967296 * 4294967296; // error: does not fit in abstract-int
const e = i32(-2147483648) / -1; // error: does not fit in i32
const f = 1i << 31; // error: does not fit in i32
const g = 1u >> 32; // error: must be less than 32
const h = 3e38f * 2; // error: does not fit in f32
const i: u32 = -1; // error: -1 does not fit in u32
const j = sqrt(-1.0); // error: sqrt(-1) is not defined
const k = log(0f); // error: log(0) is not defined
const l = pow(0.0, 0.0); // error: is not defined
const m = normalize(vec2f()); // error: length zero
const n = pack2x16float(vec2(1e5, 0)); // error: does not fit in f16
const o = array(1, 2)[2]; // error: out of bounds
const p = false && 1 / 0 == 0;
const_assert 1 > 2; // error: const_assert is false
// ---
fn partly_constant(x: i32, y: f32, v: vec2u) {
    _ = x % 0; // error: division by zero
    _ = v / vec2(1, 0); // error: division by zero
    _ = x << 32; // error: must be less than 32
    _ = v[-1]; // error: is negative
    _ = clamp(x, 2, 1); // error: above its high bound
    _ = smoothstep(1, 1, y); // error: edges must differ
    _ = extractBits(x, 30, 3); // error: reach past the 32 bits
    _ = ldexp(y, 129); // error: above 128
    _ = subgroupShuffle(x, 128); // error: from 0 to 127
    _ = quadBroadcast(x, 4); // error: from 0 to 3
    var z = x;
    z /= 0; // error: division by zero
    const c = x + 1; // error: 'x' is known only at run time
    _ = y / 0;
}
