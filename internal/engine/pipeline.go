package engine

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/vkcompute/vkcompute/internal/spirvslots"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// pipeline is a module made ready to dispatch. Whatever slots the shader names, it has one descriptor set: the buffers
// that it uses, then the sidecar, then the launch block. One set is bound fastest, and fits every device.
type pipeline struct {
	module *spirv.Module
	// buffers gives the module's binding behind each leading descriptor, and types the type of every descriptor.
	buffers []int
	types   []vk.DescriptorType

	setLayout vk.DescriptorSetLayout
	layout    vk.PipelineLayout
	handle    vk.Pipeline
}

// newPipeline starts from the driver's data of an earlier run, if any, and returns this run's if keep is set.
func (e *Engine) newPipeline(module *spirv.Module, driverData []byte, keep bool) (*pipeline, []byte, error) {
	e.building <- struct{}{}
	defer func() { <-e.building }()
	p := &pipeline{module: module}
	slots, pushBytes := p.assignDescriptors()

	cache := e.newPipelineCache(driverData, keep)
	if cache != 0 {
		defer e.table.DestroyPipelineCache(e.vulkan.Device, cache)
	}
	err := p.createLayouts(e, pushBytes)
	if err == nil {
		err = p.create(e, spirvslots.Flatten(module.Code, slots), cache)
	}
	if err != nil {
		p.destroy(e)
		return nil, nil, err
	}
	if cache == 0 || !keep {
		return p, nil, nil
	}
	driverData, result := e.table.GetPipelineCacheData(e.vulkan.Device, cache)
	if e.check("vkGetPipelineCacheData", result) != nil {
		driverData = nil // cache trouble is only ever a miss
	}
	return p, driverData, nil
}

func (p *pipeline) assignDescriptors() (slots []spirv.Slot, pushBytes uint64) {
	add := func(slot *spirv.Slot, kind vk.DescriptorType) {
		if slot != nil {
			slots, p.types = append(slots, *slot), append(p.types, kind)
		}
	}
	for i := range p.module.Bindings {
		switch b := &p.module.Bindings[i]; {
		case b.Usage == 0:
		case b.Space == spirv.PushConstant:
			pushBytes = wordSized(b.Type.Size)
		case b.Space == spirv.Uniform:
			p.buffers = append(p.buffers, i)
			add(&b.Slot, vk.DescriptorTypeUniformBuffer)
		default:
			p.buffers = append(p.buffers, i)
			add(&b.Slot, vk.DescriptorTypeStorageBuffer)
		}
	}
	add(p.module.Sidecar, vk.DescriptorTypeStorageBuffer)
	add(p.module.Launch, vk.DescriptorTypeUniformBuffer)
	return slots, pushBytes
}

func (p *pipeline) createLayouts(e *Engine, pushBytes uint64) error {
	bindings := make([]vk.DescriptorSetLayoutBinding, len(p.types), len(p.types)+1)
	for i, kind := range p.types {
		bindings[i] = vk.DescriptorSetLayoutBinding{Binding: uint32(i), DescriptorType: kind, DescriptorCount: 1, StageFlags: vk.ShaderStageCompute}
	}
	setInfo := vk.DescriptorSetLayoutCreateInfo{SType: vk.StructureTypeDescriptorSetLayoutCreateInfo,
		BindingCount: uint32(len(bindings)), PBindings: &bindings[:1][0]}
	var setLayout vk.DescriptorSetLayout
	if err := e.check("vkCreateDescriptorSetLayout", e.table.CreateDescriptorSetLayout(e.vulkan.Device, &setInfo, &setLayout)); err != nil {
		return err
	}
	p.setLayout = setLayout

	info := vk.PipelineLayoutCreateInfo{SType: vk.StructureTypePipelineLayoutCreateInfo, SetLayoutCount: 1, PSetLayouts: &setLayout}
	if pushBytes > 0 {
		info.PushConstantRangeCount = 1
		info.PPushConstantRanges = &vk.PushConstantRange{StageFlags: vk.ShaderStageCompute, Size: uint32(pushBytes)}
	}
	var layout vk.PipelineLayout
	if err := e.check("vkCreatePipelineLayout", e.table.CreatePipelineLayout(e.vulkan.Device, &info, &layout)); err != nil {
		return err
	}
	p.layout = layout
	return nil
}

func (p *pipeline) create(e *Engine, code []uint32, cache vk.PipelineCache) error {
	device := e.vulkan.Device
	var shader vk.ShaderModule
	source := vk.ShaderModuleCreateInfo{SType: vk.StructureTypeShaderModuleCreateInfo, CodeSize: uintptr(len(code) * wordBytes), PCode: &code[0]}
	if err := e.check("vkCreateShaderModule", e.table.CreateShaderModule(device, &source, &shader)); err != nil {
		return driverRefusal(err)
	}
	defer e.table.DestroyShaderModule(device, shader)

	infos := []vk.ComputePipelineCreateInfo{{SType: vk.StructureTypeComputePipelineCreateInfo, Layout: p.layout, BasePipelineIndex: -1,
		Stage: vk.PipelineShaderStageCreateInfo{SType: vk.StructureTypePipelineShaderStageCreateInfo,
			Stage: vk.ShaderStageCompute, Module: shader, PName: &append([]byte(p.module.Entry), 0)[0]}}}
	handles := make([]vk.Pipeline, 1)
	if err := e.check("vkCreateComputePipelines", e.table.CreateComputePipelines(device, cache, infos, handles)); err != nil {
		return driverRefusal(err)
	}
	p.handle = handles[0]
	return nil
}

func driverRefusal(err error) error {
	if failure, ok := errors.AsType[*vkerr.Error](err); ok && failure.Code == vkerr.CodeDispatchFailed {
		failure.Code, failure.Fix = vkerr.CodeCompileFailed, "simplify the kernel or update the driver, which refused it"
	}
	return err
}

func (p *pipeline) destroy(e *Engine) {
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

// admitModule refuses a module that the device cannot run, which to Vulkan would be undefined behaviour.
func (e *Engine) admitModule(module *spirv.Module) error {
	has := &e.adapter.Features
	for _, feature := range [...]struct {
		needs   spirv.Features
		offered bool
		name    string
	}{
		{spirv.F16, has.Float16, "f16"}, {spirv.F64, has.Float64, "f64"}, {spirv.Int64, has.Int64, "64-bit integers"},
		{spirv.Int64Atomics, has.Int64Atomics, "64-bit atomics"}, {spirv.Subgroups, has.Subgroups, "subgroups"},
		{spirv.SubgroupExtendedTypes, has.SubgroupExtendedTypes, "subgroup operations on 16-bit and 64-bit values"},
		{spirv.Int16, has.Int16, "16-bit integers"}, {spirv.Int8, has.Int8, "8-bit integers"},
	} {
		if module.Features&feature.needs != 0 && !feature.offered {
			return &vkerr.Error{Code: vkerr.CodeUnsupported, Message: fmt.Sprintf("the kernel needs %s, which %s lacks", feature.name, e.adapter.Name),
				Fix: "do without, or pick another device", Err: vkerr.ErrUnsupported}
		}
	}

	p := pipeline{module: module}
	_, pushBytes := p.assignDescriptors()
	var uniforms uint64
	for _, kind := range p.types {
		if kind == vk.DescriptorTypeUniformBuffer {
			uniforms++
		}
	}
	const smaller, fewer = "use a smaller @workgroup_size", "merge buffers; the trap sidecar counts as one"
	limits, size, all := &e.adapter.Limits, module.WorkgroupSize, uint64(len(p.types))
	for _, limit := range [...]struct {
		name string
		need uint64
		most uint32
		fix  string
	}{
		{"maxComputeWorkGroupSize[0]", uint64(size[0]), limits.MaxComputeWorkGroupSize[0], smaller},
		{"maxComputeWorkGroupSize[1]", uint64(size[1]), limits.MaxComputeWorkGroupSize[1], smaller},
		{"maxComputeWorkGroupSize[2]", uint64(size[2]), limits.MaxComputeWorkGroupSize[2], smaller},
		{"maxComputeWorkGroupInvocations", uint64(size[0]) * uint64(size[1]) * uint64(size[2]), limits.MaxComputeWorkGroupInvocations, smaller},
		{"maxComputeSharedMemorySize", module.WorkgroupBytes, limits.MaxComputeSharedMemorySize, "use less workgroup memory"},
		{"maxPushConstantsSize", pushBytes, limits.MaxPushConstantsSize, "pass the values in a uniform buffer"},
		{"maxPerStageDescriptorStorageBuffers", all - uniforms, min(limits.MaxPerStageDescriptorStorageBuffers, limits.MaxDescriptorSetStorageBuffers), fewer},
		{"maxPerStageDescriptorUniformBuffers", uniforms, min(limits.MaxPerStageDescriptorUniformBuffers, limits.MaxDescriptorSetUniformBuffers), fewer},
		{"maxPerStageResources", all, limits.MaxPerStageResources, fewer},
	} {
		if limit.need > uint64(limit.most) {
			return &vkerr.LimitError{Limit: limit.name, Need: limit.need, Max: uint64(limit.most), Fix: limit.fix}
		}
	}
	return nil
}
