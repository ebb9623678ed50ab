package plan

import (
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// sidecar is the trap sidecar of one step.
type sidecar struct {
	step         int
	offset, size uint64
	tags         []string
	module       *spirv.Module
	// kernel is the one that the caller gave the step.
	kernel *programs.Program
	// gridLimits is set if the kernel is the guard of an indirect grid, whose traps are limit errors.
	gridLimits *[3]uint32
}

// addSidecar gives a dispatch its own part of the one value that holds all sidecars.
func (p *Planner) addSidecar(d *dispatch, program *programs.Program) use {
	if p.sidecars == noValue {
		p.sidecars = p.newValue(0)
	}
	s := sidecar{step: d.step, offset: uint64(len(p.plan.sidecars)) * programs.SidecarStride(p.limits.Device), size: program.SidecarBytes,
		tags: d.tags, module: program.Module, kernel: d.program}
	p.plan.sidecars = append(p.plan.sidecars, s)
	v := &p.values[p.sidecars]
	v.size, v.revisited = s.offset+max(s.size, trapsidecar.Size), v.revisited || !d.isSmall()
	return use{p.sidecars, s.offset, s.size, true}
}

// Trap returns the error that the first set sidecar of a finished job's arena reports, if any.
func (p *Plan) Trap(arena []byte) error {
	for i := range p.sidecars {
		s := &p.sidecars[i]
		trap, err := trapsidecar.Decode(arena[s.offset:s.offset+s.size], s.tags, s.module.TrapSites)
		switch {
		case err != nil:
			return err
		case trap == nil:
		case s.gridLimits != nil:
			return &vkerr.StepError{Step: s.step, Origin: p.originOfFault(s.step, s.kernel), Err: indirectLimitError(trap, s.gridLimits)}
		default:
			trap.Step, trap.Origin = s.step, p.originOfFault(s.step, s.kernel)
			return trap
		}
	}
	return nil
}

func indirectLimitError(trap *trapsidecar.Error, limits *[3]uint32) error {
	axis := 0
	if len(trap.Tag) == 1 {
		axis = int(trap.Tag[0]-'0') % len(limits)
	}
	return groupCountError(axis, uint64(trap.Address), limits[axis], "keep indirect counts within the limit, using more axes if need be")
}
