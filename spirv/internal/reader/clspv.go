package reader

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/spv"
)

// clspvReflection, with a version after it, names the instructions in which clspv describes OpenCL kernels to a host.
const clspvReflection = "NonSemantic.ClspvReflection."

// The instructions of that set.
const (
	clspvKernel                = 1
	clspvStorageBuffer         = 3
	clspvUniformBuffer         = 4
	clspvValueInStorage        = 5
	clspvValueInUniform        = 6
	clspvValueInPush           = 7
	clspvSampledImage          = 8
	clspvStorageImage          = 9
	clspvSampler               = 10
	clspvLocalArgument         = 11
	clspvWorkgroupSize         = 12
	clspvGlobalOffset          = 13
	clspvWorkDimensions        = 14
	clspvLiteralSampler        = 23
	clspvRequiredWorkgroupSize = 24
	clspvSubgroupMaxSize       = 25
	clspvAddressInPush         = 26
	clspvAddressInUniform      = 27
	clspvFirstImageInfo        = 30
	clspvLastImageInfo         = 33
	clspvSamplerMask           = 41
)

// clspvPushConstants names the values that an OpenCL runtime would put among the push constants.
var clspvPushConstants = map[uint32]string{
	15: "global_offset", 16: "enqueued_local_size", 17: "global_size", 18: "region_offset", 19: "num_workgroups",
	20: "region_group_offset",
}

// The buffers that an OpenCL runtime would make and fill: those at a binding, and those that are reached by address.
var (
	clspvBoundData     = map[uint32]string{21: "constants in a buffer", 22: "constants in a buffer", 28: "program-scope variables", 39: "printf"}
	clspvAddressedData = map[uint32]string{36: "constants in a buffer", 37: "program-scope variables", 40: "printf"}
)

// Argument is a buffer, an image, a sampler or a value that an OpenCL kernel takes.
type Argument struct {
	Name string
	// Set and Binding mean nothing if IsPushed.
	Set, Binding uint32
	IsPushed     bool
	// A value lies at Offset in its block. Size is 0 for anything else.
	Offset, Size uint32
}

// reflected is one instruction of the set. All its operands are ids.
type reflected struct {
	*Binary
	in Instruction
}

func (r reflected) kind() uint32         { return r.in.Word(4) }
func (r reflected) operand(i int) uint32 { return r.in.Word(5 + i) }

func (r reflected) number(i int) uint32 {
	value, _ := r.scalar(r.operand(i))
	return uint32(value.bits)
}

// readReflection names the arguments and specialisation constants of a kernel from clspv, whose code has no names.
func (e *Entry) readReflection() error {
	byID := map[uint32]*Constant{}
	for _, c := range e.Constants {
		byID[c.ID] = c
	}
	name := func(id uint32, name string) *Constant {
		c := byID[id]
		if c == nil {
			return &Constant{} // the optimizer has removed it
		}
		c.addName(name)
		return c
	}
	usedSlots := e.usedSlots()
	var kernel uint32
	var required [3]uint32
	var sizes [3]*Constant
	names := map[uint32]string{} // by the id of an ArgumentInfo
	for _, in := range e.reflection {
		r := reflected{e.Binary, in}
		if text := e.definitions[r.operand(0)]; text.Op() == spv.OpString {
			names[in.Word(2)] = text.Text(2)
		}
		isOurs := kernel != 0 && r.operand(0) == kernel
		switch kind := r.kind(); {
		case kind == clspvKernel && r.operand(0) == e.function:
			kernel = in.Word(2)
		case kind == clspvWorkgroupSize:
			for axis := range sizes {
				sizes[axis] = name(r.number(axis), "workgroup_size_"+"xyz"[axis:axis+1])
			}
		case kind == clspvGlobalOffset:
			for axis := range 3 {
				name(r.number(axis), "global_offset_"+"xyz"[axis:axis+1])
			}
		case kind == clspvWorkDimensions:
			name(r.number(0), "work_dim")
		case kind == clspvSubgroupMaxSize:
			name(r.number(0), "subgroup_max_size").require("tells the kernel the device's largest subgroup size")
		case clspvPushConstants[kind] != "":
			e.Arguments = append(e.Arguments, Argument{Name: clspvPushConstants[kind], IsPushed: true, Offset: r.number(0), Size: r.number(1)})
		case clspvAddressedData[kind] != "", clspvBoundData[kind] != "" && usedSlots[[2]uint32{r.number(0), r.number(1)}]:
			return Unsupported("clspv's "+clspvAddressedData[kind]+clspvBoundData[kind], "compile the kernel without that, or pass the data as an argument")
		case kind == clspvLiteralSampler && usedSlots[[2]uint32{r.number(0), r.number(1)}]:
			name, err := literalSamplerName(r.number(2))
			if err != nil {
				return err
			}
			e.Arguments = append(e.Arguments, Argument{Name: name, Set: r.number(0), Binding: r.number(1)})
		case !isOurs:
		case clspvFirstImageInfo <= kind && kind <= clspvLastImageInfo:
			return Unsupported("clspv's get_image_channel_order or get_image_channel_data_type", "pass the answer as an argument")
		case kind == clspvRequiredWorkgroupSize:
			required = [3]uint32{r.number(1), r.number(2), r.number(3)}
		case kind == clspvLocalArgument:
			name(r.number(2), names[r.operand(4)]).require("counts the elements of a local argument")
		default:
			if argument, ok := r.argument(names); ok {
				e.Arguments = append(e.Arguments, argument)
			}
		}
	}
	// Kernels that share a module share its constants, so one's reqd_work_group_size is only noted here.
	for axis, c := range sizes {
		if c != nil {
			c.fixed = required[axis]
		}
	}
	return nil
}

// argument reads the operands that follow the kernel and the argument's position.
func (r reflected) argument(names map[uint32]string) (a Argument, ok bool) {
	switch r.kind() {
	case clspvStorageBuffer, clspvUniformBuffer, clspvSampledImage, clspvStorageImage, clspvSampler:
		a = Argument{Name: names[r.operand(4)], Set: r.number(2), Binding: r.number(3)}
	case clspvValueInStorage, clspvValueInUniform, clspvAddressInUniform:
		a = Argument{Name: names[r.operand(6)], Set: r.number(2), Binding: r.number(3), Offset: r.number(4), Size: r.number(5)}
	case clspvSamplerMask:
		a = Argument{Name: fmt.Sprint("sampler_mask_", r.number(1)), IsPushed: true, Offset: r.number(2), Size: r.number(3)}
	case clspvValueInPush, clspvAddressInPush:
		a = Argument{Name: names[r.operand(4)], IsPushed: true, Offset: r.number(2), Size: r.number(3)}
	}
	return a, a.Name != ""
}

// literalSamplerName names a sampler that an OpenCL runtime would make from its CLK_ flags, after what a host must pass.
func literalSamplerName(flags uint32) (string, error) {
	const normalised, addressBits, linear = 0x1, 0xe, 0x20
	address, isKnown := map[uint32]string{0: "clamp", 2: "clamp", 6: "repeat", 8: "mirror"}[flags&addressBits]
	switch {
	case flags&normalised == 0:
		return "", Unsupported("a sampler with CLK_NORMALIZED_COORDS_FALSE", "read the image without a sampler, or use normalised coordinates")
	case !isKnown:
		return "", Unsupported("a sampler with CLK_ADDRESS_CLAMP, which has a border", "use CLK_ADDRESS_CLAMP_TO_EDGE")
	case flags&linear != 0:
		return "sampler_linear_" + address, nil
	}
	return "sampler_nearest_" + address, nil
}

func (e *Entry) usedSlots() map[[2]uint32]bool {
	slots := map[[2]uint32]bool{}
	for variable, access := range e.Accesses {
		set, _ := e.Decoration(Target{ID: variable}, spv.DecorateDescriptorSet)
		if binding, isBound := e.Decoration(Target{ID: variable}, spv.DecorateBinding); isBound && access != 0 {
			slots[[2]uint32{set, binding}] = true
		}
	}
	return slots
}
