package engine

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// smallGrid is the number of invocations up to which a sidecar or uniform block may stay in host memory.
// Beyond it, every invocation trapping at once would be slow.
const smallGrid = 1 << 14

// launch is one kernel over one grid, before it is cut into pieces.
type launch struct {
	step       int
	program    *program
	groups     [3]uint64
	iterations int
	// counts holds the workgroup counts if indirect is set.
	counts   use
	indirect bool
	push     span
	tags     []string
	timed    bool
}

func (l *launch) isEmpty() bool { return l.groups[0] == 0 || l.groups[1] == 0 || l.groups[2] == 0 }

func (l *launch) isSmall() bool {
	size := l.program.pipeline.module.WorkgroupSize
	invocations := float64(l.groups[0]) * float64(l.groups[1]) * float64(l.groups[2]) * float64(size[0]*size[1]*size[2])
	return !l.indirect && invocations <= smallGrid
}

func (p *planner) resolveDispatch(index int, s *step) error {
	if err := p.retainKernel(s.kernel); err != nil {
		return err
	}
	var l launch
	l.step, l.program, l.tags, l.timed = index, s.kernel.program, s.kernel.tags, true
	module := l.program.pipeline.module
	if !l.program.hasEffect && len(module.Bindings) > 0 {
		return &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: "the kernel has no writable buffer and no trap, so it can have no effect",
			Fix: "declare an output as var<storage, read_write>"}
	}
	if err := p.matchArgs(module.Bindings, part(p.work.args, s.args)); err != nil {
		return err
	}
	if err := p.bindArgs(&l, s.args); err != nil {
		return err
	}
	if err := p.resolveGrid(&l, &s.grid); err != nil {
		return err
	}
	for i := range module.Bindings {
		p.prepareBinding(&l, &module.Bindings[i], p.supplied[i], p.bound[i])
	}
	if !l.program.hasEffect {
		return nil
	}
	return p.addLaunch(&l, p.bound)
}

func (p *planner) retainKernel(k *Kernel) error {
	switch {
	case k == nil:
		return ErrNilKernel
	case k.program.e != p.e:
		return k.program.e.foreign("kernel", k.id)
	case k.closed.Load():
		return k.closedError()
	}
	// Looking back a few steps keeps the list short without a map; a repeat only costs a reference.
	if recent := p.plan.programs[max(0, len(p.plan.programs)-8):]; slices.Contains(recent, k.program) {
		return nil
	}
	if !k.program.refs.retain() {
		return k.closedError()
	}
	p.plan.programs = append(p.plan.programs, k.program)
	return nil
}

// prepareBinding gives a binding its zeros, and notes what placing needs to know of the kernel.
func (p *planner) prepareBinding(l *launch, binding *spirv.Binding, arg *Arg, u use) {
	if u.value == noValue {
		return
	}
	v := &p.values[u.value]
	if binding.Usage != 0 {
		v.dispatches += l.iterations
		cachedByDevice := binding.Space == spirv.Uniform && l.isSmall()
		v.revisited = v.revisited || binding.Usage&(spirv.Revisits|spirv.Atomics) != 0 && !cachedByDevice
	}
	covered := coveredBytes(l, binding, u.size)
	if arg.Zeroed && (v.resident != nil || v.touched) {
		p.addClear(u.value, u.offset+covered, u.offset+alignUp(arg.View.size, wordBytes))
	} else if v.source == nil {
		p.overwrites(use{value: u.value, offset: u.offset, size: covered})
	}
}

// coveredBytes is how many leading bytes of a binding the launch is certain to overwrite.
func coveredBytes(l *launch, binding *spirv.Binding, size uint64) uint64 {
	array, header := binding.Type.RuntimeArray()
	if binding.Coverage == spirv.CoversUnknown || array == nil || header != 0 || l.indirect || l.isEmpty() {
		return 0
	}
	workgroup := l.program.pipeline.module.WorkgroupSize
	elements := size / uint64(array.Stride)
	reached := min(elements, l.groups[0]*uint64(workgroup[0]))
	if binding.Coverage == spirv.CoversXY {
		reached = min(elements, reached*l.groups[1]*uint64(workgroup[1]))
	}
	return alignDown(reached*uint64(array.Stride), wordBytes)
}

// addLaunch adds the dispatches of a launch. bound holds a use for each of the module's bindings.
func (p *planner) addLaunch(l *launch, bound []use) error {
	if !l.indirect && l.isEmpty() {
		return nil
	}
	pieces, err := p.countPieces(l)
	if err != nil {
		return err
	}
	pipeline, err := p.pipelineFor(l, bound, pieces)
	if err != nil {
		return err
	}
	var sidecar, tables use // which all pieces share
	if pipeline.module.Sidecar != nil {
		sidecar = p.addSidecar(l, pipeline.module)
	}
	if pipeline.tables != nil {
		if tables, err = p.viewUse(pipeline.tables, 0, pipeline.tables.Size()); err != nil {
			return err
		}
	}

	firstOperation := len(p.operations)
	for piece := range pieces {
		first := len(p.uses)
		for i := range pipeline.bindings {
			switch b := &pipeline.bindings[i]; b.role {
			case roleArgument:
				p.uses = append(p.uses, bound[b.argument])
			case roleTables:
				p.uses = append(p.uses, tables)
			case roleSidecar:
				p.uses = append(p.uses, sidecar)
			case roleLaunch:
				p.uses = append(p.uses, p.launchBlock(l, piece, bound))
			}
		}
		kind := operationDispatch
		if l.indirect {
			kind, p.uses = operationDispatchIndirect, append(p.uses, l.counts)
		}
		op := p.add(kind, first)
		op.timed, op.push, op.pipeline = l.timed, l.push, pipeline
		for axis := range op.groups {
			_, op.groups[axis] = p.piece(l, piece, axis)
		}
	}
	once := p.operations[firstOperation:]
	for range l.iterations - 1 {
		p.operations = append(p.operations, once...)
	}
	return nil
}

// pipelineFor picks the plain pipeline, or the one that takes its grid and lengths from the host.
func (p *planner) pipelineFor(l *launch, bound []use, pieces uint64) (*pipeline, error) {
	var largest uint64
	for _, b := range l.program.pipeline.bindings {
		if b.role == roleArgument {
			largest = max(largest, bound[b.argument].size)
		}
	}
	limits := &p.e.adapter.Limits
	switch precompiled := l.program.source == ""; {
	case pieces == 1 && largest < p.e.Tuning.HostLengthsFrom:
		return l.program.pipeline, nil
	case !precompiled:
		return p.call.hostLaunched(l.program)
	case pieces > 1:
		axis := 0
		for l.groups[axis] <= uint64(limits.MaxComputeWorkGroupCount[axis]) {
			axis++
		}
		return nil, groupCountError(axis, l.groups[axis], limits.MaxComputeWorkGroupCount[axis],
			"spread the grid over more axes, or compile the kernel from WGSL, whose grids are split as needed")
	case largest >= brokenArrayLengthFrom && p.e.adapter.VendorID == vendorNVIDIA:
		return nil, &vkerr.LimitError{Limit: "bytes in a binding of precompiled SPIR-V", Need: largest, Max: brokenArrayLengthFrom - 1,
			Fix: "compile the kernel from WGSL, since this driver can report a length of 0 for such a binding"}
	}
	return l.program.pipeline, nil
}

// addSidecar gives a launch its own part of the one value that holds all sidecars.
func (p *planner) addSidecar(l *launch, module *spirv.Module) use {
	if p.sidecars == noValue {
		p.sidecars = p.newValue(0)
	}
	s := sidecar{step: l.step, offset: uint64(len(p.plan.sidecars)) * p.e.sidecarStride(), size: trapsidecar.HeaderSize,
		tags: l.tags, module: module}
	if len(module.TrapSites) > 0 {
		s.size = trapsidecar.Size
	}
	p.plan.sidecars = append(p.plan.sidecars, s)
	v := &p.values[p.sidecars]
	v.size, v.revisited = s.offset+trapsidecar.Size, v.revisited || !l.isSmall()
	return use{p.sidecars, s.offset, s.size, true}
}

// launchBlock writes the uniform block that target.Traits.HostLaunch describes.
func (p *planner) launchBlock(l *launch, piece uint64, bound []use) use {
	first := len(p.plan.constants)
	for axis := range l.groups {
		base, _ := p.piece(l, piece, axis)
		p.addConstants(base)
	}
	p.addConstants(0, uint32(l.groups[0]), uint32(l.groups[1]), uint32(l.groups[2]), 0)
	for _, u := range bound {
		p.addConstants(uint32(u.size))
	}
	for range -len(bound) & 3 {
		p.addConstants(0)
	}
	block := p.constantValue(first)
	p.values[block.value].placement, p.values[block.value].revisited = Automatic, !l.isSmall()
	return block
}

func (p *planner) addConstants(words ...uint32) {
	constants := p.plan.constants
	for _, word := range words {
		constants = binary.LittleEndian.AppendUint32(constants, word)
	}
	p.plan.constants = constants
}

func groupCountError(axis int, need uint64, limit uint32, fix string) error {
	return &vkerr.LimitError{Limit: fmt.Sprintf("maxComputeWorkGroupCount[%d]", axis), Need: need, Max: uint64(limit), Fix: fix}
}
