package plan

import (
	"fmt"
	"math"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/vkerr"
)

const indirectBytes = 3 * align.Word

func gridError(problem, fix string) error {
	return &vkerr.ArgumentError{Name: "grid", Problem: problem, Fix: fix}
}

// resolveGrid sets a dispatch's workgroup counts and iterations, after its arguments are bound.
func (p *Planner) resolveGrid(d *dispatch, grid *Grid) error {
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
	d.iterations = grid.Iterations
	if grid.Kind == Indirect {
		return p.resolveIndirect(d, grid)
	}

	size, workgroup := &grid.Size, &d.program.Module.WorkgroupSize
	if grid.Kind == FitOutputs {
		fitted, toTexels := p.writableTexels(d.program)
		if !toTexels {
			if workgroup[1] > 1 || workgroup[2] > 1 {
				return gridError(fmt.Sprintf("it cannot be inferred for the workgroup size %v", *workgroup), "use Threads or Groups")
			}
			fitted = [3]int64{p.largestOutputWords(d), 1, 1}
		}
		size = &fitted
	}
	for axis, n := range size {
		if n < 0 {
			return gridError(fmt.Sprintf("axis %d has the size %d", axis, n), "give sizes of 0 or more")
		}
		groups := uint64(n)
		if grid.Kind != Groups {
			groups = align.CeilDiv(groups, uint64(workgroup[axis]))
		}
		// Invocation ids and num_workgroups are 32-bit.
		if groups > math.MaxUint32 || groups*uint64(workgroup[axis]) > 1<<32 {
			return &vkerr.LimitError{Limit: fmt.Sprintf("workgroups with 32-bit invocation ids on axis %d", axis),
				Need: groups, Max: min(math.MaxUint32, (1<<32)/uint64(workgroup[axis])), Fix: "spread the grid over more axes"}
		}
		d.groups[axis] = groups
	}
	return nil
}

func (p *Planner) largestOutputWords(d *dispatch) int64 {
	words := uint64(1)
	for i, u := range p.bound {
		if d.program.Module.Bindings[i].Writable {
			words = max(words, u.size/align.Word)
		}
	}
	for _, u := range d.reached {
		if u.write {
			words = max(words, align.Words(u.size)/align.Word)
		}
	}
	return int64(words)
}

// resolveIndirect copies the counts aside and runs a guard over them, since counts past the limit are undefined
// behaviour and only the device knows them.
func (p *Planner) resolveIndirect(d *dispatch, grid *Grid) error {
	source, err := p.viewUse(grid.Counts, grid.Size[0], indirectBytes)
	if err != nil {
		return err
	}
	if source.offset%align.Word != 0 {
		return gridError(fmt.Sprintf("the counts start at byte %d", source.offset), "start them at a multiple of 4 bytes")
	}
	d.indirect, d.counts = true, use{value: p.newValue(indirectBytes), size: indirectBytes}
	p.values[d.counts.value].placement = OnDevice
	p.addCopy(d.counts, source)

	guarded := d.counts
	guarded.write = true
	if err := p.addBuiltin(programs.GuardKernel, d.step, 1, guarded); err != nil {
		return err
	}
	guard := &p.plan.sidecars[len(p.plan.sidecars)-1]
	guard.gridLimits, guard.kernel = &p.limits.Device.MaxComputeWorkGroupCount, d.program
	return nil
}

// countPieces says into how many dispatches the device's limits cut a dispatch's grid.
func (p *Planner) countPieces(d *dispatch) (uint64, error) {
	if d.indirect {
		return 1, nil
	}
	pieces := uint64(1)
	for axis, limit := range &p.limits.Device.MaxComputeWorkGroupCount {
		if d.groups[axis] > uint64(limit) {
			pieces = min(pieces*align.CeilDiv(d.groups[axis], uint64(limit)), math.MaxUint32)
		}
	}
	return pieces, p.roomFor(pieces * uint64(d.iterations))
}

// piece gives the first workgroup and the count, on one axis, of one piece of a grid.
func (p *Planner) piece(d *dispatch, index uint64, axis int) (base, count uint32) {
	limits := &p.limits.Device.MaxComputeWorkGroupCount
	if d.groups[axis] <= uint64(limits[axis]) {
		return 0, uint32(d.groups[axis])
	}
	for before := range axis {
		index /= align.CeilDiv(d.groups[before], uint64(limits[before]))
	}
	base = uint32(index%align.CeilDiv(d.groups[axis], uint64(limits[axis]))) * limits[axis]
	return base, min(limits[axis], uint32(d.groups[axis])-base)
}
