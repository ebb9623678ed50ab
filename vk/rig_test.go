package vk_test

import (
	"encoding/binary"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vk"
)

// storeConstant is SPIR-V for a kernel that stores its push constant in the first word of its one buffer.
var storeConstant = []uint32{
	0x07230203, 0x00010300, 0, 17, 0,
	2<<16 | 17, 1, // Capability Shader
	3<<16 | 14, 0, 1, // MemoryModel Logical GLSL450
	5<<16 | 15, 5, 1, 0x6e69616d, 0, // EntryPoint GLCompute %1 "main"
	6<<16 | 16, 1, 17, 1, 1, 1, // ExecutionMode LocalSize 1 1 1
	3<<16 | 71, 5, 2, // Decorate %5 Block
	5<<16 | 72, 5, 0, 35, 0, // MemberDecorate %5 0 Offset 0
	4<<16 | 71, 10, 34, 0, // Decorate %10 DescriptorSet 0
	4<<16 | 71, 10, 33, 0, // Decorate %10 Binding 0
	2<<16 | 19, 2, // %2 = void
	3<<16 | 33, 3, 2, // %3 = fn()
	4<<16 | 21, 4, 32, 0, // %4 = u32
	3<<16 | 30, 5, 4, // %5 = struct { u32 }
	4<<16 | 32, 6, 12, 5, // %6 = storage pointer to %5
	4<<16 | 32, 7, 9, 5, // %7 = push constant pointer to %5
	4<<16 | 59, 6, 10, 12, // %10 = the buffer
	4<<16 | 59, 7, 11, 9, // %11 = the push constants
	5<<16 | 54, 2, 1, 0, 3, // Function %1
	2<<16 | 248, 13, // Label
	4<<16 | 61, 5, 14, 11, // %14 = Load %11
	3<<16 | 62, 10, 14, // Store %10 %14
	1<<16 | 253, // Return
	1<<16 | 56,  // FunctionEnd
}

// A rig makes every call of a hot path, from structs that live as long as it does.
type rig struct {
	tb     testing.TB
	c      *vk.Context
	buffer *memory.Buffer

	setLayout vk.DescriptorSetLayout
	layout    vk.PipelineLayout
	pipeline  [1]vk.Pipeline
	cache     vk.PipelineCache
	setPool   vk.DescriptorPool
	pool      vk.CommandPool
	queries   vk.QueryPool

	sets     [1]vk.DescriptorSet
	setInfo  vk.DescriptorSetAllocateInfo
	writes   [1]vk.WriteDescriptorSet
	commands [1]vk.CommandBuffer
	begin    vk.CommandBufferBeginInfo
	barrier  [1]vk.MemoryBarrier
	regions  [1]vk.BufferCopy
	constant [4]byte
	submit   [1]vk.SubmitInfo
	fences   [1]vk.Fence
	ticks    [2]uint64
}

// Offsets in the rig's buffer.
const (
	storedAt   = 0
	copiedAt   = 4
	indirectAt = 256
)

func (r *rig) ok(result vk.Result) {
	if result != vk.Success {
		r.tb.Fatal(result)
	}
}

func newRig(tb testing.TB, c *vk.Context) *rig {
	r := &rig{tb: tb, c: c}
	t, d := c.Table, c.Device
	allocator := memory.NewAllocator(c)
	tb.Cleanup(allocator.Close)
	var err error
	r.buffer, err = allocator.NewBuffer(512, memory.Host)
	require.NoError(tb, err)
	r.createPipeline()

	r.ok(t.CreateDescriptorPool(d, &vk.DescriptorPoolCreateInfo{SType: vk.StructureTypeDescriptorPoolCreateInfo, MaxSets: 1,
		PoolSizeCount: 1, PPoolSizes: &vk.DescriptorPoolSize{Type: vk.DescriptorTypeStorageBuffer, DescriptorCount: 1}}, &r.setPool))
	r.ok(t.CreateCommandPool(d, &vk.CommandPoolCreateInfo{SType: vk.StructureTypeCommandPoolCreateInfo,
		QueueFamilyIndex: c.QueueFamily}, &r.pool))
	r.ok(t.AllocateCommandBuffers(d, &vk.CommandBufferAllocateInfo{SType: vk.StructureTypeCommandBufferAllocateInfo,
		CommandPool: r.pool, CommandBufferCount: 1}, r.commands[:]))
	r.ok(t.CreateQueryPool(d, &vk.QueryPoolCreateInfo{SType: vk.StructureTypeQueryPoolCreateInfo, QueryType: vk.QueryTypeTimestamp, QueryCount: 2}, &r.queries))
	r.ok(t.CreateFence(d, &vk.FenceCreateInfo{SType: vk.StructureTypeFenceCreateInfo}, &r.fences[0]))
	tb.Cleanup(func() {
		r.ok(t.DeviceWaitIdle(d))
		t.DestroyFence(d, r.fences[0])
		t.DestroyQueryPool(d, r.queries)
		t.DestroyCommandPool(d, r.pool)
		t.DestroyDescriptorPool(d, r.setPool)
	})

	r.setInfo = vk.DescriptorSetAllocateInfo{SType: vk.StructureTypeDescriptorSetAllocateInfo, DescriptorPool: r.setPool, DescriptorSetCount: 1, PSetLayouts: &r.setLayout}
	r.writes[0] = vk.WriteDescriptorSet{SType: vk.StructureTypeWriteDescriptorSet, DescriptorCount: 1, DescriptorType: vk.DescriptorTypeStorageBuffer,
		PBufferInfo: &vk.DescriptorBufferInfo{Buffer: r.buffer.Handle(), Range: 4}}
	r.begin.SType = vk.StructureTypeCommandBufferBeginInfo
	r.barrier[0] = vk.MemoryBarrier{SType: vk.StructureTypeMemoryBarrier, SrcAccessMask: vk.AccessMemoryWrite, DstAccessMask: vk.AccessMemoryRead | vk.AccessMemoryWrite}
	r.regions[0] = vk.BufferCopy{SrcOffset: storedAt, DstOffset: copiedAt, Size: 4}
	r.submit[0] = vk.SubmitInfo{SType: vk.StructureTypeSubmitInfo, CommandBufferCount: 1, PCommandBuffers: &r.commands[0]}
	return r
}

func (r *rig) createPipeline() {
	t, d := r.c.Table, r.c.Device
	var module vk.ShaderModule
	r.ok(t.CreateShaderModule(d, &vk.ShaderModuleCreateInfo{SType: vk.StructureTypeShaderModuleCreateInfo,
		CodeSize: uintptr(4 * len(storeConstant)), PCode: &storeConstant[0]}, &module))
	defer t.DestroyShaderModule(d, module)
	r.ok(t.CreatePipelineCache(d, &vk.PipelineCacheCreateInfo{SType: vk.StructureTypePipelineCacheCreateInfo}, &r.cache))
	r.tb.Cleanup(func() { t.DestroyPipelineCache(d, r.cache) })
	info := vk.DescriptorSetLayoutCreateInfo{SType: vk.StructureTypeDescriptorSetLayoutCreateInfo, BindingCount: 1,
		PBindings: &vk.DescriptorSetLayoutBinding{DescriptorType: vk.DescriptorTypeStorageBuffer, DescriptorCount: 1, StageFlags: vk.ShaderStageCompute}}
	r.ok(t.CreateDescriptorSetLayout(d, &info, &r.setLayout))
	r.ok(t.CreatePipelineLayout(d, &vk.PipelineLayoutCreateInfo{SType: vk.StructureTypePipelineLayoutCreateInfo, SetLayoutCount: 1, PSetLayouts: &r.setLayout,
		PushConstantRangeCount: 1, PPushConstantRanges: &vk.PushConstantRange{StageFlags: vk.ShaderStageCompute, Size: 4}}, &r.layout))
	r.ok(t.CreateComputePipelines(d, r.cache, []vk.ComputePipelineCreateInfo{{SType: vk.StructureTypeComputePipelineCreateInfo, Layout: r.layout,
		Stage: vk.PipelineShaderStageCreateInfo{SType: vk.StructureTypePipelineShaderStageCreateInfo, Stage: vk.ShaderStageCompute, Module: module, PName: unsafe.StringData("main\x00")},
	}}, r.pipeline[:]))
	r.tb.Cleanup(func() {
		t.DestroyPipeline(d, r.pipeline[0])
		t.DestroyPipelineLayout(d, r.layout)
		t.DestroyDescriptorSetLayout(d, r.setLayout)
	})
}

// record stores value and copies it, then stores value+1 by an indirect dispatch.
func (r *rig) record(value uint32) {
	t, d, commands, buffer := r.c.Table, r.c.Device, r.commands[0], r.buffer.Handle()
	barrier := func() {
		t.CmdPipelineBarrier(commands, vk.PipelineStageAllCommands, vk.PipelineStageAllCommands|vk.PipelineStageHost, 0, r.barrier[:], nil)
	}
	bind := func(value uint32) {
		t.CmdBindPipeline(commands, vk.PipelineBindPointCompute, r.pipeline[0])
		binary.LittleEndian.PutUint32(r.constant[:], value)
		t.CmdPushConstants(commands, r.layout, vk.ShaderStageCompute, 0, r.constant[:])
		t.CmdBindDescriptorSets(commands, vk.PipelineBindPointCompute, r.layout, 0, r.sets[:])
	}
	stamp := func(query uint32) {
		if r.c.Adapter.Features.Timestamps {
			t.CmdWriteTimestamp(commands, vk.PipelineStageBottomOfPipe, r.queries, query)
		}
	}
	r.ok(t.ResetCommandPool(d, r.pool, 0))
	r.ok(t.ResetDescriptorPool(d, r.setPool, 0))
	r.ok(t.AllocateDescriptorSets(d, &r.setInfo, r.sets[:]))
	r.writes[0].DstSet = r.sets[0]
	t.UpdateDescriptorSets(d, r.writes[:])
	r.ok(t.BeginCommandBuffer(commands, &r.begin))
	t.CmdResetQueryPool(commands, r.queries, 0, 2)
	stamp(0)
	bind(value)
	t.CmdDispatch(commands, 1, 1, 1)
	barrier()
	t.CmdCopyBuffer(commands, buffer, buffer, r.regions[:])
	t.CmdFillBuffer(commands, buffer, indirectAt, 12, 1)
	barrier()
	bind(value + 1)
	t.CmdDispatchIndirect(commands, buffer, indirectAt)
	barrier()
	stamp(1)
	r.ok(t.EndCommandBuffer(commands))
}

var queueLock sync.Mutex

func (r *rig) roundTrip() {
	t, d := r.c.Table, r.c.Device
	value := binary.LittleEndian.Uint32(r.constant[:]) + 7
	r.record(value)
	r.ok(t.ResetFences(d, r.fences[:]))
	if status := t.GetFenceStatus(d, r.fences[0]); status != vk.NotReady {
		r.tb.Fatalf("a fence that was reset says %v", status)
	}
	queueLock.Lock()
	submitted := t.QueueSubmit(r.c.Queue, r.submit[:], r.fences[0])
	queueLock.Unlock()
	r.ok(submitted)
	r.ok(t.WaitForFences(d, r.fences[:], vk.True, 1<<64-1))
	if r.c.Adapter.Features.Timestamps {
		r.ok(t.GetQueryPoolResults(d, r.queries, 0, r.ticks[:], vk.QueryResultWait))
		if r.ticks[1] <= r.ticks[0] {
			r.tb.Fatalf("the timestamps are %d and %d", r.ticks[0], r.ticks[1])
		}
	}
	if err := r.buffer.Invalidate(0, 8); err != nil {
		r.tb.Fatal(err)
	}
	bytes := r.buffer.Bytes()
	if copied, stored := binary.LittleEndian.Uint32(bytes[copiedAt:]), binary.LittleEndian.Uint32(bytes[storedAt:]); copied != value || stored != value+1 {
		r.tb.Fatalf("got %d and %d, want %d and %d", copied, stored, value, value+1)
	}
}
