package reader

import "fmt"

const compileFor11 = "compile a compute shader for Vulkan 1.1 (glslangValidator --target-env vulkan1.1) without it"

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
)

// inputOutput16 is a capability that naga declares along with f16. No compute shader can use it, so it is removed.
const inputOutput16 = 4436

// capabilityNeeds holds every capability that is accepted. None of them lets a pointer be selected or stored, which
// is what keeps [Binary.Entry] exact.
var capabilityNeeds = map[uint32]Need{
	0: 0, 1: 0, 4437: 0, // Matrix, Shader, DeviceGroup
	// Every device has these. They are for images and derivatives, which other entry points may use.
	40: 0, 43: 0, 44: 0, 46: 0, 47: 0, 49: 0, 50: 0, 51: 0,
	inputOutput16: 0,

	9: NeedF16, 4433: NeedF16, 4434: NeedF16, 4435: NeedF16, // arithmetic, storage buffers, uniform buffers, push constants
	39: NeedInt8, 4448: NeedInt8, 4449: NeedInt8, 4450: NeedInt8, // likewise
	10: NeedF64, 22: NeedInt16, 11: NeedInt64, 12: NeedInt64 | NeedInt64Atomics,
	// GroupNonUniform, then its Vote, Arithmetic, Ballot, Shuffle, ShuffleRelative and Quad.
	61: NeedSubgroups, 62: NeedSubgroups, 63: NeedSubgroups, 64: NeedSubgroups, 65: NeedSubgroups, 66: NeedSubgroups,
	68: NeedSubgroups,
}

// refusedCapabilities names those that compute shaders often have.
var refusedCapabilities = map[uint32]string{
	6: "Kernel, for OpenCL", 55: "StorageImageReadWithoutFormat", 56: "StorageImageWriteWithoutFormat",
	67: "GroupNonUniformClustered", 4441: "VariablePointersStorageBuffer",
	4442: "VariablePointers", 5301: "ShaderNonUniform", 5302: "RuntimeDescriptorArray",
	5345: "VulkanMemoryModel", 5347: "PhysicalStorageBufferAddresses", 6019: "DotProduct",
	6022: "CooperativeMatrixKHR", 6033: "AtomicFloat32AddEXT",
}

const extension8BitStorage = "SPV_KHR_8bit_storage"

// extensionIsKept holds every extension that is accepted. Those that are not kept only annotate, and are removed with
// their annotations, as the device would have to be opened with them.
var extensionIsKept = map[string]bool{
	"SPV_KHR_storage_buffer_storage_class": true, "SPV_KHR_16bit_storage": true, extension8BitStorage: true,
	"SPV_KHR_variable_pointers": true, "SPV_KHR_device_group": true,

	"SPV_KHR_non_semantic_info": false, "SPV_KHR_no_integer_wrap_decoration": false,
	"SPV_GOOGLE_decorate_string": false, "SPV_GOOGLE_hlsl_functionality1": false, "SPV_GOOGLE_user_type": false,
}

func (b *Binary) checkRequirements() error {
	for _, in := range b.globals {
		var refused string
		switch in.Op() {
		case OpCapability:
			if _, ok := capabilityNeeds[in[1]]; !ok {
				refused = fmt.Sprintf("capability %d", in[1])
			}
			if name, ok := refusedCapabilities[in[1]]; ok {
				refused += " (" + name + ")"
			}
		case OpExtension:
			if _, ok := extensionIsKept[in.text(1)]; !ok {
				refused = fmt.Sprintf("the extension %q", in.text(1))
			}
		case OpExtInstImport:
			if in.text(2) != "GLSL.std.450" && !b.nonSemantic[in[1]] {
				refused = fmt.Sprintf("the instruction set %q", in.text(2))
			}
		case OpMemoryModel:
			if in[1] != 0 || in[2] > 1 {
				refused = "a memory model other than Logical GLSL450"
			}
		}
		if refused != "" {
			return Unsupported(refused, compileFor11)
		}
	}
	return nil
}

// checkVersion13 refuses an instruction in a function that only versions after 1.3 allow.
func (b *Binary) checkVersion13(in Instruction) error {
	const laterLoopControls, oneMemoryOperandWords = ^uint32(0xf), 5
	var later bool
	switch op := in.Op(); op {
	case OpSelect:
		result := b.definitions[in.Word(1)].Op()
		later = result.within(OpTypeMatrix, OpTypeStruct) || (result == OpTypeVector) != (b.typeOf(in.Word(3)).Op() == OpTypeVector)
	case OpLoopMerge:
		later = in.Word(3)&laterLoopControls != 0
	case OpCopyMemory:
		later = len(in) > oneMemoryOperandWords
	case OpGroupBroadcast, OpGroupQuadBroadcast:
		later = !b.definitions[in.Word(5)].Op().within(OpConstantTrue, OpSpecConstantOp)
	default:
		later = op > OpGroupQuadSwap
	}
	if later {
		return Unsupported(fmt.Sprintf("a form of opcode %d that SPIR-V 1.3 lacks", in.Op()), compileFor11)
	}
	return nil
}

// typeOf returns the declaration of a value's type.
func (b *Binary) typeOf(value uint32) Instruction { return b.definitions[b.definitions[value].Word(1)] }

// isExtended reports whether a type holds numbers that are not 32 bits wide.
func (b *Binary) isExtended(declaration Instruction) bool {
	if declaration.Op() == OpTypeVector {
		declaration = b.definitions[declaration[2]]
	}
	return declaration.Op().within(OpTypeInt, OpTypeFloat) && declaration[2] != 32
}
