package spirv

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/internal/printlog"
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/reader"
	"github.com/vkcompute/vkcompute/spirv/internal/sitetable"
	"github.com/vkcompute/vkcompute/spirv/internal/typenote"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// maxLoadedVariables keeps the entry point's list of inputs within one instruction.
const maxLoadedVariables = 1 << 14

// Load describes one compute entry point of precompiled SPIR-V, from this compiler or another. entry may be empty when
// there is only one. The Module's Code holds just that entry point, rewritten for Vulkan 1.1 if it was made for a later
// version. Specialisation constants keep their defaults; [LoadWith] sets them.
//
// A binding is named after its variable, else its block's only member, else its block, or after the argument of an
// OpenCL kernel. Variables that the entry point uses at one slot become one binding, with the first one's name and
// type. A buffer's address has the type u64.
//
// A combined image sampler, such as GLSL's sampler2D, becomes two bindings at one slot: the texture NAME, and then the
// sampler NAME_sampler. The sampler's Usage lacks Reads if the code only fetches texels or asks for the size.
//
// Load refuses arrays of buffers or images, texel buffers, capabilities that docs/spirv.md does not list, and code over
// 64 MiB. It checks the module's structure, but is no validator and adds no bounds checks: a driver may crash on
// invalid code, so run spirv-val on any that you do not trust.
//
// Calls of debugPrintf are left out with a warning, as they need an extension of Vulkan 1.1.
func Load(code []byte, entry string) (*Module, error) {
	chosen, err := readEntry(code, entry)
	if err != nil {
		return nil, err
	}
	var warnings []string
	if chosen.LeaveOutPrints() {
		warnings = append(warnings, "the calls of debugPrintf are left out, and will not print; spirv.LoadWith keeps them")
	}
	return loadEntry(chosen, Options{}, warnings)
}

// LoadWith is [Load] with options, of which it uses File, Entry, Constants and Integers. The last two set
// specialisation constants by name or by decimal id. Those become plain constants in the Module's Code, and its sizes
// and types follow from them. An id that the entry point uses with two different defaults must be set.
//
// Unlike Load, and like [Compile], it keeps calls of debugPrintf in the Code.
func LoadWith(code []byte, options Options) (*Module, error) {
	chosen, err := readEntry(code, options.Entry)
	if err != nil {
		return nil, err
	}
	return loadEntry(chosen, options, nil)
}

func loadEntry(chosen *reader.Entry, options Options, warnings []string) (*Module, error) {
	more, err := chosen.Specialize(override.Merge(options.Constants, options.Integers))
	if err != nil {
		return nil, err
	}
	l := loader{
		Entry: chosen, types: map[loadedType]*Type{}, heights: map[*Type]int{}, refusals: map[loadedType]error{},
		usedSlots: map[Slot]int{}, handles: map[uint32]*handleSlot{}, names: map[string]int{}, declared: map[string]bool{},
		arguments: argumentsByPlace(chosen.Arguments),
		module:    &Module{Entry: chosen.EntryName, WorkgroupSize: chosen.WorkgroupSize, Features: featuresOf(chosen.Needs)},
	}
	for _, text := range append(warnings, more...) {
		l.module.Warnings = append(l.module.Warnings, Diagnostic{Severity: SeverityWarning, File: cmp.Or(options.File, "shader.spv"), Message: text})
	}
	if len(chosen.Variables) > maxLoadedVariables {
		return nil, reader.Unsupported(fmt.Sprintf("more than %d module-scope variables", maxLoadedVariables), "split the shader")
	}
	if err := l.gatherHandles(); err != nil {
		return nil, err
	}
	for _, variable := range chosen.Variables {
		if err := l.variable(variable); err != nil {
			return nil, err
		}
	}
	l.listSamplings()
	l.listUnusedHandles()
	if err := l.checkAddressed(); err != nil {
		return nil, err
	}
	if err := l.trapSites(); err != nil {
		return nil, err
	}
	if l.module.Code, err = chosen.Code(); err != nil {
		return nil, err
	}
	l.module.makeRoomForTiles()
	for _, call := range printlog.Calls(l.module.Code) {
		if call.Problem != "" {
			l.module.Warnings = append(l.module.Warnings, Diagnostic{Severity: SeverityWarning, Message: call.Problem,
				File: cmp.Or(call.File, options.File, "shader.spv"), Line: call.Line, Column: call.Column})
		}
	}
	return l.module, nil
}

func readEntry(code []byte, name string) (*reader.Entry, error) {
	binary, err := reader.Parse(code)
	if err != nil {
		return nil, err
	}
	return binary.Entry(name)
}

type loader struct {
	*reader.Entry
	module        *Module
	types         map[loadedType]*Type
	heights       map[*Type]int          // how deep each type nests
	refusals      map[loadedType]error   // so that unused variables do not repeat the work
	usedSlots     map[Slot]int           // positions in module.Bindings
	handles       map[uint32]*handleSlot // by variable
	names         map[string]int         // how often each was wanted
	declared      map[string]bool        // the variables' names
	arguments     map[argumentPlace]reader.Argument
	pushConstants bool
}

func featuresOf(needs reader.Need) (features Features) {
	for need, feature := range map[reader.Need]Features{
		reader.NeedF16: F16, reader.NeedF64: F64, reader.NeedInt8: Int8, reader.NeedInt16: Int16, reader.NeedInt64: Int64,
		reader.NeedInt64Atomics: Int64Atomics, reader.NeedSubgroups: Subgroups,
		reader.NeedSubgroupExtendedTypes: SubgroupExtendedTypes, reader.NeedMatrices: SubgroupMatrices,
	} {
		if needs&need != 0 {
			features |= feature
		}
	}
	return features
}

func (l *loader) variable(id uint32) error {
	variable := l.Definition(id)
	pointer, used := l.Definition(variable[1]), l.Accesses[id] != 0
	if pointer.Op() != spv.OpTypePointer {
		return reader.Malformed("variable %%%d is not a pointer", id)
	}
	switch class := spv.StorageClass(variable[3]); {
	case class == spv.StorageBuffer || class == spv.Uniform || class == spv.PushConstant:
		binding, err := l.binding(id, class, pointer[3])
		if err == nil {
			return l.add(binding)
		}
		if used {
			return err
		}
		return nil // it is left out of the code
	case !used || class == spv.Input || class == spv.Private:
		return nil
	case class == spv.Workgroup:
		return l.workgroupVariable(variable, pointer[3])
	case class == spv.UniformConstant:
		return l.addHandles(l.handles[id])
	default:
		return reader.Unsupported(fmt.Sprintf("the variable %s of storage class %d", l.describe(id), class),
			"pass the data in a storage buffer")
	}
}

func (l *loader) describe(id uint32) string {
	if name := l.Name(reader.Target{ID: id}); name != "" {
		return fmt.Sprintf("%q", name)
	}
	return fmt.Sprintf("%%%d", id)
}

func (l *loader) workgroupVariable(variable reader.Instruction, pointee uint32) error {
	if initializer := variable.Word(4); initializer != 0 && l.Definition(initializer).Op() != spv.OpConstantNull {
		return reader.Unsupported("an initialiser other than zero for the workgroup variable "+l.describe(variable[2]),
			"fill it with stores")
	}
	t, err := l.typeOf(loadedType{id: pointee, implicit: true}, 0)
	if err == nil {
		l.module.WorkgroupBytes = min(align.Up(l.module.WorkgroupBytes, uint64(t.Align))+t.Size, maxLoadedTypeBytes)
	}
	return err
}

func (l *loader) binding(id uint32, class spv.StorageClass, blockID uint32) (binding Binding, err error) {
	variable, block := reader.Target{ID: id}, reader.Target{ID: blockID}
	switch l.Definition(blockID).Op() {
	case spv.OpTypeStruct:
	case spv.OpTypeArray, spv.OpTypeRuntimeArray:
		return binding, reader.Unsupported("the array of buffers "+l.describe(id), "give each buffer a binding of its own")
	default:
		return binding, reader.Malformed("buffer %s is not a struct", l.describe(id))
	}
	if binding.Type, err = l.blockType(blockID); err != nil {
		return binding, err
	}
	binding.MinSize = binding.Type.Size
	if array, offset := binding.Type.RuntimeArray(); array != nil {
		binding.MinSize = offset + uint64(array.Stride)
	}
	binding.Name = l.Name(variable)
	if fields := binding.Type.Fields; len(fields) == 1 {
		note, member := typenote.Split(l.Name(reader.Target{ID: blockID, Member: 1}))
		// WGSL compilers wrap a variable's type in a block. Tint calls its member "inner", and Slang "__member0".
		if fields[0].Offset == 0 && (member == "" || member == "inner" || member == "__member0" || binding.Name == "") {
			binding.Type = fields[0].Type
			binding.noteBuffer(note)
		}
		if binding.Name == "" && member != "inner" {
			binding.Name = member
		}
	}
	if binding.Name == "" {
		// Tint names only the block, after the variable.
		binding.Name = strings.TrimSuffix(strings.TrimSuffix(l.Name(block), "_tint_explicit_layout"), "_block")
	}

	switch {
	case class == spv.PushConstant:
		binding.Space = PushConstant
	case class == spv.Uniform && !l.Has(block, spv.DecorateBufferBlock):
		binding.Space = Uniform
	default:
		binding.Writable = !l.Has(variable, spv.DecorateNonWritable) && l.hasWritableMember(blockID) || l.Accesses[id]&reader.Written != 0
	}
	binding.Usage = usageOf(l.Accesses[id])
	if binding.Space != PushConstant {
		if binding.Slot, err = l.slotOf(id); err != nil {
			return binding, err
		}
	}
	if binding.Usage != 0 { // the other kernels of a module have variables at the same slots
		l.nameAfterArguments(&binding)
	}
	return binding, nil
}

func (l *loader) slotOf(id uint32) (Slot, error) {
	group, hasGroup := l.Decoration(reader.Target{ID: id}, spv.DecorateDescriptorSet)
	binding, hasBinding := l.Decoration(reader.Target{ID: id}, spv.DecorateBinding)
	if !hasGroup || !hasBinding {
		return Slot{}, reader.Malformed("%s lacks a descriptor set or a binding", l.describe(id))
	}
	return Slot{group, binding}, nil
}

func (l *loader) hasWritableMember(block uint32) bool {
	for i := range l.Definition(block)[2:] {
		if !l.Has(reader.Target{ID: block, Member: uint32(i + 1)}, spv.DecorateNonWritable) {
			return true
		}
	}
	return false
}

func usageOf(access reader.Access) (usage Usage) {
	for kind, uses := range map[reader.Access]Usage{
		reader.Named: Referenced, reader.Read: Reads | Revisits, reader.Written: Writes | Revisits, reader.Atomic: Atomics,
	} {
		if access&kind != 0 {
			usage |= uses
		}
	}
	return usage
}

func (l *loader) add(binding Binding) error {
	m := l.module
	switch position, taken := l.usedSlots[binding.Slot]; {
	case binding.Name == sidecarName && binding.Space == Storage:
		if binding.Usage != 0 {
			m.Sidecar = &binding.Slot
		}
		return nil
	case binding.Usage == 0:
	case binding.Name == launchName:
		return reader.Unsupported("a launch block made for one device", "compile it without Options.Target")
	case binding.Name == tablesName:
		return reader.Unsupported("constant tables that only its own device fills", "compile it without Options.Target")
	case binding.Space == PushConstant:
		if l.pushConstants {
			return reader.Malformed("the entry point uses two blocks of push constants")
		}
		l.pushConstants = true
	case taken:
		return alias(&m.Bindings[position], binding)
	default:
		l.usedSlots[binding.Slot] = len(m.Bindings)
	}
	l.appendBinding(binding)
	return nil
}

// appendBinding returns the name that the binding gets.
func (l *loader) appendBinding(binding Binding) string {
	binding.Name = l.uniqueName(binding)
	l.module.Bindings = append(l.module.Bindings, binding)
	return binding.Name
}

// alias adds to a binding what another view of the same buffer needs.
func alias(first *Binding, other Binding) error {
	if first.Space == Handle {
		return sharedSlot(first.Slot, "a buffer and an image or a sampler")
	} else if first.Space != other.Space {
		return sharedSlot(first.Slot, "a uniform and a storage buffer")
	}
	first.Writable = first.Writable || other.Writable
	first.Usage |= other.Usage
	first.MinSize = max(first.MinSize, other.MinSize)
	return nil
}

func (l *loader) uniqueName(binding Binding) string {
	wanted := binding.Name
	switch {
	case wanted != "":
	case binding.Space == PushConstant:
		wanted = "push_constants"
	default:
		wanted = fmt.Sprintf("binding_%d_%d", binding.Slot.Group, binding.Slot.Binding)
	}
	name := wanted
	for l.names[name] > 0 {
		l.names[wanted]++
		name = fmt.Sprintf("%s_%d", wanted, l.names[wanted])
	}
	l.names[name]++
	return name
}

func (l *loader) trapSites() error {
	if l.module.Sidecar == nil {
		return nil
	}
	if _, shared := l.usedSlots[*l.module.Sidecar]; shared {
		return reader.Malformed("the trap sidecar shares its slot with a buffer")
	}
	for _, text := range l.Strings {
		if site, isSite := sitetable.Decode(text); isSite {
			if site.Kind == trapsidecar.DataRace {
				return remedy.Errorf("compile the WGSL on the device with race checks, or save it without them",
					"the code has race checks, whose shadow memory a saved binary does not describe")
			}
			l.module.TrapSites = append(l.module.TrapSites, site)
		}
	}
	return nil
}
