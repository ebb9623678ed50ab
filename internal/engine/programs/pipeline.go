package programs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/emptydraw"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Pipeline holds a program's Vulkan objects.
type Pipeline struct {
	SetLayout vk.DescriptorSetLayout
	Layout    vk.PipelineLayout
	Handle    vk.Pipeline
	// CubeDraw, if not nil, must come before each dispatch. See target.Traits.StaleCubeEdges.
	CubeDraw *emptydraw.Draw
}

// realise makes a described program's objects. It starts from the driver's data of an earlier run, if any, and returns
// this run's if keep is set.
func (p *Program) realise(code []uint32, stage vk.PipelineShaderStageCreateInfo, driverData []byte, keep bool) ([]byte, error) {
	d := p.device
	cache := newPipelineCache(d, driverData, keep)
	if cache != 0 {
		defer d.Table.DestroyPipelineCache(d.Vulkan.Device, cache)
	}
	err := p.createLayouts()
	if err == nil {
		err = p.create(code, stage, cache, 0)
	}
	if err == nil && d.Tuning.Target.StaleCubeEdges && slices.ContainsFunc(p.Bindings, p.IsCube) {
		p.Pipeline.CubeDraw, err = emptydraw.New(d, p.Pipeline.Layout)
	}
	if words := tableWords(p.Module); err == nil && len(words) > 0 {
		p.Tables, err = p.cache.upload(rawbytes.Of(words))
	}
	if err != nil {
		p.destroy()
		return nil, err
	}
	if cache == 0 || !keep {
		return nil, nil
	}
	driverData, result := d.Table.GetPipelineCacheData(d.Vulkan.Device, cache)
	if d.Check("vkGetPipelineCacheData", result) != nil {
		driverData = nil // cache trouble is only ever a miss
	}
	return driverData, nil
}

func (p *Program) createLayouts() error {
	d := p.device
	bindings := make([]vk.DescriptorSetLayoutBinding, 0, len(p.Bindings)+1)
	for i, b := range p.Bindings {
		if b.Kind.HasDescriptor() {
			bindings = append(bindings, vk.DescriptorSetLayoutBinding{Binding: uint32(i), DescriptorType: b.Kind.Descriptor(),
				DescriptorCount: 1, StageFlags: vk.ShaderStageCompute})
		}
	}
	setInfo := vk.DescriptorSetLayoutCreateInfo{SType: vk.StructureTypeDescriptorSetLayoutCreateInfo,
		BindingCount: uint32(len(bindings)), PBindings: &bindings[:1][0]}
	var setLayout vk.DescriptorSetLayout
	if err := d.Check("vkCreateDescriptorSetLayout", d.Table.CreateDescriptorSetLayout(d.Vulkan.Device, &setInfo, &setLayout)); err != nil {
		return err
	}
	p.Pipeline.SetLayout = setLayout

	info := vk.PipelineLayoutCreateInfo{SType: vk.StructureTypePipelineLayoutCreateInfo, SetLayoutCount: 1, PSetLayouts: &setLayout}
	if size := pushBytes(p.Module); size > 0 {
		info.PushConstantRangeCount = 1
		info.PPushConstantRanges = &vk.PushConstantRange{StageFlags: vk.ShaderStageCompute, Size: uint32(size)}
	}
	var layout vk.PipelineLayout
	if err := d.Check("vkCreatePipelineLayout", d.Table.CreatePipelineLayout(d.Vulkan.Device, &info, &layout)); err != nil {
		return err
	}
	p.Pipeline.Layout = layout
	return nil
}

func (p *Program) create(code []uint32, stage vk.PipelineShaderStageCreateInfo, cache vk.PipelineCache, flags vk.Flags) error {
	d := p.device
	var shader vk.ShaderModule
	source := vk.ShaderModuleCreateInfo{SType: vk.StructureTypeShaderModuleCreateInfo, CodeSize: uintptr(len(code) * align.Word), PCode: &code[0]}
	if err := d.Check("vkCreateShaderModule", d.Table.CreateShaderModule(d.Vulkan.Device, &source, &shader)); err != nil {
		return driverRefusal(err)
	}
	defer d.Table.DestroyShaderModule(d.Vulkan.Device, shader)

	stage.Module, stage.PName = shader, &append([]byte(p.Module.Entry), 0)[0]
	infos := []vk.ComputePipelineCreateInfo{{SType: vk.StructureTypeComputePipelineCreateInfo, Flags: flags, Layout: p.Pipeline.Layout, BasePipelineIndex: -1, Stage: stage}}
	handles := make([]vk.Pipeline, 1)
	if err := d.Check("vkCreateComputePipelines", d.Table.CreateComputePipelines(d.Vulkan.Device, cache, infos, handles)); err != nil {
		return driverRefusal(err)
	}
	p.Pipeline.Handle = handles[0]
	return nil
}

// stageFor gives code the subgroup size that it requires, or else lets the size vary. Otherwise Intel's driver says 32
// while the code runs 8 or 16 wide. Precompiled code that never asks for the size may have been written for the default
// one, so it keeps that. So does code with subgroup matrices, whose range analysis has counted on it.
func stageFor(d *device.Device, code []uint32, precompiled bool) vk.PipelineShaderStageCreateInfo {
	stage := vk.PipelineShaderStageCreateInfo{SType: vk.StructureTypePipelineShaderStageCreateInfo, Stage: vk.ShaderStageCompute}
	if size := shaderfeature.RequiredSubgroupSize(code); size != 0 {
		stage.Flags = vk.PipelineShaderStageCreateRequireFullSubgroups
		stage.PNext = rawbytes.Pointer(rawbytes.Of([]vk.PipelineShaderStageRequiredSubgroupSizeCreateInfo{
			{SType: vk.StructureTypePipelineShaderStageRequiredSubgroupSizeCreateInfo, RequiredSubgroupSize: size}}))
	} else if tile.UsedBy(code) {
		stage.Flags = vk.PipelineShaderStageCreateRequireFullSubgroups
	} else if d.Adapter.Features.SubgroupSizeControl && (shaderfeature.ReadsSubgroupSize(code) || !precompiled && shaderfeature.UsesSubgroups(code)) {
		stage.Flags = vk.PipelineShaderStageCreateAllowVaryingSubgroupSize
	}
	return stage
}

func driverRefusal(err error) error {
	if failure, ok := errors.AsType[*vkerr.Error](err); ok && failure.Code == vkerr.CodeDispatchFailed {
		failure.Code, failure.Fix = vkerr.CodeCompileFailed, "simplify the kernel or update the driver, which refused it"
	}
	return err
}

func (p *Program) destroy() {
	d := p.device
	if p.Tables != nil {
		p.Tables.Buffer().Unpin()
	}
	if p.Pipeline.CubeDraw != nil {
		p.Pipeline.CubeDraw.Destroy()
	}
	if p.Pipeline.Handle != 0 {
		d.Table.DestroyPipeline(d.Vulkan.Device, p.Pipeline.Handle)
	}
	if p.Pipeline.Layout != 0 {
		d.Table.DestroyPipelineLayout(d.Vulkan.Device, p.Pipeline.Layout)
	}
	if p.Pipeline.SetLayout != 0 {
		d.Table.DestroyDescriptorSetLayout(d.Vulkan.Device, p.Pipeline.SetLayout)
	}
}

// newPipelineCache returns 0 if there is nothing to load or keep, or if the driver fails.
func newPipelineCache(d *device.Device, driverData []byte, keep bool) vk.PipelineCache {
	info := vk.PipelineCacheCreateInfo{SType: vk.StructureTypePipelineCacheCreateInfo}
	if madeDriverData(d, driverData) {
		info.InitialDataSize, info.PInitialData = uintptr(len(driverData)), rawbytes.Pointer(driverData)
	} else if !keep {
		return 0
	}
	var cache vk.PipelineCache
	if d.Check("vkCreatePipelineCache", d.Table.CreatePipelineCache(d.Vulkan.Device, &info, &cache)) != nil {
		return 0
	}
	return cache
}

// madeDriverData compares a pipeline cache's header with this device's.
func madeDriverData(d *device.Device, data []byte) bool {
	const headerBytes, headerVersion = 32, 1
	var header []byte
	for _, word := range [...]uint32{headerBytes, headerVersion, d.Adapter.VendorID, d.Adapter.DeviceID} {
		header = binary.LittleEndian.AppendUint32(header, word)
	}
	return bytes.HasPrefix(data, append(header, d.Adapter.PipelineCacheUUID[:]...))
}
