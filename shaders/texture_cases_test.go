package shaders_test

import (
	"flag"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/casefile"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/texturecases"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
)

var rewrite = flag.Bool("rewrite", false, "write the texture cases again from their model")

func TestTextureCasesAreThoseOfTheModel(t *testing.T) {
	const path = "testdata/execute/textures.jsonl"
	want, err := texturecases.File()
	require.NoError(t, err)
	if *rewrite {
		require.NoError(t, os.WriteFile(path, want, 0o644))
		return
	}
	got, err := executionFiles.ReadFile(path)
	require.NoError(t, err)
	require.True(t, string(want) == string(got), "%s is out of date. Fix: go test ./shaders -run TextureCases -rewrite", path)
}

var textureSeed = flag.Int("texture-seed", 0, "the `seed` of the first random texture case")

func TestRandomTextureCases(t *testing.T) {
	runner, count := casefile.Runner{Device: gputest.Open(t)}, 1000
	adapter := runner.Device.Adapter()
	if (adapter.Type == vk.PhysicalDeviceTypeCPU || engine.IsLavapipe(&adapter)) && os.Getenv("VKC_TEST_SOAK") == "" {
		count = 6
	}
	if testing.Short() {
		count /= 3
	}
	text, err := texturecases.Random(*textureSeed, count)
	require.NoError(t, err)
	cases, err := casefile.Load(fstest.MapFS{"random/textures.jsonl": {Data: text}}, "random")
	require.NoError(t, err)
	require.Len(t, cases, count)
	lines := strings.Split(string(text), "\n")
	for c, result := range runner.RunAll(t.Context(), cases, 0) {
		assert.NoError(t, result.Err, "vkc test runs this line again:\n%s", lines[c.Line-1])
		assert.True(t, result.Lacks == "" || maySkip(c, result.Lacks, adapter), "%s is skipped, as the device lacks %s", c, result.Lacks)
	}
}

// maySkip knows all that the software drivers lack for the texture cases. A case that requires a format is skipped when
// the library refuses the format, so a wrong refusal would otherwise go unseen.
func maySkip(c *casefile.Case, lacks string, adapter vk.Adapter) bool {
	switch {
	case !strings.HasSuffix(c.File, "/textures.jsonl") || *casePath != "" || os.Getenv("VKC_TEST_PROFILE") != "":
		return true
	case engine.IsLavapipe(&adapter):
		return lacks == "shaderImageInt64Atomics" || strings.HasPrefix(lacks, "linear filtering of the format depth")
	case strings.HasPrefix(adapter.Name, "SwiftShader"):
		return lacks == "i64"
	}
	return true
}

// SwiftShader keeps copies of the texels around each face. They must follow a change to one face, even if the kernel
// also has that face as a texture of its own.
func TestCubeEdgesFollowAChangedFace(t *testing.T) {
	device := gputest.Open(t)
	kernel := gputest.Compile(t, device, `
@group(0) @binding(0) var face: texture_depth_2d;
@group(0) @binding(1) var cube: texture_depth_cube;
@group(0) @binding(2) var s: sampler;
@group(0) @binding(3) var<storage, read_write> got: vec2f;
@compute @workgroup_size(1) fn main() {
	got = vec2(textureLoad(face, vec2(0), 0), dot(textureGather(cube, s, vec3(1, 0.9, 0)), vec4(1.0)));
}`)
	cube, err := resident.NewTexture(device, texture.Shape{Format: texture.Depth32Float, Dimension: texture.DimCube, Width: 2, Height: 2})
	require.NoError(t, err)
	top, got := cube.Layer(2), make([]float32, 2)
	for _, depth := range []float32{0.25, 0.5, 0.75} {
		require.NoError(t, resident.Run(t.Context(), resident.WriteTexels(top, []float32{depth, depth, depth, depth})))
		require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.Texture("face", top), vkcompute.Texture("cube", cube),
			vkcompute.Sampler("s", texture.Sampler{}), vkcompute.Out("got", got)))
		assert.Equal(t, []float32{depth, 2 * depth}, got, "two of the four texels lie over the edge")
	}
}
