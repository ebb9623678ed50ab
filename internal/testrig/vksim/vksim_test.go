package vksim

import (
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vk"
)

// A bench is a device with one host buffer and one command buffer, which copies the buffer's word 0 to word 64.
// It runs without the validation layer, because these tests break rules on purpose.
type bench struct {
	*vk.Context
	buffer   *memory.Buffer
	commands [1]vk.CommandBuffer
	fences   [1]vk.Fence
}

func newBench(t *testing.T, layers ...Layer) *bench {
	t.Helper()
	c, err := vk.Open(vk.Config{Loader: Over(vk.Load, layers...)})
	require.NoError(t, err)
	allocator, b := memory.NewAllocator(c), &bench{Context: c}
	b.buffer, err = allocator.NewBuffer(32<<10, memory.Host)
	require.NoError(t, err)
	ok := func(r vk.Result) { require.NoError(t, r.Err()) }
	var pool vk.CommandPool
	ok(c.Table.CreateFence(c.Device, &vk.FenceCreateInfo{SType: vk.StructureTypeFenceCreateInfo}, &b.fences[0]))
	ok(c.Table.CreateCommandPool(c.Device, &vk.CommandPoolCreateInfo{SType: vk.StructureTypeCommandPoolCreateInfo, QueueFamilyIndex: c.QueueFamily}, &pool))
	ok(c.Table.AllocateCommandBuffers(c.Device, &vk.CommandBufferAllocateInfo{SType: vk.StructureTypeCommandBufferAllocateInfo, CommandPool: pool, CommandBufferCount: 1}, b.commands[:]))
	ok(c.Table.BeginCommandBuffer(b.commands[0], &vk.CommandBufferBeginInfo{SType: vk.StructureTypeCommandBufferBeginInfo}))
	c.Table.CmdCopyBuffer(b.commands[0], b.buffer.Handle(), b.buffer.Handle(), []vk.BufferCopy{{DstOffset: 256, Size: 4}})
	c.Table.CmdPipelineBarrier(b.commands[0], vk.PipelineStageTransfer, vk.PipelineStageHost, 0,
		[]vk.MemoryBarrier{{SType: vk.StructureTypeMemoryBarrier, SrcAccessMask: vk.AccessTransferWrite, DstAccessMask: vk.AccessHostRead}}, nil)
	ok(c.Table.EndCommandBuffer(b.commands[0]))
	t.Cleanup(func() {
		c.Table.DestroyFence(c.Device, b.fences[0])
		c.Table.DestroyCommandPool(c.Device, pool)
		allocator.Close()
		c.Close()
	})
	return b
}

func (b *bench) submit() vk.Result {
	if r := b.Table.ResetFences(b.Device, b.fences[:]); r != vk.Success {
		return r
	}
	return b.Table.QueueSubmit(b.Queue, []vk.SubmitInfo{{SType: vk.StructureTypeSubmitInfo, CommandBufferCount: 1, PCommandBuffers: &b.commands[0]}}, b.fences[0])
}

func (b *bench) wait(limit time.Duration) vk.Result {
	return b.Table.WaitForFences(b.Device, b.fences[:], vk.True, uint64(limit))
}

func TestNonCoherentBytesMoveOnlyWhenAsked(t *testing.T) {
	b := newBench(t, Hardware{NonCoherent: true})
	bytes := b.buffer.Bytes()
	for _, want := range []byte{DevicePoison, 7} {
		bytes[0], bytes[256] = 7, 1
		require.Equal(t, vk.Success, b.submit())
		require.Equal(t, vk.Success, b.wait(time.Minute))
		assert.EqualValues(t, 1, bytes[256])
		require.NoError(t, b.buffer.Invalidate(256, 4))
		assert.Equal(t, want, bytes[256])
		require.NoError(t, b.buffer.Flush(0, 4))
	}
	assert.EqualValues(t, HostPoison, bytes[1000])
}

func TestGateHoldsWorkBack(t *testing.T) {
	var gate Gate
	b := newBench(t, &gate)
	gate.Shut()
	require.Equal(t, vk.Success, b.submit())
	assert.Equal(t, 1, gate.Held())
	assert.Equal(t, vk.NotReady, b.Table.GetFenceStatus(b.Device, b.fences[0]))
	assert.Equal(t, vk.Timeout, b.wait(time.Millisecond))
	b.buffer.Bytes()[0] = 9
	go gate.Open()
	assert.Equal(t, vk.Success, b.wait(time.Minute))
	assert.EqualValues(t, 9, b.buffer.Bytes()[256], "the copy ran only after the gate opened")
}

func TestFenceDelayHidesFinishedWork(t *testing.T) {
	b := newBench(t, Hardware{FenceDelay: time.Hour})
	require.Equal(t, vk.Success, b.submit())
	require.Equal(t, vk.Success, b.Table.DeviceWaitIdle(b.Device))
	assert.Equal(t, vk.NotReady, b.Table.GetFenceStatus(b.Device, b.fences[0]))
	assert.Equal(t, vk.Timeout, b.wait(time.Millisecond))
}

func TestInjectorFailsOnceButLossIsSticky(t *testing.T) {
	var injector Injector
	b := newBench(t, &injector)
	injector.FailNth(2, vk.ErrorOutOfHostMemory)
	assert.Equal(t, vk.ErrorOutOfHostMemory, b.submit())
	assert.Equal(t, vk.Success, b.submit())
	injector.FailNth(1, vk.ErrorDeviceLost, "WaitForFences")
	assert.Equal(t, vk.ErrorDeviceLost, b.wait(time.Minute))
	assert.Equal(t, vk.ErrorDeviceLost, b.wait(time.Minute))
	assert.Equal(t, vk.ErrorDeviceLost, b.submit())
	assert.Equal(t, []string{"QueueSubmit", "WaitForFences"}, injector.Failed())
}

func TestCounterFindsLeaksAndDoubleDestruction(t *testing.T) {
	var counter Counter
	t.Run("open", func(t *testing.T) {
		b := newBench(t, &counter)
		assert.ErrorContains(t, counter.Leaks(), "1 Buffer left, 1 CommandPool left, 1 Device left, 1 DeviceMemory left")
		b.Table.DestroyFence(b.Device, b.fences[0])
	})
	assert.Empty(t, counter.Live())
	assert.ErrorContains(t, counter.Leaks(), "destroyed a Fence that did not exist")
	assert.Equal(t, 6, counter.Peak())
}

func TestRecorderCopiesArguments(t *testing.T) {
	var recorder Recorder
	b := newBench(t, &recorder)
	fence := b.fences[0]
	require.Equal(t, vk.Success, b.Table.ResetFences(b.Device, b.fences[:]))
	b.fences[0] = 0
	assert.Equal(t, []Call{{Name: "ResetFences", Args: []any{b.Device, []vk.Fence{fence}}}}, recorder.Take("ResetFences"))
	assert.Empty(t, recorder.Take())
	b.fences[0] = fence
}

func TestBreachesAreReported(t *testing.T) {
	var messages []string
	keepFromDriver := LayerFunc(func(table *vk.Table) {
		table.CmdDispatch = func(vk.CommandBuffer, uint32, uint32, uint32) {}
		table.UpdateDescriptorSets = func(vk.Device, []vk.WriteDescriptorSet) {}
		table.CreateShaderModule = func(vk.Device, *vk.ShaderModuleCreateInfo, *vk.ShaderModule) vk.Result { return vk.Success }
		table.CreatePipelineLayout = func(vk.Device, *vk.PipelineLayoutCreateInfo, *vk.PipelineLayout) vk.Result { return vk.Success }
	})
	hardware := profiles["all"]
	hardware.Report = func(message string) { messages = append(messages, message) }
	b := newBench(t, keepFromDriver, hardware)
	table, d := b.Table, b.Device
	require.Empty(t, messages)
	assert.Equal(t, vk.Features{}, b.Adapter.Features)

	table.CmdDispatch(0, 1, 65536, 1)
	table.CmdWriteTimestamp(0, 0, 0, 0)
	table.UpdateDescriptorSets(d, []vk.WriteDescriptorSet{{DescriptorCount: 1, DescriptorType: vk.DescriptorTypeUniformBuffer,
		PBufferInfo: &vk.DescriptorBufferInfo{Buffer: b.buffer.Handle(), Offset: 64, Range: vk.WholeSize}}})
	code := []uint32{0, 0, 0, 0, 0,
		6<<16 | uint32(spv.OpExecutionMode), 1, spv.ModeLocalSize, 16, 16, 1,
		4<<16 | uint32(spv.OpTypeInt), 2, 32, 0,
		4<<16 | uint32(spv.OpConstant), 2, 3, 5000,
		4<<16 | uint32(spv.OpTypeArray), 4, 2, 3,
		4<<16 | uint32(spv.OpTypePointer), 5, uint32(spv.Workgroup), 4,
		4<<16 | uint32(spv.OpVariable), 5, 6, uint32(spv.Workgroup),
	}
	_ = table.CreateShaderModule(d, &vk.ShaderModuleCreateInfo{CodeSize: uintptr(4 * len(code)), PCode: &code[0]}, new(vk.ShaderModule))
	var layout vk.DescriptorSetLayout
	_ = table.CreateDescriptorSetLayout(d, &vk.DescriptorSetLayoutCreateInfo{SType: vk.StructureTypeDescriptorSetLayoutCreateInfo, BindingCount: 1,
		PBindings: &vk.DescriptorSetLayoutBinding{DescriptorType: vk.DescriptorTypeStorageBuffer, DescriptorCount: 5, StageFlags: vk.ShaderStageCompute}}, &layout)
	_ = table.CreatePipelineLayout(d, &vk.PipelineLayoutCreateInfo{SetLayoutCount: 1, PSetLayouts: &layout,
		PushConstantRangeCount: 1, PPushConstantRanges: &vk.PushConstantRange{Size: 132}}, new(vk.PipelineLayout))
	table.DestroyDescriptorSetLayout(d, layout)
	var deviceLocal vk.DeviceMemory
	_ = table.AllocateMemory(d, &vk.MemoryAllocateInfo{AllocationSize: 1024}, &deviceLocal)
	assert.Equal(t, vk.ErrorMemoryMapFailed, table.MapMemory(d, deviceLocal, 0, vk.WholeSize, 0, new(unsafe.Pointer)))
	_ = table.FlushMappedMemoryRanges(d, []vk.MappedMemoryRange{{Memory: deviceLocal, Offset: 64, Size: 64}})
	table.FreeMemory(d, deviceLocal)

	for _, want := range []string{
		"65536 workgroups", "without timestamps", "32704 bytes in a binding", "offset 64 is not a multiple of 256",
		"256 invocations in a workgroup", "20000 bytes of workgroup memory", "5 storage buffers", "132 bytes of push constants",
		"not host-visible", "not whole atoms",
	} {
		assert.Contains(t, strings.Join(messages, "\n"), want)
	}
}

func TestProfilesReportThroughTheValidationListener(t *testing.T) {
	_, err := Profile("nonesuch")
	assert.ErrorContains(t, err, "minimum-limits")

	loader, err := Profile("no-timestamps")
	require.NoError(t, err)
	var heard string
	c, err := vk.Open(vk.Config{Loader: loader, Validate: func(message string) { heard = message }})
	require.NoError(t, err)
	defer c.Close()
	c.Table.CmdWriteTimestamp(0, 0, 0, 0)
	assert.Contains(t, heard, "simulated device: a timestamp")
}
