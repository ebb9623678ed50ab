package programs

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// checkFits refuses a module that the device cannot run, which to Vulkan would be undefined behaviour.
func checkFits(adapter *vk.Adapter, module *spirv.Module, table BindingTable) error {
	if err := checkMatrices(adapter, module); err != nil {
		return err
	}
	missing := shaderfeature.Missing(module.Code, shaderfeature.Of(adapter))
	if module.Features&spirv.SubgroupExtendedTypes != 0 {
		missing |= shaderfeature.SubgroupExtendedTypes &^ shaderfeature.Of(adapter)
	}
	if missing != 0 {
		return lacks(adapter, missing.String())
	}
	if modes := shaderfeature.MissingFloatModes(module.Code, shaderfeature.FloatModesOf(adapter)); modes != "" {
		return lacks(adapter, modes)
	}

	const smaller, fewer = "use a smaller @workgroup_size", "merge buffers"
	limits, size := &adapter.Limits, module.WorkgroupSize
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
		{"maxPushConstantsSize", pushBytes(module), limits.MaxPushConstantsSize, "pass the values in a uniform buffer"},
		{"maxPerStageDescriptorStorageBuffers", table.count(storageBuffer), MostStorageBuffers(limits), fewer},
		{"maxPerStageDescriptorUniformBuffers", table.count(uniformBuffer), mostUniformBuffers(limits), fewer},
		{"maxPerStageResources", uint64(len(table)) - table.count(sampler) - table.count(combinedSampler), limits.MaxPerStageResources, fewer + "; traps, printing and split grids take one each"},
	} {
		if limit.need > uint64(limit.most) {
			return &vkerr.LimitError{Limit: limit.name, Need: limit.need, Max: uint64(limit.most), Fix: limit.fix}
		}
	}
	return checkSubgroupSize(adapter, module)
}

func lacks(adapter *vk.Adapter, needs string) error {
	return unsupported("do without, or pick another device", "the kernel needs %s, which %s lacks", needs, adapter.Name)
}

func unsupported(fix, format string, args ...any) error {
	return &vkerr.Error{Code: vkerr.CodeUnsupported, Message: fmt.Sprintf(format, args...), Fix: fix, Err: vkerr.ErrUnsupported}
}

// checkSubgroupSize refuses a required subgroup size that the device cannot give, in full subgroups, to this workgroup.
func checkSubgroupSize(adapter *vk.Adapter, module *spirv.Module) error {
	size := shaderfeature.RequiredSubgroupSize(module.Code)
	limits, workgroup := &adapter.Limits, module.WorkgroupSize
	switch {
	case size == 0:
		return nil
	case limits.MaxSubgroupSize == 0:
		return unsupported("remove @subgroup_size and read the built-in value subgroup_size, or pick another device",
			"the kernel needs subgroups of %d (subgroupSizeControl), and %s lets no kernel choose: its default is %d", size, adapter.Name, limits.SubgroupSize)
	case size < limits.MinSubgroupSize || size > limits.MaxSubgroupSize || size&(size-1) != 0:
		return unsupported("give @subgroup_size a power of two in that range, which Adapter.Limits has as MinSubgroupSize and MaxSubgroupSize",
			"the kernel needs subgroups of %d, and %s has subgroup sizes from %d to %d", size, adapter.Name, limits.MinSubgroupSize, limits.MaxSubgroupSize)
	case workgroup[0]%size != 0:
		return &vkerr.Error{Code: vkerr.CodeCompileFailed, Fix: "make it a multiple",
			Message: fmt.Sprintf("the workgroup's x size of %d is not a multiple of the subgroup size of %d", workgroup[0], size)}
	}
	if subgroups := uint64(workgroup[0]/size) * uint64(workgroup[1]) * uint64(workgroup[2]); subgroups > uint64(limits.MaxComputeWorkgroupSubgroups) {
		return &vkerr.LimitError{Limit: "maxComputeWorkgroupSubgroups", Need: subgroups, Max: uint64(limits.MaxComputeWorkgroupSubgroups),
			Fix: fmt.Sprintf("use a smaller @workgroup_size, or a larger @subgroup_size: the device has sizes from %d to %d", limits.MinSubgroupSize, limits.MaxSubgroupSize)}
	}
	return nil
}

// MostStorageBuffers is how many one kernel may bind.
func MostStorageBuffers(limits *vk.Limits) uint32 {
	return min(limits.MaxPerStageDescriptorStorageBuffers, limits.MaxDescriptorSetStorageBuffers)
}

func mostUniformBuffers(limits *vk.Limits) uint32 {
	return min(limits.MaxPerStageDescriptorUniformBuffers, limits.MaxDescriptorSetUniformBuffers)
}
