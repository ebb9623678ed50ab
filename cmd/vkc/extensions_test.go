package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

func TestABufferIsWordsOrRawBytes(t *testing.T) {
	amongArtifacts(t, map[string]string{
		"views.wgsl": `@group(0) @binding(0) var<storage> src: buffer;
			@group(0) @binding(1) var<storage, read_write> dst: buffer<8>;
			@compute @workgroup_size(1) fn main() { *bufferView<vec2u>(&dst, 0) = vec2(bufferLength(&src), u32(*bufferView<f32>(&src, 4))); }`,
		"src.bin":    "\x00\x00\x00\x00\x00\x00\x40\x40",
		"views.json": `{"values": [{"name": "src", "kind": "input"}, {"name": "dst", "kind": "output"}], "modules": [{"file": "views.wgsl", "threads": [1]}]}`,
	})
	vkc(t, "run", "views.wgsl", "--threads", "1", "--in", "src=0,0x40000000,0").requireArtifactOutput(t, "dst: 12 2\n")
	vkc(t, "compile", "views.wgsl", "-o", "views.spv").requireArtifactOutput(t, "")
	vkc(t, "pack", "views.json", "-o", "views.vkc").requireArtifactOutput(t, "")
	for _, file := range []string{"views.wgsl", "views.spv", "views.vkc"} {
		vkc(t, "run", file, "--threads", "1", "--in", "src=@src.bin").requireArtifactOutput(t, "dst: 8 3\n")
	}
	assert.Contains(t, vkc(t, "run", "views.wgsl", "--threads", "1", "--in", "src=1", "--checked").stderr, "out of bounds for src")
	assert.Regexp(t, `Src +\[\]uint32`, vkc(t, "gen", "views.wgsl").stdout)
}

func TestAtomicFloatsStayFloatsInSavedCode(t *testing.T) {
	amongArtifacts(t, map[string]string{
		"sum.wgsl": `struct Totals { count: atomic<u32>, sums: array<atomic<f32>, 2> }
			@group(0) @binding(0) var<storage, read_write> v: Totals;
			@compute @workgroup_size(4) fn main() { atomicAdd(&v.count, 1); atomicAdd(&v.sums[1], 0.5); }`,
		"sum.json": `{"values": [{"name": "v", "kind": "retained"}], "modules": [{"file": "sum.wgsl", "threads": [4]}]}`,
	})
	vkc(t, "compile", "sum.wgsl", "-o", "sum.spv").requireArtifactOutput(t, "")
	vkc(t, "pack", "sum.json", "-o", "sum.vkc").requireArtifactOutput(t, "")
	for _, file := range []string{"sum.wgsl", "sum.spv", "sum.vkc"} {
		vkc(t, "run", file, "--threads", "4", "--in", "v=1,2,3").requireArtifactOutput(t, "v: 5 2 5\n")
	}
}

func TestSixteenBitIntegersPassThroughDataFiles(t *testing.T) {
	if !shaderfeature.Of(gputest.Open(t).Adapter()).Has(shaderfeature.Int16 | shaderfeature.Storage16) {
		t.Skip("the device lacks 16-bit integers")
	}
	amongArtifacts(t, map[string]string{
		"shorts.wgsl": `enable wgpu_int16;
			struct Sample { level: i16, count: u16 }
			@group(0) @binding(0) var<storage, read_write> v: array<Sample>;
			@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { v[id.x].level -= 1; v[id.x].count += 1; }`,
		"v.csv": "-32767,65533\n5,0\n",
	})
	vkc(t, "run", "shorts.wgsl", "--threads", "2", "--in", "v=@v.csv", "--out", "v=v.npy").requireArtifactOutput(t, "")
	vkc(t, "run", "shorts.wgsl", "--threads", "2", "--in", "v=@v.npy").requireArtifactOutput(t, "v: 32767 65535 3 2\n")
	assert.Contains(t, vkc(t, "run", "shorts.wgsl", "--threads", "1", "--in", "v=32768,0").stderr, "out of range for i16 (-32768 to 32767)")
	assert.Regexp(t, `Level +int16.*\s+Count +uint16`, vkc(t, "gen", "shorts.wgsl").stdout)
}
