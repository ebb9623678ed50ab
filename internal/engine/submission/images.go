package submission

import (
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/hazard"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
)

// imageCommands holds the structs that the calls on images point at. An encoder makes it on first need.
type imageCommands struct {
	barriers []vk.ImageMemoryBarrier
	packed   [1]vk.BufferImageCopy
	between  [1]vk.ImageCopy
	ranges   [1]vk.ImageSubresourceRange
	zeros    [4]uint32
}

// encodeImageCommands encodes the first command, or several that make one, and counts them.
func (e *encoder) encodeImageCommands(commands []plan.Command) int {
	if e.images == nil {
		e.images = new(imageCommands)
	}
	switch c := &commands[0]; c.Kind {
	case plan.CommandStartImage:
		return e.encodeStarts(commands)
	case plan.CommandCopyTexels:
		e.encodeTexelCopy(c)
	default:
		image := e.image(c.To)
		config := image.Config()
		e.images.ranges[0] = plan.Subresources(c.To, &config)
		e.table.CmdClearColorImage(e.buffer, image.Handle(), vk.ImageLayoutGeneral, &e.images.zeros, e.images.ranges[:])
	}
	return 1
}

func (e *encoder) image(at plan.Region) *memory.Image { return e.job.memory[at.Space].Image() }

// encodeStarts waits for nothing: whoever had the memory before has been seen to finish.
func (e *encoder) encodeStarts(commands []plan.Command) int {
	transfer, compute := &stageScopes[hazard.Transfer], &stageScopes[hazard.Compute]
	barriers := e.images.barriers[:0]
	for i := 0; i < len(commands) && commands[i].Kind == plan.CommandStartImage; i++ {
		image := e.image(commands[i].To)
		config := image.Config()
		barriers = append(barriers, vk.ImageMemoryBarrier{SType: vk.StructureTypeImageMemoryBarrier,
			DstAccessMask: transfer.reads | transfer.writes | compute.reads | compute.writes, NewLayout: vk.ImageLayoutGeneral,
			SrcQueueFamilyIndex: vk.QueueFamilyIgnored, DstQueueFamilyIndex: vk.QueueFamilyIgnored, Image: image.Handle(),
			SubresourceRange: vk.ImageSubresourceRange{AspectMask: config.Aspect, LevelCount: config.Levels, LayerCount: config.Layers}})
	}
	e.images.barriers = barriers
	e.table.CmdPipelineImageBarrier(e.buffer, vk.PipelineStageTopOfPipe, transfer.stage|compute.stage, barriers)
	return len(barriers)
}

func (e *encoder) encodeTexelCopy(c *plan.Command) {
	const general = vk.ImageLayoutGeneral
	to, from, boxes := e.image(c.To), e.image(c.From), plan.Part(e.job.plan.Boxes, c.Bindings)
	switch packed, between := &e.images.packed[0], &e.images.between[0]; {
	case from == nil:
		packed.BufferOffset = c.From.Offset
		packed.ImageSubresource, packed.ImageOffset, packed.ImageExtent = locate(to, boxes[0])
		e.table.CmdCopyBufferToImage(e.buffer, e.handle(c.From), to.Handle(), general, e.images.packed[:])
	case to == nil:
		packed.BufferOffset = c.To.Offset
		packed.ImageSubresource, packed.ImageOffset, packed.ImageExtent = locate(from, boxes[0])
		e.table.CmdCopyImageToBuffer(e.buffer, from.Handle(), general, e.handle(c.To), e.images.packed[:])
	default:
		between.DstSubresource, between.DstOffset, _ = locate(to, boxes[0])
		between.SrcSubresource, between.SrcOffset, between.Extent = locate(from, boxes[1])
		e.table.CmdCopyImage(e.buffer, from.Handle(), general, to.Handle(), general, e.images.between[:])
	}
}

// locate says where a box lies, as Vulkan does: the third axis is either depth or layers.
func locate(image *memory.Image, box plan.Box) (vk.ImageSubresourceLayers, vk.Offset3D, vk.Extent3D) {
	config := image.Config()
	layers := vk.ImageSubresourceLayers{AspectMask: config.Aspect, MipLevel: box.Level, LayerCount: 1}
	offset, extent := vk.Offset3D{X: int32(box.X), Y: int32(box.Y)}, vk.Extent3D{Width: box.Width, Height: box.Height, Depth: 1}
	if config.Type == vk.ImageType3D {
		offset.Z, extent.Depth = int32(box.Z), box.Depth
	} else {
		layers.BaseArrayLayer, layers.LayerCount = box.Z, box.Depth
	}
	return layers, offset, extent
}

var viewTypes = [...]vk.ImageViewType{texture.Dim1D: vk.ImageViewType1D, texture.Dim2D: vk.ImageViewType2D, texture.Dim3D: vk.ImageViewType3D,
	texture.Dim2DArray: vk.ImageViewType2DArray, texture.DimCube: vk.ImageViewTypeCube, texture.DimCubeArray: vk.ImageViewTypeCubeArray}

// describeHandle fills in the part of a descriptor that is a texture or a sampler.
func describeHandle(info *vk.DescriptorImageInfo, j *Job, p *programs.Program, binding *programs.Binding, at plan.Region) (err error) {
	d := j.queue.device
	if binding.Kind.IsSampler() {
		info.Sampler, err = d.Sampler(plan.SamplerAt(at))
		return err
	}
	image := j.memory[at.Space].Image()
	config := image.Config()
	part, declared := plan.Subresources(at, &config), &p.Module.Bindings[binding.Argument].Type.Image
	info.ImageLayout = vk.ImageLayoutGeneral
	info.ImageView, err = image.View(memory.ImageView{Type: viewTypes[declared.Dimension], Format: resources.VulkanFormat(declared.Format),
		FirstLevel: part.BaseMipLevel, Levels: part.LevelCount, FirstLayer: part.BaseArrayLayer, Layers: part.LayerCount,
		Storage: binding.Kind.Descriptor() == vk.DescriptorTypeStorageImage})
	return d.Failure(err)
}
