package engine

import (
	"slices"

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

// recorder writes a plan's commands into a command buffer. It holds the structs that the calls point at, which would
// otherwise be allocated for each call.
type recorder struct {
	table  *vk.Table
	buffer vk.CommandBuffer
	job    *job
	bound  *pipeline

	begin   vk.CommandBufferBeginInfo
	barrier [1]vk.MemoryBarrier
	copies  []vk.BufferCopy
	infos   []vk.DescriptorBufferInfo
	writes  []vk.WriteDescriptorSet
}

func (r *recorder) record(f *frame, j *job) error {
	e := j.e
	r.table, r.buffer, r.job = e.table, f.buffer, j
	defer func() { r.job, r.bound = nil, nil }()

	r.begin.SType = vk.StructureTypeCommandBufferBeginInfo
	if err := e.check("vkBeginCommandBuffer", r.table.BeginCommandBuffer(r.buffer, &r.begin)); err != nil {
		return err
	}
	if j.plan.timestamps > 0 {
		r.table.CmdResetQueryPool(r.buffer, f.queries, 0, j.plan.timestamps)
	}
	if j.followsOthers() {
		r.recordBarrier(deviceStages, deviceStages)
	}
	var query uint32
	for commands := j.plan.commands; len(commands) > 0; commands = commands[1:] {
		switch c := &commands[0]; c.kind {
		case commandBarrier:
			r.recordBarrier(c.waitFor, c.before.Set())
		case commandCopy:
			commands = commands[r.recordCopies(commands)-1:]
		case commandFill:
			r.recordFill(c.to)
		case commandTimestamp:
			r.table.CmdWriteTimestamp(r.buffer, vk.PipelineStageBottomOfPipe, f.queries, query)
			query++
		case commandDispatch, commandDispatchIndirect:
			if err := r.recordDispatch(f, c); err != nil {
				return err
			}
		}
	}
	return e.check("vkEndCommandBuffer", r.table.EndCommandBuffer(r.buffer))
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

func (r *recorder) recordDispatch(f *frame, c *command) error {
	p := c.pipeline
	if p != r.bound {
		r.table.CmdBindPipeline(r.buffer, vk.PipelineBindPointCompute, p.handle)
		r.bound = p
	}
	if err := r.bindBuffers(f, p, part(r.job.plan.bindings, c.bindings)); err != nil {
		return err
	}
	if c.push.count > 0 {
		r.table.CmdPushConstants(r.buffer, p.layout, vk.ShaderStageCompute, 0, part(r.job.push, c.push))
	}
	if c.kind == commandDispatchIndirect {
		r.table.CmdDispatchIndirect(r.buffer, r.handle(c.from), c.from.offset)
	} else {
		r.table.CmdDispatch(r.buffer, c.groups[0], c.groups[1], c.groups[2])
	}
	return nil
}

func (r *recorder) bindBuffers(f *frame, p *pipeline, regions []region) error {
	if len(regions) == 0 {
		return nil
	}
	e := r.job.e
	var set vk.DescriptorSet
	if !p.pushesDescriptors {
		if err := f.descriptors.allocate(e, p); err != nil {
			return err
		}
		set = f.descriptors.set[0]
	}
	r.infos, r.writes = slices.Grow(r.infos[:0], len(regions))[:len(regions)], r.writes[:0]
	for i, at := range regions {
		r.infos[i] = vk.DescriptorBufferInfo{Buffer: r.handle(at), Offset: at.offset, Range: at.size}
		r.writes = append(r.writes, vk.WriteDescriptorSet{SType: vk.StructureTypeWriteDescriptorSet,
			DstSet: set, DstBinding: uint32(i), DescriptorCount: 1, DescriptorType: p.types[i], PBufferInfo: &r.infos[i]})
	}
	if p.pushesDescriptors {
		r.table.CmdPushDescriptorSetKHR(r.buffer, vk.PipelineBindPointCompute, p.layout, 0, r.writes)
		return nil
	}
	r.table.UpdateDescriptorSets(e.vulkan.Device, r.writes)
	r.table.CmdBindDescriptorSets(r.buffer, vk.PipelineBindPointCompute, p.layout, 0, f.descriptors.set[:])
	return nil
}
