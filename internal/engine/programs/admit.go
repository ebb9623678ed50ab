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
	missing := shaderfeature.Missing(module.Code, adapter.ShaderFeatures)
	if module.Features&spirv.SubgroupExtendedTypes != 0 {
		missing |= shaderfeature.SubgroupExtendedTypes &^ adapter.ShaderFeatures
	}
	if missing != 0 {
		return &vkerr.Error{Code: vkerr.CodeUnsupported, Message: fmt.Sprintf("the kernel needs %s, which %s lacks", missing, adapter.Name),
			Fix: "do without, or pick another device", Err: vkerr.ErrUnsupported}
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
		{"maxPerStageDescriptorStorageBuffers", table.count(storageBuffer), mostStorageBuffers(limits), fewer},
		{"maxPerStageDescriptorUniformBuffers", table.count(uniformBuffer), mostUniformBuffers(limits), fewer},
		{"maxPerStageResources", uint64(len(table)), limits.MaxPerStageResources, fewer + "; traps and split grids take one each"},
	} {
		if limit.need > uint64(limit.most) {
			return &vkerr.LimitError{Limit: limit.name, Need: limit.need, Max: uint64(limit.most), Fix: limit.fix}
		}
	}
	return nil
}

func mostStorageBuffers(limits *vk.Limits) uint32 {
	return min(limits.MaxPerStageDescriptorStorageBuffers, limits.MaxDescriptorSetStorageBuffers)
}

func mostUniformBuffers(limits *vk.Limits) uint32 {
	return min(limits.MaxPerStageDescriptorUniformBuffers, limits.MaxDescriptorSetUniformBuffers)
}
