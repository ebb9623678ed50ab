package casefile

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
)

var shaders = fstest.MapFS{
	"lib/copy.wgsl": {Data: []byte(`override offset = 0u;
override negate = false;
@group(0) @binding(0) var<storage> src: array<f32>;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@group(1) @binding(0) var<storage, read_write> idle: array<u32>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
  dst[id.x] = select(1.0, -1.0, negate) * src[id.x + offset];
}`)},
	"lib/mixed.wgsl": {Data: []byte(`struct Item { at: vec3f, id: i32, scale: f32 }
@group(0) @binding(0) var<storage, read_write> items: array<Item, 2>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
  items[i].at *= items[i].scale;
  items[i].id -= 1;
  assert(items[i].id != 98, "ninety-nine");
}`)},
}

// load reads case lines from a file that has the shaders in a neighbouring folder.
func load(t *testing.T, text string) []*Case {
	files := fstest.MapFS{"cases/a.jsonl": {Data: []byte(text)}, "cases/notes.txt": {Data: []byte("no case")}}
	for name, file := range shaders {
		files[name] = file
	}
	cases, err := Load(files, "cases")
	require.NoError(t, err)
	return cases
}

var oneLine = strings.NewReplacer("\n", " ", "\t", " ")

// judged runs each case, given as fields after the name. It must fail with the text beside it, or pass if that is "".
func judged(t *testing.T, runner *Runner, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		result := runner.Run(t.Context(), load(t, `{"name": "n", `+oneLine.Replace(c[0])+"}")[0])
		assert.Empty(t, result.Lacks, c[0])
		if c[1] == "" {
			assert.NoError(t, result.Err, c[0])
		} else {
			assert.ErrorContains(t, result.Err, c[1], c[0])
		}
	}
}

func TestVerdictsNeedNoDevice(t *testing.T) {
	judged(t, &Runner{}, [][2]string{
		{`"wgsl": "const a = 1;", "valid": true, "source": "x", "requires": ["f16"], "future": {}`, ""},
		{`"wgsl": "", "valid": true`, ""},
		{`"wgsl": "const a = b;", "valid": false, "line": 99`, ""},
		{`"wgsl": "const a = 1;", "valid": false`, "accepted, and should be refused"},
		{`"wgsl": "const a = b;", "valid": true`, "shader.wgsl:1:11: error"},
		{`"wgsl": "const a = nope;", "valid": false, "expect_error": "nope"`, ""},
		{`"wgsl": "const a = nope;", "valid": false, "expect_error": "const a"`, "no error says"},
		{`"wgsl_file": "../lib/mixed.wgsl", "valid": false`, ""},
		{`"wgsl_file": "../lib/mixed.wgsl", "valid": true, "strict": false`, ""},
	})
}

func copying(src, rest string) string {
	return fmt.Sprintf(`"wgsl_file": "../lib/copy.wgsl", "threads": [2],
		"buffers": [{"name": "src", "values": %s}, {"name": "dst", "elements": 2}], %s`, src, rest)
}

func TestComparison(t *testing.T) {
	compare := func(got, want, tolerance string) string {
		return copying(got, fmt.Sprintf(`"expect": [{"name": "dst", "values": %s%s}]`, want, tolerance))
	}
	judged(t, &Runner{Device: gputest.Open(t)}, [][2]string{
		{compare("[1, 2]", "[1, 2]", ""), ""},
		{compare("[1, 2]", "[1]", ""), ""},
		{compare("[1, 2]", "[1, 2.0000002]", ""), "dst differs in 1 of 2 numbers\ndst[1] is 2, want 2.0000002"},
		{compare("[0, 2]", `["-0", 2]`, ""), ""},
		{compare("[1, 11]", "[1, 8]", `, "abs": 1, "rel": 0.25`), ""},
		{compare("[1, 11.5]", "[1, 8]", `, "abs": 1, "rel": 0.25`), "by more than abs 1 and rel 0.25"},
		{compare("[1, 2]", `["nan", 2]`, `, "abs": 1e30`), "want nan"},
		{compare("[1, 2]", `["inf", 2]`, `, "rel": 1`), "want inf"},
		{compare("[1, 2]", `["0x3f800000", "0x40000001"]`, `, "type": "u32", "abs": 1`), ""},
		{compare("[1, 2]", `["0x3f800000", "0x40000001"]`, `, "type": "u32"`), "(0x40000000, want 0x40000001)"},
		{compare("[1, 2]", `[0, 1.875, 0, 2]`, `, "type": "f16"`), ""},
		{compare("[1, 2]", `["0x400000003f800001"]`, `, "type": "u64"`), "differs"},
		{compare("[1, 2]", "[1, 2, 0]", ""), "it expects 3 numbers, and dst holds 2"},
		{compare("[1, 2]", "[]", ""), "it expects 0 numbers"},
		{copying("[1, 2, 3]", `"constants": {"offset": 1, "negate": true}, "expect": [{"name": "dst", "values": [-2, -3]}]`), ""},
	})
}

func TestNaNResultFailsAnyTolerance(t *testing.T) {
	f32, _ := datafile.ScalarNamed("f32")
	e := tolerance{abs: 1e30, rel: 1e30}
	assert.False(t, e.accepts(f32, 0x7fc00000, 0x3f800000))
	assert.True(t, e.accepts(f32, 0x7fc00000, 0xffc00001))
}

func TestBuffersOfAnySize(t *testing.T) {
	mixed := func(buffer, expect string) string {
		return fmt.Sprintf(`"wgsl_file": "../lib/mixed.wgsl", "workgroups": [1, 1, 1],
			"buffers": [{"group": 0, "binding": 0, %s}], "expect": [{"group": 0, "binding": 0, %s}]`, buffer, expect)
	}
	judged(t, &Runner{Device: gputest.Open(t)}, [][2]string{
		{mixed(`"values": [[[1, 2, 3], 5, 2], [[4, 5, 6], 0, 1]]`, `"values": [2, 4, 6, 4, 2, 4, 5, 6, -1, 1]`), ""},
		{mixed(`"values": [1, 2, 3, 5, 2]`, `"values": [2, 4, 7, 4, 2]`), "items[0].at.z is 6, want 7"},
		{mixed(`"size": 16`, `"type": "i32", "base64": "AAAAAAAAAAAAAAAA/////w=="`), ""},
		{mixed(`"type": "i32", "values": [0,0,0,1, 0,0,0,0, 0,0,0,2, 0,0,0,0, 7,7]`,
			`"type": "i32", "values": [0,0,0,0, 0,0,0,0, 0,0,0,1, 0,0,0,0, 7,7]`), ""},
		{`"wgsl_file": "../lib/copy.wgsl", "workgroups": [1], "buffers": [{"binding": 0, "base64": "AACAPw=="}, {"binding": 1, "size": 4},
			{"group": 1, "binding": 0, "values": [9]}, {"group": 3, "binding": 3, "size": 4}],
			"expect": [{"binding": 1, "type": "f32", "base64": "AACAPw=="}, {"name": "idle", "values": [9]}, {"name": "src", "values": [1]}]`, ""},
	})
}

func TestTraps(t *testing.T) {
	runner := &Runner{Device: gputest.Open(t)}
	asserting := `"wgsl_file": "../lib/mixed.wgsl", "threads": [2], "buffers": [{"name": "items", "values": [0, 0, 0, 99, 0]}], `
	zeros := `"expect": [{"name": "dst", "values": [1, 0]}]`
	judged(t, runner, [][2]string{
		{asserting + `"expect_trap": {"kind": "assert", "tag": "ninety-nine", "line": 6, "invocation": [0]}`, ""},
		{asserting + `"expect_trap": {"tag": "other"}`, "the trap's tag is ninety-nine, want other"},
		{asserting + `"expect_trap": {"kind": "loop"}`, "want a trap of the kind loop"},
		{asserting + `"expect_trap": {"invocation": [1, 0]}`, "invocation is [0 0 0], want [1 0]"},
		{asserting + `"expect": []`, "ninety-nine"},
		{copying("[1]", `"checked": true, "expect_trap": {"kind": "bounds", "variable": "src", "address": 1, "length": 1}`), ""},
		{copying("[1]", `"expect_trap": {}`), "did not trap"},
		{copying("[1]", zeros), ""},
	})
	runner.Modes.Checked = true
	judged(t, runner, [][2]string{{copying("[1]", `"checked": false, `+zeros), ""}})
	result := runner.Run(t.Context(), load(t, `{"name": "n", `+strings.ReplaceAll(copying("[1]", zeros), "\n", "")+"}")[0])
	var trap *trapsidecar.Error
	require.ErrorAs(t, result.Err, &trap)
	assert.Equal(t, "lib/copy.wgsl", trap.File)
}

func TestMalformedCases(t *testing.T) {
	const run = `"wgsl_file": "../lib/copy.wgsl", "workgroups": [1], `
	buffer := func(fields string) string { return run + `"expect": [], "buffers": [{` + fields + `}]` }
	judged(t, &Runner{Device: gputest.Open(t)}, [][2]string{
		{`"valid": true`, `either "wgsl" or "wgsl_file"`},
		{`"wgsl": ""`, `needs "valid"`},
		{`"wgsl": "", "valid": "yes"`, `"valid" takes true or false`},
		{`"wgsl": "", "valid": true},`, "text follows the case"},
		{`"wgsl": "", "valid": true, "expect": []`, `no "workgroups"`},
		{`"wgsl_file": "none.wgsl", "valid": true`, "cases/none.wgsl"},
		{run + `"expects": []`, "checks nothing"},
		{run + `"threads": [1], "expect": []`, "both"},
		{`"wgsl": "", "workgroups": [1, 1, 1, 1], "expect": []`, "one to three"},
		{`"wgsl": "", "workgroups": [-1], "expect": []`, "not below 0"},
		{run + `"expect_trap": {"kind": "oob"}`, "must be one of assert, bounds"},
		{run + `"expect": [], "constants": {"offset": "1"}`, `the constant "offset"`},
		{buffer(`"name": "scr", "size": 4`), `did you mean "src"`},
		{buffer(`"name": "src", "size": 4`), "lacks dst"},
		{buffer(`"name": "src", "size": 4}, {"binding": 0, "size": 4`), "buffers[1]: src is given twice"},
		{buffer(`"name": "src"`), `needs "base64"`},
		{buffer(`"size": 4`), `needs "group" and "binding"`},
		{buffer(`"name": "src", "base64": "!"`), "base64"},
		{buffer(`"name": "src", "size": 99999999999`), "4 GiB"},
		{buffer(`"name": "src", "size": 4, "values": [1, 2]`), "more than its size"},
		{buffer(`"name": "src", "values": [null]`), `"null" is not a number`},
		{buffer(`"name": "src", "type": "float", "values": [1]`), "must be u32"},
		{copying("[1]", `"expect": [{"name": "dst", "type": "u32", "base64": "AAAAAAA="}]`), "do not end on an element"},
		{copying("[1]", `"expect": [{"name": "idle", "values": [0]}]`), `expect[0]: idle is not in "buffers"`},
	})
}

func TestABadLineHidesNoOther(t *testing.T) {
	good := `{"name": "good", "wgsl": "", "valid": true}`
	cases := load(t, "\ufeff"+good+"\r\n\r\n// a comment\r\n{\"name\": \"cut\r\n[1]\r\n"+good)
	var got []string
	for c, result := range new(Runner).RunAll(t.Context(), cases, 3) {
		got = append(got, fmt.Sprint(c, " ", result.Err == nil))
	}
	assert.Equal(t, []string{
		"cases/a.jsonl:1: good true", "cases/a.jsonl:4: (unnamed) false", "cases/a.jsonl:5: (unnamed) false", "cases/a.jsonl:6: good true",
	}, got)
}

func TestPathsWithoutCasesAreErrors(t *testing.T) {
	for path, want := range map[string]string{"lib": "holds no cases", "lib/copy.wgsl": "is a shader", "none": "not exist"} {
		_, err := Load(shaders, path)
		assert.ErrorContains(t, err, want)
	}
}

func TestRunAllStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	seen := 0
	for range new(Runner).RunAll(ctx, load(t, strings.Repeat(`{"name": "n", "wgsl": "", "valid": true}`+"\n", 50)), 2) {
		seen++
		cancel()
	}
	assert.Equal(t, 1, seen)
}

func TestOnlyWhatTheDeviceLacksSkips(t *testing.T) {
	adapter := vk.Adapter{Features: vk.Features{Subgroups: true}}
	shaderfeature.SetFeatures(&adapter, shaderfeature.MemoryModel)
	assert.Equal(t, "f16", lacking(adapter, inFull, []string{"subgroups", "f16"}))
	assert.Empty(t, lacking(adapter, inFull, []string{"subgroups", "pointer_composite_access", "vulkanMemoryModel"}))
	assert.Equal(t, "scalarBlockLayout", lacking(adapter, inFull, []string{"vulkanMemoryModel", "scalarBlockLayout"}))
	adapter.Features.Float16 = true
	assert.Equal(t, "subgroup_extended_types", lacking(adapter, inFull, []string{"subgroups", "f16"}))
}
