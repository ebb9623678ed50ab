package faults_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// These tests look at the calls made, for rules that lavapipe would let the library break unnoticed.

func recorded(t *testing.T, profile string) (user, *vksim.Recorder) {
	t.Setenv(profileVariable, profile)
	recorder := new(vksim.Recorder)
	return user{t.Context(), gputest.OpenOver(t, []vksim.Layer{recorder})}, recorder
}

func requireBarrier(t *testing.T, call vksim.Call, src, dst vk.PipelineStageFlags, srcAccess, dstAccess vk.AccessFlags) {
	t.Helper()
	require.Equal(t, "CmdPipelineBarrier", call.Name)
	memory := call.Args[4].([]vk.MemoryBarrier)[0]
	assert.Equal(t, src, call.Args[1].(vk.PipelineStageFlags)&src, "source stages")
	assert.Equal(t, dst, call.Args[2].(vk.PipelineStageFlags)&dst, "destination stages")
	assert.Equal(t, srcAccess, memory.SrcAccessMask&srcAccess, "source access")
	assert.Equal(t, dstAccess, memory.DstAccessMask&dstAccess, "destination access")
}

var workCommands = []string{"CmdPipelineBarrier", "CmdDispatch", "CmdDispatchIndirect", "CmdCopyBuffer", "CmdFillBuffer"}

func TestTheLastCommandShowsResultsToTheHost(t *testing.T) {
	u, recorder := recorded(t, "") // whose memory is coherent
	last := func() vksim.Call {
		calls := recorder.Take(workCommands...)
		return calls[len(calls)-1]
	}
	kernel := u.compile(affineSource)
	run := func(place vkcompute.Placement) {
		u.must(kernel.Run(u.ctx, vkcompute.Threads(8), vkcompute.In("src", noise(8)), vkcompute.Out("dst", noise(8)).Place(place)))
	}
	run(vkcompute.InHostMemory)
	requireBarrier(t, last(), vk.PipelineStageComputeShader, vk.PipelineStageHost, vk.AccessShaderWrite, vk.AccessHostRead)
	run(vkcompute.OnDevice)
	requireBarrier(t, last(), vk.PipelineStageTransfer, vk.PipelineStageHost, vk.AccessTransferWrite, vk.AccessHostRead)

	// Here the host reads nothing but the sidecar.
	u.must(u.compile(addSource).Run(u.ctx, vkcompute.Threads(8), addArgs(vkcompute.Resident("data", u.buffer(noise(8))), 1)...))
	requireBarrier(t, last(), 0, vk.PipelineStageHost, 0, vk.AccessHostRead)
}

func TestEachHazardHasItsBarrier(t *testing.T) {
	u, recorder := recorded(t, "separate-memory")
	kernel := u.compile(affineSource)
	a, b, c := u.buffer(noise(8)), u.buffer(noise(8)), u.buffer(noise(8))
	const compute = vk.PipelineStageComputeShader
	for name, test := range map[string]struct {
		src, dst       *resident.Buffer[uint32] // of a dispatch that follows one from a to b
		first, shownTo vk.AccessFlags
	}{
		"read after write":  {b, c, vk.AccessShaderWrite, vk.AccessShaderRead},
		"write after write": {c, b, vk.AccessShaderWrite, vk.AccessShaderWrite},
		"write after read":  {c, a, 0, 0},
	} {
		recorder.Take()
		batch := u.device.NewBatch()
		batch.Dispatch(kernel, vkcompute.Threads(8), vkcompute.Resident("src", a), vkcompute.Resident("dst", b))
		batch.Dispatch(kernel, vkcompute.Threads(8), vkcompute.Resident("src", test.src), vkcompute.Resident("dst", test.dst))
		require.NoError(t, batch.Run(u.ctx))
		calls := recorder.Take(workCommands...)
		require.Len(t, calls, 4, name)
		// The first is against earlier submits.
		requireBarrier(t, calls[0], compute|vk.PipelineStageTransfer, compute, vk.AccessShaderWrite|vk.AccessTransferWrite, vk.AccessShaderRead|vk.AccessShaderWrite)
		requireBarrier(t, calls[2], compute, compute, test.first, test.shownTo)
	}
}

// Windows resets a GPU that it cannot preempt for two seconds, and many GPUs can be preempted only between dispatches.
func TestIterationsStaySeparateDispatches(t *testing.T) {
	u, recorder := recorded(t, "")
	u.must(u.compile(addSource).Run(u.ctx, vkcompute.Threads(8).Times(5), addArgs(vkcompute.InOut("data", noise(8)), 1)...))
	assert.Len(t, recorder.Take("CmdDispatch"), 5)
}

func TestResultsComeThroughCachedMemory(t *testing.T) {
	u, recorder := recorded(t, "separate-memory")
	u.roundTrip(100)
	var properties vk.PhysicalDeviceMemoryProperties
	flags := map[vk.DeviceMemory]vk.MemoryPropertyFlags{}
	mappings := map[vk.DeviceMemory]int{}
	for _, call := range recorder.Take() {
		switch call.Name {
		case "GetPhysicalDeviceMemoryProperties":
			properties = call.Args[1].(vk.PhysicalDeviceMemoryProperties)
		case "AllocateMemory":
			flags[call.Args[2].(vk.DeviceMemory)] = properties.MemoryTypes[call.Args[1].(vk.MemoryAllocateInfo).MemoryTypeIndex].PropertyFlags
		case "MapMemory":
			mappings[call.Args[1].(vk.DeviceMemory)]++
		}
	}
	require.NotEmpty(t, mappings)
	for memory, times := range mappings {
		assert.NotZero(t, flags[memory]&vk.MemoryPropertyHostCached)
		assert.Equal(t, 1, times)
	}
}

func TestFlushComesBeforeTheSubmitAndInvalidationAfterTheFence(t *testing.T) {
	u, recorder := recorded(t, "all")
	u.roundTrip(101)
	var order []string
	for _, call := range recorder.Take("FlushMappedMemoryRanges", "QueueSubmit", "WaitForFences", "GetFenceStatus", "InvalidateMappedMemoryRanges") {
		if strings.Contains(call.Name, "Fence") {
			call.Name = "fence"
		}
		if call.Result == vk.Success {
			order = append(order, call.Name)
		}
		if ranges, ok := call.Args[1].([]vk.MappedMemoryRange); ok {
			assert.Zero(t, (ranges[0].Offset|ranges[0].Size)%256, "whole atoms")
		}
	}
	assert.Equal(t, []string{"FlushMappedMemoryRanges", "QueueSubmit", "fence", "InvalidateMappedMemoryRanges"}, order)
}

// NVIDIA's driver can fill the wrong range otherwise.
func TestLongFillsStartAtSixteenBytes(t *testing.T) {
	u, recorder := recorded(t, "")
	for start := range 5 {
		want := noise(2000)
		buffer := u.buffer(want)
		recorder.Take()
		u.must(resident.Run(u.ctx, resident.Clear(buffer.Slice(start, 1990))))
		fills := recorder.Take("CmdFillBuffer")
		require.NotEmpty(t, fills)
		for _, fill := range fills {
			offset, size := fill.Args[2].(uint64), fill.Args[3].(uint64)
			assert.True(t, size < 4096 || offset%16 == 0, "%d bytes at %d", size, offset)
		}
		clear(want[start:1990])
		assert.Equal(t, want, u.download(buffer))
	}
}

// Some NVIDIA devices give OpArrayLength as 0 from 2 GiB up. The threshold is lowered here, so that no such buffer is needed.
func TestHugeBindingsTakeTheirLengthFromTheHost(t *testing.T) {
	var asksTheDevice []bool // by module
	device := gputest.OpenOver(t, []vksim.Layer{vksim.LayerFunc(func(table *vk.Table) {
		create := table.CreateShaderModule
		table.CreateShaderModule = func(d vk.Device, info *vk.ShaderModuleCreateInfo, out *vk.ShaderModule) vk.Result {
			asksTheDevice = append(asksTheDevice, vksim.HasOpcode(info, spv.OpArrayLength))
			return create(d, info, out)
		}
	})})
	gputest.Tune(device, func(tuning *engine.Tuning) {
		require.LessOrEqual(t, tuning.HostLengthsFrom, uint64(1<<31))
		tuning.HostLengthsFrom = 400
	})
	u := user{t.Context(), device}
	u.roundTrip(99)
	assert.Equal(t, []bool{true}, asksTheDevice)
	u.roundTrip(100)
	assert.Equal(t, []bool{true, false}, asksTheDevice)
}

func TestAFullDescriptorPoolIsFollowedByAnother(t *testing.T) {
	t.Setenv(profileVariable, "no-extensions")
	for _, full := range []vk.Result{vk.ErrorOutOfPoolMemory, vk.ErrorFragmentedPool} {
		var injector vksim.Injector
		u := user{t.Context(), gputest.OpenOver(t, []vksim.Layer{&injector})}
		injector.FailNth(3, full, "AllocateDescriptorSets")
		before := noise(4)
		data := slices.Clone(before)
		// Each step has a uniform of its own, and so a set of its own.
		add, batch := u.compile(addSource), u.device.NewBatch()
		for range 300 {
			batch.Dispatch(add, vkcompute.Threads(4), addArgs(vkcompute.InOut("data", data), 1)...)
		}
		u.must(batch.Run(u.ctx))
		assert.Equal(t, plus(before, 300), data)
		assert.Len(t, injector.Failed(), 1)
	}
}

func TestTimestampsAreMaskedToTheirValidBits(t *testing.T) {
	t.Setenv(profileVariable, "")
	device := gputest.OpenOver(t, []vksim.Layer{vksim.LayerFunc(func(table *vk.Table) {
		families := table.GetPhysicalDeviceQueueFamilyProperties
		table.GetPhysicalDeviceQueueFamilyProperties = func(physical vk.PhysicalDevice) []vk.QueueFamilyProperties {
			all := families(physical)
			for i := range all {
				all[i].TimestampValidBits = 36
			}
			return all
		}
		table.GetQueryPoolResults = func(_ vk.Device, _ vk.QueryPool, _ uint32, out []uint64, _ vk.QueryResultFlags) vk.Result {
			copy(out, []uint64{1<<36 - 400, 600}) // the clock wraps
			return vk.Success
		}
	})})
	batch := device.NewBatch(vkcompute.WithTiming())
	batch.Dispatch(gputest.Compile(t, device, affineSource), vkcompute.Threads(1), affineArgs(noise(1), noise(1))...)
	pending, err := batch.Start(t.Context())
	require.NoError(t, err)
	require.NoError(t, pending.Wait(t.Context()))
	assert.InDelta(t, 1000*device.Adapter().Limits.TimestampPeriod, float64(pending.Timing().Device/time.Nanosecond), 1)
}

// After a loss a fence may still signal, over undefined memory.
func TestASignalledFenceIsNotTrustedAfterALoss(t *testing.T) {
	var device atomic.Pointer[vkcompute.Device]
	device.Store(gputest.OpenOver(t, []vksim.Layer{vksim.LayerFunc(func(table *vk.Table) {
		inner := *table
		lose := func(r vk.Result) vk.Result {
			if r == vk.Success {
				device.Load().MarkLost("another call saw the loss")
			}
			return r
		}
		table.GetFenceStatus = func(d vk.Device, fence vk.Fence) vk.Result { return lose(inner.GetFenceStatus(d, fence)) }
		table.WaitForFences = func(d vk.Device, fences []vk.Fence, all vk.Bool32, nanoseconds uint64) vk.Result {
			return lose(inner.WaitForFences(d, fences, all, nanoseconds))
		}
	})}))
	err := scenario[1].run(t.Context(), device.Load())
	assert.ErrorIs(t, err, vkerr.ErrDeviceLost)
}

// Mesa 22's lavapipe ends loops silently after 65,535 passes.
func TestALongLoopIsNeverCutShortSilently(t *testing.T) {
	device := gputest.Open(t)
	kernel := gputest.Compile(t, device, `
@group(0) @binding(0) var<storage, read_write> data: array<u32, 2>;
@compute @workgroup_size(1)
fn main() {
    var x = 0u;
    for (var i = 0u; i < data[0]; i++) { x = x * 3u + 1u; }
    data[1] = x;
}`)
	for _, passes := range []uint32{60_000, 65_534, 65_535, 65_536, 100_000} {
		var want uint32
		for range passes {
			want = want*3 + 1
		}
		data := []uint32{passes, 0}
		if err := kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("data", data)); err != nil {
			var trap *trapsidecar.Error
			require.ErrorAs(t, err, &trap)
			assert.Regexp(t, "65,?535", err.Error())
			assert.Greater(t, passes, uint32(60_000))
			t.Logf("%d passes: %v", passes, err)
		} else {
			assert.Equal(t, want, data[1], "%d passes", passes)
		}
	}
}
