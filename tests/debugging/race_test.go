package debugging_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
)

const raceLanes = 8

// raceShader runs statements, which are on line 6, in the first and the last workgroup of a column, where g is 0 and 1.
// The last alone has last set, so that a bug can lie in the last piece of a split grid.
func raceShader(declarations, statements string) string {
	return declarations + `
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
var<workgroup> tile: array<u32, 8>;
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) l: u32, @builtin(workgroup_id) w: vec3u, @builtin(num_workgroups) n: vec3u) {
let last = w.y == n.y - 1; if w.y != 0 && !last { return; } let g = u32(last); let i = g * 8 + l;
` + statements + "\n}"
}

// raceBug is statements with choices of the form «wrong|right». A ‹ stands before each of the two accesses that race, or
// before the one that races with itself.
type raceBug struct {
	declarations, statements string
	// place is a pattern for what they touch, and fix is a part of the advice.
	place, fix string
	// meet says whether the two can race, given the first's and the second's i.
	meet  func(a, b uint32) bool
	needs func(vk.Features) bool
}

const (
	raceTickets    = "@group(0) @binding(1) var<storage, read_write> tickets: atomic<u32>;"
	raceFixBarrier = "put a workgroupBarrier()"
	raceFixGroups  = "no barrier orders two workgroups"
)

func raceMirrored(a, b uint32) bool { return a >= 8 && b == 23-a }

var raceBugs = map[string]raceBug{
	"read after write": {
		statements: "‹tile[l] = i; if «!last|true» { workgroupBarrier(); } data[i] = ‹tile[7 - l];",
		place:      `tile\[\d\]`, fix: raceFixBarrier, meet: raceMirrored},
	"write after read in the next pass": {
		statements: "for (var k = 0u; k < 3; k++) { ‹tile[l] = k; workgroupBarrier(); data[i] += ‹tile[7 - l]; if «!last|true» { workgroupBarrier(); } }",
		place:      `tile\[\d\]`, fix: raceFixBarrier, meet: raceMirrored},
	"the same value from two invocations": {
		statements: "if last && «l < 2|l < 1» { ‹tile[5] = 1; } workgroupBarrier(); data[i] = tile[5];",
		place:      `tile\[5\]`, fix: "let one invocation write it", meet: func(a, b uint32) bool { return a+b == 17 }},
	"the writer is the last of many readers": {
		statements: "data[i] = ‹tile[2]; «|workgroupBarrier();» if i == 15 { ‹tile[2] = 1; }",
		place:      `tile\[2\]`, fix: raceFixBarrier, meet: func(a, b uint32) bool { return a >= 8 && a < 15 && b == 15 }},
	"the wrong barrier for storage": {
		statements: "‹data[i] = l; «workgroup|storage»Barrier(); if i == 9 { tile[0] = ‹data[10]; }",
		place:      `data\[10\]`, fix: "put a storageBarrier()", meet: func(a, b uint32) bool { return a == 10 && b == 9 }},
	"a barrier does not reach another workgroup": {
		statements: "‹data[i] = l; storageBarrier(); if i == 12 { tile[0] = ‹data[«3|11»]; }",
		place:      `data\[3\]`, fix: raceFixGroups, meet: func(a, b uint32) bool { return a == 3 && b == 12 }},
	"outputs that overlap": {
		statements: "‹data[g * «7|8» + l] = l;",
		place:      `data\[7\]`, fix: raceFixGroups, meet: func(a, b uint32) bool { return a+b == 15 && a*b == 56 }},
	"the wrong barrier for workgroup memory": {
		statements: "‹tile[l] = i; «storage|workgroup»Barrier(); if last { data[i] = ‹tile[7 - l]; }",
		place:      `tile\[\d\]`, fix: raceFixBarrier, meet: raceMirrored},
	"a load whose value is not used": {
		statements: "‹tile[l] = i; «|workgroupBarrier();» if last { _ = ‹tile[7 - l]; }",
		place:      `tile\[\d\]`, fix: raceFixBarrier, meet: raceMirrored},
	"a component and its vector": {
		declarations: "struct Cell { id: u32, at: array<vec4u, 2> } var<workgroup> cells: array<Cell, 3>;",
		statements:   "if l < 4 { ‹cells[2].at[1][l] = i; } «|workgroupBarrier();» if i == 15 { data[i] = dot(‹cells[2].at[1], vec4(1)); }",
		place:        `cells\[2\]\.at\[1\](\[\d\])?`, fix: raceFixBarrier, meet: func(a, b uint32) bool { return a >= 8 && a < 12 && b == 15 }},
	"a swizzle and a component that it takes": {
		declarations: "var<workgroup> points: array<vec4u, 8>;",
		statements:   "‹points[l].w = i; if last { data[i] = ‹points[7 - l].«xw|xz».y; }",
		place:        `points\[\d\]\[3\]`, fix: raceFixBarrier, meet: raceMirrored},
	"a whole array and its last element": {
		declarations: "var<workgroup> row: array<u32, 40>;",
		statements:   "if i == 8 { ‹row[39] = 1; } «|workgroupBarrier();» if l == 3 { var copy = ‹row; data[i] = copy[data[i] % 40]; }",
		place:        `row(\[39\])?`, fix: raceFixBarrier, meet: func(a, b uint32) bool { return a == 8 && b == 11 }},
	"through a pointer, in a function that is not expanded": {
		declarations: "fn put(p: ptr<workgroup, u32>, x: u32) { if x == 0 { return; } ‹*p = x; }",
		statements:   "put(&tile[l], 1); «|workgroupBarrier();» if last { data[i] = ‹tile[7 - l]; }",
		place:        `tile\[\d\]`, fix: raceFixBarrier, meet: raceMirrored},
	"halves of one word": {
		declarations: "enable f16; var<workgroup> halves: array<f16, 8>;",
		statements:   "‹halves[l] = 1; if last { data[i] = u32(‹halves[l «^ 1|»]); }",
		place:        `halves\[\d\]`, fix: raceFixBarrier, meet: func(a, b uint32) bool { return a >= 8 && a^b == 1 },
		needs: func(f vk.Features) bool { return f.Float16 }},
	"a plain load in place of workgroupUniformLoad": {
		statements: "if i == 8 { ‹tile[0] = 7; } data[i] = «‹tile[0]|workgroupUniformLoad(&tile[0])»;",
		place:      `tile\[0\]`, fix: raceFixBarrier, meet: func(a, b uint32) bool { return a == 8 && b > 8 }},
	"tickets that share a place": {
		declarations: raceTickets,
		statements:   "for (var k = 0u; k < n.x; k++) { let ticket = atomicAdd(&tickets, 1); ‹data[ticket «/ 2|»] = i; }",
		place:        `data\[\d\]`, meet: func(a, b uint32) bool { return a != b }},
	"a flag without a barrier": {
		declarations: raceTickets,
		statements:   "if l == 0 { ‹data[g] = 1; } «workgroup|storage»Barrier(); if l == 0 && atomicAdd(&tickets, 1) == 1 { tile[0] = ‹data[1 - g]; }",
		place:        `data\[[01]\]`, fix: raceFixGroups, meet: func(a, b uint32) bool { return a+b == 8 && a*b == 0 }},
	"a flag does not stand in for a workgroup's barrier": {
		declarations: raceTickets,
		statements: "for (var k = 0u; k < 2; k++) { tile[l] = atomicAdd(&tickets, 1); ‹data[i] = k; «|storageBarrier();» " +
			"if last { tile[l] = ‹data[23 - i]; } storageBarrier(); }",
		place: `data\[\d+\]`, fix: "put a storageBarrier()", meet: raceMirrored},
}

var raceChoice = regexp.MustCompile(`«([^|]*)\|([^»]*)»`)

func (bug raceBug) corrected() string {
	return strings.ReplaceAll(raceChoice.ReplaceAllString(raceShader(bug.declarations, bug.statements), "$2"), "‹", "")
}

// planted gives the wrong source, and the line and column of both accesses.
func (bug raceBug) planted() (source string, at [2][2]int) {
	pieces := strings.Split(raceChoice.ReplaceAllString(raceShader(bug.declarations, bug.statements), "$1"), "‹")
	for i := range at {
		before := strings.Join(pieces[:min(i+1, len(pieces)-1)], "")
		at[i] = [2]int{1 + strings.Count(before, "\n"), len(before) - strings.LastIndex(before, "\n")}
	}
	return strings.Join(pieces, ""), at
}

func (bug raceBug) args(data []uint32) []vkcompute.Arg {
	if strings.Contains(bug.declarations, "tickets") {
		return []vkcompute.Arg{vkcompute.InOut("data", data), vkcompute.Out("tickets", make([]uint32, 1))}
	}
	return []vkcompute.Arg{vkcompute.InOut("data", data)}
}

func raceOf(t *testing.T, err error) *trapsidecar.Error {
	t.Helper()
	trap, ok := errors.AsType[*trapsidecar.Error](err)
	require.True(t, ok, "want a trap, got %v", err)
	require.Equal(t, trapsidecar.DataRace, trap.Kind, trap)
	return trap
}

// judge checks the error of a step that is a column of the given number of workgroups.
func (bug raceBug) judge(t *testing.T, err error, step, rows int) {
	t.Helper()
	trap := raceOf(t, err)
	source, at := bug.planted()
	first, second := trap.Race().Accesses[0], trap.Race().Accesses[1]
	assert.Equal(t, []any{trap.File, trap.Line, trap.Column, trap.Invocation}, []any{first.File, first.Line, first.Column, first.Invocation})
	assert.Contains(t, trap.Error(), fmt.Sprintf("shader.wgsl:%d:%d, invocation (%d, %d, 0)", second.Line, second.Column, second.Invocation[0], second.Invocation[1]))
	if [2]int{first.Line, first.Column} != at[0] {
		first, second = second, first
	}
	require.Equal(t, at, [2][2]int{{first.Line, first.Column}, {second.Line, second.Column}}, trap)
	var numbers [2]uint32
	for i, access := range []trapsidecar.Access{first, second} {
		text := strings.Split(source, "\n")[access.Line-1][access.Column-1:]
		assert.Equal(t, regexp.MustCompile(`^[^;=]* = `).MatchString(text), access.Write, "%v: %s", trap, text)
		assert.Contains(t, []uint32{0, uint32(rows - 1)}, access.Invocation[1], trap)
		numbers[i] = min(access.Invocation[1], 1)*raceLanes + access.Invocation[0]
	}
	assert.True(t, bug.meet(numbers[0], numbers[1]), trap)
	assert.Regexp(t, "^"+bug.place+"$", trap.Race().Place)
	assert.True(t, strings.HasPrefix(bug.place, trap.Variable+`\[`) || trap.Variable == "row", trap.Variable)
	assert.Contains(t, trap.Error(), "Fix: "+bug.fix)
	assert.Equal(t, step, trap.Step)
}

// raceBugsInEveryWay is the bugs that also run in batches, replays and split grids. The short tests run only the first.
var raceBugsInEveryWay = []string{"read after write", "a barrier does not reach another workgroup", "write after read in the next pass",
	"the same value from two invocations", "the wrong barrier for storage", "outputs that overlap"}

func TestRacesAreFoundAndTheirCorrectionsPass(t *testing.T) {
	device := gputest.Open(t, vkcompute.WithKernelOptions(vkcompute.WithRaceChecks()))
	for name, bug := range raceBugs {
		if testing.Short() && name != raceBugsInEveryWay[0] {
			continue
		}
		t.Run(name, func(t *testing.T) {
			if bug.needs != nil && !bug.needs(device.Adapter().Features) {
				t.Skip("the device lacks f16")
			}
			source, _ := bug.planted()
			wrong, right := gputest.Compile(t, device, source), gputest.Compile(t, device, bug.corrected())
			data := make([]uint32, 2*raceLanes)
			bug.judge(t, wrong.Run(t.Context(), vkcompute.Groups(1, 2), bug.args(data)...), 0, 2)
			assert.Equal(t, make([]uint32, len(data)), data)
			require.NoError(t, right.Run(t.Context(), vkcompute.Groups(1, 2), bug.args(data)...))

			if slices.Contains(raceBugsInEveryWay, name) {
				t.Run("in batches and replays", func(t *testing.T) { bug.inBatches(t, device, wrong, right) })
				if !testing.Short() {
					t.Run("in a split grid", func(t *testing.T) {
						bug.judge(t, bug.runSplit(t, device, wrong), 0, raceSplitRows(device))
						// A split grid compiles the kernel again, so only one correction for each kind of memory runs.
						if slices.Contains(raceBugsInEveryWay[:2], name) {
							require.NoError(t, bug.runSplit(t, device, right))
						}
					})
				}
			}
		})
	}
}

// In a batch, each step and each iteration would race with the one before if its shadow were not cleared.
func (bug raceBug) inBatches(t *testing.T, device *vkcompute.Device, wrong, right *vkcompute.Kernel) {
	ctx, args := t.Context(), bug.args(make([]uint32, 2*raceLanes))
	counts, err := resident.From(ctx, device, []uint32{1, 3, 1})
	require.NoError(t, err)
	batch := device.NewBatch()
	batch.Dispatch(right, vkcompute.Groups(1, 2).Times(3), args...)
	batch.Dispatch(right, vkcompute.Indirect(counts, 0).Times(2), args...)
	clean, err := batch.Record()
	require.NoError(t, err)
	defer clean.Close()
	batch.Dispatch(wrong, vkcompute.Groups(1, 4), args...)
	racy, err := batch.Record()
	require.NoError(t, err)
	defer racy.Close()
	for range 2 {
		require.NoError(t, clean.Run(ctx))
		bug.judge(t, racy.Run(ctx), 2, 4)
	}
	bug.judge(t, batch.Run(ctx), 2, 4)
	bug.judge(t, wrong.Run(ctx, vkcompute.Indirect(counts, 0), args...), 0, 3)
}

// The split grid has several times more workgroups than the shadow has slots, so it also shows that those are handed on.
func raceSplitRows(device *vkcompute.Device) int {
	return int(min(device.Adapter().Limits.MaxComputeWorkGroupCount[1], 1<<16)) + 2
}

func (bug raceBug) runSplit(t *testing.T, device *vkcompute.Device, kernel *vkcompute.Kernel) error {
	return kernel.Run(t.Context(), vkcompute.Groups(1, raceSplitRows(device)), bug.args(make([]uint32, 2*raceLanes))...)
}
