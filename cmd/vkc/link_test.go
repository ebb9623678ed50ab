package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// enterProject moves to a new folder with a shader that imports from its own package and from two others.
func enterProject(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"app/wesl.toml": "[package]\nroot = 'src'\n[dependencies]\nnear = { path = '../near' }",
		"app/src/k/main.wesl": `@group(0) @binding(0) var<storage, read_write> v: u32;
			@compute @workgroup_size(1) fn main() { v = package::sum::total(v) + app::sum::calls; }`,
		"app/src/sum.wesl": "var<private> calls = 0u;\nfn total(x: u32) -> u32 { calls++; return near::a::k + given::b::below(x); }",
		"near/a.wesl":      "const k = constants::K;",
		"far/b.wgsl":       "fn below(x: u32) -> u32 {\n  @if(SURE) assert(x < 10, \"big\");\n  return x;\n}",
		"app/pack.json":    `{"values": [{"name": "v", "kind": "retained"}], "modules": [{"file": "src/k/main.wesl", "threads": [1]}]}`,
		"app/cases.jsonl":  `{"name": "sum", "wgsl_file": "src/k/main.wesl", "threads": [1], "buffers": [{"name": "v", "values": [7]}], "expect": [{"name": "v", "values": [108]}]}`,
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
}

const supplies = " --package given=far --package app=app/src --define K=100 --define SURE"

func TestEveryCommandTakesPackagesAndDefines(t *testing.T) {
	enterProject(t)
	const shader = " app/src/k/main.wesl"
	for _, line := range []string{"check" + shader, "compile -o k.spv" + shader, "pack app/pack.json -o k.vkc", "test app/cases.jsonl",
		"inspect" + shader, "gen" + shader, "run --threads 1 --in v=7" + shader} {
		with, without := typed(t, line+supplies), typed(t, line)
		assert.Equal(t, exitSuccess, with.status, "%s: %v", line, with)
		assert.Contains(t, without.stdout+without.stderr, "there is no package", line)
	}
	assert.Contains(t, typed(t, "run --threads 1 --in v=70"+shader+supplies).stderr, "far/b.wgsl:2:13: ")

	require.NoError(t, os.RemoveAll("far"))
	for file, place := range map[string]string{"k.spv": "far/b.wgsl:2:13: ", "k.vkc": "given/b.wgsl:2:13: "} {
		typed(t, "run --threads 1 --in v=7 "+file).requireArtifactOutput(t, "v: 108\n")
		assert.Contains(t, typed(t, "run --threads 1 --in v=70 "+file).stderr, place)
		assert.Equal(t, exitUsage, typed(t, "run --threads 1 --in v=7 --define K "+file).status)
	}
}

func TestAnArtifactIsTheSameFromAnyFolder(t *testing.T) {
	enterProject(t)
	typed(t, "pack app/pack.json -o k.vkc"+supplies).requireArtifactOutput(t, "")
	first := contentsOf(t, "k.vkc")
	far, err := filepath.Abs("far")
	require.NoError(t, err)
	t.Chdir("app/src")
	vkc(t, "pack", "../pack.json", "-o", "k.vkc", "--package", "given="+far, "--package", "app=..", "--define", "SURE=true", "--define", "K=100").
		requireArtifactOutput(t, "")
	assert.Equal(t, first, contentsOf(t, "k.vkc"))
	assert.Contains(t, typed(t, "inspect k.vkc").stdout, "vkcompute artifact 2")
}

func TestNoOutputReplacesAnImportedFile(t *testing.T) {
	enterProject(t)
	for _, imported := range []string{"app/src/sum.wesl", "far/b.wgsl", "app/wesl.toml"} {
		before := contentsOf(t, imported)
		for _, line := range []string{"compile app/src/k/main.wesl -o ", "pack app/pack.json -o ", "run app/src/k/main.wesl --threads 1 --in v=7 --out v="} {
			assert.Contains(t, typed(t, line+imported+supplies).stderr, "would overwrite", line)
		}
		assert.Equal(t, before, contentsOf(t, imported))
	}
}

func TestInspectReportsAMissingImportOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	saveFiles(t, map[string]string{"k.wesl": "@compute @workgroup_size(absent::n) fn a() {} @compute @workgroup_size(1) fn b() {}"})
	assert.Equal(t, 1, strings.Count(typed(t, "inspect k.wesl").stderr, "there is no package"))
}

func TestLinkFlagMistakes(t *testing.T) {
	enterProject(t)
	for flags, want := range map[string]string{
		"--package far":             "--package takes NAME=DIR",
		"--package far=nowhere":     `there is no folder "nowhere"`,
		"--define K=many":           "not a finite number",
		"--define K=1 --define K=2": "names K twice",
	} {
		mistake := typed(t, "check near/a.wesl "+flags)
		assert.Equal(t, exitUsage, mistake.status, flags)
		assert.Contains(t, mistake.stderr, want)
	}
	if runtime.GOOS != "windows" { // where making a link takes a privilege
		require.NoError(t, os.Rename("app/src/sum.wesl", "app/sum.wesl"))
		require.NoError(t, os.Symlink("../sum.wesl", "app/src/sum.wesl"))
		assert.Contains(t, typed(t, "check app/src/k/main.wesl"+supplies).stderr, "leaves the package's root")
	}
}

func TestAnArtifactKeepsALargeIntegerExact(t *testing.T) {
	amongArtifacts(t, map[string]string{
		"low.wgsl": `override seed: u64; override low = u32(seed & 0xff);
			@group(0) @binding(0) var<storage, read_write> v: u32; @compute @workgroup_size(1) fn main() { v = low; }`,
		"low.json": `{"values": [{"name": "v", "kind": "output"}], "modules": [{"file": "low.wgsl", "threads": [1], "constants": {"seed": 9007199254740993}}]}`,
	})
	typed(t, "run low.wgsl --threads 1 --set seed=18446744073709551615").requireArtifactOutput(t, "v: 255\n")
	typed(t, "pack low.json -o low.vkc").requireArtifactOutput(t, "")
	typed(t, "run low.vkc").requireArtifactOutput(t, "v: 1\n")
	assert.Contains(t, typed(t, "inspect low.vkc").stdout, "seed = 9007199254740993")
}
