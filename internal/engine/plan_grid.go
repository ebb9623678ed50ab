package engine

import (
	"fmt"
	"math"

	"github.com/vkcompute/vkcompute/vkerr"
)

const indirectBytes = 3 * wordBytes

func gridError(problem, fix string) error {
	return &vkerr.ArgumentError{Name: "grid", Problem: problem, Fix: fix}
}

// resolveGrid sets a launch's workgroup counts and iterations, after its arguments are bound.
func (p *planner) resolveGrid(l *launch, grid *Grid) error {
	switch {
	case grid.Kind == 0:
		return gridError("it is the zero Grid", "use Threads, Groups, FitOutputs or Indirect")
	case grid.Axes > len(grid.Size):
		return gridError(fmt.Sprintf("it has %d axes", grid.Axes), "give one to three sizes")
	case grid.Iterations < 1:
		return gridError(fmt.Sprintf("it asks for %d iterations", grid.Iterations), "ask for 1 or more")
	}
	if err := p.roomFor(uint64(grid.Iterations)); err != nil {
		return err
	}
	l.iterations = grid.Iterations
	if grid.Kind == Indirect {
		return p.resolveIndirect(l, grid)
	}

	size, workgroup := &grid.Size, &l.program.pipeline.module.WorkgroupSize
	if grid.Kind == FitOutputs {
		if workgroup[1] > 1 || workgroup[2] > 1 {
			return gridError(fmt.Sprintf("it cannot be inferred for the workgroup size %v", *workgroup), "use Threads or Groups")
		}
		size = &[3]int64{p.largestOutputWords(l), 1, 1}
	}
	for axis, n := range size {
		if n < 0 {
			return gridError(fmt.Sprintf("axis %d has the size %d", axis, n), "give sizes of 0 or more")
		}
		groups := uint64(n)
		if grid.Kind != Groups {
			groups = ceilDiv(groups, uint64(workgroup[axis]))
		}
		// Invocation ids and num_workgroups are 32-bit.
		if groups > math.MaxUint32 || groups*uint64(workgroup[axis]) > 1<<32 {
			return &vkerr.LimitError{Limit: fmt.Sprintf("workgroups with 32-bit invocation ids on axis %d", axis),
				Need: groups, Max: min(math.MaxUint32, (1<<32)/uint64(workgroup[axis])), Fix: "spread the grid over more axes"}
		}
		l.groups[axis] = groups
	}
	return nil
}

func (p *planner) largestOutputWords(l *launch) int64 {
	words := uint64(1)
	for i, u := range p.bound {
		if l.program.pipeline.module.Bindings[i].Writable {
			words = max(words, u.size/wordBytes)
		}
	}
	return int64(words)
}

// resolveIndirect copies the counts aside and runs a guard over them, since counts past the limit are undefined
// behaviour and only the device knows them.
func (p *planner) resolveIndirect(l *launch, grid *Grid) error {
	source, err := p.viewUse(grid.Counts, grid.Size[0], indirectBytes)
	if err != nil {
		return err
	}
	if source.offset%wordBytes != 0 {
		return gridError(fmt.Sprintf("the counts start at byte %d", source.offset), "start them at a multiple of 4 bytes")
	}
	l.indirect, l.counts = true, use{value: p.newValue(indirectBytes), size: indirectBytes}
	p.values[l.counts.value].placement = OnDevice
	p.addCopy(l.counts, source)

	guarded := l.counts
	guarded.write = true
	if err := p.addBuiltin(guardKernel, l.step, 1, guarded); err != nil {
		return err
	}
	p.plan.sidecars[len(p.plan.sidecars)-1].gridLimits = &p.e.adapter.Limits.MaxComputeWorkGroupCount
	return nil
}

// countPieces says into how many dispatches the device's limits cut a launch's grid.
func (p *planner) countPieces(l *launch) (uint64, error) {
	if l.indirect {
		return 1, nil
	}
	pieces := uint64(1)
	for axis, limit := range &p.e.adapter.Limits.MaxComputeWorkGroupCount {
		if l.groups[axis] > uint64(limit) {
			pieces = min(pieces*ceilDiv(l.groups[axis], uint64(limit)), math.MaxUint32)
		}
	}
	return pieces, p.roomFor(pieces * uint64(l.iterations))
}

// piece gives the first workgroup and the count, on one axis, of one piece of a grid.
func (p *planner) piece(l *launch, index uint64, axis int) (base, count uint32) {
	limits := &p.e.adapter.Limits.MaxComputeWorkGroupCount
	if l.groups[axis] <= uint64(limits[axis]) {
		return 0, uint32(l.groups[axis])
	}
	for before := range axis {
		index /= ceilDiv(l.groups[before], uint64(limits[before]))
	}
	base = uint32(index%ceilDiv(l.groups[axis], uint64(limits[axis]))) * limits[axis]
	return base, min(limits[axis], uint32(l.groups[axis])-base)
}
