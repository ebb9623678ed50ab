// Package spirv compiles WGSL compute shaders to SPIR-V for Vulkan 1.1, and describes what a host must bind to run them.
// It needs no Vulkan.
//
// [Compile] gives a [Module] for one entry point, [Check] only says whether a source is valid, and [Load] makes a Module
// of SPIR-V from any compiler. All are safe for concurrent use.
//
// The code computes what WGSL defines on every driver. An access out of bounds gives zero or does nothing, integer
// arithmetic wraps, division by zero is defined, and variables start as zero. The compiler leaves out a check where it
// can prove that none is needed. With [Options.Checked], a bad index or texel, a zero divisor or a runaway loop also
// records a trap.
//
// docs/wgsl.md describes the language, and docs/architecture.md the compiler's stages.
package spirv

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/spirv/internal/check"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/lower"
	"github.com/vkcompute/vkcompute/spirv/internal/passes"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/spirv/internal/writer"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// The names by which the hidden bindings are known in a saved binary.
const (
	sidecarName = "vyre_wgpu_trap_sidecar"
	launchName  = "vkcompute_launch"
	tablesName  = "vkcompute_tables"
)

// launchHeaderWords is how many words of the launch block precede the buffers' sizes.
const launchHeaderWords = 8

// Compile translates one compute entry point of a WGSL module. A refusal is an [*Error].
// Equal arguments give equal code.
func Compile(source string, options Options) (*Module, error) {
	program, list := check.Program(source, checkConfig(options))
	module := new(Module)
	if program != nil {
		(&compilation{options: options, program: program, list: list, module: module}).run()
	}
	warnings, err := verdict(list)
	if err != nil {
		return nil, err
	}
	module.Warnings = warnings
	return module, nil
}

// compilation is the way from a checked program to a Module.
type compilation struct {
	options Options
	program *sem.Program
	list    *diag.List
	module  *Module
	code    *ir.Module
	// globals holds the IR's variable for each of the program's, or 0.
	globals []ir.Value
	// declared is the shader's own sidecar, or nil.
	declared *sem.Var
	taken    map[Slot]bool
	// readsSubgroupID says that race checks do.
	readsSubgroupID bool
}

func (c *compilation) run() {
	traits := target.Open(c.options.Target)
	if c.findSidecar(); c.list.Failed() {
		return
	}
	c.code, c.globals = lower.Program(c.program, lower.Options{
		Checked: c.options.Checked, Finite: c.options.Finite, Races: c.options.Races, Precise: c.options.Precise,
		RobustBuffers:      traits.RobustBuffers && !traits.HostLaunch && !c.options.Checked && !c.options.Races,
		BufferFloatAtomics: traits.BufferFloatAtomics, WorkgroupFloatAtomics: traits.WorkgroupFloatAtomics,
		MatrixSubgroupSize: traits.MatrixSubgroupSize, MaxWorkgroupBytes: traits.MaxWorkgroupBytes, DeriveCubeLevels: traits.DeriveCubeLevels,
		FoldFarCoordinates: traits.FoldFarCoordinates, BlendOffsetLevels: traits.RepeatsOffsets && traits.HostLaunch,
	}, c.list)
	if c.code == nil {
		return
	}
	c.module.Entry, c.module.WorkgroupSize = c.program.Entry.Name, c.program.WorkgroupSize
	bound := c.reflectGlobals()
	if traits.HostLaunch {
		c.addLaunch(bound)
	}
	own := c.adoptSidecar()

	if !c.transform(traits, bound, own) {
		return
	}
	for _, site := range c.code.Sites {
		c.module.TrapSites = append(c.module.TrapSites, site.Site)
	}

	out, err := writer.Write(c.code, writer.Options{
		Precise:           c.options.Precise,
		Floats:            traits.Floats,
		AvoidFloatSignOps: traits.AvoidFloatSignOps,
		LockstepSubgroups: traits.LockstepSubgroups,
		VeilLateUniforms:  traits.VeilLateUniforms,
		OneRow:            traits.FixSubgroupIDs && (c.readsSubgroupID || slices.ContainsFunc(c.program.Inputs, countsSubgroups)),
	})
	if err != nil {
		c.list.Errorf(c.program.Entry.Span, "%v: make it smaller", err)
	}
	c.module.Code, c.module.Features = out.Code, featuresFor(out)
	c.module.makeRoomForTiles()
}

func countsSubgroups(input sem.Input) bool {
	return input.Value == sem.SubgroupID || input.Value == sem.NumSubgroups
}

func slotOf(v *sem.Var) Slot { return Slot{v.Group, v.Binding} }

func hasSlot(v *sem.Var) bool {
	return v.Space == types.Storage || v.Space == types.Uniform || v.Space == types.Handle
}

// findSidecar finds the shader's own sidecar. Of several variables in the given slot, the used one counts.
func (c *compilation) findSidecar() {
	for _, v := range c.program.Globals {
		matches := v.Space == types.Storage && v.Name == sidecarName
		if slot := c.options.Sidecar; slot != nil {
			matches = hasSlot(v) && slotOf(v) == *slot
		}
		if matches && (c.declared == nil || v.Used) {
			c.declared = v
		}
	}
	v := c.declared
	if slot := c.options.Sidecar; slot != nil && v == nil {
		c.list.Errorf(diag.Span{}, "there is no variable at @group(%d) @binding(%d) to be the trap sidecar", slot.Group, slot.Binding).Cause = remedy.UnknownSidecar
	}
	if v == nil || !v.Used {
		return
	}
	t := v.Type
	if v.Access != types.ReadWrite || t.Kind != types.KindArray || t.Elem != types.Atomic(types.U32) || t.Size > trapsidecar.HeaderSize {
		c.list.Errorf(v.Span, "%s cannot be the trap sidecar: declare it as var<storage, read_write> of array<atomic<u32>>", v.Name)
	}
}

// adoptSidecar gives the shader's own sidecar, if the entry point uses one.
func (c *compilation) adoptSidecar() ir.Value {
	if c.declared == nil || !c.declared.Used {
		return 0
	}
	slot, own := slotOf(c.declared), c.globals[c.declared.Index]
	c.module.Sidecar, c.code.Variable(own).Name = &slot, sidecarName
	return own
}

// fullSidecar gives a variable with room for all words of the compiler's traps.
func (c *compilation) fullSidecar(own ir.Value) ir.Value {
	words := c.code.Array(ir.U32, 0, 4)
	if own != 0 {
		c.code.Insts[own].Type = words
		return own
	}
	slot := c.freeSlot()
	c.module.Sidecar = &slot
	return c.code.NewGlobal(words, ir.Variable{Name: sidecarName, Class: spv.StorageBuffer, Group: slot.Group, Binding: slot.Binding})
}

func (c *compilation) addLaunch(bound []*sem.Var) {
	for i, v := range bound {
		if v.Used {
			c.code.Variable(c.globals[v.Index]).SizeWord = launchHeaderWords + uint32(i)
		}
	}
	slot := c.freeSlot()
	c.module.Launch = &slot
	c.code.Launch = c.code.NewGlobal(c.code.Array(ir.U32.Vector(4), uint32(launchHeaderWords+len(bound)+3)/4, 16),
		ir.Variable{Name: launchName, Class: spv.Uniform, ReadOnly: true, Group: slot.Group, Binding: slot.Binding})
}

// hostTables moves the large constants to a buffer that the host supplies.
func (c *compilation) hostTables(m *ir.Module, above uint32) {
	var slot Slot
	words := passes.HostTables(m, above, func(t ir.TypeID) ir.Value {
		slot = c.freeSlot()
		return m.NewGlobal(t, ir.Variable{Name: tablesName, Class: spv.StorageBuffer, ReadOnly: true, Group: slot.Group, Binding: slot.Binding})
	})
	if words != nil {
		c.module.Tables = target.SealTables(&target.Tables{Group: slot.Group, Binding: slot.Binding, Words: words})
	}
}

// freeSlot takes the lowest binding of group 0 that no variable has, used or not.
func (c *compilation) freeSlot() (slot Slot) {
	if c.taken == nil {
		c.taken = map[Slot]bool{}
		for _, v := range c.program.Globals {
			if hasSlot(v) {
				c.taken[slotOf(v)] = true
			}
		}
	}
	for c.taken[slot] {
		slot.Binding++
	}
	c.taken[slot] = true
	return slot
}
