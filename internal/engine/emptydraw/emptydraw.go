// Package emptydraw records a draw that reads and writes nothing, for the sake of what a driver does to the bound
// textures before any draw. See target.Traits.StaleCubeEdges.
//
// Nothing else in the library draws, so the calls and structs for that stay out of package vk.
package emptydraw

import (
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/vk"
)

// Draw is a triangle that is discarded before it is rasterised, in a render pass without attachments.
type Draw struct {
	device      *device.Device
	layout      vk.PipelineLayout
	pass        renderPass
	framebuffer framebuffer
	pipeline    vk.Pipeline
}

// New makes a draw that takes the descriptor sets of a layout.
func New(dev *device.Device, layout vk.PipelineLayout) (*Draw, error) {
	d := &Draw{device: dev, layout: layout}
	if err := d.create(); err != nil {
		d.Destroy()
		return nil, err
	}
	return d, nil
}

func (d *Draw) create() error {
	dev, code := d.device, vertexShader()
	var shader vk.ShaderModule
	source := vk.ShaderModuleCreateInfo{SType: vk.StructureTypeShaderModuleCreateInfo, CodeSize: uintptr(len(code) * align.Word), PCode: &code[0]}
	if err := dev.Check("vkCreateShaderModule", dev.Table.CreateShaderModule(dev.Vulkan.Device, &source, &shader)); err != nil {
		return err
	}
	defer dev.Table.DestroyShaderModule(dev.Vulkan.Device, shader)

	pass := renderPassCreateInfo{sType: structureTypeRenderPassCreateInfo, subpassCount: 1, pSubpasses: &subpassDescription{}}
	if err := d.make("vkCreateRenderPass", uintptr(unsafe.Pointer(&pass)), 0, uintptr(unsafe.Pointer(&d.pass))); err != nil {
		return err
	}
	frame := framebufferCreateInfo{sType: structureTypeFramebufferCreateInfo, renderPass: d.pass, width: 1, height: 1, layers: 1}
	if err := d.make("vkCreateFramebuffer", uintptr(unsafe.Pointer(&frame)), 0, uintptr(unsafe.Pointer(&d.framebuffer))); err != nil {
		return err
	}
	pipeline := graphicsPipelineCreateInfo{sType: structureTypeGraphicsPipelineCreateInfo, layout: d.layout, renderPass: d.pass, basePipelineIndex: -1, stageCount: 1,
		pStages:             &vk.PipelineShaderStageCreateInfo{SType: vk.StructureTypePipelineShaderStageCreateInfo, Stage: shaderStageVertex, Module: shader, PName: &[]byte("v\x00")[0]},
		pVertexInputState:   &pipelineVertexInputStateCreateInfo{sType: structureTypePipelineVertexInputStateCreateInfo},
		pInputAssemblyState: &pipelineInputAssemblyStateCreateInfo{sType: structureTypePipelineInputAssemblyStateCreateInfo, topology: primitiveTopologyTriangleList},
		pRasterizationState: &pipelineRasterizationStateCreateInfo{sType: structureTypePipelineRasterizationStateCreateInfo, rasterizerDiscardEnable: vk.True, lineWidth: 1}}
	return d.make("vkCreateGraphicsPipelines", 0, 1, uintptr(unsafe.Pointer(&pipeline)), 0, uintptr(unsafe.Pointer(&d.pipeline)))
}

// vertexShader has an entry point, v, that returns at once.
func vertexShader() []uint32 {
	const entry, void, signature, label, bound = 1, 2, 3, 4, 5
	in := spirvcode.New
	return slices.Concat([]uint32{spv.Magic, spv.Version13, 0, bound, 0},
		in(spv.OpCapability, uint32(spv.CapShader)), in(spv.OpMemoryModel, spv.AddressingLogical, spv.MemoryGLSL450),
		in(spv.OpEntryPoint, spv.ModelVertex, entry, 'v'), in(spv.OpTypeVoid, void), in(spv.OpTypeFunction, signature, void),
		in(spv.OpFunction, void, entry, 0, signature), in(spv.OpLabel, label), in(spv.OpReturn), in(spv.OpFunctionEnd))
}

// Record leaves the pipeline and the sets of dispatches bound. It needs no barrier.
func (d *Draw) Record(commands vk.CommandBuffer, set vk.DescriptorSet) {
	const vertices = 3
	c := uintptr(commands)
	begin := renderPassBeginInfo{sType: structureTypeRenderPassBeginInfo, renderPass: d.pass, framebuffer: d.framebuffer, renderArea: rect2D{extent: [2]uint32{1, 1}}}
	d.call("vkCmdBeginRenderPass", c, uintptr(unsafe.Pointer(&begin)), subpassContentsInline)
	d.call("vkCmdBindPipeline", c, pipelineBindPointGraphics, uintptr(d.pipeline))
	d.call("vkCmdBindDescriptorSets", c, pipelineBindPointGraphics, uintptr(d.layout), 0, 1, uintptr(unsafe.Pointer(&set)), 0, 0)
	d.call("vkCmdDraw", c, vertices, 1, 0, 0)
	d.call("vkCmdEndRenderPass", c)
}

// Destroy comes once no running command buffer has the draw.
func (d *Draw) Destroy() {
	owner := uintptr(d.device.Vulkan.Device)
	d.call("vkDestroyPipeline", owner, uintptr(d.pipeline), 0)
	d.call("vkDestroyFramebuffer", owner, uintptr(d.framebuffer), 0)
	d.call("vkDestroyRenderPass", owner, uintptr(d.pass), 0)
}

// make calls a function that takes the device first, and may fail.
//
//go:uintptrescapes
func (d *Draw) make(name string, args ...uintptr) error {
	return d.device.Check(name, vk.Result(int32(d.call(name, slices.Insert(args, 0, uintptr(d.device.Vulkan.Device))...))))
}

// call calls a function of Vulkan 1.0. The directive keeps alive, and off the stack, what is converted to uintptr in
// the argument list.
//
//go:uintptrescapes
func (d *Draw) call(name string, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(d.device.Table.GetDeviceProcAddr(d.device.Vulkan.Device, name), args...)
	return result
}
