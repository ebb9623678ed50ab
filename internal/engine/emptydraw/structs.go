package emptydraw

import (
	"structs"

	"github.com/vkcompute/vkcompute/vk"
)

const (
	typeVertexInputState   vk.StructureType = 19
	typeInputAssemblyState vk.StructureType = 20
	typeRasterizationState vk.StructureType = 23
	typeGraphicsPipeline   vk.StructureType = 28
	typeFramebuffer        vk.StructureType = 37
	typeRenderPass         vk.StructureType = 38
	typeRenderPassBegin    vk.StructureType = 43

	stageVertex          vk.ShaderStageFlags = 1
	topologyTriangleList uint32              = 3
)

// These are Vulkan's structs, with a blank for each member that stays zero.
type (
	subpassDescription [9]uintptr

	renderPassCreateInfo struct {
		_            structs.HostLayout
		sType        vk.StructureType
		_            [3]uintptr // pNext, flags, attachments
		subpassCount uint32
		pSubpasses   *subpassDescription
		_            [2]uintptr // dependencies
	}
	framebufferCreateInfo struct {
		_                     structs.HostLayout
		sType                 vk.StructureType
		_                     [2]uintptr // pNext, flags
		renderPass            uintptr
		_                     [2]uintptr // attachments
		width, height, layers uint32
	}
	renderPassBeginInfo struct {
		_                       structs.HostLayout
		sType                   vk.StructureType
		_                       uintptr // pNext
		renderPass, framebuffer uintptr
		_, _, width, height     uint32     // renderArea
		_                       [2]uintptr // clear values
	}
	vertexInputStateCreateInfo struct {
		_     structs.HostLayout
		sType vk.StructureType
		_     [5]uintptr // pNext, flags, bindings, attributes
	}
	inputAssemblyStateCreateInfo struct {
		_              structs.HostLayout
		sType          vk.StructureType
		_              uintptr // pNext
		_, topology, _ uint32  // between flags and primitiveRestartEnable
	}
	rasterizationStateCreateInfo struct {
		_                       structs.HostLayout
		sType                   vk.StructureType
		_                       [2]uintptr // pNext, flags, depthClampEnable
		rasterizerDiscardEnable vk.Bool32
		_                       [7]uint32 // polygonMode, cullMode, frontFace, depth bias
		lineWidth               float32
	}
	graphicsPipelineCreateInfo struct {
		_                   structs.HostLayout
		sType               vk.StructureType
		_                   uintptr // pNext
		_, stageCount       uint32  // after flags
		pStages             *vk.PipelineShaderStageCreateInfo
		pVertexInputState   *vertexInputStateCreateInfo
		pInputAssemblyState *inputAssemblyStateCreateInfo
		_                   [2]uintptr // tessellation and viewport states
		pRasterizationState *rasterizationStateCreateInfo
		_                   [4]uintptr // multisample, depth, blend and dynamic states
		layout              vk.PipelineLayout
		renderPass          uintptr
		_                   [2]uintptr // subpass, basePipelineHandle
		basePipelineIndex   int32
	}
)
