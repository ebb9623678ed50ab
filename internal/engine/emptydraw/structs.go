package emptydraw

import (
	"structs"
	"unsafe"

	"github.com/vkcompute/vkcompute/vk"
)

// All that this file declares has the name and the layout that it has in Vulkan's headers, which tests/abi checks.

type (
	renderPass  uintptr
	framebuffer uintptr
)

const (
	structureTypePipelineVertexInputStateCreateInfo   vk.StructureType = 19
	structureTypePipelineInputAssemblyStateCreateInfo vk.StructureType = 20
	structureTypePipelineRasterizationStateCreateInfo vk.StructureType = 23
	structureTypeGraphicsPipelineCreateInfo           vk.StructureType = 28
	structureTypeFramebufferCreateInfo                vk.StructureType = 37
	structureTypeRenderPassCreateInfo                 vk.StructureType = 38
	structureTypeRenderPassBeginInfo                  vk.StructureType = 43

	shaderStageVertex             vk.ShaderStageFlags = 1
	primitiveTopologyTriangleList int32               = 3
	pipelineBindPointGraphics     uintptr             = 0
	subpassContentsInline         uintptr             = 0
)

type subpassDescription struct {
	_                                      structs.HostLayout
	flags                                  vk.Flags
	pipelineBindPoint                      vk.PipelineBindPoint
	inputAttachmentCount                   uint32
	pInputAttachments                      unsafe.Pointer
	colorAttachmentCount                   uint32
	pColorAttachments, pResolveAttachments unsafe.Pointer
	pDepthStencilAttachment                unsafe.Pointer
	preserveAttachmentCount                uint32
	pPreserveAttachments                   unsafe.Pointer
}

type renderPassCreateInfo struct {
	_               structs.HostLayout
	sType           vk.StructureType
	pNext           unsafe.Pointer
	flags           vk.Flags
	attachmentCount uint32
	pAttachments    unsafe.Pointer
	subpassCount    uint32
	pSubpasses      *subpassDescription
	dependencyCount uint32
	pDependencies   unsafe.Pointer
}

type framebufferCreateInfo struct {
	_                     structs.HostLayout
	sType                 vk.StructureType
	pNext                 unsafe.Pointer
	flags                 vk.Flags
	renderPass            renderPass
	attachmentCount       uint32
	pAttachments          unsafe.Pointer
	width, height, layers uint32
}

type rect2D struct {
	_      structs.HostLayout
	offset [2]int32
	extent [2]uint32
}

type renderPassBeginInfo struct {
	_               structs.HostLayout
	sType           vk.StructureType
	pNext           unsafe.Pointer
	renderPass      renderPass
	framebuffer     framebuffer
	renderArea      rect2D
	clearValueCount uint32
	pClearValues    unsafe.Pointer
}

type pipelineVertexInputStateCreateInfo struct {
	_                               structs.HostLayout
	sType                           vk.StructureType
	pNext                           unsafe.Pointer
	flags                           vk.Flags
	vertexBindingDescriptionCount   uint32
	pVertexBindingDescriptions      unsafe.Pointer
	vertexAttributeDescriptionCount uint32
	pVertexAttributeDescriptions    unsafe.Pointer
}

type pipelineInputAssemblyStateCreateInfo struct {
	_                      structs.HostLayout
	sType                  vk.StructureType
	pNext                  unsafe.Pointer
	flags                  vk.Flags
	topology               int32
	primitiveRestartEnable vk.Bool32
}

type pipelineRasterizationStateCreateInfo struct {
	_                                         structs.HostLayout
	sType                                     vk.StructureType
	pNext                                     unsafe.Pointer
	flags                                     vk.Flags
	depthClampEnable, rasterizerDiscardEnable vk.Bool32
	polygonMode, cullMode, frontFace          uint32
	depthBiasEnable                           vk.Bool32
	depthBiasConstantFactor, depthBiasClamp   float32
	depthBiasSlopeFactor, lineWidth           float32
}

type graphicsPipelineCreateInfo struct {
	_                                     structs.HostLayout
	sType                                 vk.StructureType
	pNext                                 unsafe.Pointer
	flags                                 vk.Flags
	stageCount                            uint32
	pStages                               *vk.PipelineShaderStageCreateInfo
	pVertexInputState                     *pipelineVertexInputStateCreateInfo
	pInputAssemblyState                   *pipelineInputAssemblyStateCreateInfo
	pTessellationState, pViewportState    unsafe.Pointer
	pRasterizationState                   *pipelineRasterizationStateCreateInfo
	pMultisampleState, pDepthStencilState unsafe.Pointer
	pColorBlendState, pDynamicState       unsafe.Pointer
	layout                                vk.PipelineLayout
	renderPass                            renderPass
	subpass                               uint32
	basePipelineHandle                    vk.Pipeline
	basePipelineIndex                     int32
}
