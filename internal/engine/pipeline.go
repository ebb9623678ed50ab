package engine

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/spirvslots"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// pipeline is a module made ready to dispatch.
type pipeline struct {
	module   *spirv.Module
	bindings bindingTable
	// tables holds the module's constant tables, or is nil. It is never written again.
	tables *View

	setLayout vk.DescriptorSetLayout
	layout    vk.PipelineLayout
	handle    vk.Pipeline
}

// planPipeline decides how a module is bound. It makes no Vulkan object.
func planPipeline(module *spirv.Module, limits *vk.Limits) (p *pipeline, code []uint32) {
	p = &pipeline{module: module, bindings: bindingsOf(module)}
	return p, spirvslots.Flatten(p.bindings.fit(module, limits), p.bindings.slots())
}

// realise makes a planned pipeline's objects. It starts from the driver's data of an earlier run, if any, and returns
// this run's if keep is set.
func (p *pipeline) realise(e *Engine, code []uint32, flags vk.Flags, driverData []byte, keep bool) ([]byte, error) {
	cache := e.newPipelineCache(driverData, keep)
	if cache != 0 {
		defer e.table.DestroyPipelineCache(e.vulkan.Device, cache)
	}
	err := p.createLayouts(e)
	if err == nil {
		err = p.create(e, code, flags, cache)
	}
	if err == nil {
		err = p.uploadTables(e)
	}
	if err != nil {
		p.destroy(e)
		return nil, err
	}
	if cache == 0 || !keep {
		return nil, nil
	}
	driverData, result := e.table.GetPipelineCacheData(e.vulkan.Device, cache)
	if e.check("vkGetPipelineCacheData", result) != nil {
		driverData = nil // cache trouble is only ever a miss
	}
	return driverData, nil
}

// uploadTables puts the module's constant tables in device memory.
func (p *pipeline) uploadTables(e *Engine) error {
	words := Bytes(tableWords(p.module))
	if len(words) == 0 {
		return nil
	}
	c, err := e.begin(context.Background())
	if err != nil {
		return err
	}
	defer c.end()
	p.tables, err = c.newBuffer(&Buffer{size: uint64(len(words)), hidden: true}, memory.Device, words)
	return err
}

// bytes is about how much memory the pipeline holds. Its tables are both on the host and on the device.
func (p *pipeline) bytes() int { return wordBytes * (len(p.module.Code) + 2*len(tableWords(p.module))) }

func (p *pipeline) createLayouts(e *Engine) error {
	bindings := make([]vk.DescriptorSetLayoutBinding, len(p.bindings), len(p.bindings)+1)
	for i, b := range p.bindings {
		bindings[i] = vk.DescriptorSetLayoutBinding{Binding: uint32(i), DescriptorType: resourceKinds[b.kind].descriptor,
			DescriptorCount: 1, StageFlags: vk.ShaderStageCompute}
	}
	setInfo := vk.DescriptorSetLayoutCreateInfo{SType: vk.StructureTypeDescriptorSetLayoutCreateInfo,
		BindingCount: uint32(len(bindings)), PBindings: &bindings[:1][0]}
	var setLayout vk.DescriptorSetLayout
	if err := e.check("vkCreateDescriptorSetLayout", e.table.CreateDescriptorSetLayout(e.vulkan.Device, &setInfo, &setLayout)); err != nil {
		return err
	}
	p.setLayout = setLayout

	info := vk.PipelineLayoutCreateInfo{SType: vk.StructureTypePipelineLayoutCreateInfo, SetLayoutCount: 1, PSetLayouts: &setLayout}
	if size := pushBytes(p.module); size > 0 {
		info.PushConstantRangeCount = 1
		info.PPushConstantRanges = &vk.PushConstantRange{StageFlags: vk.ShaderStageCompute, Size: uint32(size)}
	}
	var layout vk.PipelineLayout
	if err := e.check("vkCreatePipelineLayout", e.table.CreatePipelineLayout(e.vulkan.Device, &info, &layout)); err != nil {
		return err
	}
	p.layout = layout
	return nil
}

func (p *pipeline) create(e *Engine, code []uint32, flags vk.Flags, cache vk.PipelineCache) error {
	device := e.vulkan.Device
	var shader vk.ShaderModule
	source := vk.ShaderModuleCreateInfo{SType: vk.StructureTypeShaderModuleCreateInfo, CodeSize: uintptr(len(code) * wordBytes), PCode: &code[0]}
	if err := e.check("vkCreateShaderModule", e.table.CreateShaderModule(device, &source, &shader)); err != nil {
		return driverRefusal(err)
	}
	defer e.table.DestroyShaderModule(device, shader)

	infos := []vk.ComputePipelineCreateInfo{{SType: vk.StructureTypeComputePipelineCreateInfo, Layout: p.layout, BasePipelineIndex: -1,
		Stage: vk.PipelineShaderStageCreateInfo{SType: vk.StructureTypePipelineShaderStageCreateInfo,
			Flags: flags, Stage: vk.ShaderStageCompute, Module: shader, PName: &append([]byte(p.module.Entry), 0)[0]}}}
	handles := make([]vk.Pipeline, 1)
	if err := e.check("vkCreateComputePipelines", e.table.CreateComputePipelines(device, cache, infos, handles)); err != nil {
		return driverRefusal(err)
	}
	p.handle = handles[0]
	return nil
}

// stageFlags lets the subgroup size vary. Otherwise Intel's driver says 32 while the code runs 8 or 16 wide.
// Precompiled code that never asks for the size may have been written for the default one, so it keeps that.
func (e *Engine) stageFlags(code []uint32, precompiled bool) vk.Flags {
	if e.adapter.Features.SubgroupSizeControl && (shaderfeature.ReadsSubgroupSize(code) || !precompiled && shaderfeature.UsesSubgroups(code)) {
		return vk.PipelineShaderStageCreateAllowVaryingSubgroupSize
	}
	return 0
}

func driverRefusal(err error) error {
	if failure, ok := errors.AsType[*vkerr.Error](err); ok && failure.Code == vkerr.CodeDispatchFailed {
		failure.Code, failure.Fix = vkerr.CodeCompileFailed, "simplify the kernel or update the driver, which refused it"
	}
	return err
}

func (p *pipeline) destroy(e *Engine) {
	if p.tables != nil {
		p.tables.buffer.release()
	}
	if p.handle != 0 {
		e.table.DestroyPipeline(e.vulkan.Device, p.handle)
	}
	if p.layout != 0 {
		e.table.DestroyPipelineLayout(e.vulkan.Device, p.layout)
	}
	if p.setLayout != 0 {
		e.table.DestroyDescriptorSetLayout(e.vulkan.Device, p.setLayout)
	}
}

// newPipelineCache returns 0 if there is nothing to load or keep, or if the driver fails.
func (e *Engine) newPipelineCache(driverData []byte, keep bool) vk.PipelineCache {
	info := vk.PipelineCacheCreateInfo{SType: vk.StructureTypePipelineCacheCreateInfo}
	if e.madeDriverData(driverData) {
		info.InitialDataSize, info.PInitialData = uintptr(len(driverData)), pointer(driverData)
	} else if !keep {
		return 0
	}
	var cache vk.PipelineCache
	if e.check("vkCreatePipelineCache", e.table.CreatePipelineCache(e.vulkan.Device, &info, &cache)) != nil {
		return 0
	}
	return cache
}

// madeDriverData compares a pipeline cache's header with this device's.
func (e *Engine) madeDriverData(data []byte) bool {
	const headerBytes, headerVersion = 32, 1
	var header []byte
	for _, word := range [...]uint32{headerBytes, headerVersion, e.adapter.VendorID, e.adapter.DeviceID} {
		header = binary.LittleEndian.AppendUint32(header, word)
	}
	return bytes.HasPrefix(data, append(header, e.adapter.PipelineCacheUUID[:]...))
}
