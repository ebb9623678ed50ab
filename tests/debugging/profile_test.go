package debugging_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestProfileGivesEachStepItsOwnTransfers(t *testing.T) {
	r := newProfileRig(t)
	gputest.Tune(r.device, func(tuning *engine.Tuning) { tuning.UnifiedMemory, tuning.StreamAbove = false, 1<<10 })
	halve := gputest.Compile(t, r.device, labelledSource)
	kept, err := resident.From(t.Context(), r.device, []uint32{8})
	require.NoError(t, err)
	small, streamed, read := []uint32{2}, slices.Repeat([]uint32{6}, 1000), []uint32{0}
	batch := r.device.NewBatch(vkc.WithRollBack())
	batch.Dispatch(halve, vkc.Groups(1), vkc.InOut("data", small).Place(vkc.OnDevice))
	batch.Dispatch(halve, vkc.Groups(1), vkc.InOut("data", streamed))
	batch.Dispatch(halve, vkc.Groups(1), vkc.Resident("data", kept).Zeroed())
	batch.Transfer(resident.Read(kept, 0, read))
	profile := r.profile(func() { require.NoError(t, batch.Run(t.Context())) })
	assert.Equal(t, []uint32{1, 3, 6, 0}, []uint32{small[0], streamed[0], streamed[999], read[0]})

	kinds := map[int][]vkc.StepKind{}
	for _, call := range profile.Calls {
		for _, step := range call.Steps {
			kinds[step.Step] = append(kinds[step.Step], step.Kind)
			assert.Equal(t, step.Kind == vkc.StepDispatch, step.Stats != nil)
		}
	}
	assert.Subset(t, kinds[0], []vkc.StepKind{vkc.StepUpload, vkc.StepDispatch, vkc.StepDownload})
	assert.Equal(t, []vkc.StepKind{vkc.StepUpload, vkc.StepDispatch, vkc.StepDownload}, kinds[1])
	assert.Equal(t, []vkc.StepKind{vkc.StepSetUp, vkc.StepDispatch}, kinds[2])
	assert.Equal(t, []vkc.StepKind{vkc.StepDownload}, kinds[3])
	assert.Equal(t, []vkc.StepKind{vkc.StepRollBack}, kinds[4])
}

func TestProfileKeepsKernelsOfOneNameApart(t *testing.T) {
	r := newProfileRig(t)
	other := gputest.Compile(t, r.device, strings.Replace(churnSource, "h * h", "h * 3", 1), vkc.WithFile("churn.wgsl"))
	profile := r.profile(func() {
		for _, kernel := range []*vkc.Kernel{r.churn, other, r.churn} {
			require.NoError(t, kernel.Run(t.Context(), vkc.Groups(1), r.args(1)...))
		}
	})
	var runs []int
	for _, call := range profile.Calls {
		runs = append(runs, stepsOfKind(call, "dispatch")[0].Runs)
		assert.Len(t, stepsOfKind(call, "clear"), 1)
	}
	assert.ElementsMatch(t, []int{2, 1}, runs)
}

func TestProfileGroupsReadyMadeCallsAndModules(t *testing.T) {
	r := newProfileRig(t)
	file, err := materializer.Pack(materializer.Manifest{
		Values:  []materializer.ValueSpec{{Name: "data", Kind: "retained"}},
		Modules: []materializer.ModuleSpec{{File: "a.wgsl", Source: labelledSource, Groups: []uint32{1}}, {File: "b.wgsl", Source: labelledSource, Groups: []uint32{1}}},
	})
	require.NoError(t, err)
	instance, err := materializer.Load(r.device, file)
	require.NoError(t, err)
	bindings := instance.NewBindings()
	bindings.Set("data", materializer.Host([]uint32{2}))

	var trap *trapsidecar.Error
	profile := r.profile(func() {
		sum, err := shaders.Reduce(t.Context(), r.device, shaders.Sum, slices.Repeat([]uint32{1}, 100_000))
		require.NoError(t, err)
		assert.EqualValues(t, 100_000, sum)
		_, err = instance.Run(t.Context(), bindings)
		require.ErrorAs(t, err, &trap)
	})
	assert.Equal(t, 1, trap.Step)
	assert.Equal(t, vkerr.Origin{Call: 1, Label: "b.wgsl", Kernel: "halve", File: "b.wgsl"}, trap.Origin)
	dispatches := map[vkerr.Origin]int{}
	for _, call := range profile.Calls {
		if steps := stepsOfKind(call, "dispatch"); steps != nil {
			dispatches[call.Origin] = len(steps)
		}
	}
	assert.Equal(t, map[vkerr.Origin]int{{CallName: "shaders.Reduce"}: 2, {Label: "a.wgsl"}: 1, {Call: 1, Label: "b.wgsl"}: 1}, dispatches)
	assert.Regexp(t, `1 +0  shaders.Reduce\n(.*\n)*.* 2 +reduce in `, profile.String())
}

func TestProfileLeavesOutWhatASoftwareDriverCompilesInAFirstDispatch(t *testing.T) {
	const compileTicks = 1000 * ticksPerGroup
	clock := &workClock{firstDispatch: compileTicks}
	r := newProfileRig(t, clock)
	if r.needsClock(); r.device.Adapter().Type != vk.PhysicalDeviceTypeCPU {
		t.Skip("the device is not a software device")
	}
	data, batch := []uint32{8}, r.device.NewBatch()
	r.addQuick(batch, 2)
	batch.Dispatch(gputest.Compile(t, r.device, labelledSource), vkc.Groups(1), vkc.InOut("data", data))
	profile := r.profile(func() { require.NoError(t, batch.Run(t.Context())) })
	assert.EqualValues(t, 4, data[0], "the kernel runs once")
	require.Len(t, profile.Calls, 3)
	period := float64(r.device.Adapter().Limits.TimestampPeriod)
	for _, call := range profile.Calls {
		assert.InEpsilon(t, ticksPerGroup*period, float64(call.Time), 0.1)
		assert.Equal(t, 1, stepsOfKind(call, "dispatch")[0].Dispatches)
	}
	warmUps := slices.DeleteFunc(traceOf(t, profile), func(e traceEvent) bool { return e.Name != "warm-up" })
	require.Len(t, warmUps, 2)
	assert.InEpsilon(t, compileTicks*period/1000, warmUps[0].Dur, 0.01)
	assert.Zero(t, clock.overlaps)
}

func TestProfileLeavesTheTimeOfATimedBatchAsItWas(t *testing.T) {
	r := newProfileRig(t, new(workClock))
	r.needsClock()
	deviceTime := func(options ...vkc.BatchOption) (time.Duration, bool) {
		batch, other := r.device.NewBatch(options...), resident.Temp[uint32](1000)
		r.addQuick(batch, 2)
		batch.Transfer(resident.Copy(resident.Temp[uint32](1000), other))
		r.addQuick(batch, 70) // more than fit the queries of a timed batch
		pending, err := batch.Start(t.Context())
		require.NoError(t, err)
		require.NoError(t, pending.Wait(t.Context()))
		return pending.Timing().Device, pending.Timing().HasDevice
	}
	plain, _ := deviceTime(vkc.WithTiming())
	require.Positive(t, plain)
	r.profile(func() {
		profiled, _ := deviceTime(vkc.WithTiming())
		assert.InEpsilon(t, plain, profiled, 0.001)
		_, has := deviceTime()
		assert.False(t, has)
	})
}

func TestProfileCountsEveryGoroutineAndDrawsThemApart(t *testing.T) {
	uncalibrated := vksim.LayerFunc(func(table *vk.Table) {
		table.GetCalibratedTimestampsEXT = func(vk.Device) (uint64, vk.Result) { return 0, vk.ErrorExtensionNotPresent }
	})
	for name, layers := range map[string][]vksim.Layer{"as the device is": nil, "uncalibrated": {uncalibrated}} {
		t.Run(name, func(t *testing.T) {
			const goroutines, runs = 4, 8
			r := newProfileRig(t, layers...)
			profile := r.profile(func() {
				var all sync.WaitGroup
				for range goroutines {
					all.Go(func() {
						for range runs {
							assert.NoError(t, r.churn.Run(t.Context(), vkc.Groups(1), r.args(1)...))
						}
					})
				}
				all.Wait()
			})
			require.NoError(t, r.churn.Run(t.Context(), vkc.Groups(1), r.args(1)...)) // too late to count
			require.Len(t, profile.Calls, 1)
			assert.Equal(t, goroutines*runs, stepsOfKind(profile.Calls[0], "dispatch")[0].Runs)

			r.needsClock()
			const rounding = 0.0005
			ends, submitted, kernels := map[int]float64{}, map[int]float64{}, 0
			for _, e := range traceOf(t, profile) {
				if e.Name == "thread_name" && e.Pid == 2 {
					t.Log("the device's track is:", e.Args.Name)
					assert.True(t, layers == nil || e.Args.Name == "device, start times estimated")
				}
				if e.Ph != "X" {
					continue
				}
				assert.GreaterOrEqual(t, e.TS+rounding, ends[e.Tid], "%s overlaps the slice before it", e.Name)
				if ends[e.Tid] = e.TS + e.Dur; e.Name == "submit" {
					submitted[e.Args.Job] = e.TS
				} else if e.Name == "churn" {
					kernels++
					require.Contains(t, submitted, e.Args.Job)
					assert.GreaterOrEqual(t, e.TS, submitted[e.Args.Job])
				}
			}
			assert.Equal(t, goroutines*runs, kernels)
		})
	}
}

func TestProfileOfADeviceWithoutTimestampsSaysSo(t *testing.T) {
	r := newProfileRig(t, vksim.LayerFunc(func(table *vk.Table) {
		inner := table.GetPhysicalDeviceQueueFamilyProperties
		table.GetPhysicalDeviceQueueFamilyProperties = func(physical vk.PhysicalDevice) []vk.QueueFamilyProperties {
			families := inner(physical)
			for i := range families {
				families[i].TimestampValidBits = 0
			}
			return families
		}
	}))
	profile := r.profile(func() { require.NoError(t, r.churn.Run(t.Context(), vkc.Groups(1).Times(3), r.args(1)...)) })
	assert.False(t, profile.HasDeviceTime)
	assert.Equal(t, 3, stepsOfKind(profile.Calls[0], "dispatch")[0].Dispatches)
	assert.Contains(t, profile.String(), "has no timestamps")
	assert.NotContains(t, profile.String(), " ms")
	names := fmt.Sprint(traceOf(t, profile))
	assert.Contains(t, names, "no timestamps")
	assert.Contains(t, names, "submit")
	assert.NotContains(t, names, "churn")
}

func TestProfileReportsABrokenClockAndLetsTheWorkSucceed(t *testing.T) {
	r := newProfileRig(t, vksim.LayerFunc(func(table *vk.Table) {
		table.GetQueryPoolResults = func(_ vk.Device, _ vk.QueryPool, _ uint32, out []uint64, _ vk.QueryResultFlags) vk.Result {
			for i := range out {
				out[i] = uint64(1000 - i)
			}
			return vk.Success
		}
	}))
	r.needsClock()
	require.NoError(t, r.device.StartProfile())
	require.NoError(t, r.churn.Run(t.Context(), vkc.Groups(1), r.args(1)...))
	_, err := r.device.StopProfile(t.Context())
	assert.ErrorContains(t, err, "ended before it began")
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestProfileRefusesMisuseAndOutlastsALostDevice(t *testing.T) {
	r := newProfileRig(t)
	_, err := r.device.StopProfile(t.Context())
	assert.ErrorContains(t, err, "Fix: call StartProfile first")
	require.NoError(t, r.device.StartProfile())
	assert.ErrorContains(t, r.device.StartProfile(), "Fix: call StopProfile first")
	require.NoError(t, r.churn.Run(t.Context(), vkc.Groups(1), r.args(1)...))
	r.device.MarkLost("for the test")
	profile, err := r.device.StopProfile(t.Context())
	assert.ErrorIs(t, err, vkerr.ErrDeviceLost)
	assert.Contains(t, profile.String(), "churn in churn.wgsl")

	assert.ErrorIs(t, profile.WriteTrace(brokenWriter{}), io.ErrClosedPipe)
	_, nilKernel := (*vkc.Kernel)(nil).Stats(t.Context())
	_, nilDevice := (*vkc.Device)(nil).StopProfile(t.Context())
	for _, err := range []error{profile.WriteTrace(nil), new(vkc.Profile).WriteTrace(io.Discard), (*vkc.Device)(nil).StartProfile(), nilKernel, nilDevice} {
		_, refused := errors.AsType[*vkerr.ArgumentError](err)
		assert.True(t, refused, err)
	}
}

func TestProfileOptionWritesOneTraceOfAllGenerations(t *testing.T) {
	var file bytes.Buffer
	device := gputest.Open(t, vkc.WithTrace(&file))
	for range 2 {
		require.NoError(t, gputest.Compile(t, device, churnSource).Run(t.Context(), vkc.Groups(1), profileRig{}.args(1)...))
		device.MarkLost("for the test")
		require.NoError(t, device.Recover())
	}
	assert.Zero(t, file.Len())
	require.NoError(t, errors.Join(device.Close(), device.Close()))
	counts := map[string]int{}
	for _, e := range parseTrace(t, file.Bytes()) {
		counts[e.Name]++
	}
	assert.Equal(t, 2, counts["compile"])
	assert.Equal(t, device.Adapter().Features.Timestamps, counts["churn"] == 2)
}

func TestProfileWithinATraceTakesNothingFromIt(t *testing.T) {
	var file bytes.Buffer
	r := profileRig{T: t, device: gputest.Open(t, vkc.WithTrace(&file))}
	r.needsClock()
	r.churn = gputest.Compile(t, r.device, churnSource)
	run := func() { require.NoError(t, r.churn.Run(t.Context(), vkc.Groups(1), r.args(1)...)) }
	run()
	_, err := r.device.StopProfile(t.Context())
	assert.ErrorContains(t, err, "not being profiled")
	assert.Equal(t, 1, stepsOfKind(r.profile(run).Calls[0], "dispatch")[0].Runs)
	run()
	require.NoError(t, r.device.Close())
	counts := map[string]int{}
	for _, e := range parseTrace(t, file.Bytes()) {
		counts[e.Name]++
	}
	assert.Equal(t, []int{3, 3}, []int{counts["churn"], counts["plan"]})
}

// It runs nothing, so it also suits the drivers that only compile.
func TestProfileStatsOfAKernel(t *testing.T) {
	const source = `
override LIVE: u32;
@group(0) @binding(0) var<storage, read_write> data: array<f32>;
var<workgroup> tile: array<f32, 1024>;
@compute @workgroup_size(128) fn main(@builtin(local_invocation_index) i: u32) {
	var own: array<f32, 2048>;
	for (var k = 0u; k < LIVE; k++) { own[k] = data[i + k]; }
	tile[u32(data[i]) % 1024u] = select(data[i], own[u32(data[i + 1u]) % 2048u], LIVE > 0u);
	workgroupBarrier();
	data[i] = tile[u32(data[i + 2u]) % 1024u];
}`
	device := gputest.Open(t)
	statsOf := func(live float64) vkc.KernelStats {
		stats, err := gputest.Compile(t, device, source, vkc.WithConstant("LIVE", live)).Stats(t.Context())
		require.NoError(t, err)
		t.Logf("%+v", stats)
		assert.GreaterOrEqual(t, stats.WorkgroupBytes, 4096)
		assert.Less(t, stats.WorkgroupBytes, 8192)
		return stats
	}
	light := statsOf(0)
	if len(light.Driver) == 0 {
		assert.Equal(t, vkc.KernelStats{Registers: -1, Spills: -1, ScratchBytes: -1, WorkgroupBytes: 4096, Driver: light.Driver}, light)
		t.Skip("the driver reports no statistics")
	}
	assert.Less(t, light.Registers, 256+1)
	assert.NotZero(t, light.Registers)
	assert.Greater(t, statsOf(2048).ScratchBytes, light.ScratchBytes)
}

// BenchmarkProfile replays 44 small steps that depend on each other, or that could overlap.
func BenchmarkProfile(b *testing.B) {
	device, err := vkc.Open(vkc.WithLogger(nil), vkc.WithCacheDir(""))
	require.NoError(b, err)
	defer func() { require.NoError(b, device.Close()) }()
	churn := gputest.Compile(b, device, churnSource)
	for _, steps := range []string{"dependent", "independent"} {
		batch, rounds, sinks := device.NewBatch(), resident.Temp[uint32](1), resident.Temp[uint32](44*64)
		for i := range 44 {
			if steps == "dependent" {
				i = 0
			}
			batch.Dispatch(churn, vkc.Groups(1), vkc.Resident("rounds", rounds), vkc.Resident("sink", sinks.Slice(64*i, 64*i+64)))
		}
		recording, err := batch.Record()
		require.NoError(b, err)
		require.NoError(b, recording.Run(b.Context()))
		for _, state := range []string{"off", "on"} {
			b.Run(steps+"/"+state, func(b *testing.B) {
				if b.ReportAllocs(); state == "on" {
					require.NoError(b, device.StartProfile())
					defer func() { _, _ = device.StopProfile(b.Context()) }()
				}
				for b.Loop() {
					require.NoError(b, recording.Run(b.Context()))
				}
			})
		}
	}
}
