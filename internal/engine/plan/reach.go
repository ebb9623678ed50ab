package plan

import (
	"fmt"

	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// A kernel that follows addresses could touch any buffer, so its dispatch declares those that it reaches. Each becomes a
// use of the dispatch that has no descriptor. From there on it is like a binding: it is pinned, gets its barriers, is
// rolled back, and keeps the host away while it is mapped.

func reachError(problem, fix string) error {
	return &vkerr.ArgumentError{Name: "reached buffer", Problem: problem, Fix: fix}
}

// resolveReached sets the uses that a dispatch declares, after its arguments are bound.
func (p *Planner) resolveReached(d *dispatch, args []Arg) error {
	var declared, written bool
	p.reached = p.reached[:0]
	for i := range args {
		arg := &args[i]
		if !arg.isReached() {
			continue
		}
		u, err := p.reach(arg)
		if err != nil {
			return err
		}
		declared, written = true, written || u.write
		if u.size == 0 {
			continue
		}
		if err := p.checkReachedAliasing(d.program.Module.Bindings, u); err != nil {
			return err
		}
		p.reached = append(p.reached, u)
	}
	d.reached = p.reached

	switch needs := d.program.Addresses; {
	case needs.Any && !declared:
		return reachError("the kernel follows buffer addresses, and the dispatch declares no buffer that it reaches",
			"add ReadsByAddress or WritesByAddress for each; if this run reaches none, declare an empty Slice")
	case needs.Stores && !written:
		return reachError("the kernel writes through buffer addresses, and the dispatch declares no buffer as written",
			"add WritesByAddress for each that it writes; if this run writes none, declare an empty Slice")
	}
	return nil
}

func (p *Planner) reach(arg *Arg) (use, error) {
	if err := arg.View.CheckHasAddress(); err != nil {
		return use{}, err
	}
	if arg.Zeroed || arg.Windowed || arg.Placement != Automatic {
		return use{}, reachError("Zeroed, Window and Place are for bindings", "declare a Slice of the buffer, or zero it with a resident.Clear step")
	}
	if arg.misshapen {
		return use{}, reachError("AsTexture is for slices", "leave it out")
	}
	u, err := p.viewUse(arg.View, 0, arg.Length)
	if err != nil {
		return use{}, err
	}
	u.write = arg.Mode == ReachedToWrite
	p.plan.Spaces[p.values[u.value].at.Space].reached = true
	return u, nil
}

// checkReachedAliasing is checkAliasing for a reached range. Two of those may overlap, since a shader says itself
// whether its pointers can.
func (p *Planner) checkReachedAliasing(bindings []spirv.Binding, reached use) error {
	for i, bound := range p.bound {
		if bound.overlaps(reached) && bindings[i].Usage != 0 && (bound.write || reached.write) {
			return reachError(fmt.Sprintf("it shares memory with the binding %q, and the dispatch writes one of them", bindings[i].Name),
				"declare only the Slice that the kernel reaches, or use that memory through addresses alone")
		}
	}
	return nil
}
