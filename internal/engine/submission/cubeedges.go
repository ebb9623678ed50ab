package submission

import (
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/hazard"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
)

// sinkFormats has a format for each type of channel, since a blit cannot turn one type into another.
var sinkFormats = map[spirv.Kind]vk.Format{spirv.Float: vk.FormatR8Unorm, spirv.Uint: vk.FormatR8Uint, spirv.Int: vk.FormatR8Sint}

// edgeSink gives the image to blit a bound texture into, or nil if it needs no blit. See target.Traits.StaleCubeEdges.
func edgeSink(d *device.Device, declared *spirv.Type, config *memory.ImageConfig) (*memory.Image, error) {
	if !d.Tuning.Target.StaleCubeEdges || !resources.IsCube(declared.Image.Dimension) || config.Aspect == vk.ImageAspectDepth {
		return nil, nil
	}
	return d.BlitSink(sinkFormats[declared.Elem.Kind])
}

// renewCubeEdges blits from each cube that a dispatch samples, if the driver needs that.
func (e *encoder) renewCubeEdges(c *plan.Command) {
	for i, at := range plan.Part(e.job.plan.Bindings, c.Bindings) {
		binding := &c.Program.Bindings[i]
		if !binding.Kind.IsHandle() || binding.Kind.IsSampler() {
			continue
		}
		image := e.image(at)
		config := image.Config()
		sink, _ := edgeSink(e.job.queue.device, c.Program.Module.Bindings[binding.Argument].Type, &config) // describeHandle has made it
		if sink == nil {
			continue
		}
		e.encodeBarrier(deviceStages, deviceStages)
		part := plan.Subresources(at, &config)
		for level := range part.LevelCount {
			for first := uint32(0); first < config.Layers; first += device.SinkLayers {
				e.blitFaces(sink, image, part.BaseMipLevel+level, first)
			}
		}
		e.encodeBarrier(deviceStages, deviceStages)
	}
}

// blitFaces blits one texel from each face of a cube.
func (e *encoder) blitFaces(sink, cubes *memory.Image, level, firstLayer uint32) {
	transfer := &stageScopes[hazard.Transfer]
	e.table.CmdPipelineImageBarrier(e.buffer, transfer.stage, transfer.stage, []vk.ImageMemoryBarrier{{
		SType: vk.StructureTypeImageMemoryBarrier, SrcAccessMask: transfer.writes, DstAccessMask: transfer.writes, NewLayout: vk.ImageLayoutGeneral,
		SrcQueueFamilyIndex: vk.QueueFamilyIgnored, DstQueueFamilyIndex: vk.QueueFamilyIgnored, Image: sink.Handle(),
		SubresourceRange: vk.ImageSubresourceRange{AspectMask: vk.ImageAspectColor, LevelCount: 1, LayerCount: device.SinkLayers}}})
	faces, texel := vk.ImageSubresourceLayers{AspectMask: vk.ImageAspectColor, LayerCount: device.SinkLayers}, [2]vk.Offset3D{1: {X: 1, Y: 1, Z: 1}}
	blit := vk.ImageBlit{SrcSubresource: faces, SrcOffsets: texel, DstSubresource: faces, DstOffsets: texel}
	blit.SrcSubresource.MipLevel, blit.SrcSubresource.BaseArrayLayer = level, firstLayer
	e.table.CmdBlitImage(e.buffer, cubes.Handle(), vk.ImageLayoutGeneral, sink.Handle(), vk.ImageLayoutGeneral, []vk.ImageBlit{blit}, vk.FilterNearest)
}
