package main

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/spirvfiles"
)

// enterForeignFolder adds other compilers' modules, and a shader with a 64-bit override, to the user's folder.
func enterForeignFolder(t *testing.T) {
	enterUserFolder(t)
	for _, name := range []string{"addressed", "disagree", "kernels", "packed", "toward-zero", "clock", "prints", "prints-types"} {
		require.NoError(t, os.WriteFile(name+".spv", spirvfiles.Read(t, name), 0o666))
	}
	for name, text := range map[string]string{
		"seed.wgsl": `override seed: u64; @group(0) @binding(0) var<storage, read_write> v: u64;
			@compute @workgroup_size(1) fn main() { v = seed; }`,
		"lanes.wgsl": `enable subgroup_size_control; @compute @workgroup_size(64) @subgroup_size(32) fn main() {}`,
		"seed.json": `{"values": [{"name": "v", "kind": "output"}],
			"modules": [{"file": "seed.wgsl", "threads": [1], "integers": {"seed": 9007199254740993}}]}`,
		"foreign.jsonl": `{"name": "set", "spirv_file": "disagree.spv", "constants": {"3": 2}, "workgroups": [1], "buffers": [{"binding": 0, "size": 8}], "expect": [{"binding": 0, "values": [2, 2]}]}
			{"name": "wrongly valid", "spirv_file": "disagree.spv", "valid": true}
			{"name": "wrongly checked", "spirv_file": "packed.spv", "checked": true, "valid": true}
			{"name": "exact", "wgsl_file": "seed.wgsl", "requires": ["i64"], "constants": {"seed": 9007199254740993}, "threads": [1], "buffers": [{"name": "v", "size": 8}], "expect": [{"name": "v", "values": [9007199254740993]}]}`,
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
}

func TestInspectDescribesShaders(t *testing.T) {
	enterForeignFolder(t)
	require.Equal(t, exitSuccess, typed(t, "pack seed.json -o seed.vkc").status)
	for line, wants := range map[string][]string{
		"disagree.spv":           {"WIDTH 3 i32 must be set", "takes WIDTH to be 1"},
		"disagree.spv --set 3=9": {"WIDTH 3 i32 9 (set)", "workgroup size 9,1,1", "counts 0/0 storage atomic array<i32>"},
		"kernels.spv":            {"entry scale", ".split u32 at byte 4", "entry reverse"},
		"packed.spv":             {"features scalarBlockLayout", ".position vec3<f32> at byte 4"},
		"toward-zero.spv":        {"shaderRoundingModeRTZFloat16"},
		"scale.wgsl":             {"bias - f32 0", "src 0/1 storage read array<vec3<f32>>", "idle 0/4 storage unused"},
		"count.wgsl --entry two": {"entry two", "features none"},
		"lanes.wgsl":             {"subgroup size 32"},
		"seed.vkc":               {"constant seed = 9007199254740993"},
	} {
		got := typed(t, "inspect "+line)
		require.Equal(t, exitSuccess, got.status, "%s: %v", line, got)
		for _, want := range wants {
			assert.Contains(t, regexp.MustCompile(" +").ReplaceAllString(got.stdout, " "), want, line)
		}
	}
}

func TestMistakesWithPrecompiledShaders(t *testing.T) {
	enterForeignFolder(t)
	for line, want := range map[string]string{
		"inspect clock.spv":                           "ShaderClockKHR",
		"inspect packed.spv --define A":               "need WGSL",
		"inspect packed.spv --wgsl 0":                 "needs an artifact",
		"inspect disagree.spv --set HEIGHT=1":         `choose one of: "WIDTH" (id 3)`,
		"inspect bad.wgsl":                            "bad.wgsl:2:11: error:",
		"run addressed.spv --groups 1":                "Fix: run it from Go",
		"test packed.spv":                             `name it as "spirv_file"`,
		"run disagree.spv --groups 1 --size counts=2": "--set WIDTH=VALUE",
	} {
		got := typed(t, line)
		assert.NotEqual(t, exitSuccess, got.status, line)
		assert.Contains(t, got.stderr, want, line)
	}
}

func TestLoadedCodePrintsOrGetsAWarning(t *testing.T) {
	enterForeignFolder(t)
	for _, line := range []string{"inspect prints-types.spv", "run prints-types.spv --groups 1 --in data=0,0,0,0"} {
		got := typed(t, line)
		assert.Equal(t, exitSuccess, got.status, line)
		assert.Regexp(t, "prints-types.spv: warning: debugPrintfEXT.* will not print", got.stderr, line)
	}
	assert.Empty(t, typed(t, "inspect prints.spv").stderr)
	assert.Contains(t, typed(t, "run prints.spv --groups 2").stderr, "prints.spv: invocation (1, 0, 0): 1\n")
}

func TestCasesTakeSPIRVAndExactConstants(t *testing.T) {
	enterForeignFolder(t)
	got := typed(t, "test foreign.jsonl --checked --precise")
	assert.Equal(t, exitFailure, got.status)
	assert.Regexp(t, `(?s)wrongly valid.*defaults 16 and 1.*wrongly checked.*need WGSL.*\n(2 passed, 2 failed, 0|1 passed, 2 failed, 1) skipped\n$`, got.stdout)
}
