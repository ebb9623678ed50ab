package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

// matchArgs sets p.supplied to the argument of each binding. Only a binding that the kernel never uses, or a sampler
// that it samples nothing through, may lack one.
func (p *Planner) matchArgs(program *programs.Program, span Span) error {
	bindings, args := program.Module.Bindings, Part(p.work.args, span)
	p.origins = slices.Grow(p.origins[:0], len(bindings))[:len(bindings)]
	p.supplied = slices.Grow(p.supplied[:0], len(bindings))[:len(bindings)]
	clear(p.supplied)
	for i := range args {
		arg := &args[i]
		if arg.Mode == 0 {
			return &vkerr.ArgumentError{Problem: "it is the zero Arg", Fix: "make it with In, Out, InOut, Value or Resident"}
		}
		if arg.Name == "" {
			continue
		}
		at := bindingNamed(bindings, arg.Name)
		if at < 0 && program.Precompiled {
			at = bindingAtSlot(bindings, arg.Name)
		}
		if at < 0 {
			return unknownName(program.Module, arg.Name)
		}
		if p.supplied[at] != nil {
			return &vkerr.ArgumentError{Name: arg.Name, Problem: "it is given twice",
				Fix: "give it once; InOut both sends a slice and gets it back"}
		}
		p.supplied[at], p.origins[at] = arg, origin(int(span.First)+i+1)
	}
	for i := range args {
		if args[i].Name != "" || args[i].isReached() {
			continue
		}
		at := p.lowestFreeSlot(bindings)
		if at < 0 {
			return &vkerr.ArgumentError{Problem: "there are more arguments than bindings", Fix: "pass only " + names(bindings)}
		}
		p.supplied[at], p.origins[at] = &args[i], origin(int(span.First)+i+1)
	}
	for i := range bindings {
		switch b := &bindings[i]; {
		case p.supplied[i] != nil:
		case isIdleSampler(b):
			p.supplied[i] = &anySampler
		case b.Usage != 0 || b.Space == spirv.Handle:
			return &vkerr.ArgumentError{Name: b.Name, Problem: "it is missing, and the kernel uses it as " + b.Type.Name,
				Fix: fmt.Sprintf("add %s(%q, ...)", constructorFor(b), b.Name)}
		}
	}
	return nil
}

func bindingNamed(bindings []spirv.Binding, name string) int {
	for i := range bindings {
		if bindings[i].Name == name {
			return i
		}
	}
	return -1
}

// bindingAtSlot finds a binding by the name that it would have in SPIR-V without names, whatever it is called.
func bindingAtSlot(bindings []spirv.Binding, name string) int {
	found := -1
	for i := range bindings {
		b, nameless := &bindings[i], "push_constants"
		if b.Space != spirv.PushConstant {
			nameless = fmt.Sprintf("binding_%d_%d", b.Slot.Group, b.Slot.Binding)
		}
		if isSampler(b) && i > 0 && bindings[i-1].Space == spirv.Handle && bindings[i-1].Slot == b.Slot {
			nameless += "_sampler"
		}
		if nameless == name && (found < 0 || bindings[found].Usage == 0) {
			found = i
		}
	}
	return found
}

// lowestFreeSlot finds the buffer without an argument that has the lowest binding number, then the lowest group.
func (p *Planner) lowestFreeSlot(bindings []spirv.Binding) int {
	rank := func(i int) uint64 { return uint64(bindings[i].Slot.Binding)<<32 | uint64(bindings[i].Slot.Group) }
	lowest := -1
	for i := range bindings {
		if p.supplied[i] == nil && bindings[i].Space != spirv.PushConstant && (lowest < 0 || rank(i) < rank(lowest)) {
			lowest = i
		}
	}
	return lowest
}

func constructorFor(b *spirv.Binding) string {
	switch {
	case isSampler(b):
		return "Sampler"
	case b.Space == spirv.Handle && b.Type.Image.Dimension != texture.Dim2D:
		return "Texture"
	case b.Space == spirv.Handle && b.Usage&spirv.Writes == 0:
		return "InImage"
	case b.Space == spirv.Handle && b.Usage&spirv.Reads == 0:
		return "OutImage"
	case b.Space == spirv.Handle:
		return "InOutImage"
	case b.Space != spirv.Storage:
		return "Value"
	case b.Usage&spirv.Writes == 0:
		return "In"
	case b.Usage&spirv.Reads == 0:
		return "Out"
	}
	return "InOut"
}

func names(bindings []spirv.Binding) string {
	if len(bindings) == 0 {
		return "no arguments"
	}
	quoted := make([]string, len(bindings))
	for i := range bindings {
		quoted[i] = fmt.Sprintf("%q", bindings[i].Name)
	}
	return strings.Join(quoted, ", ")
}

func unknownName(module *spirv.Module, name string) error {
	fix := "pass only " + names(module.Bindings)
	if slices.Contains(module.UnusedHandles, name) {
		return &vkerr.ArgumentError{Name: name, Problem: "the entry point never uses this texture or sampler", Fix: fix}
	}
	candidates := make([]string, len(module.Bindings))
	for i := range module.Bindings {
		candidates[i] = module.Bindings[i].Name
	}
	return &vkerr.ArgumentError{Name: name, Problem: "the kernel has no such binding" + suggest.Hint(name, candidates), Fix: fix}
}
