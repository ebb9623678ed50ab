package reader

// refusedCapabilities names those that a compute shader, or another entry point beside it, may have.
// A capability that is newer than this list is named by its number and the extension that brings it.
var refusedCapabilities = map[uint32]string{
	2: "Geometry", 3: "Tessellation", 4: "Addresses", 5: "Linkage", 6: "Kernel", 7: "Vector16", 8: "Float16Buffer",
	18: "Groups", 21: "AtomicStorage", 25: "ImageGatherExtended", 27: "StorageImageMultisample",
	28: "UniformBufferArrayDynamicIndexing", 29: "SampledImageArrayDynamicIndexing",
	30: "StorageBufferArrayDynamicIndexing", 31: "StorageImageArrayDynamicIndexing", 32: "ClipDistance", 33: "CullDistance",
	34: "ImageCubeArray", 35: "SampleRateShading", 41: "SparseResidency", 42: "MinLod", 45: "SampledCubeArray",
	52: "InterpolationFunction", 55: "StorageImageReadWithoutFormat", 56: "StorageImageWriteWithoutFormat",
	57: "MultiViewport", 4212: "Float8EXT", 4213: "Float8CooperativeMatrixEXT", 4423: "SubgroupBallotKHR",
	4427: "DrawParameters", 4428: "WorkgroupMemoryExplicitLayoutKHR", 4429: "WorkgroupMemoryExplicitLayout8BitAccessKHR",
	4430: "WorkgroupMemoryExplicitLayout16BitAccessKHR", 4431: "SubgroupVoteKHR", 4439: "MultiView", 4472: "RayQueryKHR",
	4473: "UntypedPointersKHR", 4479: "RayTracingKHR", 5016: "Int64ImageEXT", 5055: "ShaderClockKHR",
	5087: "QuadControlKHR", 5117: "BFloat16DotProductKHR",
	5120: "AbortKHR", 5128: "DescriptorHeapEXT", 5156: "PoisonFreezeKHR", 5283: "MeshShadingEXT",
	5288: "ComputeDerivativeGroupQuadsKHR", 5297: "GroupNonUniformPartitionedEXT", 5302: "RuntimeDescriptorArray",
	5304: "UniformTexelBufferArrayDynamicIndexing", 5305: "StorageTexelBufferArrayDynamicIndexing",
	5306: "UniformBufferArrayNonUniformIndexing", 5307: "SampledImageArrayNonUniformIndexing",
	5308: "StorageBufferArrayNonUniformIndexing", 5309: "StorageImageArrayNonUniformIndexing",
	5311: "UniformTexelBufferArrayNonUniformIndexing", 5312: "StorageTexelBufferArrayNonUniformIndexing",
	5350: "ComputeDerivativeGroupLinearKHR", 5357: "CooperativeMatrixNV", 5373: "ShaderSMBuiltinsNV",
	5379: "DemoteToHelperInvocation", 5394: "CooperativeVectorNV", 5404: "AtomicFloat16VectorNV", 5414: "RawAccessChainsNV",
	5425: "LongVectorEXT", 5426: "Shader64BitIndexingEXT", 5430: "CooperativeMatrixReductionsNV",
	5431: "CooperativeMatrixConversionsNV", 5432: "CooperativeMatrixPerElementOperationsNV",
	5433: "CooperativeMatrixTensorAddressingNV", 5434: "CooperativeMatrixBlockLoadsNV", 5435: "CooperativeVectorTrainingNV",
	5439: "TensorAddressingNV", 6024: "ReplicatedCompositesEXT", 6025: "BitInstructions",
	6029: "FloatControls2", 6030: "FMAKHR", 6094: "OptNoneEXT", 6400: "GroupUniformArithmeticKHR",
	6912: "DotProductFloat16AccFloat32VALVE", 6913: "DotProductFloat16AccFloat16VALVE", 6914: "DotProductBFloat16AccVALVE",
	6915: "DotProductFloat8AccFloat32VALVE",
}
