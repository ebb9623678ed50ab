package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/vyretest"
)

const doubleWGSL = `@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) { b[id.x] = 2 * a[id.x]; }`

// amongArtifacts moves to a new folder that holds some files, and the envelopes of some fixtures.
func amongArtifacts(t *testing.T, files map[string]string, fixtures ...string) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("sub", 0o777))
	for name, contents := range files {
		require.NoError(t, os.WriteFile(name, []byte(contents), 0o666))
	}
	for _, name := range fixtures {
		require.NoError(t, os.WriteFile(name, vyretest.Named(t, name).Envelope, 0o666))
	}
}

func (o outcome) requireArtifactOutput(t *testing.T, stdout string) {
	t.Helper()
	require.Equal(t, exitSuccess, o.status, o.stderr)
	require.Equal(t, stdout, o.stdout)
}

func TestPackedArtifactRuns(t *testing.T) {
	amongArtifacts(t, map[string]string{
		"sub/double.wgsl": doubleWGSL,
		"sub/twice.json": `{"values": [{"name": "b", "kind": "intermediate", "count_from": "a"},
			{"name": "c", "kind": "output", "count": 4, "range": [4, 16]}],
		"modules": [{"file": "double.wgsl", "threads_from": "a"},
			{"file": "double.wgsl", "threads": [4], "bind": {"a": "b", "b": "c"}}]}`,
	})
	vkc(t, "pack", "sub/twice.json", "-o", "twice.vkc").requireArtifactOutput(t, "")
	vkc(t, "run", "twice.vkc", "--in", "a=1,2.5,3").requireArtifactOutput(t, "c: 10 12 0\n")
	vkc(t, "run", "twice.vkc", "--in", "a=1,2.5,3", "--threads", "1").requireArtifactOutput(t, "c: 10 0 0\n")
	vkc(t, "inspect", "twice.vkc", "--wgsl", "1").requireArtifactOutput(t, doubleWGSL)

	for message, args := range map[string][]string{
		"a (array<f32>) has no data": {"run", "twice.vkc"},
		"put them in its manifest":   {"run", "twice.vkc", "--in", "a=1", "--checked"},
		"clears its output c itself": {"run", "twice.vkc", "--in", "a=1", "--in", "c=1"},
		"there is no module 2":       {"inspect", "twice.vkc", "--wgsl", "2"},
		"is no manifest":             {"pack", "sub/double.wgsl", "-o", "x.vkc"},
		"no output file":             {"pack", "sub/twice.json"},
		"double.wgsl":                {"pack", "sub/twice.json", "-o", "sub/double.wgsl"},
	} {
		got := vkc(t, args...)
		assert.Equal(t, exitUsage, got.status, message)
		assert.Contains(t, got.stderr, message)
	}
}

func TestPackNamesTheMistakeAndWritesNothing(t *testing.T) {
	amongArtifacts(t, map[string]string{"double.wgsl": doubleWGSL, "broken.wgsl": "\nfn main("})
	for manifest, message := range map[string]string{
		"{\n\"modules\": [,]}":                                   "m.json:2: invalid character",
		"{\n\n\"modules\": [{\"threads\": 4}]}":                  "m.json:3: modules.threads is number",
		`{"modules": [{"flie": "double.wgsl"}]}`:                 `unknown field "flie"`,
		`{"modules": []} {}`:                                     "text follows",
		`{"modules": [{"threads": [1]}]}`:                        `has no "file"`,
		`{"modules": [{"file": "absent.wgsl"}]}`:                 "absent.wgsl",
		`{"modules": [{"file": "broken.wgsl"}]}`:                 "broken.wgsl:2:",
		`{"modules": [{"file": "double.wgsl", "threads": [1]}]}`: `it writes "b"`,
	} {
		require.NoError(t, os.WriteFile("m.json", []byte(manifest), 0o666))
		got := vkc(t, "pack", "m.json", "-o", "m.vkc")
		assert.Equal(t, exitFailure, got.status, manifest)
		assert.Contains(t, got.stderr, message)
		assert.NoFileExists(t, "m.vkc")
	}
}

func TestVyreEnvelopesRunAndAreShown(t *testing.T) {
	amongArtifacts(t, nil, "range_unaligned", "range_of_retained", "retained_accumulator", "trap_one_tag", "narrow_runtime_sized_u16")
	vkc(t, "run", "range_unaligned", "--in", "a=0,256,1").requireArtifactOutput(t, "out: 254 255 255 254 255 255\n")
	// Bytes 130 and 131 end element 32, and element 33 follows.
	assert.Regexp(t, `^tally: 0 0 33 0 0 0 34 `, vkc(t, "run", "range_of_retained", "--in", "tally=70000").stdout)
	vkc(t, "run", "retained_accumulator", "--in", "a=1,2").requireArtifactOutput(t, "sum: 1 2 0 0 0 0 0 0 0 0\nout: 0 0 0 0 0 0 0 0 0 0\n")
	vkc(t, "run", "narrow_runtime_sized_u16", "--in", "a=1,2,65535").requireArtifactOutput(t, "a: 4 5 2\n")

	trapped := vkc(t, "run", "trap_one_tag", "--in", "a=0,0,1")
	assert.Equal(t, exitTrap, trapped.status)
	assert.Contains(t, trapped.stderr, "address=1002, tag_code=1, lane=2, tag=`bad input`")
	assert.Empty(t, trapped.stdout)

	assert.Regexp(t, `(?s)^format +vyre envelope 2\ndigest .*\npayload .*\n1 +out +output +optional +160 +array<u32, 40>\n.*`+
		`grid +3,1,1 groups\n.*trap 1 +"bad input"\n$`, vkc(t, "inspect", "trap_one_tag").stdout)
}

func TestBareTargetModuleRuns(t *testing.T) {
	amongArtifacts(t, map[string]string{"module.json": `{"schema_version": 2, "wgsl": "@group(0) @binding(0) ` +
		`var<storage, read_write> v: array<u32>;\n@compute @workgroup_size(2) ` +
		`fn main(@builtin(global_invocation_id) id: vec3u) { v[id.x] += id.x; }"}`})
	vkc(t, "run", "module.json", "--in", "v=5,5,5").requireArtifactOutput(t, "v: 5 6 7\n")
	vkc(t, "run", "module.json", "--size", "v=4", "--groups", "1").requireArtifactOutput(t, "v: 0 1 0 0\n")
	assert.Contains(t, vkc(t, "inspect", "module.json").stdout, "vyre target module 2")
}

func TestDamagedArtifactIsRefused(t *testing.T) {
	amongArtifacts(t, map[string]string{"cut": string(vyretest.Named(t, "trap_one_tag").Envelope[:5000])})
	for _, command := range []string{"run", "inspect"} {
		got := vkc(t, command, "cut")
		assert.Equal(t, exitFailure, got.status)
		assert.Contains(t, got.stderr, "cut: the envelope failed its length check")
	}
}

func TestHelpExamplesOfPackAndInspectRun(t *testing.T) {
	help := vkc(t, "help", "pack").stdout + vkc(t, "help", "inspect").stdout
	amongArtifacts(t, map[string]string{
		"add.json": regexp.MustCompile(`(?s)\{"values".*]}`).FindString(help),
		"add.wgsl": strings.NewReplacer(" b:", " sum:", " b[", " sum[").Replace(doubleWGSL),
	})
	examples := regexp.MustCompile(`(?m)^  vkc (\w+ add\..*)$`).FindAllStringSubmatch(help, -1)
	require.Len(t, examples, 4)
	for _, example := range examples {
		got := vkc(t, strings.Fields(example[1])...)
		assert.Equal(t, exitSuccess, got.status, got.stderr)
	}
}

func TestFiniteChecksReachArtifactsAndCases(t *testing.T) {
	const each = `{"name": "inverse", "wgsl_file": "inverse.wgsl", "threads": [1], "buffers": [{"name": "v", "values": [%s]}], %s}` + "\n"
	amongArtifacts(t, map[string]string{
		"inverse.wgsl": "@group(0) @binding(0) var<storage, read_write> v: f32; @compute @workgroup_size(1) fn main() { v = 1 / v; }",
		"inverse.json": `{"values": [{"name": "v", "kind": "retained"}], "modules": [{"file": "inverse.wgsl", "threads": [1]}]}`,
		"inverse.jsonl": fmt.Sprintf(each, "0", `"expect_trap": {"kind": "not_finite"}`) +
			fmt.Sprintf(each, `"nan"`, `"finite": true, "expect_trap": {"kind": "nan_loaded"}`) +
			fmt.Sprintf(each, "0", `"finite": false, "expect": [{"name": "v", "values": ["inf"]}]`),
	})
	typed(t, "pack inverse.json -o inverse.vkc").requireArtifactOutput(t, "")
	assert.Contains(t, typed(t, "run inverse.vkc --in v=0 --finite").stderr, "`1 / v` made an infinity from (1, 0)")
	assert.Contains(t, typed(t, "test inverse.jsonl --finite").stdout, "3 passed")
	assert.Contains(t, typed(t, "test inverse.jsonl").stdout, "2 passed, 1 failed")
}

func TestAManifestMayBeUTF16(t *testing.T) {
	const manifest = `{"values": [{"name": "v", "kind": "output"}], "modules": [{"file": "one.wgsl", "threads": [1]}]}`
	amongArtifacts(t, map[string]string{
		"one.wgsl": "@group(0) @binding(0) var<storage, read_write> v: u32; @compute @workgroup_size(1) fn main() { v = 1; }",
		"one.json": "\xff\xfe" + strings.Join(strings.Split(manifest, ""), "\x00") + "\x00",
	})
	typed(t, "pack one.json -o one.vkc").requireArtifactOutput(t, "")
	typed(t, "run one.vkc").requireArtifactOutput(t, "v: 1\n")
}
