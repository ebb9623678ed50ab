package main

import (
	_ "embed"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func saveFiles(t *testing.T, files map[string]string) {
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
}

func generated(t *testing.T, line string) string {
	t.Helper()
	got := typed(t, line)
	require.Equal(t, outcome{exitSuccess, got.stdout, ""}, got, line)
	return got.stdout
}

func TestGenNamesItsKernels(t *testing.T) {
	enterUserFolder(t)
	saveFiles(t, map[string]string{"module.wgsl": "fn helper() {}"})
	generated(t, "compile count.wgsl --entry two -o binary.spv")
	for line, want := range map[string]string{
		"scale.wgsl":                                    "Scale",
		"scale.wgsl --entry main --name scaler":         "scaler",
		"count.wgsl":                                    "CountOne CountTwo",
		"count.wgsl --name Add":                         "AddOne AddTwo",
		"count.wgsl --entry two":                        "CountTwo",
		"count.wgsl --entry two --name Add":             "Add",
		"count.wgsl --entry two --entry one":            "CountOne CountTwo",
		"binary.spv":                                    "Binary",
		"scale.wgsl module.wgsl c*.wgsl ./count.wgsl":   "CountOne CountTwo Scale",
		"scale.wgsl count.wgsl --entry one --name Gpu":  "GpuCountOne",
		"scale.wgsl binary.spv --set bias=1 --precise":  "Binary Scale",
		"scale.wgsl count.wgsl --entry=main -entry one": "CountOne Scale",
	} {
		var kernels []string
		for _, match := range regexp.MustCompile(`type (\w+) struct{ \*vkcompute.Kernel }`).FindAllStringSubmatch(generated(t, "gen "+line), -1) {
			kernels = append(kernels, match[1])
		}
		assert.Equal(t, want, strings.Join(kernels, " "), line)
	}
}

func TestGenPassesOverModulesThatAreNoShadersByThemselves(t *testing.T) {
	t.Chdir(t.TempDir())
	saveFiles(t, map[string]string{
		"k.wesl":     "@compute @workgroup_size(package::lib::a::n) fn main() {}",
		"tools.wesl": "fn unused() -> u32 { return constants::UNSET + absent::f(); } @if(UNSET) @compute @workgroup_size(1) fn main() {}",
		"lib/a.wesl": "const n = package::lib::b::n;", // by itself, its root would be lib
		"lib/b.wesl": "const n = 7;",
	})
	assert.Contains(t, generated(t, "gen *.wesl lib/*.wesl"), "workgroups of 7 x 1 x 1")
}

func TestGenNamesItsOutputUnderGoGenerate(t *testing.T) {
	enterUserFolder(t)
	t.Setenv("GOFILE", "main.go")
	t.Setenv("GOPACKAGE", "kernels")
	generated(t, "compile count.wgsl --entry two -o scale.spv")
	for line, output := range map[string]string{
		"count.wgsl": "count_wgsl.go", "count.wgsl --entry one": "count_one_wgsl.go", "scale.spv": "scale_spv.go",
		"sc*.wgsl": "shaders_wgsl.go", "count.wgsl scale.wgsl --name Sim": "sim_wgsl.go",
	} {
		assert.Empty(t, generated(t, "gen "+line))
		first := contentsOf(t, output)
		assert.Contains(t, first, "\npackage kernels\n")
		generated(t, "gen "+line)
		assert.Equal(t, first, contentsOf(t, output), "its own names are no obstacle the second time")
		require.NoError(t, os.Remove(output))
	}
}

func TestGenRefusals(t *testing.T) {
	enterUserFolder(t)
	saveFiles(t, map[string]string{
		"module.wgsl": "fn helper() {}", "other/scale.wgsl": userFolder["trap.wgsl"], "cut.spv": "\x03\x02\x23\x07",
		"wrong.wgsl": "@compute @workgroup_size(missing) fn main() {}", "unfinished.wgsl": "fn helper(",
		"open.wgsl": "override n: u32; override m = 1u; @compute @workgroup_size(n, m) fn main() {}",
	})
	for line, want := range map[string]string{
		"":                                  "no FILE",
		"*.comp":                            "no file matches *.comp",
		"[.wgsl":                            "nor a valid pattern",
		"module.wgsl":                       "there is no compute entry point",
		"mod*.wgsl":                         "no file has a compute entry point",
		"scale.wgsl wrong.wgsl":             "wrong.wgsl:1:26",
		"scale.wgsl unfinished.wgsl":        "unfinished.wgsl:1:",
		"scale.wgsl cut.spv":                "cut.spv: ",
		"cut.spv --precise":                 "are for WGSL",
		"scale.wgsl other/scale.wgsl":       "both be the Go type Scale",
		"count.wgsl --entry three":          "no entry point 'three'",
		"count.wgsl scale.wgsl --entry twp": `"twp"`,
		"count.wgsl scale.wgsl --set bia=1": "--set bia: no entry point uses",
		"count.wgsl --set bias=1":           "--set bias: no entry point uses",
		"open.wgsl --set k=1":               "no override 'k'",
		"open.wgsl --set m=-1":              "cannot hold -1",
		"open.wgsl --set n=0":               "workgroup",
		"*t.wgsl scale.wgsl -o scale.wgsl":  "would overwrite the source",
		"scale.wgsl --package 9":            "cannot name a Go package",
	} {
		got := typed(t, "gen "+line)
		assert.NotEqual(t, exitSuccess, got.status, line)
		assert.Contains(t, got.stderr, want, line)
		assert.Empty(t, got.stdout, line)
	}
}

func TestGenAsksOnlyForOverridesThatHaveNoValue(t *testing.T) {
	t.Chdir(t.TempDir())
	saveFiles(t, map[string]string{"k.wgsl": `override base: u32; override size = 2 * base; override idle: u32;
		@compute @workgroup_size(size) fn main() {}`})
	assert.Contains(t, generated(t, "gen k.wgsl"), "NewK(device *vkcompute.Device, base uint32, options")
	for _, set := range []string{"base=4", "size=8"} {
		assert.Contains(t, generated(t, "gen k.wgsl --set "+set), "NewK(device *vkcompute.Device, options", set)
	}
}

func TestGenAvoidsTheNamesOfItsPackage(t *testing.T) {
	enterUserFolder(t)
	saveFiles(t, map[string]string{
		"mine.go":      "package mine\nfunc (k *Scale) Dispatch() {}\ntype (ScaleBuffers int)\nvar _, resident int\nfunc ScaleWithBias() {",
		"mine_test.go": "package mine_test\nvar readback int",
	})
	code := generated(t, "gen scale.wgsl")
	for _, want := range []string{"package mine\n", ") Dispatch_(", ") RunWith(", "type ScaleBuffers_ ", "*resident_.Buffer", "*readback.Pending", "func ScaleWithBias_("} {
		assert.Contains(t, code, want)
	}
}

var importingProgram = map[string]string{
	"shaders/first.wesl": `import package::common::{Point, fetch}; import maths::scale::twice;
		struct Params { count: u32 }
		@group(0) @binding(0) var<uniform> params: Params;
		@group(0) @binding(2) var<storage, read_write> points: array<Point>;
		@compute @workgroup_size(1) fn main() {
			@if(SHIFT) points[params.count].x = twice(fetch()) + constants::BY;
		}`,
	"shaders/second.wesl": `import package::common::{Point as P, fetch};
		@group(0) @binding(2) var<storage, read_write> points: array<P>;
		@compute @workgroup_size(1) fn main() { points[0].x = fetch(); }`,
	"shaders/common.wesl": "// `Point`\nstruct Point { x: f32 }\nstruct Params { scale: f32 }\n" +
		"@group(0) @binding(1) var<uniform> params: Params;\nfn fetch() -> f32 { return params.scale; }\n",
	"vendored/scale.wgsl": "\ufeff// Doubles.\nfn twice(x: f32) -> f32 { return 2 * x; }\n",
}

func TestGenLinksImportsTheSameWayEverywhere(t *testing.T) {
	const flags = " --package gpu --define SHIFT --define BY=1.5"
	t.Chdir(t.TempDir())
	saveFiles(t, importingProgram)
	code := generated(t, "gen shaders/*.wesl --package maths=vendored"+flags)
	for _, want := range []string{
		`package gpu\n`, `(?s)type FirstArgs.* Params FirstParams\n.* Points \[\]Point\n.* CommonParams CommonParams\n.*func \(k \*First\) Run\(`,
		`(?s)type SecondArgs.* Points \[\]Point\n.* Params CommonParams\n`, `maths/scale.wgsl`,
	} {
		assert.Regexp(t, want, strings.ReplaceAll(code, "\t", " "))
	}

	// Another checkout, with other line ends and absolute paths.
	elsewhere := t.TempDir()
	for name, text := range importingProgram {
		saveFiles(t, map[string]string{filepath.Join(elsewhere, name): strings.ReplaceAll(text, "\n", "\r\n")})
	}
	t.Chdir(t.TempDir())
	again := vkc(t, append(strings.Fields("gen"+flags), filepath.Join(elsewhere, "shaders", "*.wesl"), "--package", "maths="+filepath.Join(elsewhere, "vendored"))...)
	assert.Equal(t, outcome{exitSuccess, code, ""}, again)

	saveFiles(t, importingProgram)
	saveFiles(t, map[string]string{"vendored/scale.wgsl": "fn twice(x: f32) -> f32 { return y; }"})
	assert.Contains(t, typed(t, "gen shaders/first.wesl --package maths=vendored"+flags).stderr, "vendored/scale.wgsl:1:34", "errors have the user's paths")
}

//go:embed testdata/required.spv
var requiredConstants string

func TestGenLeavesRequiredConstantsOpenUnlessTheyShapeABinding(t *testing.T) {
	t.Chdir(t.TempDir())
	saveFiles(t, map[string]string{"required.spv": requiredConstants})
	code := generated(t, "gen required.spv --set rows=3")
	assert.Contains(t, code, "func NewRequired(device *vkcompute.Device, columns uint32, options")
	assert.Contains(t, code, "Sums *[3]uint32")
	assert.Contains(t, typed(t, "gen required.spv").stderr, "the type of the binding sums depends on a constant")
}
