package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/spirv"
)

var userFolder = map[string]string{
	"scale.wgsl": `struct Params { factor: f32, shift: vec3f }
override bias = 0.0;
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> src: array<vec3f>;
@group(0) @binding(2) var<storage, read_write> dst: array<vec3f>;
@group(0) @binding(3) var<storage, read_write> calls: atomic<u32>;
@group(0) @binding(4) var<storage, read_write> idle: array<u32>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
  dst[id.x] = src[id.x] * params.factor + params.shift + bias;
  atomicAdd(&calls, 1u);
}`,
	"count.wgsl": `@group(0) @binding(0) var<storage, read_write> n: atomic<u32>;
@compute @workgroup_size(4) fn one() { atomicAdd(&n, 1u); }
@compute @workgroup_size(4) fn two() { atomicAdd(&n, 2u); }`,
	"bad.wgsl":  "const a = 1;\nconst b = missing;\n",
	"trap.wgsl": "@compute @workgroup_size(1) fn main() { trap(\"planted\", 7u); }",
	"cases/a.jsonl": `{"name": "good", "wgsl": "", "valid": true}
{"name": "wrong", "wgsl_file": "../count.wgsl", "entry": "one", "workgroups": [1], "buffers": [{"binding": 0, "size": 4}], "expect": [{"binding": 0, "values": [5]}]}
{oops`,
}

const scale = "run scale.wgsl --threads 2 --in params=2,0,0,100 --in src=1,2,3,4,5,6 --size dst=2"

func enterUserFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range userFolder {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
}

func typed(t *testing.T, line string) outcome {
	t.Helper()
	return vkc(t, strings.Fields(line)...)
}

func contentsOf(t *testing.T, path string) string {
	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(contents)
}

func TestResults(t *testing.T) {
	enterUserFolder(t)
	for _, c := range [][2]string{
		{scale, "dst: 2 4 106 8 10 112\ncalls: 2\n"},
		{scale + " --set bias=-0.5f --in calls=40 --out dst=d.npy", "calls: 42\n"},
		{"run --groups 1 --in params=1,0,0,0 --in src=@d.npy scale.wgsl --size dst=2 --in dst=0,0,0 --out dst=d.csv --out calls=c.bin", ""},
		{"run count.wgsl --entry two --threads 5,2", "n: 32\n"},
		{"run count.wgsl -entry one --groups 5,2,3", "n: 120\n"},
		{"compile -o two.spv count.wgsl --entry=two", ""},
		{"run two.spv --groups 1 --in n=@c.bin", "n: 9\n"},
		{"run two.spv --groups 0 --in n=1684234849 --out n=/dev/stdout", "abcd"},
		{"check scale.wgsl count.wgsl trap.wgsl", ""},
		{"test cases --run good -v", "ok   cases/a.jsonl:1: good\n1 passed, 0 failed, 0 skipped\n"},
	} {
		got := typed(t, c[0])
		assert.Equal(t, outcome{exitSuccess, c[1], got.stderr}, got, c[0])
	}
	assert.Equal(t, "1.5,3.5,105.5\n0,0,0\n", contentsOf(t, "d.csv"))
	module, err := spirv.Load([]byte(contentsOf(t, "two.spv")), "two")
	require.NoError(t, err)
	spirvtest.Validate(t, module.Code)
}

func TestMistakes(t *testing.T) {
	enterUserFolder(t)
	require.Equal(t, exitSuccess, typed(t, "compile scale.wgsl -o scale.spv").status)
	for _, c := range []struct {
		line   string
		status exitStatus
		says   string
	}{
		{"", exitUsage, "Commands:"},
		{"chekc a.wgsl", exitUsage, `did you mean "check"`},
		{"scale.wgsl", exitUsage, "vkc run scale.wgsl"},
		{"help nothing", exitUsage, "unknown command"},
		{"devices x", exitUsage, "takes no argument"},
		{"check", exitUsage, "no FILE"},
		{"check bad.wgsl none.wgsl", exitFailure, "bad.wgsl:2:11: error:"},
		{"check bad.wgsl scael.wgsl", exitFailure, `did you mean "scale.wgsl"`},
		{"check --strict trap.wgsl", exitFailure, "trap.wgsl:1:41: error:"},
		{"check cases", exitFailure, "is a folder"},
		{"check scale.spv", exitFailure, "is SPIR-V"},
		{"compile scale.wgsl", exitUsage, "-o"},
		{"compile scale.wgsl -o scale.wgsl", exitUsage, "would overwrite"},
		{"compile scale.wgsl bad.wgsl -o x.spv", exitUsage, "one FILE"},
		{"compile count.wgsl -o x.spv", exitFailure, "two"},
		{"compile scale.wgsl -o x.spv --set bias=much", exitUsage, "not a finite number"},
		{"compile scale.wgsl -o x.spv --set bais=1", exitFailure, "bais"},
		{"run scale.wgsl", exitUsage, "no grid"},
		{"run scale.wgsl --thread 1", exitUsage, `did you mean "--threads"`},
		{"run scale.wgsl --threads 1,2,3,4", exitUsage, "one to three"},
		{"run scale.wgsl --threads -1", exitUsage, "one to three"},
		{"run scale.wgsl --threads 1", exitUsage, "add --in params=DATA"},
		{"run scale.wgsl --threads 1", exitUsage, "add --size dst=ELEMENTS"},
		{"run scale.spv --threads 1 --checked", exitUsage, "need WGSL"},
		{"run bad.wgsl --threads 1", exitFailure, "const b = missing;"},
		{"run trap.wgsl --threads 1", exitTrap, "planted"},
		{scale + " --groups 1", exitUsage, "do not go together"},
		{scale + " --timeout 5", exitUsage, "with its unit"},
		{scale + " --loop-budget 5", exitUsage, "needs --checked"},
		{scale + " --in src=1", exitUsage, "names src twice"},
		{scale + " --in calls=@- --in dst=@-", exitUsage, "only one buffer"},
		{scale + " --in dst= --checked --threads 3", exitTrap, "--in dst: the list is empty"},
		{scale + " --in cals=1", exitUsage, `did you mean "calls"`},
		{scale + " --in calls", exitUsage, "NAME=1,2,3"},
		{scale + " --in calls=-1", exitUsage, "out of range for u32"},
		{scale + " --in calls=c.csv", exitUsage, "--in calls=@c.csv"},
		{scale + " --in calls=@c.csv", exitFailure, "cannot read c.csv"},
		{scale + " --size src=1", exitUsage, "less than the 2 elements"},
		{scale + " --size src=99999999999", exitFailure, "4 GiB"},
		{scale + " --size calls=3", exitUsage, "fixed size"},
		{scale + " --out src=x.txt", exitUsage, "the outputs are: dst, calls"},
		{scale + " --out dst=x.txt --out calls=./x.txt", exitUsage, "both dst and calls"},
		{scale + " --out dst=x.txt --out calls=none/x.txt", exitFailure, "no folder none"},
		{scale + " --out dst=x.txt --checked --threads 3", exitTrap, "scale.wgsl:9:"},
		{"--device no-such-device " + scale, exitFailure, "no-such-device"},
		{"test", exitUsage, "no PATH"},
		{"test none", exitFailure, "cannot read none"},
		{"test cases --run (", exitUsage, "regexp"},
		{"test cases --exclude .", exitFailure, "no case"},
		{"gen scale.wgsl --name func", exitUsage, "cannot name"},
		{"gen scale.wgsl -o bad.wgsl", exitFailure, "not written by vkc gen"},
	} {
		got := typed(t, c.line)
		assert.Equal(t, c.status, got.status, c.line)
		assert.Contains(t, got.stderr, c.says, c.line)
		assert.Empty(t, got.stdout, c.line)
	}
	left, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"bad.wgsl", "cases", "count.wgsl", "scale.spv", "scale.wgsl", "trap.wgsl"}, left)
}

func TestTestNamesEachFailure(t *testing.T) {
	enterUserFolder(t)
	got := typed(t, "test cases")
	assert.Equal(t, exitFailure, got.status)
	assert.Regexp(t, `(?s)^FAIL cases/a.jsonl:2: wrong\n.*n is 4, want 5\nFAIL cases/a.jsonl:3: .*\n1 passed, 2 failed, 0 skipped\n$`, got.stdout)
}

func TestDeviceChoiceAndNotice(t *testing.T) {
	enterUserFolder(t)
	var devices []deviceReport
	require.NoError(t, json.Unmarshal([]byte(typed(t, "devices --json").stdout), &devices))
	at := slices.IndexFunc(devices, func(d deviceReport) bool { return d.Selected })
	require.GreaterOrEqual(t, at, 0)
	assert.Contains(t, typed(t, "devices").stdout, devices[at].Name)
	assert.Equal(t, devices[at].Type == "software", strings.Contains(typed(t, scale).stderr, "software device"))

	t.Setenv("VKC_DEVICE", "no-such-device")
	assert.Equal(t, exitFailure, typed(t, scale).status)
	assert.Equal(t, exitSuccess, vkc(t, append(strings.Fields(scale), "--device", devices[at].Name)...).status)
}

func TestGenUnderGoGenerate(t *testing.T) {
	enterUserFolder(t)
	t.Setenv("GOFILE", "doc.go")
	t.Setenv("GOPACKAGE", "counting")
	for range 2 {
		assert.Equal(t, outcome{}, typed(t, "gen count.wgsl --entry two"))
	}
	assert.Regexp(t, `(?s)package counting\n.*func NewCountTwo\(`, contentsOf(t, "count_two_wgsl.go"))
}

func TestAStalledDevice(t *testing.T) {
	enterUserFolder(t)
	stalled := func(ctx context.Context, line string, whenHeld func()) outcome {
		var gate vksim.Gate
		gate.Shut()
		var stdout, stderr strings.Builder
		inv := newInvocation(nil, &stdout, &stderr, os.Getenv)
		inv.deviceOptions = gputest.Options(t, &gate)
		ended := make(chan exitStatus, 1)
		go func() { ended <- inv.execute(ctx, strings.Fields(line)) }()
		// On a busy machine, a short timeout passes while the kernel is still compiling.
		require.Eventually(t, func() bool { return gate.Held() > 0 || len(ended) > 0 }, time.Minute, time.Millisecond)
		whenHeld()
		status := <-ended
		inv.closeDevice(status) // must not wait
		gate.Open()
		// Close waits no longer than the command's short timeout.
		require.Eventually(t, func() bool { return inv.device.Close() == nil }, time.Minute, time.Millisecond)
		return outcome{status, stdout.String(), stderr.String()}
	}
	got := stalled(t.Context(), scale+" --timeout 50ms", func() {})
	assert.Equal(t, outcome{exitFailure, "", got.stderr}, got)
	assert.Contains(t, got.stderr, "timed out after 50ms")

	got = stalled(t.Context(), "test cases cases --run wrong --parallel 1 --timeout 50ms", func() {})
	assert.Regexp(t, `(?s)timed out.*not run.*0 passed, 2 failed`, got.stdout)

	ctx, interrupt := context.WithCancel(t.Context())
	got = stalled(ctx, scale+" --timeout 0 --out dst=x.txt", interrupt)
	assert.Equal(t, exitFailure, got.status)
	assert.Contains(t, got.stderr, "interrupted")
	assert.NoFileExists(t, "x.txt")
}

func TestFilesAreWrittenWholeOrNotAtAll(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a", []byte("old"), 0o666))
	write := func(result error) func(io.Writer) error {
		return func(w io.Writer) error { _, err := io.WriteString(w, "new"); return errors.Join(err, result) }
	}
	err := new(invocation).writeFiles(t.Context(), outputFile{"a", write(nil)}, outputFile{"b", write(errors.New("disk full"))})
	assert.EqualError(t, err, "cannot write b: disk full")
	assert.Equal(t, "old", contentsOf(t, "a"))
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestLostResultsFailTheCommand(t *testing.T) {
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	got := vkcWith(t.Context(), t, func(inv *invocation) { inv.stdout = writer }, "version")
	assert.Equal(t, exitFailure, got.status)
	assert.Contains(t, got.stderr, "cannot write the results")
}

func TestProgressShowsOnlyOnATerminal(t *testing.T) {
	for columns, want := range map[int]string{0: "done\n", 12: "\r\r[0s] 1 of 2\r           \rdone\n"} {
		synctest.Test(t, func(t *testing.T) {
			var screen strings.Builder
			inv := &invocation{stdout: &screen, stderr: &screen, columns: columns}
			progress := inv.startProgress("starting")
			progress.setf("%d of 2 files", 1)
			time.Sleep(progressInterval * 3 / 2)
			inv.printf("done\n")
			progress.stop()
			time.Sleep(time.Minute)
			assert.Equal(t, want, screen.String())
		})
	}
}
