package spv

// Capability is something that a module asks of the device.
type Capability uint32

// The capabilities that a module may have.
const (
	CapMatrix                         Capability = 0
	CapShader                         Capability = 1
	CapFloat16                        Capability = 9
	CapFloat64                        Capability = 10
	CapInt64                          Capability = 11
	CapInt64Atomics                   Capability = 12
	CapInt16                          Capability = 22
	CapImageGatherExtended            Capability = 25
	CapImageCubeArray                 Capability = 34
	CapInt8                           Capability = 39
	CapInputAttachment                Capability = 40
	CapSampled1D                      Capability = 43
	CapImage1D                        Capability = 44
	CapSampledCubeArray               Capability = 45
	CapSampledBuffer                  Capability = 46
	CapImageBuffer                    Capability = 47
	CapStorageImageExtendedFormats    Capability = 49
	CapImageQuery                     Capability = 50
	CapDerivativeControl              Capability = 51
	CapStorageImageReadWithoutFormat  Capability = 55
	CapStorageImageWriteWithoutFormat Capability = 56
	CapGroupNonUniform                Capability = 61
	CapGroupNonUniformVote            Capability = 62
	CapGroupNonUniformArithmetic      Capability = 63
	CapGroupNonUniformBallot          Capability = 64
	CapGroupNonUniformShuffle         Capability = 65
	CapGroupNonUniformRelative        Capability = 66
	CapGroupNonUniformClustered       Capability = 67
	CapGroupNonUniformQuad            Capability = 68
	CapUniformDecoration              Capability = 71
	CapStorageBuffer16Bit             Capability = 4433
	CapUniformAndStorageBuffer16Bit   Capability = 4434
	CapStoragePushConstant16          Capability = 4435
	CapStorageInputOutput16           Capability = 4436
	CapDeviceGroup                    Capability = 4437
	CapVariablePointersStorageBuffer  Capability = 4441
	CapVariablePointers               Capability = 4442
	CapStorageBuffer8Bit              Capability = 4448
	CapUniformAndStorageBuffer8Bit    Capability = 4449
	CapStoragePushConstant8           Capability = 4450
	CapDenormPreserve                 Capability = 4464
	CapDenormFlushToZero              Capability = 4465
	CapSignedZeroInfNanPreserve       Capability = 4466
	CapRoundingModeRTE                Capability = 4467
	CapRoundingModeRTZ                Capability = 4468
	CapInt64Image                     Capability = 5016
	CapBFloat16Type                   Capability = 5116
	CapBFloat16CooperativeMatrix      Capability = 5118
	CapShaderNonUniform               Capability = 5301
	CapVulkanMemoryModel              Capability = 5345
	CapVulkanMemoryModelDeviceScope   Capability = 5346
	CapPhysicalStorageBufferAddresses Capability = 5347
	CapAtomicFloat32MinMax            Capability = 5612
	CapAtomicFloat64MinMax            Capability = 5613
	CapAtomicFloat16MinMax            Capability = 5616
	CapExpectAssume                   Capability = 5629
	CapDotProductInputAll             Capability = 6016
	CapDotProductInput4x8Bit          Capability = 6017
	CapDotProductInput4x8BitPacked    Capability = 6018
	CapDotProduct                     Capability = 6019
	CapCooperativeMatrix              Capability = 6022
	CapGroupNonUniformRotate          Capability = 6026
	CapAtomicFloat32Add               Capability = 6033
	CapAtomicFloat64Add               Capability = 6034
	CapAtomicFloat16Add               Capability = 6095
)

// OtherCapabilities names the rest of those that a compute shader, or another entry point beside it, may ask for,
// so that a refusal can say which it is.
var OtherCapabilities = map[Capability]string{
	2: "Geometry", 3: "Tessellation", 4: "Addresses", 5: "Linkage", 6: "Kernel", 7: "Vector16", 8: "Float16Buffer",
	18: "Groups", 21: "AtomicStorage", 27: "StorageImageMultisample", 28: "UniformBufferArrayDynamicIndexing",
	29: "SampledImageArrayDynamicIndexing", 30: "StorageBufferArrayDynamicIndexing",
	31: "StorageImageArrayDynamicIndexing", 32: "ClipDistance", 33: "CullDistance", 35: "SampleRateShading", 36: "ImageRect",
	37: "SampledRect", 41: "SparseResidency", 42: "MinLod", 48: "ImageMSArray", 52: "InterpolationFunction",
	57: "MultiViewport", 4212: "Float8EXT", 4213: "Float8CooperativeMatrixEXT", 4423: "SubgroupBallotKHR",
	4427: "DrawParameters", 4428: "WorkgroupMemoryExplicitLayoutKHR", 4429: "WorkgroupMemoryExplicitLayout8BitAccessKHR",
	4430: "WorkgroupMemoryExplicitLayout16BitAccessKHR", 4431: "SubgroupVoteKHR", 4439: "MultiView", 4472: "RayQueryKHR",
	4473: "UntypedPointersKHR", 4479: "RayTracingKHR", 5008: "Float16ImageAMD", 5009: "ImageGatherBiasLodAMD",
	5015: "ImageReadWriteLodAMD", 5055: "ShaderClockKHR", 5087: "QuadControlKHR", 5117: "BFloat16DotProductKHR",
	5120: "AbortKHR", 5128: "DescriptorHeapEXT", 5156: "PoisonFreezeKHR", 5282: "ImageFootprintNV", 5283: "MeshShadingEXT",
	5288: "ComputeDerivativeGroupQuadsKHR", 5297: "GroupNonUniformPartitionedEXT", 5302: "RuntimeDescriptorArray",
	5304: "UniformTexelBufferArrayDynamicIndexing", 5305: "StorageTexelBufferArrayDynamicIndexing",
	5306: "UniformBufferArrayNonUniformIndexing", 5307: "SampledImageArrayNonUniformIndexing",
	5308: "StorageBufferArrayNonUniformIndexing", 5309: "StorageImageArrayNonUniformIndexing",
	5311: "UniformTexelBufferArrayNonUniformIndexing", 5312: "StorageTexelBufferArrayNonUniformIndexing",
	5350: "ComputeDerivativeGroupLinearKHR", 5357: "CooperativeMatrixNV", 5373: "ShaderSMBuiltinsNV",
	5379: "DemoteToHelperInvocation", 5390: "BindlessTextureNV", 5394: "CooperativeVectorNV", 5404: "AtomicFloat16VectorNV",
	5414: "RawAccessChainsNV", 5425: "LongVectorEXT", 5426: "Shader64BitIndexingEXT", 5430: "CooperativeMatrixReductionsNV",
	5431: "CooperativeMatrixConversionsNV", 5432: "CooperativeMatrixPerElementOperationsNV",
	5433: "CooperativeMatrixTensorAddressingNV", 5434: "CooperativeMatrixBlockLoadsNV",
	5435: "CooperativeVectorTrainingNV", 5439: "TensorAddressingNV", 6024: "ReplicatedCompositesEXT",
	6025: "BitInstructions", 6029: "FloatControls2", 6030: "FMAKHR", 6094: "OptNoneEXT", 6400: "GroupUniformArithmeticKHR",
	6912: "DotProductFloat16AccFloat32VALVE", 6913: "DotProductFloat16AccFloat16VALVE", 6914: "DotProductBFloat16AccVALVE",
	6915: "DotProductFloat8AccFloat32VALVE",
}
