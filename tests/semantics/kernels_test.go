package semantics

import (
	"encoding/binary"
	"slices"

	vkc "github.com/vkcompute/vkcompute"
)

// The kernels that several files share. All fit the least limits that Vulkan allows.
const (
	// affineSource overwrites all of dst that its grid reaches, which the compiler can prove.
	affineSource = `
@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&dst) { dst[id.x] = src[id.x] * 3u + 1u; }
}`

	// bumpSource is affineSource in place.
	bumpSource = `
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] = data[id.x] * 3u + 1u; }`

	// echoSource reports the length of src, and then its words.
	echoSource = `
@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0u { dst[0] = arrayLength(&src); }
    dst[id.x + 1u] = src[id.x];
}`

	// sparseSource skips the odd words.
	sparseSource = `
var<push_constant> base: u32;
@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x % 2u == 0u { dst[id.x] = base + id.x; }
}`

	// countedSource has bindings of a fixed size.
	countedSource = `
@group(0) @binding(0) var<storage, read> src: array<u32, 8>;
@group(0) @binding(1) var<storage, read_write> sum: array<u32, 8>;
@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < 8u { sum[id.x] += src[7u - id.x] + 100u; }
}`

	// mixSource traps if key is a multiple of 16, and writes data either way.
	mixSource = `
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(1) @binding(1) var<uniform> key: u32;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if key % 16u == 0u { trap("key", key); }
    data[id.x] = data[id.x] * 5u + key + arrayLength(&data) + id.x;
}`

	// rolesSource declares its bindings in another order than that of their numbers.
	rolesSource = `
@group(0) @binding(9) var<storage, read_write> product: array<u32>;
@group(0) @binding(4) var<storage, read> a: array<u32>;
@group(2) @binding(2) var<uniform> scale: u32;
@group(0) @binding(6) var<storage, read_write> total: array<u32>;
var<workgroup> staged: u32;
@compute @workgroup_size(1)
fn main() {
    staged = a[0];
    product[0] = staged * scale;
    total[0] += staged;
}`
)

var once = vkc.Groups(1)

// ramp is n distinct words, without a zero byte in the first few.
func ramp(n int) []uint32 {
	words := make([]uint32, n)
	for i := range words {
		words[i] = uint32(i)*2654435761 + 0x01020307
	}
	return words
}

// stale is n words that no kernel here writes.
func stale(n int) []uint32 { return slices.Repeat([]uint32{0xdeadbeef}, n) }

func zeros(n int) []uint32 { return make([]uint32, n) }

func affine(words []uint32, times int) []uint32 {
	out := slices.Clone(words)
	for i := range out {
		for range times {
			out[i] = out[i]*3 + 1
		}
	}
	return out
}

func sparse(n int, base uint32) []uint32 {
	out := zeros(n)
	for i := 0; i < n; i += 2 {
		out[i] = base + uint32(i)
	}
	return out
}

func mix(words []uint32, key uint32) []uint32 {
	out := slices.Clone(words)
	for i := range out {
		out[i] = out[i]*5 + key + uint32(len(out)+i)
	}
	return out
}

func bytesOf(words []uint32) []byte {
	bytes := make([]byte, 4*len(words))
	for i, word := range words {
		binary.LittleEndian.PutUint32(bytes[4*i:], word)
	}
	return bytes
}

func keyArg(key uint32) vkc.Arg { return vkc.Value("key", key) }

func baseArg(base uint32) vkc.Arg { return vkc.Value("base", base) }
