package plan

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

// smallGrid is the number of invocations up to which a sidecar or uniform block may stay in host memory.
// Beyond it, every invocation trapping at once would be slow.
const smallGrid = 1 << 14

// dispatch is one kernel over one grid, before it is cut into pieces.
type dispatch struct {
	step       int
	program    *programs.Program
	groups     [3]uint64
	iterations int
	// counts holds the workgroup counts if indirect is set.
	counts   use
	indirect bool
	reached  []use
	push     Span
	tags     []string
	timed    bool
	// returnsTexels says that some texture goes back to the host.
	returnsTexels bool
	// needsVariant says that the plain program would meet a fault of the driver.
	needsVariant bool
}

func (d *dispatch) isEmpty() bool { return d.groups[0] == 0 || d.groups[1] == 0 || d.groups[2] == 0 }

func (d *dispatch) isSmall() bool {
	size := d.program.Module.WorkgroupSize
	invocations := float64(d.groups[0]) * float64(d.groups[1]) * float64(d.groups[2]) * float64(size[0]*size[1]*size[2])
	return !d.indirect && invocations <= smallGrid
}

func (p *Planner) resolveDispatch(index int, s *step) error {
	kernel, grid := p.work.dispatches[s.dispatch].kernel, &p.work.dispatches[s.dispatch].grid
	if err := kernel.UsableOn(p.limits.Generation); err != nil {
		return err
	}
	p.listProgram(kernel.Program)
	var d dispatch
	d.step, d.program, d.tags, d.timed = index, kernel.Program, kernel.Tags, true
	module := d.program.Module
	if !d.program.HasEffect && len(module.Bindings) > 0 {
		return &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: "the kernel has no writable buffer or texture and no trap, so it can have no effect",
			Fix: "declare an output as var<storage, read_write>, or as a storage texture"}
	}
	if err := p.matchArgs(d.program, s.args); err != nil {
		return err
	}
	if err := p.bindArgs(&d); err != nil {
		return err
	}
	if err := p.resolveReached(&d, Part(p.work.args, s.args)); err != nil {
		return err
	}
	if err := p.resolveGrid(&d, grid); err != nil {
		return err
	}
	for i := range module.Bindings {
		p.prepareBinding(&d, &module.Bindings[i], p.supplied[i], p.bound[i])
	}
	if !d.program.HasEffect {
		return nil
	}
	if err := p.addDispatch(&d, p.bound); err != nil || !d.returnsTexels {
		return err
	}
	return p.packReturned()
}

// listProgram looks back only a few steps, which keeps the list short without a map. A repeat does no harm.
func (p *Planner) listProgram(program *programs.Program) {
	if listed := p.plan.Programs; !slices.Contains(listed[max(0, len(listed)-8):], program) {
		p.plan.Programs = append(listed, program)
	}
}

// addBuiltin adds a dispatch with one use for each of the kernel's bindings.
func (p *Planner) addBuiltin(which programs.Builtin, step int, groups uint64, bound ...use) error {
	program, err := p.library.Builtin(which)
	if err != nil {
		return err
	}
	return p.addDispatch(&dispatch{step: step, program: program, groups: [3]uint64{groups, 1, 1}, iterations: 1}, bound)
}

// prepareBinding gives a binding its zeros, and notes what placing needs to know of the kernel.
func (p *Planner) prepareBinding(d *dispatch, binding *spirv.Binding, arg *Arg, u use) {
	if u.value == noValue || binding.Space == spirv.Handle {
		return
	}
	v := &p.values[u.value]
	if binding.Usage != 0 {
		v.dispatches += d.iterations
		cachedByDevice := binding.Space == spirv.Uniform && d.isSmall()
		v.revisited = v.revisited || binding.Usage&(spirv.Revisits|spirv.Atomics) != 0 && !cachedByDevice
	}
	covered := coveredBytes(d, binding, u.size)
	if arg.Zeroed && (v.resident != nil || v.touched) {
		p.addClear(u.value, u.offset+covered, u.offset+align.Up(arg.View.Size(), align.Word))
	} else if v.source == nil {
		p.overwrites(use{value: u.value, offset: u.offset, size: covered})
	}
}

// coveredBytes is how many leading bytes of a binding the dispatch is certain to overwrite.
func coveredBytes(d *dispatch, binding *spirv.Binding, size uint64) uint64 {
	array, header := binding.Type.RuntimeArray()
	if binding.Coverage == spirv.CoversUnknown || array == nil || header != 0 || d.indirect || d.isEmpty() {
		return 0
	}
	workgroup := d.program.Module.WorkgroupSize
	elements := size / uint64(array.Stride)
	reached := min(elements, d.groups[0]*uint64(workgroup[0]))
	if binding.Coverage == spirv.CoversXY {
		reached = min(elements, reached*d.groups[1]*uint64(workgroup[1]))
	}
	return align.Down(reached*uint64(array.Stride), align.Word)
}

// addDispatch adds the operations of a dispatch. bound holds a use for each of the module's bindings.
func (p *Planner) addDispatch(d *dispatch, bound []use) error {
	if !d.indirect && d.isEmpty() {
		return nil
	}
	pieces, err := p.countPieces(d)
	if err != nil {
		return err
	}
	program, err := p.programFor(d, bound, pieces)
	if err != nil {
		return err
	}
	var sidecar, tables use // which all pieces share
	if program.Module.Sidecar != nil {
		sidecar = p.addSidecar(d, program)
	}
	var printLog use
	if len(program.Prints) > 0 {
		printLog = p.addPrinting(d, program)
	}
	if program.Tables != nil {
		if tables, err = p.viewUse(program.Tables, 0, int64(program.Tables.Size())); err != nil {
			return err
		}
	}

	firstOperation := len(p.operations)
	shadow, err := p.addShadow(d, program, bound)
	if err != nil {
		return err
	}
	for piece := range pieces {
		first := len(p.uses)
		for i := range program.Bindings {
			switch b := &program.Bindings[i]; b.Role {
			case programs.RoleArgument:
				p.uses = append(p.uses, bound[b.Argument])
			case programs.RoleShadow:
				p.uses = append(p.uses, shadow)
			case programs.RoleTables:
				p.uses = append(p.uses, tables)
			case programs.RoleSidecar:
				p.uses = append(p.uses, sidecar)
			case programs.RolePrintLog:
				p.uses = append(p.uses, printLog)
			case programs.RoleLaunch:
				p.uses = append(p.uses, p.launchBlock(d, piece, bound))
			}
		}
		kind := operationDispatch
		if d.indirect {
			kind, p.uses = operationDispatchIndirect, append(p.uses, d.counts)
		}
		p.uses = append(p.uses, d.reached...)
		op := p.add(kind, first)
		op.timed, op.extra, op.program = d.timed, d.push, program
		for axis := range op.groups {
			_, op.groups[axis] = p.piece(d, piece, axis)
		}
	}
	once := p.operations[firstOperation:]
	for range d.iterations - 1 {
		p.operations = append(p.operations, once...)
	}
	return nil
}

// programFor picks the plain program, or the one that takes its grid and lengths from the host.
func (p *Planner) programFor(d *dispatch, bound []use, pieces uint64) (*programs.Program, error) {
	var largest uint64
	for _, b := range d.program.Bindings {
		if b.Role == programs.RoleArgument {
			largest = max(largest, bound[b.Argument].size)
		}
	}
	limits := p.limits.Device
	switch {
	case pieces == 1 && largest < p.limits.HostLengthsFrom && !d.needsVariant:
		return d.program, nil
	case !d.program.Precompiled:
		return p.library.Variant(d.program)
	case pieces > 1:
		axis := 0
		for d.groups[axis] <= uint64(limits.MaxComputeWorkGroupCount[axis]) {
			axis++
		}
		return nil, groupCountError(axis, d.groups[axis], limits.MaxComputeWorkGroupCount[axis],
			"spread the grid over more axes, or compile the kernel from WGSL, whose grids are split as needed")
	case p.limits.BrokenLengthsFrom != 0 && largest >= p.limits.BrokenLengthsFrom:
		return nil, &vkerr.LimitError{Limit: "bytes in a binding of precompiled SPIR-V", Need: largest, Max: p.limits.BrokenLengthsFrom - 1,
			Fix: "compile the kernel from WGSL, since this driver can report a length of 0 for such a binding"}
	}
	return d.program, nil
}

var blendedLevels = [...]uint64{texture.Nearest: 1, texture.Linear: 2}

// launchBlock writes the uniform block that target.Traits.HostLaunch describes.
func (p *Planner) launchBlock(d *dispatch, piece uint64, bound []use) use {
	first := len(p.plan.constants)
	for axis := range d.groups {
		base, _ := p.piece(d, piece, axis)
		p.addConstants(base)
	}
	p.addConstants(0, uint32(d.groups[0]), uint32(d.groups[1]), uint32(d.groups[2]), 0)
	for i, u := range bound {
		if d.program.Module.Bindings[i].Type.Kind == spirv.Sampler && u.value != noValue {
			u.size = blendedLevels[SamplerAt(p.values[u.value].at).MipFilter]
		}
		p.addConstants(uint32(u.size))
	}
	for range -len(bound) & 3 {
		p.addConstants(0)
	}
	block := p.constantValue(first)
	p.values[block.value].placement, p.values[block.value].revisited = Automatic, !d.isSmall()
	return block
}

func (p *Planner) addConstants(words ...uint32) {
	constants := p.plan.constants
	for _, word := range words {
		constants = binary.LittleEndian.AppendUint32(constants, word)
	}
	p.plan.constants = constants
}

func groupCountError(axis int, need uint64, limit uint32, fix string) error {
	return &vkerr.LimitError{Limit: fmt.Sprintf("maxComputeWorkGroupCount[%d]", axis), Need: need, Max: uint64(limit), Fix: fix}
}
