package debugging_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// printRig is a device that collects its lines. It takes no lock, as lines come one at a time and before a call returns.
type printRig struct {
	*vkcompute.Device
	t     *testing.T
	lines []vkcompute.PrintLine
}

// The rig's device splits a grid of more rows than printRows, and has this many storage buffers at most.
const printRows, printBuffers = 2, 8

func newPrintRig(t *testing.T, options ...vkcompute.Option) *printRig {
	small := vksim.LayerFunc(func(table *vk.Table) {
		inner := *table
		shrink := func(l *vk.PhysicalDeviceLimits) {
			l.MaxComputeWorkGroupCount[1], l.MaxTexelBufferElements = printRows, 1<<16
			l.MaxPerStageDescriptorStorageBuffers = min(l.MaxPerStageDescriptorStorageBuffers, printBuffers)
		}
		table.GetPhysicalDeviceProperties = func(physical vk.PhysicalDevice, out *vk.PhysicalDeviceProperties) {
			inner.GetPhysicalDeviceProperties(physical, out)
			shrink(&out.Limits)
		}
		table.GetPhysicalDeviceProperties2 = func(physical vk.PhysicalDevice, out *vk.PhysicalDeviceProperties2) {
			inner.GetPhysicalDeviceProperties2(physical, out)
			shrink(&out.Properties.Limits)
		}
	})
	r := &printRig{t: t}
	collect := vkcompute.WithPrintFunc(func(line vkcompute.PrintLine) { r.lines = append(r.lines, line) })
	r.Device = gputest.OpenOver(t, []vksim.Layer{small}, append([]vkcompute.Option{collect}, options...)...)
	return r
}

// printPlacements runs a test with the log in host memory, and in device memory.
func printPlacements(t *testing.T, test func(*testing.T, *printRig), options ...vkcompute.Option) {
	for name, unified := range map[string]bool{"unified": true, "discrete": false} {
		t.Run(name, func(t *testing.T) {
			r := newPrintRig(t, options...)
			gputest.Tune(r.Device, func(tuning *engine.Tuning) { tuning.UnifiedMemory = unified })
			test(t, r)
		})
	}
}

func (r *printRig) take() (lines []vkcompute.PrintLine) {
	lines, r.lines = r.lines, nil
	return lines
}

func (r *printRig) takeTexts() (texts []string) {
	for _, line := range r.take() {
		texts = append(texts, line.Text)
	}
	return texts
}

// kernel runs statements, which are on line 3, in workgroups of two.
func (r *printRig) kernel(declarations, statements string, options ...vkcompute.KernelOption) *vkcompute.Kernel {
	r.t.Helper()
	return gputest.Compile(r.t, r.Device, printShader(declarations, statements), options...)
}

func printShader(declarations, statements string) string {
	return declarations + "\n@compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {\n" + statements + " }"
}

// printShapes are uses of debugPrintf, each with what invocation (x, y) prints.
var printShapes = map[string]struct {
	declarations, statements string
	want                     func(x, y int) []string
}{
	"text alone": {"", `debugPrintf("here\n");`, func(int, int) []string { return []string{"here"} }},
	"one invocation": {"", `if id.x == 1 && id.y == 1 { debugPrintf("%v2u", id.xy); }`, func(x, y int) []string {
		return map[bool][]string{true: {"1, 1"}}[x == 1 && y == 1]
	}},
	"a loop": {"", `for (var i = 0u; i < id.y; i++) { debugPrintf("pass %u", i); }`, func(_, y int) (want []string) {
		for i := range y {
			want = append(want, fmt.Sprint("pass ", i))
		}
		return want
	}},
	"nested calls": {`fn twice(x: u32) -> u32 { debugPrintf("twice %u", x); return 2 * x; }`, `debugPrintf("%u %u", twice(id.x), twice(id.y));`,
		func(x, y int) []string {
			return []string{fmt.Sprint("twice ", x), fmt.Sprint("twice ", y), fmt.Sprint(2*x, 2*y)}
		}},
	"around a barrier": {"var<workgroup> tile: array<f32, 2>;",
		`tile[id.x] = f32(id.x + id.y) / 2; if id.x == 0 { debugPrintf("first"); } workgroupBarrier(); debugPrintf("%.1f", tile[1 - id.x]);`,
		func(x, y int) []string { return []string{"first", fmt.Sprintf("%.1f", float64(1-x+y)/2)}[x:] }},
	"a switch and a return": {"", `switch id.y { case 0: { debugPrintf("zero"); return; } default: { debugPrintf("%d", -i32(id.y)); } } debugPrintf("end");`,
		func(_, y int) []string {
			if y == 0 {
				return []string{"zero"}
			}
			return []string{fmt.Sprint(-y), "end"}
		}},
	"a continuing block": {"", `var i = 0; loop { continuing { debugPrintf("%d", i); i++; break if i == 2; } }`,
		func(int, int) []string { return []string{"0", "1"} }},
}

func TestPrintingInRunsBatchesReplaysAndSplitGrids(t *testing.T) {
	printPlacements(t, func(t *testing.T, r *printRig) {
		counts, err := resident.From(t.Context(), r, []uint32{1, printRows, 1})
		require.NoError(t, err)
		for name, shape := range printShapes {
			if testing.Short() && name != "nested calls" {
				continue
			}
			kernel := r.kernel(shape.declarations, shape.statements)
			var want []string
			expect := func(step, rows, times int) {
				for i := range 2 * rows {
					for _, text := range slices.Repeat(shape.want(i%2, i/2), times) {
						want = append(want, fmt.Sprint(step, [3]int{i % 2, i / 2}, text))
					}
				}
			}
			check := func(how string, err error) {
				require.NoError(t, err)
				var got []string
				for _, line := range r.take() {
					got = append(got, fmt.Sprint(line.Step, line.Invocation, line.Text))
				}
				assert.Equal(t, want, got, "%s, %s", name, how)
			}
			expect(0, printRows, 1)
			check("run", kernel.Run(t.Context(), vkcompute.Groups(1, printRows)))

			batch := r.NewBatch()
			batch.Dispatch(kernel, vkcompute.Indirect(counts, 0))
			batch.Dispatch(kernel, vkcompute.Groups(0))
			batch.Dispatch(kernel, vkcompute.Groups(1, 2*printRows+1))
			batch.Dispatch(kernel, vkcompute.Groups(1, 2).Times(3))
			expect(2, 2*printRows+1, 1)
			expect(3, 2, 3)
			check("batch", batch.Run(t.Context()))
			recording, err := batch.Record()
			require.NoError(t, err)
			check("replay", recording.Run(t.Context()))
			pending, err := recording.Start(t.Context())
			require.NoError(t, err)
			check("started replay", pending.Wait(t.Context()))
			recording.Close()
		}
	})
}

func TestPrintedLinesNameTheirPlace(t *testing.T) {
	r := newPrintRig(t)
	kernel := r.kernel("enable wgpu_debug_printf;", `if id.x == 1 { debugPrintf("z=%u", id.z); }`, vkcompute.WithFile("blur.wgsl"))
	batch := r.NewBatch()
	batch.Dispatch(kernel, vkcompute.Groups(1))
	batch.Label("second")
	batch.Dispatch(kernel, vkcompute.Groups(1, 1, 2))
	require.NoError(t, batch.Run(t.Context()))
	lines := r.take()
	require.Len(t, lines, 3)
	assert.Equal(t, vkcompute.PrintLine{Text: "z=1", File: "blur.wgsl", Line: 3, Column: 16, Invocation: [3]uint32{1, 0, 1}, Step: 1,
		Origin: vkerr.Origin{Call: 1, Label: "second", Kernel: "main", File: "blur.wgsl"}}, lines[2])
	assert.Equal(t, "blur.wgsl:3:16: invocation (1, 0, 0): z=0", lines[0].String())
	assert.Equal(t, `blur.wgsl:3:16: step 1, label "second", invocation (1, 0, 1): z=1`, lines[2].String())
}

func TestPrintingEveryType(t *testing.T) {
	r := newPrintRig(t)
	has := r.Adapter().Features
	// Each value depends on zero, so that the device computes it.
	for name, c := range map[string]struct {
		supported               bool
		enable, arguments, want string
	}{
		"32 bits": {true, "", `"%d %u %#x %g %e|%5.1f|%v3d %v2u %d", i32(zero) - 7, ~zero, zero + 255, f32(zero) + 0.1, 1e10, 2, vec3(i32(zero), -1, 2), vec2(zero == 0, false), true`,
			"-7 4294967295 0xff 0.1 1.000000e+10|  2.0|0, -1, 2 1, 0 1"},
		"not finite": {true, "", `"%f", bitcast<vec4f>(vec4u(0x7fc00000, 0x7f800000, 0xff800000, 0x80000000) + zero)`, "nan, inf, -inf, -0.000000"},
		"escapes":    {true, "", `"\"%u%%\"\t\\n é", zero`, "\"0%\"\t\\n é"},
		"f16":        {has.Float16, "enable f16;", `"%g %g", f16(f32(zero) + 0.1), bitcast<vec2h>(zero + 0xfbff0001)`, "0.0999756 5.96046e-08, -65504"},
		"f64":        {has.Float64, "", `"%.17g %.1v2lf", f64(zero) + 0.1, vec2(f64(zero), -2.5)`, "0.10000000000000001 0.0, -2.5"},
		"64 bits": {has.Int64, "", `"%lu %ld %v2lx %ul", ~u64(zero), i64(zero) - 5000000000, vec2(u64(zero), 1lu << 40), u64(zero) + 255`,
			"18446744073709551615 -5000000000 0, 10000000000 ff"},
		"16 bits":  {has.Int16, "enable wgpu_int16;", `"%d %u", vec2(i16(zero) - 3, i16(9)), ~u16(zero)`, "-3, 9 65535"},
		"the most": {true, "", `"` + strings.Repeat("%u, ", 16) + `"` + strings.Repeat(", vec4(zero + 1)", 16), strings.Repeat("1, ", 64)},
	} {
		t.Run(name, func(t *testing.T) {
			if !c.supported {
				t.Skip("the device lacks the type:", name)
			}
			kernel := gputest.Compile(t, r.Device, printShader(c.enable+"@group(0) @binding(0) var<uniform> zero: u32;", "debugPrintf("+c.arguments+");"))
			require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.Value("zero", uint32(0))))
			assert.Equal(t, []string{c.want, c.want}, r.takeTexts())
		})
	}
}

func TestPrintingWithEveryCheckAndWorkaround(t *testing.T) {
	r := newPrintRig(t)
	gputest.Tune(r.Device, gputest.EveryWorkaround)
	shape := printShapes["around a barrier"]
	kernel := r.kernel(shape.declarations, shape.statements, vkcompute.WithChecks(), vkcompute.WithFiniteChecks(), vkcompute.WithRaceChecks(), vkcompute.WithPrecise())
	require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1, 2)))
	assert.Equal(t, []string{"first", "0.5", "0.0", "first", "1.0", "0.5"}, r.takeTexts())
}

func TestLinesArePrintedAfterATrap(t *testing.T) {
	printPlacements(t, func(t *testing.T, r *printRig) {
		kernel := r.kernel("@group(0) @binding(0) var<storage, read_write> data: array<u32>;",
			`data[id.x] += 1; debugPrintf("%u", data[id.x]); assert(data[id.x] < 6, "too large");`)
		data, err := resident.From(t.Context(), r, []uint32{1, 5})
		require.NoError(t, err)
		batch := r.NewBatch(vkcompute.WithRollBack(), vkcompute.WithTiming())
		batch.Dispatch(kernel, vkcompute.Groups(1), vkcompute.Resident("data", data))
		var trap *trapsidecar.Error
		require.ErrorAs(t, batch.Run(t.Context()), &trap)
		assert.Equal(t, []string{"2", "6"}, r.takeTexts())

		pending, err := batch.Start(t.Context())
		require.NoError(t, err)
		require.ErrorAs(t, pending.Wait(t.Context()), &trap)
		assert.Equal(t, []string{"2", "6"}, r.takeTexts())
	})
}

func TestAFullPrintBufferCountsWhatItDrops(t *testing.T) {
	printPlacements(t, func(t *testing.T, r *printRig) {
		kernel := r.kernel("", `debugPrintf("%u", id.x); if id.x % 3 == 0 { debugPrintf("%u", id); }`)
		batch := r.NewBatch()
		for _, threads := range []int{2, 6000, 6} {
			batch.Dispatch(kernel, vkcompute.Threads(threads))
		}
		for range 2 {
			require.NoError(t, batch.Run(t.Context()))
			lines := r.take()
			kept, notice := lines[:len(lines)-1], lines[len(lines)-1]
			assert.Equal(t, 3+8000+8, len(kept)+int(notice.Dropped))
			assert.Contains(t, notice.String(), fmt.Sprintf("%d of 8011 printed lines were dropped, as the buffer of 1024 bytes was full", notice.Dropped))
			require.Greater(t, len(kept), 1024/32-2)
			assert.Equal(t, []int{0, 1}, []int{kept[2].Step, kept[len(kept)-1].Step}, "earlier steps get the room")
			for _, line := range kept {
				assert.Equal(t, fmt.Sprint(line.Invocation[0]), strings.TrimSuffix(line.Text, ", 0, 0"))
			}
		}
	}, vkcompute.WithPrintLimit(1024))
}

func TestThePrintLimitIsChecked(t *testing.T) {
	for _, bytes := range []int64{-1, 0, 1023, 32<<20 + 1, math.MaxInt64} {
		_, err := vkcompute.Open(vkcompute.WithPrintLimit(bytes))
		require.ErrorContains(t, err, "give from 1024 to 33554432 bytes")
	}
}

func TestAllStepsShareOnePrintBuffer(t *testing.T) {
	steps := 1000
	if testing.Short() {
		steps = 20
	}
	// The buffer is an eighth of the staging memory.
	printPlacements(t, func(t *testing.T, r *printRig) {
		kernel := r.kernel("var<immediate> step: u32;", `if id.x == 0 { debugPrintf("%u", step); }`)
		for range 3 { // the last takes its plan from the memo
			batch := r.NewBatch()
			for step := range steps {
				batch.Dispatch(kernel, vkcompute.Groups(1), vkcompute.Value("step", uint32(step)))
			}
			require.NoError(t, batch.Run(t.Context()))
			lines := r.take()
			require.Len(t, lines, steps)
			for step, line := range lines {
				require.Equal(t, []any{step, fmt.Sprint(step)}, []any{line.Step, line.Text})
			}
		}
	}, vkcompute.WithStagingLimit(1<<20))
}

func TestPrintingCostsTheKernelNoBuffer(t *testing.T) {
	printPlacements(t, func(t *testing.T, r *printRig) {
		var declarations, sum string
		var args []vkcompute.Arg
		for i := range r.Adapter().Limits.MaxPerStageDescriptorStorageBuffers {
			declarations += fmt.Sprintf("@group(0) @binding(%d) var<storage> s%[1]d: u32;", i)
			sum, args = sum+fmt.Sprint(" + s", i), append(args, vkcompute.Value(fmt.Sprint("s", i), uint32(1)))
		}
		crowded := r.kernel(declarations, `if id.x == 0 { debugPrintf("%u", id.y`+sum+`); } assert(id.y < 2, "third row");`)
		batch := r.NewBatch()
		batch.Dispatch(r.kernel("", `debugPrintf("roomy");`), vkcompute.Groups(1))
		batch.Dispatch(crowded, vkcompute.Groups(1), args...)
		batch.Dispatch(crowded, vkcompute.Groups(1, printRows+1), args...)
		require.ErrorContains(t, batch.Run(t.Context()), "third row")
		var got []string
		for _, line := range r.take() {
			got = append(got, fmt.Sprint(line.Step, ": ", line.Text))
		}
		n := len(args)
		assert.Equal(t, []string{"0: roomy", "0: roomy", fmt.Sprint("1: ", n), fmt.Sprint("2: ", n), fmt.Sprint("2: ", n+1), fmt.Sprint("2: ", n+2)}, got)
	})
}

// The log keeps its memory to the end, and is read once, though temporaries share theirs and results come in chunks.
func TestPrintingBesideSharedAndStreamedMemory(t *testing.T) {
	const n = 1 << 12
	r := newPrintRig(t, vkcompute.WithPrintLimit(4*n))
	gputest.Tune(r.Device, func(tuning *engine.Tuning) {
		tuning.UnifiedMemory, tuning.ShareAbove, tuning.StreamAbove = false, 0, 1024
	})
	fill := r.kernel("@group(0) @binding(0) var<storage, read_write> data: array<u32>;", "data[id.x] = 7;")
	out := make([]uint32, n)
	batch := r.NewBatch()
	batch.Dispatch(r.kernel("", `debugPrintf("%u", id.x);`), vkcompute.Groups(1))
	batch.Dispatch(fill, vkcompute.Threads(n), vkcompute.Resident("data", resident.Temp[uint32](n)))
	batch.Dispatch(fill, vkcompute.Threads(n), vkcompute.InOut("data", out))
	require.NoError(t, batch.Run(t.Context()))
	require.NoError(t, r.Flush(t.Context()))
	assert.Equal(t, []string{"0", "1"}, r.takeTexts())
	assert.Equal(t, slices.Repeat([]uint32{7}, n), out)
}

// BenchmarkPrinting times a dispatch of 65,536 invocations, of which some print one number.
func BenchmarkPrinting(b *testing.B) {
	const threads = 1 << 16
	device, err := vkcompute.Open(vkcompute.WithLogger(nil), vkcompute.WithPrintFunc(func(vkcompute.PrintLine) {}))
	require.NoError(b, err)
	defer func() { require.NoError(b, device.Close()) }()
	data, err := resident.New[float32](device, threads)
	require.NoError(b, err)
	for _, c := range []struct {
		name, call string
		printing   uint32
	}{{"absent", "", 0}, {"silent", "debugPrintf", 0}, {"1", "debugPrintf", 1}, {"10000", "debugPrintf", 10000}, {"overflowing", "debugPrintf", threads}} {
		if c.call != "" {
			c.call += `("x=%f", data[id.x]);`
		}
		kernel := gputest.Compile(b, device, `@group(0) @binding(0) var<storage, read_write> data: array<f32>; var<immediate> printing: u32;
			@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] += 1; if id.x < printing { `+c.call+` } }`)
		args := []vkcompute.Arg{vkcompute.Resident("data", data), vkcompute.Value("printing", c.printing)}
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, kernel.Run(b.Context(), vkcompute.Threads(threads), args...))
			}
		})
	}
}
