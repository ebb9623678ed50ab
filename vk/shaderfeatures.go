package vk

import "github.com/vkcompute/vkcompute/internal/shaderfeature"

func (f *featureChain) shaderFeatures() (offered shaderfeature.Set) {
	core := &f.head.Features
	for feature, flag := range map[shaderfeature.Set]Bool32{
		shaderfeature.Float16:               f.float16Int8.ShaderFloat16,
		shaderfeature.Float64:               core.ShaderFloat64,
		shaderfeature.Int8:                  f.float16Int8.ShaderInt8,
		shaderfeature.Int16:                 core.ShaderInt16,
		shaderfeature.Int64:                 core.ShaderInt64,
		shaderfeature.Storage16:             f.storage16.StorageBuffer16BitAccess,
		shaderfeature.Uniform16:             f.storage16.UniformAndStorageBuffer16BitAccess,
		shaderfeature.PushConstant16:        f.storage16.StoragePushConstant16,
		shaderfeature.Storage8:              f.storage8.StorageBuffer8BitAccess,
		shaderfeature.Uniform8:              f.storage8.UniformAndStorageBuffer8BitAccess,
		shaderfeature.PushConstant8:         f.storage8.StoragePushConstant8,
		shaderfeature.BufferAtomics64:       f.atomicInt64.ShaderBufferInt64Atomics,
		shaderfeature.WorkgroupAtomics64:    f.atomicInt64.ShaderSharedInt64Atomics,
		shaderfeature.SubgroupExtendedTypes: f.extendedTypes.ShaderSubgroupExtendedTypes,

		shaderfeature.SubgroupRotate:                f.rotate.shaderSubgroupRotate,
		shaderfeature.SubgroupRotateClustered:       f.rotate.shaderSubgroupRotateClustered,
		shaderfeature.MemoryModel:                   f.memoryModel.vulkanMemoryModel,
		shaderfeature.MemoryModelDeviceScope:        f.memoryModel.vulkanMemoryModelDeviceScope,
		shaderfeature.VariablePointersStorageBuffer: f.pointers.variablePointersStorageBuffer,
		shaderfeature.VariablePointers:              f.pointers.variablePointers,
		shaderfeature.IntegerDotProduct:             f.dotProduct.shaderIntegerDotProduct,
		shaderfeature.StandardUniformLayout:         f.uniformLayout.UniformBufferStandardLayout,
		shaderfeature.ScalarBlockLayout:             f.scalarLayout.ScalarBlockLayout,
		shaderfeature.BufferAddresses:               f.addresses.bufferDeviceAddress,
		shaderfeature.ZeroedWorkgroupMemory:         f.zeroed.shaderZeroInitializeWorkgroupMemory,
		shaderfeature.Matrices:                      f.matrices.cooperativeMatrix,
		shaderfeature.BFloat16:                      f.bfloat16.shaderBFloat16Type,
		shaderfeature.BFloat16Matrices:              f.bfloat16.shaderBFloat16CooperativeMatrix,

		shaderfeature.CubeArrays:               core.ImageCubeArray,
		shaderfeature.GatherOffsets:            core.ShaderImageGatherExtended,
		shaderfeature.ReadWithoutFormat:        core.ShaderStorageImageReadWithoutFormat,
		shaderfeature.WriteWithoutFormat:       core.ShaderStorageImageWriteWithoutFormat,
		shaderfeature.ImageAtomics64:           f.imageInt64.shaderImageInt64Atomics,
		shaderfeature.ImageFloat32Atomics:      f.atomicFloat.shaderImageFloat32Atomics,
		shaderfeature.ImageFloat32AtomicAdd:    f.atomicFloat.shaderImageFloat32AtomicAdd,
		shaderfeature.ImageFloat32AtomicMinMax: f.atomicFloat2.shaderImageFloat32AtomicMinMax,

		shaderfeature.BufferFloat16Atomics:         f.atomicFloat2.shaderBufferFloat16Atomics,
		shaderfeature.BufferFloat16AtomicAdd:       f.atomicFloat2.shaderBufferFloat16AtomicAdd,
		shaderfeature.BufferFloat16AtomicMinMax:    f.atomicFloat2.shaderBufferFloat16AtomicMinMax,
		shaderfeature.BufferFloat32Atomics:         f.atomicFloat.shaderBufferFloat32Atomics,
		shaderfeature.BufferFloat32AtomicAdd:       f.atomicFloat.shaderBufferFloat32AtomicAdd,
		shaderfeature.BufferFloat32AtomicMinMax:    f.atomicFloat2.shaderBufferFloat32AtomicMinMax,
		shaderfeature.BufferFloat64Atomics:         f.atomicFloat.shaderBufferFloat64Atomics,
		shaderfeature.BufferFloat64AtomicAdd:       f.atomicFloat.shaderBufferFloat64AtomicAdd,
		shaderfeature.BufferFloat64AtomicMinMax:    f.atomicFloat2.shaderBufferFloat64AtomicMinMax,
		shaderfeature.WorkgroupFloat16Atomics:      f.atomicFloat2.shaderSharedFloat16Atomics,
		shaderfeature.WorkgroupFloat16AtomicAdd:    f.atomicFloat2.shaderSharedFloat16AtomicAdd,
		shaderfeature.WorkgroupFloat16AtomicMinMax: f.atomicFloat2.shaderSharedFloat16AtomicMinMax,
		shaderfeature.WorkgroupFloat32Atomics:      f.atomicFloat.shaderSharedFloat32Atomics,
		shaderfeature.WorkgroupFloat32AtomicAdd:    f.atomicFloat.shaderSharedFloat32AtomicAdd,
		shaderfeature.WorkgroupFloat32AtomicMinMax: f.atomicFloat2.shaderSharedFloat32AtomicMinMax,
		shaderfeature.WorkgroupFloat64Atomics:      f.atomicFloat.shaderSharedFloat64Atomics,
		shaderfeature.WorkgroupFloat64AtomicAdd:    f.atomicFloat.shaderSharedFloat64AtomicAdd,
		shaderfeature.WorkgroupFloat64AtomicMinMax: f.atomicFloat2.shaderSharedFloat64AtomicMinMax,
	} {
		if flag != False {
			offered |= feature
		}
	}
	return offered
}

func subgroupFeatures(p *PhysicalDeviceSubgroupProperties) (offered shaderfeature.Set) {
	for feature, class := range map[shaderfeature.Set]SubgroupFeatureFlags{
		shaderfeature.SubgroupBasic:           SubgroupFeatureBasic,
		shaderfeature.SubgroupVote:            SubgroupFeatureVote,
		shaderfeature.SubgroupArithmetic:      SubgroupFeatureArithmetic,
		shaderfeature.SubgroupBallot:          SubgroupFeatureBallot,
		shaderfeature.SubgroupShuffle:         SubgroupFeatureShuffle,
		shaderfeature.SubgroupShuffleRelative: SubgroupFeatureShuffleRelative,
		shaderfeature.SubgroupQuad:            SubgroupFeatureQuad,
		shaderfeature.SubgroupClustered:       SubgroupFeatureClustered,
	} {
		if p.SupportedStages&ShaderStageCompute != 0 && p.SupportedOperations&class != 0 {
			offered |= feature
		}
	}
	return offered
}

// setShaderFeatures also sets the groups in Features.
func (a *Adapter) setShaderFeatures(offered shaderfeature.Set) {
	shaderfeature.SetFeatures(a, offered)
	f := &a.Features
	f.Float16, f.Float64 = offered.Has(shaderfeature.F16), offered.Has(shaderfeature.Float64)
	f.Int8, f.Int16 = offered.Has(shaderfeature.I8), offered.Has(shaderfeature.Int16)
	f.Int64, f.Int64Atomics = offered.Has(shaderfeature.Int64), offered.Has(shaderfeature.Int64|shaderfeature.Atomics64)
	f.Subgroups, f.SubgroupExtendedTypes = offered.Has(shaderfeature.Subgroups), offered.Has(shaderfeature.SubgroupExtendedTypes)
}
