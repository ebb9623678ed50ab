package reader

import (
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/spv"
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
var acceptedCapabilities = map[uint32]capability{
	0: {}, 1: {}, 4437: {}, // Matrix, Shader, DeviceGroup
	// Every device has these. They are for images and derivatives, which other entry points may use.
	40: {}, 43: {}, 44: {}, 46: {}, 47: {}, 49: {}, 50: {}, 51: {},
	4436: removed,                               // StorageInputOutput16, which naga declares along with f16, and no compute shader can use
	71:   removed, 5301: removed, 5629: removed, // hints: UniformDecoration, ShaderNonUniform, ExpectAssumeKHR

	// Arithmetic, then storage buffers, uniform buffers and push constants.
	9: from(NeedF16), 4433: from(NeedF16), 4434: from(NeedF16), 4435: from(NeedF16),
	39: from(NeedInt8), 4448: storage8, 4449: storage8, 4450: storage8,
	10: from(NeedF64), 22: from(NeedInt16), 11: from(NeedInt64), 12: from(NeedInt64 | NeedInt64Atomics),
	// GroupNonUniform, then its Vote, Arithmetic, Ballot, Shuffle, ShuffleRelative, Clustered, Quad and Rotate.
	61: subgroups, 62: subgroups, 63: subgroups, 64: subgroups, 65: subgroups, 66: subgroups, 67: subgroups, 68: subgroups,
	6026: from(NeedSubgroups, "SPV_KHR_subgroup_rotate"),

	4441: {}, 4442: {}, // variable pointers into storage buffers, and into workgroup memory too
	4464: floatControls, 4465: floatControls, 4466: floatControls, 4467: floatControls, 4468: floatControls,
	5345: vulkanMemory, 5346: vulkanMemory,
	5347: from(0, "SPV_KHR_physical_storage_buffer"),
	6016: dotProduct, 6017: dotProduct, 6018: dotProduct, 6019: dotProduct,
	5612: atomicMinMax, 5613: atomicMinMax, 5616: atomicMinMax, 6033: atomicAdd, 6034: atomicAdd,
	6095: from(0, "SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float16_add"),
	6022: from(NeedMatrices, "SPV_KHR_cooperative_matrix"),
	5116: from(0, "SPV_KHR_bfloat16"), 5118: from(NeedMatrices, "SPV_KHR_bfloat16", "SPV_KHR_cooperative_matrix"),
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
			if _, ok := acceptedCapabilities[in[1]]; !ok {
				refused = b.describeCapability(in[1])
			}
		case spv.OpExtension:
			if !isAcceptedExtension(in.text(1)) {
				refused = fmt.Sprintf("the extension %q", in.text(1))
			}
		case spv.OpExtInstImport:
			if in.text(2) != "GLSL.std.450" && !b.nonSemantic[in[1]] {
				refused = fmt.Sprintf("the instruction set %q", in.text(2))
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
	if name, ok := refusedCapabilities[number]; ok {
		return fmt.Sprintf("capability %d (%s)", number, name)
	}
	for _, in := range b.globals {
		if in.Op() == spv.OpExtension && !isAcceptedExtension(in.text(1)) {
			return fmt.Sprintf("capability %d and the extension %q", number, in.text(1))
		}
	}
	return fmt.Sprintf("capability %d", number)
}

func (e *Entry) findNeeds() {
	for _, in := range e.globals {
		if in.Op() == spv.OpCapability {
			e.Needs |= acceptedCapabilities[in[1]].needs
		}
	}
	for in := range e.instructions() {
		if !isSubgroupOperation(in.Op()) {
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
	return within(declaration.Op(), spv.OpTypeInt, spv.OpTypeFloat) && declaration[2] != 32
}
