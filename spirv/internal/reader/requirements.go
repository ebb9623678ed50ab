package reader

import (
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
)

const compileWithout = "compile the shader without it; docs/spirv.md lists what can be loaded"

// Need is a set of optional device abilities.
type Need uint16

// The abilities that a module may need.
const (
	NeedF16 Need = 1 << iota
	NeedF64
	NeedInt8
	NeedInt16
	NeedInt64
	NeedInt64Atomics
	NeedSubgroups
	NeedSubgroupExtendedTypes
	NeedMatrices
)

// capability says what becomes of one that is accepted.
type capability struct {
	needs Need
	// extensions are what SPIR-V 1.3 wants beside it, and later versions may not.
	extensions []string
	// isRemoved is for one that changes no result, and that a device would have to be opened with.
	isRemoved bool
}

func from(needs Need, extensions ...string) capability {
	return capability{needs: needs, extensions: extensions}
}

var (
	storage8      = from(NeedInt8, "SPV_KHR_8bit_storage")
	subgroups     = from(NeedSubgroups)
	floatControls = from(0, "SPV_KHR_float_controls")
	vulkanMemory  = from(0, "SPV_KHR_vulkan_memory_model")
	dotProduct    = from(0, "SPV_KHR_integer_dot_product")
	atomicAdd     = from(0, "SPV_EXT_shader_atomic_float_add")
	atomicMinMax  = from(0, "SPV_EXT_shader_atomic_float_min_max")
	removed       = capability{isRemoved: true}
)

// acceptedCapabilities must hold none that package shaderfeature does not match with a device.
var acceptedCapabilities = map[spv.Capability]capability{
	spv.CapMatrix:      {},
	spv.CapShader:      {},
	spv.CapDeviceGroup: {},
	// Every device has these. Some are of use only to other entry points.
	spv.CapInputAttachment:             {},
	spv.CapSampled1D:                   {},
	spv.CapImage1D:                     {},
	spv.CapSampledBuffer:               {},
	spv.CapImageBuffer:                 {},
	spv.CapStorageImageExtendedFormats: {},
	spv.CapImageQuery:                  {},
	spv.CapDerivativeControl:           {},
	spv.CapImageCubeArray:              {},
	spv.CapSampledCubeArray:            {},
	spv.CapImageGatherExtended:         {},
	spv.CapInt64Image:                  from(NeedInt64, "SPV_EXT_shader_image_int64"),
	// Slang declares both for any such image. Each comes back if the entry point needs it.
	spv.CapStorageImageReadWithoutFormat:  removed,
	spv.CapStorageImageWriteWithoutFormat: removed,
	// naga declares this along with f16, and no compute shader can use it.
	spv.CapStorageInputOutput16: removed,
	// These are hints.
	spv.CapUniformDecoration: removed,
	spv.CapShaderNonUniform:  removed,
	spv.CapExpectAssume:      removed,

	spv.CapFloat16:                      from(NeedF16),
	spv.CapStorageBuffer16Bit:           from(NeedF16),
	spv.CapUniformAndStorageBuffer16Bit: from(NeedF16),
	spv.CapStoragePushConstant16:        from(NeedF16),
	spv.CapInt8:                         from(NeedInt8),
	spv.CapStorageBuffer8Bit:            storage8,
	spv.CapUniformAndStorageBuffer8Bit:  storage8,
	spv.CapStoragePushConstant8:         storage8,
	spv.CapFloat64:                      from(NeedF64),
	spv.CapInt16:                        from(NeedInt16),
	spv.CapInt64:                        from(NeedInt64),
	spv.CapInt64Atomics:                 from(NeedInt64 | NeedInt64Atomics),
	spv.CapGroupNonUniform:              subgroups,
	spv.CapGroupNonUniformVote:          subgroups,
	spv.CapGroupNonUniformArithmetic:    subgroups,
	spv.CapGroupNonUniformBallot:        subgroups,
	spv.CapGroupNonUniformShuffle:       subgroups,
	spv.CapGroupNonUniformRelative:      subgroups,
	spv.CapGroupNonUniformClustered:     subgroups,
	spv.CapGroupNonUniformQuad:          subgroups,
	spv.CapGroupNonUniformRotate:        from(NeedSubgroups, "SPV_KHR_subgroup_rotate"),

	spv.CapVariablePointersStorageBuffer:  {},
	spv.CapVariablePointers:               {},
	spv.CapDenormPreserve:                 floatControls,
	spv.CapDenormFlushToZero:              floatControls,
	spv.CapSignedZeroInfNanPreserve:       floatControls,
	spv.CapRoundingModeRTE:                floatControls,
	spv.CapRoundingModeRTZ:                floatControls,
	spv.CapVulkanMemoryModel:              vulkanMemory,
	spv.CapVulkanMemoryModelDeviceScope:   vulkanMemory,
	spv.CapPhysicalStorageBufferAddresses: from(0, "SPV_KHR_physical_storage_buffer"),
	spv.CapDotProductInputAll:             dotProduct,
	spv.CapDotProductInput4x8Bit:          dotProduct,
	spv.CapDotProductInput4x8BitPacked:    dotProduct,
	spv.CapDotProduct:                     dotProduct,
	spv.CapAtomicFloat32MinMax:            atomicMinMax,
	spv.CapAtomicFloat64MinMax:            atomicMinMax,
	spv.CapAtomicFloat16MinMax:            atomicMinMax,
	spv.CapAtomicFloat32Add:               atomicAdd,
	spv.CapAtomicFloat64Add:               atomicAdd,
	spv.CapAtomicFloat16Add:               from(0, "SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float16_add"),
	spv.CapCooperativeMatrix:              from(NeedMatrices, "SPV_KHR_cooperative_matrix"),
	spv.CapBFloat16Type:                   from(0, "SPV_KHR_bfloat16"),
	spv.CapBFloat16CooperativeMatrix:      from(NeedMatrices, "SPV_KHR_bfloat16", "SPV_KHR_cooperative_matrix"),
}

// extensionIsKept holds the accepted extensions that no capability asks for. Those that are not kept only annotate,
// and are removed with their annotations, as the device would have to be opened with them.
var extensionIsKept = map[string]bool{
	"SPV_KHR_storage_buffer_storage_class": true, "SPV_KHR_16bit_storage": true, "SPV_KHR_variable_pointers": true,
	"SPV_KHR_device_group": true,

	"SPV_KHR_non_semantic_info": false, "SPV_KHR_relaxed_extended_instruction": false,
	"SPV_KHR_no_integer_wrap_decoration": false, "SPV_KHR_expect_assume": false, "SPV_EXT_descriptor_indexing": false,
	"SPV_GOOGLE_decorate_string": false, "SPV_GOOGLE_hlsl_functionality1": false, "SPV_GOOGLE_user_type": false,
	"SPV_EXT_physical_storage_buffer": false, // the KHR extension takes its place
}

func isAcceptedExtension(name string) bool {
	for _, c := range acceptedCapabilities {
		if slices.Contains(c.extensions, name) {
			return true
		}
	}
	_, ok := extensionIsKept[name]
	return ok
}

func (b *Binary) checkRequirements() error {
	for _, in := range b.globals {
		var refused string
		switch in.Op() {
		case spv.OpCapability:
			if _, ok := acceptedCapabilities[spv.Capability(in[1])]; !ok {
				refused = b.describeCapability(in[1])
			}
		case spv.OpExtension:
			if !isAcceptedExtension(in.Text(1)) {
				refused = fmt.Sprintf("the extension %q", in.Text(1))
			}
		case spv.OpExtInstImport:
			if in.Text(2) != "GLSL.std.450" && !b.nonSemantic[in[1]] {
				refused = fmt.Sprintf("the instruction set %q", in.Text(2))
			}
		case spv.OpMemoryModel:
			if in[1] != spv.AddressingLogical && in[1] != spv.AddressingPhysicalStorageBuffer64 || in[2] > spv.MemoryGLSL450 && in[2] != spv.MemoryVulkan {
				refused = "an addressing or memory model of OpenCL's"
			}
		}
		if refused != "" {
			return Unsupported(refused, compileWithout)
		}
	}
	return nil
}

func (b *Binary) describeCapability(number uint32) string {
	if name, ok := spv.OtherCapabilities[spv.Capability(number)]; ok {
		return fmt.Sprintf("capability %d (%s)", number, name)
	}
	for _, in := range b.globals {
		if in.Op() == spv.OpExtension && !isAcceptedExtension(in.Text(1)) {
			return fmt.Sprintf("capability %d and the extension %q", number, in.Text(1))
		}
	}
	return fmt.Sprintf("capability %d", number)
}

func (e *Entry) findNeeds() {
	for _, in := range e.globals {
		if in.Op() == spv.OpCapability {
			e.Needs |= acceptedCapabilities[spv.Capability(in[1])].needs
		}
	}
	for in := range e.instructions() {
		if !in.Op().IsSubgroupOperation() {
			continue
		}
		// Only the vote on equality has a value whose type is not its result's.
		if e.isExtended(e.definitions[in.Word(1)]) || in.Op() == spv.OpGroupNonUniformAllEqual && e.isExtended(e.typeOf(in.Word(4))) {
			e.Needs |= NeedSubgroupExtendedTypes
		}
	}
}

// isExtended reports whether a type holds numbers that are not 32 bits wide.
func (b *Binary) isExtended(declaration Instruction) bool {
	if declaration.Op() == spv.OpTypeVector {
		declaration = b.definitions[declaration[2]]
	}
	return declaration.Op().Within(spv.OpTypeInt, spv.OpTypeFloat) && declaration[2] != 32
}
