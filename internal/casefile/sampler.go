package casefile

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/samplerword"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

type samplerSpec struct {
	variable
	Filter    string `json:"filter"`
	MipFilter string `json:"mip_filter"`
	// Address is a word, or a list with one for each axis.
	Address any    `json:"address"`
	Compare string `json:"compare"`
}

// choose sets a constant by its word. With no word it is the first.
func choose[T ~uint8](constant *T, field, word string, words samplerword.Words[T]) error {
	var found bool
	if *constant, found = words.Find(word); !found && word != "" {
		return fmt.Errorf("%q is %q, and must be one of %v", field, word, words)
	}
	return nil
}

func (s *samplerSpec) build(binding *spirv.Binding) (arg vkcompute.Arg, err error) {
	var modes []string
	if s.Address != nil {
		modes = flatten(nil, []any{s.Address})
	}
	switch compares := binding.Type.Kind == spirv.ComparisonSampler; {
	case compares && s.Compare == "":
		return arg, fmt.Errorf(`%s is a sampler_comparison. Fix: give it a "compare", such as "less"`, binding.Name)
	case !compares && s.Compare != "":
		return arg, fmt.Errorf(`%s is no sampler_comparison. Fix: leave "compare" out`, binding.Name)
	case len(modes) > 3:
		return arg, errors.New(`"address" takes at most three modes`)
	}
	var sampler texture.Sampler
	err = errors.Join(choose(&sampler.Filter, "filter", s.Filter, samplerword.Filters),
		choose(&sampler.MipFilter, "mip_filter", s.MipFilter, samplerword.Filters),
		choose(&sampler.Compare, "compare", s.Compare, samplerword.Compares))
	addresses := make([]texture.Address, len(modes))
	for i, mode := range modes {
		err = cmp.Or(err, choose(&addresses[i], "address", mode, samplerword.Addresses))
	}
	samplerword.SetAddresses(&sampler, addresses)
	return vkcompute.Sampler(binding.Name, sampler), err
}
