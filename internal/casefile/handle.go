package casefile

import (
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/spirv"
)

// listOf names the field of a case that describes a binding.
func listOf(b *spirv.Binding) string {
	switch b.Type.Kind {
	case spirv.Texture, spirv.StorageTexture:
		return "textures"
	case spirv.Sampler, spirv.ComparisonSampler:
		return "samplers"
	default:
		return "buffers"
	}
}

func (c *variable) about() *variable { return c }

// buildHandles builds each texture or each sampler that the entry point uses, from its item in the list. The
// other items are ignored.
func buildHandles[Spec, Built any, Item interface {
	*Spec
	about() *variable
}](module *spirv.Module, list string, field later[[]Spec], build func(Item, *spirv.Binding) (Built, error)) (built []Built, err error) {
	for n := range module.Bindings {
		binding := &module.Bindings[n]
		if listOf(binding) != list {
			continue
		}
		items, err := field.get(list)
		if err != nil {
			return nil, err
		}
		isAbout := func(item Spec) bool { return Item(&item).about().names(binding) }
		i := slices.IndexFunc(items, isAbout)
		if i < 0 && list == "samplers" && binding.Usage&spirv.Reads == 0 {
			continue // nothing is sampled through it
		}
		if i < 0 {
			var strays []string
			for _, item := range items {
				name := Item(&item).about().Name
				if !slices.ContainsFunc(module.Bindings, func(b spirv.Binding) bool { return b.Name == name }) {
					strays = append(strays, name)
				}
			}
			hint := ""
			if near := slices.IndexFunc(strays, func(name string) bool { return suggest.Hint(name, []string{binding.Name}) != "" }); near >= 0 {
				hint = fmt.Sprintf(`. Fix: correct the "name" %q`, strays[near])
			}
			return nil, fmt.Errorf("%q lacks %s, which the entry point uses%s", list, binding.Name, hint)
		}
		if slices.ContainsFunc(items[i+1:], isAbout) {
			return nil, fmt.Errorf("%s: %s is given twice", list, binding.Name)
		}
		each, err := build(&items[i], binding)
		if err != nil {
			return nil, fmt.Errorf("%s[%d]: %w", list, i, err)
		}
		built = append(built, each)
	}
	return built, nil
}
