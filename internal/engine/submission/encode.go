package submission

import (
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/hazard"
	"github.com/vkcompute/vkcompute/vk"
)

// NVIDIA's driver can fill the wrong range when a fill of at least quirkFillBytes starts off this alignment.
const (
	quirkFillBytes     = 4096
	quirkFillAlignment = 16
)

// stageScopes says what each stage is to Vulkan. The access masks are exact, since MEMORY_READ and MEMORY_WRITE
// double the cost of a barrier on NVIDIA.
var stageScopes = [hazard.StageCount]struct {
	stage         vk.PipelineStageFlags
	reads, writes vk.AccessFlags
}{
	hazard.Transfer: {vk.PipelineStageTransfer, vk.AccessTransferRead, vk.AccessTransferWrite},
	hazard.Compute:  {vk.PipelineStageComputeShader, vk.AccessShaderRead, vk.AccessShaderWrite},
	hazard.Uniform:  {vk.PipelineStageComputeShader, vk.AccessUniformRead, 0},
	hazard.Indirect: {vk.PipelineStageDrawIndirect, vk.AccessIndirectCommandRead, 0},
	hazard.Host:     {vk.PipelineStageHost, vk.AccessHostRead, 0},
}

const deviceStages hazard.Stages = 1<<hazard.Host - 1

// encoder is a command buffer, with a pool of its own so that it needs no lock. It holds the structs that the calls
// point at, which would otherwise be allocated for each call.
type encoder struct {
	pool   vk.CommandPool
	buffer vk.CommandBuffer

	table *vk.Table
	job   *Job
	bound *programs.Program
	// hostAwaits holds the stages whose writes the host is to see. Their barrier comes last.
	hostAwaits hazard.Stages

	beginInfo vk.CommandBufferBeginInfo
	barrier   [1]vk.MemoryBarrier
	copies    []vk.BufferCopy
	images    *imageCommands
}

// encode replaces the buffer's commands with those of the jobs, whose frames have their descriptor sets.
func (e *encoder) encode(dev *device.Device, jobs ...*Job) error {
	if err := e.reset(dev); err != nil {
		return err
	}
	e.table, e.hostAwaits, e.beginInfo.SType = dev.Table, 0, vk.StructureTypeCommandBufferBeginInfo
	if err := dev.Check("vkBeginCommandBuffer", e.table.BeginCommandBuffer(e.buffer, &e.beginInfo)); err != nil {
		return err
	}
	for _, j := range jobs {
		e.job = j
		e.encodeJob()
	}
	e.job, e.bound = nil, nil
	if e.hostAwaits != 0 {
		e.encodeBarrier(e.hostAwaits, hazard.Host.Set())
	}
	return dev.Check("vkEndCommandBuffer", e.table.EndCommandBuffer(e.buffer))
}

// reset empties the buffer, or makes it.
func (e *encoder) reset(dev *device.Device) error {
	if e.buffer != 0 {
		return dev.Check("vkResetCommandPool", dev.Table.ResetCommandPool(dev.Vulkan.Device, e.pool, 0))
	}
	if e.pool == 0 {
		var pool vk.CommandPool
		info := vk.CommandPoolCreateInfo{SType: vk.StructureTypeCommandPoolCreateInfo, QueueFamilyIndex: dev.Vulkan.QueueFamily}
		if err := dev.Check("vkCreateCommandPool", dev.Table.CreateCommandPool(dev.Vulkan.Device, &info, &pool)); err != nil {
			return err
		}
		e.pool = pool
	}
	buffers := make([]vk.CommandBuffer, 1)
	info := vk.CommandBufferAllocateInfo{SType: vk.StructureTypeCommandBufferAllocateInfo, CommandPool: e.pool, CommandBufferCount: 1}
	if err := dev.Check("vkAllocateCommandBuffers", dev.Table.AllocateCommandBuffers(dev.Vulkan.Device, &info, buffers)); err != nil {
		return err
	}
	e.buffer = buffers[0]
	return nil
}

func (e *encoder) destroy(dev *device.Device) {
	if e.pool != 0 {
		dev.Table.DestroyCommandPool(dev.Vulkan.Device, e.pool)
	}
}

func (e *encoder) encodeJob() {
	j := e.job
	if j.plan.Timestamps > 0 {
		e.table.CmdResetQueryPool(e.buffer, j.frame.queries, 0, j.plan.Timestamps)
	}
	if j.follows {
		e.encodeBarrier(deviceStages, deviceStages)
	}
	e.hostAwaits |= j.plan.HostAwaits
	query, sets := uint32(0), j.frame.descriptors.sets
	for commands := j.plan.Commands; len(commands) > 0; commands = commands[1:] {
		switch c := &commands[0]; c.Kind {
		case plan.CommandBarrier:
			e.encodeBarrier(c.WaitFor, c.Before.Set())
		case plan.CommandCopy:
			commands = commands[e.encodeCopies(commands)-1:]
		case plan.CommandFill:
			e.encodeFill(c.To)
		case plan.CommandStartImage, plan.CommandCopyTexels, plan.CommandClearTexels:
			commands = commands[e.encodeImageCommands(commands)-1:]
		case plan.CommandTimestamp:
			if c.Isolates {
				e.encodeBarrier(deviceStages, deviceStages)
			}
			e.table.CmdWriteTimestamp(e.buffer, vk.PipelineStageBottomOfPipe, j.frame.queries, query)
			query++
		case plan.CommandDispatch, plan.CommandDispatchIndirect:
			e.encodeDispatch(c, &sets[0])
			sets = sets[1:]
		}
	}
}

func (e *encoder) handle(at plan.Region) vk.Buffer { return e.job.memory[at.Space].Handle() }

func (e *encoder) encodeBarrier(from, to hazard.Stages) {
	var source, destination vk.PipelineStageFlags
	e.barrier[0] = vk.MemoryBarrier{SType: vk.StructureTypeMemoryBarrier}
	for stage := range hazard.StageCount {
		scope := &stageScopes[stage]
		if from.Has(stage) {
			source |= scope.stage
			e.barrier[0].SrcAccessMask |= scope.writes
		}
		if to.Has(stage) {
			destination |= scope.stage
			e.barrier[0].DstAccessMask |= scope.reads | scope.writes
		}
	}
	e.table.CmdPipelineBarrier(e.buffer, source, destination, 0, e.barrier[:], nil)
}

// encodeCopies makes one command of the leading copies between the same two buffers, and counts them.
func (e *encoder) encodeCopies(commands []plan.Command) int {
	first := &commands[0]
	e.copies = e.copies[:0]
	for i := range commands {
		c := &commands[i]
		if c.Kind != plan.CommandCopy || c.From.Space != first.From.Space || c.To.Space != first.To.Space {
			break
		}
		e.copies = append(e.copies, vk.BufferCopy{SrcOffset: c.From.Offset, DstOffset: c.To.Offset, Size: c.From.Size})
	}
	e.table.CmdCopyBuffer(e.buffer, e.handle(first.From), e.handle(first.To), e.copies)
	return len(e.copies)
}

func (e *encoder) encodeFill(at plan.Region) {
	if head := align.Up(at.Offset, quirkFillAlignment) - at.Offset; head > 0 && at.Size >= quirkFillBytes {
		e.table.CmdFillBuffer(e.buffer, e.handle(at), at.Offset, head, 0)
		at = at.Part(head, at.Size-head)
	}
	e.table.CmdFillBuffer(e.buffer, e.handle(at), at.Offset, at.Size, 0)
}

func (e *encoder) encodeDispatch(c *plan.Command, sets *dispatchSets) {
	p := c.Program
	if draw := p.Pipeline.CubeDraw; draw != nil {
		draw.Record(e.buffer, sets.cubes)
	}
	if p != e.bound {
		e.table.CmdBindPipeline(e.buffer, vk.PipelineBindPointCompute, p.Pipeline.Handle)
		e.bound = p
	}
	if c.Bindings.Count > 0 {
		e.table.CmdBindDescriptorSets(e.buffer, vk.PipelineBindPointCompute, p.Pipeline.Layout, 0, sets.all[:])
	}
	if c.Push.Count > 0 {
		e.table.CmdPushConstants(e.buffer, p.Pipeline.Layout, vk.ShaderStageCompute, 0, plan.Part(e.job.push, c.Push))
	}
	if c.Kind == plan.CommandDispatchIndirect {
		e.table.CmdDispatchIndirect(e.buffer, e.handle(c.From), c.From.Offset)
	} else {
		e.table.CmdDispatch(e.buffer, c.Groups[0], c.Groups[1], c.Groups[2])
	}
}
