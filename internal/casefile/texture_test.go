package casefile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/vkerr"
)

// sampling copies a row of src to dst through a sampler, one texel to the right.
func sampling(src, sampler, rest string) string {
	return fmt.Sprintf(`"wgsl": "@group(0) @binding(0) var src: texture_2d<f32>; @group(0) @binding(1) var how: sampler;
		@group(0) @binding(2) var dst: texture_storage_2d<rgba8unorm, write>; @group(0) @binding(3) var idle: texture_1d<u32>;
		@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
		textureStore(dst, id.xy, textureSampleLevel(src, how, vec2(f32(id.x) / 2 + 0.75, 0.5), 0)); }", "threads": [2],
		"textures": [{"binding": 2, "size": [2, 1]}, {"name": "idle"}, {%s}], "samplers": [{"name": "how"%s}], %s`, src, sampler, rest)
}

const twoTexels = `"name": "src", "format": "r8unorm", "size": [2, 1], "values": [0.2, 0.6]`

func expectDst(fields string) string { return `"expect": [{"name": "dst", ` + fields + `}]` }

// storing writes the invocation's number less 1 to the second layer.
func storing(fields, rest string) string {
	return fmt.Sprintf(`"wgsl": "@group(0) @binding(0) var dst: texture_storage_2d_array<r32sint, write>;
		@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { textureStore(dst, id.xy, 1, vec4(i32(id.x) - 1)); }",
		"threads": [2], "textures": [{"name": "dst", "layers": 2, %s}], %s`, fields, rest)
}

func TestTextures(t *testing.T) {
	clamped, repeated := expectDst(`"values": [[0.6, 0, 0, 1], [0.6, 0, 0, 1]]`), expectDst(`"base64": "mQAA/zMAAP8="`)
	const levels = `"size": [4, 1], "levels": 2, "level": 1, "values": [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10], [11, 12]]`
	judged(t, &Runner{Device: gputest.Open(t)}, [][2]string{
		{sampling(twoTexels, "", clamped), ""},
		{sampling(twoTexels, `, "address": "repeat"`, repeated), ""},
		{sampling(twoTexels, `, "address": ["Repeat", "clamp-to-edge"]`, repeated), ""},
		{sampling(twoTexels, "", repeated), "dst differs in 1 of 2 texels\ntexel (1, 0) is (0.6, 0, 0, 1), want (0.2, 0, 0, 1)"},
		{sampling(twoTexels, "", expectDst(`"values": [0.6, 0, 0, 1, 0.58, 0, 0, 1], "abs": 0.025`)), ""},
		{sampling(twoTexels, "", expectDst(`"values": [0.6, 0, 0, 1, 0.56, 0, 0, 1], "abs": 0.025`)), "by more than abs 0.025"},
		{sampling(`"name": "src", "format": "bgra8unorm", "size": [1.0, 1], "values": [0.6, 0, 0, 1]`, "", clamped), ""},
		{sampling(`"name": "src", "format": "r16float", "size": [1, 1], "base64": "zTg="`, "", clamped), ""},
		{storing(levels, expectDst(`"values": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, -1, 0]`)), ""},
		{storing(levels, expectDst(`"level": 1, "values": [9, 10, -1, 0]`)), ""},
		{storing(levels, expectDst(`"level": 1, "values": [9, 10, -1, 12]`)), "texel (1, 0) of layer 1 at level 1 is (0), want (12)"},
		{storing(`"size": [1, 1]`, `"checked": true, "expect_trap": {"kind": "bounds", "variable": "dst", "texel": [1, 0, 1], "level": 0}`), ""},
		{storing(`"size": [1, 1]`, `"checked": true, "expect_trap": {"texel": [1.0, -1.0]}`), "the trap's texel is [1 0], want [1 -1]"},
		{storing(`"size": [1, 1]`, `"checked": true, "expect_trap": {"level": 1}`), "the trap's level is 0, want 1"},
		{copying("[1]", `"checked": true, "expect_trap": {"texel": [1]}`), "want a trap in a texture"},

		// These fields were once unknown, and free for notes.
		{copying("[1, 2]", `"textures": "none", "samplers": 0, "expect": [{"name": "dst", "level": "easy", "values": [1, 2]}]`), ""},
		{copying("[1]", `"checked": true, "expect_trap": {"level": "fatal", "texel": "none"}`), ""},
	})
}

func TestMalformedTextures(t *testing.T) {
	const none = `"expect": []`
	src := func(fields string) string { return sampling(`"name": "src", `+fields, "", none) }
	texel := func(format, values string) string {
		return src(fmt.Sprintf(`"format": %q, "size": [1, 1], "values": [%s]`, format, values))
	}
	judged(t, &Runner{Device: gputest.Open(t)}, [][2]string{
		{sampling(`"name": "scr"`, "", none), `"textures" lacks src, which the entry point uses. Fix: correct the "name" "scr"`},
		{sampling(`"name": "dst"`, "", none), "lacks src"},
		{sampling(twoTexels+`}, {"binding": 0`, "", none), "src is given twice"},
		{sampling(twoTexels, "", `"buffers": [{"name": "how", "size": 4}], `+none), `how is a sampler. Fix: list it in "samplers"`},
		{src(`"size": [1, 1]`), `give it a "format"`},
		{src(`"format": "rgba8unrom"`), `did you mean "rgba8unorm"`},
		{src(`"format": "r8uint", "size": [1, 1]`), "r8uint"},
		{src(`"format": "r8unorm", "size": 4`), `"textures.size" takes a list`},
		{src(`"format": "r8unorm", "size": [4]`), `"size" of [width, height]`},
		{src(`"format": "r8unorm", "size": [4, 0]`), "cannot have a 0"},
		{src(`"format": "r8unorm", "size": [4, 4], "layers": 2`), "cannot have 2 layers"},
		{src(`"format": "r8unorm", "size": [4, 4], "levels": 4`), "cannot have 4 levels"},
		{src(`"format": "r8unorm", "size": [4, 4], "level": 1`), "the last level of src is 0"},
		{src(`"format": "r8unorm", "size": [4000000000, 4000000000]`), "4 GiB"},
		{src(`"format": "r8unorm", "size": [1, 1], "base64": "AAA="`), "has 2 bytes, and 1 texels of r8unorm take 1"},
		{src(`"format": "r8unorm", "size": [1, 1], "type": "u32"`), `no "type"`},
		{texel("rgba8unorm", "1"), "has 1 numbers, and 1 texels of rgba8unorm take 4"},
		{texel("r8unorm", "255"), "255 is out of range. Fix: give values as the shader sees them"},
		{texel("r8unorm", "-0.5"), "-0.5 is out of range"},
		{texel("r16float", "70000"), "70000 is out of range"},
		{texel("rg11b10ufloat", "0, -1, 0"), "-1 is out of range"},
		{texel("r8sint", "-129"), "-129 is out of range"},
		{texel("rgb10a2uint", "0, 0, 0, 4"), "4 is out of range"},
		{texel("r8uint", "0.5"), "not a whole number"},
		{sampling(twoTexels, `, "filter": "cubic"`, none), `samplers[0]: "filter" is "cubic", and must be one of nearest, linear`},
		{sampling(twoTexels, `, "address": ["clamp", 2]`, none), `"address" is "2"`},
		{sampling(twoTexels, `, "compare": "less"`, none), "no sampler_comparison"},
		{sampling(twoTexels, "", expectDst(`"level": "one", "values": []`)), `"level" takes a whole number`},
		{storing(`"size": [2, 1], "levels": 2, "level": 0`, expectDst(`"values": [0, 0, -1, 0]`)), "about all 2 levels"},
		{storing(`"size": [2, 1], "levels": 2`, none), `binds one. Fix: choose it with "level"`},
		{sampling(twoTexels, "", `"expect": [{"name": "idle", "values": [1]}]`), `uses no texture "idle"`},
		{storing(`"size": [1, 1]`, `"checked": true, "expect_trap": {"texel": [0.5]}`), "takes a whole number"},
		{storing(`"size": [1, 1]`, `"checked": true, "expect_trap": {"texel": [1, 0, 1, 0]}`), "at most three numbers"},
	})
	slip := load(t, `{"name": "n", `+oneLine.Replace(sampling(twoTexels, `, "adress": "repeat"`, expectDst(`"values": []`)))+"}")[0]
	assert.Contains(t, strings.Join(slip.Warnings, ""), `"adress" in samplers[0]`)
}

func TestOnlyARequiredFormatSkips(t *testing.T) {
	refusal := &vkerr.Error{Message: "Card lacks linear filtering of r32float, which s needs", Err: vkerr.ErrUnsupported}
	assert.Equal(t, "linear filtering of r32float", lackingFormat(refusal, []string{"f16", "r32float"}))
	assert.Equal(t, "offsets", lackingFormat(&vkerr.Error{Message: `Card lacks offsets, which "s" needs for "t" (r8unorm)`, Err: refusal.Err}, []string{"r8unorm"}))
	assert.Empty(t, lackingFormat(refusal, []string{"rg32float", "linear"}))
	assert.Empty(t, lackingFormat(&vkerr.Error{Message: refusal.Message}, []string{"r32float"}))
}
