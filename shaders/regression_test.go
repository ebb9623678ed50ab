package shaders_test

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/casefile"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

//go:embed testdata/execute
var executionFiles embed.FS

var casePath = flag.String("cases", "", "run every case in this `path`, a folder or a case file, in every variant, in place of the suite's own")

var overrunningCase = flag.String("overruns", "", "the `name` of a case that indexes out of bounds on purpose, and must trap in checked mode")

func executionCases(t *testing.T) []*casefile.Case {
	var files fs.FS = executionFiles
	root := "."
	if *casePath != "" {
		path := filepath.Clean(*casePath)
		files, root = os.DirFS(filepath.Dir(path)), filepath.Base(path)
	}
	cases, err := casefile.Load(files, root)
	require.NoError(t, err)
	return cases
}

// codeVariants are the ways to compile a shader that must all give its results.
var codeVariants = []struct {
	name             string
	checked, precise bool
	tune             func(*engine.Tuning)
}{
	{"default", false, false, func(*engine.Tuning) {}},
	{"own bounds checks", false, false, func(t *engine.Tuning) { t.Target.RobustBuffers = false }},
	{"host launch, no sign operations", false, false, func(t *engine.Tuning) { t.HostLengthsFrom, t.Target.AvoidFloatSignOps = 1, true }},
	{"checked", true, false, func(*engine.Tuning) {}},
	{"precise, every workaround", false, true, gputest.EveryWorkaround},
}

// sample picks the cases for a variant. Those about guards and traps run in all, and the wide selection is shared out.
// So are the texture cases on lavapipe, which is slow to compile them.
func sample(cases []*casefile.Case, variant int, adapter vk.Adapter) (picked []*casefile.Case) {
	slow := engine.IsLavapipe(&adapter) && os.Getenv("VKC_TEST_SOAK") == ""
	for i, c := range cases {
		every := 1
		if (strings.Contains(c.File, "/selected/") || slow && strings.HasSuffix(c.File, "/textures.jsonl")) && *casePath == "" {
			every = len(codeVariants)
		}
		if testing.Short() {
			every *= 5
		}
		if i%every == variant%every {
			picked = append(picked, c)
		}
	}
	return picked
}

func TestExecutionCases(t *testing.T) {
	for i, variant := range codeVariants {
		t.Run(variant.name, func(t *testing.T) {
			runner := casefile.Runner{Device: gputest.Open(t), Modes: casefile.Modes{Checked: variant.checked}}
			cases := sample(executionCases(t), i, runner.Device.Adapter())
			for _, c := range cases {
				c.Options.Precise = c.Options.Precise || variant.precise
			}
			gputest.Tune(runner.Device, variant.tune)
			skipped := map[string]int{}
			for c, result := range runner.RunAll(t.Context(), cases, 0) {
				// Some cases divide by zero on purpose, and do not say so.
				trap, _ := errors.AsType[*trapsidecar.Error](result.Err)
				if variant.checked && !c.Options.Checked && trap != nil && trap.Kind == trapsidecar.DivisionByZero {
					result.Err = judgeDivisionTrap(t.Context(), runner.Device, c, trap.Line)
				}
				if variant.checked && c.Name == *overrunningCase && result.Lacks == "" {
					assert.True(t, trap != nil && trap.Kind == trapsidecar.OutOfBounds, "%s must trap on its index: %v", c, result.Err)
					continue
				}
				// WebGPU promises workgroups of 256, and Vulkan only 128.
				if limit, refused := errors.AsType[*vkerr.LimitError](result.Err); refused && strings.HasPrefix(limit.Limit, "maxComputeWorkGroup") && limit.Max == 128 {
					result = casefile.Result{Lacks: "a larger " + limit.Limit}
				}
				if result.Lacks != "" {
					skipped[result.Lacks]++
					assert.True(t, maySkip(c, result.Lacks, runner.Device.Adapter()), "%s is skipped, as the device lacks %s", c, result.Lacks)
				}
				assert.NoError(t, result.Err, c.String())
			}
			for feature, count := range skipped {
				t.Logf("%d cases skipped, as the device lacks %s", count, feature)
			}
		})
	}
}

func TestCompilingTwiceGivesEqualModules(t *testing.T) {
	for _, c := range executionCases(t) {
		options := c.Options
		options.Checked, options.Finite, options.Races = true, true, true
		options.Target = target.Seal(target.Traits{HostLaunch: true, LoopLimit: 1000})
		first, err := spirv.Compile(c.Source, options)
		require.NoError(t, err, c.String())
		second, err := spirv.Compile(c.Source, options)
		require.NoError(t, err, c.String())
		require.Equal(t, first, second, c.String())
	}
}

// Mesa 22's llvmpipe ends all loops once 65,535 passes are made. That must be an error, never a short count.
func TestLongLoopsAreRightOrTrap(t *testing.T) {
	const source = `
@group(0) @binding(0) var<uniform> passes: u32;
@group(0) @binding(1) var<storage, read_write> counts: array<u32>;
fn count(lane: u32, n: u32) { for (var i = 0u; ; i++) { if i == n { return; } counts[lane]++; } }
@compute @workgroup_size(20) fn main(@builtin(local_invocation_index) lane: u32) { %s }`
	device := gputest.Open(t)
	limit := engine.Of(device).Tuning.Target.LoopLimit
	for _, body := range []string{
		"for (var i = 0u; i < passes; i++) { counts[lane]++; }",
		"for (var i = 0u; i < passes; i++) { counts[lane]++; workgroupBarrier(); }",
		"for (var i = 0u; ; i++) { if i == passes { return; } counts[lane]++; }",
		"count(lane, passes); if lane < 100 * passes { return; } counts[lane] = 0;",
		"count(lane, passes / 2); storageBarrier(); count(lane, passes / 2);",
		"for (var i = 0u; i < passes / 1000; i++) { count(lane, 1000); }",
		"if lane == 17 { count(lane, passes); } else { counts[lane] = passes; }",
	} {
		kernel := gputest.Compile(t, device, fmt.Sprintf(source, body))
		for _, passes := range []uint32{100_000, 60_000} {
			counts := make([]uint32, 20)
			err := kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.Value("passes", passes), vkcompute.Out("counts", counts))
			if limit == 0 || passes < limit {
				require.NoError(t, err, body)
			}
			if err == nil {
				require.Equal(t, slices.Repeat([]uint32{passes}, 20), counts, body)
				continue
			}
			var trap *trapsidecar.Error
			require.ErrorAs(t, err, &trap, body)
			assert.Equal(t, trapsidecar.DriverLoopLimit, trap.Kind, body)
			assert.Equal(t, limit, trap.Length)
		}
	}
}

// The host skips clearing what the compiler proves overwritten, so a wrong proof shows the previous call's output.
func TestOutputsNeverShowStaleBytes(t *testing.T) {
	const source = `
@group(0) @binding(0) var<storage, read_write> dst: array<vec2u>;
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) { let i = id.x; %s }`
	device := gputest.Open(t)
	dirty := gputest.Compile(t, device, fmt.Sprintf(source, "dst[i] = vec2u(0xdead);"))
	for body, writes := range map[string]func(element, lane int) bool{
		"dst[i] = vec2u(1);":                            func(int, int) bool { return true },
		"dst[i].y = 1;":                                 func(_, lane int) bool { return lane == 1 },
		"if i == 5 { return; } dst[i] = vec2u(1);":      func(i, _ int) bool { return i != 5 },
		"if i + 1 < 10 { dst[i] = vec2u(1); }":          func(i, _ int) bool { return i < 9 },
		"dst[i].x = 1; if i % 2 == 0 { dst[i].y = 1; }": func(i, lane int) bool { return lane == 0 || i%2 == 0 },
	} {
		got, want := make([]uint32, 64), make([]uint32, 64)
		for i := range 2 * 24 {
			if writes(i/2, i%2) {
				want[i] = 1
			}
		}
		kernel := gputest.Compile(t, device, fmt.Sprintf(source, body))
		require.NoError(t, dirty.Run(t.Context(), vkcompute.Threads(32), vkcompute.Out("dst", got)))
		require.NoError(t, kernel.Run(t.Context(), vkcompute.Threads(24), vkcompute.Out("dst", got)))
		assert.Equal(t, want, got, body)
	}
}
