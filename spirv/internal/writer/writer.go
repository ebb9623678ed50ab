// Package writer turns the IR into SPIR-V 1.3 for Vulkan 1.1.
//
// It makes one pass over the functions, and declares types, constants and built-in variables when they are first
// needed. It decides nothing about WGSL. It does avoid the instructions that drivers are known to get wrong.
package writer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/printlog"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sitetable"
	"github.com/vkcompute/vkcompute/spirv/internal/typenote"
)

// SPIR-V's limits, beyond which a driver need not accept a module.
const (
	maxIDs              = 4194303
	maxInstructionWords = 65535
	maxNesting          = 1023
	maxParams           = 255
	maxIndices          = 255
	maxLocals           = 524287
	maxGlobals          = 65535
	maxNameBytes        = 1024
)

// Options holds the workarounds that only some drivers need.
type Options struct {
	// Precise forbids the driver to rearrange float arithmetic, with the controls in Floats.
	Precise bool
	Floats  target.Floats
	// AvoidFloatSignOps writes float negation and abs as bit operations.
	AvoidFloatSignOps bool
	// LockstepSubgroups writes a subgroup's barrier as one that only orders memory.
	LockstepSubgroups bool
	// VeilLateUniforms hides from the driver what is loaded from each uniform buffer after the third.
	VeilLateUniforms bool
	// OneRow gives the device a workgroup with one axis, and computes the built-in values that depend on its shape.
	OneRow bool
}

// Output is a binary and what it needs of the device.
type Output struct {
	Code         []uint32
	Capabilities []spv.Capability
	// WideSubgroups says that a subgroup operation works on 16-bit or 64-bit values.
	WideSubgroups bool
	// BufferAtomics64 and WorkgroupAtomics64 say in which memory an atomic operation works on 64 bits.
	BufferAtomics64, WorkgroupAtomics64 bool
}

// id is a SPIR-V result id. It is a plain word, as ids and literals stand side by side in every instruction.
type id = uint32

// section is a run of instructions.
type section []uint32

func (s *section) put(op spv.Op, operands ...uint32) {
	*s = append(append(*s, uint32(len(operands)+1)<<16|uint32(op)), operands...)
}

// putText writes an instruction with a string between two groups of operands.
func (s *section) putText(op spv.Op, before []uint32, text string, after ...uint32) {
	start := len(*s)
	*s = append(append(*s, 0), before...)
	for i := 0; i <= len(text); i += 4 {
		var word uint32
		for j := range min(4, len(text)-i) {
			word |= uint32(text[i+j]) << (8 * j)
		}
		*s = append(*s, word)
	}
	*s = append(*s, after...)
	(*s)[start] = uint32(len(*s)-start)<<16 | uint32(op)
}

type writer struct {
	m       *ir.Module
	options Options
	out     Output
	err     error

	names, decorations, declarations, code section

	lastID    id
	glsl      id
	values    []id
	funcs     []id
	types     [2][]id // by layout
	blocks    map[blockKey]id
	pointers  map[pointerKey]id
	funcTypes map[string]id
	inputs    []input
	operands  []uint32 // scratch for one instruction
	veil      veilCondition
	printing  printing
	// components holds the types that only subgroup matrices have.
	components map[tile.Component]id

	// sampledImages holds the type of each kind of texture when it is paired with a sampler.
	sampledImages map[ir.TypeID]id

	veiledUniforms map[ir.Value]bool

	function
}

// input is a built-in variable.
type input struct {
	which    spv.BuiltIn
	variable id
}

// Write encodes a module that holds no Trap or LoopPass instruction. It fails only where SPIR-V has a limit.
func Write(m *ir.Module, options Options) (Output, error) {
	w := &writer{
		m: m, options: options,
		code:      make(section, 0, 4*len(m.Insts)),
		values:    make([]id, len(m.Insts)),
		funcs:     make([]id, len(m.Funcs)),
		blocks:    map[blockKey]id{},
		pointers:  map[pointerKey]id{},
		funcTypes: map[string]id{},
	}
	if options.VeilLateUniforms {
		w.veiledUniforms = lateUniforms(m)
	}
	w.require(spv.CapShader)
	if m.HasTiles {
		w.out.Capabilities = append(w.out.Capabilities, spv.CapCooperativeMatrix, spv.CapVulkanMemoryModel, spv.CapVulkanMemoryModelDeviceScope)
		w.components = map[tile.Component]id{}
	}
	w.glsl = w.newID()
	for i := range w.funcs {
		w.funcs[i] = w.newID()
	}
	w.limit("module-scope variables", len(m.Globals), maxGlobals)
	for i := range m.Globals {
		w.global(&m.Globals[i])
	}
	for i, f := range m.Funcs {
		w.writeFunc(f, w.funcs[i])
	}
	for _, name := range m.Names {
		if named := w.values[name.Value]; named != 0 {
			w.name(named, name.Text)
		}
	}
	w.assemble()
	return w.out, w.err
}

func (w *writer) assemble() {
	var head section = []uint32{spv.Magic, spv.Version13, 0, 0, 0}
	controls := w.floatControls()
	for _, control := range controls {
		w.require(control.capability)
	}
	slices.Sort(w.out.Capabilities)
	for _, capability := range w.out.Capabilities {
		head.put(spv.OpCapability, uint32(capability))
	}
	if len(controls) > 0 {
		head.putText(spv.OpExtension, nil, "SPV_KHR_float_controls")
	}
	if slices.Contains(w.out.Capabilities, spv.CapAtomicFloat32Add) {
		head.putText(spv.OpExtension, nil, "SPV_EXT_shader_atomic_float_add")
	}
	if slices.Contains(w.out.Capabilities, spv.CapBFloat16Type) {
		head.putText(spv.OpExtension, nil, "SPV_KHR_bfloat16")
	}
	if slices.Contains(w.out.Capabilities, spv.CapInt64Image) {
		head.putText(spv.OpExtension, nil, "SPV_EXT_shader_image_int64")
	}
	memoryModel := uint32(spv.MemoryGLSL450)
	if w.m.HasTiles {
		memoryModel = spv.MemoryVulkan
		head.putText(spv.OpExtension, nil, "SPV_KHR_cooperative_matrix")
		head.putText(spv.OpExtension, nil, "SPV_KHR_vulkan_memory_model")
	}
	if w.printing.set != 0 {
		head.putText(spv.OpExtension, nil, printlog.Extension)
		head.putText(spv.OpExtInstImport, []uint32{w.printing.set}, w.printSet())
	}
	head.putText(spv.OpExtInstImport, []uint32{w.glsl}, "GLSL.std.450")
	head.put(spv.OpMemoryModel, spv.AddressingLogical, memoryModel)
	entry := w.funcs[0]
	var inputs []id
	for _, in := range w.inputs {
		inputs = append(inputs, in.variable)
	}
	w.limit("bytes in the entry point's name", len(w.m.Entry().Name), maxInstructionWords)
	head.putText(spv.OpEntryPoint, []uint32{spv.ModelGLCompute, entry}, w.m.Entry().Name, inputs...)
	size := w.m.WorkgroupSize
	if w.options.OneRow {
		size = [3]uint32{w.m.Invocations(), 1, 1}
	}
	head.put(spv.OpExecutionMode, entry, spv.ModeLocalSize, size[0], size[1], size[2])
	for _, control := range controls {
		head.put(spv.OpExecutionMode, entry, control.mode, control.bits)
	}
	if size := w.m.SubgroupSize; size != 0 {
		head.putText(spv.OpString, []uint32{w.newID()}, shaderfeature.SubgroupSizeMark(size))
	}
	for _, variable := range w.m.Globals {
		if variable.TileRoom != 0 {
			head.putText(spv.OpString, []uint32{w.newID()}, tile.Room{Group: variable.Group, Binding: variable.Binding, Bytes: variable.TileRoom}.String())
		}
		if variable.External {
			head.putText(spv.OpString, []uint32{w.newID()}, typenote.External(variable.Group, variable.Binding))
		}
		if variable.BGRA {
			head.putText(spv.OpString, []uint32{w.newID()}, typenote.BGRA(variable.Group, variable.Binding))
		}
	}
	for _, site := range w.m.Sites {
		text := sitetable.Encode(site.Site)
		w.limit("bytes in a trap's tag and file name", len(text), maxInstructionWords)
		head.putText(spv.OpString, []uint32{w.newID()}, text)
	}
	w.limit("ids", int(w.lastID)+1, maxIDs)
	head[3] = w.lastID + 1
	w.out.Code = slices.Concat(head, w.printing.strings, w.names, w.decorations, w.declarations, w.code)
}

func (w *writer) newID() id {
	w.lastID++
	return w.lastID
}

func (w *writer) limit(what string, count, most int) {
	if count > most && w.err == nil {
		w.err = fmt.Errorf("the shader needs %d %s, and SPIR-V's limit is %d", count, what, most)
	}
}

func (w *writer) require(capability spv.Capability) {
	if !slices.Contains(w.out.Capabilities, capability) {
		w.out.Capabilities = append(w.out.Capabilities, capability)
	}
}

func (w *writer) name(target id, text string) {
	if text != "" {
		w.names.putText(spv.OpName, []uint32{target}, shorten(text))
	}
}

func shorten(name string) string {
	if len(name) <= maxNameBytes {
		return name
	}
	return strings.ToValidUTF8(name[:maxNameBytes], "")
}

func (w *writer) decorate(target id, decoration spv.Decoration, operands ...uint32) {
	w.decorations.put(spv.OpDecorate, append([]uint32{target, uint32(decoration)}, operands...)...)
}
