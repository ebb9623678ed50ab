package engine

import (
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

// recorder is a command buffer, with a pool of its own so that it needs no lock. It holds the structs that the calls
// point at, which would otherwise be allocated for each call.
type recorder struct {
	pool   vk.CommandPool
	buffer vk.CommandBuffer

	table *vk.Table
	job   *job
	bound *pipeline
	// hostAwaits holds the stages whose writes the host is to see. Their barrier comes last.
	hostAwaits hazard.Stages

	beginInfo vk.CommandBufferBeginInfo
	barrier   [1]vk.MemoryBarrier
	copies    []vk.BufferCopy
}

// record replaces the buffer's commands with those of the jobs, whose frames have their descriptor sets.
func (r *recorder) record(e *Engine, jobs ...*job) error {
	if err := r.reset(e); err != nil {
		return err
	}
	r.table, r.hostAwaits, r.beginInfo.SType = e.table, 0, vk.StructureTypeCommandBufferBeginInfo
	if err := e.check("vkBeginCommandBuffer", r.table.BeginCommandBuffer(r.buffer, &r.beginInfo)); err != nil {
		return err
	}
	for _, j := range jobs {
		r.job = j
		r.recordJob()
	}
	r.job, r.bound = nil, nil
	if r.hostAwaits != 0 {
		r.recordBarrier(r.hostAwaits, hazard.Host.Set())
	}
	return e.check("vkEndCommandBuffer", r.table.EndCommandBuffer(r.buffer))
}

// reset empties the buffer, or makes it.
func (r *recorder) reset(e *Engine) error {
	device := e.vulkan.Device
	if r.buffer != 0 {
		return e.check("vkResetCommandPool", e.table.ResetCommandPool(device, r.pool, 0))
	}
	if r.pool == 0 {
		var pool vk.CommandPool
		info := vk.CommandPoolCreateInfo{SType: vk.StructureTypeCommandPoolCreateInfo, QueueFamilyIndex: e.vulkan.QueueFamily}
		if err := e.check("vkCreateCommandPool", e.table.CreateCommandPool(device, &info, &pool)); err != nil {
			return err
		}
		r.pool = pool
	}
	buffers := make([]vk.CommandBuffer, 1)
	info := vk.CommandBufferAllocateInfo{SType: vk.StructureTypeCommandBufferAllocateInfo, CommandPool: r.pool, CommandBufferCount: 1}
	if err := e.check("vkAllocateCommandBuffers", e.table.AllocateCommandBuffers(device, &info, buffers)); err != nil {
		return err
	}
	r.buffer = buffers[0]
	return nil
}

func (r *recorder) destroy(e *Engine) {
	if r.pool != 0 {
		e.table.DestroyCommandPool(e.vulkan.Device, r.pool)
	}
}

func (r *recorder) recordJob() {
	j := r.job
	if j.plan.timestamps > 0 {
		r.table.CmdResetQueryPool(r.buffer, j.frame.queries, 0, j.plan.timestamps)
	}
	if j.followsOthers() {
		r.recordBarrier(deviceStages, deviceStages)
	}
	r.hostAwaits |= j.plan.hostAwaits
	query, sets := uint32(0), j.frame.descriptors.sets
	for commands := j.plan.commands; len(commands) > 0; commands = commands[1:] {
		switch c := &commands[0]; c.kind {
		case commandBarrier:
			r.recordBarrier(c.waitFor, c.before.Set())
		case commandCopy:
			commands = commands[r.recordCopies(commands)-1:]
		case commandFill:
			r.recordFill(c.to)
		case commandTimestamp:
			r.table.CmdWriteTimestamp(r.buffer, vk.PipelineStageBottomOfPipe, j.frame.queries, query)
			query++
		case commandDispatch, commandDispatchIndirect:
			r.recordDispatch(c, sets[:1])
			sets = sets[1:]
		}
	}
}

func (r *recorder) handle(at region) vk.Buffer { return r.job.memory[at.space].Handle() }

func (r *recorder) recordBarrier(from, to hazard.Stages) {
	var source, destination vk.PipelineStageFlags
	r.barrier[0] = vk.MemoryBarrier{SType: vk.StructureTypeMemoryBarrier}
	for stage := range hazard.StageCount {
		scope := &stageScopes[stage]
		if from.Has(stage) {
			source |= scope.stage
			r.barrier[0].SrcAccessMask |= scope.writes
		}
		if to.Has(stage) {
			destination |= scope.stage
			r.barrier[0].DstAccessMask |= scope.reads | scope.writes
		}
	}
	r.table.CmdPipelineBarrier(r.buffer, source, destination, 0, r.barrier[:], nil)
}

// recordCopies makes one command of the leading copies between the same two buffers, and counts them.
func (r *recorder) recordCopies(commands []command) int {
	first := &commands[0]
	r.copies = r.copies[:0]
	for i := range commands {
		c := &commands[i]
		if c.kind != commandCopy || c.from.space != first.from.space || c.to.space != first.to.space {
			break
		}
		r.copies = append(r.copies, vk.BufferCopy{SrcOffset: c.from.offset, DstOffset: c.to.offset, Size: c.from.size})
	}
	r.table.CmdCopyBuffer(r.buffer, r.handle(first.from), r.handle(first.to), r.copies)
	return len(r.copies)
}

func (r *recorder) recordFill(at region) {
	if head := alignUp(at.offset, quirkFillAlignment) - at.offset; head > 0 && at.size >= quirkFillBytes {
		r.table.CmdFillBuffer(r.buffer, r.handle(at), at.offset, head, 0)
		at = at.part(head, at.size-head)
	}
	r.table.CmdFillBuffer(r.buffer, r.handle(at), at.offset, at.size, 0)
}

func (r *recorder) recordDispatch(c *command, set []vk.DescriptorSet) {
	p := c.pipeline
	if p != r.bound {
		r.table.CmdBindPipeline(r.buffer, vk.PipelineBindPointCompute, p.handle)
		r.bound = p
	}
	if c.bindings.count > 0 {
		r.table.CmdBindDescriptorSets(r.buffer, vk.PipelineBindPointCompute, p.layout, 0, set)
	}
	if c.push.count > 0 {
		r.table.CmdPushConstants(r.buffer, p.layout, vk.ShaderStageCompute, 0, part(r.job.push, c.push))
	}
	if c.kind == commandDispatchIndirect {
		r.table.CmdDispatchIndirect(r.buffer, r.handle(c.from), c.from.offset)
	} else {
		r.table.CmdDispatch(r.buffer, c.groups[0], c.groups[1], c.groups[2])
	}
}
