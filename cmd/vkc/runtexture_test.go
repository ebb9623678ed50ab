package main

import (
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

func enterTextureFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	saveFiles(t, map[string]string{
		"photo.png": string(pngOf(t, greyOf(2, 0, 200))),
		"t.wgsl": `@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var how: sampler;
@group(0) @binding(2) var dst: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(3) var cells: texture_storage_3d<r32uint, read_write>;
@group(0) @binding(4) var many: texture_multisampled_2d<f32>;
@compute @workgroup_size(2, 2) fn resize(@builtin(global_invocation_id) id: vec3u) {
  textureStore(dst, id.xy, textureSampleLevel(src, how, (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(dst)), 0));
}
@compute @workgroup_size(1) fn add(@builtin(global_invocation_id) id: vec3u) { textureStore(cells, id, textureLoad(cells, id) + 10 * id.z + 1); }
@compute @workgroup_size(1) fn samples() { let n = textureNumSamples(many); }`,
	})
}

const resize = "run t.wgsl --entry resize --in src=@photo.png "

func TestRunTakesTextures(t *testing.T) {
	enterTextureFolder(t)
	got := typed(t, resize+"--size dst=4x3 --out dst=out.png --in how=linear,repeat")
	require.Equal(t, exitSuccess, got.status, got.stderr)
	decoded, err := png.Decode(strings.NewReader(contentsOf(t, "out.png")))
	require.NoError(t, err)
	require.Equal(t, image.Rect(0, 0, 4, 3), decoded.Bounds())
	for x, want := range []uint8{50, 50, 150, 150} {
		assert.InDelta(t, want, color.GrayModel.Convert(decoded.At(x, 2)).(color.Gray).Y, 1)
	}

	const add = "run t.wgsl --entry add "
	require.Equal(t, exitSuccess, typed(t, add+"--size cells=2x1x2 --out cells=c.npy").status)
	assert.Contains(t, contentsOf(t, "c.npy"), "'<u4', 'fortran_order': False, 'shape': (2, 1, 2)")
	assert.Equal(t, "cells: 2 1 11 11\n", typed(t, add+"--in cells=@c.npy --threads 1").stdout)

	got = typed(t, add+"--size cells=2x1x2 --threads 1x1x2 --in src=@photo.png --in how=linear")
	assert.Equal(t, "cells: 1 0 11 0\n", got.stdout)
	assert.Contains(t, got.stderr, "how is ignored, since the entry point never uses it")

	before := contentsOf(t, "c.npy")
	assert.Equal(t, exitTrap, typed(t, add+"--in cells=@c.npy --out cells=c.npy --threads 3 --checked").status)
	assert.Equal(t, before, contentsOf(t, "c.npy"))
}

func TestRunCutsAnImageIntoLayers(t *testing.T) {
	enterTextureFolder(t)
	saveFiles(t, map[string]string{"strip.png": string(pngOf(t, greyOf(4, 1, 2, 3, 4, 5, 6, 7, 8)))})
	const add = "run t.wgsl --entry add --threads 1 --in cells=@strip.png "
	assert.Equal(t, "cells: 2 2 3 4 5 6 7 8\n", typed(t, add+"--size cells=4x1x2").stdout, "one under another")
	assert.Equal(t, "cells: 2 2 5 6 3 4 7 8\n", typed(t, add+"--size cells=2x2x2").stdout, "side by side")
	assert.Contains(t, typed(t, add+"--size cells=2x1x4").stderr, "Fix: correct --size")
	assert.Contains(t, typed(t, add).stderr, "is read with a depth of 1")
}

func TestRunRefusesMistakenTextureFlags(t *testing.T) {
	enterTextureFolder(t)
	const sized, ready = resize + "--size dst=2x2 ", resize + "--size dst=2x2 --in how=linear "
	for line, want := range map[string]string{
		"run t.wgsl --entry resize":              "(?s)--in src=@FILE.*--in how=linear,clamp.*--size dst=WIDTHxHEIGHT",
		"run t.wgsl --entry samples --threads 1": "many is a texture_multisampled_2d<f32>",
		resize + "--size dst=640":                "is not the size of a texture_storage_2d",
		resize + "--size dst=2x2x2":              "is not the size of a texture_storage_2d",
		resize + "--size dst=0x2":                "cannot have 0 texels",
		resize + "--size dst=2x":                 "size like 640x480",
		sized + "--in how=liner":                 `did you mean "linear"`,
		sized + "--in how=linear,nearest":        "more than one filter",
		sized + "--in how=less":                  "only a sampler_comparison",
		ready + "--size how=1":                   "a sampler has no size",
		ready + "--size src=3x3":                 "it is 2x1, but --size says 3x3",
		ready + "--format src=r8uint":            "no format of a texture_2d<f32>",
		ready + "--format dst=r32float":          "give one of rgba8unorm\n",
		ready + "--out dst=out.gif":              ".gif files cannot be written",
		ready + "--in cell=1":                    `no binding "cell"`,
		ready + "--threads 0x10":                 "one to three whole numbers",
		ready + "--out src=out.png":              `no output "src"`,

		resize + "--in how=linear --size dst=2000000000x2000000000": "limit of 4 GiB",
		strings.Replace(ready, ".png", ".png#2", 1):                 "leave #2 out",
		strings.Replace(ready, "@", "", 1):                          "put @ before a file",
	} {
		got := typed(t, line)
		assert.NotEqual(t, exitSuccess, got.status, line)
		assert.Regexp(t, want, got.stderr, line)
	}
}

func TestSamplerWords(t *testing.T) {
	sampler, err := parseSampler(port{layout: &spirv.Type{Kind: spirv.ComparisonSampler}}, "clamp-to-edge, Less_Equal,mirror,linear")
	require.NoError(t, err)
	assert.Equal(t, texture.Sampler{Filter: texture.Linear, V: texture.Mirror, W: texture.Mirror, Compare: texture.LessEqual}, sampler)
}

func TestOtherCommandsKnowTextures(t *testing.T) {
	enterTextureFolder(t)
	assert.Regexp(t, `how +0/1 +handle +read +sampler\ndst +0/2 +handle +write +texture_storage_2d<rgba8unorm, write>\n\nUnused textures and samplers: cells, many`, typed(t, "inspect t.wgsl").stdout)
	assert.Contains(t, typed(t, "gen t.wgsl").stderr, "many is a texture_multisampled_2d<f32>")
}
